"""What `audit` points out in a table before any model sees it, and what it rightly lets pass."""

import io

import numpy as np
import pandas as pd
import pytest

from helpers.auditing.flags import flag_columns
from helpers.auditing.leaks import find_leaks
from helpers.auditing.table import read_table
from helpers.data import load_real
from tests.support.tables import CLEAN, DAYS, N, from_csv, read

pytestmark = pytest.mark.filterwarnings("error")
rng = np.random.default_rng(3)
PRICE = pd.Series(rng.lognormal(5, 0.5, N).round(2))
IS_YES = CLEAN.label == "yes"
GRADE = pd.Series(rng.integers(1, 6, N))
TOWN = rng.choice(["Oslo", "Bergen", "Bodø"], N)


def leaks(column, y):
    return list(find_leaks(read_table(CLEAN.drop(columns="label").assign(x=column), y, None)))


@pytest.mark.parametrize(
    ("column", "y"),
    [
        (np.log(PRICE), PRICE),
        (-1 / PRICE.mask(PRICE.index < 30), PRICE),
        (PRICE.map("${:.0f}".format), PRICE),
        (PRICE * rng.normal(1.2, 0.01, N), PRICE),
        (pd.qcut(PRICE, 3, labels=["mid", "low", "top"]), PRICE),
        ((PRICE > 200) | (PRICE.rank() == 130), PRICE),
        (PRICE, PRICE > 200),
        (1 - IS_YES, CLEAN.label),
        (IS_YES ^ (CLEAN.index == 5), CLEAN.label),
        (np.where(IS_YES, TOWN, None), CLEAN.label),
        (PRICE.where(IS_YES), CLEAN.label),
        (GRADE.map({1: 7, 2: 3, 3: 9, 4: 1, 5: 4}), GRADE),
        (PRICE.where(IS_YES & (CLEAN.index % 25 > 0), 0), CLEAN.label),
        (GRADE >= 4, GRADE),
    ],
)
def test_a_column_that_gives_y_away_is_named(column, y):
    assert leaks(column, y) == ["x"]


@pytest.mark.parametrize(
    ("column", "y"),
    [
        (PRICE * rng.normal(1, 0.15, N), PRICE),
        (IS_YES + rng.normal(0, 0.35, N), CLEAN.label),
        (IS_YES ^ (rng.random(N) < 0.1), CLEAN.label),
        (IS_YES, 8 * IS_YES + rng.normal(size=N)),
        (DAYS, DAYS.rank() ** 2 / 7),
        (TOWN, CLEAN.label),
        (TOWN, CLEAN.index < 5),
        (PRICE.max() == PRICE, PRICE),
        ([f"shop {n % 90}" for n in range(N)], GRADE),
    ],
)
def test_a_strong_or_a_useless_feature_is_no_leak(column, y):
    assert leaks(column, y) == []


def with_zeros(values, count):
    return np.r_[np.zeros(count), values[count:]]


@pytest.mark.parametrize(
    ("name", "values", "flagged"),
    [
        ("x", with_zeros(rng.normal(72, 12, N).round(), 9), True),
        ("x", with_zeros(rng.normal(32, 5, N).round(1), 1), True),
        ("Insulin", with_zeros(rng.lognormal(4.8, 0.7, N).round(), 95), True),
        ("x", rng.poisson(4, N), False),
        ("x", with_zeros(rng.geometric(0.05, N), 60), False),
        ("x", with_zeros(rng.exponential(8, N).round(1), 90), False),
        ("x", with_zeros(rng.lognormal(8, 1, N).round(), 150), False),
        ("x", rng.normal(5, 8, N).round(), False),
        ("hours_worked", with_zeros(rng.normal(38, 5, N).round(), 40), False),
    ],
)
def test_zeros_are_flagged_only_where_they_stand_apart(name, values, flagged):
    assert ("zeros" in flag_columns(pd.DataFrame({name: values.astype(float)}))) == flagged


SUMS = CLEAN.drop(columns="label").sum().to_dict()


@pytest.mark.parametrize(
    ("row", "place"),
    [
        ({"town": "Total", **SUMS}, N),
        ({"town": "Grand Total", "income": SUMS["income"]}, N),
        ({"town": "SUM:", **SUMS}, 0),
        ({"town": "Norway", **SUMS}, 50),
        ({"town": "Average", "age": 48}, N),
        ({"age": "Total"}, N),
        (SUMS, N),
    ],
)
def test_a_total_row_is_left_out_and_named(row, place):
    rows = CLEAN.assign(town=TOWN).to_dict("records")
    rows.insert(place, {"label": "no", **row})
    table = read_table(*from_csv(pd.DataFrame(rows)), None)
    assert table.totals == [place] and f"X.iloc[{place}]" in table.warnings[0]
    assert table.features.income.tolist() == CLEAN.income.tolist()


def test_subtotals_are_named_but_a_brand_and_a_film_are_not():
    town = np.where(CLEAN.index % 10 == 5, "Total", TOWN)
    larger = np.where(town == "Total", 9, 1)
    assert "20 rows, such as 'Total'" in read(town=town, age=CLEAN.age * larger, income=PRICE * larger).warnings[0]
    assert read(brand=town, film=[*TOWN[1:], "Total Recall"], plan=["All", "Some"] * 100).warnings == []


def warnings_on(table, **options):
    table = pd.read_csv(io.StringIO(table.to_csv(index=False, **options)))
    return read_table(table.iloc[:, :-1], table.iloc[:, -1], None).warnings


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN[["height", "height", "age"]],
        CLEAN[["age", "label"]].assign(town=TOWN, when=DAYS, fee=PRICE.map("${}".format), last=TOWN),
        pd.DataFrame({"a": [np.nan, *PRICE[1:]], "b": TOWN, "c": CLEAN.label}),
    ],
    ids=["mixed", "equal cells", "mostly text", "a gap"],
)
def test_a_first_row_that_became_the_header_is_named(table):
    assert "header=None" in warnings_on(table, header=False)[0]
    assert warnings_on(table) == []


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [1990, 2000, 2005, "label"], ["0.5", "2.5", "10", "label"]])
def test_numbers_may_be_real_names(names):
    assert warnings_on(CLEAN.set_axis(names, axis=1)) == []


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "digits"])
def test_a_clean_real_table_raises_no_alarm(name):
    table = read_table(*load_real(name), None)
    assert table.warnings == [] and find_leaks(table) == {} and set(table.columns.left_out.values()) <= {"constant"}
    assert not {"zeros", "possible category", "possible id"} & set(flag_columns(table.features))
