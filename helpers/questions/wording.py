"""How a question writes numbers, and picks from a list."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from helpers.authoring import Rng

T = TypeVar("T")


def pick(rng: Rng, options: Sequence[T]) -> T:
    """One of the options, with its type kept. `rng.choice` would turn them into an array."""
    return options[int(rng.integers(len(options)))]


def number(value: float) -> str:
    """The value for prose: at most four decimal places, a true minus sign, and no −0."""
    return f"{round(float(value), 4) + 0.0:,.10g}".replace("-", "−")


def point(coordinates: Iterable[float]) -> str:
    return f"({', '.join(map(number, coordinates))})"
