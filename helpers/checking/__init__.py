"""What an exercise is, how an answer is judged, and how a verdict is shown."""

from helpers.checking.compare import as_numbers
from helpers.checking.exercise import NUMPY_ONLY, Cases, Exercise, Rng, Wrong, exercise
from helpers.checking.judging import judge, judge_subject
from helpers.checking.rules import given
from helpers.checking.verdict import CheckFailed, Status, Verdict

__all__ = [
    "NUMPY_ONLY",
    "Cases",
    "CheckFailed",
    "Exercise",
    "Rng",
    "Status",
    "Verdict",
    "Wrong",
    "as_numbers",
    "exercise",
    "given",
    "judge",
    "judge_subject",
]
