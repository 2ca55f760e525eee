"""The questions on 09_real_data."""

from collections.abc import Callable, Iterable
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick, question
from helpers.questions.misconceptions import ALWAYS_HELPS
from helpers.questions.wording import listed, number
from helpers.reference import Array, comparison, distances, scalers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LOUD_IS_HARMED = Misconception("Scaling helps a feature with a large spread to be heard.", "swamping")
MEAN_MAKES_LOUD = Misconception("The feature with the largest values rules a distance.", "swamping")
HIGHEST_MEAN_WINS = Misconception("The scaler with the highest mean score is the winner.", "contest")
BEST_FOLD_WINS = Misconception("The scaler with the best single score is the winner.", "contest")
MOST_FOLDS_WIN = Misconception("A scaler that wins most of the folds is clearly better.", "contest")
UNPAIRED = Misconception("A lead must be larger than the scores' own spread over the folds.", "contest")
ALL_GIVE_UNIT_RANGE = Misconception("Every scaler puts the training values between 0 and 1.", "one_formula")
ALL_KEEP_ZEROS = Misconception("Every scaler leaves a zero at zero.", "one_formula")
ALL_RESIST_OUTLIERS = Misconception("Any scaler leaves the ordinary values a usable spread.", "outliers")
ALL_EQUALIZE_SPREADS = Misconception("Every scaler gives the columns equal spreads.", "one_formula")

LETTERS = "PQR"


@question(minutes=2, sets=["before", "after"])
def ask_three_tables(rng: Rng) -> Draw:
    def pairs(count: int, small: Array, large: Array) -> Array:
        """The useful feature's number and the noise's, for each table. In `count` of them the noise's is larger."""
        rows = np.column_stack([small, large])
        return np.where(rng.permutation(3)[:, None] < count, rows, rows[:, ::-1])

    # Equal counts keep the choices alike in length.
    count = pick(rng, [1, 2] * 4 + [3])
    spreads = pairs(count, rng.integers(1, 4, 3), 100 * rng.integers(1, 6, 3))
    means = pairs(min(count, 2), 10 * rng.integers(1, 10, 3), 1000 * rng.integers(2, 10, 3))
    tables = [np.array([mean - spread, mean + spread]) for mean, spread in zip(means, spreads, strict=True)]
    gains = np.array([distances.distance_shares(scalers.scale(X))[0] - distances.distance_shares(X)[0] for X in tables])
    helped, smaller_mean = gains > 0, means[:, 0] < means[:, 1]

    def choice(chosen: Iterable[bool]) -> str:
        return "In " + listed([*compress(LETTERS, chosen)] or ["none of them"])

    why = "Scaling often helps, but where the useful feature already rules the distance, it turns up the noise."
    always = [] if helped.all() else [Tempting(choice([True] * 3), ALWAYS_HELPS, why)]
    return Draw(
        stem="""
            Each of three data sets has 200 rows and two features: one predicts the class well, and the other is pure
            noise. A nearest-neighbour classifier is tried before and after standardizing, which gives each feature a
            mean of 0 and a standard deviation (SD) of 1.""",
        table=[
            ["Data set", "Useful feature", "Noise feature"],
            *(
                [letter, *(f"mean {number(mean)}, SD {spread}" for mean, spread in zip(*row, strict=True))]
                for letter, *row in zip(LETTERS, means, spreads, strict=True)
            ),
        ],
        prompt="Which choice lists exactly the data sets in which standardizing clearly raises the accuracy?",
        right=choice(helped),
        wrong=[
            *always,
            Tempting(choice(~helped), LOUD_IS_HARMED, "Scaling turns a loud feature down, even a useful one."),
            Tempting(
                choice(smaller_mean),
                MEAN_MAKES_LOUD,
                "There the noise has the larger values, but a distance uses differences, in which a mean cancels.",
            ),
        ],
        reason=f"""
            The feature with the larger SD rules the raw distance. {choice(helped)} that is the noise, so an equal say
            helps. Where the useful feature rules, an equal say only lets the noise in.""",
    )


