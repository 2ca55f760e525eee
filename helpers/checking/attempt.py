"""One call of an answer: on copied inputs, with its prints and warnings held back."""

import io
import linecache
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from helpers.checking.compare import alike
from helpers.checking.exercise import Answer, Case, Exercise, arguments
from helpers.checking.rules import Watch

PRINTED_LIMIT = 1000


class _FirstCharacters(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: PRINTED_LIMIT - self.tell()])
        return len(text)


@dataclass(frozen=True)
class Attempt:
    result: Any
    error: BaseException | None
    printed: str
    breach: str | None

    def same_as(self, other: "Attempt") -> bool:
        if self.error is None and other.error is None:
            return alike(self.result, other.result)
        return repr(self.error) == repr(other.error)

    def failing_line(self) -> str:
        """The last line of the learner's own code that ran before the error."""
        frames = traceback.walk_tb(self.error.__traceback__ if self.error else None)
        own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
        if not own:
            return ""
        frame, line = own[-1]
        text = linecache.getline(frame.f_code.co_filename, line).strip()
        return f"line {line}, in {frame.f_code.co_name}: {text}"


def attempt(exercise: Exercise, answer: Answer, case: Case, *, watched: bool = False) -> Attempt:
    values = deepcopy(list(arguments(case).values()))
    function, values = (exercise.driver, [answer, *values]) if exercise.driver else (answer, values)
    watch, printed = Watch(exercise.rules_out, exercise.driver), _FirstCharacters()
    result, error = None, None
    # nbgrader scores a test cell 0 if anything reaches stderr.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(printed), redirect_stderr(printed):
        try:
            result = watch.call(function, *values) if watched else function(*values)
        except (Exception, SystemExit) as raised:
            error = raised
    return Attempt(result, error, printed.getvalue(), watch.breach)
