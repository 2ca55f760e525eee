"""The labs of 08_practice, and Figure 5.1."""

from collections.abc import Iterator
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.authoring import Lab, Slider
from helpers.data import make_contaminated, make_t1
from helpers.labs.style import BLUE, GREEN, GREY, INK, PALE, PALE_ORANGE, RED, SCALER_LABELS
from helpers.reference import Array, comparison, distances, gradients, practice, scalers

SIZES = [3, 5, 10, 20, 30, 50, 100, 200]
SAMPLE = np.random.default_rng(0).standard_normal((max(SIZES) + 300, 1))


class Range(Lab):
    alt = (
        "Left: test values after min-max scaling, and the band from 0 to 1. Right: the share beyond the training "
        "range, as far as you have moved the slider."
    )
    size = (7.2, 3.3)
    sliders = {
        "n": Slider("training rows n", SIZES, 200),
        "clip": Slider("clip", [False, True], False, str),
    }
    solution_settings = {"n": 10}
    test = SAMPLE[max(SIZES) :]

    def stage(self, figure: Figure) -> None:
        mapping, curve = figure.subplots(1, 2)
        widest = scalers.scale(SAMPLE[: SIZES[0]], self.test, kind="minmax")
        mapping.set(xlim=(-4.2, 4.2), ylim=(widest.min() - 0.4, widest.max() + 0.4))
        mapping.set(xlabel="test value x", ylabel="scaled value z")
        mapping.axhspan(0, 1, color=PALE, linewidth=0)
        self.average = self.line(curve, color=GREY, marker=".", label="average sample")
        curve.set(xscale="log", xlim=(2.5, 240), ylim=(0, 0.8))
        curve.set(xlabel="training rows n", ylabel="share beyond the training range")
        curve.set_xticks([3, 10, 30, 100], ["3", "10", "30", "100"])
        self.inside = self.line(mapping, color=BLUE, marker=".", linestyle="", label="within the range")
        self.outside = self.line(mapping, color=RED, marker="x", markersize=4, linestyle="", label="beyond it")
        self.share = self.line(curve, color=INK, marker="o", linestyle="", label="this sample")
        figure.legend(loc="outside lower center", ncols=4)

    def update(self, n: int, clip: bool) -> str:
        x, z = self.test[:, 0], scalers.scale(SAMPLE[:n], self.test, kind="minmax")[:, 0]
        beyond = (z < 0) | (z > 1)
        z = z.clip(0, 1) if clip else z
        self.inside.set_data(x[~beyond], z[~beyond])
        self.outside.set_data(x[beyond], z[beyond])
        self.share.set_data([n], [beyond.mean()])
        sizes = np.array(SIZES)[self.travelled("n", n)]
        self.average.set_data(sizes, scalers.chance_outside(sizes))
        return (
            f"With {n} training rows, <b>{beyond.mean():.1%}</b> of these test values lie beyond the range; on average "
            f"{scalers.chance_outside(n):.1%} do. They scale to between {z.min():.2f} and {z.max():.2f}."
        )


WEIGHTS = [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5]
NOISE_FEATURES = 12


def _weights(weight: float) -> Array:
    return np.r_[np.ones(3), np.full(NOISE_FEATURES, weight)]


@cache
def _weighted_accuracy(weight: float) -> float:
    scores = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, y = make_t1(1000, random_state=rng)
        X = np.column_stack([X, rng.standard_normal((len(X), NOISE_FEATURES))])
        Z = scalers.scale(X[:400], X) * _weights(weight)
        scores.append(distances.knn_accuracy(Z[:400], y[:400], Z[400:], y[400:]))
    return float(np.mean(scores))


