"""Each question on lessons 06 to 10 is solved again from what the student sees, mostly with scikit-learn."""

import re
from collections import Counter

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import norm
from sklearn import preprocessing
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from helpers.questions import misconceptions, outliers, practice, project, real_data, trees


def draws(question, count=40):
    return [question.draw("test", str(number)) for number in range(count)]


def numbers(text):
    found = re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", text)
    return [float(each.replace("−", "-").replace(",", "")) for each in found]


def body(draw):
    """The numbers in a draw's table, without its header and its first column."""
    return np.array([numbers(" ".join(row[1:])) for row in draw.table[1:]])


def column(values):
    return np.reshape(values, (-1, 1)).astype(float)


def scaler_in(text):
    name = re.search(r"\w+Scaler", text)
    return getattr(preprocessing, name[0])() if name else preprocessing.FunctionTransformer()


def test_first_split_is_the_root_of_a_real_tree():
    for draw in draws(trees.ask_first_split):
        tree = DecisionTreeClassifier().fit(body(draw), [row[0] for row in draw.table[1:]])
        assert draw.right == draw.table[0][1 + tree.tree_.feature[0]]


def test_a_real_tree_changes_its_prediction_at_the_boundary():
    maps = {"sqrt": np.sqrt, "log_2": np.log2, "(x - 10)/2": lambda x: (x - 10) / 2}
    seen = set()
    for draw in draws(trees.ask_tree_boundary):
        (name,) = (name for name in maps if name in draw.stem)
        x = column(numbers(draw.stem))[[1, 2, 4, 5]]
        tree = DecisionTreeClassifier().fit(maps[name](x), [0, 0, 1, 1])
        assert tree.predict(maps[name](column([draw.right - 0.01, draw.right + 0.01]))).tolist() == [0, 1]
        seen.add(name)
    assert seen == set(maps)


def test_a_real_tree_has_a_leaf_for_each_time_stamp_that_it_sees():
    for draw in draws(trees.ask_time_stamps):
        *seconds, epoch = numbers(draw.stem.split("That number")[0])
        stamps = (column(seconds) + epoch).astype(re.search(r"stored\s+in `(\w+)`", draw.stem)[1])
        tree = DecisionTreeClassifier().fit(scaler_in(draw.stem).fit_transform(stamps), range(len(stamps)))
        assert tree.get_n_leaves() == draw.right


def test_far_reading_comes_out_of_robust_scaler():
    for draw in draws(outliers.ask_far_reading):
        low, high, glitch, median, iqr = numbers(draw.stem)
        z = RobustScaler().fit_transform(column([low, high, glitch, *[median - iqr / 2, median, median + iqr / 2] * 5]))
        assert numbers(draw.right) == pytest.approx([z.max() if "highest" in draw.prompt else z.min()])


def test_normal_spread_agrees_with_robust_scaler_and_with_the_printed_table():
    for draw in draws(outliers.ask_normal_spread):
        mean, spread, low, high = numbers(draw.stem)
        x = column(norm.ppf(np.linspace(0, 1, 20_001)[1:-1], mean, spread))
        assert RobustScaler(quantile_range=(low, high)).fit_transform(x).std() == pytest.approx(draw.right, abs=0.002)
        quantile = float(draw.table[1][draw.table[0].index(f"{high / 100:g}")])
        assert draw.is_right(round(1 / (2 * quantile), 2))


def test_box_plot_is_solved_from_its_alt_text():
    for draw in draws(outliers.ask_box_plot):
        least, most, lower, upper, median, far = numbers(draw.alt)
        z = scaler_in(draw.stem).fit_transform(column([least, most, far, *[lower, median, upper] * 5])).ravel()
        assert z[1] - z[0] == pytest.approx(draw.right)


@pytest.mark.parametrize("question", [outliers.ask_box_plot, real_data.ask_fold_scores], ids=lambda each: each.id)
def test_a_figure_is_labelled_with_the_numbers_of_its_alt_text(question):
    for draw in draws(question, 3):
        figure = Figure()
        draw.figure(figure)
        labels = {float(text.get_text()) for axes in figure.axes for text in axes.texts}
        assert labels == set(numbers(draw.alt.split(". ", 1)[1]))


def test_test_value_comes_from_a_fit_on_the_training_rows():
    for draw in draws(practice.ask_test_value):
        scaler = MinMaxScaler(clip="clip=True" in draw.stem).fit(column(numbers(draw.stem)[:3]))
        z = scaler.transform([numbers(draw.prompt)])
        assert numbers(draw.right) == pytest.approx(z[0])


def test_steady_column_comes_out_of_standard_scaler():
    for draw in draws(practice.ask_steady_column):
        rows, constant, x = numbers(draw.stem)
        z = StandardScaler().fit(np.full((int(rows), 1), constant)).transform([[x]])
        if "NumPy" in draw.stem:
            assert draw.right == "Infinity or NaN"
        else:
            assert numbers(draw.right) == pytest.approx(z[0])


