"""`audit` on CSV files as people save them, and the lines that it gives to paste."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from helpers import audit
from helpers.auditing.flags import flag_columns
from helpers.auditing.table import read_table
from helpers.auditing.wording import AuditError

pytestmark = pytest.mark.filterwarnings("error")
N = 200
rng = np.random.default_rng(0)
DAYS = pd.Series(pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, N), unit="D"))
CLEAN = pd.DataFrame(
    {
        "age": rng.integers(18, 80, N),
        "income": rng.lognormal(8, 0.6, N).round(2),
        "height": rng.normal(1.7, 0.1, N).round(2),
        "label": np.repeat(["no", "yes"], N // 2),
    }
)


def split(table):
    return table.drop(columns="label"), table["label"]


def from_csv(table):
    return split(pd.read_csv(io.StringIO(table.to_csv(index=False))))


def read(keep=(), **columns):
    return read_table(*from_csv(CLEAN.assign(**columns)), None, keep)


def seconds(dates):
    return [date.timestamp() for date in dates]


def fixes_in(message):
    return [eval(f"dict({call})") for call in re.findall(r"pd\.read_csv\(\.\.\., (.*?)\)[.;]", message)]


def sparse_numbers():
    return rng.choice(900_000, N, replace=False) + 100_000


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, sparse_numbers()) for name in ("id", "CustomerID", "order no.", "userid", "Account", "ID_cliente")),
        ("Unnamed: 0", np.arange(N) % 120),
        ("patient_id", np.arange(N) // 4),
        ("x", np.arange(N)),
        ("x", rng.permutation(N) + 5001.0),
        ("x", np.sort(rng.choice(N * 3 // 2, N, replace=False))),
        ("x", np.r_[np.arange(N - 3), 0, 1, 2] * 10),
        ("x", np.r_[np.arange(N // 2), np.arange(N // 2) + 90_000]),
        ("x", [*range(N - 2), "?", None]),
    ],
)
def test_an_id_is_left_out_by_name_unless_it_is_kept(name, values):
    table = read(**{name: values})
    assert table.columns.left_out == {name: "id"} and f"row numbers: {name}." in table.notes[0]
    assert name in read([name], **{name: values}).columns.used


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", np.sort(rng.integers(18, 80, N))),
        ("x", rng.poisson(3, N)),
        ("x", np.arange(N) + 1820),
        ("x", np.sort(sparse_numbers())),
        ("x", np.linspace(0, 1, N)),
        ("Day", np.arange(N)),
        ("price", np.sort(sparse_numbers())),
        *((name, sparse_numbers()) for name in ("paid", "highest_bid", "uric_acid", "price_index", "number_of_views")),
        ("has_id", np.arange(N) % 2),
        ("room_number", rng.integers(1, 9, N)),
    ],
)
def test_a_real_whole_number_feature_stays(name, values):
    assert read(**{name: values}).columns.left_out == {}


def test_a_doubtful_id_stays_and_is_flagged():
    values = np.sort(sparse_numbers()).astype(float)
    assert list(flag_columns(pd.DataFrame({"x": values, "price": values}))["possible id"]) == ["x"]


def test_a_lone_column_is_audited_whatever_it_looks_like():
    assert audit(np.arange(N)[:, None], CLEAN.label).flags == {
        "possible id": {"column 0": "whole numbers, in the order of the rows"}
    }


def test_a_row_number_does_not_lift_the_tree():
    result = audit(*split(pd.read_csv(io.StringIO(CLEAN.to_csv()))))
    assert result.table["mean"]["tree"].max() < 0.65
    assert "Used 3 of 4 columns: age, income, height." in repr(result) and result.left_out == {"Unnamed: 0": "id"}


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", " %Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M"),
        *("%m/%d/%Y %I:%M %p", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%a %d %B %Y"),
    ],
)
def test_unambiguous_dates_are_read(spelling):
    table = read(when=["?", "soon", *DAYS[2:].dt.strftime(spelling)])
    assert table.features["when"][2:].tolist() == seconds(DAYS[2:]) and table.features["when"][:2].isna().all()


def test_ambiguous_dates_are_not_guessed_and_each_fix_works():
    days = DAYS.map(lambda date: date.replace(day=date.day % 12 + 1))
    X, y = from_csv(CLEAN.assign(when=days.dt.strftime("%d/%m/%Y")))
    table = read_table(X, y, None)
    assert table.columns.left_out == {"when": "unclear dates"} and "for month, day, year, run" in table.notes[0]
    exec(re.search(r'for day, month, year, run (.*?"coerce"\))', table.notes[0])[1], {"X": X, "pd": pd})
    assert read_table(X, y, None).features["when"].tolist() == seconds(days)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (["March", "May"] * 100, "text"),
        (["12:30", "9:15"] * 100, "text"),
        (["1", "2", "three", "four"] * 50, "text"),
        (["1.2.3", "10.0.1"] * 100, "text"),
        (["25/12/2021", "12/25/2021"] * 100, "mixed dates"),
        (["$1,200.50", "$3"] * 100, "units"),
        (["45 %", "3.5 %"] * 100, "units"),
        (["?", " "] * 100, "empty"),
        ([0.1 + 0.2, 0.3] * 100, "constant"),
    ],
)
def test_other_columns_are_left_out_with_their_reason(values, reason):
    assert read(x=values).columns.left_out == {"x": reason}


@pytest.mark.parametrize("strays", [["?", " ", "n/a", "-", "#DIV/0!"] * 16, ["tbc", "see note", "1..2"]])
def test_stray_cells_are_gaps(strays):
    table = read(height=[*strays, *CLEAN.height[len(strays) :]])
    assert table.features.height.dropna().tolist() == CLEAN.height[len(strays) :].tolist()
    assert f"height ({sum(stray != 'n/a' for stray in strays)}: {strays[0]!r}" in table.notes[0]


@pytest.mark.parametrize(("decimal", "thousands"), [(",", ""), (",", "."), (".", ","), (",", " "), (".", "'")])
def test_punctuated_numbers_get_the_arguments_that_read_them(decimal, thousands):
    marks = str.maketrans({".": decimal, ",": thousands})
    saved = CLEAN.assign(**{name: [f"{v:,}".translate(marks) for v in CLEAN[name]] for name in ("income", "height")})
    saved.loc[0, "income"] = "?"
    text = saved.assign(when=DAYS.dt.strftime("%d.%m.%Y")).to_csv(index=False)
    (fix,) = fixes_in(read_table(*split(pd.read_csv(io.StringIO(text))), None).notes[0])
    features = read_table(*split(pd.read_csv(io.StringIO(text), **fix)), None).features
    assert features.income[1:].tolist() == CLEAN.income[1:].tolist() and features["when"].tolist() == seconds(DAYS)


@pytest.mark.parametrize("negative", ["−1.5", "(1.5)", "1.5-"])
def test_an_unusual_minus_sign_is_no_gap_and_its_fix_works(negative):
    X, y = from_csv(CLEAN.assign(x=[negative, *CLEAN.height[1:]]))
    exec(re.search(r"X\[name\] = .*\)", read_table(X, y, None).notes[0])[0], {"X": X, "name": "x"})
    assert read_table(X, y, None).features.x.tolist() == [-1.5, *CLEAN.height[1:]]


def test_a_few_commas_are_no_strays_and_an_unclear_one_gets_both_fixes():
    table = read(x=["1,250", *[7, 8] * 99, 9])
    assert table.columns.left_out == {"x": "punctuation"}
    assert fixes_in(table.notes[0]) == [{"decimal": ","}, {"thousands": ","}]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.to_csv(index=False, sep=";"),
        CLEAN.to_csv(index=False, sep=";", decimal=","),
        CLEAN.to_csv(index=False, sep="\t"),
        "Customers 2024\n" + CLEAN.to_csv(index=False),
        "Customers 2024\n\n" + CLEAN.to_csv(index=False),
        "Customers 2024,,,\n,,,\n" + CLEAN.to_csv(index=False),
        "Customers 2024;;;\n" + CLEAN.to_csv(index=False, sep=";"),
    ],
    ids=range(7),
)
def test_a_misread_file_gets_the_arguments_that_read_it(text):
    table = pd.read_csv(io.StringIO(text))
    with pytest.raises(AuditError, match="misread") as raised:
        audit(table.iloc[:, :-1], table.iloc[:, -1])
    (fix,) = fixes_in(str(raised.value))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text), **fix), CLEAN)


NUMBERS = CLEAN.drop(columns="label")
MESSY = NUMBERS.assign(
    **{'it\'s "$odd$"\n\\': ["?", "tbc", np.inf, *CLEAN.height[3:]], "id": range(N), "city": "Oslo", "same": 1},
    when=[" ", *DAYS[1:].dt.strftime("%d/%m/%Y")],
)
TYPED = NUMBERS.assign(
    when=DAYS.dt.tz_localize("Europe/Oslo"),
    day=DAYS.dt.date,
    flag=CLEAN.age > 40,
    visits=pd.array([1, 2, 3, None] * 50, dtype="Int64"),
    grade=pd.Categorical([1, 2] * 100),
)


@pytest.mark.parametrize(
    ("X", "y", "options"),
    [
        (NUMBERS, CLEAN.label, {}),
        (NUMBERS.to_numpy(), CLEAN.income.to_numpy() * 2, {}),
        (*from_csv(MESSY.assign(label=["?", None, " no", *CLEAN.label[3:]])), {}),
        (TYPED.set_axis(np.arange(N) // 2), ["n/a", "?", "lost", *CLEAN.income[3:]], {}),
        (MESSY.set_axis(["a", "a", 3, ("b", 1), 2.5, None, "same", DAYS[0]], axis=1), CLEAN[["label"]], {}),
        (NUMBERS.to_numpy().tolist(), np.array([0, 1] * 100, dtype=object), {}),
        (CLEAN.age, [0.5, 1.5] * 100, {"task": "classification"}),
        (np.c_[np.arange(N), rng.normal(size=(N, 40))], CLEAN.age > 40, {}),
    ],
    ids=["clean", "array", "messy", "typed", "odd names", "lists", "series", "wide"],
)
def test_the_pasted_lines_run_and_do_what_the_audit_did(X, y, options):
    before, result, names = pd.DataFrame(X).copy(), audit(X, y, **options), {"X": X, "y": y}
    exec(result.code, names)
    table = read_table(X, y, options.get("task"))
    if "prepare" in names:
        np.testing.assert_array_equal(names["prepare"](X)[table.features.index], table.features)
    for variable, scaler in zip(("knn", "ridge", "tree"), result.recommended.values(), strict=True):
        pipeline = names[variable]
        assert [step for step in pipeline.named_steps if "scaler" in step] == [f"{scaler}scaler"] * (scaler != "none")
        assert len(pipeline.predict(names["prepare"](X[:3]) if "prepare too" in result.code else X[:3])) == 3
    assert names["knn"][-1].n_samples_fit_ == len(table.features)
    if result.task == "classification":
        assert len(names["knn"].classes_) == 2
    pd.testing.assert_frame_equal(pd.DataFrame(X), before)


def lines_in(message):
    return re.findall(r"(?:X\['\w+'\]|y) = .*?\.str\.strip\(\)", message)


@pytest.mark.parametrize(
    ("form", "marks"),
    [("${:,.2f}", ",."), ("{:,.2f} €", ".,"), ("{:,.2f}\u00a0€", " ,"), ("{:.2f} m2", ",."), ("{:.2f}%", ".,")],
)
def test_the_line_that_strips_a_unit_gives_the_true_numbers(form, marks):
    written = CLEAN.income.map(form.format).str.translate(str.maketrans(",.", marks))
    X, y = from_csv(CLEAN.assign(income=written))
    (line,) = lines_in(read_table(X, y, None).notes[0])
    exec(line, {"X": X})
    assert read_table(X, y, None).features.income.tolist() == CLEAN.income.tolist()

    with pytest.raises(AuditError) as refusal:
        read_table(X[["age"]], written, None)
    exec(lines_in(str(refusal.value))[0], names := {"y": written})
    assert read_table(X[["age"]], names["y"], None).target.values.tolist() == CLEAN.income.tolist()


def test_a_mark_beside_a_unit_that_could_mean_either_gets_both_lines():
    assert len(lines_in(read(fee=["914 €", "1.234 €"] * 100).notes[0])) == 2
    assert len(lines_in(read(fee=["914 €", "12 €"] * 100).notes[0])) == 1


def test_spaces_between_thousands_are_not_called_decimal_commas():
    (note,) = read(fee=["119 686", "12 000"] * 100).notes
    assert 'Those are thousands separators: read the file with pd.read_csv(..., thousands=" ")' in note


def test_a_code_for_a_gap_is_named_in_a_feature_and_in_y():
    coded = CLEAN.income.mask(CLEAN.index % 4 == 0, -999)
    flags = flag_columns(pd.DataFrame({"income": coded, "age": CLEAN.age.mask(CLEAN.index < 3, 99)}))
    assert flags["gap code"] == {"income": "50 of 200 values are -999"}
    assert "In y, 50 of 200 values are -999" in read_table(CLEAN[["age"]], coded, None).notes[-1]


def test_a_comma_that_ends_each_row_and_a_space_after_each_comma_are_named():
    head, _, body = CLEAN.to_csv(index=False, lineterminator="\n").partition("\n")
    table = pd.read_csv(io.StringIO(head + "\n" + body.replace("\n", ",\n")))
    with pytest.raises(AuditError, match="index_col=False"):
        audit(*split(table))
    table = pd.read_csv(io.StringIO(CLEAN.to_csv(index=False).replace(",", ", ")))
    assert "skipinitialspace=True" in " ".join(read_table(table, table.iloc[:, -1], None).notes)
