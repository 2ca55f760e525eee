"""A question is a family of short concept questions that need no code. A seed decides the draw."""

import hashlib
import inspect
import itertools
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

from helpers.authoring.problem import normalized
from helpers.checking import Rng
from helpers.checking.item import Item
from helpers.course import CourseError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TRIES = 200
# Two numbers are too close to tell apart unless they are this many tolerances from each other.
CLEAR_TOLERANCES = 3


@dataclass(frozen=True)
class Misconception:
    """A false belief, as its holder would put it, and the id of the lab that refutes it.

    Where a demonstration does that better than any lab, `demonstration` names it as "LESSON/CELL".
    """

    belief: str
    lab: str = ""
    demonstration: str = ""


@dataclass(frozen=True)
class Tempting:
    """The wrong choice or number that a misconception gives, with a sentence on why it tempts."""

    answer: str | float
    misconception: Misconception
    why: str


class TooClose(Exception):
    """Raised by a question for a case that is near a tie, so that another is drawn."""


@dataclass(kw_only=True)
class Draw:
    """One member of a question's family. All its text is Markdown, with formulas between `$` signs.

    With a `tolerance`, the learner types a number. Without, the answers are choices.
    """

    stem: str
    right: str | float
    wrong: Sequence[Tempting]
    # The working, for the key and for practice.
    reason: str
    tolerance: float | None = None
    # Shown below the stem. The table's first row is its header.
    table: Sequence[Sequence[str]] = ()
    listing: str = ""
    # Draws on a matplotlib figure. `alt` says in words all that the question needs from it.
    figure: "Callable[[Figure], None] | None" = None
    alt: str = ""
    # The sentence that asks, below all of those.
    prompt: str = ""
    # For choices such as "Line 1" and "Line 2", which are sorted and not shuffled.
    in_order: bool = False
    # The choices by letter, in the order shown. Set by the question; empty for a number.
    choices: dict[str, str] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.stem, self.reason = inspect.cleandoc(self.stem), inspect.cleandoc(self.reason)
        self.listing = textwrap.dedent(self.listing).strip("\n")

    @property
    def answers(self) -> list[Any]:
        return [self.right, *(tempting.answer for tempting in self.wrong)]

    @property
    def key(self) -> str:
        """The right letter, or the right number."""
        letters = (letter for letter, text in self.choices.items() if text == self.right)
        return next(letters) if self.choices else f"{self.right:.4g}"

    def is_right(self, response: str | float) -> bool:
        """Whether this letter or number is the right answer."""
        return self._means(response, self.right)

    def tempted_by(self, response: str | float) -> Tempting | None:
        """The known wrong answer that this letter or number is, if any."""
        return next((each for each in self.wrong if self._means(response, each.answer)), None)

    def _means(self, response: Any, answer: Any) -> bool:
        if self.tolerance is None:
            return self.choices.get(response) == answer
        # A response exactly on the limit counts, whichever way the subtraction rounds.
        return bool(abs(response - answer) <= self.tolerance * (1 + 1e-9))

    def require_distinct(self) -> None:
        """Raise `TooClose` if two answers are the same, or too near to tell apart."""
        for one, other in itertools.combinations(self.answers, 2):
            if one == other or (
                self.tolerance and abs(one - other) < CLEAR_TOLERANCES * self.tolerance
            ):
                raise TooClose(f"the answers {one!r} and {other!r} cannot be told apart")


@dataclass(eq=False, kw_only=True)
class Question(Item):
    """A family of short concept questions."""

    kind = "question"

    make: Callable[[Rng], Draw]

    def for_student(self, student_id: object, salt: str) -> Draw:
        return self.draw("homework", salt, normalized(student_id))

    def draw(self, *seed_words: str) -> Draw:
        """The draw that these words decide, with its choices shuffled."""
        seed = hashlib.sha256("\0".join((self.id, *seed_words)).encode()).hexdigest()
        rng = np.random.default_rng(int(seed, 16))
        for _ in range(MOST_TRIES):
            try:
                draw = self.make(rng)
                draw.require_distinct()
            except TooClose as error:
                reason = str(error) or "it was near a tie"
                continue
            if draw.tolerance is None:
                shuffled = [draw.answers[i] for i in rng.permutation(len(draw.answers))]
                shown = sorted(shuffled) if draw.in_order else shuffled
                draw.choices = dict(zip(ascii_uppercase, shown, strict=False))
            return draw
        raise CourseError(
            f"{self.id} gave no usable draw in {MOST_TRIES} tries. In the last, {reason}."
        )


def question(
    *, minutes: int = 2, points: float = 1, **needs: Any
) -> Callable[[Callable[[Rng], Draw]], Question]:
    """Turn a function that makes a `Draw` into a question whose id is the function's name."""
    return lambda make: Question(make.__name__, make=make, minutes=minutes, points=points, **needs)
