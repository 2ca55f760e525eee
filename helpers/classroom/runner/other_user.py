"""Run student code as an unprivileged user, so that file modes guard what Landlock may not."""

import os
from contextlib import suppress
from pathlib import Path

from helpers.classroom.runner import confine

# The group that may read the parts of this package that know answers.
REFERENCE_GROUP = 19_999
MOST_PROCESSES = 64  # Threads count too.
KILL_FIRST = "1000"


def become(user: int, scratch: str, *, reference_open: bool) -> None:
    """Give up root for good. `user` is a number that needs no account, and gets `scratch`."""
    import resource

    for path in (Path(scratch), *Path(scratch).rglob("*")):
        os.chown(path, user, user, follow_symlinks=False)
    with suppress(OSError):  # When memory runs out, the system then spares the grader.
        Path("/proc/self/oom_score_adj").write_text(KILL_FIRST)
    resource.setrlimit(resource.RLIMIT_NPROC, (MOST_PROCESSES, MOST_PROCESSES))
    os.setgroups([REFERENCE_GROUP] if reference_open else [])
    os.setgid(user)
    os.setuid(user)
    os.environ["USER"] = "student"  # For libraries that ask who is logged in.
    confine.die_with_parent()  # A change of user clears it.
