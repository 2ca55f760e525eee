"""Run a learner's answer in this process. Nothing here knows a case or a right result."""

import io
import linecache
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr, redirect_stdout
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
        # nbgrader scores a test cell 0 if anything reaches stderr.
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(printed := _FirstCharacters()),
            redirect_stderr(printed),
        ):
            if trial and request.alternatives:
                started = time.thread_time()
                results = results_of(trial, request, self._remembered, self._other)
                return [Attempt(results, seconds=time.thread_time() - started)]
            return self._call_on_each(request, trial)

    def _call_on_each(self, request: Request, trial: Trial | None) -> list[Attempt]:
        attempts: list[Attempt] = []
        rules_out = request.rules_out
        watch = None if rules_out is None else RuleWatcher(rules_out, request.driver)
        for arguments in request.calls:
            attempts.append(last := self._call(request.driver, arguments, trial, watch))
            if last.error and not trial:
                break
            if last.error == OUT_OF_TIME:
                return attempts + [Attempt(error=OUT_OF_TIME)] * len(request.calls[len(attempts) :])
            # Watching doubles a library call's time. If none is ruled out, once will do.
            if not rules_out and last.seconds > SLOW_SECONDS:
                watch = None
        return attempts

    def _call(
        self,
        driver: Callable[..., Any] | None,
        arguments: list[Any],
        trial: Trial | None,
        watch: RuleWatcher | None,
    ) -> Attempt:
        started, copies, attempt = time.thread_time(), copied(arguments), Attempt()
        sys.stdout = sys.stderr = printed = _FirstCharacters()  # `run` puts the real ones back.
        limit = watchdog(self._time_limit) if self._time_limit and not trial else nullcontext()
        try:
            with trial.fresh_copy() if trial else nullcontext(self._answer) as answer, limit:
                function, values = (driver, [answer, *copies]) if driver else (answer, copies)
                result = watch.call(function, *values) if watch else function(*values)
                attempt.result = plain(result, self._other)
        except (Exception, SystemExit, OutOfTime) as error:
            name = OUT_OF_TIME if isinstance(error, OutOfTime) else type(error).__name__
            message, line = str(error)[:MESSAGE_LIMIT], _failing_line(error)
            attempt = Attempt(error=name, message=message, line=line)
            if trial:
                trial.note_error(error)
        attempt.printed = printed.getvalue()
        attempt.forbidden = (watch and watch.forbidden) or ""
        attempt.changed = [i for i, argument in enumerate(arguments) if _differ(argument, copies[i])]
        attempt.trace = trial.trace if trial else {}
        attempt.seconds = time.thread_time() - started
        return attempt


def _differ(before: Any, after: Any) -> bool:
    """Whether a call has changed an argument in place."""
    if isinstance(before, np.ndarray) and before.dtype.kind in "biuf":
        after = np.asarray(after)
        return after.shape != before.shape or after.tobytes() != before.tobytes()
    if isinstance(before, dict):
        return list(before) != list(after) or any(
            _differ(before[key], after[key]) for key in before
        )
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
