"""The questions on 04_penalties."""

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, TooClose, pick, question
from helpers.questions.listings import Trap, find_the_fault
from helpers.questions.misconceptions import CHANGES_LEAST_SQUARES, PENALTY_IGNORES_UNITS
from helpers.questions.wording import number
from helpers.reference import Array, penalties, scalers
from helpers.reference.scalers import SCALER_NAMES

COEFFICIENT_FOLLOWS = Misconception("A coefficient grows and shrinks along with its feature's numbers.", "paths")
PENALTY_FOLLOWS_MEAN = Misconception("A penalty favours the features with large values, whatever the spread.", "paths")
PENALTIES_ALIKE = Misconception("Ridge and lasso answer a change of unit by the same factor.", "paths")
SAME_PARAMETERS = Misconception("A model's parameters hold in any units.", "paths")
CENTRE_ADDED_BACK = Misconception("To undo centring, add the centre's effect to the intercept.", "paths")
ALWAYS_SCALE_INPUT = Misconception("New rows must be scaled, even for coefficients in the original units.", "paths")


def _uncorrelated(n_features: int) -> Array:
    """Every pattern of −1 and 1, as rows: standardized columns with no correlation."""
    return 2.0 * np.indices([2] * n_features).reshape(n_features, -1).T - 1


@question(minutes=1, sets=["before", "after"])
def ask_refit_line(rng: Rng) -> Draw:
    from scipy.stats import linregress, t

    factor, divides = pick(rng, [2, 5, 10]), rng.random() < 0.5
    b = factor if divides else 1 / factor
    slope = 10 * int(rng.integers(1, 10))
    # Some expect the p-value to follow the feature, and some the coefficient.
    p_value, moved_p = rng.permutation([1, factor]) * rng.integers(1, 10) / 100
    x, noise, _ = _uncorrelated(3).T
    # Noise of just the size that gives this p-value.
    freedom = len(x) - 2
    y = slope * (x + noise * np.sqrt(freedom) / t.isf(p_value / 2, freedom))
    refit = linregress(x / b, y)

    def result(coefficient: float, p: float) -> str:
        return f"Coefficient {number(coefficient)}, p-value {number(p)}"

    p_stays = "A new coefficient looks like new evidence, but it is the same line, and it fits equally well."
    inverse = "The coefficient seems to follow the feature, but it moves the other way, to keep their product."
    return Draw(
        stem=f"""
            You fit a straight line to one feature by ordinary least squares. The feature's coefficient (the slope) is
            {slope}. Its p-value, which is smaller the stronger the evidence for a slope, is {number(p_value)}.
            You **{"divide" if divides else "multiply"}** the feature by {factor}, and fit again.""",
        prompt="What does the new fit report?",
        right=result(refit.slope, refit.pvalue),
        wrong=[
            Tempting(result(refit.slope, moved_p), CHANGES_LEAST_SQUARES, p_stays),
            Tempting(result(slope / b, refit.pvalue), COEFFICIENT_FOLLOWS, inverse),
            Tempting(
                result(slope / b, moved_p),
                CHANGES_LEAST_SQUARES,
                "That lets the unit change the whole fit, but the coefficient undoes it, and the errors stay.",
            ),
        ],
        reason=f"""
            The coefficient becomes {number(refit.slope)}, which undoes the change of unit.
            Every prediction and every error is as before, and so is the p-value.""",
    )


@question(minutes=1, sets=["before", "after"])
def ask_lasso_order(rng: Rng) -> Draw:
    from sklearn.linear_model import lars_path

    spreads, effects = rng.permutation([0.1, 1, 10, 100]), rng.permutation([4, 5, 6, 7])
    means = rng.permutation([200, 400, 600, 800])
    word, extreme = pick(rng, [("first", np.argmin), ("last", np.argmax)])
    by_effect, by_mean, backwards = extreme(effects), extreme(means), extreme(-spreads)
    if len({extreme(spreads), by_effect, by_mean, backwards}) < 4:
        raise TooClose
    Z = _uncorrelated(4)
    # The order in which features enter as the penalty falls. Centred columns stand in for the intercept.
    entering = lars_path(Z * spreads, Z @ effects, method="lasso")[1]
    right = entering[-1 if word == "first" else 0]
    names = [f"Feature {letter}" for letter in "PQRS"]
    return Draw(
        stem="""
            Lasso is a linear model that pays a penalty for the size of each coefficient, but not for its intercept.
            You fit it to four uncorrelated features, just as they are. A feature's *effect* is how far the target
            moves when the feature rises by one standard deviation.""",
        table=[
            ["", "Mean", "Standard deviation", "Effect"],
            *([name, *map(number, row)] for name, *row in zip(names, means, spreads, effects, strict=True)),
        ],
        prompt=f"You slowly raise the penalty. Whose coefficient reaches 0 **{word}**?",
        right=names[right],
        wrong=[
            Tempting(
                names[by_effect],
                PENALTY_IGNORES_UNITS,
                "That goes by the effect alone, as lasso would after standardizing. On raw data the unit counts too.",
            ),
            Tempting(
                names[backwards],
                COEFFICIENT_FOLLOWS,
                "Large numbers look expensive, but a wide feature needs only a small coefficient, which is cheap.",
            ),
            Tempting(
                names[by_mean],
                PENALTY_FOLLOWS_MEAN,
                "That goes by the size of the values, but the intercept absorbs a mean for free.",
            ),
        ],
        reason=f"""
            A narrow feature needs a large coefficient, which is expensive. The effects are alike and the spreads far
            apart, so the spread decides, and {names[right][-1]} is the {"narrowest" if word == "first" else "widest"}.
            """.rstrip(),
    )


