"""A failed answer: what it does on every case, and experiments on it within a budget."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from helpers.checking.cases import TestCases, draw_cases
from helpers.checking.compare import alike
from helpers.checking.diagnosis.budget import Budget
from helpers.checking.diagnosis.program import Source, read
from helpers.checking.exercise import Mistake
from helpers.checking.protocol import OUT_OF_TIME, Alternative, AnswerCode, Attempt, Request, Runner

SURVEY_SECONDS = 0.5
SHORTEST_TRIAL_SECONDS = 0.004
TRIAL_SLACK = 5
LONGEST_REQUEST_SECONDS = 0.25
SECOND_DRAW_SEED = 1


def same(first: Attempt, second: Attempt) -> bool:
    return (first.error, first.message) == (second.error, second.message) and alike(
        first.result, second.result
    )


class FailedAnswer:
    """An answer that fails on `tests`. `hidden` says that their values must not be shown."""

    def __init__(
        self, tests: TestCases, runner: Runner, seen: list[Attempt], *, hidden: bool
    ) -> None:
        self.exercise, self.hidden, self._runner = tests.exercise, hidden, runner
        self.budget = Budget(sum(tried.seconds for tried in seen))
        self._set_aside: list[Mistake] = []
        self._time_for_a_call = SHORTEST_TRIAL_SECONDS
        self.turn_to(tests, seen)

    def turn_to(self, tests: TestCases, seen: list[Attempt]) -> None:
        """Study the answer on these cases. `seen` holds its attempts on the first of them."""
        self.tests, self.indices = tests, tests.indices
        for name in ("second_draw", "replay", "is_reproducible", "trace"):
            vars(self).pop(name, None)
        rest = self.indices[len(seen) :]
        if seen and seen[-1].error == OUT_OF_TIME:
            self.attempts = [*seen, *[seen[-1]] * len(rest)]
        else:
            self.attempts = [*seen[: len(self.indices)], *self.run(rest, seconds=SURVEY_SECONDS)]
        self.faults = list(map(tests.fault, self.indices, self.attempts))
        self.failing = [index for index in self.indices if self.faults[index]]
        times = [tried.seconds for tried in self.attempts if tried.error != OUT_OF_TIME]
        generous = max(SHORTEST_TRIAL_SECONDS, TRIAL_SLACK * max(times, default=0))
        self._time_for_a_call = min(generous, SURVEY_SECONDS)

    @property
    def first(self) -> Attempt:
        """The first attempt that fails."""
        return self.attempts[self.failing[0]]

    @cached_property
    def answer_code(self) -> AnswerCode:
        return self._runner.answer_code()

    @cached_property
    def sources(self) -> list[Source]:
        return read(self.answer_code)

    @cached_property
    def second_draw(self) -> TestCases:
        """Other cases of the same kinds, on which a coincidence is unlikely to repeat."""
        tests = draw_cases(self.exercise, fresh=not self.hidden, seed=SECOND_DRAW_SEED).in_floats
        return tests.part(self._clear_of(tests, self._set_aside)) if self._set_aside else tests

    @staticmethod
    def _clear_of(tests: TestCases, mistakes: list[Mistake]) -> list[int]:
        """The indices of the cases on which none of these mistakes shows."""
        return [
            i
            for i in tests.indices
            if not any(tests.fault(i, tests.attempt_of(m.answer, i)) for m in mistakes)
        ]

    def set_aside(self, mistakes: list[Mistake]) -> bool:
        """Leave out the cases on which these mistakes show, if the answer fails on others too."""
        kept = self._clear_of(self.tests, mistakes)
        if not set(kept) & set(self.failing):
            return False
        self._set_aside = mistakes
        self.turn_to(self.tests.part(kept), [self.attempts[index] for index in kept])
        return True

    @cached_property
    def replay(self) -> Attempt:
        """The first failure again, as a trial, which records where it went wrong."""
        return self.run(self.failing[:1])[0]

    @cached_property
    def is_reproducible(self) -> bool:
        """Whether a copy fails as the answer did. If not, trials say nothing about the answer."""
        return self.replay.error == self.first.error and bool(
            self.tests.fault(self.failing[0], self.replay)
        )

    @cached_property
    def trace(self) -> dict[str, Any]:
        return self.replay.trace if self.replay.error == self.first.error else {}

    def run(
        self,
        indices: Iterable[int],
        edits: dict[str, str] | None = None,
        tests: TestCases | None = None,
        seconds: float | None = None,
    ) -> list[Attempt]:
        """Run a trial, perhaps with edits, and return an attempt for each of these cases."""
        chosen = list(indices)
        if not chosen:
            return []
        limit = seconds or self._time_for(len(chosen))
        request = (tests or self.tests).request(chosen, seconds=limit, edits=edits or {})
        return [*self._ask(request), *[Attempt()] * len(chosen)][: len(chosen)]

    def results(
        self, alternatives: list[Alternative], indices: list[int], edits: dict[str, str]
    ) -> list[Any]:
        """Each alternative's result on each of these cases, in one list. None for an error."""
        if not (count := len(alternatives) * len(indices)):
            return []
        limit = self._time_for(len(indices))
        request = self.tests.request(indices, seconds=limit, edits=edits, alternatives=alternatives)
        found = self._ask(request)[0].result
        return found if isinstance(found, list) and len(found) == count else [None] * count

    @property
    def most_at_once(self) -> int:
        """How many alternatives a request may hold, as each may take all its time."""
        return max(1, int(LONGEST_REQUEST_SECONDS / self._time_for(1)))

    def _time_for(self, calls: int) -> float:
        # An edit may mend a crash, and then has more to do than the learner's own code had.
        each = max(self._time_for_a_call, TRIAL_SLACK * self.tests.right_seconds)
        return min(each * calls, self.budget.seconds_left)

    def _ask(self, request: Request) -> list[Attempt]:
        """Run a trial, and count the time that it took in another process."""
        before = time.thread_time()
        attempts = self._runner.run(request)
        here = time.thread_time() - before
        self.budget.seconds_elsewhere += max(0.0, sum(tried.seconds for tried in attempts) - here)
        return attempts

    def passes(
        self, tests: TestCases, edits: dict[str, str] | None = None, seconds: float | None = None
    ) -> bool:
        """Whether the answer, perhaps edited, is right on all of these cases."""
        batches = tests.indices[:1], tests.indices[1:]
        return not any(
            any(map(tests.fault, batch, self.run(batch, edits, tests, seconds)))
            for batch in batches
        )
