"""A scale whose numbers change while the picture beside it stays put."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from helpers.authoring import Lab
from helpers.labs.style import RED
from helpers.reference import scalers

MOST_MARKS = 8


class Ruler:
    """Lies across `axes` at `height`, a share of their own, with its numbers above it or below."""

    def __init__(self, lab: Lab, axes: Axes, height: float, *, above: bool) -> None:
        self._ends, self._height = axes.get_xlim(), height
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "color": RED, "clip_on": False}
        self._ticks = lab.line(axes, marker=2 if above else 3, markersize=6, linestyle="", **place)
        level, align = (height + 0.1, "bottom") if above else (height - 0.04, "top")
        self._numbers = [lab.moving(axes.text(0, level, "", ha="center", va=align, **place)) for _ in range(MOST_MARKS)]

    def show(self, a: float, b: float) -> None:
        """Mark round values of (x - a) / b."""
        low, high = scalers.apply(self._ends, a, b)
        marks = [z for z in MaxNLocator(MOST_MARKS - 1, steps=[1, 2, 5]).tick_values(low, high) if low <= z <= high]
        places = scalers.invert(marks, a, b)
        self._ticks.set_data(places, [self._height] * len(marks))
        for number in self._numbers:
            number.set_text("")
        for number, mark, x in zip(self._numbers, marks, places, strict=False):
            number.set(text=f"{mark:zg}".replace("-", "−"), x=x)