@question(minutes=3, sets=["exam"])
def ask_matching_penalty(rng: Rng) -> Draw:
    model, charge, power = pick(rng, [("Ridge", r"\alpha \theta^2", 2), ("Lasso", r"\alpha |\theta|", 1)])
    factor, divides = pick(rng, [2, 5, 10]), rng.random() < 0.5
    alpha = 100 * int(rng.integers(1, 10))
    b = np.array([factor if divides else 1 / factor])
    # The original coefficient that makes the same predictions as a new coefficient of 1.
    original = penalties.original_units(np.ones(1), 0, np.zeros(1), b)[0].item()
    right = alpha * original**power
    return Draw(
        stem=f"""
            {model} is fitted to one feature. It adds ${charge}$ to its error, where $\\theta$ is the coefficient,
            and $\\alpha = {alpha}$. You {"divide" if divides else "multiply"} the feature by {factor}, and fit again.
            """.rstrip(),
        prompt=r"Which $\alpha$ gives the same predictions as before?",
        right=right,
        tolerance=0.1,
        wrong=[
            Tempting(
                alpha,
                PENALTY_IGNORES_UNITS,
                "The information is the same, but the coefficient changes size, and so does the charge for it.",
            ),
            Tempting(
                alpha / original**power,
                COEFFICIENT_FOLLOWS,
                "That has the coefficient follow the feature, but it moves the other way, to keep their product.",
            ),
            Tempting(
                alpha * original ** (3 - power),
                PENALTIES_ALIKE,
                "That is the other model's answer: ridge squares the coefficient's factor, and lasso does not.",
            ),
        ],
        reason=f"""
            The same predictions need the coefficient multiplied by {number(1 / original)}, which multiplies the charge
            by {number(original**-power)}. To cancel that, $\\alpha$ becomes {number(right)}.""",
    )


@question(minutes=3)
def ask_original_units(rng: Rng) -> Draw:
    from sklearn import linear_model

    kind, name = pick(rng, ["standard", "minmax", "robust"]), pick(rng, ["LinearRegression", "Ridge", "Lasso"])
    X, X_new = rng.uniform(10, 90, size=(2, 12, 2))
    a, b = scalers.constants(X, kind)
    coef, intercept = "model.coef_ / b", "model.intercept_ - coef @ a"
    per_unit = "One original unit is only $1/b$ scaled units, so each coefficient is divided by $b$."
    shift = "Multiplying out the bracket in $(x - a)/b$ takes `coef @ a` off the intercept."
    coef_slips = [
        Trap.in_assignment("coef", coef, "model.coef_ * b", COEFFICIENT_FOLLOWS, per_unit),
        Trap.in_assignment("coef", coef, "model.coef_", SAME_PARAMETERS, per_unit),
    ]
    intercept_slips = [
        Trap.in_assignment("intercept", intercept, "model.intercept_ + coef @ a", CENTRE_ADDED_BACK, shift),
        Trap.in_assignment("intercept", intercept, "model.intercept_", SAME_PARAMETERS, shift),
    ]
    predict = Trap.in_assignment(
        "y_new",
        "X_new @ coef + intercept",
        "((X_new - a) / b) @ coef + intercept",
        ALWAYS_SCALE_INPUT,
        "Parameters in the original units go with rows in the original units.",
    )
    return find_the_fault(
        rng,
        stem=f"""
            `a` and `b` hold the centres and scales of a `{SCALER_NAMES[kind]}` fitted on `X`. This code should write
            the fitted model in the original units, and use that to predict for the raw rows `X_new`.
            `@` multiplies matching entries and adds them up.""",
        lines=[f"model = {name}().fit((X - a) / b, y)", pick(rng, coef_slips), pick(rng, intercept_slips), predict],
        all_sound=f"{per_unit} {shift} The result then takes raw rows.",
        given={name: getattr(linear_model, name), "X": X, "y": X @ [3, 2], "a": a, "b": b, "X_new": X_new},
    )
