"""The names with which anyone writes content: exercises, problems, questions and labs."""

import inspect
from pathlib import Path

from helpers.authoring.lab import Lab, Slider, steps
from helpers.authoring.problem import Problem, Variant, number, pick, problem
from helpers.authoring.question import Draw, Misconception, Question, Tempting, TooClose, question
from helpers.authoring.written import Written
from helpers.checking import NUMPY_ONLY, Cases, Exercise, Rng, Wrong, as_numbers, exercise, given

__all__ = [
    "NUMPY_ONLY",
    "Cases",
    "Draw",
    "Exercise",
    "Lab",
    "Misconception",
    "Problem",
    "Question",
    "Rng",
    "Slider",
    "Tempting",
    "TooClose",
    "Variant",
    "Written",
    "Wrong",
    "as_numbers",
    "data_file",
    "exercise",
    "given",
    "number",
    "pick",
    "problem",
    "question",
    "steps",
]


def data_file(name: str) -> Path:
    """The path of a file beside the calling content file, wherever the two have travelled."""
    caller = inspect.stack(context=0)[1]
    return Path(caller.filename).with_name(name)
