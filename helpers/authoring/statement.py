"""An exercise as a student reads it: its statement, its example and its function."""

import inspect
import textwrap
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from helpers.checking import Exercise
from helpers.checking.exercise import Case, arguments

LONGEST_EXAMPLE = 1000


def as_code(name: str, parameters: str, body: str) -> str:
    return f"def {name}({parameters}):\n{textwrap.indent(inspect.cleandoc(body), '    ')}"


def answer_code(exercise: Exercise, body: str) -> str:
    """The function that answers an exercise. Its parameters are the names in the first case."""
    return as_code(exercise.id, ", ".join(_first_case(exercise)), body)


def with_example(exercise: Exercise) -> str:
    """The statement as Markdown, with its example, or else its first case if that is short."""
    text, example = inspect.cleandoc(exercise.statement), exercise.example
    if not example:
        given = _first_case(exercise)
        inputs = ", ".join(f"`{name} = {_short(value)}`" for name, value in given.items())
        result = _short(exercise.solution(*given.values()))
        example = f"For {inputs}, return `{result}`, rounded here to four digits."
    return (
        f"{text}\n\n*Example.* {example}"
        if exercise.example or len(example) <= LONGEST_EXAMPLE
        else text
    )


def _first_case(exercise: Exercise) -> Case:
    return arguments(next(iter(exercise.cases(np.random.default_rng(0)))))


def _short(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"pd.DataFrame({_short(value.to_dict('list'))})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_short(part)}" for key, part in value.items()) + "}"
    if isinstance(value, tuple):
        return ", ".join(map(_short, value))
    if isinstance(value, list) or np.ndim(value):
        return f"[{', '.join(map(_short, value))}]"
    if callable(value):
        return "<a function>"
    if hasattr(value, "isoformat"):
        return repr(str(value))
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return f"{float(f'{value:.4g}'):z.10g}" if is_number else repr(value)
