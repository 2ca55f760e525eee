"""How much a diagnosis may try: a number of edits, and for slow code a time."""

import time
from collections.abc import Callable
from dataclasses import dataclass

# A count, so that every run on every machine finds the same cause.
MOST_EDITS = 1400
# Processor time, so that a busy machine finds the same cause as an idle one.
BUDGET_SECONDS = 1.3
# Shares of that: the most that the judge's own run counts for, and when the last trials stop.
MOST_FOR_THE_JUDGE = 0.7
OVERTIME = 1.15
LONGEST_WAIT_SECONDS = 8


class Budget:
    """Counts the edits tried and the time taken. `judging` is the time of the first run."""

    def __init__(self, judging: float) -> None:
        self._began = time.thread_time(), time.monotonic()
        self.seconds_elsewhere = min(judging, MOST_FOR_THE_JUDGE * BUDGET_SECONDS)
        self.edits = 0

    @property
    def time_spent(self) -> float:
        """The share of the time that is used up."""
        computed = time.thread_time() - self._began[0] + self.seconds_elsewhere
        waited = time.monotonic() - self._began[1]
        return max(computed / BUDGET_SECONDS, waited / LONGEST_WAIT_SECONDS)

    @property
    def seconds_left(self) -> float:
        return max(OVERTIME - self.time_spent, 0.01) * BUDGET_SECONDS

    def limit(self, share: float) -> "Limit":
        """The point at which this share of the whole budget is spent."""
        return Limit(self, share * MOST_EDITS, share)

    def after(self, share: float) -> "Limit":
        """The point at which this much more is spent."""
        return Limit(self, self.edits + share * MOST_EDITS, self.time_spent + share)

    def shares_of_the_rest(self) -> Callable[[float], "Limit"]:
        """A function that gives the point at which a share of what is left now is spent."""
        edits, spent = min(self.edits, MOST_EDITS), min(self.time_spent, 1)
        return lambda share: Limit(
            self, edits + share * (MOST_EDITS - edits), spent + share * (1 - spent)
        )


@dataclass(frozen=True)
class Limit:
    """Where a search stops: at this count of edits, or at this share of the time."""

    budget: Budget
    edits: float
    time: float

    @property
    def edits_left(self) -> int:
        is_late = self.budget.time_spent > self.time
        return 0 if is_late else max(0, int(self.edits) - self.budget.edits)

    @property
    def is_reached(self) -> bool:
        return not self.edits_left
