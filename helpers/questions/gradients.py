"""The questions on 05_gradients."""

from typing import TYPE_CHECKING

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick, question
from helpers.questions.misconceptions import CURES_COLLINEARITY
from helpers.questions.wording import number
from helpers.reference import gradients, scalers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ONLY_POSITIVE = Misconception(
    "Features with a negative correlation are not collinear.", "conditioning", "05_gradients/collinear"
)
CURVATURE_NOT_SQUARED = Misconception("A feature's curvature is its spread, and not the square of it.", "valley")
INTERCEPT_FORGOTTEN = Misconception("Only the features count towards the condition number.", "valley")
WIDE_MEANS_FLAT = Misconception("A wide feature makes the valley wide along its coefficient.", "valley")
CONTOUR_SHOWS_CURVATURE = Misconception("A contour's length over its width is the ratio of the curvatures.", "valley")

# Two standardized columns with no correlation.
FIRST, SECOND = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])


@question(minutes=1, sets=["before", "after"])
def ask_related_features(rng: Rng) -> Draw:
    low, middle, high = (rng.integers(85, 92) + np.array([0, 4, 8])) / 100
    word, extreme = pick(rng, [("most", np.argmax), ("least", np.argmin)])
    # The first is the one that is scaled. The signs give each belief a table of its own.
    correlations = np.array([-high, -middle, low] if word == "most" else [middle, low, -high])
    names = [f"Table {letter}" for letter in rng.permutation([*"PQR"])]
    kind, step = pick(rng, [("standard", "a mean of 0 and a standard deviation of 1"), ("minmax", "the range 0 to 1")])
    tables = [np.column_stack([100 * FIRST, r * FIRST + np.sqrt(1 - r**2) * SECOND]) for r in correlations]
    tables[0] = scalers.scale(tables[0], kind=kind)
    after = np.array([np.corrcoef(X.T)[0, 1] for X in tables])
    right = extreme(abs(after))
    return Draw(
        stem=f"""
            Two features are *collinear* when one is nearly a straight-line function of the other.
            Each of three tables has two such features. In {names[0]} only, you apply
            `{scalers.SCALER_NAMES[kind]}`, which brings each feature to {step}.""",
        table=[["", "Correlation before scaling"], *sorted(zip(names, map(number, correlations), strict=True))],
        prompt=f"Afterwards, in which table are the two features **{word}** collinear?",
        right=names[right],
        wrong=[
            Tempting(
                names[extreme(abs(correlations) * [0, 1, 1])],
                CURES_COLLINEARITY,
                f"That would hold if scaling loosened the link in {names[0]}, but it only changes each column's ruler.",
            ),
            Tempting(
                names[extreme(after)],
                ONLY_POSITIVE,
                "That ranks the correlations with their signs, but a falling line is as straight as a rising one.",
            ),
        ],
        reason=f"""
            No scaler changes a correlation. Only its size counts, and {number(after[right])} is the
            {"furthest from" if word == "most" else "nearest to"} 0.""",
    )


@question(minutes=2, sets=["exam"])
def ask_condition_number(rng: Rng) -> Draw:
    # Both spreads lie on one side of the intercept's 1, so that the intercept always counts.
    wide = pick(rng, [4, 5, 6, 8, 10, 20])
    spreads = rng.permutation([wide, pick(rng, [other for other in (2.0, 3.0, 4.0, 5.0) if other < wide])])
    if rng.random() < 0.5 and not (100 % spreads).any():
        spreads = 1 / spreads
    X = np.column_stack([FIRST, SECOND]) * spreads
    kappa = gradients.condition_number(X)
    curvatures = np.diag(gradients.hessian(X))
    return Draw(
        stem=f"""
            A linear model with an intercept is trained by gradient descent, on half the mean squared error.
            Its two features are uncorrelated, and each has a mean of 0.
            Their standard deviations are {number(spreads[0])} and {number(spreads[1])}.""",
        prompt=r"What is the condition number $\kappa$, the loss's greatest curvature divided by its least?",
        right=kappa,
        tolerance=0.1,
        wrong=[
            Tempting(
                float(np.sqrt(kappa)),
                CURVATURE_NOT_SQUARED,
                "That is a ratio of spreads, but the loss squares each error, so curvature is the spread squared.",
            ),
            Tempting(
                float((spreads.max() / spreads.min()) ** 2),
                INTERCEPT_FORGOTTEN,
                "That compares the two features, but the intercept is a parameter too, with a curvature of 1.",
            ),
        ],
        reason=f"""
            The curvature is 1 along the intercept, and the spread squared along each coefficient:
            {number(curvatures[1])} and {number(curvatures[2])}.
            So $\\kappa$ is {number(curvatures.max())} / {number(curvatures.min())} = {number(kappa)}.""",
    )


@question(minutes=3)
def ask_contour(rng: Rng) -> Draw:
    X = np.array([[-1.0], [1.0]]) * pick(rng, [0.2, 0.25, 0.5, 2, 3, 4, 5])
    spread = X.std().item()
    # How far the contour reaches from the best fit, along the intercept and along the slope.
    reaches = 1 / np.sqrt(np.diag(gradients.hessian(X)))
    reaches *= rng.integers(1, 4) / reaches.min()
    best = rng.integers(2, 10, size=2)
    ticks = best[:, None] + reaches[:, None] * [-1, 0, 1]
    names = ["intercept", "slope"]
    # The long side lies across the page.
    across, up = np.argsort(-reaches)

    def figure(canvas: "Figure") -> None:
        axes, angle = canvas.subplots(), np.linspace(0, 2 * np.pi, 200)
        axes.plot(best[across] + reaches[across] * np.cos(angle), best[up] + reaches[up] * np.sin(angle), "k")
        axes.plot(best[across], best[up], "k+")
        axes.set(xlabel=names[across], ylabel=names[up], xticks=ticks[across], yticks=ticks[up], aspect="equal")
        axes.margins(0.05, 0.2)
        axes.grid(color="0.85")

    extents = (f"from {number(low)} to {number(high)} in the {names[i]}" for i, (low, _, high) in enumerate(ticks))
    return Draw(
        stem="""
            A straight line is fitted to one feature, whose mean is 0. The loss is half the mean squared error.
            The cross marks the best intercept and slope, and all along the curve the loss has one higher value.""",
        figure=figure,
        alt=f"An ellipse around a cross, not tilted. It reaches {', and '.join(extents)}.",
        prompt="What is the feature's standard deviation? Give up to two decimal places.",
        right=spread,
        tolerance=0.01,
        wrong=[
            Tempting(
                1 / spread,
                WIDE_MEANS_FLAT,
                "That ratio is upside down: the wider the feature, the less the slope can move for the same loss.",
            ),
            Tempting(
                spread**0.5,
                CONTOUR_SHOWS_CURVATURE,
                "That takes a root too many: the curvatures go with the squares of the curve's two reaches.",
            ),
            Tempting(
                spread**2,
                CURVATURE_NOT_SQUARED,
                "That is the curvature along the slope, which is the square of the spread.",
            ),
        ],
        reason=f"""
            Moving the intercept by {number(reaches[0])} costs as much as moving the slope by {number(reaches[1])}.
            A move of the slope shifts the predictions by that move times the spread, so the spread is
            {number(reaches[0])} / {number(reaches[1])} = {number(spread)}.""",
    )
