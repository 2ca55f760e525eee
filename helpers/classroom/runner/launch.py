"""Start the Python that runs student code. Light to import, so it warms up as the grader loads."""

import os
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

FORKS = sys.platform == "linux"
# The cores are shared out by submission, and a fork would lose a thread pool.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# All that Python may need to start. No other variable of the instructor's is passed on.
_PYTHONS_OWN = ("PYTHONDONTWRITEBYTECODE", "PYTHONHOME", "PYTHONPYCACHEPREFIX")
INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", *_PYTHONS_OWN)
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "JOBLIB_MULTIPROCESSING": "0",  # A pool for `n_jobs=-1` would need shared memory.
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    **ONE_THREAD,
}
# By these, `ending` finds a student's processes, and they find the grader.
HOME_VARIABLE, GRADER_VARIABLE = "SCALING_COURSE_HOME", "SCALING_COURSE_GRADER"

_control: socket.socket | None = None


def launch(function: str, home: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Start a new Python, in a bare environment, that calls this function of `server`."""
    search_path = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath
    modules = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    environment = {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", HOME_VARIABLE), home),
        GRADER_VARIABLE: str(os.getpid()),
        **FIXED,
        **({} if FORKS else {"MPLCONFIGDIR": _font_cache()}),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), search_path]),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, modules)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONDONTWRITEBYTECODE": "1" if sys.dont_write_bytecode else "",
    }
    code = f"from helpers.classroom.runner.server import {function}; {function}()"
    command = [sys.executable, "-P", "-c", code]
    return subprocess.Popen(command, cwd=home, env=environment, start_new_session=True, **streams)


@cache
def _font_cache() -> str:
    """The instructor's font cache. In an empty home, each submission would build its own."""
    import matplotlib.font_manager

    return matplotlib.get_cachedir()


def _start_parent() -> "subprocess.Popen[bytes]":
    """Start the warm parent. It cleans up and ends once nobody holds `_control` open."""
    global _control
    _control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        home = tempfile.mkdtemp(prefix="scaling-course-")
        return launch("serve_forks", home, stdin=theirs, stdout=subprocess.DEVNULL)


@contextmanager
def warm_parent() -> Iterator[None]:
    """Keep one warm parent for this process and its workers."""
    global _control
    if _control or not FORKS:
        yield
        return
    process = _start_parent()
    try:
        yield
    finally:
        assert _control
        _control.close()
        _control = None
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)


def fork(start: bytes) -> tuple[socket.socket, socket.socket]:
    """Start a child of the warm parent. Returns its connection, and a socket to end it by."""
    assert _control, "a session needs warm_parent()"
    connection, far_connection = socket.socketpair()
    lifeline, far_lifeline = socket.socketpair()
    with far_connection, far_lifeline:
        ends = [far_connection.fileno(), far_lifeline.fileno()]
        try:
            socket.send_fds(_control, [start], ends)
        except ConnectionError:
            _start_parent()
            socket.send_fds(_control, [start], ends)
    return connection, lifeline
