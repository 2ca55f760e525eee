"""Which models see units, each claim run from the cell that the lesson shows."""

import numpy as np
from pytest import approx
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from helpers.data import make_t1
from helpers.reference import distances, scalers, trees
from tests.support.lessons import run_cells


def test_knn_prediction_flips_under_feature_rescaling():
    cell = run_cells("03_distances", "the_flip")
    for divisor, label in {1: 0, 9.99: 0, 10.01: 1, 100: 1}.items():
        b = np.array([1, divisor])
        assert KNeighborsClassifier(1).fit(cell.X / b, cell.y).predict(cell.query / b) == [label]
    assert distances.flip_divisor(*cell.X, cell.query[0]) == approx(10)

    cell = run_cells("03_distances", "accuracy_table")
    # A mean over 20 seeds has a standard deviation of 0.004. Allow three.
    for factor, accuracy in {1: 0.729, 100: 0.603, 300: 0.563}.items():
        assert cell.mean_accuracy(cell.raw, factor) == approx(accuracy, abs=0.012)
    (restored,) = {cell.mean_accuracy(cell.standardized, factor) for factor in (1, 100, 300)}
    assert restored == approx(0.729, abs=0.012)


def test_tree_thresholds_are_midpoints_within_each_node():
    X, y = make_t1(800, skewed=True, random_state=0)
    model = DecisionTreeClassifier(max_depth=5, random_state=0).fit(X, y)
    reaches = model.decision_path(X).toarray().astype(bool)
    splits = np.flatnonzero(model.tree_.feature >= 0)
    assert len(splits) > 15
    for node in splits:
        x, threshold = X[reaches[:, node], model.tree_.feature[node]], model.tree_.threshold[node]
        assert threshold == approx((x[x <= threshold].max() + x[x > threshold].min()) / 2, rel=1e-6)
        assert np.isclose(trees.candidate_thresholds(x), threshold, rtol=1e-6).any()


def test_tree_predictions_invariant_to_monotone_feature_transform():
    worst = run_cells("06_trees", "invariance").worst
    assert [training for training, _ in worst.values()] == [0, 0, 0, 0]
    assert worst["3x + 5"][1] == 0
    # The lesson says "a few in a thousand at worst". The worst of ten seeds has a long tail.
    assert all(0 < worst[name][1] < 0.005 for name in ("log", "root", "cube"))


def test_least_squares_absorbs_any_scaler_and_lasso_does_not():
    cell = run_cells("04_penalties", "least_squares", "cure")
    expected = LinearRegression().fit(cell.X, cell.y).predict(cell.X)
    for kind in scalers.SCALER_NAMES:
        Z = scalers.scale(cell.X, kind=kind)
        assert LinearRegression().fit(Z, cell.y).predict(Z) == approx(expected)
    assert list(cell.raw.coef_ == 0) == [True, False, False]
    assert cell.scaled[-1].coef_ == approx(Lasso(alpha=0.01).fit(scalers.scale(cell.X), cell.y).coef_)


def test_with_fewer_rows_a_loud_feature_does_its_damage_sooner():
    def loss_at_ten_times(rows):
        losses = []
        for seed in range(20):
            X, y = make_t1(rows + 500, random_state=seed)
            plain, loud = (distances.knn_accuracy(Z[:rows], y[:rows], Z[rows:], y[rows:]) for Z in (X, X * [1, 1, 10]))
            losses.append(plain - loud)
        return np.mean(losses)

    assert loss_at_ten_times(100) > 2 * loss_at_ten_times(1000)
