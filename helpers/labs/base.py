"""What a lab is, and how its frames are drawn: the fixed parts once, then only what moves."""

import html
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from PIL import Image

from helpers.labs.style import DPI, RC

AnyArtist = TypeVar("AnyArtist", bound=Artist)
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


class Lab:
    """Subclasses draw what is fixed in `stage`, and move the rest in `update`."""

    name: ClassVar[str]
    alt: str
    sliders: ClassVar[dict[str, Slider]] = {}
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    # Sliders start where nothing is given away. The solved notebooks show these settings instead.
    telling: ClassVar[dict[str, Any]] = {}
    size: tuple[float, float] = (7.2, 3.1)

    def __init_subclass__(cls) -> None:
        cls.name = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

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
        """Fill the caches that later settings need, a small piece at each step. It runs after the first picture."""
        return iter(())

    def start(self) -> dict[str, Any]:
        return {name: slider.start for name, slider in self.sliders.items()}

    def travelled(self, slider: str, value: float) -> Any:
        """A mask of the slider's stops from its start to `value`. A curve drawn further would spoil a prediction."""
        stops, start = np.array(self.sliders[slider].stops), self.sliders[slider].start
        return (min(start, value) <= stops) & (stops <= max(start, value))

    def moving(self, artist: AnyArtist) -> AnyArtist:
        artist.set_in_layout(False)
        self.moving_artists.append(artist)
        return artist

    def line(self, axes: Axes, **style: Any) -> Line2D:
        return self.moving(axes.plot([], [], **style)[0])

    def area(self, axes: Axes, **style: Any) -> Polygon:
        polygon = Polygon(np.zeros((1, 2)), **{"linewidth": 0, **style})
        axes.add_artist(polygon)
        return self.moving(polygon)

    def own_or(self, fallback: Callable[..., Any], read: Callable[[Any], Result], *args: Any) -> Result:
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
            self.own_note = f"{problem}, so this is the course's. Run this cell again after you change it."
        return read(fallback(*args))


def outline(x: Any, height: Any) -> Any:
    """The corners of the area between a curve and the axis."""
    return np.column_stack([np.r_[x[0], x, x[-1]], np.r_[0, height, 0]])


def histogram_outline(values: Any, bins: int = 40) -> Any:
    """The corners of a histogram over the values' own range, its tallest bar of height 1."""
    counts, edges = np.histogram(values, bins)
    return outline(np.repeat(edges, 2)[1:-1], np.repeat(counts / counts.max(), 2))


class Frames:
    """Renders a lab to PNG without pyplot, so that no figure is left open or shown twice."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        with matplotlib.rc_context(RC):
            self._figure = Figure(figsize=lab.size, dpi=DPI, layout="constrained")
            self._canvas = FigureCanvasAgg(self._figure)
            lab.stage(self._figure)
            for artist in lab.moving_artists:
                artist.set_visible(False)
            self._canvas.draw()
        for artist in lab.moving_artists:
            artist.set_visible(True)
        self._backdrop = self._canvas.copy_from_bbox(self._figure.bbox)
        self.draw = lru_cache(maxsize=128)(self._draw)

    def _draw(self, **values: Any) -> tuple[bytes, str]:
        caption = self.lab.update(**values)
        self._canvas.restore_region(self._backdrop)
        for artist in self.lab.moving_artists:
            self._figure.draw_artist(artist)
        png = io.BytesIO()
        Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB").save(png, "PNG", compress_level=1)
        return png.getvalue(), "<br>".join(filter(None, [caption, self.lab.own_note]))
