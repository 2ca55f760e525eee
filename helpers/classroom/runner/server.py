"""The student's side of a session. On Linux, a warm parent forks a confined child for each.

The parent never sees a submission, a case, the seed or an answer, so no child inherits any.
"""

import gc
import io
import os
import pickle
import select
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

import msgspec

from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Attempt, plain
from helpers.checking.rules import given
from helpers.classroom.runner import confine, messages, other_user, package_code, stand_ins, warm_up
from helpers.classroom.runner.messages import (
    CallAnswer,
    CallBack,
    CallResults,
    Failure,
    Reply,
    Restore,
    Run,
    RunResult,
    Start,
)
from helpers.classroom.runner.shell import OUTPUTS, Shell
from helpers.layout import OPEN_PARTS

LONGEST_START = 2**17
Paths = list[confine.PathRule]


def serve_once() -> None:
    """Serve one session on the standard streams, where there is no safe fork."""
    from helpers.classroom.runner.ending import end_with_grader  # The warm parent needs no psutil.

    end_with_grader()
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _Server(_new_shell(), orders, replies).serve(pickle.loads(messages.read(orders)), None)


def serve_forks() -> None:
    """Fork a child for each request on standard input, and kill it when its lifeline closes."""
    control = socket.socket(fileno=os.dup(0))
    children: dict[int, int] = {}
    folders = [os.getcwd()]
    try:
        confine.adopt_orphans()
        gc.disable()
        shell = _new_shell()
        warm_up.rehearse(shell)  # The grader loads its own libraries meanwhile.
        while True:
            ready, _, _ = select.select([control.fileno(), *children], [], [])
            for lifeline in children.keys() & ready:
                _end_group(children.pop(lifeline))
                os.close(lifeline)
            if control.fileno() in ready:
                message, (connection, lifeline), _, _ = socket.recv_fds(control, LONGEST_START, 2)
                start = pickle.loads(message)
                rules = _prepare(start.imports, start.private, start.reference_open)
                if (child := os.fork()) == 0:
                    inherited = [control.detach(), lifeline, *children]
                    _run_child(shell, start, rules, connection, inherited)
                children[lifeline] = child
                folders.append(start.scratch)
                os.close(connection)
    finally:  # Reached once the grader has closed `control`, or has died.
        for child in children.values():
            _end_group(child)
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def _new_shell() -> Shell:
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    stand_ins.install()
    return Shell.instance()


@cache
def _prepare(imports: tuple[str, ...], private: tuple[str, ...], reference_open: bool) -> Paths:
    """Do once what every submission would repeat. Returns the paths that it may read."""
    for statement in imports:
        with suppress(Exception):  # It fails again, visibly, in its own cell.
            exec(statement, {})
    OUTPUTS.take()
    gc.freeze()
    return confine.readable(map(Path, private), None if reference_open else OPEN_PARTS)


def _run_child(shell: Shell, start: Start, rules: Paths, connection: int, close: list[int]) -> None:
    """Serve one session in a new process group, without the descriptors in `close`."""
    try:
        os.setsid()
        confine.die_with_parent()
        for descriptor in close:
            os.close(descriptor)
        gc.enable()
        orders, replies = os.fdopen(connection, "rb"), os.fdopen(os.dup(connection), "wb")
        _Server(shell, orders, replies).serve(start, rules)
    finally:
        os._exit(0)


def _end_group(leader: int) -> None:
    """Kill a process group, and wait for all of it."""
    os.kill(leader, signal.SIGKILL)
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    os.waitpid(leader, 0)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-leader, 0)


class _Server:
    """Carries out the grader's orders in the student's process."""

    def __init__(self, shell: Shell, orders: IO[bytes], replies: IO[bytes]) -> None:
        self._shell, self._orders, self._replies, self._pid = shell, orders, replies, os.getpid()
        self._runners: list[LocalRunner] = []

    def serve(self, start: Start, rules: Paths | None) -> None:
        try:
            self._set_up(start, rules)
        except OSError as error:
            return self._send(RunResult(failure=Failure("OSError", str(error))))
        self._send(RunResult())
        while True:
            reply = self._handle(self._receive())
            reply.ran_solutions = bool(package_code.loaded)
            self._send(reply)

    def _set_up(self, start: Start, rules: Paths | None) -> None:
        """Move into the scratch folder, and confine this process."""
        os.chdir(start.scratch)
        os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), start.scratch))
        tempfile.tempdir = start.scratch
        # Last, so that a student's own module is found but a stray numpy.py is not.
        sys.path[:] = [*filter(None, sys.path), start.scratch]
        self._shell.answer_names = start.answers
        if start.reference_open:
            stand_ins.open_reference()
        else:
            package_code.watch(start.solutions)
        if start.user is not None:
            other_user.become(start.user, start.scratch, reference_open=start.reference_open)
        if rules is not None:
            confine.confine(start.scratch, rules, start.memory)

    def _handle(self, order: Run | Restore | CallAnswer) -> RunResult | CallResults:
        if isinstance(order, Restore):
            return self._shell.restore()
        if isinstance(order, Run):
            reply = self._shell.run(order)
            self._runners = [LocalRunner(answer) for _, _, answer in stand_ins.checks]
            return reply
        runner = self._runners[order.answer]
        with self._shell.builtin_trap:
            if order.request:
                found: Any = [attempt.as_plain() for attempt in runner.run(order.request)]
            else:
                found = runner.answer_code().as_plain()
        OUTPUTS.take()
        return CallResults(messages.pack(found))

    def _send(self, reply: Reply) -> None:
        if os.getpid() != self._pid:
            os._exit(0)  # The student's code forked, and this is the copy.
        message = msgspec.msgpack.encode(reply)
        if len(message) > messages.LONGEST_REPLY and isinstance(reply, CallResults):
            refusal = Attempt(error="ValueError", message="the result is far too large")
            message = msgspec.msgpack.encode(CallResults(messages.pack([refusal.as_plain()])))
        messages.write(self._replies, message)

    def _receive(self) -> Any:
        return _OrderUnpickler(messages.read(self._orders), self._black_box).load()

    def _black_box(self, number: int) -> Callable[..., Any]:
        """A function that has the grader call its black box with this number."""

        @given
        def black_box(*values: Any, **named: Any) -> Any:
            self._send(CallBack(number, messages.pack(plain((values, named)))))
            result, error = self._receive()
            if error:
                raise error
            return result

        return black_box


class _OrderUnpickler(pickle.Unpickler):
    def __init__(self, message: bytes, black_box: Callable[[int], Any]) -> None:
        super().__init__(io.BytesIO(message))
        self._black_box = black_box

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._black_box if found is messages.BlackBox else found
