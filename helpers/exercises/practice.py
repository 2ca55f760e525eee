"""The exercises of 08_practice."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, exercise, given
from helpers.checking.compare import require_equal
from helpers.checking.drivers.practice import WatchedScaler, in_a_pipeline, with_the_rows_seen
from helpers.data import make_contaminated, make_t1
from helpers.exercises import terms
from helpers.exercises.awkward import TENTHS, whole_numbers
from helpers.reference import Array, comparison, practice, scalers


@exercise(
    imports="""
        from sklearn.model_selection import cross_val_score, train_test_split
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler""",
    solution=comparison.fold_scores,
    takeaway="Each fold's scaler saw that fold's training rows, and nothing else.",
    hints=[
        "The scaler has to be fitted once for each fold. `cross_val_score` refits whatever estimator you give it.",
        "So give it an estimator with the scaler inside, `make_pipeline(scaler, model)`, and the raw `X`.",
    ],
)
def honest_scores(rng: Rng) -> Cases:
    for n_splits in (3, 4):
        X, y = make_t1(120, random_state=rng)
        folds = KFold(n_splits, shuffle=True, random_state=int(rng.integers(1000)))
        yield {
            "scaler": WatchedScaler(),
            "model": KNeighborsClassifier(2 * n_splits - 1),
            "X": X * [1, 1, 100],
            "y": y,
            "folds": folds,
        }


honest_scores.driven_by(with_the_rows_seen)


@honest_scores.judged_by
def _fits_on_training_folds(result: Any, scaler: Any, model: Any, X: Array, y: Array, folds: KFold) -> None:
    training_sets = [X[train] for train, _ in folds.split(X)]
    seen = result["_seen"]
    if not seen:
        raise Wrong(
            "The scaler that you were given was never fitted (or was fitted in another process).",
            never_scaled,
        )
    for rows in seen:
        if not any(np.array_equal(rows, training) for training in training_sets):
            reason = f"The scaler was fitted on {len(rows)} rows that are not one fold's training rows."
            on_test = any(np.array_equal(rows, X[test]) for _, test in folds.split(X))
            raise Wrong(
                reason,
                scaled_before_splitting if len(rows) == len(X) else refitted_on_test if on_test else None,
            )
    require_equal(result["scores"], comparison.fold_scores(scaler, model, X, y, folds), "The array of scores")


@honest_scores.also_right
def with_a_loop(scaler: Any, model: Any, X: Array, y: Array, folds: KFold) -> list[float]:
    return [
        model.fit(scaler.fit_transform(X[train]), y[train]).score(scaler.transform(X[test]), y[test])
        for train, test in folds.split(X)
    ]


@honest_scores.mistake(
    "The leak is still there: the scaler saw every row before the split. Put it inside the pipeline."
)
def scaled_before_splitting(scaler: Any, model: Any, X: Array, y: Array, folds: KFold) -> Array:
    return cross_val_score(model, scaler.fit_transform(X), y, cv=folds)


@honest_scores.mistake("You fitted the scaler again on the test fold. Test rows get `transform` only.")
def refitted_on_test(scaler: Any, model: Any, X: Array, y: Array, folds: KFold) -> list[float]:
    return [
        model.fit(scaler.fit_transform(X[train]), y[train]).score(scaler.fit_transform(X[test]), y[test])
        for train, test in folds.split(X)
    ]


@honest_scores.mistake(
    "The `scaler` argument is not in the estimator that gets scored. Put that very scaler there, and leave out "
    "`n_jobs`."
)
def never_scaled(scaler: Any, model: Any, X: Array, y: Array, folds: KFold) -> Array:
    return cross_val_score(model, X, y, cv=folds)


@exercise(
    solution=scalers.share_outside,
    rules_out=NUMPY_ONLY,
    takeaway="Rounding apart, min-max fits the training rows into [0, 1]. Without `clip`, a new row need not fit.",
    hints=[
        "Rounding apart, a value leaves [0, 1] when it is below the training minimum or above the training maximum.",
        "Join the two comparisons with `|`, each in brackets. The mean of the result with `axis=0` is the share.",
    ],
)
def share_outside(rng: Rng) -> Cases:
    yield {"X_train": np.array([[2.0], [6.0]]), "X_test": np.array([[1.0], [2.0], [5.0], [9.0]])}
    for columns in (3, 2):
        X = rng.normal(10, 4, (66, columns)).round()
        yield {"X_train": X[:6], "X_test": X[6:]}
    edges = np.array([[-0.5, -10.0], [0.25, -8.0]])
    yield {"X_train": edges, "X_test": np.vstack([edges, edges + 1e-7, edges - 1e-7, [[0, 0]]])}
    yield {"X_train": whole_numbers(rng, 3, 2), "X_test": whole_numbers(rng, 40, 2)}


@share_outside.also_right
def by_clipping(X_train: Array, X_test: Array) -> Array:
    return (np.clip(X_test, X_train.min(axis=0), X_train.max(axis=0)) != X_test).sum(axis=0) / len(X_test)


@share_outside.mistake("You counted only the values above the range. They can fall below it too.")
def upper_side_only(X_train: Array, X_test: Array) -> Array:
    return np.mean(X_test > X_train.max(axis=0), axis=0)


@share_outside.mistake("The training minimum and maximum land on 0 and 1, rounding apart, and that is inside.")
def ends_counted(X_train: Array, X_test: Array) -> Array:
    return np.mean((X_test <= X_train.min(axis=0)) | (X_test >= X_train.max(axis=0)), axis=0)


@share_outside.mistake(
    "No value ever counts as outside. That happens if the range comes from the test rows in place of `X_train`, or "
    "if a value has to be both below the range and above it."
)
def range_from_test(X_train: Array, X_test: Array) -> Array:
    return by_clipping(X_test, X_test)


@exercise(
    intro=(
        "A *sparse* table stores only the values that are not zero. The four scalers are `StandardScaler`, "
        "`MinMaxScaler`, `MaxAbsScaler` and `RobustScaler`."
    ),
    solution=practice.scale_sparse,
    rules_out=NUMPY_ONLY,
    takeaway="With a = 0, zeros stay zeros, and you touch only the values that are stored.",
    hints=[
        "Which scaler has a = 0? Its b is each column's largest absolute value.",
        "Loop over `zip(columns, values)` to find each column's largest `abs(value)`, in a dict or an array.",
        "If `b` is an array with one entry for each column, `values / b[columns]` divides each value by its own.",
    ],
)
def scale_sparse(rng: Rng) -> Cases:
    yield {"columns": np.array([0, 2, 0]), "values": np.array([2.0, 5.0, -8.0])}
    for shape in ((12, 4), (40, 9)):
        stored = sparse.coo_array(rng.normal(-1, 5, shape).round(2) * (rng.random(shape) < 0.3))
        yield {"columns": stored.col, "values": stored.data}
    yield {"columns": np.array([7, 1, 7, 1, 30]), "values": rng.uniform(0.01, 0.5, 5) * [1, -1, 1, -1, -1]}
    yield {"columns": np.array([3, 0, 3, 0, 3]), "values": np.array([2, 5, -rng.integers(8, 20), 7, 3])}


@scale_sparse.cases_added_in(2)
def _tiny_values_in_a_far_column(rng: Rng) -> Cases:
    yield {"columns": np.array([5000, 2, 5000]), "values": rng.uniform(1, 9, 3).round(2) * [1e-10, 1, -1e-10]}


@scale_sparse.also_right
def value_by_value(columns: Array, values: Array) -> list[float]:
    return [value / max(abs(values[columns == column])) for column, value in zip(columns, values, strict=True)]


@scale_sparse.mistake(
    "You centred the stored values, but the zeros that are not stored would have to move too. Keep a = 0."
)
def sparse_data_centred(columns: Array, values: Array) -> list[float]:
    own = (values[columns == column] for column in columns)
    return [(value - column.mean()) / (column.std() or 1) for value, column in zip(values, own, strict=True)]


@scale_sparse.mistake("You used one divisor for the whole table. Each column needs its own.")
def one_divisor(columns: Array, values: Array) -> Array:
    return values / np.abs(values).max()


@scale_sparse.mistake("You divided by the largest value. It is the largest absolute value that counts.")
def largest_signed_value(columns: Array, values: Array) -> Array:
    return values / np.array([values[columns == column].max() for column in columns])


@scale_sparse.mistake(
    "You divide by each column's last stored value, and not by its largest. An assignment to `b[columns]` keeps only "
    "the last value for a column that repeats."
)
def last_value_kept(columns: Array, values: Array) -> Array:
    b = np.zeros(columns.max() + 1)
    b[columns] = np.abs(values)
    return values / b[columns]


Prepare = Callable[[Array, Array], tuple[Array, Array]]


def _suspect(failure: str, kind: str, factor: float) -> Prepare:
    def prepare(X_train: Any, X_test: Any) -> tuple[Array, Array]:
        train, test = np.asarray(X_train, dtype=float), np.asarray(X_test, dtype=float)
        if train.ndim != 2 or test.ndim != 2:
            raise ValueError("prepare takes two tables of shape (rows, features)")
        Z_train, Z_test = practice.faulty_scaling(train, test, failure, kind)
        return Z_train * factor, Z_test * factor

    prepare.__doc__ = f"{kind} scaling times {factor:g}, whose failure is {failure!r}"
    return given(prepare)


@exercise(
    imports="from sklearn.preprocessing import MinMaxScaler, StandardScaler",
    minutes=25,
    solution=practice.name_failure,
    takeaway="Those three probes are a good start for testing a scaler of your own. Try a column of 0.1s too.",
    hints=[
        "Make up a small training table with varied values. Then run one experiment for each failure.",
        "Leak: call `prepare` twice with the same training rows and wildly different test rows. Does `Z_train` change?",
        "Refit: pass the training rows shifted by 100 as the test rows. If they come out equal to `Z_train`, "
        "the shift was scaled away. Zero: pass a constant column and look at `np.isfinite`.",
    ],
)
def name_failure(rng: Rng) -> Cases:
    suspects = [(failure, kind) for failure in ("none", "leak", "refit", "zero") for kind in ("standard", "minmax")]
    # Shuffled, so that counting the calls tells nothing.
    for index in rng.permutation(2 * len(suspects)):
        factor = round(rng.uniform(1.5, 3) if index % 2 else rng.uniform(0.3, 0.7), 2)
        failure, kind = suspects[index // 2]
        yield {"prepare": _suspect(failure, kind, factor)}


@name_failure.cases_added_in(2)
def _any_multiplier(rng: Rng) -> Cases:
    for index in rng.permutation(8):
        failure, factor = ("none", "leak", "refit", "zero")[index // 2], (-1000, 0.001)[index % 2]
        yield {"prepare": _suspect(failure, "standard" if index % 3 else "minmax", factor)}


_PROBE = np.array([[1.0], [2.0], [7.0]])


@name_failure.also_right
def with_a_shared_row(prepare: Prepare) -> str:
    if np.isnan(prepare(np.ones((3, 1)), np.ones((3, 1)))[0]).any():
        return "zero"
    Z_train, Z_test = prepare(_PROBE, np.array([[2.0], [500.0], [900.0]]))
    if not np.isclose(Z_train[1, 0], Z_test[0, 0]):
        return "refit"
    return "none" if np.allclose(Z_train, prepare(_PROBE, _PROBE)[0]) else "leak"


@name_failure.mistake(
    "Your probe misses the leak. Move the test rows far beyond the training range, and see if `Z_train` changes."
)
def leak_missed(prepare: Prepare) -> str:
    return with_a_shared_row(prepare).replace("leak", "none")


@name_failure.mistake("A leak into min-max scaling shows only when the test rows go beyond the training range.")
def min_max_leak_missed(prepare: Prepare) -> str:
    unmoved = np.allclose(prepare(_PROBE, _PROBE + [[1], [0], [-1]])[0], prepare(_PROBE, _PROBE)[0])
    return leak_missed(prepare) if unmoved else with_a_shared_row(prepare)


@name_failure.mistake("Your probe misses the refit. Use test rows whose centre is far from that of the training rows.")
def refit_missed(prepare: Prepare) -> str:
    return with_a_shared_row(prepare).replace("refit", "none")


@name_failure.mistake(
    "Your probe misses the division by zero. Pass a constant column and look for NaN with `np.isnan`: 0/0 raises no"
    " error, and is not infinity."
)
def zero_missed(prepare: Prepare) -> str:
    return with_a_shared_row(prepare).replace("zero", "none")


@exercise(
    intro=(
        f"{terms.SCALING} In a pipeline it is a class: `fit` stores the constants on `self`, under names that "
        "end in an underscore, and returns `self`. `np.nanmean`, `np.nanmin` and `np.nanmax` skip NaN. Beware that "
        "rounding can leave a constant column with a spread that is not quite zero."
    ),
    imports="""
        from sklearn.base import BaseEstimator, TransformerMixin
        from sklearn.preprocessing import StandardScaler""",
    minutes=25,
    solution=practice.MeanDeviationScaler,
    rules_out=("sklearn.preprocessing",),
    takeaway="A fifth scaler: new constants, the same map. It goes into a pipeline as the other four do.",
    hints=[
        "`fit` stores a and b on `self`, under names that end in an underscore, and ends with `return self`. "
        "`transform` only uses them.",
        "`np.nanmean(X, axis=0)` skips the missing values. Use it twice: for a, and for the mean of `np.abs(X - a)`.",
        "A column is constant if its `np.nanmin` equals its `np.nanmax`: use that in `np.where`. Do not test `b == 0`, "
        "since rounding can leave b just above 0. NaN passes through `transform` by itself.",
    ],
)
def MeanDeviationScaler(rng: Rng) -> Cases:
    yield {"X_train": np.array([[1.0], [2.0], [6.0]]), "X_test": np.array([[7.0], [3.0]])}
    plain, constant, gappy = rng.normal([-10, 10, 10], [1, 5, 40], (3, 8, 3)).round(1)
    constant[:6, 1] = rng.integers(2, 9)
    gappy[[1, 4, 7], [0, 2, 1]] = np.nan
    for X in (plain, constant, gappy):
        yield {"X_train": X[:6], "X_test": X[6:]}
    yield {"X_train": np.column_stack([TENTHS, rng.normal(0, 0.01, 7)]), "X_test": np.array([[0.2, 0.0], [0.1, 0.03]])}
    yield {"X_train": np.array([[1e-7], [2e-7], [6e-7]]), "X_test": np.array([[7e-7]])}  # tiny, but not constant
    yield {"X_train": np.array([[np.nan], [-4.0], [-4.0]]), "X_test": np.array([[6.0], [np.nan]])}
    yield {"X_train": whole_numbers(rng, 7, 2), "X_test": whole_numbers(rng, 2, 2)}


@MeanDeviationScaler.cases_added_in(2)
def _fitted_twice_and_barely_varying(rng: Rng) -> Cases:
    X_train, X_test, other = rng.normal([[[10]], [[10]], [[-40]]], [1, 5], (3, 4, 2)).round(1)
    yield {"X_train": X_train, "X_test": X_test, "fitted_earlier_on": other}
    yield {"X_train": X_train, "X_test": X_test, "fitted_earlier_on": None, "another_scaler_fitted_on": other}
    yield {"X_train": np.array([[1000.001], [1000.002], [1000.006]]), "X_test": np.array([[1000.007]])}


MeanDeviationScaler.driven_by(in_a_pipeline)


@MeanDeviationScaler.also_right
class WithMasks(TransformerMixin, BaseEstimator):
    def fit(self, X: Array, y: Any = None) -> Self:
        known = np.ma.masked_invalid(X)
        self.centre_ = known.mean(axis=0).filled()
        self.width_ = np.where(known.ptp(axis=0).filled() == 0, 1, abs(known - self.centre_).mean(axis=0).filled())
        return self

    def transform(self, X: Array) -> Array:
        return (X - self.centre_) / self.width_


@MeanDeviationScaler.mistake(
    "`transform` works out a and b again from the rows it is given. It must use those from `fit`."
)
class RefitsInTransform(WithMasks):
    def transform(self, X: Array) -> Array:
        return WithMasks().fit(X).transform(X)


@MeanDeviationScaler.mistake("A constant column was divided by zero. Use b = 1 there.")
class DividesByZero(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Self:
        self.centre_ = np.nanmean(X, axis=0)
        self.width_ = np.nanmean(np.abs(X - self.centre_), axis=0)
        return self


@MeanDeviationScaler.mistake(
    "A constant column slips past your test for b = 0. The mean of seven times 0.1 is off by a rounding error, so b "
    "comes out near 1e-17, and dividing by it gives huge values. Ask whether the column's values are all equal."
)
class TrustsAnExactZero(DividesByZero):
    def fit(self, X: Array, y: Any = None) -> Self:
        super().fit(X)
        self.width_[self.width_ == 0] = 1
        return self


@MeanDeviationScaler.mistake("Your b is the standard deviation. This scaler's b is the mean of |x − a|.")
class UsesStandardDeviation(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Self:
        super().fit(X)
        self.width_ = np.where(np.nanmin(X, axis=0) == np.nanmax(X, axis=0), 1, np.nanstd(X, axis=0))
        return self


@MeanDeviationScaler.mistake("One missing value turned its whole column into NaN. Skip it in `fit`, with `np.nanmean`.")
class SpreadsNan(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Self:
        super().fit(X)
        self.centre_ = X.mean(axis=0)
        return self


@MeanDeviationScaler.mistake("A pipeline calls `fit(X).transform(X)`, so `fit` has to hand the scaler back.")
class FitReturnsNothing(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Any:
        super().fit(X)


@MeanDeviationScaler.mistake(
    "A second `fit` leaves the constants of the first in place. Each `fit` has to work out a and b afresh."
)
class KeepsItsFirstFit(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Self:
        return self if hasattr(self, "centre_") else super().fit(X)


@MeanDeviationScaler.mistake(
    "Fitting one of your scalers changes another: they share their constants, through the class or a global. "
    "In `fit`, assign new values to attributes of `self`."
)
class SharesItsConstants(WithMasks):
    shared: ClassVar[dict[str, WithMasks]] = {}

    def fit(self, X: Array, y: Any = None) -> Self:
        self.shared["latest"] = WithMasks().fit(X)
        return super().fit(X)

    def transform(self, X: Array) -> Array:
        return self.shared["latest"].transform(X)


@MeanDeviationScaler.mistake("Your b counts each gap as a row. Average |x − a| over the values that are there.")
class CountsTheGaps(WithMasks):
    def fit(self, X: Array, y: Any = None) -> Self:
        super().fit(X)
        varies = np.nanmin(X, axis=0) < np.nanmax(X, axis=0)
        self.width_ = np.where(varies, np.nansum(np.abs(X - self.centre_), axis=0) / len(X), 1)
        return self


@exercise(
    intro="A matrix's *condition number* is its largest eigenvalue divided by its smallest.",
    imports="""
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler""",
    minutes=20,
    solution=practice.three_panels,
    takeaway="Standard and robust come close in A and C, and B tells them apart. Min-max pays in C: its spreads "
    "are small beside its means, and beside the intercept's column of ones.",
    hints=[
        "Take the panels one by one. For A, `make_pipeline(scaler, KNeighborsClassifier(15))` has `fit` and `score`.",
        "For B, fit the scaler on all of `x.reshape(-1, 1)`, outliers included, and only then pick out `~is_outlier`.",
        "For C, put a column of ones in front of the scaled `X_train` to make D. Then κ is `np.linalg.cond(D.T @ D)`.",
    ],
)
def three_panels(rng: Rng) -> Cases:
    for scaler in (RobustScaler(), StandardScaler(), MinMaxScaler()):
        X, y = make_t1(400, random_state=rng)
        X[:, 2] *= 100
        x, is_outlier = make_contaminated(1000, random_state=rng)
        order = rng.permutation(len(x))
        x, is_outlier = x[order], is_outlier[order]
        split = {"X_train": X[:200], "y_train": y[:200], "X_test": X[200:], "y_test": y[200:]}
        yield {"scaler": scaler, **split, "x": x, "is_outlier": is_outlier}


@three_panels.also_right
def step_by_step(
    scaler: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array, x: Array, is_outlier: Array
) -> tuple[float, ...]:
    Z = scaler.fit_transform(X_train)
    accuracy = KNeighborsClassifier(15).fit(Z, y_train).score(scaler.transform(X_test), y_test)
    D = np.insert(Z, 0, 1, axis=1)
    return accuracy, scaler.fit_transform(x[:, None])[~is_outlier].std(), np.linalg.cond(D.T @ D)


@three_panels.mistake("In panel B you fitted the scaler on the inliers alone. In real life it sees the outliers too.")
def fitted_on_inliers(scaler: Any, *data: Array) -> tuple[float, ...]:
    *split, x, is_outlier = data
    return step_by_step(scaler, *split, x[~is_outlier], is_outlier[~is_outlier])  # type: ignore[call-arg]


@three_panels.mistake("In panel B you measured the spread of all the values. Measure the inliers only.")
def spread_of_everything(scaler: Any, *data: Array) -> tuple[float, ...]:
    return step_by_step(scaler, *data[:-1], np.zeros_like(data[-1]))  # type: ignore[call-arg]


@three_panels.mistake("In panel C you took the condition number of D. The Hessian's is its square.")
def condition_not_squared(scaler: Any, *data: Array) -> tuple[float, ...]:
    accuracy, spread, kappa = step_by_step(scaler, *data)
    return accuracy, spread, kappa**0.5


@three_panels.mistake("In panel A you used the default of 5 neighbours. The exercise asks for 15.")
def five_neighbours(scaler: Any, *data: Array) -> tuple[float, ...]:
    X_train, y_train, X_test, y_test = data[:4]
    model = KNeighborsClassifier().fit(scaler.fit_transform(X_train), y_train)
    return model.score(scaler.transform(X_test), y_test), *step_by_step(scaler, *data)[1:]


@three_panels.mistake("In panel C you left out the column of ones.")
def panel_c_without_ones(scaler: Any, *data: Array) -> tuple[float, ...]:
    return *step_by_step(scaler, *data)[:2], np.linalg.cond(scaler.fit_transform(data[0])) ** 2


@three_panels.mistake("In panel C you built D from the raw `X_train`. Scale it first.")
def panel_c_not_scaled(scaler: Any, *data: Array) -> tuple[float, ...]:
    return *step_by_step(scaler, *data)[:2], np.linalg.cond(np.insert(data[0], 0, 1, axis=1)) ** 2


@three_panels.mistake("In panel A you fitted the scaler again on the test rows. They get `transform` only.")
def refitted_for_panel_a(scaler: Any, *data: Array) -> tuple[float, ...]:
    X_train, y_train, X_test, y_test = data[:4]
    model = KNeighborsClassifier(15).fit(scaler.fit_transform(X_train), y_train)
    return model.score(scaler.fit_transform(X_test), y_test), *step_by_step(scaler, *data)[1:]


explain_practice = Written(
    "explain_practice",
    hints=[
        "Take the value 30 in a batch that runs from 0 to 40, and in one from 30 to 90. What does the model see?",
        "Which a and b did the model learn with? Which method of a scaler uses them without learning new ones?",
        "With those constants, a record high arrives. What does it become? Name two choices, and what each costs.",
    ],
)
