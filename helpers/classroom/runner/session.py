"""The grader's side of a session: start a process for student code, give it orders, end it."""

import io
import math
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec

from helpers.checking.protocol import plain
from helpers.checking.rules import is_given
from helpers.classroom.runner import launch, messages
from helpers.classroom.runner.messages import CallBack, CallResults, Order, RunResult, Start
from helpers.course import CourseError

SECONDS_TO_START = 120
SECONDS_BETWEEN_LOOKS = 0.1

Expected = TypeVar("Expected", RunResult, CallResults)


class SessionEnded(Exception):
    def __init__(self, timed_out: bool) -> None:
        self.timed_out = timed_out


class _Orders(pickle.Pickler):
    """Keeps back the black boxes, which hold answers, and sends a number in place of each."""

    def __init__(self, file: IO[bytes], boxes: list[Callable[..., Any]]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._boxes = boxes

    def persistent_id(self, value: Any) -> int | None:
        if not is_given(value):
            return None
        self._boxes.append(value)
        return len(self._boxes) - 1


def pickled(order: Any, boxes: list[Callable[..., Any]]) -> bytes:
    _Orders(file := io.BytesIO(), boxes).dump(order)
    return file.getvalue()


class Session:
    """A new process in a new scratch folder that holds copies of `files`. Its replies are untrusted."""

    def __init__(self, start: Start, files: dict[str, Path]) -> None:
        self._scratch = tempfile.mkdtemp(prefix="scaling-course-")
        for name, path in files.items():
            Path(self._scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(self._scratch, name))
        first = pickle.dumps(msgspec.structs.replace(start, scratch=self._scratch))
        self._orders: Any
        self._replies: Any
        if launch.FORKS:
            self._connection, self._lifeline = launch.fork(first)
            self._orders = self._replies = self._connection.makefile("rwb")
        else:
            self._process = launch.launch(
                "serve_once", self._scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            self._orders, self._replies = self._process.stdin, self._process.stdout
        self.ended, self._deadline = threading.Event(), math.inf
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            ready = self._exchange(None if launch.FORKS else first, RunResult, SECONDS_TO_START, [])
            failure = ready.failure and ready.failure.message
        except SessionEnded:
            failure = "it ended at once"
        if failure:
            self.close()
            raise CourseError(f"Python could not be started to run the notebook: {failure}.")

    def ask(self, order: Order, expected: type[Expected], seconds: float) -> Expected:
        """Raises SessionEnded if the process dies, talks nonsense or is still busy after `seconds`."""
        boxes: list[Callable[..., Any]] = []
        return self._exchange(pickled(order, boxes), expected, seconds, boxes)

    def _exchange(
        self, message: bytes | None, expected: type[Expected], seconds: float, boxes: list[Any]
    ) -> Expected:
        self._deadline = deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                if message:
                    messages.write(self._orders, message)
                reply = messages.REPLIES.decode(
                    messages.read(self._replies, messages.LONGEST_REPLY)
                )
                if isinstance(reply, expected):
                    return reply
                if not isinstance(reply, CallBack):
                    break
                message = pickle.dumps(_call(boxes, reply))
        except (OSError, EOFError, ValueError, RecursionError, msgspec.DecodeError):
            pass
        finally:
            self._deadline = math.inf
        timed_out = time.monotonic() >= deadline
        self.close()
        raise SessionEnded(timed_out)

    def _watch(self) -> None:
        while not self.ended.wait(SECONDS_BETWEEN_LOOKS):
            if time.monotonic() > self._deadline:
                self._kill()

    def _kill(self) -> None:
        with suppress(OSError):
            if launch.FORKS:
                self._lifeline.shutdown(socket.SHUT_WR)
                self._connection.shutdown(socket.SHUT_RDWR)
            elif sys.platform == "win32":
                # In a virtual environment python.exe is only a launcher, so end the whole tree.
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True
                )
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        if self.ended.is_set():
            return
        self.ended.set()
        self._kill()
        for stream in (self._orders, self._replies):
            with suppress(OSError):
                stream.close()
        if launch.FORKS:
            with self._connection, self._lifeline, suppress(OSError):
                self._lifeline.recv(
                    1
                )  # The parent closes its end once no process of this session is left.
        else:
            self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _call(boxes: list[Callable[..., Any]], call: CallBack) -> tuple[Any, Exception | None]:
    try:
        values, named = messages.unpack(call.packed)
        return plain(boxes[call.box](*values, **named)), None
    except Exception as error:
        # The exception itself might carry the box's insides, as an AttributeError carries its object.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return None, kind(str(error))
