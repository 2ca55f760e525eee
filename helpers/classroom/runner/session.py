"""The grader's side of a session: start a process for student code, send it cells, end it."""

import atexit
import json
import os
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from helpers.course import CourseError

FORKS = sys.platform == "linux"
SECONDS_TO_START = 120
LONGEST_REPLY = 8 * 2**20
# All that Python may need to start. No other variable of the instructor's is passed on.
INHERITED = ("LD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE", "PYTHONHOME", "PYTHONPYCACHEPREFIX", "SYSTEMROOT")
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs=-1` then runs in place; a pool would need shared memory.
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # The cores are shared out by submission, and a fork would lose a thread pool.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


@dataclass(frozen=True)
class Preparation:
    """What all submissions of one notebook have in common."""

    imports: tuple[str, ...]
    exercises: tuple[str, ...]
    private: tuple[str, ...]


class SessionEnded(Exception):
    def __init__(self, timed_out: bool) -> None:
        self.timed_out = timed_out


def _launch(function: str, home: Path, **streams: Any) -> "subprocess.Popen[bytes]":
    search_path = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath
    modules = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    environment = {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
        **FIXED,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), search_path]),
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, modules)),
        "PYTHONUSERBASE": site.getuserbase(),
    }
    code = f"from helpers.classroom.runner.server import {function}; {function}()"
    command = [sys.executable, "-P", "-c", code]
    return subprocess.Popen(command, cwd=home, env=environment, start_new_session=True, **streams)


class _WarmParent:
    """Ends by itself, with its child and its folder, when this process closes `control` or dies."""

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="scaling-course-"))
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.control.settimeout(SECONDS_TO_START)
        with theirs:
            self.process = _launch("serve_forks", self.home, stdin=theirs)

    def fork(self, preparation: Preparation) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [json.dumps(asdict(preparation)).encode()], [theirs.fileno()])
        return int(self.control.recv(10)), ours

    def end_child(self) -> None:
        with suppress(OSError):
            self.control.sendall(b".")
            self.control.recv(1)


_parent: _WarmParent | None = None


@atexit.register
def end_warm_parent() -> None:
    global _parent
    if _parent:
        _parent.control.close()
        _parent.process.wait()
        shutil.rmtree(_parent.home, ignore_errors=True)
    _parent = None


def _warm_parent() -> _WarmParent:
    global _parent
    if not _parent or _parent.process.poll() is not None:
        end_warm_parent()
        _parent = _WarmParent()
    return _parent


class Session:
    """A new process in a new scratch folder that holds copies of `files`. Its replies are untrusted."""

    def __init__(self, preparation: Preparation, files: dict[str, Path], seed: int, memory: int) -> None:
        self._parent = _warm_parent() if FORKS else None
        home = self._parent.home if self._parent else None
        self._scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=home))
        for name, path in files.items():
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self._scratch / name)
        self._timed_out = False
        self._requests: IO[bytes]
        self._replies: IO[bytes]
        try:
            if self._parent:
                self._pid, self._connection = self._parent.fork(preparation)
                self._requests = self._replies = self._connection.makefile("rwb")  # type: ignore[assignment]
            else:
                pipe = subprocess.PIPE
                self._process = _launch("serve_once", self._scratch, stdin=pipe, stdout=pipe)
                assert self._process.stdin and self._process.stdout
                self._requests, self._replies = self._process.stdin, self._process.stdout
        except (OSError, ValueError) as error:
            end_warm_parent()
            raise CourseError("Python could not be started to run the notebook.") from error
        settings = {"scratch": str(self._scratch), "seed": seed, "memory": memory}
        try:
            failure = self.ask(settings, SECONDS_TO_START).get("failure")
        except SessionEnded:
            failure = "it ended at once"
        if failure:
            self.close()
            raise CourseError(f"Python could not be started to run the notebook: {failure}.")

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        watchdog = threading.Timer(seconds, self._time_out)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
            return dict(json.loads(self._replies.readline(LONGEST_REPLY)))
        except (OSError, ValueError, TypeError, RecursionError):
            raise SessionEnded(self._timed_out) from None
        finally:
            watchdog.cancel()

    def _time_out(self) -> None:
        self._timed_out = True
        self._kill()

    def _kill(self) -> None:
        with suppress(OSError):
            if self._parent:
                self._connection.shutdown(socket.SHUT_RDWR)
                os.killpg(self._pid, signal.SIGKILL)
            elif sys.platform == "win32":
                # In a virtual environment python.exe is only a launcher, so end the whole tree.
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._kill()
        for stream in (self._requests, self._replies):
            with suppress(OSError):
                stream.close()
        if self._parent:
            self._connection.close()
            self._parent.end_child()
        else:
            self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)
