"""Draw a lab's frames: the fixed parts once, and then only what moves."""

import io
import threading
from functools import lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from helpers.authoring import Lab
from helpers.labs.style import DPI, RC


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
        self._drawing = threading.Lock()
        self.draw = lru_cache(maxsize=128)(self._draw_in_turn)

    def _draw_in_turn(self, **values: Any) -> tuple[bytes, str]:
        """A slider's thread and the kernel's idle work share one figure."""
        with self._drawing:
            return self._draw(**values)

    def _draw(self, **values: Any) -> tuple[bytes, str]:
        caption = self.lab.update(**values)
        self._canvas.restore_region(self._backdrop)
        for artist in self.lab.moving_artists:
            self._figure.draw_artist(artist)
        png = io.BytesIO()
        Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB").save(png, "PNG", compress_level=1)
        return png.getvalue(), "<br>".join(filter(None, [caption, self.lab.own_note]))
