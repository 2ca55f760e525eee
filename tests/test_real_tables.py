"""Each lesson's claim on a real table, run from the cell that the lesson shows."""

import numpy as np
from pytest import approx
from scipy.stats import kurtosis, skew

from helpers.data import load_real
from tests.support.lessons import run_cells, says


def test_each_scaler_is_the_one_map_on_the_penguins(capsys):
    cell = run_cells.__wrapped__("01_one_formula", "penguins")
    assert capsys.readouterr().out.count("Same table: True") == 4
    assert cell.X.shape == (342, 4) and len(set(cell.species)) == 3


def test_no_scaler_changes_the_shape_of_the_tumours_areas():
    cell = run_cells("02_shape", "tumour_shape")
    assert skew(cell.area) > 1.5 and len(cell.versions) == 5
    for z in cell.versions.values():
        assert (skew(z), kurtosis(z)) == (approx(skew(cell.area), abs=1e-10), approx(kurtosis(cell.area), abs=1e-10))


def test_the_unit_of_mass_decides_the_penguins_neighbours():
    accuracy = run_cells("03_distances", "penguins").accuracy
    moved = f"from {accuracy['grams', 'raw']:.2f} to {accuracy['kilograms', 'raw']:.2f}"
    assert says("03_distances", "penguins_seen", moved)
    assert accuracy["kilograms", "standardized"] == accuracy["grams", "standardized"] > 0.95


def test_lasso_drops_the_flipper_in_metres():
    cell = run_cells("04_penalties", "penguins")
    assert cell.raw.coef_[2] == 0 and np.argmax(np.abs(cell.scaled[-1].coef_)) == 2
    in_metres = cell.raw.score(cell.X, cell.mass)
    in_millimetres = cell.raw.fit(cell.lengths, cell.mass).score(cell.lengths, cell.mass)
    assert says("04_penalties", "penguins_seen", f"from {in_millimetres:.2f} to {in_metres:.2f}")


def test_descent_on_the_raw_penguins_diverges():
    cell = run_cells("05_gradients", "penguins")
    exact, raw, standardized = (model.score(cell.lengths, cell.mass) for model in cell.models.values())
    assert raw < -1e6 and standardized == approx(exact, abs=0.001)


def test_standardizing_the_tumours_changes_neighbours_and_no_tree():
    cell = run_cells("06_trees", "tumours")
    assert cell.changed["tree"] == 0 and cell.changed["15-NN"] > 5
    spreads = cell.X.std(axis=0)
    assert says("06_trees", "tumours_intro", f"from {spreads.min():.3f} to over 500") and spreads.max() > 500


def test_two_tumours_choose_the_scale_of_three_scalers():
    b = run_cells("07_outliers", "tumours").b
    *others, robust = b["with them"] / b["without"]
    assert min(others) > 1.25 and robust < 1.02
    third, second, _ = np.sort(load_real("breast_cancer")[0][:, 13])[-3:]
    assert second > 500 and says("07_outliers", "tumours_intro", f"the next is {third:.0f}")
