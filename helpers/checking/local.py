"""A learner's answer in this process. Nothing here, or imported from here, knows a case or a right result."""

import io
import linecache
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from typing import Any

import numpy as np

from helpers.checking.protocol import NOT_CALLABLE, Attempt, Facts, Request, as_text, plain
from helpers.checking.rules import Watch

PRINTED_LIMIT = 1000


class _FirstCharacters(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: PRINTED_LIMIT - self.tell()])
        return len(text)


class LocalSubject:
    """Calls an answer on copied inputs, with its prints and warnings held back.

    `other` stands in for a result that is not plain data.
    """

    def __init__(self, answer: Any, other: Callable[[Any], Any] = as_text) -> None:
        self._answer, self._other = answer, other

    def facts(self) -> Facts:
        return Facts()

    def run(self, request: Request) -> list[Attempt]:
        if not callable(self._answer):
            return [Attempt(error=NOT_CALLABLE)]
        attempts = []
        for arguments in request.calls:
            attempts.append(self._call(request, arguments))
            if attempts[-1].error and request.seconds is None:
                break
        return attempts

    def _call(self, request: Request, arguments: list[Any]) -> Attempt:
        copies = deepcopy(arguments)
        function, values = (request.driver, [self._answer, *copies]) if request.driver else (self._answer, copies)
        watch, printed = Watch(request.rules_out or (), request.driver), _FirstCharacters()
        outcome: dict[str, Any]
        # nbgrader scores a test cell 0 if anything reaches stderr.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(printed), redirect_stderr(printed):
            try:
                result = function(*values) if request.rules_out is None else watch.call(function, *values)
                outcome = {"result": plain(result, self._other)}
            except (Exception, SystemExit) as error:
                outcome = {"error": type(error).__name__, "message": str(error), "line": _failing_line(error)}
        changed = [position for position, pair in enumerate(zip(arguments, copies, strict=True)) if _differ(*pair)]
        return Attempt(**outcome, printed=printed.getvalue(), breach=watch.breach or "", changed=changed)


def _differ(before: Any, after: Any) -> bool:
    if isinstance(before, dict):
        return list(before) != list(after) or any(_differ(before[key], after[key]) for key in before)
    if isinstance(before, np.ndarray) and before.dtype.kind in "biuf":
        return np.shape(after) != before.shape or np.asarray(after).tobytes() != before.tobytes()
    return hasattr(before, "equals") and not before.equals(after)


def _failing_line(error: BaseException) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    if not own:
        return ""
    frame, line = own[-1]
    text = linecache.getline(frame.f_code.co_filename, line).strip()
    return f"line {line}, in {frame.f_code.co_name}: {text}"
