"""A problem is a family of exercises. Which member a learner gets follows from a seed."""

import hashlib
import inspect
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.checking import Exercise, Rng
from helpers.checking.exercise import Answer, arguments
from helpers.course import LESSONS, CourseError, topic

PREFIX = "my_"
LONGEST_ID = 100


@dataclass(kw_only=True)
class Variant(Exercise):
    """`worked` and `another_way` are the bodies of two right answers, as a learner would type them."""

    id: str = ""
    statement: str
    worked: str
    another_way: str
    # By default, the first case with its right result.
    example: str = ""
    is_practice: bool = False

    def mistake_from(self, function: Answer, name: str, message: str, **changes: Any) -> None:
        """Register as a mistake what `function` gives with these keyword arguments changed."""

        def answer(*given: Any) -> Any:
            return function(*given, **changes)

        answer.__name__ = name
        self.mistake(message)(answer)


@dataclass(frozen=True)
class Problem:
    id: str
    lesson: str
    like: str
    parameters: str
    points: int
    minutes: int
    draw: Callable[[Rng], Variant]

    def as_code(self, body: str = "raise NotImplementedError()") -> str:
        return f"def {self.id}({self.parameters}):\n{textwrap.indent(inspect.cleandoc(body), '    ')}"

    def for_student(self, student_id: object, salt: str) -> Variant:
        return self._variant("homework", salt, normalized(student_id))

    def for_practice(self, number: int) -> Variant:
        """No number gives a homework's variant, since the two are hashed apart."""
        variant = self._variant("practice", str(number))
        variant.is_practice = True
        return variant

    def _variant(self, *words: str) -> Variant:
        variant = self.draw(np.random.default_rng(int(_digest(self.id, *words), 16)))
        variant.id = self.id
        return variant

    def text(self, variant: Variant) -> str:
        """The statement and its example, as Markdown."""
        return f"{inspect.cleandoc(variant.statement)}\n\n*Example.* {variant.example or _first_case(variant)}"


def problem(*, like: str, parameters: str, points: int, minutes: int) -> Callable[[Callable[[Rng], Variant]], Problem]:
    """Turn a generator of variants into a problem. `like` is the lesson's exercise whose idea it carries further."""

    def register(draw: Callable[[Rng], Variant]) -> Problem:
        (lesson,) = (name for name in LESSONS if draw.__module__.endswith(f".{topic(name)}"))
        return Problem(draw.__name__, lesson, like, parameters, points, minutes, draw)

    return register


def normalized(student_id: object) -> str:
    """An id without its letter case or any spaces. A whole number counts as its digits."""
    text = str(student_id) if isinstance(student_id, str | int) else ""
    if len(text) > LONGEST_ID:
        raise CourseError(f"A student id has at most {LONGEST_ID} characters.")
    # Pasted text can bring full-width letters and invisible marks with it.
    plain = unicodedata.normalize("NFKC", text).casefold()
    if kept := "".join(letter for letter in plain if letter.isprintable() and not letter.isspace()):
        return kept
    raise CourseError(
        'Your problems depend on your student id. Type it between the quotes in the cell `student_id = ""` '
        "near the top, run that cell, and then run this one again."
    )


def salt_for(course_seed: int, assignment: str) -> str:
    """Public, and one-way: the course seed cannot be worked out from it."""
    return _digest("salt", str(course_seed), assignment)[:12]


def _digest(*words: str) -> str:
    return hashlib.sha256("\0".join(words).encode()).hexdigest()


def pick(rng: Rng, options: Sequence[Any]) -> Any:
    return options[int(rng.integers(len(options)))]


def number(rng: Rng, low: float, high: float, digits: int = 0) -> float:
    """A round number that reads well in a statement: an int if it has no decimals."""
    value = round(float(rng.uniform(low, high)), digits)
    return int(value) if value.is_integer() else value


def ordinal(whole: float) -> str:
    return f"{whole}{'th' if 10 < whole % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(int(whole % 10), 'th')}"


def _first_case(variant: Variant) -> str:
    given = arguments(next(variant.cases(np.random.default_rng(0))))
    inputs = ", ".join(f"`{name} = {_short(value)}`" for name, value in given.items())
    return f"For {inputs}, return `{_short(variant.solution(*given.values()))}`, rounded here to four digits."


def _short(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_short, value))
    if np.ndim(value):
        return f"[{', '.join(map(_short, value))}]"
    return str(value) if isinstance(value, bool | np.bool_) else f"{float(f'{value:.4g}'):z.10g}"
