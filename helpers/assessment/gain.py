"""Hake's normalized gain of a class, with its confidence interval."""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads `stats` on first use, which an ordinary `grade` never makes.
from numpy.typing import ArrayLike

from helpers.assessment.sitting import Sitting

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Gain:
    """`before` and `after` are the mean scores, from 0 to 1, of the students who sat both tests."""

    students: int
    before: float
    after: float
    # None if every score was perfect before.
    value: float | None
    # None if the students' gains do not vary, as with a single student.
    interval: tuple[float, float] | None


def in_both(before: Sitting, after: Sitting) -> tuple[list[str], list[str]]:
    """The students who sat both tests, and the questions that both tests asked."""
    students = sorted(before.responses.keys() & after.responses.keys())
    return students, [question for question in before.questions if question in after.questions]


def class_gain(before: Sitting, after: Sitting) -> Gain | None:
    """The gain over the students and questions in both sittings. None if there are none."""
    students, questions = in_both(before, after)
    if not students or not questions:
        return None
    return normalized_gain(
        [before.score(student, questions) for student in students],
        [after.score(student, questions) for student in students],
    )


def normalized_gain(scores_before: ArrayLike, scores_after: ArrayLike) -> Gain:
    """(mean after - mean before) / (1 - mean before), for paired scores from 0 to 1."""
    before, after = np.asarray(scores_before, float), np.asarray(scores_after, float)
    means = float(before.mean()), float(after.mean())
    gained, room = after - before, 1 - before
    if not room.any():
        return Gain(len(before), *means, value=None, interval=None)
    value = float(gained.mean() / room.mean())
    # The delta method: a ratio of two means varies as the mean of these residuals does.
    residuals = (gained - value * room) / room.mean()
    if np.allclose(residuals, 0):
        return Gain(len(before), *means, value, interval=None)
    low, high = scipy.stats.t.interval(
        CONFIDENCE, len(before) - 1, value, scipy.stats.sem(residuals)
    )
    return Gain(len(before), *means, value, (float(low), min(float(high), 1)))
