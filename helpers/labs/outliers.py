"""The labs of 07_outliers."""

import numpy as np
from matplotlib.figure import Figure

from helpers.data import make_contaminated
from helpers.labs.base import Lab, Slider, histogram_outline, outline, steps
from helpers.labs.style import BLUE, GREY, INK, PALE_BLUE, PALE_ORANGE, RED, SCALER_LABELS
from helpers.reference import outliers, scalers

KINDS = list(scalers.SCALER_NAMES)


class Outliers(Lab):
    alt = (
        "One feature after each of the four scalers, the whole range beside a zoom on the inliers. Far outliers "
        "squeeze the inliers to a spike under all but the robust scaler."
    )
    size = (7.2, 3.5)
    sliders = {
        "share": Slider(
            "share of outliers",
            [0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.24, 0.26, 0.3],
            0.01,
            "{:.1%}".format,
        ),
        "place": Slider("place of outliers", [3, 5, 7, 10, 15, 20, 30, 50, 70, 100], 10),
    }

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
    alt = (
        "Left: the standard normal curve, shaded between two quantiles. Right: the curve after dividing by the "
        "distance between them, which makes the shaded part one unit wide."
    )
    sliders = {"low": Slider("quantile_range", steps(10, 35, 2.5), 25.0, lambda low: f"{low:g}, {100 - low:g}")}
    x = np.linspace(-4, 4, 200)

    def stage(self, figure: Figure) -> None:
        before, after = figure.subplots(1, 2, sharey=True)
        before.set(
            title="before: standard deviation 1",
            xlabel="x",
            ylabel="density",
            xlim=(-3.5, 3.5),
            ylim=(0, 1.05),
        )
        after.set(
            title="after: the shaded part is 1 wide",
            xlabel="z = x / b",
            ylabel="density",
            xlim=(-3.5, 3.5),
            ylim=(0, 1.05),
        )
        self.middles = [self.area(before, color=PALE_ORANGE), self.area(after, color=PALE_BLUE)]
        self.line(before, color=INK).set_data(self.x, outliers.normal_density(self.x))
        self.width = self.line(before, color=RED, marker="|", markersize=10)
        self.curve = self.line(after, color=BLUE)
        self.moving(before.text(0, 0.09, "b", color=RED, ha="center"))

    def update(self, low: float) -> str:
        edge = outliers.normal_quantile(1 - low / 100)
        spread = self.own_or(outliers.iqr_constant, _as_spread, low, 100 - low)
        inside = np.linspace(-edge, edge, 60)
        middle = outline(inside, outliers.normal_density(inside))
        self.middles[0].set_xy(middle)
        self.middles[1].set_xy(middle * [spread, 1 / spread])
        self.width.set_data([-edge, edge], [0.05, 0.05])
        self.curve.set_data(self.x * spread, outliers.normal_density(self.x) / spread)
        return (
            f"The quantiles are at ±{edge:.4f}, so b = <b>{2 * edge:.3f}</b>. "
            f"After dividing by b, the standard deviation is <b>{spread:.4f}</b>."
        )


def _as_spread(value: float) -> float:
    if not 0 < float(value) < np.inf:
        raise ValueError(f"it returned {value}, not a positive number")
    return float(value)
