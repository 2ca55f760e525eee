"""The reference mathematics and the data, against scikit-learn and SciPy."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx
from scipy import sparse, stats
from scipy.spatial.distance import pdist
from sklearn import preprocessing
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from helpers import data
from helpers.reference import comparison, distances, gradients, outliers, penalties, practice, scalers, shape, trees

every_kind = pytest.mark.parametrize("kind", scalers.SCALER_NAMES)
generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@st.composite
def awkward_tables(draw):
    """Few distinct values make ties and constant columns. One row, gaps and extreme scales all occur."""
    rows, columns = draw(st.integers(1, 12)), draw(st.integers(1, 4))
    X = draw(arrays(float, (rows, columns), elements=st.integers(-6, 6).map(float) | st.just(np.nan)))
    X[0] = np.nan_to_num(X[0])
    return X * draw(arrays(float, columns, elements=st.sampled_from([1e-100, 1e-20, 1e-9, 0.1, 1, 1e9, 1e100])))


@every_kind
@given(X=awkward_tables())
def test_each_scaler_is_the_one_map(kind, X):
    with warnings.catch_warnings(action="ignore"):
        scaler = comparison.scaler_choices()[kind].fit(X)
    a, b = scalers.constants(X, kind)
    assert b == approx(1 / scaler.scale_ if kind == "minmax" else scaler.scale_, rel=1e-9, abs=0)
    rounding = 1e-12 * np.nanmax(np.abs(X), axis=0)
    for rows in (X, 2 * X):
        Z = scalers.apply(rows, a, b)
        assert np.allclose(Z, scaler.transform(rows), rtol=1e-9, atol=rounding / b, equal_nan=True)
        assert np.allclose(scalers.invert(Z, a, b), rows, rtol=0, atol=rounding, equal_nan=True)


def test_an_unknown_kind_is_named():
    with pytest.raises(ValueError, match="'min-max'"):
        scalers.constants([[1.0]], "min-max")


@every_kind
@given(rng=generators)
def test_a_fitted_scaler_gives_up_its_constants(kind, rng):
    X = rng.normal(5, [1, 30], (9, 2))
    scaler = comparison.scaler_choices()[kind].fit(X)
    assert np.allclose(scalers.recover_constants(scaler.transform, 2), scalers.constants(X, kind))
    assert scalers.is_increasing_affine(X, scaler.transform(X))
    assert not scalers.is_increasing_affine(X, preprocessing.normalize(X))


@given(rng=generators, k=st.integers(2, 6), b=st.sampled_from([-1e6, -2, 1e-6, 3]))
def test_moments(rng, k, b):
    x = rng.lognormal(size=30)
    moment = shape.standardized_moment(x, k)
    assert moment == approx(stats.moment(x, k) / x.std() ** k)
    assert shape.standardized_moment((x - 4) / b, k) == approx(shape.moment_after(moment, k, 4, b))
    assert shape.power_transform(x, (k - 3) / 2) == approx(stats.boxcox(x, (k - 3) / 2))


@given(rng=generators)
def test_distances(rng):
    X, query, b, y = rng.normal(size=(12, 3)), rng.normal(size=3), rng.uniform(0.1, 9, 3), np.arange(12) % 4
    assert distances.nearest_label(X, y, query, b) == KNeighborsClassifier(1).fit(X / b, y).predict([query / b])
    assert distances.rbf_kernel(X, query, 0.3) == approx(rbf_kernel(X, [query], gamma=0.3).ravel())
    assert distances.distance_shares(X)[0] == approx(np.sum(pdist(X[:, :1]) ** 2) / np.sum(pdist(X) ** 2))


@given(divisor=st.floats(1.0001, 1e9))
def test_knn_flip_flips_scikit_learn(divisor):
    X, y, query = distances.knn_flip(divisor)
    model = KNeighborsClassifier(1, algorithm="kd_tree")
    assert [model.fit(X / [1, d], y).predict([query / [1, d]])[0] for d in (1, divisor)] == [0, 1]


@given(rng=generators, alpha=st.floats(0.01, 100))
def test_penalties(rng, alpha):
    X, y = data.make_t1_regression(40, random_state=rng)
    a, b = rng.normal(size=3), rng.uniform(0.1, 10, 3)
    fitted = Ridge(alpha).fit((X - a) / b, y)
    coef, intercept = penalties.ridge(X, y, penalties.equivalent_penalties(alpha, b))
    assert X @ coef + intercept == approx(fitted.predict((X - a) / b))
    assert np.r_[penalties.original_units(fitted.coef_, fitted.intercept_, a, b)] == approx(np.r_[coef, intercept])


@given(rng=generators)
def test_gradient_descent_arrives_in_the_steps_predicted(rng):
    X, y = data.make_t1_regression(50, random_state=rng)
    curvatures = np.linalg.eigvalsh(gradients.hessian(X * [1, 3, 1]))
    kappa = gradients.condition_number(X * [1, 3, 1])
    assert kappa == approx(curvatures[-1] / curvatures[0])
    steps = gradients.steps_needed(kappa, 1e-4)
    path = gradients.gradient_descent(X * [1, 3, 1], y, 2 / (curvatures[0] + curvatures[-1]), steps)
    fitted = LinearRegression().fit(X * [1, 3, 1], y)
    best = np.r_[fitted.intercept_, fitted.coef_]
    assert np.linalg.norm(path[-1] - best) <= 1e-4 * np.linalg.norm(best)
    assert gradients.condition_number(np.array([[-1.0], [1.0]]) + gradients.offset_for(kappa)) == approx(kappa)


@given(rng=generators)
def test_the_best_split_scores_as_scikit_learns_does(rng):
    x, y = np.r_[0, 9, rng.integers(0, 10, 20)] * 1.0, np.r_[0, 1, rng.integers(0, 2, 20)]
    threshold = DecisionTreeClassifier(max_depth=1).fit(x[:, None], y).tree_.threshold[0]
    assert trees.split_impurity(x, y, trees.best_split(x, y)) == approx(trees.split_impurity(x, y, threshold))


@given(low=st.floats(0.1, 49), high=st.floats(51, 99.9))
def test_the_iqr_constant_is_what_unit_variance_undoes(low, high):
    X = np.arange(50.0)[:, None]
    plain, unit = (
        preprocessing.RobustScaler(quantile_range=(low, high), unit_variance=u).fit(X) for u in (False, True)
    )
    assert outliers.iqr_constant(low, high) == approx(unit.scale_[0] / plain.scale_[0])
    assert outliers.normal_quantile(low / 100) == approx(stats.norm.ppf(low / 100))
    assert outliers.normal_density(low / 10) == approx(stats.norm.pdf(low / 10))


@pytest.mark.parametrize("n", range(8, 30))
def test_the_fewest_values_that_break_the_robust_scaler(n):
    fewest = outliers.fewest_to_break(n)
    for sign in (1, -1):
        widths = [stats.iqr(np.r_[np.arange(n - count), [sign * 1e9] * count]) for count in (fewest - 1, fewest)]
        assert widths[0] < n and widths[1] > 1e8


def test_the_mixture_deviation_matches_a_sample():
    x, _ = data.make_contaminated(200_000, share=0.2, place=-7, random_state=0)
    assert x.std() == approx(outliers.mixture_std(0.2, -7), rel=0.005)


@given(rng=generators)
def test_sparse_scaling_is_max_abs(rng):
    table = sparse.coo_array(rng.normal(size=(6, 4)) * (np.eye(6, 4) + (rng.random((6, 4)) < 0.3)))
    expected = preprocessing.MaxAbsScaler().fit_transform(table.tocsr()).toarray()
    assert practice.scale_sparse(table.col, table.data) == approx(expected[table.row, table.col])


def test_t1_is_as_the_lessons_define_it():
    X, y = data.make_t1(100_000, random_state=1)
    assert np.cov(X.T) == approx(0.3 + 0.7 * np.eye(3), abs=0.02)
    assert LogisticRegression().fit(X, y).coef_[0] == approx([1.5, -1, 0.5], abs=0.04)
    skewed, same_labels = data.make_t1(100_000, skewed=True, random_state=1)
    assert np.array_equal(skewed, np.exp(X)) and np.array_equal(same_labels, y)
    X, target = data.make_t1_regression(100_000, random_state=1)
    fitted = LinearRegression().fit(X, target)
    noise = np.std(target - fitted.predict(X))
    assert [fitted.intercept_, *fitted.coef_, noise] == approx([1, 0.8, -0.5, 0.3, 0.5], abs=0.01)


@pytest.mark.parametrize(
    "call", [lambda: data.make_t1(0), lambda: data.make_contaminated(9, share=5), lambda: data.load_real("iris")]
)
def test_bad_arguments_to_data_are_named(call):
    with pytest.raises(ValueError, match="n_samples|share|name"):
        call()


@pytest.mark.parametrize("labels", [[0, 1], ["b", "c", "a"]])
def test_knn_accuracy_is_scikit_learns(labels):
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(size=(600, 3)) * [1, 30, 0.1], rng.choice(labels, 600)
    theirs = KNeighborsClassifier(15).fit(X[:300], y[:300]).score(X[300:], y[300:])
    assert distances.knn_accuracy(X[:300], y[:300], X[300:], y[300:]) == theirs
