"""Read numbers as people write them: with a currency, a unit, separators or words in place of a value."""

import re
from dataclasses import dataclass

import pandas as pd

from helpers.auditing.cells import FEW_VALUES, STRAY_COUNT, are_few, as_numbers, as_text, filled
from helpers.auditing.dates import MONTH
from helpers.auditing.wording import quoted

SIGNS = "$¢£¤¥֏؋৳฿៛₠-⃀﷼＄￥"
CURRENCY = re.compile(
    rf"(?i)[a-z]{{0,3}} ?[{SIGNS}]|(usd|eur|gbp|jpy|cny|rmb|chf|[acn][uaz]d|[dns][eko]k|inr|brl|mxn|zar|pln|czk|huf|"
    r"krw|rub|sgd|hkd|aed|rs|rp|rm|kr|s?fr|zł|kč)\.?"
)
BEFORE_AN_AMOUNT = re.compile(r"[A-Z]{3}\s+|(?i:about|approx|ca|circa)\.?\s*")
MONTH_NAME = re.compile(rf"(?i)\s*(?:{MONTH})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b")
MINUS = r"[-+−–(]"
NUMBER = r"\.?\d(?:[\d.,'’\s]*\d)?(?:[eE][-+]?\d+)?"
UNIT_START = rf"(?:[^\W\d]|[%‰°\"{SIGNS}]|/[^\W\d])"
CELL = (
    rf"^{MINUS}?(?P<before>{UNIT_START}[^-+−–(\d]{{0,11}})?{MINUS}?"
    rf"(?P<number>{NUMBER})[-)]?(?P<after>\s*{UNIT_START}[^()]{{0,24}})?\)?$"
)
# Also what no one unit can read: ranges, limits, times of day, "1h 30m".
NUMBER_LIKE = rf"[-+−–(<>≤≥~≈\s]*(?:[A-Z]{{3}} )?[{SIGNS}]?(?:[^\w]*\d[\d\W]*+[^\s\d]*+\s?){{1,3}}"
# Beside these, a bare number is on another scale.
MULTIPLIER = re.compile(r"(?i)[kmb%]|bn|mn|thousand|million|billion")
ODD_NEGATIVE = r"^[−–(](.*?)\)?$|^(.+)-$"
# Decimal mark and thousands mark. Of several that fit, the first is taken.
MARKS = [(".", ""), (".", ","), (",", ""), (",", "."), *((d, t) for t in " '’\u00a0\u202f" for d in ".,")]
VALUES_PER_PLACEHOLDER = 5


@dataclass(frozen=True)
class NumberFormat:
    """The text replacements that make plain numbers of a column's cells."""

    replacements: tuple[tuple[str, str], ...] = ()
    odd_negatives: bool = False

    @property
    def is_plain(self) -> bool:
        return self == NumberFormat()

    def read(self, column: pd.Series) -> pd.Series:
        if self.is_plain:
            return as_numbers(column)
        text = as_text(column)
        for old, new in self.replacements:
            text = text.str.replace(old, new)
        if self.odd_negatives:
            text = text.str.replace(ODD_NEGATIVE, r"-\1\2", regex=True)
        return as_numbers(text)

    def source(self, cells: str) -> str:
        """The same replacements as Python, applied to the expression `cells`."""
        calls = [f".str.replace({old!r}, {new!r})" for old, new in self.replacements]
        if self.odd_negatives:
            calls.append(rf'.str.replace(r"{ODD_NEGATIVE}", r"-\1\2", regex=True)')
        return f'{cells}.astype("string").str.strip(){"".join(calls)}'


@dataclass(frozen=True)
class Quantity:
    """A column read as numbers. If `obstacle` is set, it holds numbers, but that cell prevents their use."""

    values: pd.Series
    format: NumberFormat = NumberFormat()
    obstacle: str = ""

    def example(self, column: pd.Series) -> str:
        """How the cell with most marks was read."""
        cells = as_text(column[self.values.notna()])
        row = cells.str.count(r"[\W]").idxmax()
        return f"{quoted(cells[row])} as {self.values[row]:.12g}"


