"""An exercise: its cases, its hints, and the right and wrong ways to answer it."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from helpers.checking.item import Item

Answer = Callable[..., Any]
AnyAnswer = TypeVar("AnyAnswer", bound=Answer)
Rng = np.random.Generator
# The answer's arguments, in order. A key that starts with "_" is kept back for `judged_by`.
Case = dict[str, Any]
Cases = Iterator[Case]

NUMPY_ONLY = ("sklearn", "scipy")


class Wrong(Exception):
    """Says what is wrong with a result. A property check may name the known mistake that it saw."""

    def __init__(self, reason: str, mistake: Answer | None = None) -> None:
        super().__init__(reason)
        self.mistake = mistake


@dataclass(frozen=True)
class Mistake:
    """A small wrong implementation, and what to tell a learner whose results match it."""

    answer: Answer
    message: str

    @property
    def name(self) -> str:
        return self.answer.__name__


@dataclass(eq=False)
class Exercise(Item):
    """A function to write, judged on `cases`: by the results of `solution`, or by `verify`."""

    kind = "exercise"

    cases: Callable[[Rng], Cases]
    solution: Answer
    hints: Sequence[str] = ()
    takeaway: str = ""
    rules_out: tuple[str, ...] = ()
    mistakes: list[Mistake] = field(default_factory=list)
    other_methods: list[Answer] = field(default_factory=list)
    verify: Callable[..., None] | None = None
    driver: Answer | None = None
    # A lesson's exercise has these four in its notebook. The example defaults to the first case.
    statement: str = ""
    example: str = ""
    # The bodies of right answers, as a learner would type them.
    worked: str = ""
    another_way: str = ""
    # Further generators of cases, each with the edition that added it.
    later_cases: list[tuple[int, Callable[[Rng], Cases]]] = field(default_factory=list)
    # None stands for the newest.
    edition: int | None = None
    # The cache of `cases.draw_cases`, by edition and seed.
    draws: dict[tuple[int | None, ...], Any] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def in_edition(self, edition: int) -> Self:
        """The same exercise, without the cases that later editions added."""
        earlier = copy(self)
        earlier.edition = edition
        return earlier

    def all_cases(self, rng: Rng) -> Cases:
        """Yield this edition's cases. Later ones come last, so earlier draws stay as they were."""
        yield from self.cases(rng)
        for edition, cases in sorted(self.later_cases, key=lambda added: added[0]):
            if self.edition is None or edition <= self.edition:
                yield from cases(rng)

    def cases_added_in(self, edition: int) -> Callable[[AnyAnswer], AnyAnswer]:
        """Register a generator of stricter cases, for assignments of this edition and later."""

        def register(cases: AnyAnswer) -> AnyAnswer:
            self.later_cases.append((edition, cases))
            return cases

        return register

    @property
    def neighbours(self) -> set[str]:
        """The ids of the other exercises in this one's module."""
        found = getattr(self.cases, "__globals__", {}).values()
        return {other.id for other in found if isinstance(other, Exercise)} - {self.id}

    def mistake(self, message: str) -> Callable[[AnyAnswer], AnyAnswer]:
        """Register a wrong implementation under its function's name."""

        def register(answer: AnyAnswer) -> AnyAnswer:
            self.mistakes.append(Mistake(answer, message))
            return answer

        return register

    def also_right(self, answer: AnyAnswer) -> AnyAnswer:
        """Register another right method, as a learner might write it. It has to pass."""
        self.other_methods.append(answer)
        return answer

    def judged_by(self, verify: AnyAnswer) -> AnyAnswer:
        """Judge by a property: `verify(result, **case)` raises `Wrong` if it does not hold."""
        self.verify = verify
        return verify

    def driven_by(self, driver: AnyAnswer) -> AnyAnswer:
        """Get the result from `driver(answer, *arguments)`, where one call is no test."""
        self.driver = driver
        return driver


def exercise(*, solution: Answer, **fields: Any) -> Callable[[Callable[[Rng], Cases]], Exercise]:
    """Turn a generator of cases into an `Exercise` whose id is the generator's name.

    `takeaway` is shown with a right answer.
    `rules_out` names the modules or functions that an answer may not use.
    """
    return lambda cases: Exercise(cases.__name__, cases, solution, **fields)


def arguments(case: Case) -> Case:
    """The entries of a case that are passed to the answer."""
    return {name: value for name, value in case.items() if not name.startswith("_")}
