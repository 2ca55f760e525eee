"""`audit` on CSV files as people save them."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from helpers import audit
from helpers.auditing.flags import flag_columns
from helpers.auditing.table import read_table
from helpers.auditing.wording import AuditError
from tests.support.tables import CLEAN, DAYS, N, from_csv, read, split

pytestmark = pytest.mark.filterwarnings("error")
rng = np.random.default_rng(1)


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
    assert name in read([name], **{name: values}).used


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
        ("phone", rng.integers(0, 9, N)),
        ("x", 1_700_000_000 + sparse_numbers()),
        ("room_number", rng.integers(1, 9, N)),
    ],
)
def test_a_real_whole_number_feature_stays(name, values):
    assert read(**{name: values}).columns.left_out == {}


def test_a_doubtful_id_stays_and_is_flagged():
    values = np.sort(sparse_numbers()).astype(float)
    assert list(flag_columns(pd.DataFrame({"x": values, "price": values}))["possible id"]) == ["x"]


def test_a_lone_column_is_audited_whatever_it_looks_like():
    assert audit(np.arange(N)[:, None], CLEAN.label).flags["possible id"] == {
        "column 0": "whole numbers, in the order of the rows"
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


def test_days_of_one_month_are_dates_and_have_no_unit():
    assert list(read(when=[f"{n % 28 + 1} May 2020" for n in range(N)]).columns.date_spellings) == ["when"]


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
        ([f"Guest {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in range(N)], "text"),
        ([f"{n % 24}:{n % 60:02}" for n in range(N)], "units"),
        (["25/12/2021", "12/25/2021"] * 100, "mixed dates"),
        (["Oslo"] * N, "constant"),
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


@pytest.mark.parametrize(
    ("form", "marks"),
    [
        *(("{:,.2f}", marks) for marks in (",.", ".,", " ,", "'.")),
        *((form, ",.") for form in ("${:,.2f}", "USD {:.2f}", "{:.2f} EUR", "R$ {:,.2f}", "₹{:.2f}", "Rs. {:,.2f}")),
        *((form, ",.") for form in ("{:.2f} km/h", "{:.2f}kg", "{:.2f} m2", "{:.2f} °C", "{:.2f} sq ft", "pH {:.2f}")),
        *((form, ",.") for form in ("${:.2f}/month", "{:.2f} L/100km", " {:.2f} µg/m³ ", "CHF{:.2f}")),
        ("{:,.2f} €", ".,"),
        ("{:,.2f}\u00a0kr", " ,"),
        ("{:.2f}%", ".,"),
    ],
)
def test_numbers_with_units_and_separators_are_read_in_x_and_in_y(form, marks):
    written = [form.replace(spec, "{}").format(spec.format(value).translate(str.maketrans(",.", marks)))
               for spec in re.findall(r"\{.*\}", form) for value in CLEAN.income]  # fmt: skip
    written[0] = "TBD"
    table = read_table(CLEAN[["age"]].assign(income=written), written, None)
    assert table.features.income.tolist() == table.target.values.tolist() == CLEAN.income[1:].tolist()
    assert "Read text as numbers: income" in table.notes[0] and "'TBD'" in repr(table.notes)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        *(([negative, "2.5"], [-1.5, 2.5]) for negative in ("−1.5", "(1.5)", "1.5-")),
        *(([negative, "$2"], [-1.5, 2]) for negative in ("-$1.50", "$-1.50", "($1.50)")),
        (["914 €", "1.234 €"], [914, 1234]),
        (["0.914 kg", "1.234 kg"], [0.914, 1.234]),
        (["1,250", "7"], [1250, 7]),
        (["1,25", "7"], [1.25, 7]),
        (["₹1,23,456", "₹900"], [123456, 900]),
        (["30 km/h", "50 km/h", "TBD", "TBD"], [30, 50, np.nan, np.nan]),
        (["4", "5", "6", "$7"], [4, 5, 6, 7]),
        (["THB12.50", "THB3"], [12.5, 3]),
        (["IDR 5000", "IDR 700"], [5000, 700]),
        (["1 year", "2 years"], [1, 2]),
        (["$5", "$7", "0", "on request"], [5, 7, 0, np.nan]),
    ],
)
def test_signs_marks_and_plurals_are_read(cells, numbers):
    np.testing.assert_array_equal(read(x=cells * (N // len(cells))).features.x[: len(cells)], numbers)


@pytest.mark.parametrize("placeholder", ["TBD", "ask seller", "not measured"])
def test_a_common_placeholder_is_a_gap_and_is_quoted(placeholder):
    table = read(x=CLEAN.income.astype(object).mask(CLEAN.index % 5 < 3, placeholder))
    assert table.features.x.count() == 80 and f"x (120: {placeholder!r})" in table.notes[0]


@pytest.mark.parametrize(
    ("usual", "odd", "count"),
    [
        ("{} kg", "900 g", 40),
        ("${}", "€12.5", 40),
        ("{}", "<0.5", 40),
        ("{}", "10-20", 40),
        ("{}K", "950", 1),
        ("${:,}", "$12,5", 1),
    ],
)
def test_a_cell_that_prevents_reading_is_quoted_and_the_column_is_no_category(usual, odd, count):
    table = read(x=[*map(usual.format, CLEAN.income[count:]), *[odd] * count])
    assert table.columns.left_out == {"x": "units"} and f"cannot read {odd!r}" in table.notes[0]
    assert "hot" not in " ".join(table.notes)


@pytest.mark.parametrize(
    "values",
    [
        ["March", "May"] * 100,
        ["yes", None] * 100,
        ["1", "2", "three", "four"] * 50,
        [*["0", "1", "2"] * 65, *["3+"] * 5],
        ["1st", "2nd", "3rd", "crew"] * 50,
        ["18-24", "25-34", "35-64", "65+"] * 50,
        ["Q1", "Q2"] * 100,
        ["1Story", "2Story", "1.5Fin", "2.5Unf"] * 50,
        ["E11.9", "E10.1"] * 100,
        ["1.2.3", "10.0.1"] * 100,
        [f"Store {n % 40}" for n in range(N)],
        pd.Categorical([1, 2, 7, None] * 50),
        pd.cut(CLEAN.income, 4),
    ],
)
def test_labels_are_categories(values):
    assert list(read_table(CLEAN[["age"]].assign(x=values), CLEAN.label, None).columns.categories) == ["x"]


@pytest.mark.parametrize(
    ("name", "form", "reason"),
    [
        ("Phone", "{}{}", "phone"),
        ("mobile_no", "7{1}", "phone"),
        ("x", "({}) 555-{:.4}", "phone"),
        ("x", "+44 {} {}", "phone"),
        ("x", "{}-555-{:.4}", "phone"),
        ("x", "9{}{}", "phone"),
        ("ZipCode", "{1:.5}", "postcode"),
        ("PLZ", "{1:.5}", "postcode"),
        ("x", "{1:.5}-0{0}", "postcode"),
        ("x", "SW{:.2} {:.1}AA", "postcode"),
        ("customer_id", "C{1}", "id"),
        ("invoice_id", "INV {1}", "id"),
    ],
)
def test_phone_numbers_and_rare_postcodes_are_left_out(name, form, reason):
    cells = [form.format(str(a), str(b)) for a, b in zip(rng.integers(200, 999, N), sparse_numbers(), strict=True)]
    assert read(**{name: cells}).columns.left_out == {name: reason}


def test_categories_that_look_alike_are_quoted():
    assert "x ('Oslo' and 'oslo.')" in read(x=["Oslo", "Bergen", "oslo.", "Oslo"] * 50).notes[-1]
    assert len(read(x=["A", "A+", "A-", "B"] * 50).notes) == 1


def test_postcodes_that_repeat_are_categories_or_are_flagged():
    codes = rng.choice([98101, 98103, 98107, 98112, 98199, 10001], N)
    table = read(postal_code=codes, where=codes, region=codes % 7, zip_population=codes)
    assert list(table.columns.categories) == ["postal_code"] and "postcodes" in table.notes[1]
    assert list(flag_columns(table.features)["possible category"]) == ["where", "region"]
    assert "postal_code" in read(["postal_code"], postal_code=codes).features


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
