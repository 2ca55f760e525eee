"""The share of a class that holds each misconception."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import scipy  # It loads `stats` on first use, which an ordinary `grade` never makes.

from helpers.assessment.sitting import Response, Sitting
from helpers.authoring import Misconception
from helpers.questions.misconceptions import CORE

# From this share on, a misconception is worth teaching again.
COMMON_SHARE = 0.2
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Share:
    """How many chose a misconception's answer, of those who were offered it and answered."""

    # A student who was offered it twice and chose it once counts as half.
    chose: float
    students: int
    # The share that a class of guessers would have.
    guessing: float
    holders: list[str]

    @property
    def value(self) -> float:
        return self.chose / self.students

    @property
    def is_common(self) -> bool:
        return self.value >= COMMON_SHARE

    @property
    def is_shared(self) -> bool:
        """Whether it is common, and not by one student's answer alone."""
        return self.is_common and len(self.holders) > 1

    @property
    def exceeds_guessing(self) -> bool:
        """Whether even a class in which everybody guesses would seldom reach this share."""
        chance = scipy.stats.binom.sf(int(self.chose) - 1, self.students, self.guessing)
        return self.is_shared and bool(chance < SIGNIFICANCE)


@dataclass(frozen=True)
class Trend:
    """A misconception's share in each sitting. None where no student who answered met it."""

    misconception: Misconception
    shares: list[Share | None]

    @property
    def latest(self) -> Share | None:
        return self.shares[-1]


def shares(sitting: Sitting) -> dict[Misconception, Share]:
    """The share of each misconception that was offered to somebody who answered."""
    offers: dict[Misconception, dict[str, list[Response]]] = defaultdict(lambda: defaultdict(list))
    for student, responses in sitting.responses.items():
        for response in responses.values():
            for misconception in response.offered if response.is_answered else ():
                offers[misconception][student].append(response)
    return {each: _share(each, by_student) for each, by_student in offers.items()}


def _share(misconception: Misconception, offers: dict[str, list[Response]]) -> Share:
    chose, guessing = {}, []
    for student, responses in offers.items():
        chose[student] = fmean(each.belief == misconception.belief for each in responses)
        guessing.append(fmean(each.offered[misconception] for each in responses))
    holders = sorted(student for student in chose if chose[student])
    return Share(sum(chose.values()), len(offers), fmean(guessing), holders)


def trends(sittings: list[Sitting]) -> list[Trend]:
    """Every core misconception and each common other one, the most held at the end first."""
    found = [shares(sitting) for sitting in sittings]
    common = [key for each in found for key, share in each.items() if share.is_shared]
    listed = dict.fromkeys([*CORE, *common])
    rows = [Trend(key, [each.get(key) for each in found]) for key in listed]
    return sorted(rows, key=_latest_first, reverse=True)


def _latest_first(trend: Trend) -> list[float]:
    return [share.value if share else -1 for share in reversed(trend.shares)]
