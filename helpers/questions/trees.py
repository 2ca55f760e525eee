"""The questions on 06_trees."""

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, TooClose, pick, question
from helpers.questions.misconceptions import TREES_NEED_IT
from helpers.questions.wording import listed, number
from helpers.reference import Array, scalers, trees

SEEKS_A_GAP = Misconception("A tree cuts where a feature has its most striking gap.", "threshold")
CURVE_KEEPS_MIDPOINT = Misconception("No increasing transform can change a tree's predictions.", "threshold")
BETWEEN_THE_MEANS = Misconception("A tree's threshold is halfway between the classes' means.", "threshold")
AT_THE_LAST_VALUE = Misconception("A tree's threshold is one of the training values.", "threshold")
NO_ROUNDING = Misconception("A shift can never change a tree.", "invariance", "06_trees/float32")
SCALER_RESTORES_DIGITS = Misconception(
    "A scaler brings back digits that were rounded away.", "invariance", "06_trees/float32"
)
SCALER_NEVER_MATTERS = Misconception("A scaler can never change a tree.", "invariance", "06_trees/float32")

EPOCH = 1_700_000_000


@question(minutes=2, sets=["before", "after"])
def ask_first_split(rng: Rng) -> Draw:
    y = np.repeat([0, 1], 3)
    clean = np.sort(rng.choice(np.arange(1, 10), 6, replace=False))
    loud = np.sort(rng.choice(np.arange(1, 10), 6, replace=False))[[0, 1, 4, 2, 3, 5]] * 1000
    gapped = np.append(rng.choice(np.arange(1, 10), 5, replace=False), rng.integers(60, 100))[[0, 1, 5, 2, 3, 4]]
    # Either class may have the larger values, and either quiet feature the larger unit.
    columns = [x[:: pick(rng, [1, -1])] for x in (clean * pick(rng, [0.1, 1, 10]), loud, gapped * pick(rng, [0.1, 1]))]
    by_class = np.column_stack(columns)[:, rng.permutation(3)].reshape(2, 3, 3)
    X = rng.permuted(by_class, axis=1).reshape(6, 3)
    thresholds = [trees.best_split(x, y) for x in X.T]
    scores = [trees.split_impurity(x, y, threshold) for x, threshold in zip(X.T, thresholds, strict=True)]
    if np.sort(scores)[1] == 0:
        raise TooClose
    best = int(np.argmin(scores))
    widest_gaps = np.diff(np.sort(scalers.scale(X, kind="minmax"), axis=0), axis=0).max(axis=0)
    names = ["Feature P", "Feature Q", "Feature R"]
    return Draw(
        stem="""
            A decision tree learns to predict the class from these six rows, which nobody has scaled.
            Its first question has the form "is this feature at most this threshold?".""",
        table=[["Class", *names], *([str(label), *map(number, row)] for label, row in zip(y, X, strict=True))],
        prompt="Which feature does it ask about?",
        right=names[best],
        wrong=[
            Tempting(
                names[X.std(axis=0).argmax()],
                TREES_NEED_IT,
                "Its large numbers would drown the others in a distance, but a tree uses only each feature's order.",
            ),
            Tempting(
                names[widest_gaps.argmax()],
                SEEKS_A_GAP,
                "Its far value catches the eye, but a split is scored by the classes on each side, not by the gap.",
            ),
        ],
        reason=f"""
            {names[best]} parts the classes perfectly, at {number(thresholds[best])}, and no other feature can.
            The size of the numbers plays no part in a split's score.""",
    )


