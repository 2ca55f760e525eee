"""Where scikit-learn and real data depart from the clean theory, each from the cell that the lesson shows."""

import numpy as np
import pytest
import sklearn
from pytest import approx
from sklearn.linear_model import SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from helpers.data import load_penguins, make_t1, make_t1_regression
from helpers.reference import comparison, gradients, outliers, scalers
from tests.support.lessons import answer_in, run_cells, says


def test_the_robust_spread_shrinks_with_the_share_and_collapses_at_a_quarter():
    cell = run_cells("07_outliers", "unit_variance", "breakdown")
    assert (cell.default, cell.corrected) == approx((0.7413, 1), abs=0.005)
    for share, spread in {0.01: 0.733, 0.1: 0.642, 0.2: 0.494}.items():
        assert outliers.inlier_spread(share) == approx(spread, abs=0.001)
        assert cell.by_share[share] == approx(spread, abs=0.005)
    assert cell.by_share[0.26] < 0.02


def test_a_unix_time_or_a_tiny_scale_leaves_a_tree_one_leaf():
    leaves = run_cells("06_trees", "float32").leaves
    assert leaves["plus 1.7e9"] == leaves["times 1e-50"] == 1
    if sklearn.__version__.startswith("1.9."):
        X, y = make_t1(800, random_state=0)
        assert DecisionTreeClassifier(random_state=0).fit(X * 1e-8, y).get_n_leaves() == 1
        assert DecisionTreeClassifier(max_depth=5, random_state=0).fit(X * 1e-6, y).score(X * 1e-6, y) < 0.6
    assert leaves["plus 1.7e9, standardized"] == leaves["as drawn"] > 20
    assert says("06_trees", "float_intro", f"had {leaves['as drawn']} leaves")
    already_narrow = (make_t1(800, random_state=0)[0] + 1.7e9).astype(np.float32)
    assert np.ptp(StandardScaler().fit_transform(already_narrow)) == 0
    assert np.spacing(np.float32(1.7e9)) == 128


def test_linear_regression_drops_a_feature_at_its_default_tolerance():
    cell = run_cells("04_penalties", "tolerance")
    assert (cell.ranks[1e-6], cell.ranks[1e-12]) == (2, 3)
    assert cell.moved[1e-6] > 0.5 and cell.moved[1e-12] < 1e-8
    rank, version = cell.LinearRegression().fit(cell.stretched, cell.y).rank_, sklearn.__version__
    assert rank == 2 if version.startswith("1.9.") else rank == 3 if version.startswith("1.6.") else rank in (2, 3)
    assert cell.LinearRegression().fit(cell.stretched * [1, 1e4, 1e-4], cell.y).rank_ < 3


def test_scaling_helps_on_wine_and_hurts_on_digits():
    cell = run_cells("09_real_data", "scaling_can_hurt", "reasons", "wine_lead")
    expected = {
        ("wine", "none"): 0.701,
        ("wine", "standard"): 0.965,
        ("digits", "none"): 0.977,
        ("digits", "standard"): 0.965,
        ("digits", "robust"): 0.895,
    }
    names = ["none", "standard", "robust"]
    means = {(data, name): cell.results[data]["mean_test_score"][names.index(name)] for data, name in expected}
    assert means == approx(expected, abs=0.003)
    assert abs(cell.lead.mean()) < cell.lead.std()
    assert cell.zero_iqr == 20
    assert cell.loudest_share > 0.99


@pytest.mark.parametrize("kind", scalers.SCALER_NAMES)
def test_a_zero_scale_is_replaced_by_one(kind):
    cell = run_cells("07_outliers", "zero_iqr")
    assert np.array_equal(cell.scaler.transform(cell.claims), cell.claims)
    assert comparison.scaler_choices()[kind].fit(np.zeros((5, 1))).transform([[7.0]]) == approx(7)


def test_scaling_before_the_split_leaks_little_unless_the_rows_drift():
    cell = run_cells("08_practice", "leak_size")
    assert np.any(cell.alike) and abs(np.mean(cell.alike)) < 0.002
    assert min(cell.drifted) > 0.05
    assert says("08_practice", "leak_size_intro", "**C.** Only with the drift")


def test_a_constant_column_of_tenths_has_a_spread_that_is_not_zero():
    cell = run_cells("08_practice", "rounding", "MeanDeviationScaler")
    assert 0 < cell.constant.std() < 1e-16
    for scaler in (StandardScaler(), cell.MeanDeviationScaler()):
        assert scaler.fit(cell.constant[:, None]).transform(np.array([[0.2]])) == approx(0.1)


def test_the_rule_of_thumb_names_a_false_winner_one_time_in_six():
    cell = run_cells("09_real_data", "false_winners")
    contests = [dict(zip("abcde", scores, strict=True)) for scores in cell.noise[:300]]
    assert [comparison.choose_scaler(scores, "a") != "a" for scores in contests] == list(cell.lucky[:300].any(axis=1))
    assert (cell.lucky.mean(), cell.lucky.any(axis=1).mean()) == approx((0.058, 0.17), abs=0.005)


def test_a_new_value_leaves_the_range_with_probability_two_over_n_plus_one():
    share = run_cells("08_practice", "outside_share").outside.mean()
    assert share == approx(scalers.chance_outside(10), abs=0.005)
    X = np.random.default_rng(0).normal(size=(500, 2))
    Z = MinMaxScaler(clip=True).fit(X[:10]).transform(X[10:])
    assert (Z.min(), Z.max()) == approx((0, 1))


def test_outliers_that_are_left_in_make_descent_diverge_under_the_robust_scaler():
    X, y = make_t1_regression(2000, random_state=0)
    X[::100, 0] += 100
    standard, robust = (
        make_pipeline(scaler, SGDRegressor(random_state=0)).fit(X, y).score(X, y)
        for scaler in (StandardScaler(), RobustScaler())
    )
    assert robust < 0 < standard
    assert says("09_real_data", "guide", "make gradient descent blow up")


@pytest.mark.parametrize(("kappa", "shrink", "steps"), [(7, 27 / 64, 3), (9, 0.64, 2), (3, 2**-29, 29)])
def test_an_exact_landing_needs_no_further_step(kappa, shrink, steps):
    assert gradients.steps_needed(kappa, shrink) == answer_in("source", "steps_needed")(kappa, shrink) == steps


@pytest.mark.parametrize("kind", scalers.SCALER_NAMES)
def test_the_solutions_agree_with_scikit_learn_through_rounding(kind):
    X = load_penguins().dropna().select_dtypes("number").to_numpy(np.float32)[:, :4]
    Z = comparison.scaler_choices()[kind].fit_transform(X)
    assert answer_in("source", "is_scaling")(X, Z) and scalers.is_increasing_affine(X, Z)
    ties = np.array([0.3] * 4 + [0.1 + 0.2] * 4 + [5])[:, None]
    assert answer_in("source", "robust_scale")(ties) == approx(RobustScaler().fit_transform(ties))