def read_quantity(column: pd.Series) -> Quantity | None:
    """Read a column as numbers in the one format that fits it. None if it holds labels, dates or prose."""
    plain = as_numbers(column)
    if not plain.hasnans or (words := filled(column[plain.isna()])).empty:
        return Quantity(plain)
    if plain.isna().all() and not words.drop_duplicates().str.contains(r"\d").any():
        return None

    cells = filled(column)
    parts = _split(cells)
    usual, bare = _with_usual_unit(parts), parts[parts.unit == ""]
    is_money = any(CURRENCY.fullmatch(unit.strip()) for unit in [*usual.before[:1], *usual.after[:1]])
    if len(usual) and not is_money and _is_label(usual):
        return None

    number_format, misread = _format(cells, usual, pd.concat([usual, bare]).number)
    values = number_format.read(column)
    if len(usual) and MULTIPLIER.fullmatch(usual.after.iloc[0].strip()):
        misread = misread.union(bare.index[values[bare.index] != 0])
    misread = misread.intersection(values.dropna().index)
    strays = cells[values[cells.index].isna()]
    if misread.empty and _are_gaps(strays, values.dropna(), has_unit=not usual.empty):
        return Quantity(values, number_format)

    # Labels such as "1.5Fin" and "2Story" have about as many endings as numbers.
    has_measures = _have_fractions(parts.number) and parts.number.nunique() > 2 * parts.unit.nunique()
    is_measured = is_money or has_measures or cells.nunique() > FEW_VALUES
    if is_measured and cells.str.fullmatch(NUMBER_LIKE).mean() > 0.5:
        with_digits = strays[strays.str.contains(r"\d")]
        return Quantity(values, number_format, obstacle=[*cells[misread], *with_digits, *strays][0])
    return None


def _split(cells: pd.Series) -> pd.DataFrame:
    """For each cell with a number: the text `before` it, the `number`, the text `after` it, and their `unit`."""
    parts = cells.str.extract(CELL).dropna(subset="number").fillna("")
    singular = parts.after.str.strip().str.lower().str.replace(r"(?<=..)s$", "", regex=True)
    return parts.assign(unit=parts.before.str.strip() + singular)


def _with_usual_unit(parts: pd.DataFrame) -> pd.DataFrame:
    """The rows with the most common unit, or with the only currency among bare numbers. Empty if most are bare."""
    marked = parts[parts.unit != ""]
    if marked.empty or (marked.unit.nunique() == 1 and CURRENCY.fullmatch(marked.unit.iloc[0])):
        return marked
    return marked[marked.unit == parts.unit.mode()[0]]


def _is_label(parts: pd.DataFrame) -> bool:
    """Whether the text beside the numbers makes labels or dates of them, as in "Q1", "Store 12" and "3 May"."""
    before, after = parts.before.iloc[0], parts.after.iloc[0]
    if MONTH_NAME.match(after):
        return True
    if not before or BEFORE_AN_AMOUNT.fullmatch(before):
        return False
    # "pH 7.2" and "THB12.50" are amounts, but "E11.9" is a code.
    return not (len(before) >= 3 and _have_fractions(parts.number))


def _have_fractions(numbers: pd.Series) -> bool:
    return bool(numbers.str.fullmatch(r"[\d,]+[.,]\d+").any())


def _format(cells: pd.Series, usual: pd.DataFrame, numbers: pd.Series) -> tuple[NumberFormat, pd.Index]:
    """The format of the cells with the usual unit, and the rows whose number has other marks."""
    units = sorted({*usual.before, *usual.after} - {""}, key=lambda unit: (-len(unit), unit))
    distinct = numbers.drop_duplicates()
    fitting = {marks: distinct[distinct.str.fullmatch(_pattern(*marks))] for marks in MARKS}
    decimal, thousands = max(MARKS, key=lambda marks: len(fitting[marks]))
    # In "914 €" and "1.234 €", a decimal point would hardly be followed by three digits or none.
    if units and len(fitting[",", "."]) == len(fitting[".", ""]) == len(distinct):
        is_marked = distinct[distinct != "0"].str.contains(".", regex=False)
        if is_marked.any() and not is_marked.all():
            decimal, thousands = ",", "."

    replacements = [(mark, "") for mark in [*units, thousands] if mark]
    if decimal == ",":
        replacements.append((",", "."))
    odd_negatives = cells[numbers.index].str.contains(r"[−–(]|\d-").any()
    misfits = numbers.index[~numbers.isin(fitting[decimal, thousands])]
    return NumberFormat(tuple(replacements), bool(odd_negatives)), misfits.unique()


def _pattern(decimal: str, thousands: str) -> str:
    decimal, mark = re.escape(decimal), re.escape(thousands)
    # Groups of two digits are India's lakhs and crores.
    grouped = rf"|[1-9]\d{{0,2}}(?:{mark}\d{{2,3}})*{mark}\d{{3}}" if thousands else ""
    return rf"(?:\d*{grouped})(?:{decimal}\d+)?(?:[eE][-+]?\d+)?"


def _are_gaps(strays: pd.Series, values: pd.Series, has_unit: bool) -> bool:
    """Whether the unread cells are slips or placeholders, and not values such as "3+" or "four"."""
    with_digits = strays[strays.str.contains(r"\d")]
    if len(with_digits) > STRAY_COUNT and values.nunique() <= FEW_VALUES and not has_unit:
        return False
    if are_few(len(strays), len(values)):
        return True
    placeholders = strays.drop(with_digits.index).str.lower().nunique()
    needed = 2 if has_unit else VALUES_PER_PLACEHOLDER
    return are_few(len(with_digits), len(values)) and values.nunique() >= needed * placeholders
