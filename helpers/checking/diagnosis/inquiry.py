"""A failed answer under study: what it does on every case, and the means to experiment within a budget."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from helpers.checking.compare import alike
from helpers.checking.diagnosis.program import Source, read
from helpers.checking.exercise import Mistake, Wrong
from helpers.checking.paper import Paper, paper_for
from helpers.checking.protocol import OUT_OF_TIME, Attempt, Facts, Subject

# Processor time, so that a busy machine finds the same cause as an idle one.
BUDGET_SECONDS = 1.3
# Shares of that: how much the judge's own run may count for, and when even the last, short experiments stop.
MOST_FOR_THE_JUDGE = 0.7
OVERTIME = 1.15
LONGEST_WAIT_SECONDS = 8
SURVEY_SECONDS = 0.5
SHORTEST_TRIAL_SECONDS = 0.004
TRIAL_SLACK = 5
SECOND_OPINION_SEED = 1


def same(first: Attempt, second: Attempt) -> bool:
    return (first.error, first.message) == (second.error, second.message) and alike(first.result, second.result)


class Inquiry:
    """`paper` is the one on which the answer is studied, and `hidden` says that its values must not be shown."""

    def __init__(self, paper: Paper, subject: Subject, seen: list[Attempt], *, hidden: bool) -> None:
        self.exercise, self.hidden, self._subject = paper.exercise, hidden, subject
        self._began, self._spent_elsewhere = (time.thread_time(), time.monotonic()), 0.0
        # The learner has already waited for the judge's own run.
        self._spent_elsewhere += min(sum(tried.seconds for tried in seen), MOST_FOR_THE_JUDGE * BUDGET_SECONDS)
        self._set_aside: list[Mistake] = []
        self._time_for_a_call = SHORTEST_TRIAL_SECONDS
        self.turn_to(paper, seen)

    def turn_to(self, paper: Paper, seen: list[Attempt]) -> None:
        """Study the answer on this paper. `seen` holds its attempts on the first cases."""
        self.paper, self.indices = paper, range(len(paper.cases))
        for name in ("second_opinion", "replay", "scene"):
            vars(self).pop(name, None)
        rest = self.indices[len(seen) :]
        if seen and seen[-1].error == OUT_OF_TIME:
            self.attempts = [*seen, *[seen[-1]] * len(rest)]
        else:
            self.attempts = [*seen[: len(self.indices)], *self.run(rest, seconds=SURVEY_SECONDS)]
        self.faults: list[Wrong | None] = [paper.fault(index, self.attempts[index]) for index in self.indices]
        self.failing = [index for index in self.indices if self.faults[index]]
        times = [tried.seconds for tried in self.attempts if tried.error != OUT_OF_TIME]
        self._time_for_a_call = min(max([SHORTEST_TRIAL_SECONDS, *(TRIAL_SLACK * t for t in times)]), SURVEY_SECONDS)

    @property
    def first(self) -> Attempt:
        """The first attempt that fails."""
        return self.attempts[self.failing[0]]

    @property
    def spent(self) -> float:
        """The share of the budget that is used up."""
        computed = time.thread_time() - self._began[0] + self._spent_elsewhere
        return max(computed / BUDGET_SECONDS, (time.monotonic() - self._began[1]) / LONGEST_WAIT_SECONDS)

    @cached_property
    def facts(self) -> Facts:
        return self._subject.facts()

    @cached_property
    def sources(self) -> list[Source]:
        return read(self.facts)

    @cached_property
    def second_opinion(self) -> Paper:
        """Other cases of the same kinds, on which a coincidence is unlikely to repeat."""
        paper = paper_for(self.exercise, fresh=not self.hidden, seed=SECOND_OPINION_SEED).in_floats
        return paper.part(self._clear_of(paper, self._set_aside)) if self._set_aside else paper

    @staticmethod
    def _clear_of(paper: Paper, mistakes: list[Mistake]) -> list[int]:
        indices = range(len(paper.cases))
        return [i for i in indices if not any(paper.fault(i, paper.attempt_of(m.answer, i)) for m in mistakes)]

    def set_aside(self, mistakes: list[Mistake]) -> bool:
        """Leave out the cases on which these mistakes show, if the answer fails on others too."""
        kept = self._clear_of(self.paper, mistakes)
        if not set(kept) & set(self.failing):
            return False
        self._set_aside = mistakes
        self.turn_to(self.paper.part(kept), [self.attempts[index] for index in kept])
        return True

    @cached_property
    def replay(self) -> Attempt:
        """The first failure again, as a trial, which notes its scene."""
        return self.run(self.failing[:1])[0]

    @property
    def is_faithful(self) -> bool:
        """Whether a copy fails as the answer did. If not, experiments on copies say nothing about the answer."""
        return self.replay.error == self.first.error and bool(self.paper.fault(self.failing[0], self.replay))

    @cached_property
    def scene(self) -> dict[str, Any]:
        return self.replay.scene if self.replay.error == self.first.error else {}

    def run(
        self,
        indices: Iterable[int],
        edits: dict[str, str] | None = None,
        paper: Paper | None = None,
        seconds: float | None = None,
    ) -> list[Attempt]:
        chosen = list(indices)
        if not chosen:
            return []
        # An edit may mend a crash, and then has more to do than the learner's own code had.
        each = max(self._time_for_a_call, TRIAL_SLACK * self.paper.right_seconds)
        limit = seconds or min(each * len(chosen), max(OVERTIME - self.spent, 0.01) * BUDGET_SECONDS)
        before = time.thread_time()
        attempts = self._subject.run((paper or self.paper).request(chosen, seconds=limit, edits=edits or {}))
        self._spent_elsewhere += max(0.0, sum(tried.seconds for tried in attempts) - (time.thread_time() - before))
        return [*attempts, *[Attempt()] * len(chosen)][: len(chosen)]

    def passes(self, paper: Paper, edits: dict[str, str] | None = None, seconds: float | None = None) -> bool:
        """Whether the answer, perhaps edited, is right on every case of a paper."""
        indices = range(len(paper.cases))
        batches = indices[:1], indices[1:]
        return not any(any(map(paper.fault, batch, self.run(batch, edits, paper, seconds))) for batch in batches)
