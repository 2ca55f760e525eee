"""The questions on 07_outliers."""

from typing import TYPE_CHECKING

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick, question
from helpers.questions.misconceptions import REMOVES_OUTLIERS
from helpers.questions.wording import listed, minus, number
from helpers.reference import outliers, scalers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOT_CENTRED = Misconception("A scaler only divides, and subtracts nothing.", "one_formula")
RANGE_OF_INLIERS = Misconception("A scaler finds the outliers, and takes its scale from all the rest.", "outliers")
ALWAYS_SPREAD_ONE = Misconception("Every scaler leaves a spread of 1.", "quartiles")
WIDTH_FOR_SPREAD = Misconception("The spread after scaling is the scale $b$ itself.", "quartiles")
HALF_THE_WIDTH = Misconception("`RobustScaler` divides by the distance from the median to one quantile.", "quartiles")
UNIT_SURVIVES = Misconception("The spread after scaling depends on the feature's unit.", "one_formula")
FAR_VALUE_SETS_IQR = Misconception("One far value chooses the scale of every scaler.", "outliers")


@question(minutes=1, sets=["before", "after"])
def ask_far_reading(rng: Rng) -> Draw:
    side, iqr = pick(rng, [1, -1]), pick(rng, [10, 100])
    median = iqr * pick(rng, [1, -1]) * rng.integers(1, 6)
    # Distances from the median. The ordinary readings span five IQRs.
    half, reach, far = iqr / 2, rng.integers(iqr, 4 * iqr), rng.integers(12 * iqr, 90 * iqr)
    x = median + side * np.array([reach - 5 * iqr, -half, -half, 0, 0, half, half, reach, far])
    inliers, glitch = x[:-1], x[-1]
    z = scalers.scale(x, kind="robust")
    return Draw(
        stem=f"""
            A sensor's readings run from {number(inliers.min())} to {number(inliers.max())}, apart from one glitch
            at {number(glitch)}. Their median is {number(median)}, and their interquartile range (IQR) is {iqr}.
            They all go through `RobustScaler`, which is made for data with outliers: its centre is the median, and
            its scale is the IQR.""",
        prompt=f"What is the {'highest' if side > 0 else 'lowest'} value that comes out?",
        right=number(z[-1]),
        wrong=[
            Tempting(
                number(z[-2]),
                REMOVES_OUTLIERS,
                "That is the furthest ordinary reading. The glitch does not choose the scale, but it is still there.",
            ),
            Tempting(number(glitch / iqr), NOT_CENTRED, "That divides by the IQR, but the median is subtracted first."),
            Tempting(
                number((glitch - median) / np.ptp(inliers)),
                RANGE_OF_INLIERS,
                "That divides by the range of the ordinary readings, but the IQR spans only the middle half.",
            ),
        ],
        reason=f"The glitch is scaled like any other value: {minus(glitch, median)}/{iqr} = {number(z[-1])}.",
    )


