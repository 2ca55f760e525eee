import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from helpers import audit, auditing
from helpers.auditing.advice import outcome, recommend
from helpers.auditing.flags import flag_columns
from helpers.auditing.table import read_table
from helpers.auditing.wording import AuditError
from helpers.data import load_real, make_t1, make_t1_regression

pytestmark = pytest.mark.filterwarnings("error")
X, Y = make_t1(120, random_state=0)


def test_on_wine_only_the_distance_model_gains():
    result = audit(*load_real("wine"))
    marks = result.table["against no scaling"]
    assert result.table.shape == (15, 3) and all(len(scores) == 10 for scores in result.scores.values())
    assert list(marks["15-NN"]) == ["no clear difference", *["clearly better"] * 4]
    assert set(marks["tree"]) == {"no clear difference"}
    assert "▲" in repr(result) and 'alt="The table as a plot' in result._repr_html_()
    assert result.recommended == {"15-NN": "standard", "ridge": "standard", "tree": "none"}
    assert repr(result).startswith("Distance-based models (15-NN): use StandardScaler, which clearly beat no scaling")


def test_on_digits_the_distance_model_is_left_unscaled():
    assert audit(*load_real("digits")).recommended["15-NN"] == "none"


def test_outliers_that_set_the_scale_lead_to_the_robust_scaler():
    features = np.random.default_rng(0).normal(size=(300, 2))
    labels = features.sum(axis=1) > 0
    features[:4, 0] = 500
    result = audit(features * [1, 100], labels)
    assert result.recommended["15-NN"] == "robust" and "outliers in column 0" in result.advice[0]


def test_a_tree_is_given_a_scaler_when_float32_hides_the_feature():
    z = np.random.default_rng(0).uniform(size=(200, 1))
    assert audit(1.7e9 + z, z[:, 0] > 0.5).recommended["tree"] == "standard"


def test_it_says_when_nothing_beats_guessing_and_when_x_holds_y():
    assert "beat guessing" in audit(X, np.random.default_rng(0).normal(size=120)).advice[-1]
    result = audit(np.c_[X, Y], Y)
    assert result.flags["leak"] == {"column 3": "a copy of y"} and "leaked into column 3" in result.advice[-1]


def test_it_says_when_y_is_a_sum_of_columns_or_has_an_extreme_value():
    assert "R² is nearly 1" in audit(X, X.sum(axis=1)).advice[-1]
    assert "extreme values of y, such as 900" in read_table(X, [900, *X[1:, 0]], None).notes[0]


def test_a_steady_difference_too_small_to_matter_gets_no_mark():
    scores = np.linspace(0.9994, 0.9996, 10)
    assert outcome(scores + 0.00002, scores) == outcome(scores, scores + 0.00002) == "no clear difference"
    assert outcome(scores, scores - 0.01) == "clearly better"


def test_equal_rivals_seldom_unseat_the_default_and_no_choice_is_marked_worse():
    rng, scalers = np.random.default_rng(0), ["none", "standard", "minmax", "maxabs", "robust"]

    def choice(means):
        scores = {name: rng.normal(mean, 0.02, 10) for name, mean in zip(scalers, means, strict=True)}
        chosen = recommend("15-NN", scores, "accuracy", {}, []).scaler
        assert outcome(scores[chosen], scores["none"]) != "clearly worse"
        return chosen

    assert np.mean([choice([0.7, 0.8, 0.8, 0.8, 0.8]) != "standard" for _ in range(500)]) < 0.01
    assert np.mean([choice([0.7, 0.8, 0.8, 0.8, 0.9]) == "robust" for _ in range(100)]) > 0.9
    assert "standard" not in {choice([0.9, 0.8, 0.8, 0.8, 0.8]) for _ in range(100)}


def test_outliers_do_not_lead_to_a_robust_scaler_that_scores_lower():
    folds = np.linspace(0.6, 0.9, 10)
    scores = {"none": folds - 0.3, "standard": folds, "robust": folds[::-1] - 0.03}
    assert recommend("15-NN", scores, "R²", {}, ["population"]).scaler == "standard"


NOISE = np.random.default_rng(0).uniform(1, 9, 100)


@pytest.mark.parametrize(
    ("column", "constant"),
    [
        (NOISE * 0.3 / NOISE, True),
        ((NOISE + 0.1) - NOISE, True),
        ((NOISE + 0.1) - NOISE - 0.1, True),
        (1e9 * NOISE / 7 / NOISE, True),
        (np.float32(0.3) * NOISE.astype("f") / NOISE.astype("f"), True),
        (NOISE * 1e-19, False),
        (1.7e9 + NOISE, False),
        (1e15 + NOISE.round(), False),
    ],
)
def test_rounding_noise_is_constant_but_small_real_differences_are_not(column, constant):
    assert np.ptp(column) > 0
    flags = flag_columns(pd.DataFrame({"x": column.astype(float)}))
    assert list(flags) == ["constant"] if constant else "constant" not in flags


def test_large_regression_data_is_subsampled_and_says_so():
    features, target = make_t1_regression(5000, random_state=0)
    result = audit(features * [1, 1, 1e4], target, max_rows=300)
    assert result.metric == "R²" and "300 of the 5,000 rows" in repr(result)
    means = result.table["mean"]["15-NN"]
    assert means["standard"] > means["none"] + 0.3
    assert "The choice for 15-NN held when it was trained on 2,940 rows" in repr(result)


