"""Each question's difficulty and discrimination."""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads `stats` on first use, which an ordinary `grade` never makes.

from helpers.assessment.sitting import Sitting

# With fewer, the 95% margin of a correlation near 0 is wider than 0.2.
ENOUGH_STUDENTS = 100


@dataclass(frozen=True)
class ItemStatistics:
    """`difficulty` is the share of students who were right, so a high one is easy."""

    difficulty: float
    # The correlation of being right with the score on the other questions, if both vary.
    discrimination: float | None


def item_statistics(sitting: Sitting) -> dict[str, ItemStatistics]:
    """The statistics of each question, over all who sat the test."""
    students, found = sitting.responses.values(), {}
    totals = np.array([sum(each.is_right for each in own.values()) for own in students])
    for question in sitting.questions if students else ():
        right = np.array([own[question].is_right for own in students], float)
        rest = totals - right
        both_vary = np.ptp(right) and np.ptp(rest)
        found[question] = ItemStatistics(
            difficulty=float(right.mean()),
            discrimination=float(scipy.stats.pearsonr(right, rest).statistic)
            if both_vary
            else None,
        )
    return found