@question(minutes=3, sets=["exam"])
def ask_normal_spread(rng: Rng) -> Draw:
    ranges = [(35, 65), (25, 75), (20, 80), (10, 90), (5, 95), (2.5, 97.5)]
    low, high = pick(rng, ranges)
    mean, spread = 10 * rng.integers(3, 20), pick(rng, [4, 5, 8, 10, 20])
    constant, quantile = outliers.iqr_constant(low, high), outliers.normal_quantile(high / 100)
    shares = [upper / 100 for _, upper in ranges]
    return Draw(
        stem=f"""
            A feature is normal, with a mean of {mean} and a spread (standard deviation) of {spread}. It has very many
            rows and no outliers. `RobustScaler(quantile_range=({low}, {high}))` subtracts the median, and divides by
            the distance between those two percentiles. The table gives the value that has a share $p$ of a
            *standard* normal below it.""",
        table=[["$p$", *map(number, shares)], ["Value", *(f"{outliers.normal_quantile(p):.3f}" for p in shares)]],
        prompt="What is the feature's spread afterwards? Give two decimal places.",
        right=constant,
        tolerance=0.02,
        wrong=[
            Tempting(1, ALWAYS_SPREAD_ONE, '"Scaled" sounds like a spread of 1, but that is `StandardScaler`.'),
            Tempting(round(1 / constant, 2), WIDTH_FOR_SPREAD, "That is $b$ in spreads. The spread is divided by it."),
            Tempting(round(2 * constant, 2), HALF_THE_WIDTH, "The table gives one side, but $b$ spans both sides."),
            Tempting(
                round(spread * constant, 2),
                UNIT_SURVIVES,
                f"That takes $b$ from a standard normal, but this feature's $b$ is {spread} times as large.",
            ),
        ],
        reason=f"""
            The two percentiles lie {quantile:.3f} spreads to either side of the median, so
            $b = 2 \\times {quantile:.3f} \\times {spread}$. The spread becomes
            ${spread}/b = 1/{2 * round(quantile, 3):.3f} = {constant:.2f}$, whatever it was before.""",
    )


@question(minutes=2, sets=["exam"])
def ask_box_plot(rng: Rng) -> Draw:
    kind = pick(rng, ["minmax", "maxabs", "robust"])
    least = pick(rng, [10, 15, 20, 25])
    lower = least + rng.integers(4, 12)
    upper, median = lower + 10, lower + rng.integers(3, 8)
    most = upper + rng.integers(4, 12)
    far = 100 + least if kind == "minmax" else 100
    x = np.array([least, lower, lower, median, median, upper, upper, most, far])
    b, width = float(scalers.constants(x, kind)[1]), float(most - least)
    marks = [least, lower, median, upper, most, far]

    def box_plot(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.plot([least, lower, np.nan, upper, most], [0] * 5, color="black")
        axes.plot([lower, upper, upper, lower, lower], [-1, -1, 1, 1, -1], color="black")
        axes.vlines([least, median, most], [-0.5, -1, -0.5], [0.5, 1, 0.5], color="black")
        axes.plot(far, 0, "o", color="black", fillstyle="none")
        # Labels take turns above and below, so that close ones do not touch.
        for mark, height in zip(marks, [0.9, -1.5, 1.4, -1.5, 0.9, 0.9], strict=True):
            axes.text(mark, height, number(mark), ha="center", va="center")
        axes.set(xlim=(0, far + 8), ylim=(-2.2, 2.2), yticks=[], xlabel="raw value")

    scale = {"minmax": "the whole range", "maxabs": "the largest absolute value", "robust": "the width of the box"}
    without_far = width if kind == "robust" else float(scalers.constants(x[:-1], kind)[1])
    wrong = [
        Tempting(width / without_far, RANGE_OF_INLIERS, f"That takes $b$ from the inliers' ends, not {scale[kind]}.")
    ]
    if kind == "robust":
        why = "That divides by the whole range, but the quartiles ignore how far the outlier is."
        wrong.append(Tempting(width / float(np.ptp(x)), FAR_VALUE_SETS_IQR, why))
    return Draw(
        stem=f"""
            In this box plot of a feature, the box runs from the lower to the upper quartile. The whiskers end at the
            smallest and the largest inlier, and the circle is the only outlier. `{scalers.SCALER_NAMES[kind]}` is
            fitted on all the values.""",
        figure=box_plot,
        alt=f"A box plot. The whiskers end at {listed([least, most])}, the box runs from {lower} to {upper} "
        f"with the median at {median}, and a circle stands at {far}.",
        prompt="After scaling, how far apart are the smallest and the largest inlier? Give two decimal places.",
        right=width / b,
        tolerance=0.005,
        wrong=wrong,
        reason=f"""
            They start {number(width)} apart, and the centre moves both alike. The scale is {scale[kind]},
            $b$ = {number(b)}, which leaves {number(width)}/{number(b)} = {number(width / b)}.""",
    )
