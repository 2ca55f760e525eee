"""The lines that `audit` gives to paste, run on the table as the user has it."""

import numpy as np
import pandas as pd
import pytest

from helpers import audit
from helpers.auditing import recipe
from helpers.auditing.plan import plan_scoring
from helpers.auditing.recipe import Recipe
from helpers.auditing.table import read_table
from tests.support.tables import CLEAN, DAYS, N, from_csv

rng = np.random.default_rng(2)
NUMBERS = CLEAN.drop(columns="label")
MESSY = NUMBERS.assign(
    **{'it\'s "$odd$"\n\\': ["?", "tbc", np.inf, *CLEAN.height[3:]], "id": range(N), "city": "Oslo", "same": 1},
    price=["TBD", None, "($1,200.50)", *CLEAN.income[3:].map("${:,.2f}".format)],
    town=rng.choice(["Oslo", " Oslo", "Bergen", None], N),
    zip=rng.choice([1001, 1002, 1003, np.nan], N),
    when=[" ", *DAYS[1:].dt.strftime("%d/%m/%Y")],
)
WITH_TOTAL = pd.concat([CLEAN, NUMBERS.sum().to_frame().T.assign(label="Total")])
TYPED = NUMBERS.assign(
    when=DAYS.dt.tz_localize("Europe/Oslo"),
    day=DAYS.dt.date,
    flag=CLEAN.age > 40,
    visits=pd.array([1, 2, 3, None] * 50, dtype="Int64"),
    grade=pd.Categorical([1, 2] * 100),
)


# On labels that are noise, ridge may be left unscaled, and then warns of the dates in seconds.
@pytest.mark.filterwarnings("error", "ignore::scipy.linalg.LinAlgWarning")
@pytest.mark.parametrize(
    ("X", "y", "options"),
    [
        (NUMBERS.to_numpy(), CLEAN.income.to_numpy() * 2, {}),
        (*from_csv(MESSY.assign(label=["?", None, " no", *CLEAN.label[3:]])), {}),
        (TYPED.set_axis(np.arange(N) // 2), ["n/a", "?", "lost", *CLEAN.income[3:]], {}),
        (
            MESSY.set_axis(["a", "a", 3, ("b", 1), 2.5, None, "same", "p", "a", 0, DAYS[0]], axis=1),
            CLEAN[["label"]],
            {},
        ),
        (NUMBERS.to_numpy().tolist(), np.array([0, 1] * 100, dtype=object), {}),
        (CLEAN.age, [0.5, 1.5] * 100, {"task": "classification"}),
        (np.c_[np.arange(N), rng.normal(size=(N, 40))], CLEAN.age > 40, {}),
        (WITH_TOTAL.drop(columns="income"), WITH_TOTAL.income.map("{:.2f} €".format), {"max_rows": 100}),
        (NUMBERS, ["lone", *["rare"] * 6, *CLEAN.label[7:]], {"max_rows": 60, "random_state": None}),
    ],
    ids=["array", "messy", "typed", "odd names", "lists", "series", "wide", "total", "rare"],
)
def test_the_pasted_lines_give_the_printed_scores(X, y, options, monkeypatch):
    monkeypatch.setattr(recipe, "N_SPLITS", 2)
    monkeypatch.setattr(recipe, "N_REPEATS", 1)
    before, result, printed = pd.DataFrame(X).copy(), audit(X, y, **options), []
    names = {"X": X, "y": y, "print": lambda line: printed.append((line, names["scores"]))}
    exec(result.code, names)
    for (line, folds), pair in zip(printed, result.recommended.items(), strict=True):
        np.testing.assert_allclose(folds, result.scores[pair], rtol=0, atol=1e-12)
        assert line.endswith(f"{result.metric} {result.scores[pair].mean():.3f}")

    table = read_table(X, y, options.get("task"))
    if "prepare" in names:
        numbers = pd.DataFrame(names["prepare"](X)).select_dtypes("number")
        np.testing.assert_array_equal(numbers.iloc[table.features.index], table.features)
    assert len(names["knn"].predict(names["prepare"](X[:3]) if "prepare too" in result.code else X[:3])) == 3
    assert names["knn"][-1].n_samples_fit_ == len(table.features) and names["X"] is X and names["y"] is y
    pd.testing.assert_frame_equal(pd.DataFrame(X), before)


def test_new_rows_may_have_unseen_categories_gaps_and_other_types():
    X = NUMBERS.assign(
        price=CLEAN.income.map("${:.2f}".format),
        zip=rng.choice([1001, 1002, 1003, np.nan], N),
        town=rng.choice(["Oslo", "Bergen"], N),
    )
    table, names = read_table(X, CLEAN.label, None), {"X": X, "y": CLEAN.label}
    plan = plan_scoring(table, 2000, 0)
    exec(Recipe(X, table, plan).code(dict.fromkeys(plan.models, "none")).replace("knn, ridge, tree", "tree,"), names)
    new = X.head(2).assign(price=[12.5, "TBD"], zip=[1002, 9999], town=["Oslo", "Tromsø"])
    encoded = names["tree"][:-1].transform(new)
    assert encoded[:, 3].tolist() == [12.5, CLEAN.income.median()]
    assert encoded[:, 4:].tolist() == [[0, 0, 1, 0, 0, 1], [0] * 6]
