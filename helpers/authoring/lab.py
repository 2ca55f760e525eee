"""A lab: a picture with sliders. Defining one loads no matplotlib, which would slow a check."""

from __future__ import annotations

import html
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from helpers.checking.item import Item

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Polygon

AnyArtist = TypeVar("AnyArtist", bound="Artist")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Slider:
    """A few chosen stops, so that each arrow key shows a change and each frame can be cached."""

    label: str
    stops: Sequence[Any]
    start: Any
    show: Callable[[Any], str] = "{:g}".format


def steps(first: float, last: float, step: float) -> list[float]:
    return [round(float(value), 6) + 0.0 for value in np.arange(first, last + step / 2, step)]


class Lab(Item):
    """Each subclass is an item. `stage` draws what is fixed, and `update` moves the rest."""

    kind = "lab"
    id = ""
    points = 0
    imports = "from helpers import labs"
    alt: str
    sliders: ClassVar[dict[str, Slider]] = {}
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    # Sliders start where nothing is given away. The solved notebooks show these settings instead.
    solution_settings: ClassVar[dict[str, Any]] = {}
    size: tuple[float, float] = (7.2, 3.1)

    def __init_subclass__(cls) -> None:
        cls.id = vars(cls).get("id") or re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    def __init__(self, own: Callable[..., Any] | None = None) -> None:
        self.own = own
        self.own_note = ""
        self.drew_own = False
        self.moving_artists: list[Artist] = []

    def stage(self, figure: Figure) -> None:
        raise NotImplementedError

    def update(self, *args: Any, **values: Any) -> str:
        """Move the artists to these slider values, and return the read-out as HTML."""
        return ""

    def work_ahead(self) -> Iterator[object]:
        """After the first picture, fill the caches that later settings need, a piece at a time."""
        return iter(())

    def start(self) -> dict[str, Any]:
        return {name: slider.start for name, slider in self.sliders.items()}

    def travelled(self, slider: str, value: float) -> Any:
        """A mask of the stops from the slider's start to `value`, so a curve spoils nothing."""
        stops, start = np.array(self.sliders[slider].stops), self.sliders[slider].start
        return (min(start, value) <= stops) & (stops <= max(start, value))

    def moving(self, artist: AnyArtist) -> AnyArtist:
        artist.set_in_layout(False)
        self.moving_artists.append(artist)
        return artist

    def line(self, axes: Axes, **style: Any) -> Line2D:
        return self.moving(axes.plot([], [], **style)[0])

    def area(self, axes: Axes, **style: Any) -> Polygon:
        from matplotlib.patches import Polygon

        polygon = Polygon(np.zeros((1, 2)), **{"linewidth": 0, **style})
        axes.add_artist(polygon)
        return self.moving(polygon)

    def own_or(
        self, fallback: Callable[..., Any], read: Callable[[Any], Result], *args: Any
    ) -> Result:
        """`read` of the learner's result. If they have none that can be drawn, of the course's."""
        self.drew_own = False
        if self.own is not None:
            try:
                with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
                    result = read(self.own(*deepcopy(args)))
                self.drew_own = True
                self.own_note = "Drawn from <b>your</b> function."
                return result
            except NotImplementedError:
                problem = "Your function is not written yet"
            except Exception as error:
                problem = f"Your function could not be drawn ({html.escape(str(error)[:150])})"
            self.own_note = (
                f"{problem}, so this is the course's. Run this cell again after you change it."
            )
        return read(fallback(*args))
