"""The far side of a session. On Linux, a warm parent forks a confined child for each submission.

The parent never sees a submission, so nothing can pass through it from one student to the next.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from functools import cache
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from helpers import exercises
from helpers.checking import judge, seeds
from helpers.classroom.runner import confine
from helpers.classroom.runner.shell import Shell


def serve_once() -> None:
    """Serve one session on the standard streams, where there is no safe fork."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence()
    _serve(Shell.instance(), requests, replies, None)


def serve_forks() -> None:
    """Fork a child for each connection that arrives on standard input, until that closes."""
    control = socket.socket(fileno=os.dup(0))
    _silence()
    confine.prctl(confine.SET_CHILD_SUBREAPER, 1)
    shell = Shell.instance()
    shell.run("display(0); 1 / 0", "student", 60, answers=[], reads=[], put_back=False)
    try:
        while True:
            preparation, connections, _, _ = socket.recv_fds(control, 2**17, 1)
            if not connections:
                break
            rules = _prepare(preparation)
            if (child := os.fork()) == 0:
                control.close()
                _be_child(shell, socket.socket(fileno=connections[0]), rules)
            os.close(connections[0])
            try:
                control.sendall(b"%10d" % child)
                control.recv(1)  # Returns when the session is over, or the grader is dead.
            finally:
                _end_group(child)
            control.sendall(b".")
    finally:
        shutil.rmtree(Path.cwd(), ignore_errors=True)
        os._exit(0)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)


@cache
def _prepare(message: bytes) -> list[confine.Rule]:
    """Do once what every submission would repeat. What fails here fails again, visibly, in its own cell."""
    preparation = json.loads(message)
    for statement in preparation["imports"]:
        with suppress(Exception):
            exec(statement, {})
    for exercise_id in preparation["exercises"]:
        with suppress(Exception):
            exercise = exercises.find(exercise_id)
            judge(exercise, exercise.solution)
    gc.freeze()
    return confine.readable(map(Path, preparation["private"]))


def _be_child(shell: Shell, connection: socket.socket, rules: list[confine.Rule]) -> None:
    try:
        os.setsid()
        confine.prctl(confine.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        _serve(shell, connection.makefile("rb"), connection.makefile("wb"), rules)
    finally:
        os._exit(0)


def _end_group(leader: int) -> None:
    os.kill(leader, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    os.waitpid(leader, 0)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-leader, 0)


def _serve(shell: Shell, requests: BufferedIOBase, replies: BufferedIOBase, rules: list[confine.Rule] | None) -> None:
    def send(line: bytes) -> None:
        replies.write(line)
        replies.flush()

    try:
        _move_in(json.loads(requests.readline()), rules)
    except OSError as error:
        send(json.dumps({"failure": str(error)}).encode() + b"\n")
        return
    send(b"{}\n")
    me = os.getpid()
    for line in requests:
        reply = shell.run(**json.loads(line))
        if os.getpid() != me:
            return  # The cell forked, and this is the copy.
        send(reply)


def _move_in(settings: dict[str, Any], rules: list[confine.Rule] | None) -> None:
    scratch = settings["scratch"]
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), scratch))
    tempfile.tempdir = scratch
    # Last, so that a student's own module is found but a stray numpy.py is not.
    sys.path[:] = [*filter(None, sys.path), scratch]
    seeds.course_seed = settings["seed"]
    if rules is not None:
        confine.confine(scratch, rules, settings["memory"])
