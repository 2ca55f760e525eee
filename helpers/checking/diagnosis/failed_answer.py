"""A failed answer: what it does on every case, and experiments on it within a time budget."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from helpers.checking.cases import TestCases, draw_cases
from helpers.checking.compare import alike
from helpers.checking.diagnosis.program import Source, read
from helpers.checking.exercise import Mistake
from helpers.checking.protocol import OUT_OF_TIME, AnswerCode, Attempt, Runner

# Processor time, so that a busy machine finds the same cause as an idle one.
BUDGET_SECONDS = 1.3
# Shares of that: the most that the judge's own run counts for, and when the last trials stop.
MOST_FOR_THE_JUDGE = 0.7
OVERTIME = 1.15
LONGEST_WAIT_SECONDS = 8
SURVEY_SECONDS = 0.5
SHORTEST_TRIAL_SECONDS = 0.004
TRIAL_SLACK = 5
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
        self._began = time.thread_time(), time.monotonic()
        # The learner has already waited for the judge's own run.
        judging = sum(tried.seconds for tried in seen)
        self._spent_elsewhere = min(judging, MOST_FOR_THE_JUDGE * BUDGET_SECONDS)
        self._set_aside: list[Mistake] = []
        self._time_for_a_call = SHORTEST_TRIAL_SECONDS
        self.turn_to(tests, seen)

    def turn_to(self, tests: TestCases, seen: list[Attempt]) -> None:
        """Study the answer on these cases. `seen` holds its attempts on the first of them."""
        self.tests, self.indices = tests, tests.indices
        for name in ("second_draw", "replay", "trace"):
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

    @property
    def spent(self) -> float:
        """The share of the budget that is used up."""
        computed = time.thread_time() - self._began[0] + self._spent_elsewhere
        return max(
            computed / BUDGET_SECONDS, (time.monotonic() - self._began[1]) / LONGEST_WAIT_SECONDS
        )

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

    @property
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
        # An edit may mend a crash, and then has more to do than the learner's own code had.
        each = max(self._time_for_a_call, TRIAL_SLACK * self.tests.right_seconds)
        limit = seconds or min(
            each * len(chosen), max(OVERTIME - self.spent, 0.01) * BUDGET_SECONDS
        )
        before = time.thread_time()
        request = (tests or self.tests).request(chosen, seconds=limit, edits=edits or {})
        attempts = self._runner.run(request)
        spent_here = time.thread_time() - before
        self._spent_elsewhere += max(0.0, sum(tried.seconds for tried in attempts) - spent_here)
        return [*attempts, *[Attempt()] * len(chosen)][: len(chosen)]

    def passes(
        self, tests: TestCases, edits: dict[str, str] | None = None, seconds: float | None = None
    ) -> bool:
        """Whether the answer, perhaps edited, is right on all of these cases."""
        batches = tests.indices[:1], tests.indices[1:]
        return not any(
            any(map(tests.fault, batch, self.run(batch, edits, tests, seconds)))
            for batch in batches
        )
