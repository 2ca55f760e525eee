"""Each key of lessons 01 to 05, confirmed from what the paper shows and by another route."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn import linear_model, preprocessing
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

from helpers.questions import distances, gradients, misconceptions, one_formula, penalties, shape
from helpers.questions.wording import number


def draws(question, count=40):
    return [question.draw("test", str(seed)) for seed in range(count)]


def numbers(text):
    found = re.findall(r"−?\d[\d,]*(?:\.\d+)?", text)
    return np.array([float(each.replace("−", "-").replace(",", "")) for each in found])


def body(draw):
    """The numbers of the table, without its header and its row names."""
    return np.array([numbers(" ".join(row[1:])) for row in draw.table[1:]])


def named_scalers(text):
    return [getattr(preprocessing, name)() for name in re.findall(r"`(\w+Scaler)`", text)]


def answer_of(draw, misconception):
    return next(each.answer for each in draw.wrong if each.misconception == misconception)


def uncorrelated(n_features):
    """Fifty rows of standardized columns with no correlation."""
    X = np.random.default_rng(0).normal(size=(50, n_features))
    return np.linalg.qr(X - X.mean(axis=0))[0] * np.sqrt(50)


def drawn(draw):
    figure = Figure(figsize=(5, 2.2))
    draw.figure(figure)
    return figure.axes


@pytest.mark.parametrize(
    ("value", "text"), [(-1e-12, "0"), (0.1 + 0.2, "0.3"), (-2.5, "−2.5"), (12000, "12,000"), (np.int64(7), "7")]
)
def test_number(value, text):
    assert number(value) == text


@pytest.mark.parametrize(
    ("question", "misconception"),
    [
        (shape.ask_histogram, misconceptions.MAKES_NORMAL),
        (shape.ask_histogram, misconceptions.LIKE_A_LOGARITHM),
        (shape.ask_count_columns, misconceptions.NEEDS_NORMAL),
        (one_formula.ask_new_value, misconceptions.REFIT_ON_TEST),
        (one_formula.ask_new_value, misconceptions.ALONG_ROWS),
        (gradients.ask_related_features, misconceptions.CURES_COLLINEARITY),
        (penalties.ask_refit_line, misconceptions.CHANGES_LEAST_SQUARES),
        (penalties.ask_lasso_order, misconceptions.PENALTY_IGNORES_UNITS),
    ],
)
def test_a_quick_question_always_offers_the_misconception(question, misconception):
    assert "before" in question.sets
    assert all(answer_of(draw, misconception) in draw.choices.values() for draw in draws(question))


def test_new_value():
    for draw in draws(one_formula.ask_new_value):
        X, scaler = body(draw), preprocessing.MinMaxScaler()
        assert float(draw.right) == approx(scaler.fit(X[:2]).transform(X[2:])[0, 1])
        assert float(answer_of(draw, misconceptions.REFIT_ON_TEST)) == approx(scaler.fit_transform(X[2:])[0, 1])
        assert float(answer_of(draw, misconceptions.ALONG_ROWS)) == approx(scaler.fit_transform(X.T)[1, 2])


def test_scaler_for_a_need():
    for draw in draws(one_formula.ask_scaler_for_a_need):
        x = numbers(draw.stem)[:5, None]
        for choice in draw.choices.values():
            z = named_scalers(choice)[0].fit_transform(x).round(9)
            holds = {
                "add up": abs(z.sum()) < 1e-6,
                "is negative": (z >= 0).all(),
                "keeps its sign": (np.sign(z) == np.sign(x)).all(),
                "as many": (z > 0).sum() == (z < 0).sum(),
            }
            assert [met for need, met in holds.items() if need in draw.stem] == [choice == draw.right]


def mended(draw):
    """The listing with the keyed line replaced as the reason says."""
    if draw.right == "None of them":
        return draw.listing
    line = re.search(r"Write `(.*?)`", draw.reason)[1]
    return re.sub(rf"(?m)^.*# {draw.right[-1]}$", line, draw.listing)


def run(code, **variables):
    exec(code, variables)
    return variables


def test_scaling_by_hand():
    X_train, X_test = np.random.default_rng(0).uniform(1, 9, size=(2, 5, 5))
    for draw in draws(one_formula.ask_scaling_by_hand, 60):
        Z_test = named_scalers(draw.stem)[0].fit(X_train).transform(X_test)
        name, expected = ("X_back", X_test) if "X_back" in draw.listing else ("Z_test", Z_test)
        given = {"np": np, "iqr": stats.iqr, "X_train": X_train, "X_test": X_test, "Z_test": Z_test}
        assert np.allclose(run(draw.listing, **given)[name], expected) == (draw.right == "None of them")
        assert run(mended(draw), **given)[name] == approx(expected)


def test_two_scalers():
    for draw in draws(one_formula.ask_two_scalers):
        mean, spread, low, high = numbers(" ".join(draw.table[1]))
        below, above = (4, 1) if mean - low < high - mean else (1, 4)
        column = np.repeat([low, mean, high], [below, 15, above])[:, None]
        assert (column.mean(), column.std()) == approx((mean, spread))
        pipeline = make_pipeline(*named_scalers(draw.stem)).fit(column)
        assert draw.is_right(round(pipeline.transform([numbers(draw.prompt)]).item(), 1))


def test_histogram():
    for draw in draws(shape.ask_histogram):
        raw, logged = re.findall(r"has histogram (\w)", draw.stem)
        assert draw.right[-1] == (logged if "take its logarithm" in draw.stem else raw)
        for axes in drawn(draw):
            assert f"{axes.get_title()}: {', '.join(str(bar.get_height()) for bar in axes.patches)}." in draw.alt


def test_count_columns():
    rng = np.random.default_rng(0)
    samples = [rng.normal(size=99), rng.random(99), rng.lognormal(size=99), rng.random(99) > 0.8]
    samples += [np.zeros(99), np.ones(99)]
    for draw in draws(shape.ask_count_columns):
        Z = preprocessing.scale(np.repeat(np.column_stack(samples), body(draw).ravel().astype(int), axis=1))
        reached = np.isclose(Z.mean(axis=0), 0) & np.isclose(Z.std(axis=0), 1)
        assert int(draw.right) == (reached if "reach" in draw.prompt else ~reached).sum()


def test_moment():
    x = np.random.default_rng(0).lognormal(size=50)
    for draw in draws(shape.ask_moment):
        skewness, kurtosis, start, factor = numbers(draw.stem)
        z = preprocessing.scale(start + (factor if " + " in draw.stem else -factor) * x)
        given, measure = (skewness, stats.skew) if "skewness" in draw.prompt else (kurtosis, stats.kurtosis)
        assert draw.right == approx(given * measure(z) / measure(x))
        assert kurtosis > skewness**2 + 1, "no feature has these moments"


def nearest(X, query):
    return NearestNeighbors(n_neighbors=1).fit(X).kneighbors([query])[1].item()


def test_flip_divisor():
    for draw in draws(distances.ask_flip_divisor):
        points = numbers(draw.stem).reshape(3, 2)
        scaled = [points / [1, b] for b in (1, draw.right - 0.01, draw.right + 0.01)]
        assert [nearest(each[1:], each[0]) for each in scaled] == [0, 0, 1]
        assert draw.right == approx(round(draw.right))


def test_nearest_point():
    for draw in draws(distances.ask_nearest_point):
        points = numbers(draw.alt)[2:].reshape(5, 2)
        assert {tuple(line.get_xydata()[0]) for line in drawn(draw)[0].lines} == {*map(tuple, points)}
        feature, factor = numbers(draw.stem)
        points[:, int(feature) - 1] *= 1 / factor if "divides" in draw.stem else factor
        assert draw.right[-1] == "PQRS"[nearest(points[1:], points[0])]


def test_distance_share():
    for draw in draws(distances.ask_distance_share):
        means, spreads = body(draw).T
        X = (means + spreads * uncorrelated(2)) / [1, numbers(draw.stem)[1]]
        asked = X[:, [int(numbers(draw.prompt)[0]) - 1]]
        assert draw.right == approx(100 * pdist(asked, "sqeuclidean").sum() / pdist(X, "sqeuclidean").sum())


def test_scaler_for_neighbours():
    for draw in draws(distances.ask_scaler_for_neighbours):
        widths = body(draw)
        p, q = widths[:, :1] / widths
        wanted = p > q if "want P" in draw.stem else q > p if "want Q" in draw.stem else p == q
        assert [draw.right] == list(np.array(["`StandardScaler`", "`MinMaxScaler`", "`RobustScaler`"])[wanted])


def test_refit_line():
    x, noise = uncorrelated(2).T
    for draw in draws(penalties.ask_refit_line):
        slope, p_value, factor = numbers(draw.stem)
        y = slope * (x + noise * np.sqrt(48) / stats.t.isf(p_value / 2, 48))
        new_x = x / factor if "divide" in draw.stem else x * factor
        assert numbers(draw.right) == approx([np.polyfit(new_x, y, 1)[0], stats.pearsonr(new_x, y).pvalue])


def test_lasso_order():
    Z = uncorrelated(4)
    for draw in draws(penalties.ask_lasso_order, 24):
        means, spreads, effects = body(draw).T
        fits = [linear_model.Lasso(alpha).fit(means + spreads * Z, Z @ effects) for alpha in (0.1, 1, 10, 100)]
        lifetimes = sum(fit.coef_ != 0 for fit in fits)
        assert sorted(lifetimes) == [1, 2, 3, 4]
        assert draw.right[-1] == "PQRS"[lifetimes.argmin() if "first" in draw.prompt else lifetimes.argmax()]


def test_matching_penalty():
    X = 10 * uncorrelated(1)
    y = 30 * X[:, 0]
    for draw in draws(penalties.ask_matching_penalty):
        model, (alpha, factor) = getattr(linear_model, draw.stem.split()[0]), numbers(draw.stem)[-2:]
        new_X = X / factor if "divide" in draw.stem else X * factor
        before = model(alpha).fit(X, y).predict(X)
        assert model(draw.right).fit(new_X, y).predict(new_X) == approx(before)
        assert model(alpha).fit(new_X, y).predict(new_X) != approx(before)


def test_original_units():
    X, X_new = np.random.default_rng(0).uniform(10, 90, size=(2, 20, 3))
    y = X @ [4, -3, 5]
    for draw in draws(penalties.ask_original_units, 60):
        scaler, name = named_scalers(draw.stem)[0], re.search(r"model = (\w+)", draw.listing)[1]
        model = getattr(linear_model, name)
        expected = make_pipeline(scaler, model()).fit(X, y).predict(X_new)
        a, a_plus_b = scaler.inverse_transform([[0.0] * 3, [1.0] * 3])
        given = {name: model, "X": X, "y": y, "X_new": X_new, "a": a, "b": a_plus_b - a}
        assert np.allclose(run(draw.listing, **given)["y_new"], expected) == (draw.right == "None of them")
        assert run(mended(draw), **given)["y_new"] == approx(expected)


def test_related_features():
    for draw in draws(gradients.ask_related_features):
        strengths = {}
        for (name, _), [r] in zip(draw.table[1:], body(draw), strict=True):
            X = uncorrelated(2) @ np.linalg.cholesky([[1, r], [r, 1]]).T * [3, 500]
            if name in draw.stem:
                X = named_scalers(draw.stem)[0].fit_transform(X)
            strengths[name] = linear_model.LinearRegression().fit(X[:, :1], X[:, 1]).score(X[:, :1], X[:, 1])
        assert draw.right == (max if "most" in draw.prompt else min)(strengths, key=strengths.get)


def test_condition_number():
    for draw in draws(gradients.ask_condition_number):
        design = np.column_stack([np.ones(50), uncorrelated(2) * numbers(draw.stem)[-2:]])
        least, _, greatest = np.linalg.eigvalsh(design.T @ design)
        assert draw.right == approx(greatest / least)


def test_contour_has_one_loss_all_along():
    for draw in draws(gradients.ask_contour):
        [axes] = drawn(draw)
        curve, cross = (line.get_xydata() for line in axes.lines)
        order = [0, 1] if axes.get_xlabel() == "intercept" else [1, 0]
        intercepts, slopes = (curve - cross)[:, order].T
        losses = np.mean((intercepts + slopes * draw.right * uncorrelated(1)) ** 2, axis=0)
        assert losses == approx(losses[0])
        extents = np.column_stack([curve.min(axis=0), curve.max(axis=0)])[order]
        assert numbers(draw.alt) == approx(extents.ravel(), abs=0.01)
