"""Keep student code from the answers and the results by file modes, which work on any Linux."""

import os
import random
import stat
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from helpers.classroom.runner import confine
from helpers.classroom.runner.other_user import REFERENCE_GROUP
from helpers.course import BUNDLE, PACKAGE, CourseError
from helpers.layout import OPEN_PARTS

# Numbers that a container can map, and that distributions leave free. Each run draws one, since
# the limit on processes counts a user's in all containers of a machine.
USERS = range(REFERENCE_GROUP + 1, 60_000)
ONLY_ROOT, ROOT_AND_GROUP = 0o700, 0o750


def close_package() -> None:
    """Close the installed parts that know answers, with their bytecode, to all other users."""
    if not BUNDLE.is_relative_to(PACKAGE):
        raise CourseError(f"{PACKAGE} is a checkout. Only an installed wheel is closed.")
    for path in [*PACKAGE.iterdir(), *PACKAGE.glob("__pycache__/*")]:
        part = path.name.partition(".")[0]
        if part not in (*OPEN_PARTS, "__init__", "__pycache__") and path.suffix != ".csv":
            os.chown(path, 0, REFERENCE_GROUP)
            path.chmod(ONLY_ROOT if path == BUNDLE else ROOT_AND_GROUP)


def student_user(root: Path) -> int | None:
    """Close `root`, and choose the user for student code. None leaves it to Landlock alone."""
    # Beside the source and the results, it has the metadata, with earlier hidden scores.
    root.chmod(ONLY_ROOT)
    folders = (Path(os.__file__).resolve().parent, PACKAGE, Path(sys.prefix).resolve())
    can_run = all(_is_open(path) for folder in folders for path in (folder, *folder.parents))
    if os.geteuid() == 0 and can_run and not _is_open(BUNDLE):
        confine.adopt_orphans()
        return random.SystemRandom().choice(USERS)
    if confine.landlock_version():
        return None
    raise CourseError(
        "Student code could read the answers here, so it was not run. The autograder needs "
        "root and the Python that setup.sh installs, or else Landlock."
    )


def _is_open(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_IXOTH)


def end_processes(user: int) -> None:
    """Kill what student code left running as `user`, among this process's descendants."""
    # Nothing reaps them meanwhile, so one that keeps forking runs into its limit on processes.
    is_any_alive = True
    while is_any_alive:
        is_any_alive = False
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.uids().real == user:
                    is_any_alive |= process.status() != psutil.STATUS_ZOMBIE
                    process.kill()
