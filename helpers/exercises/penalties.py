"""The exercises of 04_penalties."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.data import make_t1_regression
from helpers.exercises import terms
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, penalties

Model = tuple[Array, float]


@exercise(
    solution=penalties.original_units,
    rules_out=NUMPY_ONLY,
    takeaway="Every model on z has a twin on x. That is why least squares cannot tell the difference.",
    hints=[
        "Put z = (x − a)/b into intercept + Σ coef·z, and multiply out.",
        "Each term becomes (coef/b)·x − coef·a/b. The second piece has no x in it, so it joins the intercept.",
    ],
)
def original_units(rng: Rng) -> Cases:
    yield {"coef": np.array([6.0]), "intercept": 1.0, "a": np.array([10.0]), "b": np.array([2.0])}
    for d in (3, 4):
        coef, a, b = rng.uniform([[-5], [-20], [2]], [[5], [20], [9]], (3, d)).round(2)
        yield {"coef": coef, "intercept": round(rng.normal(), 2), "a": a, "b": b}
    yield {"coef": np.array([0.0, -0.4]), "intercept": 0.0, "a": np.array([3.0, 0.5]), "b": np.array([2.0, 0.3])}
    yield {"coef": whole_numbers(rng, 3), "intercept": 1, "a": whole_numbers(rng, 3), "b": np.array([2, 7, 43])}


@original_units.also_right
def by_predicting(coef: Array, intercept: float, a: Array, b: Array) -> Model:
    at_origin = intercept + float((-a / b) @ coef)
    return intercept + ((np.eye(len(a)) - a) / b) @ coef - at_origin, at_origin


@original_units.mistake("The intercept is unchanged. It has to absorb the centres a.")
def intercept_not_corrected(coef: Array, intercept: float, a: Array, b: Array) -> Model:
    return coef / b, intercept


@original_units.mistake("Correct the intercept with the new coefficients, coef/b, not the old ones.")
def corrected_with_old_coefficients(coef: Array, intercept: float, a: Array, b: Array) -> Model:
    return coef / b, intercept - coef @ a


@original_units.mistake("Every feature adds its own correction to the one intercept. Sum them.")
def corrections_not_summed(coef: Array, intercept: float, a: Array, b: Array) -> tuple[Array, Array]:
    return coef / b, intercept - coef * a / b


@original_units.mistake(
    "You converted the other way, from a model on x to a model on z. Put z = (x − a)/b in, and multiply out."
)
def converted_backwards(coef: Array, intercept: float, a: Array, b: Array) -> Model:
    return coef * b, intercept + coef @ a


@original_units.mistake("You multiplied the coefficients by b. coef·z is coef·(x − a)/b, so divide.")
def coefficients_multiplied(coef: Array, intercept: float, a: Array, b: Array) -> Model:
    return coef * b, intercept - (coef * b) @ a


@exercise(
    intro=r"*Ridge* finds the coefficients $\theta$ that minimize the squared error plus $\alpha \sum_j \theta_j^2$.",
    solution=penalties.equivalent_penalties,
    rules_out=NUMPY_ONLY,
    takeaway="Rescaling a feature and re-pricing its coefficient are the same act.",
    hints=[
        "Suppose that the raw feature has the coefficient θ. What coefficient on x/b makes the same predictions?",
        "It is bθ, and ridge charges α·(bθ)² for it. Write that as a price times θ².",
    ],
)
def equivalent_penalties(rng: Rng) -> Cases:
    yield {"alpha": 2.0, "b": np.array([1.0, 10.0])}
    for d in (3, 4):
        yield {"alpha": round(rng.uniform(0.5, 20), 1), "b": (10 ** rng.uniform(-1, 2, d)).round(3)}
    yield {"alpha": 0.3, "b": np.array([0.2, 0.2])}
    yield {"alpha": 0.3, "b": np.array([1, 3, rng.integers(4, 20)])}


@equivalent_penalties.also_right
def by_the_cost_of_one(alpha: float, b: Array) -> list[float]:
    return [alpha * np.sum((b * theta) ** 2) for theta in np.eye(len(b))]


@equivalent_penalties.mistake("That is b where b² belongs. Ridge squares the coefficient, and the factor b with it.")
def b_not_squared(alpha: float, b: Array) -> Array:
    return alpha * b


@equivalent_penalties.mistake(
    "The wrong way round. A feature divided by b needs a larger coefficient, which costs more."
)
def price_inverted(alpha: float, b: Array) -> Array:
    return alpha / b**2


@exercise(
    solution=penalties.ridge,
    rules_out=NUMPY_ONLY,
    takeaway="The same α goes on every diagonal entry, whatever that entry's size. That is how units get in.",
    hints=[
        "Subtract each column's mean from `X`, and the mean from `y`. That takes the intercept out of the problem.",
        "With the centred data, the matrix is `X_c.T @ X_c + alpha * np.eye(d)` and the right side `X_c.T @ y_c`.",
        "The line passes through the means: intercept = mean of y − (column means of the original X) @ coef.",
    ],
)
def ridge(rng: Rng) -> Cases:
    yield {"X": np.array([[1.0], [3.0]]), "y": np.array([10.0, 14.0]), "alpha": 2.0}
    for alpha in (0.0, round(rng.uniform(2, 30), 1)):
        X, y = make_t1_regression(30, random_state=rng)
        yield {"X": X * [1, 10, 0.1] + [5, -20, 1], "y": y, "alpha": alpha}
    yield {"X": np.array([[-5.0], [-2.0], [-3.0]]), "y": np.array([-9.0, -1.0, -2.0]), "alpha": 0.5}
    yield {"X": whole_numbers(rng, 6, 2), "y": whole_numbers(rng, 6), "alpha": 2.5}
    yield {"X": whole_numbers(rng, 7, 4), "y": whole_numbers(rng, 7), "alpha": 30}


@ridge.cases_added_in(2)
def _more_features_than_rows(rng: Rng) -> Cases:
    X = np.column_stack([rng.normal(5, 3, (3, 4)).round(1), np.full(3, 2.0)])
    yield {"X": X, "y": rng.normal(0, 5, 3).round(1), "alpha": 1.5}


def _solve_with_ones(X: Array, y: Array, prices: Array) -> Model:
    D = np.column_stack([np.ones(len(X)), X])
    theta = np.linalg.solve(D.T @ D + np.diag(prices), D.T @ y)
    return theta[1:], theta[0]


@ridge.also_right
def with_a_free_column_of_ones(X: Array, y: Array, alpha: float) -> Model:
    return _solve_with_ones(X, y, np.r_[0, np.full(X.shape[1], alpha)])


@ridge.mistake("You penalized the intercept too. It is free: centre the data, or give it a price of 0.")
def intercept_penalized(X: Array, y: Array, alpha: float) -> Model:
    return _solve_with_ones(X, y, np.full(X.shape[1] + 1, alpha))


@ridge.mistake(
    "Your intercept is the mean of y, which suits the centred X. Subtract (means of X) @ coef, with the means "
    "that X had before you centred it."
)
def intercept_of_centred_data(X: Array, y: Array, alpha: float) -> Model:
    return with_a_free_column_of_ones(X, y, alpha)[0], y.mean()


@ridge.mistake("You used `X` and `y` as they are. Subtract their means before you solve.")
def ridge_not_centred(X: Array, y: Array, alpha: float) -> Model:
    coef = np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)
    return coef, y.mean() - X.mean(axis=0) @ coef


@ridge.mistake("You added α to every entry of the matrix. It belongs on the diagonal only: `alpha * np.eye(d)`.")
def alpha_everywhere(X: Array, y: Array, alpha: float) -> Model:
    centred = X - X.mean(axis=0)
    coef = np.linalg.solve(centred.T @ centred + alpha, centred.T @ y)
    return coef, y.mean() - X.mean(axis=0) @ coef


@ridge.mistake(
    "Your intercept is 0, which suits the centred data. It needs the means that `X` and `y` had before you centred "
    "them, so keep those."
)
def intercept_zero(X: Array, y: Array, alpha: float) -> Model:
    return with_a_free_column_of_ones(X, y, alpha)[0], 0.0


BEST_FEATURE_ADDS = 0.69


def _shrink_one(X: Array, feature: Any, divisor: float) -> Array:
    return np.where(np.arange(X.shape[1]) == feature, divisor, 1.0) * X.std(axis=0)


def _effects(X: Array, y: Array) -> Array:
    return np.linalg.lstsq(X - X.mean(axis=0), y, rcond=None)[0]


def _t1_with_fixed_effect(rng: Rng) -> tuple[Array, Array]:
    """What the best feature adds to the others is the same in every draw, and so is the divisor that drops it."""
    X, y = make_t1_regression(400, random_state=rng)
    others = X[:, 1:] - X[:, 1:].mean(axis=0)
    return X, y * (BEST_FEATURE_ADDS / np.cov(X[:, 0] / X[:, 0].std(), y - others @ _effects(others, y))[0, 1])


@exercise(
    intro=f"{terms.T1} Lasso *drops* a feature by giving it a coefficient of 0.",
    imports="""
        from sklearn.linear_model import Lasso, LinearRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler""",
    minutes=20,
    solution=lambda X, y: _shrink_one(X, penalties.most_useful(X, y), 1e4),
    takeaway="Which features lasso keeps depends on their units, unless you scale first.",
    hints=[
        "Two jobs: find the most useful feature, then make its coefficient too expensive. The others must stay cheap.",
        "Fit `LinearRegression` on the standardized X. The most useful feature has the largest `abs(coef_)`.",
        "Start from `b = X.std(axis=0)`, which keeps all three. Then make that one feature's divisor far larger.",
    ],
)
def lasso_drops_best(rng: Rng) -> Cases:
    for turn, (shift, sign) in enumerate(zip(rng.permutation(3), (1, -1, rng.choice([-1, 1])), strict=True)):
        X, y = _t1_with_fixed_effect(rng)
        X = X * np.roll(rng.uniform([20, 0.5, 0.005], [50, 2, 0.01]), turn) * [sign, 1, 1]
        yield {"X": np.roll(X, shift, axis=1), "y": y}


@lasso_drops_best.cases_added_in(2)
def _extreme_units_and_every_sign(rng: Rng) -> Cases:
    X, y = _t1_with_fixed_effect(rng)
    yield {"X": (X * [-1e5, -1e-3, -1e3])[:, rng.permutation(3)], "y": y}


@lasso_drops_best.judged_by
def _drops_only_the_best(result: Any, X: Array, y: Array) -> None:
    b = as_numbers(result, (3,))
    if (b <= 0).any():
        raise Wrong("Every divisor must be positive.")
    best, dropped = penalties.most_useful(X, y), np.flatnonzero(penalties.lasso(X / b, y, 0.01) == 0).tolist()
    if dropped == [best]:
        return
    names = " and ".join(f"`X[:, {j}]`" for j in dropped)
    reason = (
        f"The most useful feature is `X[:, {best}]`, and lasso drops {names or 'none'}. "
        f"After dividing, the standard deviations are {', '.join(f'{spread:.3g}' for spread in (X / b).std(axis=0))}."
    )
    spreads = (X / b).std(axis=0)
    if best in dropped:
        raise Wrong(reason, units_ignored if np.sum(b == 1) == 2 else others_dropped_too)
    # The feature that the answer singled out, if the other two are treated alike.
    for measure in (spreads, b):
        odd = [j for j in range(3) if np.isclose(*np.delete(measure, j)) and not np.allclose(measure, measure[j])]
        if odd:
            raise Wrong(
                reason, wrong_feature if odd != [best] else still_cheap if measure is spreads else units_ignored
            )
    raise Wrong(reason, None if dropped else still_cheap)


@lasso_drops_best.also_right
def by_leaving_each_out(X: Array, y: Array) -> Array:
    others = [np.delete(X - X.mean(axis=0), j, axis=1) for j in range(3)]
    losses = [np.var(y - rest @ _effects(rest, y)) for rest in others]
    return _shrink_one(X, np.argmax(losses), 1e6) / 100


@lasso_drops_best.mistake(
    "The best feature's spread is still large enough for a cheap coefficient. Its divisor has to be much larger."
)
def still_cheap(X: Array, y: Array) -> Array:
    return _shrink_one(X, np.abs(_effects(X, y) * X.std(axis=0)).argmax(), 1e-4)


@lasso_drops_best.mistake(
    "You singled out another feature than the most useful one. Compare the coefficients on standardized data, and by"
    " their absolute value."
)
def wrong_feature(X: Array, y: Array) -> Array:
    return _shrink_one(X, np.abs(_effects(X, y)).argmax(), 1e4)


@lasso_drops_best.mistake(
    "Another feature went with it, because its spread is small too. Give the others a spread near 1."
)
def others_dropped_too(X: Array, y: Array) -> Array:
    return X.std(axis=0) * 1e4


@lasso_drops_best.mistake(
    "Divisors of 1 leave the unknown units in place. Start from each column's standard deviation, and then enlarge one."
)
def units_ignored(X: Array, y: Array) -> Array:
    return np.where(np.arange(3) == np.abs(_effects(X, y) * X.std(axis=0)).argmax(), 1000, 1)


explain_penalties = Written(
    "explain_penalties",
    hints=[
        "Suppose that each metre adds 0.002 to the prediction. What is the coefficient in kilometres?",
        "Lasso weighs the error that a feature saves against a charge. Which of the two depends on the unit?",
        "What would you do to the features before the fit, so that the same effect always costs the same?",
    ],
)
