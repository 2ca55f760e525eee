"""The questions on 08_practice."""

from statistics import NormalDist

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick, question
from helpers.questions.listings import Trap, find_the_fault
from helpers.questions.misconceptions import DIVIDES_BY_ZERO, REFIT_ON_TEST, SCALE_THEN_SPLIT, STAYS_IN_RANGE
from helpers.questions.outliers import NOT_CENTRED
from helpers.questions.wording import listed, minus, number
from helpers.reference import scalers

CONSTANT_IS_SKIPPED = Misconception(
    "A scaler leaves a constant column as it is.", "one_formula", "08_practice/rounding"
)
CONSTANT_IS_ERASED = Misconception(
    "A scaler turns every value of a constant column into 0, even new ones.", "range", "08_practice/rounding"
)
CONSTANT_IS_HELD = Misconception(
    "A scaler holds a constant column at its training value.", "one_formula", "08_practice/rounding"
)
NUMPY_GUARDS = Misconception(
    "NumPy replaces a scale of 0 by 1, as scikit-learn's scalers do.", "one_formula", "08_practice/rounding"
)
CLIP_IS_FOR_TRAINING = Misconception("`clip=True` does nothing to new rows.", "range")
MODEL_REMEMBERS = Misconception(
    "A model that was trained on scaled rows scales new ones itself.", "one_formula", "10_project/together"
)
ENDS_MISCOUNTED = Misconception("Leaving the range at one given end is as likely as leaving it at all.", "range")
RANGE_IS_ONE_SPREAD = Misconception("The training range reaches one spread to each side of the mean.", "range")


@question(minutes=1, sets=["before", "after"])
def ask_test_value(rng: Rng) -> Draw:
    low, width, side = 10 * pick(rng, [1, -1]) * rng.integers(1, 10), 100, pick(rng, [1, -1])
    train = low + np.array([0, rng.integers(10, 45), width])
    end, reach = train.max() if side > 0 else train.min(), pick(rng, [400, 900])
    x, clip = end + side * rng.integers(5, reach - 5), rng.random() < 0.14
    test = np.sort([low + width / 2, x, end + side * reach])
    z = scalers.scale(train, x, kind="minmax")
    clipped = np.clip(z, 0, 1)
    if clip:
        other = Tempting(number(z), CLIP_IS_FOR_TRAINING, "That is the formula's value, but `clip=True` then caps it.")
    else:
        why = "The range 0 to 1 holds for the training rows only. New values stop there only with `clip=True`."
        other = Tempting(number(clipped), STAYS_IN_RANGE, why)
    return Draw(
        stem=f"""
            A feature is {listed(train)} in the training rows, and {listed(test)} in the test rows. You use
            `MinMaxScaler({"clip=True" if clip else ""})`, which sends the smallest value that it is fitted on to 0,
            and the largest to 1.""",
        prompt=f"In a properly run test, what does the test value {number(x)} become?",
        right=number(clipped if clip else z),
        wrong=[
            Tempting(
                number(scalers.scale(np.append(train, test), x, kind="minmax")),
                SCALE_THEN_SPLIT,
                "That fits on all six values. It looks tidy, but it lets the test rows shape what the model learns.",
            ),
            other,
            Tempting(number(x / width), NOT_CENTRED, "That divides by the range, but the minimum is subtracted first."),
        ],
        reason=f"""
            The scaler is fitted on the training rows alone, which gives {minus(x, low)}/{width} = {number(z)}.
            {f"Clipping then makes it {number(clipped)}" if clip else "Nothing holds a new value between 0 and 1"}.""",
    )


