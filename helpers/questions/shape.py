"""The questions on 02_shape."""

from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick, question
from helpers.questions.misconceptions import LIKE_A_LOGARITHM, MAKES_NORMAL, NEEDS_NORMAL
from helpers.questions.wording import number
from helpers.reference import Array, scalers, shape

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EVENS_OUT = Misconception("Scaling spreads the values out evenly.", "shape")
NEEDS_SYMMETRY = Misconception("`StandardScaler` needs symmetric data.", "shape")
NEEDS_MANY_VALUES = Misconception("`StandardScaler` cannot standardize a column of two values.", "one_formula")
ONLY_ZEROS_FAIL = Misconception(
    "`StandardScaler` can give a spread of 1 to any column but one of zeros.", "one_formula", "08_practice/rounding"
)
MIRROR_KEEPS_SKEW = Misconception("Multiplying by a negative number keeps the skewness.", "shape")
MIRROR_FLIPS_KURTOSIS = Misconception("Multiplying by a negative number flips the kurtosis.", "shape")

# Samples without noise: 200 evenly spaced quantiles of each distribution.
FLAT = (np.arange(200) + 0.5) / 200
BELL = np.array([NormalDist().inv_cdf(share) for share in FLAT])
RIGHT_TAIL = -np.log(FLAT)
TWO_HUMPS = np.concatenate([BELL[::2] - 3, BELL[1::2] + 3])
COLUMNS = {
    "normal (a bell curve)": BELL,
    "spread evenly over a range": FLAT,
    "skewed, with a long tail": RIGHT_TAIL,
    "mostly 0, sometimes 1": (FLAT > 0.8).astype(float),
    "0 in every row": np.zeros(200),
    "1 in every row": np.ones(200),
}


def _bars(values: Array) -> tuple[int, ...]:
    """The heights of nine bars from the least value to the greatest."""
    return tuple(np.histogram(values, bins=9)[0].tolist())


@question(minutes=1, sets=["before", "after"])
def ask_histogram(rng: Rng) -> Draw:
    x = pick(rng, [RIGHT_TAIL, np.exp(TWO_HUMPS / 3)])
    labels = rng.permutation([*"PQRS"]).tolist()
    raw, logged, bell, flat = labels
    bars = dict(sorted(zip(labels, map(_bars, (x, np.log(x), BELL, FLAT)), strict=True)))
    takes_log = rng.random() < 0.5
    result = _bars(scalers.scale(np.log(x) if takes_log else x))
    [right] = (label for label in bars if bars[label] == result)

    def figure(canvas: "Figure") -> None:
        for axes, (label, heights) in zip(canvas.subplots(1, 4), bars.items(), strict=True):
            axes.bar(range(len(heights)), heights, width=1, color="0.7", edgecolor="black")
            axes.set(title=label, xticks=[], yticks=[], box_aspect=1)

    if takes_log:
        steps, other = "take its logarithm, and then standardize that", raw
        why = "That would hold if a logarithm only changed the ruler, but it is a curve, and changes the shape."
    else:
        steps, other = "standardize the feature itself", logged
        why = "That is what the logarithm does, by squeezing large values most. A scaler squeezes all alike."
    return Draw(
        stem=f"""
            Each histogram below runs from its own least value to its greatest. A feature has histogram {raw},
            and its logarithm has histogram {logged}. You {steps}.
            (To *standardize* is to bring the mean to 0 and the standard deviation to 1, with `StandardScaler`.)""",
        figure=figure,
        alt="Four histograms, with these bar heights from left to right. "
        + " ".join(f"{label}: {', '.join(map(str, heights))}." for label, heights in bars.items()),
        prompt="Which histogram does the result have?",
        right=f"Histogram {right}",
        wrong=[
            Tempting(f"Histogram {other}", LIKE_A_LOGARITHM, why),
            Tempting(
                f"Histogram {bell}",
                MAKES_NORMAL,
                "The standard normal also has a mean of 0 and a standard deviation of 1, but those do not fix a shape.",
            ),
            Tempting(
                f"Histogram {flat}",
                EVENS_OUT,
                "Scaling evens out the spreads of different features, but not the values within one.",
            ),
        ],
        reason=f"Standardizing shifts and divides, which changes only the ruler. What goes in has histogram {right}.",
    )