def test_a_sample_that_misleads_is_checked_on_more_rows():
    features = np.random.default_rng(0).random((5000, 2))
    squares = np.floor(10 * features).sum(axis=1) % 2
    result = audit(features * [5, 1], squares, max_rows=500)
    assert result.recommended["15-NN"] == "standard" and "The sample is too small to tell" in result.advice[0]
    assert "StandardScaler(), KNeighbors" in result.code


def test_a_yes_or_no_column_is_used_and_lets_scaling_win():
    rng = np.random.default_rng(0)
    age, smokes = rng.integers(18, 80, 200), rng.choice(["yes", "no"], 200)
    result = audit(pd.DataFrame({"age": age, "smokes": smokes}), age + 200 * (smokes == "yes") + rng.normal(0, 30, 200))
    assert result.used == ["age", "smokes"] and result.flags == {} and len(result.advice) == 3
    assert result.scores["15-NN", "standard"].mean() > 0.85 and "clearly beat no scaling" in result.advice[0]


@pytest.mark.parametrize("quantiles", [[0.98], [0.02, 0.98]], ids=["two classes", "three"])
def test_rare_classes_get_a_score_that_sees_them(quantiles):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(4000, 2))
    risk = features.sum(axis=1) + rng.normal(0, 1, 4000)
    result = audit(features, np.digitize(risk, np.quantile(risk, quantiles)), max_rows=400)
    assert result.metric == "ROC AUC" and "Mean ROC AUC" in repr(result) and "beat guessing" not in repr(result)
    assert result.scores["ridge", "standard"].mean() > 0.75 and "at least 50 rows of each class" in repr(result)


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (np.arange(120) % 15, "classification"),
        ([*np.arange(118) % 12, 12, 13], "classification"),
        (np.repeat(range(8), [50, 30, 15, 10, 7, 4, 3, 1]), "regression"),
    ],
    ids=["labels", "rare labels", "a count"],
)
def test_whole_numbers_are_classes_unless_they_thin_out(values, task):
    assert read_table(X, values, None).target.task == task


def test_each_risky_column_is_flagged_by_name():
    z = np.random.default_rng(0).uniform(-1, 1, 500)
    columns = {
        "plain": z,
        "same": np.ones(500),
        "rare": (z > 0.9) * 500.0,
        "yes_or_no": (z > 0.9) * 1.0,
        "typo": np.r_[z[1:], -6],
        "income": np.exp(6 * z),
        "unix": 1.7e9 + 100 * z,
        "tiny": z * 1e-8,
    }
    flags = flag_columns(pd.DataFrame(columns))
    assert flags["outliers"]["typo"].startswith("1 of 500 values")
    assert {kind: list(names) for kind, names in flags.items()} == {
        "constant": ["same"],
        "zero IQR": ["rare"],
        "outliers": ["typo", "income"],
        "skew": ["income"],
        "float32": ["unix", "tiny"],
    }


def test_a_messy_frame_is_used_and_each_treatment_is_noted():
    frame = pd.DataFrame(X, columns=["<b>a", "a", "a"], index=np.arange(120)[::-1])
    frame.iloc[:3, 0] = [np.nan, np.inf, np.nan]
    frame = frame.assign(city="north", blank=np.nan, flag=X[:, 0] > 0, count=pd.array([1, None] * 60, dtype="Int64"))
    frame["when"] = pd.date_range("2024-01-01", periods=120, freq="s", tz="UTC")
    labels = np.where(Y, "yes", "no").astype(object)
    labels[:2] = [None, "maybe"]
    result = audit(frame, labels)
    for words in ("infinite: 1.", "constant columns: city", "empty columns: blank", "median: <b>a, count", "maybe"):
        assert words in repr(result)
    assert list(result.flags["float32"]) == ["when"] and "<b>a" not in result._repr_html_()
    assert frame.iloc[1, 0] == np.inf


def test_long_work_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(auditing, "SECONDS_BEFORE_PROGRESS", 0)
    audit(X, Y)
    assert "/10" in capsys.readouterr().err


def test_the_smallest_table_allowed_works_as_lists():
    assert audit(X[:20].tolist(), [0, 1] * 10).models == ["3-NN", "ridge", "tree"]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X[:9], Y[:9]), {}, "only 9 usable rows"),
        ((X, Y[:50]), {}, "120 rows but y has 50"),
        ((X, np.zeros(120)), {}, "nothing to predict"),
        ((X, np.full(120, np.nan)), {}, "y is empty"),
        ((X, "label"), {}, "one value for each row"),
        ((X, X), {}, "one value for each row"),
        (("data.csv", Y), {}, "must be a table"),
        ((sparse.csr_array(X), Y), {}, "sparse"),
        ((pd.DataFrame({"price": ["$1.50", "€2"] * 60}), Y), {}, r"price \(cannot read '€2'\)"),
        ((pd.DataFrame({"town": ["a", "b"] * 60}), Y), {}, "needs no scaler"),
        ((X, [f"id{n}" for n in range(120)]), {}, "120 classes"),
        ((X, np.where(Y, "a", "b")), {"task": "regression"}, "needs numbers"),
        ((X, [*X[20:, 0], *["<0.1"] * 20]), {}, "mostly numbers.*'<0.1'"),
        ((X, np.arange(120) % 6), {"max_rows": 20}, "max_rows must be 30"),
        ((X, Y), {"keep": ["age"]}, "keep names age"),
        ((X, Y), {"task": "clustering"}, "task must be"),
        ((X, Y), {"max_rows": 3}, "max_rows"),
        ((X * [1, 1e60, 1], Y), {}, "float32.*column 1"),
    ],
)
def test_what_cannot_be_audited_names_the_cause(arguments, options, cause):
    with pytest.raises(AuditError, match=cause):
        audit(*arguments, **options)
