"""Where a rule of thumb stops holding, and that the lessons say so."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import linregress
from sklearn.linear_model import HuberRegressor, LinearRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from helpers.data import make_t1, make_t1_regression
from helpers.reference import gradients, outliers, scalers
from tests.support.lessons import run_cells, says

every_scaler = pytest.mark.parametrize("kind", scalers.SCALER_NAMES)


def test_no_curve_removes_the_skew_of_a_pile_of_zeros():
    raw, *curved = run_cells("02_shape", "many_zeros").skews.values()
    assert raw == approx(6, abs=0.1) and curved == approx([2.7, 2.7], abs=0.1)
    assert says("02_shape", "recap", "cannot spread out a pile of equal values")


def test_one_far_value_uses_up_its_features_say():
    assert says("03_distances", "one_far_value_intro", f"About {run_cells('03_distances', 'one_far_value').say:.2%}")


@every_scaler
def test_scaling_leaves_the_slopes_t_values_alone(kind):
    cell = run_cells("04_penalties", "t_values")
    raw, scaled = (cell.t_values(X, cell.mass) for X in (cell.lengths, scalers.scale(cell.lengths, kind=kind)))
    assert scaled[1:] == approx(raw[1:])
    assert (scaled[0] == approx(raw[0])) == (kind == "maxabs"), "only a centre moves the intercept's"
    line = linregress(cell.lengths[:, 2], cell.mass)
    assert cell.t_values(cell.lengths[:, 2:], cell.mass)[1] == approx(line.slope / line.stderr)
    assert says("04_penalties", "t_values_intro", f"becomes {cell.lengths[:, 2].std():.0f} times as large")


def test_with_more_features_than_rows_least_squares_sees_units():
    training, new = np.transpose(list(run_cells("04_penalties", "wide").r2.values()))
    assert training == approx(1) and new == approx([-1.47, 0.58, 1], abs=0.01)


@every_scaler
def test_no_scaler_cures_collinearity(kind):
    cell = run_cells("05_gradients", "collinear")
    Z = scalers.scale(cell.X, kind=kind)
    assert np.corrcoef(Z.T) == approx(np.corrcoef(cell.X.T))
    assert gradients.condition_number(Z) > 900 and cell.kappa == approx(gradients.condition_number(cell.Z))
    assert says("05_gradients", "collinear_intro", f"is {np.corrcoef(cell.X.T)[0, 1]:.3f}", "**C.** About 900")


def test_a_robust_loss_guards_the_target_and_not_a_feature():
    in_target, in_feature, clipped = run_cells("07_outliers", "huber").slopes.values()
    assert in_target[1] == approx(0.8, abs=0.02) and abs(in_target[0] - 0.8) > 0.3
    assert max(in_feature) < 0.02 and min(clipped) > 0.75
    assert says("07_outliers", "explain_outliers_question", "A robust loss does not count")


def test_the_examples_of_the_inliers_spread_are_right():
    for share in (0.1, 0.2):
        digits = f"{outliers.inlier_spread(share):.8f}"[:6]
        assert says("07_outliers", "spread_intro", f"`inlier_spread({share})` is `{digits}...`")


def test_the_guide_deals_with_extremes_before_min_max():
    X, y = make_t1(4000, random_state=0)
    X[::200, 0] = 1000
    model = make_pipeline(MinMaxScaler(clip=True), KNeighborsClassifier(15))
    clipped = X.clip(*np.percentile(X[:2000], [1, 99], axis=0))
    left_in, dealt_with = (model.fit(Z[:2000], y[:2000]).score(Z[2000:], y[2000:]) for Z in (X, clipped))
    assert dealt_with > left_in + 0.08
    assert says("09_real_data", "guide", "once the extremes are dealt with", "consider clipping")


def test_one_hot_columns_lose_at_a_fixed_price_and_not_at_a_tuned_one():
    fixed, tuned = run_cells("10_project", "one_hot_lasso").r2.values()
    assert fixed[1] > fixed[0] + 0.3 and tuned[0] == approx(tuned[1], abs=0.005)


def test_only_a_setting_in_the_targets_unit_makes_that_unit_matter():
    X, y = make_t1_regression(1000, random_state=0)
    pruned = DecisionTreeRegressor(ccp_alpha=0.01, random_state=0)
    assert pruned.fit(X, y).get_n_leaves() > 8 and pruned.fit(X, y / 10).get_n_leaves() == 1
    for model in (LinearRegression(), Ridge(), DecisionTreeRegressor(random_state=0)):
        assert 8 * model.fit(X[:500], y[:500] / 8).predict(X[500:]) == approx(
            model.fit(X[:500], y[:500]).predict(X[500:])
        )
    assert says("10_project", "target_seen", "`ccp_alpha`", "a tree with its default settings")


def test_huber_resists_one_far_row_and_not_twenty():
    X, y = make_t1_regression(2000, random_state=0)
    X[0, 0] += 100
    assert HuberRegressor().fit(X, y).coef_[0] > 0.7
    assert says("07_outliers", "huber_seen", "resists one such row")


def test_rounding_reaches_a_tree_through_a_tiny_target_or_a_huge_outlier():
    X, y = make_t1_regression(1000, random_state=0)
    assert DecisionTreeRegressor().fit(X, y * 1e-8).get_n_leaves() == 1
    X[::100, 0] = 999_999_999_999  # So far out that float32 merges the rest, in any scikit-learn.
    tree = DecisionTreeRegressor(max_depth=4, random_state=0)
    assert tree.fit(X, y).score(X, y) > make_pipeline(StandardScaler(), tree).fit(X, y).score(X, y) + 0.2