@question(minutes=2, sets=["exam"])
def ask_tree_boundary(rng: Rng) -> Draw:
    steps = np.sort(rng.choice(np.arange(1, 13), 4, replace=False))
    name, x, transform = pick(
        rng,
        [
            # A curve's draw is often refused below, so each has three tickets.
            *[(r"$\sqrt{x}$", steps**2, np.sqrt)] * 3,
            *[(r"$\log_2 x$", 2 ** np.sort(rng.choice(8, 4, replace=False)), np.log2)] * 3,
            ("$(x - 10)/2$", steps * 4, lambda x: scalers.apply(x, 10, 2)),
        ],
    )
    y = np.array([0, 0, 1, 1])
    threshold = trees.best_split(transform(x), y)
    wholes = np.arange(x[1], x[2])
    matches = wholes[np.isclose(transform(wholes), threshold)]
    if np.isclose(transform(x).mean(), threshold):
        raise TooClose("halfway between the means would be right by luck")
    if not matches.size:
        raise TooClose("the boundary is not a whole number")
    boundary, midpoint = float(matches[0]), trees.best_split(x, y)
    wrong = [
        Tempting(float(x.mean()), BETWEEN_THE_MEANS, "That is halfway between the means, which a tree never looks at."),
        Tempting(float(x[1]), AT_THE_LAST_VALUE, "That parts the training rows too, but a tree takes the midpoint."),
    ]
    if midpoint != boundary:
        why = "That is the boundary on raw $x$. A curve keeps the values in order, but it moves their midpoint."
        wrong.append(Tempting(midpoint, CURVE_KEEPS_MIDPOINT, why))
    return Draw(
        stem=f"""
            The training rows of class 0 have $x$ = {listed(x[:2])}, and those of class 1 have $x$ = {listed(x[2:])}.
            A scikit-learn decision tree is given only {name}, both in training and for new rows.""",
        prompt="At which raw value of $x$ does its prediction change from class 0 to class 1?",
        right=boundary,
        tolerance=0.1,
        wrong=wrong,
        reason=f"""
            The tree sees a gap from {number(transform(x[1]))} to {number(transform(x[2]))}, and cuts it in the middle,
            at {number(threshold)}. That is the value of {name} at $x$ = {number(boundary)}.""",
    )


@question(minutes=2)
def ask_time_stamps(rng: Rng) -> Draw:
    near_multiples = np.add.outer(128 * np.arange(7), np.arange(0, 25, 3)).ravel()
    seconds = np.sort(rng.choice(near_multiples[: 9 * rng.integers(2, 8)], rng.integers(6, 11), replace=False))
    stamps = (EPOCH + seconds).astype(float)

    def distinct(values: Array) -> int:
        return len(trees.candidate_thresholds(values.astype(np.float32))) + 1

    raw, scaled = distinct(stamps), distinct(scalers.scale(stamps))
    rounded = f"round to the nearest multiple of 128 seconds, which leaves {raw} of them"
    route, right, mistake, reason = pick(
        rng,
        [
            (
                "stored in `float64`, and go straight to",
                raw,
                Tempting(scaled, NO_ROUNDING, "That holds in exact arithmetic, but the tree works in `float32`."),
                f"The tree converts the stamps to `float32`. They {rounded}.",
            ),
            (
                "stored in `float64`, and go through `StandardScaler` to",
                scaled,
                Tempting(raw, SCALER_NEVER_MATTERS, "The raw stamps would merge, but the scaler removes the offset."),
                f"The scaler subtracts the mean in `float64`, before the tree rounds. All {scaled} stay apart.",
            ),
            (
                "stored in `float32`, and go through `StandardScaler` to",
                distinct(scalers.scale(stamps.astype(np.float32))),
                Tempting(scaled, SCALER_RESTORES_DIGITS, "A scaler removes the offset, but cannot part equal values."),
                f"The digits are lost in storage, before the scaler sees them. The stamps {rounded}.",
            ),
        ],
    )
    return Draw(
        stem=f"""
            Events happen {listed(seconds)} seconds after the time stamp {EPOCH:,}. That number is exact in
            `float32`, whose numbers are 128 apart there. The events' full time stamps are {route} a scikit-learn
            decision tree.""",
        prompt="How many different values does the tree see?",
        right=right,
        tolerance=0.1,
        wrong=[mistake],
        reason=reason,
    )
