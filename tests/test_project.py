"""What 10_project says, from its own cells and labs."""

import numpy as np
import pytest
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from helpers.data import load_penguins, make_t1
from helpers.labs import project as labs
from helpers.reference import project, scalers
from tests.support.lessons import run_cells, says

LESSON = "10_project"
# The exception is scikit-learn 1.6 calling SciPy 1.16, which a notebook never shows.
pytestmark = pytest.mark.filterwarnings("error", "ignore:scipy.optimize. The `disp` and `iprint` options")


def test_the_table_is_whole():
    penguins = load_penguins()
    assert penguins.shape == (344, 8) and penguins["species"].nunique() == 3
    assert penguins.isna().sum().sum() == 19
    assert says(LESSON, "target_intro", f"{penguins['body_mass_g'].min():,.0f} to {penguins['body_mass_g'].max():,.0f}")


def test_standardizing_magnifies_a_rare_category():
    steps = run_cells(LESSON, "one_hot").steps
    assert (steps[50], steps[1]) == approx((2, 10), abs=0.06)


def test_a_c_belongs_to_its_units():
    first_good = [labs.C_VALUES[np.argmax(labs.accuracies("SVC", unit) > 0.95)] for unit in (1, 1000, None)]
    assert first_good == approx([10_000, 100, 0.1])
    assert says(LESSON, "lab_tuning_seen", "`C` reaches 10,000", "kilograms | 100 |", "standardized | 0.1 |")
    assert says(
        LESSON, "tuning_intro", f"gets {labs.accuracies('SVC', 1)[labs.C_VALUES.index(1)]:.0%}", "**C.** Above 95%"
    )
    assert labs.accuracies("logistic", None)[0] < labs.accuracies("logistic", 1)[0] - 0.1


def test_a_shift_matters_to_the_default_svc_alone():
    X, y = make_t1(1000, random_state=0)
    for gamma, loss in (("scale", approx(0.23, abs=0.06)), (0.3, 0)):
        plain, shifted = (SVC(gamma=gamma).fit(Z[:500], y[:500]).score(Z[500:], y[500:]) for Z in (X, X + [0, 0, 273]))
        assert plain - shifted == loss
    assert says("03_distances", "clusters_intro", "even a shift of one feature can matter")


def test_the_two_exercises_make_one_working_pipeline():
    cell = run_cells(LESSON, "make_preprocessor", "tuned_model", "together")
    assert min(cell.held_out.values()) > 0.95 and cell.species == "Gentoo"


def test_the_first_component_follows_the_loudest_unit():
    tables = (labs.MEASUREMENTS, labs.MEASUREMENTS / [1, 1, 1, 1000], scalers.scale(labs.MEASUREMENTS))
    (grams, _), (_, in_kilograms), (standardized, blend) = map(project.principal_components, tables)
    assert standardized == approx(PCA().fit(tables[2]).explained_variance_ratio_)
    assert says(LESSON, "components_intro", f"{grams[0]:.2%}")
    assert says(LESSON, "lab_components_seen", f"holds {standardized[0]:.0%}")
    assert in_kilograms[0, 2] > 0.9 and np.abs(blend[0]).min() > 0.35


def test_svr_needs_its_target_scaled():
    cell = run_cells(LESSON, "raw_target")
    assert np.ptp(cell.estimates) < 200
    X, y, scores = cell.X.to_numpy(), cell.y.to_numpy(), []
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        guesses = (
            cell.model.fit(X[train], y[train]).predict(X[test]),
            project.predict_mass(X[train], y[train], X[test]),
        )
        scores.append([1 - np.mean((guess - y[test]) ** 2) / y[test].var() for guess in guesses])
    raw, scaled = np.mean(scores, axis=0)
    assert abs(raw) < 0.05 and says(LESSON, "target_seen", f"from about 0 to {scaled:.2f}")


def test_only_a_split_by_time_shows_the_drift():
    cell = run_cells(LESSON, "drift")
    assert min(cell.shuffled) > 0.68 and min(cell.by_time[:-1]) > 0.68 and cell.by_time[-1] < 0.62
    assert cell.mean_z == approx([6, 0, 0], abs=0.3)
