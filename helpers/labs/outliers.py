"""The labs of 07_outliers."""

import numpy as np
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider, steps
from helpers.data import make_contaminated
from helpers.labs.base import histogram_outline, outline
from helpers.labs.style import BLUE, GREY, INK, PALE_BLUE, PALE_ORANGE, RED, SCALER_LABELS
from helpers.reference import outliers, scalers

KINDS = list(scalers.SCALER_NAMES)


class Outliers(Lab):
    alt = "One feature after each of the four scalers: the whole range, beside a zoom on the inliers."
    size = (7.2, 3.5)
    sliders = {
        "share": Slider(
            "share of outliers",
            [0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.24, 0.26, 0.3],
            0.01,
            "{:.1%}".format,
        ),
        "place": Slider("place of outliers", [3, 5, 7, 10, 15, 20, 30, 50, 70, 100], 3),
    }
    solution_settings = {"place": 100}

    def stage(self, figure: Figure) -> None:
        whole, zoom = figure.subplots(1, 2, sharey=True)
        whole.set(title="the whole range", xlim=(-6, 82), xlabel="scaled value z", ylim=(3.25, -0.9))
        whole.set_yticks(range(4), [SCALER_LABELS[kind] for kind in KINDS])
        zoom.set(title="zoom on the inliers, peaks drawn level", xlim=(-3, 3), xlabel="scaled value z")
        zoom.hlines(range(4), -3, 3, color=GREY, linewidth=0.5)
        self.inliers = self.line(whole, color=BLUE, marker="o", markersize=4, linestyle="", label="inliers")
        self.outliers = self.line(whole, color=RED, marker="x", linestyle="", label="outliers")
        self.histograms = [self.area(zoom, color=BLUE, linewidth=0.8) for _ in KINDS]
        figure.legend(loc="outside lower center", ncols=2)

    def update(self, share: float, place: float) -> str:
        x, is_outlier = make_contaminated(5000, share=share, place=place, random_state=0)
        scaled = np.array([scalers.scale(x, kind=kind) for kind in KINDS])
        for marks, chosen in ((self.inliers, ~is_outlier), (self.outliers, is_outlier)):
            some = scaled[:, chosen][:, :40]
            marks.set_data(some.ravel(), np.repeat(range(4), some.shape[1]))
        for row, (histogram, z) in enumerate(zip(self.histograms, scaled[:, ~is_outlier], strict=True)):
            histogram.set_xy(histogram_outline(z, 24) * [1, -0.75] + [0, row])
        spreads = zip(KINDS, scaled[:, ~is_outlier].std(axis=1), strict=True)
        return "The inliers' spread: " + ", ".join(f"{SCALER_LABELS[kind]} <b>{s:.3f}</b>" for kind, s in spreads) + "."


class Quartiles(Lab):
    """Prints no quantile and no spread but the learner's own, since they are the lesson's to derive."""

    alt = (
        "Left: the standard normal curve, shaded between two quantiles that lie b apart. "
        "Right: the curve after dividing by b, beside the curve from before."
    )
    sliders = {"low": Slider("quantile_range", steps(10, 35, 2.5), 30.0, lambda low: f"{low:g}, {100 - low:g}")}
    solution_settings = {"low": 25.0}
    x = np.linspace(-8, 8, 400)

    def stage(self, figure: Figure) -> None:
        before, after = figure.subplots(1, 2, sharey=True)
        before.set(title="before: a spread of 1", xlabel="x", ylabel="density", xlim=(-3.5, 3.5), ylim=(0, 1.1))
        after.set(title="after", xlabel="z = x / b", xlim=(-3.5, 3.5))
        self.middles = [self.area(before, color=PALE_ORANGE), self.area(after, color=PALE_BLUE)]
        for axes, style in ((before, "-"), (after, ":")):
            self.line(axes, color=INK, linestyle=style).set_data(self.x, outliers.normal_density(self.x))
        self.width = self.line(before, color=RED, marker="|", markersize=10)
        self.line(after, color=RED, marker="|", markersize=10).set_data([-0.5, 0.5], [0.05, 0.05])
        self.curve = self.line(after, color=BLUE)
        for axes, text in ((before, "b"), (after, "1")):
            self.moving(axes.text(0, 0.09, text, color=RED, ha="center"))

    def update(self, low: float) -> str:
        edge = outliers.normal_quantile(1 - low / 100)
        spread = self.own_or(outliers.iqr_constant, _as_spread, low, 100 - low)
        inside = np.linspace(-edge, edge, 60)
        middle = outline(inside, outliers.normal_density(inside))
        self.middles[0].set_xy(middle)
        self.middles[1].set_xy(middle * [spread, 1 / spread])
        self.width.set_data([-edge, edge], [0.05, 0.05])
        self.curve.set_data(self.x * spread, outliers.normal_density(self.x) / spread)
        shaded = f"The shaded part holds the middle {100 - 2 * low:g}% of the values."
        if not self.drew_own:
            change = f" After dividing by b, the curve is <b>{'narrower' if spread < 1 else 'wider'}</b>."
            return shaded if low == self.sliders["low"].start else shaded + change
        width = 2 * edge * spread
        outcome = "as it should be" if np.isclose(width, 1) else "but <b>it should be 1</b>"
        return f"{shaded} Your spread is <b>{spread:.4f}</b>, which makes that part {width:.6g} wide, {outcome}."


def _as_spread(value: float) -> float:
    if not 0 < float(value) < np.inf:
        raise ValueError(f"it returned {value}, not a positive number")
    return float(value)