class Weighting(Lab):
    alt = (
        "Left: the shares of the squared distance that go to three useful and twelve useless features. Right: the "
        "accuracy of 15-NN, as far as you have moved the slider."
    )
    sliders = {"weight": Slider("weight of the useless", WEIGHTS, 0.1)}
    solution_settings = {"weight": 1}

    def stage(self, figure: Figure) -> None:
        shares, curve = figure.subplots(1, 2)
        shares.set(xlim=(-0.6, 1.6), ylim=(0, 1), xlabel="features", ylabel="share of the squared distance")
        shares.set_xticks([0, 1], ["3 useful", f"{NOISE_FEATURES} useless"])
        self.bars = [self.moving(bar) for bar in shares.bar([0, 1], [0, 0], color=[BLUE, GREY])]
        self.trail = self.line(curve, color=BLUE, marker=".")
        curve.axvline(1, color=GREY, linestyle=":")
        curve.text(1.05, 0.765, "standardized", color=GREY)
        curve.set(xscale="log", xlim=(0.085, 6), ylim=(0.48, 0.79))
        curve.set(xlabel="weight of the useless features", ylabel="test accuracy")
        curve.set_xticks([0.1, 0.3, 1, 3], ["0.1", "0.3", "1", "3"])
        self.marker = self.line(curve, color=INK, marker="o")

    def work_ahead(self) -> Iterator[object]:
        return map(_weighted_accuracy, WEIGHTS)

    def update(self, weight: float) -> str:
        useful = distances.distance_shares(np.outer([-1, 1], _weights(weight)))[:3].sum()
        self.bars[0].set_height(useful)
        self.bars[1].set_height(1 - useful)
        seen = [*compress(WEIGHTS, self.travelled("weight", weight))]
        self.trail.set_data(seen, [*map(_weighted_accuracy, seen)])
        self.marker.set_data([weight], [_weighted_accuracy(weight)])
        return (
            f"The useful features supply <b>{useful:.0%}</b> of the squared distance. "
            f"Test accuracy, as the mean of five data sets: <b>{_weighted_accuracy(weight):.3f}</b>."
        )


PANEL_A_FACTORS = [1, 3, 10, 30, 100, 300]
PANEL_C_FACTORS = np.geomspace(1, 1e4, 9)
RAW_AND_STANDARDIZED: tuple[dict[str, Any], ...] = (
    {"color": RED, "linestyle": "-", "marker": "o", "markersize": 3, "label": "raw"},
    {"color": GREEN, "linestyle": "--", "marker": "s", "markersize": 3, "label": "standardized"},
)


def panel_a() -> Array:
    """15-NN accuracy by seed and factor, raw and standardized."""
    scores = np.empty((2, 20, len(PANEL_A_FACTORS)))
    for seed, column in np.ndindex(scores.shape[1:]):
        X, y = make_t1(2000, random_state=seed)
        X[:, 2] *= PANEL_A_FACTORS[column]
        for row, Z in enumerate((X, scalers.scale(X[:1000], X))):
            scores[row, seed, column] = distances.knn_accuracy(Z[:1000], y[:1000], Z[1000:], y[1000:])
    return scores


def panel_b() -> dict[str, Array]:
    """The inliers after each of two scalers."""
    x, is_outlier = make_contaminated(20_000, random_state=0)
    return {kind: scalers.scale(x, kind=kind)[~is_outlier] for kind in ("standard", "robust")}


def panel_c() -> Array:
    """The Hessian's condition number by factor, raw and standardized."""
    stretched = [make_t1(5000, random_state=0)[0] * [1, 1, factor] for factor in PANEL_C_FACTORS]
    return np.array([[gradients.condition_number(f(X)) for X in stretched] for f in (np.asarray, scalers.scale)])


