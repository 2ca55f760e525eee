"""Run a learner's answer in this process. Nothing here knows a case or a right result."""

import io
import linecache
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from helpers.checking.protocol import (
    NOT_CALLABLE,
    OUT_OF_TIME,
    AnswerCode,
    Attempt,
    Request,
    as_text,
    plain,
)
from helpers.checking.rules import RuleWatcher
from helpers.checking.trials.alternatives import results_of
from helpers.checking.trials.guards import OutOfTime
from helpers.checking.trials.isolation import copied
from helpers.checking.trials.remembered import RememberedCalls
from helpers.checking.trials.sources import Dependencies, dependencies_of
from helpers.checking.trials.trial import Trial
from helpers.checking.trials.watchdog import watchdog

PRINTED_LIMIT = 1000
MESSAGE_LIMIT = 5000
SLOW_SECONDS = 0.02


class _FirstCharacters(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: PRINTED_LIMIT - self.tell()])
        return len(text)


class LocalRunner:
    """Calls an answer on copied inputs, with its prints and warnings held back.

    `other` converts a result that is not plain data.
    `time_limit` is in seconds, and stops any call that is not a trial.
    """

    def __init__(
        self, answer: Any, other: Callable[[Any], Any] = as_text, time_limit: float | None = None
    ) -> None:
        self._answer, self._other, self._time_limit = answer, other, time_limit
        self._remembered = RememberedCalls()

    @cached_property
    def _dependencies(self) -> Dependencies:
        return dependencies_of(self._answer)

    def answer_code(self) -> AnswerCode:
        return self._dependencies.answer_code()

    def run(self, request: Request) -> list[Attempt]:
        if not callable(self._answer):
            return [Attempt(error=NOT_CALLABLE)]
        trial = None
        if request.seconds is not None:
            trial = Trial(self._answer, self._dependencies, request.edits, request.seconds)
            if request.alternatives:
                return [self._try_alternatives(request, trial)]
        attempts: list[Attempt] = []
        with warnings.catch_warnings(action="ignore"):
            for arguments in request.calls:
                late = attempts and attempts[-1].error == OUT_OF_TIME
                attempts.append(
                    Attempt(error=OUT_OF_TIME) if late else self._call(request, arguments, trial)
                )
                if attempts[-1].error and not trial:
                    break
                # Watching doubles a library call's time. If none is ruled out, once will do.
                if request.rules_out == () and attempts[-1].seconds > SLOW_SECONDS:
                    request = replace(request, rules_out=None)
        return attempts

    def _try_alternatives(self, request: Request, trial: Trial) -> Attempt:
        started, printed = time.thread_time(), _FirstCharacters()
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(printed),
            redirect_stderr(printed),
        ):
            results = results_of(trial, request, self._remembered, self._other)
        return Attempt(results, seconds=time.thread_time() - started)

    @contextmanager
    def _within_the_limit(self) -> Iterator[Any]:
        with watchdog(self._time_limit) if self._time_limit else nullcontext():
            yield self._answer

    def _call(self, request: Request, arguments: list[Any], trial: Trial | None) -> Attempt:
        started, copies = time.thread_time(), copied(arguments)
        watch, printed = RuleWatcher(request.rules_out or (), request.driver), _FirstCharacters()
        outcome: dict[str, Any]
        # nbgrader scores a test cell 0 if anything reaches stderr.
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                with trial.fresh_copy() if trial else self._within_the_limit() as answer:
                    function, values = (
                        (request.driver, [answer, *copies]) if request.driver else (answer, copies)
                    )
                    is_watched = request.rules_out is not None
                    result = watch.call(function, *values) if is_watched else function(*values)
                    outcome = {"result": plain(result, self._other)}
            except (Exception, SystemExit, OutOfTime) as error:
                name = OUT_OF_TIME if isinstance(error, OutOfTime) else type(error).__name__
                message = str(error)[:MESSAGE_LIMIT]
                outcome = {"error": name, "message": message, "line": _failing_line(error)}
                if trial:
                    trial.note_error(error)
        return Attempt(
            **outcome,
            printed=printed.getvalue(),
            forbidden=watch.forbidden or "",
            changed=[i for i, argument in enumerate(arguments) if _differ(argument, copies[i])],
            trace=trial.trace if trial else {},
            seconds=time.thread_time() - started,
        )


def _differ(before: Any, after: Any) -> bool:
    """Whether a call has changed an argument in place."""
    if isinstance(before, dict):
        return list(before) != list(after) or any(
            _differ(before[key], after[key]) for key in before
        )
    if isinstance(before, np.ndarray) and before.dtype.kind in "biuf":
        return np.shape(after) != before.shape or np.asarray(after).tobytes() != before.tobytes()
    return hasattr(before, "equals") and not before.equals(after)


def _failing_line(error: BaseException) -> str:
    """The last line of the learner's own code in a traceback, ready to show."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
    if not own:
        return ""
    frame, line = own[-1]
    text = linecache.getline(frame.f_code.co_filename, line).strip()
    return f"line {line}, in {frame.f_code.co_name}: {text}"
