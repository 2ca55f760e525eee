"""How a question writes numbers and lists."""

from collections.abc import Iterable
from typing import Any


def number(value: Any) -> str:
    """The value for prose: at most four decimal places, a true minus sign, and no −0."""
    return f"{round(float(value), 4) + 0.0:,.10g}".replace("-", "−")


def point(coordinates: Iterable[float]) -> str:
    return f"({', '.join(map(number, coordinates))})"


def minus(value: Any, other: Any) -> str:
    """A subtraction written out in brackets."""
    return f"({number(value)} {'+' if other < 0 else '−'} {number(abs(other))})"


def listed(items: Iterable[Any]) -> str:
    """Words or numbers as in a sentence: "P, Q and R"."""
    *most, last = (item if isinstance(item, str) else number(item) for item in items)
    return f"{', '.join(most)} and {last}" if most else last