@question(minutes=3, sets=["exam"])
def ask_fold_scores(rng: Rng) -> Draw:
    # From the hardest fold to the easiest.
    default = np.array([66, 71, 77, 81, 86]) + rng.integers(0, 3, 5)
    steady, mostly_ahead = rng.integers(2, 4, 5), np.append(rng.integers(1, 3, 4), -8)
    lucky = np.append(rng.integers(12, 16, 2), rng.integers(-3, 0, 3))
    peaked = np.append(rng.integers(-4, -1, 4), rng.integers(6, 9))
    order = rng.permutation(5)
    leads = rng.permutation([lucky, peaked, steady if rng.random() < 0.75 else mostly_ahead])[:, order]
    default = default[order]
    scores = default + leads
    winner = comparison.choose_scaler({"": default, **dict(zip(LETTERS, scores, strict=True))}, "")

    def choice(letter: str) -> str:
        return f"Scaler {letter}" if letter else "None of them"

    def panels(figure: "Figure") -> None:
        folds = np.arange(1, 6)
        for axes, letter, rival in zip(figure.subplots(1, 3, sharey=True), LETTERS, scores, strict=True):
            axes.plot(folds, default, "o--", color="0.45", fillstyle="none", markersize=4, linewidth=1)
            axes.plot(folds, rival, "s-", color="black", markersize=3, linewidth=1)
            for fold, *pair in zip(folds, default, rival, strict=True):
                for score, side in [(max(pair), 1), (min(pair), -1)]:
                    backing = {"color": "white", "pad": 0}
                    axes.text(fold, score + 4.2 * side, score, ha="center", va="center", size=8, bbox=backing)
            axes.set(title=choice(letter), xlabel="fold", xticks=folds, xlim=(0.4, 5.6), ylim=(55, 103))
        figure.axes[0].set_ylabel("accuracy (%)")

    if winner:
        why = "The scores vary a lot, but the hard folds are hard for both. Compare them fold by fold."
        third = Tempting(choice(""), UNPAIRED, why)
    else:
        why = "It wins four folds narrowly, but one large loss outweighs them."
        third = Tempting(choice(LETTERS[(leads > 0).sum(axis=1).argmax()]), MOST_FOLDS_WIN, why)
    summary = "; ".join(
        f"{letter} by {number(lead.mean())} ± {lead.std():.1f}" for letter, lead in zip(LETTERS, leads, strict=True)
    )
    return Draw(
        stem="""
            Three scalers (squares, solid lines) are each compared with no scaling (circles, dashed lines) on the same
            five folds. A scaler's *lead* in a fold is its score minus the unscaled score. Call it *clearly better* if
            its mean lead is greater than the standard deviation of its leads.""",
        figure=panels,
        alt=f"Accuracy in per cent on folds 1 to 5. No scaling: {listed(default)}. "
        + " ".join(f"{choice(letter)}: {listed(rival)}." for letter, rival in zip(LETTERS, scores, strict=True)),
        prompt="Which scaler is clearly better than no scaling? A rough estimate is enough.",
        right=choice(winner),
        wrong=[
            Tempting(
                choice(LETTERS[scores.mean(axis=1).argmax()]),
                HIGHEST_MEAN_WINS,
                "It has the highest mean, but owes that to two folds, and loses the other three.",
            ),
            Tempting(
                choice(LETTERS[scores.max(axis=1).argmax()]),
                BEST_FOLD_WINS,
                "It has the best single score, but loses the other four folds.",
            ),
            third,
        ],
        reason=f"""
            The scalers lead as follows, as mean ± standard deviation: {summary}.
            {f"Only {winner}'s" if winner else "No"} mean lead is greater than its standard deviation.""",
    )


class Need(NamedTuple):
    """What a later step asks of a scaled table, and how to tell whether it gets that."""

    wording: str
    is_met: Callable[[Array, Array], bool]
    misconception: Misconception
    reason: str


NEEDS = (
    Need(
        "every training value between 0 and 1",
        lambda _, Z: bool(Z.min() >= 0 and Z.max() <= 1),
        ALL_GIVE_UNIT_RANGE,
        "Subtracting the minimum leaves nothing below 0, and dividing by the range leaves nothing above 1.",
    ),
    Need(
        "every zero to stay zero, and every training value between −1 and 1",
        lambda X, Z: bool(not Z[X == 0].any() and np.abs(Z).max() <= 1),
        ALL_KEEP_ZEROS,
        "A centre of 0 keeps the zeros, and dividing by the largest absolute value keeps the rest between −1 and 1.",
    ),
    Need(
        "the quartiles of each column to end up at least 0.5 apart",
        lambda _, Z: bool(scalers.interquartile_range(Z).min() >= 0.5),
        ALL_RESIST_OUTLIERS,
        "Dividing by the IQR puts the quartiles 1 apart. The other scalers let the far value choose $b$.",
    ),
    Need(
        "both columns to supply the same share of the squared distance, on average over all pairs of rows",
        lambda _, Z: bool(np.allclose(distances.distance_shares(Z), 0.5)),
        ALL_EQUALIZE_SPREADS,
        "A column's share follows its variance, and dividing by the standard deviation makes both variances 1.",
    ),
)


@question(minutes=2)
def ask_scaler_for_step(rng: Rng) -> Draw:
    need = pick(rng, NEEDS)
    even = np.arange(-25, 76) * pick(rng, [1, 2, 4])
    glitched = np.append(np.arange(-10, 90), 10_000 * rng.integers(1, 10))
    X = np.column_stack([even, glitched])[:, rng.permutation(2)]
    outputs = {f"`{name}`": scalers.scale(X, kind=kind) for kind, name in scalers.SCALER_NAMES.items()}
    (right,) = (name for name, Z in outputs.items() if need.is_met(X, Z))

    def outcome(Z: Array) -> str:
        facts = {
            ALL_GIVE_UNIT_RANGE: f"its lowest value is {number(Z.min())}",
            ALL_KEEP_ZEROS: f"its centre is not 0, and one zero becomes {number(max(Z[X == 0], key=abs))}",
            ALL_RESIST_OUTLIERS: f"one column's quartiles end up {scalers.interquartile_range(Z).min():.4f} apart",
            ALL_EQUALIZE_SPREADS: f"one column supplies over {int(distances.distance_shares(Z).max() * 99.9)}%",
        }
        return f"It does make the numbers look comparable, but here {facts[need.misconception]}."

    summaries = np.percentile(X, [0, 25, 50, 75, 100], axis=0).T
    return Draw(
        stem="""
            A training table has 101 rows and two columns. Each column's values are evenly spaced and include a zero,
            except that one column's maximum is a lone far value, which has to stay.""",
        table=[
            ["Column", "Minimum", "Lower quartile", "Median", "Upper quartile", "Maximum"],
            *([letter, *map(number, row)] for letter, row in zip("PQ", summaries, strict=True)),
        ],
        prompt=f"A later step needs {need.wording}. Which scaler gives that?",
        right=right,
        wrong=[Tempting(name, need.misconception, outcome(Z)) for name, Z in outputs.items() if name != right],
        reason=need.reason,
    )