class ThreeEffects(Lab):
    alt = (
        "Figure 5.1. A: raw 15-NN accuracy falls as one feature's scale grows, and standardized accuracy stays level. "
        "B: with outliers, the standard scaler squeezes the inliers to a spike and the robust scaler does not. "
        "C: the raw condition number grows with the square of the scale, and the standardized one stays near 2."
    )
    size = (7.8, 3.3)

    def stage(self, figure: Figure) -> None:
        a, b, c = figure.subplots(1, 3)
        self._draw_accuracy(a)
        for (kind, z), colour, kind_of_bars in zip(
            panel_b().items(), (GREEN, BLUE), ("stepfilled", "step"), strict=True
        ):
            b.hist(z, 50, density=True, color=colour, histtype=kind_of_bars, label=f"{kind}: {z.std():.2f}")
        b.set(title="B. Outliers", xlabel="scaled inliers", ylabel="density", xlim=(-2.5, 2.5), ylim=(0, 6.2))
        b.legend(title="spread", loc="upper center", handlelength=1)
        for kappas, style in zip(panel_c(), RAW_AND_STANDARDIZED, strict=True):
            c.loglog(PANEL_C_FACTORS, kappas, **style)
        c.set(title="C. Gradients", xlabel="factor on feature 3", ylabel="condition number", ylim=(1, 1e11))
        c.legend(loc="upper left")

    def _draw_accuracy(self, axes: Axes) -> None:
        for scores, style in zip(panel_a(), RAW_AND_STANDARDIZED, strict=True):
            axes.fill_between(
                PANEL_A_FACTORS,
                scores.min(axis=0),
                scores.max(axis=0),
                color=style["color"],
                alpha=0.18,
                linewidth=0,
            )
            axes.semilogx(PANEL_A_FACTORS, scores.mean(axis=0), **style)
        axes.set(
            title="A. Distances",
            xlabel="factor on feature 3",
            ylabel="15-NN test accuracy",
            ylim=(0.48, 0.78),
        )
        axes.legend(loc="lower left")


KINDS = list(scalers.SCALER_NAMES)


def _as_three_numbers(result: Any) -> Array:
    numbers = np.array([float(np.squeeze(number)) for number in result])
    if numbers.shape != (3,) or not np.isfinite(numbers).all():
        raise ValueError("it should return three finite numbers")
    return numbers


class Scorecard(Lab):
    alt = "The four scalers on the three tests of Figure 5.1: accuracy, the inliers' spread and the condition number."
    size = (7.2, 2.5)
    sliders = {"kind": Slider("scaler", KINDS, "standard", SCALER_LABELS.__getitem__)}

    def stage(self, figure: Figure) -> None:
        X, y = make_t1(2000, random_state=0)
        X[:, 2] *= 100
        data = X[:1000], y[:1000], X[1000:], y[1000:], *make_contaminated(20_000, random_state=0)
        choices = [comparison.scaler_choices()[kind] for kind in KINDS]
        self.right = np.array([practice.three_panels(scaler, *data) for scaler in choices])
        self.numbers = np.array([self.own_or(practice.three_panels, _as_three_numbers, s, *data) for s in choices])
        panels = figure.subplots(1, 3, sharey=True)
        panels[0].set_yticks(range(len(KINDS)), [SCALER_LABELS[kind] for kind in KINDS])
        labels = ("A. 15-NN accuracy", "B. inliers' spread", "C. condition number")
        self.bands = [self.area(axes, color=PALE_ORANGE, transform=axes.get_yaxis_transform()) for axes in panels]
        for axes, label, numbers, usual in zip(panels, labels, self.numbers.T, (1, 1, 10), strict=True):
            reach = 1.1 * max(usual, numbers.max())
            axes.set(xlabel=label, xlim=(min(0, numbers.min()) - 0.04 * reach, reach), ylim=(len(KINDS) - 0.5, -0.5))
            self.line(axes, color=BLUE, marker="o", linestyle="").set_data(numbers, range(len(KINDS)))

    def update(self, kind: str) -> str:
        row = KINDS.index(kind)
        for band in self.bands:
            band.set_xy([(0, row - 0.4), (1, row - 0.4), (1, row + 0.4), (0, row + 0.4)])
        accuracy, spread, kappa = self.numbers[row]
        wrong = [
            panel for panel, same in zip("ABC", np.isclose(self.numbers[row], self.right[row]), strict=True) if not same
        ]
        return (
            f"Accuracy <b>{accuracy:.3f}</b>, inliers' spread <b>{spread:.3f}</b>, condition number <b>{kappa:.3g}</b>."
            + (f" <b>Not right yet: {', '.join(wrong)}.</b>" if wrong else "")
        )
