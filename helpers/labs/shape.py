"""The labs of 02_shape."""

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider, steps
from helpers.data import make_t1
from helpers.labs.base import histogram_outline
from helpers.labs.ruler import Ruler
from helpers.labs.style import BLUE, GREEN, GREY, INK, RED, SCALER_LABELS, SKY
from helpers.reference import Array, scalers, shape

NORMAL = make_t1(5000, random_state=0)[0][:, 0]


def _moments(x: Array) -> str:
    skewness, kurtosis = (shape.standardized_moment(x, k) for k in (3, 4))
    return f"skewness <b>{skewness:z.3f}</b>, kurtosis <b>{kurtosis:.3f}</b>"


class Shape(Lab):
    alt = (
        "Left: the histogram of a skewed feature after a scaler, with its outline from before. Right: the histogram "
        "of its logarithm."
    )
    sliders = {
        "kind": Slider("scaler", list(SCALER_LABELS), "none", SCALER_LABELS.__getitem__),
        "tail": Slider("length of the tail", steps(0.1, 0.7, 0.05), 0.5),
    }
    solution_settings = {"kind": "minmax"}

    def stage(self, figure: Figure) -> None:
        scaled, logged = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
        scaled.set(title="after the scaler, from least to greatest", xlim=(-0.04, 1.04), ylim=(0, 1.2), xticks=[])
        scaled.set_xlabel("scaled value z", color=RED, labelpad=22)
        scaled.set_ylabel("count, tallest bar = 1")
        logged.set(title="after a logarithm instead", xlabel="log x", xlim=(-3, 3))
        self.scaled, self.logged = self.area(scaled, color=SKY, label="after"), self.area(logged, color=GREEN)
        self.before = self.line(scaled, color=INK, linewidth=1, label="before, on its own ruler")
        self.ruler = Ruler(self, scaled, 0, above=False)
        scaled.legend(loc="upper right", ncols=2, borderaxespad=0)

    def update(self, kind: str, tail: float) -> str:
        x = np.exp(tail * NORMAL)
        z = x if kind == "none" else scalers.scale(x, kind=kind)
        # Each histogram fills the panel. On one fixed axis, min-max and max-abs would draw a spike.
        self.before.set_data(*histogram_outline(scalers.scale(x, kind="minmax"), 50).T)
        self.scaled.set_xy(histogram_outline(scalers.scale(z, kind="minmax"), 50))
        self.ruler.show(-z.min() / np.ptp(z), 1 / np.ptp(z))
        self.logged.set_xy(histogram_outline(np.log(x)))
        return (
            f"After the scaler: {_moments(z)}, from {z.min():z.2f} to {z.max():.2f}."
            f"<br>After the logarithm: {_moments(np.log(x))}."
        )


class Bend(Lab):
    alt = "Left: the graph of a power transform. Right: the histogram of a skewed feature after it."
    sliders = {"power": Slider("power p", steps(-1, 1, 0.1), 1.0)}
    solution_settings = {"power": 0.3}
    x = np.exp(NORMAL)
    grid = np.geomspace(0.02, 6, 120)

    def stage(self, figure: Figure) -> None:
        graph, result = figure.subplots(1, 2)
        graph.set(title="the transform", xlabel="x", ylabel="transformed x", xlim=(0, 6), ylim=(-3, 5))
        graph.plot([0, 6], [-1, 5], color=GREY, linestyle=":")
        result.set(title="the feature after it", xlabel="transformed x, standardized", xlim=(-5, 5), ylim=(0, 1.05))
        result.set_ylabel("count, tallest bar = 1")
        self.curve, self.histogram = self.line(graph, color=INK), self.area(result, color=BLUE)

    def update(self, power: float) -> str:
        z = scalers.scale(shape.power_transform(self.x, power))
        self.curve.set_data(self.grid, shape.power_transform(self.grid, power))
        self.histogram.set_xy(histogram_outline(z[np.abs(z) < 5]))
        known_as = {1: " (a straight line)", 0.5: " (the square root)", 0: " (the logarithm)"}.get(power, "")
        return f"p = {power:g}{known_as}: {_moments(z)}."