@question(minutes=1, sets=["before", "after"])
def ask_count_columns(rng: Rng) -> Draw:
    # Two counts range widely, so that the size of a choice says little about it.
    counts = rng.integers(1, [51, 3, 3, 3, 51, 3])
    normal, flat, _, binary, _, ones = counts
    Z = scalers.scale(np.column_stack(list(COLUMNS.values())))
    reached = counts @ (np.isclose(Z.mean(axis=0), 0) & np.isclose(Z.std(axis=0), 1))
    total, asks_for_hits = counts.sum(), rng.random() < 0.5

    def answer(hits: int) -> str:
        return str(hits if asks_for_hits else total - hits)

    if rng.random() < 0.5:
        why = "That counts a column of 1s as a success, but equal values stay equal, with a spread of 0."
        third = Tempting(answer(reached + ones), ONLY_ZEROS_FAIL, why)
    else:
        why = "That counts 0/1 columns as failures, but they have a mean and a spread like any other."
        third = Tempting(answer(reached - binary), NEEDS_MANY_VALUES, why)
    return Draw(
        stem=f"""
            `StandardScaler` aims to give a column a mean of 0 and a standard deviation of 1.
            You fit it on a table with these {total} columns, and scale that table.""",
        table=[["Values in the column", "Columns"], *([k, str(n)] for k, n in zip(COLUMNS, counts, strict=True))],
        prompt=f"In how many columns does it **{'reach' if asks_for_hits else 'miss'}** its aim?",
        right=answer(reached),
        wrong=[
            Tempting(
                answer(normal),
                NEEDS_NORMAL,
                "That lets only normal columns succeed. The name suggests it, but the formula assumes no shape.",
            ),
            Tempting(
                answer(normal + flat),
                NEEDS_SYMMETRY,
                "That lets only symmetric columns succeed, but a lopsided one has a mean and a spread too.",
            ),
            third,
        ],
        reason=f"""
            Subtracting the mean and dividing by the standard deviation works for any shape, as long as the values
            are not all equal. So it reaches its aim in {reached} of the {total}, and misses it in {total - reached}.
            """.rstrip(),
    )


@question(minutes=2, sets=["exam"])
def ask_moment(rng: Rng) -> Draw:
    moments = {3: rng.integers(6, 21) / 10 * pick(rng, [-1, 1]), 4: rng.integers(60, 120) / 10}
    k = pick(rng, [3, 3, 4])
    name, of_a_normal = {3: ("skewness", 0), 4: ("kurtosis", 3)}[k]
    start, factor = 10 * int(rng.integers(1, 11)), int(rng.integers(2, 6)) * pick(rng, [-1, -1, 1])
    right = shape.moment_after(moments[k], k, a=-start / factor, b=1 / factor)
    wrong = [Tempting(of_a_normal, MAKES_NORMAL, f"That is a normal curve's {name}, but standardizing keeps a shape.")]
    if factor > 0:
        effect = "A shift and a positive factor keep the shape."
    elif k == 3:
        effect = "The negative factor mirrors the feature, so the skewness changes its sign but not its size."
        why = "A scaler keeps the skewness because its $b$ is positive. This factor puts the tail on the other side."
        wrong.append(Tempting(-right, MIRROR_KEEPS_SKEW, why))
    else:
        effect = "The negative factor mirrors the feature, which leaves its tails as heavy as they were."
        why = "The skewness flips, but the kurtosis is made of even powers, which lose the sign."
        wrong.append(Tempting(-right, MIRROR_FLIPS_KURTOSIS, why))
    return Draw(
        stem=f"""
            A feature $x$ has a skewness of {number(moments[3])} and a kurtosis of {number(moments[4])}.
            You replace it by ${start} {"+" if factor > 0 else "-"} {abs(factor)}x$, and then standardize that.""",
        prompt=f"What is the {name} of the result? Give one decimal place.",
        right=right,
        tolerance=0.03,
        wrong=wrong,
        reason=f"{effect} Standardizing changes no shape, so the {name} is {number(right)}.",
    )
