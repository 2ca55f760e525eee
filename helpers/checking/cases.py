"""An exercise's cases and expected results for one seed."""

import warnings
from collections.abc import Hashable, Iterable
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from helpers.checking import seeds
from helpers.checking.compare import require_equal
from helpers.checking.exercise import Answer, Case, Exercise, Wrong, arguments
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Attempt, Request
from helpers.checking.trials.remembered import key_of

DRAWS_KEPT = 6
FAULTS_KEPT = 1000


def unchanged(value: Any) -> Any:
    return value


class TestCases:
    """The cases of one draw. With `lenient`, numbers are compared as for fresh cases."""

    __test__ = False  # Not a test class for pytest.

    def __init__(self, exercise: Exercise, cases: list[Case], *, lenient: bool = False) -> None:
        self.exercise, self.cases, self.lenient = exercise, cases, lenient
        self.indices = range(len(cases))
        self._known: dict[tuple[Answer, int], Attempt] = {}
        self._requests: dict[tuple[str, ...] | None, Request] = {}
        self._faults: dict[tuple[int, Hashable], Wrong | None] = {}

    def request(self, indices: Iterable[int], **options: Any) -> Request:
        """A request to call an answer on the cases with these indices."""
        calls = [list(arguments(self.cases[index]).values()) for index in indices]
        return Request(calls, self.exercise.driver, **options)

    def to_judge(self, rules_out: Iterable[str] | None) -> Request:
        """The request for all cases under these rules. A whole class gets the same one."""
        rules = None if rules_out is None else tuple(rules_out)
        if rules not in self._requests:
            self._requests[rules] = self.request(self.indices, rules_out=rules)
        return self._requests[rules]

    def attempt_of(self, answer: Answer, index: int) -> Attempt:
        """Run the course's own solution or named mistake on a case. The attempt is cached."""
        if (answer, index) not in self._known:
            runner = LocalRunner(answer, unchanged)
            self._known[answer, index] = runner.run(self.request([index]))[0]
        return self._known[answer, index]

    @cached_property
    def expected(self) -> list[Any]:
        """The right result of each case, or None where a property decides."""
        if self.exercise.verify:
            return [None] * len(self.cases)
        return [self.attempt_of(self.exercise.solution, index).result for index in self.indices]

    @cached_property
    def right_seconds(self) -> float:
        """How long the solution takes over a case, once it is warm."""
        return min(self.attempt_of(self.exercise.solution, i).seconds for i in self.indices[:2])

    @cached_property
    def in_floats(self) -> "TestCases":
        """The same cases with floats for integers, where another case has floats. Labels stay."""
        floats = {name for case in self.cases for name in case if _kind(case[name]) == "f"}
        changes = [
            {name: case[name] * 1.0 for name in floats if _kind(case.get(name)) == "i"}
            for case in self.cases
        ]
        pairs = zip(self.cases, changes, strict=True)
        cases = [case | change if change else case for case, change in pairs]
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
        # A property can be slow to judge, and a search meets the same result again and again.
        if not self.exercise.verify or (key := key_of(tried.result)) is None:
            return self._fault_of(index, tried.result)
        if (index, key) not in self._faults:
            if len(self._faults) >= FAULTS_KEPT:
                self._faults.clear()
            self._faults[index, key] = self._fault_of(index, tried.result)
        return self._faults[index, key]

    def _fault_of(self, index: int, result: Any) -> Wrong | None:
        try:
            if self.exercise.verify:
                self.exercise.verify(result, **deepcopy(self.cases[index]))
            else:
                require_equal(result, self.expected[index], lenient=self.lenient)
        except Wrong as wrong:
            return wrong.with_traceback(None)
        return None


def _kind(value: Any) -> str:
    return np.asarray(value).dtype.kind if isinstance(value, np.ndarray | int | float) else ""


def draw_cases(exercise: Exercise, *, fresh: bool = False, seed: int | None = None) -> TestCases:
    """Draw an exercise's visible or fresh cases. Draws are cached, so a class shares the work."""
    seed = (seeds.course_seed if seed is None else seed) if fresh else None
    key = exercise.edition, seed
    if key not in exercise.draws:
        if len(exercise.draws) >= DRAWS_KEPT:
            exercise.draws.clear()
        with warnings.catch_warnings(action="ignore"):
            rng = seeds.case_generator(exercise.id, fresh=fresh, seed=seed)
            cases = list(exercise.all_cases(rng))
        exercise.draws[key] = TestCases(exercise, cases, lenient=fresh)
    return exercise.draws[key]
