"""Which models see units, each claim run from the cell that the lesson shows."""

import numpy as np
from pytest import approx
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from helpers.data import load_real, make_t1
from helpers.labs.trees import shares_changed
from helpers.reference import distances, scalers, trees
from tests.support.lessons import run_cells, says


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
    gradual = [cell.mean_accuracy(cell.raw, factor) for factor in (1, 5, 10)]
    assert gradual == approx([0.727, 0.717, 0.705], abs=0.001)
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
    worst = {name: shares.max(axis=0) for name, shares in shares_changed().items()}
    assert [training for training, _ in worst.values()] == [0, 0, 0, 0]
    assert worst["3x + 5"][1] == 0
    assert says("06_trees", "invariance_seen", "a few new ones in a thousand at worst")
    # The worst of ten seeds has a long tail.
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


def test_lasso_drops_a_feature_when_its_error_term_falls_slower_than_alpha():
    cell = run_cells("04_penalties", "cure")
    left = cell.y - cell.raw.predict(cell.table)
    rates = np.abs(cell.table.T @ left) / len(left)
    assert rates[1:] == approx(0.01, rel=0.01), "the objective has 1/(2n)"
    assert says("04_penalties", "paths_intro", r"\frac{1}{2n}(\text{sum of squared errors})")
    assert says("04_penalties", "cure_intro", f"about {1000 * rates[0]:.1f} in metres", f"it is {rates[0]:.4f}.")


def test_a_scaler_can_move_a_value_that_lies_on_a_threshold():
    cell = run_cells("06_trees", "on_the_line")
    assert (cell.raw.predict([[5]])[0], cell.standardized.predict([[5]])[0]) == (0, 1)
    changed, tree = [], DecisionTreeClassifier(random_state=0)
    for seed in range(10):
        X_train, X_test, y_train, _ = train_test_split(*load_real("digits"), random_state=seed)
        plain = tree.fit(X_train, y_train).predict(X_test)
        changed.append(np.mean(make_pipeline(StandardScaler(), tree).fit(X_train, y_train).predict(X_test) != plain))
    assert np.count_nonzero(changed) == 6
    assert says("06_trees", "ensembles_intro", f"up to {max(changed):.1%}", "six of the ten random splits")


def test_a_curve_changes_the_training_predictions_of_some_ensembles():
    raw, scaled, logged = np.transpose(list(run_cells("06_trees", "ensembles").right.values()))
    assert list(raw) == list(scaled)
    assert list(raw == logged) == [True, False, False]
