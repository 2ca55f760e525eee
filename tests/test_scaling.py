"""The course's claims about shape, conditioning and outliers, each run from the cell that the lesson shows."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import kurtosis, skew

from helpers.data import make_contaminated, make_t1
from helpers.labs import practice
from helpers.labs.gradients import awkward_table
from helpers.reference import gradients, outliers, scalers
from tests.support.lessons import run_cells, says


def test_affine_scalers_preserve_skewness_and_kurtosis():
    cell = run_cells("02_shape", "shape_table")
    assert cell.X.shape == (5000, 3) and len(cell.tables) == 5
    assert skew(cell.X).min() > 3
    for Z in cell.tables.values():
        assert skew(Z) == approx(skew(cell.X), rel=1e-12)
        assert kurtosis(Z) == approx(kurtosis(cell.X), rel=1e-12)
        assert scalers.is_increasing_affine(cell.X, Z)


def test_feature_scaling_changes_least_squares_conditioning():
    raw, standardized = (gradients.condition_number(awkward_table("x₁ + 50", kind)) for kind in ("none", "standard"))
    # Three standard deviations of a 5,000-row draw, around the values for unlimited data.
    assert raw == approx(1.18e8, abs=0.12e8)
    assert standardized == approx(16 / 7, abs=0.18)
    assert says("05_gradients", "conditioning_seen", f"to {standardized:.1f}.", "the offset barely changes those")
    assert gradients.condition_number(awkward_table("x₃ ÷ 100", "none")) == approx(raw, rel=0.1)


def test_robust_scaler_keeps_inlier_spread_under_outliers():
    cell = run_cells("07_outliers", "inlier_table")
    assert cell.spreads["StandardScaler"] == approx(1 / outliers.mixture_std(0.01, 100), abs=0.002)
    assert cell.spreads["RobustScaler"] == approx(outliers.inlier_spread(0.01), abs=0.015)
    assert cell.spreads["MinMaxScaler"] == approx(0.009, abs=0.001)
    assert cell.z[cell.is_outlier].mean() == approx(73, abs=0.5)


def test_the_constant_is_one_over_the_normal_iqr():
    assert outliers.normal_quantile(0.75) == approx(0.6745, abs=5e-5)
    assert 1 / outliers.iqr_constant() == approx(1.349, abs=5e-4)
    assert outliers.iqr_constant() == approx(0.7413, abs=5e-5)
    assert outliers.iqr_constant(10, 90) == approx(0.39015, abs=5e-5)
    assert outliers.iqr_constant(30, 70) == approx(1, abs=0.05)


def test_figure_5_1_panel_a():
    raw, standardized = practice.panel_a()
    assert raw.shape == (20, 6)
    assert np.all(np.diff(raw.mean(axis=0)) < 0)
    assert np.ptp(standardized, axis=1).max() == 0
    assert raw[:, -1].max() < standardized[:, -1].min()


def test_figure_5_1_panels_b_and_c():
    assert {kind: round(z.std(), 2) for kind, z in practice.panel_b().items()} == {"standard": 0.1, "robust": 0.73}
    raw, standardized = practice.panel_c()
    assert raw[-1] / raw[-3] == approx(100, rel=0.01)
    assert standardized == approx(standardized[0])


def test_gradient_descent_on_awkward_units_diverges():
    cell = run_cells("05_gradients", "sgd")
    assert cell.r2["no scaling"] < -1e6
    assert (cell.r2["StandardScaler"], cell.r2["MinMaxScaler"]) == approx((0.769, 0.745), abs=0.01)
    assert 0 < cell.r2["MaxAbsScaler"] < 0.5
    assert says("05_gradients", "sgd_seen", "`MinMaxScaler` gets close to the best fit")


@pytest.mark.parametrize("kind", ["standard", "minmax", "maxabs"])
def test_one_outlier_breaks_the_other_scalers(kind):
    x, is_outlier = make_contaminated(1000, share=0.001, place=1e6, random_state=0)
    assert is_outlier.sum() == 1
    assert scalers.scale(x, kind=kind)[~is_outlier].std() < 0.001


def test_t1_allows_about_three_labels_in_four():
    X, y = make_t1(400_000, random_state=0)
    assert np.mean((X @ [1.5, -1, 0.5] > 0) == y) == approx(0.749, abs=0.003)


def test_scalers_that_do_not_centre_leave_a_narrow_valley():
    kappa = {kind: gradients.condition_number(awkward_table("x₁ + 50", kind)) for kind in scalers.SCALER_NAMES}
    assert max(kappa["standard"], kappa["robust"]) < 5
    assert 50 < kappa["minmax"] < kappa["maxabs"] < 1e5


def test_with_outliers_the_scaler_decides_for_15_nn_and_not_for_a_tree_or_a_linear_model():
    cell = run_cells("07_outliers", "outlier_models")
    gain = {name: cell.accuracy[name, "RobustScaler"] - cell.accuracy[name, "StandardScaler"] for name in cell.models}
    assert gain["15-NN"] > 0.05 and abs(gain["logistic"]) < 0.005 and gain["tree"] == 0
    draws = [make_t1(2000, random_state=seed) for seed in range(5)]
    clean = {
        name: np.mean([model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) for X, y in draws])
        for name, model in cell.models.items()
    }
    assert all(0.70 < score < 0.75 for score in clean.values())
    assert cell.accuracy["logistic", "RobustScaler"] < clean["logistic"] - 0.05
    assert cell.accuracy["tree", "RobustScaler"] == approx(clean["tree"], abs=0.01)
    assert says("07_outliers", "models_intro", "between 0.70 and 0.75", "**C.** Only 15-NN")


def test_only_box_cox_finds_the_labs_power():
    cell = run_cells("02_shape", "power_transformer")
    assert cell.PowerTransformer().method == "yeo-johnson"
    assert cell.powers["box-cox"] == approx([0, 0], abs=0.05)
    assert cell.powers["yeo-johnson"][0] < -0.5 < cell.powers["yeo-johnson"][1]


def test_whitening_needs_unit_variances_as_well_as_no_correlation():
    cell = run_cells("01_one_formula", "impostors")
    plain, whitened = (np.cov(cell.PCA(whiten=whiten).fit_transform(cell.X).T) for whiten in (False, True))
    assert whitened == approx(np.eye(2)) and plain[0, 1] == approx(0) and plain[0, 0] > 2
