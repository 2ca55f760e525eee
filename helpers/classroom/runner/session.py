"""The grader's side of a session: start a process for student code, give it orders, end it."""

import io
import math
import pickle
import shutil
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any, TypeVar

import msgspec
import numpy as np

from helpers.checking.protocol import RunnerLost, plain
from helpers.checking.rules import is_given
from helpers.classroom.runner import ending, launch, messages
from helpers.classroom.runner.messages import CallAnswer, CallBack, CallResults, Order, RunResult, Start
from helpers.classroom.submissions.files import copy_files
from helpers.course import CourseError

SECONDS_TO_START = 120
SECONDS_BETWEEN_POLLS = 0.1
# Of the time until `Start.ends_at`, so that endless answers leave some for those after them.
SHARE_OF_TIME_LEFT = 1 / 6

Expected = TypeVar("Expected", RunResult, CallResults)


class SessionEnded(RunnerLost):
    pass


class _OrderPickler(pickle.Pickler):
    """Pickles an order with a number in place of each black box, as those hold answers."""

    def __init__(self, file: IO[bytes], boxes: list[Callable[..., Any]]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._boxes = boxes

    def reducer_override(self, value: Any) -> Any:
        # Unlike `persistent_id`, this is not called for each number and string of an order.
        if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.flags.c_contiguous:
            # NumPy's own way is several times slower on small arrays, of which a check has hundreds.
            return np.ndarray, (value.shape, value.dtype.str, bytearray(value.tobytes()))
        if not is_given(value):
            return NotImplemented
        self._boxes.append(value)
        return messages.BlackBox, (len(self._boxes) - 1,)


def pickled(order: Any, boxes: list[Callable[..., Any]]) -> bytes:
    _OrderPickler(file := io.BytesIO(), boxes).dump(order)
    return file.getvalue()


def _message(order: Order) -> tuple[bytes, list[Callable[..., Any]]]:
    """An order as it is sent, and its black boxes."""
    boxes: list[Callable[..., Any]] = []
    return pickled(order, boxes), boxes


# An exercise's cases are the same for each student, unlike the trials of a diagnosis.
_message_for_class = lru_cache(maxsize=32)(_message)


class Session:
    """A new process, in a scratch folder with copies of `files`. Its replies are untrusted."""

    def __init__(self, start: Start, files: dict[str, Path]) -> None:
        self._ends_at = start.ends_at
        self.ran_solutions = False
        self._scratch = tempfile.mkdtemp(prefix="scaling-course-")
        copy_files(files, Path(self._scratch))
        first = pickle.dumps(msgspec.structs.replace(start, scratch=self._scratch))
        self._orders: Any
        self._replies: Any
        if launch.FORKS:
            self._connection, self._lifeline = launch.fork(first)
            self._orders = self._replies = self._connection.makefile("rwb")
        else:
            self._process = launch.launch("serve_once", self._scratch, stdin=PIPE, stdout=PIPE)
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
        """Send an order. Raises SessionEnded if no fitting reply comes within `seconds`."""
        sends_cases = isinstance(order, CallAnswer) and order.request and not order.request.seconds
        message, boxes = _message_for_class(order) if sends_cases else _message(order)
        seconds = min(seconds, SHARE_OF_TIME_LEFT * (self._ends_at - time.monotonic()))
        return self._exchange(message, expected, seconds, boxes)

    def _exchange(
        self, message: bytes | None, expected: type[Expected], seconds: float, boxes: list[Any]
    ) -> Expected:
        """Send a message, and answer calls of black boxes until the expected reply comes."""
        self._deadline = deadline = time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                if message:
                    messages.write(self._orders, message)
                data = messages.read(self._replies, messages.LONGEST_REPLY)
                reply = messages.REPLIES.decode(data)
                if isinstance(reply, expected):
                    self.ran_solutions |= reply.ran_solutions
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
        """Kill the process once its deadline has passed."""
        while not self.ended.wait(SECONDS_BETWEEN_POLLS):
            if time.monotonic() > self._deadline:
                self._kill()

    def _kill(self) -> None:
        if not launch.FORKS:
            return ending.end_all(self._process, self._scratch)
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
            self._connection.shutdown(socket.SHUT_RDWR)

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
                self._lifeline.recv(1)  # The parent closes it when the last process has gone.
        shutil.rmtree(self._scratch, ignore_errors=True)


def _call(boxes: list[Callable[..., Any]], call: CallBack) -> tuple[Any, Exception | None]:
    """Call a black box for the student's process. Returns its result and its exception."""
    try:
        values, named = messages.unpack(call.packed)
        return plain(boxes[call.box](*values, **named)), None
    except Exception as error:
        # The exception itself may expose the box, as an AttributeError holds its object.
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        return None, kind(str(error))
