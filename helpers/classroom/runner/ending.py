"""End a student's process and all that it started, where there is no fork."""

import os
import subprocess
import threading
from contextlib import suppress

import psutil

from helpers.classroom.runner.launch import GRADER_VARIABLE, HOME_VARIABLE

# A process may start another while the first are being killed.
MOST_ROUNDS = 5
SECONDS_TO_END = 2
UNREACHABLE = (psutil.Error, OSError)


def end_all(process: "subprocess.Popen[bytes]", home: str) -> None:
    """Kill a process that was launched in `home`, and its descendants."""
    found = []
    with suppress(*UNREACHABLE):
        # In a virtual environment on Windows, the process is only a launcher for the real one.
        if process.poll() is None:
            found = psutil.Process(process.pid).children(recursive=True)
    with suppress(OSError):
        process.kill()
    process.wait()
    for _ in range(MOST_ROUNDS):
        if not (found := found or _launched_in(home)):
            return
        for each in found:
            with suppress(*UNREACHABLE):
                each.kill()
        with suppress(*UNREACHABLE):
            psutil.wait_procs(found, SECONDS_TO_END)  # Until then, Windows keeps their files.
        found = []


def _launched_in(home: str) -> list[psutil.Process]:
    """The processes that inherited this home. It finds those whose parent has already ended."""
    found, since = [], psutil.Process().create_time()
    for pid in psutil.pids():
        with suppress(*UNREACHABLE):
            process = psutil.Process(pid)
            if process.create_time() >= since and process.environ().get(HOME_VARIABLE) == home:
                found.append(process)
    return found


def end_with_grader() -> None:
    """Have this process end if the grader is killed, even from within an endless loop."""
    grader = psutil.Process(int(os.environ[GRADER_VARIABLE]))

    def watch() -> None:
        grader.wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