@question(minutes=1, sets=["before", "after"])
def ask_steady_column(rng: Rng) -> Draw:
    x, step = rng.choice([*range(-90, -1), *range(2, 91)], 2, replace=False)
    constant = x - step
    train, by_hand = np.full(50 * rng.integers(2, 20), constant), rng.random() < 0.14
    a, b = (train.mean(), train.std()) if by_hand else scalers.constants(train, "standard")
    with np.errstate(divide="ignore", invalid="ignore"):
        z = scalers.apply(x, a, b)
    not_finite = "Infinity or NaN"
    if by_hand:
        tool = "Your own NumPy code, `(x - mean) / std`,"
        other = Tempting(number(x - a), NUMPY_GUARDS, "That is `StandardScaler`'s answer, but NumPy does divide by 0.")
    else:
        tool = "`StandardScaler`"
        why = "The formula does divide by a standard deviation of 0, but scikit-learn uses 1 in its place."
        other = Tempting(not_finite, DIVIDES_BY_ZERO, why)
    erased = Tempting("0", CONSTANT_IS_ERASED, "The column looks as if it held nothing, but this value differs.")
    held = Tempting(number(constant), CONSTANT_IS_HELD, "The scaler does store that value, but as a mean to subtract.")
    return Draw(
        stem=f"""
            In {len(train)} training rows, one column is {number(constant)} every time. A new row has {number(x)} there.
            {tool} standardizes it, going by the training rows.""",
        prompt="What does the new value become?",
        right=number(z) if np.isfinite(z) else not_finite,
        wrong=[
            other,
            Tempting(number(x), CONSTANT_IS_SKIPPED, "It has no spread, but its mean is still subtracted."),
            erased if rng.random() < 0.25 else held,
        ],
        reason=f"""
            The standard deviation is 0. {"NumPy divides by it" if by_hand else "The scaler uses 1 in its place"},
            so the value becomes {minus(x, a)}/{number(b)}, which is {number(z) if b else "not finite"}.""",
    )


@question(minutes=2, sets=["exam"])
def ask_testing_code(rng: Rng) -> Draw:
    return find_the_fault(
        rng,
        """
        The table `X` has been split into `X_train` and `X_test`. This code should show, without a leak, how a model
        that is trained on scaled features predicts rows that it has never seen.""",
        [
            "scaler = {scaler}()",
            Trap(
                "scaler.fit(X_train)",
                "scaler.fit(X)",
                SCALE_THEN_SPLIT,
                doubt="Fitting on all of `X` looks more thorough, but it would let the test rows choose $a$ and $b$.",
                harm="the test rows help to choose $a$ and $b$, which is a leak.",
            ),
            "Z_train = scaler.transform(X_train)",
            Trap(
                "Z_test = scaler.transform(X_test)",
                "Z_test = scaler.fit_transform(X_test)",
                REFIT_ON_TEST,
                doubt="A fit of their own sounds fair, but the test rows need the $a$ and $b$ used in training.",
                harm="the test rows get their own $a$ and $b$, which the model never learnt with.",
            ),
            "model = {model}().fit(Z_train, y_train)",
            Trap(
                "result = model.predict(Z_test)",
                "result = model.predict(X_test)",
                MODEL_REMEMBERS,
                doubt="A pipeline would take raw rows, but this model holds no scaler, and needs scaled ones.",
                harm="a model that learnt from scaled rows is given raw ones.",
            ),
        ],
        all_sound="The scaler is fitted on the training rows alone, and the model only sees rows scaled by that fit.",
    )


@question(minutes=2)
def ask_new_values(rng: Rng) -> Draw:
    n, new = pick(rng, [9, 19, 24, 39, 49, 99]), 200 * rng.integers(1, 11)
    where, ends = pick(rng, [("above 1", 1), ("below 0", 1), ("below 0 or above 1", 2)])
    per_end = new * float(scalers.chance_outside(n)) / 2
    beyond_one_spread = 1 - NormalDist().cdf(1)
    return Draw(
        stem=f"""
            `MinMaxScaler()` is fitted on {n} values of a feature, and then transforms {new:,} new ones. All are drawn
            independently from the same distribution, with no ties.""",
        prompt=f"On average over many such experiments, how many of the new values come out {where}?",
        right=ends * per_end,
        tolerance=0.5,
        wrong=[
            Tempting(0, STAYS_IN_RANGE, "The range sounds like a promise, but it is one about the training rows only."),
            Tempting((3 - ends) * per_end, ENDS_MISCOUNTED, "Each end has the chance $1/(n + 1)$. Count the ends."),
            Tempting(
                round(ends * new * beyond_one_spread),
                RANGE_IS_ONE_SPREAD,
                "So many normal values lie over one spread out, but the training range usually reaches further.",
            ),
        ],
        reason=f"""
            Put one new value with the {n} old ones. Each of the {n + 1} is equally likely to be the largest, and
            likewise the smallest. So it comes out {where} with probability {ends}/{n + 1}, and that share of {new:,}
            is {number(ends * per_end)}.""",
    )