def test_new_values_agree_with_a_simulation():
    rng = np.random.default_rng(0)
    for draw in draws(practice.ask_new_values, 24):
        n, new = numbers(draw.stem)
        z = MinMaxScaler().fit(rng.random((int(n), 5000))).transform(rng.random((100, 5000)))
        share = ("below" in draw.prompt) * np.mean(z < 0) + ("above" in draw.prompt) * np.mean(z > 1)
        assert share * new == pytest.approx(draw.right, rel=0.1)


@pytest.mark.parametrize("question", [practice.ask_testing_code, project.ask_saving_code], ids=lambda each: each.id)
def test_the_blamed_line_is_the_one_with_a_known_fault(question):
    fault = re.compile(r"\.fit\(X[,)]|fit_transform|predict\(X_test\)|\[-1\]")
    listings = set()
    for draw in draws(question, 400):
        lines = draw.listing.splitlines()
        assert numbers(draw.right) == [place for place, line in enumerate(lines, 1) if fault.search(line)]
        assert len(lines) <= 9 and max(map(len, lines)) <= 64
        listings.add(draw.listing)
    # Every scaler and model, with each of the three faults and with none.
    assert len(listings) == 4 * 3 * 4


def test_standardizing_helps_real_neighbours_in_just_the_listed_tables():
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 2
    for draw in draws(real_data.ask_three_tables, 24):
        for letter, row in zip("PQR", body(draw), strict=True):
            X = StandardScaler().fit_transform(rng.normal(size=(len(y), 2)) + np.outer(y, [3, 0]))
            X = X * row[1::2] + row[::2]
            models = [KNeighborsClassifier(15), make_pipeline(StandardScaler(), KNeighborsClassifier(15))]
            raw, scaled = (model.fit(X[:200], y[:200]).score(X[200:], y[200:]) for model in models)
            assert (scaled - raw > 0.05) == (letter in draw.right)


def test_fold_scores_are_far_from_the_edge_of_the_rule():
    for draw in draws(real_data.ask_fold_scores):
        default, *rivals = np.reshape(numbers(draw.alt)[2:], (4, 5))
        for letter, lead in zip("PQR", rivals - default, strict=True):
            if draw.right == f"Scaler {letter}":
                assert lead.mean() > 2 * lead.std(ddof=1)
            else:
                assert lead.mean() < 0.8 * lead.std()


def test_only_the_right_scaler_gives_the_step_what_it_needs():
    needs = {
        "between 0 and 1": lambda X, Z: Z.min() > -1e-9 and Z.max() < 1 + 1e-9,
        "stay zero": lambda X, Z: np.allclose(Z[X == 0], 0) and np.abs(Z).max() <= 1,
        "quartiles": lambda X, Z: (Z[75] - Z[25]).min() >= 0.5,
        "same share": lambda X, Z: np.isclose(*Z.var(axis=0), rtol=0.1),
    }
    for draw in draws(real_data.ask_scaler_for_step):
        least, lower, *_, most = body(draw).T
        X = np.vstack([least + np.arange(100)[:, None] * (lower - least) / 25, most])
        (is_met,) = (test for words, test in needs.items() if words in draw.prompt)
        assert [name for name in draw.answers if is_met(X, scaler_in(name).fit_transform(X))] == [draw.right]


def test_category_columns_end_up_with_the_wanted_weights():
    for draw in draws(project.ask_category_columns):
        for letter, (spread, years) in zip("PQ", body(draw), strict=True):
            b = spread if draw.right.split()[-1] in (letter, "both") else 1
            assert 1 / b == pytest.approx(years / numbers(draw.stem)[0])


def test_only_the_right_treatment_makes_the_two_differences_equal():
    for draw in draws(project.ask_scaler_for_columns):
        for name in draw.answers:
            Z = scaler_in(name).fit(body(draw).T).transform(np.array([[0, 0], numbers(draw.stem)]))
            assert np.isclose(*(Z[1] - Z[0]), rtol=0.1) == (name == draw.right)


@pytest.mark.parametrize(
    ("question", "misconception"),
    [
        (practice.ask_test_value, misconceptions.SCALE_THEN_SPLIT),
        (practice.ask_test_value, misconceptions.STAYS_IN_RANGE),
        (outliers.ask_far_reading, misconceptions.REMOVES_OUTLIERS),
        (real_data.ask_three_tables, misconceptions.ALWAYS_HELPS),
        (trees.ask_first_split, misconceptions.TREES_NEED_IT),
        (project.ask_category_columns, misconceptions.ONE_HOT_RULE),
        (practice.ask_steady_column, misconceptions.DIVIDES_BY_ZERO),
    ],
)
def test_a_quick_question_nearly_always_offers_its_misconception(question, misconception):
    offered = Counter(each for draw in draws(question, 200) for each in {wrong.misconception for wrong in draw.wrong})
    assert "before" in question.sets
    assert offered[misconception] >= 160
