"""A problem is a family of exercises. Which member a learner gets follows from a seed."""

import hashlib
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import statement
from helpers.checking import Exercise, Rng
from helpers.checking.exercise import Answer
from helpers.checking.item import Item
from helpers.course import CourseError

# Whose variants the instructor's own copy of a homework solves.
EXAMPLE_ID = "example"
LONGEST_ID = 100


@dataclass(eq=False, kw_only=True)
class Variant(Exercise):
    """The exercise that one learner gets from a problem. It needs a `statement`, and `worked`."""

    id: str = ""
    is_practice: bool = False

    def mistake_from(self, function: Answer, name: str, message: str, **changes: Any) -> None:
        """Register as a mistake what `function` gives with these keyword arguments changed."""

        def answer(*given: Any) -> Any:
            return function(*given, **changes)

        answer.__name__ = name
        self.mistake(message)(answer)


@dataclass(eq=False, kw_only=True)
class Problem(Item):
    """A family of exercises that share the signature `id(parameters)`."""

    kind = "problem"

    parameters: str
    draw: Callable[[Rng], Variant]
    # The lesson's exercise whose idea it carries further.
    like: str = ""

    def as_code(self, body: str = "raise NotImplementedError()") -> str:
        return statement.as_code(self.id, self.parameters, body)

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
        return statement.with_example(variant)


def problem(*, parameters: str, **fields: Any) -> Callable[[Callable[[Rng], Variant]], Problem]:
    """Turn a function that makes a `Variant` into a `Problem` whose id is the function's name."""
    return lambda draw: Problem(draw.__name__, parameters=parameters, draw=draw, **fields)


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
        "Your problems depend on your student id. Type it between the quotes in the cell "
        '`student_id = ""` near the top, run that cell, and then run this one again.'
    )


def salt_for(course_seed: int, assignment: str) -> str:
    """A hash of the course seed and the assignment's name, which does not reveal the seed."""
    return _digest("salt", str(course_seed), assignment)[:12]


def _digest(*words: str) -> str:
    return hashlib.sha256("\0".join(words).encode()).hexdigest()


def pick(rng: Rng, options: Sequence[Any]) -> Any:
    """One of the options, at random."""
    return options[int(rng.integers(len(options)))]


def number(rng: Rng, low: float, high: float, digits: int = 0) -> float:
    """A round number that reads well in a statement: an int if it has no decimals."""
    value = round(float(rng.uniform(low, high)), digits)
    return int(value) if value.is_integer() else value
