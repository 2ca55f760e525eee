"""The messages by which a check reaches a learner's code, which may live in another process.

A `Request` goes out and may hold any object. What comes back is plain data: see `plain`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any, Protocol, Self, get_origin

import numpy as np

# Values of `Attempt.error` that are not the name of an exception.
NOT_CALLABLE = "not callable"
OUT_OF_TIME = "out of time"

# In a trial, edited text can reach NumPy under this name.
NUMPY = "_numpy_"

MOST_VALUES = 5_000_000
DEEPEST = 8
SCALARS = frozenset({type(None), bool, int, float, str})

# A start and an end in a text, and what to put between them.
Splice = tuple[int, int, str]
# The name of a source, and the splices that make one edit of it.
Alternative = tuple[str, tuple[Splice, ...]]


@dataclass(frozen=True, eq=False)
class Request:
    """Call the answer on each list of arguments, through `driver(answer, *arguments)` if given."""

    calls: list[list[Any]]
    driver: Callable[..., Any] | None = None
    # None: not watched. Otherwise `helpers` is ruled out, and these too.
    rules_out: tuple[str, ...] | None = None
    # If set, the run is a trial: an isolated copy of the code runs for at most this long.
    seconds: float | None = None
    # For a trial: new text for some of `AnswerCode.sources`, by name.
    edits: dict[str, str] = field(default_factory=dict)
    # For a trial: further edits, to try one by one and each for `seconds`. The reply is then a
    # single attempt, whose result lists that of each alternative on each call: None for an error.
    alternatives: list[Alternative] = field(default_factory=list)


@dataclass
class _Reply:
    def as_plain(self) -> dict[str, Any]:
        """The fields as a dict. Empty ones are left out, since a class sends many thousands."""
        return {name: value for name, value in vars(self).items() if name == "result" or value}

    @classmethod
    def from_plain(cls, data: Any) -> Self:
        """Raises `TypeError` unless `data` could have come from `as_plain`."""
        reply, kinds = cls(**data), cls._field_types()
        for name, value in data.items():
            if (kind := kinds[name]) is not Any and not isinstance(value, kind):
                raise TypeError(f"{name} is not of type {kind.__name__}")
        return reply

    @classmethod
    @cache
    def _field_types(cls) -> dict[str, Any]:
        return {part.name: get_origin(part.type) or part.type for part in fields(cls)}


@dataclass
class Attempt(_Reply):
    """What one call did."""

    result: Any = None
    error: str = ""
    message: str = ""
    # The last line of the learner's own code that ran before the error, ready to show.
    line: str = ""
    printed: str = ""
    # The library or function that it used against the rules.
    forbidden: str = ""
    # The positions of the arguments that the call changed.
    changed: list[int] = field(default_factory=list)
    # Where a trial raised an error or first made a NaN: see `trials/trial.py`.
    trace: dict[str, Any] = field(default_factory=dict)
    # The processor time that it took.
    seconds: float = 0.0


@dataclass
class AnswerCode(_Reply):
    """The text of an answer, and the names from the notebook that it uses."""

    # By name: the answer first, then the learner's own functions and classes that it uses.
    sources: dict[str, str] = field(default_factory=dict)
    # The line of its cell on which each source starts.
    first_lines: dict[str, int] = field(default_factory=dict)
    # For each other global name that the sources use: "module", "callable" or "data".
    outside: dict[str, str] = field(default_factory=dict)


class RunnerLost(Exception):
    """The other process, in which the answer ran, has ended or was stopped at its time limit."""

    def __init__(self, timed_out: bool) -> None:
        self.timed_out = timed_out


class Runner(Protocol):
    """Runs a learner's answer, in this process or in another."""

    def run(self, request: Request) -> list[Attempt]:
        """Return an attempt for each call. Except in a trial, the list ends at the first error."""

    def answer_code(self) -> AnswerCode: ...


def spliced(text: str, splices: tuple[Splice, ...]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def as_text(value: Any) -> str:
    return f"<{type(value).__name__} object>"


def nested_size(value: Any) -> float:
    """Estimate how many values a list holds, from its last entries. Infinite if it holds itself."""
    if isinstance(value, np.ndarray):
        return value.size
    size = 1
    for _ in range(DEEPEST + 1):
        if not isinstance(value, (list, tuple)) or not value:
            return size * (value.size if isinstance(value, np.ndarray) else 1)
        size, value = size * len(value), value[-1]
    return math.inf


def plain(value: Any, other: Callable[[Any], Any] = as_text, depth: int = 0) -> Any:
    """Copy a value as plain data: None, bool, int, float, str, list, tuple, dict or numeric array.

    A dict's keys are strings or numbers. Anything else goes through `other`.
    """
    if type(value) in SCALARS:
        return value
    if type(value) is np.float64 or type(value) is np.int64:
        return value.item()
    if type(value) is np.ndarray and value.dtype.kind in "if" and 1 < value.size <= MOST_VALUES:
        return np.array(value) if depth <= DEEPEST else other(value)  # The usual case, quickly.
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    if depth > DEEPEST:
        return other(value)
    if isinstance(value, Mapping):
        keys = (plain(key) if isinstance(key, str | Real) else as_text(key) for key in value)
        return {
            key: plain(part, other, depth + 1)
            for key, part in zip(keys, value.values(), strict=True)
        }
    if (
        isinstance(value, list | tuple | range)
        and max(len(value), nested_size(value)) <= MOST_VALUES
    ):
        parts = [plain(part, other, depth + 1) for part in value]
        return tuple(parts) if isinstance(value, tuple) else parts
    if isinstance(value, complex | np.complexfloating):
        # From NumPy 2.5, `eig` gives complex numbers even where all are real.
        return other(value) if value.imag else float(value.real)
    if isinstance(value, type):
        return other(value)
    if hasattr(value, "__array__") and (array := np.array(value)).size <= MOST_VALUES:
        array = array.real.copy() if array.dtype.kind == "c" and not array.imag.any() else array
        numeric = array.dtype.kind in "biuf" and array.ndim
        return array if numeric else plain(array.tolist(), other, depth + 1)
    is_number = hasattr(value, "__float__") and not hasattr(value, "__len__")
    return float(value) if is_number else other(value)
