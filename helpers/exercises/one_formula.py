"""The exercises of 01_one_formula."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, exercise, given
from helpers.exercises import terms
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, scalers

Pair = tuple[Array, Array]
Transform = Callable[[Array], Array]


def _table(rng: Rng, rows: int, columns: int) -> Array:
    """Columns on different scales. The first is mostly negative."""
    X = rng.normal(rng.uniform(-5, 20, columns), rng.uniform(2, 30, columns), (rows, columns))
    X[:, 0] -= 80
    return X.round(3)


@exercise(
    intro=terms.SCALING,
    solution=scalers.constants,
    rules_out=NUMPY_ONLY,
    takeaway="You have just written `fit` for all four scalers.",
    hints=[
        "Handle one `kind` at a time. Every statistic is one number per column, so each needs `axis=0`.",
        "`np.percentile(X, 75, axis=0)` is the upper quartile. Max-abs needs a centre too: an array of zeros.",
        "For max-abs, take `np.abs` first and the maximum second: the value furthest from 0 may be negative.",
    ],
)
def scaler_constants(rng: Rng) -> Cases:
    example = np.array([[1.0, -8.0], [2.0, 0.0], [6.0, 2.0]])
    for X in (
        example,
        _table(rng, 8, 3),
        _table(rng, 11, 2),
        np.vstack([_table(rng, 5, 1) / 500, [0]]),
        whole_numbers(rng, 6, 3),
    ):
        for kind in ("minmax", "standard", "maxabs", "robust"):
            yield {"X": X, "kind": kind}


@scaler_constants.cases_added_in(2)
def _wide_and_nearly_constant(rng: Rng) -> Cases:
    X = _table(rng, 3, 4) * [1, 1, 1, 1e-7]
    for kind in scalers.SCALER_NAMES:
        yield {"X": X, "kind": kind}


@scaler_constants.also_right
def from_quantiles(X: Array, kind: str) -> Pair:
    least, low, middle, high, most = np.quantile(X, [0, 0.25, 0.5, 0.75, 1], axis=0)
    mean = X.sum(axis=0) / len(X)
    return {
        "standard": (mean, np.sqrt(((X - mean) ** 2).sum(axis=0) / len(X))),
        "minmax": (least, most - least),
        "maxabs": (0 * mean, np.maximum(-least, most)),
        "robust": (middle, high - low),
    }[kind]


@scaler_constants.mistake("You divided by n − 1 (`ddof=1`). `StandardScaler` divides by n, which is NumPy's default.")
def sample_deviation(X: Array, kind: str) -> Pair:
    return (X.mean(axis=0), X.std(axis=0, ddof=1)) if kind == "standard" else from_quantiles(X, kind)


@scaler_constants.mistake("You summarized each row. A feature is a column, so use `axis=0`.")
def along_rows(X: Array, kind: str) -> Pair:
    return from_quantiles(X.T, kind)


@scaler_constants.mistake("You pooled the whole table. Each column needs its own constants: pass `axis=0`.")
def whole_table(X: Array, kind: str) -> Pair:
    return from_quantiles(X.ravel(), kind)


@scaler_constants.mistake("That is the variance, which is in squared units. The scale is its square root.")
def variance_for_deviation(X: Array, kind: str) -> Pair:
    return (X.mean(axis=0), X.var(axis=0)) if kind == "standard" else from_quantiles(X, kind)


@scaler_constants.mistake("You took the maximum, but the value furthest from 0 can be negative. Take `np.abs` first.")
def max_for_max_abs(X: Array, kind: str) -> Pair:
    return (np.zeros(X.shape[1]), X.max(axis=0)) if kind == "maxabs" else from_quantiles(X, kind)


@scaler_constants.mistake("`np.percentile` takes 25 and 75. It is `np.quantile` that takes 0.25 and 0.75.")
def fractions_for_percentages(X: Array, kind: str) -> Pair:
    low, high = np.percentile(X, [0.25, 0.75], axis=0)
    return (np.median(X, axis=0), high - low) if kind == "robust" else from_quantiles(X, kind)


@scaler_constants.mistake("Max-abs needs a centre for each column too: `np.zeros(X.shape[1])`.")
def single_zero(X: Array, kind: str) -> tuple[Any, Array]:
    a, b = from_quantiles(X, kind)
    return (0 if kind == "maxabs" else a), b


@scaler_constants.mistake("Min-max divides by the range, maximum minus minimum, and not by the maximum.")
def max_for_range(X: Array, kind: str) -> Pair:
    return (X.min(axis=0), X.max(axis=0)) if kind == "minmax" else from_quantiles(X, kind)


@exercise(
    solution=scalers.scale,
    rules_out=NUMPY_ONLY,
    takeaway="New rows get the old constants, so a value means the same in training and in use.",
    hints=[
        "There are two tables here. One supplies a and b, and the other is transformed.",
        "Take the mean and the standard deviation of `X_train` with `axis=0`, then use them on `X_test`.",
    ],
)
def standardize_test(rng: Rng) -> Cases:
    yield {"X_train": np.array([[10.0], [30.0]]), "X_test": np.array([[20.0], [50.0]])}
    yield {"X_train": _table(rng, 9, 3), "X_test": _table(rng, 4, 3)}
    yield {"X_train": _table(rng, 6, 2), "X_test": _table(rng, 1, 2)}
    yield {"X_train": _table(rng, 3, 3) / 100, "X_test": _table(rng, 3, 3) / 100}
    yield {"X_train": whole_numbers(rng, 5, 2), "X_test": whole_numbers(rng, 3, 2)}


@standardize_test.cases_added_in(2)
def _nearly_constant_with_far_rows(rng: Rng) -> Cases:
    X = _table(rng, 3, 4) * [1, 1, 1, 1e-10]
    yield {"X_train": X, "X_test": np.outer([1000, -1000], np.ptp(X, axis=0))}


@standardize_test.also_right
def column_by_column(X_train: Array, X_test: Array) -> Array:
    return np.transpose([(new - old.mean()) / old.std() for old, new in zip(X_train.T, X_test.T, strict=True)])


@standardize_test.mistake("You took a and b from the test rows. They must come from `X_train`.")
def fitted_on_test(X_train: Array, X_test: Array) -> Array:
    return column_by_column(X_test, X_test)


@standardize_test.mistake("You took a and b from both tables together. The test rows get no say.")
def fitted_on_both(X_train: Array, X_test: Array) -> Array:
    return column_by_column(np.vstack([X_train, X_test]), X_test)


@standardize_test.mistake("You pooled all the columns. Each needs its own mean and deviation: pass `axis=0`.")
def columns_pooled(X_train: Array, X_test: Array) -> Array:
    return (X_test - X_train.mean()) / X_train.std()


@standardize_test.mistake(
    "That is min-max scaling. To standardize, subtract the mean and divide by the standard deviation."
)
def min_max_scaled(X_train: Array, X_test: Array) -> Array:
    return (X_test - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


@standardize_test.mistake("You divided by the variance. Divide by its square root, the standard deviation.")
def divided_by_variance(X_train: Array, X_test: Array) -> Array:
    return (X_test - X_train.mean(axis=0)) / X_train.var(axis=0)


@exercise(
    intro=terms.SCALING,
    solution=scalers.invert,
    rules_out=NUMPY_ONLY,
    takeaway="Scaling can be undone, rounding error apart, so it neither adds information nor loses any.",
    hints=["Solve z = (x − a)/b for x.", "Undo the last step first: the division, and then the subtraction."],
)
def unscale(rng: Rng) -> Cases:
    yield {"Z": np.array([[0.0], [3.0]]), "a": np.array([20.0]), "b": np.array([10.0])}
    for rows, columns in ((5, 3), (2, 2)):
        Z = rng.normal(size=(rows, columns))
        yield {"Z": Z, "a": rng.uniform(-9, 9, columns), "b": rng.uniform(2, 9, columns)}
    yield {"Z": rng.normal(size=(1, 3)), "a": rng.uniform(-9, 9, 3), "b": rng.uniform(0.1, 0.9, 3)}
    yield {"Z": rng.normal(size=(3, 2)), "a": np.array([20, -3]), "b": np.array([10, 3])}
    yield {"Z": whole_numbers(rng, 4, 2), "a": np.array([0.5, -3.2]), "b": np.array([1.7, 0.3])}


@unscale.also_right
def as_another_scaling(Z: Array, a: Array, b: Array) -> Array:
    return (Z - (-a / b)) / (1 / b)


@unscale.mistake("You added `a` before multiplying. Undo the steps in reverse order: multiply by `b` first.")
def undone_in_same_order(Z: Array, a: Array, b: Array) -> Array:
    return (Z + a) * b


@unscale.mistake("That scales a second time. Solve z = (x − a)/b for x instead.")
def scaled_again(Z: Array, a: Array, b: Array) -> Array:
    return (Z - a) / b


def _black_box(description: str, function: Transform) -> Transform:
    def transform(X: Any) -> Array:
        X = np.asarray(X, dtype=float)
        if X.ndim != 2:
            raise ValueError(f"transform takes a table of shape (rows, features), not shape {X.shape}")
        return function(X)

    transform.__doc__ = description
    return given(transform)


def _scaler(a: Array, b: Array) -> Transform:
    return _black_box(f"a scaler with a = {a}, b = {b}", lambda X: scalers.apply(X, a, b))


@exercise(
    intro=terms.SCALING,
    solution=scalers.recover_constants,
    rules_out=NUMPY_ONLY,
    takeaway="Short of clipping and rounding, two rows tell you a and b, because two points fix a line.",
    hints=[
        "You choose what goes in. What does (x − a)/b give for x = 0? And for x = 1?",
        "Send in `np.zeros((1, n_features))` and `np.ones((1, n_features))`. The outputs differ by 1/b.",
        "Once you have b, the output for x = 0, which is −a/b, gives a. Take row `[0]` of each output.",
    ],
)
def recover_constants(rng: Rng) -> Cases:
    yield {"transform": _scaler(np.array([20.0]), np.array([10.0])), "n_features": 1}
    for n in (3, 2):
        yield {
            "transform": _scaler(rng.uniform(-50, 50, n).round(2), rng.uniform(2, 30, n).round(2)),
            "n_features": n,
        }
    yield {"transform": _scaler(np.array([0.0, -4.0]), np.array([0.25, 3.0])), "n_features": 2}


@recover_constants.cases_added_in(2)
def _many_features_far_from_zero(rng: Rng) -> Cases:
    a, b = rng.uniform(-1e4, 1e4, 7).round(), np.array([0.001, 0.1, 1, 7, 30, 400, 5000])
    yield {"transform": _scaler(a, b), "n_features": 7}


@recover_constants.also_right
def fit_a_line(transform: Transform, n_features: int) -> Pair:
    x = np.arange(5.0)
    b, a = np.transpose([np.polyfit(z, x, 1) for z in transform(np.outer(x, np.ones(n_features))).T])
    return a, b


@recover_constants.mistake(
    "You returned the line's slope, which is 1/b. `MinMaxScaler.scale_` sets the same trap: it holds 1/b."
)
def slope_for_scale(transform: Transform, n_features: int) -> Pair:
    a, b = fit_a_line(transform, n_features)
    return a, 1 / b


@recover_constants.mistake("The output for x = 0 is −a/b, not a. Multiply it by −b.")
def intercept_for_centre(transform: Transform, n_features: int) -> Pair:
    a, b = fit_a_line(transform, n_features)
    return -a / b, b


@recover_constants.mistake("The output for x = 0 is −a/b. You mended its sign, but it still has to be multiplied by b.")
def centre_in_scaled_units(transform: Transform, n_features: int) -> Pair:
    a, b = fit_a_line(transform, n_features)
    return a / b, b


@recover_constants.mistake("Your `a` has the wrong sign. The output for x = 0 is −a/b, with a minus.")
def centre_negated(transform: Transform, n_features: int) -> Pair:
    a, b = fit_a_line(transform, n_features)
    return -a, b


@exercise(
    solution=scalers.is_increasing_affine,
    rules_out=NUMPY_ONLY,
    takeaway="One rising straight line per feature: everything in this course follows from that.",
    hints=[
        "Treat each column alone. Plotted against `X[:, j]`, the values `Z[:, j]` must lie on a rising line.",
        "One way: the rows with the least and the greatest x fix a line. Is its slope positive, and is every "
        "other row on it (`np.allclose`)?",
        "A shorter way: standardizing wipes out any a and any positive b. Standardize both tables and compare.",
    ],
)
def is_scaling(rng: Rng) -> Cases:
    yield {"X": np.array([[1.0], [2.0], [4.0]]), "Z": np.array([[10.0], [20.0], [40.0]])}
    yield {"X": np.array([[1.0], [2.0], [4.0]]), "Z": np.array([[0.0], [1.0], [2.0]])}
    X = np.column_stack([rng.permutation(np.geomspace(1, 30, 8)) for _ in range(3)]) * rng.uniform(1, 5, 3)
    scaled = scalers.scale(X)
    outputs = [
        *(scalers.scale(X, kind=kind) for kind in scalers.SCALER_NAMES),
        X / np.linalg.norm(X, axis=1, keepdims=True),
        np.linalg.svd(scaled, full_matrices=False)[0],
        np.log(X),
        scaled * [1, -1, 1],
        np.column_stack([scaled[:, :2], np.sqrt(X[:, 2])]),
        X**1.1,
        X**1.005,
        -scaled,
        scaled * [-1, 1, 1],
        scaled[:, ::-1],
    ]
    for index in rng.permutation(len(outputs)):
        yield {"X": X, "Z": outputs[index]}
    tied = np.array([[3.0, 0.0], [3.0, 0.0], [-2.0, 5.0], [8.0, 1.0], [4.0, 9.0], [3.0, 0.0]])
    yield {"X": tied, "Z": (tied - rng.uniform(1, 9, 2)) / [0.3, 70]}
    for row in (1, 4):
        yield {"X": tied, "Z": tied + 0.5 * (np.arange(6) == row)[:, None] * [0, 1]}
    centred = np.arange(-2.0, 3.0)[:, None]
    yield {"X": centred, "Z": centred**3}
    yield {"X": centred - 9, "Z": centred}
    yield {"X": np.array([[1.0], [2.0], [3.0]]), "Z": np.array([[0.1], [0.2], [0.3]])}
    # No two rows differ in every column.
    yield {"X": np.eye(4), "Z": np.eye(4) * [2, 3, 5, 7] - 1}
    whole = whole_numbers(rng, 6, 2)
    yield {"X": whole, "Z": (whole - 3) / 7}
    yield {"X": 3 * whole + 1, "Z": whole}
    yield {"X": whole, "Z": whole**3}


@is_scaling.cases_added_in(2)
def _steep_flat_and_two_rows(rng: Rng) -> Cases:
    X = rng.permutation(np.geomspace([1, 2], [30, 90], 6)).round(1)
    yield {"X": X, "Z": X / [1e-6, 1e7]}
    yield {"X": X[:2], "Z": (X[:2] - 3) / 7}
    yield {"X": X[:2], "Z": X[:2] * [1, -1]}


def _correlations(X: Array, Z: Array) -> Array:
    return np.array([np.corrcoef(x, z)[0, 1] for x, z in zip(X.T, Z.T, strict=True)])


@is_scaling.also_right
def perfectly_correlated(X: Array, Z: Array) -> np.bool_:
    return np.all(_correlations(X, Z) > 1 - 1e-9)


@is_scaling.mistake("You tested only that the order is kept. A logarithm keeps it too, but its graph is curved.")
def order_only(X: Array, Z: Array) -> bool:
    return np.array_equal(X.argsort(axis=0, kind="stable"), Z.argsort(axis=0, kind="stable"))


@is_scaling.mistake("You accepted a falling line. A scaler has b > 0, so its line must rise.")
def any_slope(X: Array, Z: Array) -> bool:
    return bool(np.all(np.abs(_correlations(X, Z)) > 1 - 1e-9))


@is_scaling.mistake("You looked at the first column only. Every column has to pass.")
def first_column_only(X: Array, Z: Array) -> bool:
    return bool(_correlations(X, Z)[0] > 1 - 1e-9)


@is_scaling.mistake("Nearly straight is not straight. A gentle curve passes your test, so allow only rounding error.")
def nearly_straight(X: Array, Z: Array) -> bool:
    return bool(np.all(_correlations(X, Z) > 0.99))


@is_scaling.mistake("You allow a scale but no shift. With a ≠ 0, z is not a fixed multiple of x.")
def shift_not_allowed(X: Array, Z: Array) -> bool:
    return bool(np.allclose(Z / X, Z[0] / X[0]) and (Z[0] / X[0] > 0).all())


@is_scaling.mistake(
    "You accept only standardization. Any a and any positive b make a scaling, so treat `Z` as you treat `X`."
)
def standardized_only(X: Array, Z: Array) -> bool:
    return np.allclose(Z, (X - X.mean(axis=0)) / X.std(axis=0))


explain_one_formula = Written(
    "explain_one_formula",
    hints=[
        "Write the first step as (x − a)/b, and put that into the second, (z − c)/d. Tidy it. What form has it?",
        "What mean and standard deviation must come out of the last step? How many maps of that form give both?",
        "Try it on five numbers, with and without the first scaler. Does the result still run from 0 to 1?",
    ],
)
