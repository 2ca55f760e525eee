"""One draw of an exercise's cases, and all that is the same for everyone who answers it."""

import warnings
from collections.abc import Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from helpers.checking import seeds
from helpers.checking.compare import require_equal
from helpers.checking.exercise import Answer, Case, Exercise, Wrong, arguments
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Attempt, Request

DRAWS_KEPT = 6


def unchanged(value: Any) -> Any:
    return value


class TestCases:
    """One draw of an exercise's cases, with their expected results."""

    __test__ = False  # Not a test class for pytest.

    def __init__(self, exercise: Exercise, cases: list[Case], *, lenient: bool = False) -> None:
        self.exercise, self.cases, self.lenient = exercise, cases, lenient
        self._known: dict[tuple[Answer, int], Attempt] = {}

    def request(self, indices: Iterable[int], **options: Any) -> Request:
        calls = [list(arguments(self.cases[index]).values()) for index in indices]
        return Request(calls, self.exercise.driver, **options)

    def attempt_of(self, answer: Answer, index: int) -> Attempt:
        """What one of the course's own answers, right or wrong, does on a case."""
        if (answer, index) not in self._known:
            self._known[answer, index] = LocalRunner(answer, unchanged).run(self.request([index]))[
                0
            ]
        return self._known[answer, index]

    @cached_property
    def expected(self) -> list[Any]:
        """The right result of each case, or None where a property decides."""
        exercise, indices = self.exercise, range(len(self.cases))
        return [
            None if exercise.verify else self.attempt_of(exercise.solution, index).result
            for index in indices
        ]

    @cached_property
    def right_seconds(self) -> float:
        """How long the solution takes over a case, once it is warm."""
        return min(
            self.attempt_of(self.exercise.solution, index).seconds
            for index in range(len(self.cases))[:2]
        )

    @cached_property
    def in_floats(self) -> "TestCases":
        """The same, with integers turned into floats wherever another case has floats. Labels stay as they are."""
        floats = {
            name for case in self.cases for name, value in case.items() if _kind(value) == "f"
        }
        changes = [
            {n: v * 1.0 for n, v in case.items() if n in floats and _kind(v) == "i"}
            for case in self.cases
        ]
        cases = [
            case | change if change else case
            for case, change in zip(self.cases, changes, strict=True)
        ]
        return TestCases(self.exercise, cases, lenient=self.lenient) if any(changes) else self

    def part(self, indices: list[int]) -> "TestCases":
        return TestCases(
            self.exercise, [self.cases[index] for index in indices], lenient=self.lenient
        )

    def fault(self, index: int, tried: Attempt) -> Wrong | None:
        """What is wrong with an attempt on a case, if anything."""
        if tried.forbidden or tried.error:
            return Wrong(f"{tried.error}: {tried.message}")
        if tried.result is None:
            return Wrong("Your function returned `None`. Is a `return` missing?")
        try:
            if self.exercise.verify:
                self.exercise.verify(tried.result, **deepcopy(self.cases[index]))
            else:
                require_equal(tried.result, self.expected[index], lenient=self.lenient)
        except Wrong as wrong:
            return wrong
        return None


def _kind(value: Any) -> str:
    return np.asarray(value).dtype.kind if isinstance(value, np.ndarray | int | float) else ""


def draw_cases(exercise: Exercise, *, fresh: bool = False, seed: int | None = None) -> TestCases:
    """Drawn once and kept, so that a class shares the work."""
    seed = (seeds.course_seed if seed is None else seed) if fresh else None
    key = exercise.edition, seed
    if key not in exercise.draws:
        if len(exercise.draws) >= DRAWS_KEPT:
            exercise.draws.clear()
        with warnings.catch_warnings(action="ignore"):
            cases = list(
                exercise.all_cases(seeds.case_generator(exercise.id, fresh=fresh, seed=seed))
            )
        exercise.draws[key] = TestCases(exercise, cases, lenient=fresh)
    return exercise.draws[key]
