"""Decide what each column of X is: numbers, dates, categories, or something to leave out, and why."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from helpers.auditing import dates, identifiers
from helpers.auditing.cells import FEW_VALUES, as_text, filled
from helpers.auditing.quantities import NumberFormat, read_quantity
from helpers.auditing.wording import listed, quoted
from helpers.reference import risks

# For each reason to leave a column out: what such columns are called, and what to do about them.
LEFT_OUT = {
    "units": ("numbers in no one unit or format", "Write the cells of each alike, as plain numbers in one unit."),
    "unclear dates": ("dates that are ambiguous", ""),
    "mixed dates": ("dates in no one spelling that fits", "Convert them with pd.to_datetime first."),
    "id": (
        "ids and row numbers",
        "They name a row or a group, and measure nothing. If one is a real quantity, pass keep=[name]. "
        'If it is a category, convert it with astype("category").',
    ),
    "phone": ("phone numbers", "They measure nothing. If one is a real quantity, pass keep=[name]."),
    "postcode": ("postcodes that seldom repeat", "Their first characters may make a useful category."),
    "text": ("text that seldom repeats", "Names and free text are no categories, and take no scaler."),
    "constant": ("constant columns", ""),
    "empty": ("empty columns", ""),
}
MENDABLE = ("units", "unclear dates", "mixed dates")
MOST_CATEGORIES = 200


@dataclass
class Columns:
    """`values` holds the columns read as numbers, constant ones too, so that they can be flagged."""

    values: dict[str, pd.Series] = field(default_factory=dict)
    categories: dict[str, pd.Series] = field(default_factory=dict)
    date_spellings: dict[str, str] = field(default_factory=dict)
    number_formats: dict[str, NumberFormat] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def numbers(self) -> list[str]:
        return [name for name in self.values if name not in self.left_out]

    @property
    def mendable(self) -> list[str]:
        return [name for name, reason in self.left_out.items() if reason in MENDABLE]


def read_columns(frame: pd.DataFrame, rows: pd.Index, keep: Collection[str]) -> Columns:
    """Read each column. Every row shows what a column is, but only `rows` are kept."""
    reader = _Reader(rows, keep)
    for name in frame:
        reader.read(name, frame[name])
    reader.write_notes()
    return reader.columns


class _Reader:
    def __init__(self, rows: pd.Index, keep: Collection[str]) -> None:
        self.columns = Columns()
        self._rows, self._keep = rows, keep
        self._details: dict[str, str] = {}
        self._examples: dict[str, str] = {}
        self._strays: dict[str, str] = {}
        self._postcodes: list[str] = []

    def read(self, name: str, column: pd.Series) -> None:
        code = None if name in self._keep else identifiers.phone_or_postcode(name, column)
        if code == "phone":
            return self._leave_out(name, code)
        if code == "postcode":
            self._postcodes.append(name)
            return self._add_categories(name, column, otherwise=code)

        quantity = read_quantity(column)
        if quantity and not quantity.obstacle:
            if _is_declared_category(column) and quantity.format.is_plain and name not in self._keep:
                return self._add_categories(name, column)
            if not quantity.format.is_plain:
                self.columns.number_formats[name] = quantity.format
                self._examples[name] = quantity.example(column)
            return self._add_numbers(name, column, quantity.values)

        cells = filled(column)
        # Such as 2980.12, which would pass for a year and a month.
        if quantity and 2 * quantity.values.count() > len(cells):
            return self._leave_out_unread(name, cells, quantity.obstacle)
        example = f"holds {quoted(cells.iloc[0])}"
        spellings = dates.spellings(cells)
        if len(spellings) == 1:
            self.columns.date_spellings[name] = spellings[0]
            self._add_numbers(name, column, dates.as_seconds(column, spellings[0]))
        elif spellings:
            self._leave_out(name, "unclear dates", f"{example}; {_choices(name, spellings)}")
        elif dates.look_like_dates(cells):
            self._leave_out(name, "mixed dates", example)
        elif _is_declared_category(column):
            self._add_categories(name, column)
        elif quantity:
            self._leave_out_unread(name, cells, quantity.obstacle)
        elif name not in self._keep and identifiers.is_text_id(name, cells):
            self._leave_out(name, "id")
        else:
            self._add_categories(name, column)
        return None

    def _leave_out_unread(self, name: str, cells: pd.Series, obstacle: str) -> None:
        if identifiers.is_text_id(name, cells):
            self._leave_out(name, "id")
        else:
            self._leave_out(name, "units", f"cannot read {quoted(obstacle)}")

    def _leave_out(self, name: str, reason: str, detail: str = "") -> None:
        self.columns.left_out[name] = reason
        self._details[name] = f"{name} ({detail})" if detail else name

    def _add_categories(self, name: str, column: pd.Series, otherwise: str = "text") -> None:
        cells = as_text(column[self._rows])
        if cells.fillna("").nunique() == 1:
            self._leave_out(name, "constant")
        elif cells.nunique() > max(cells.count() / 2, 2):
            self._leave_out(name, otherwise, f"holds {quoted(cells.dropna().iloc[0])}")
        else:
            self.columns.categories[name] = cells.fillna("")

    def _add_numbers(self, name: str, column: pd.Series, values: pd.Series) -> None:
        if len(strays := as_text(column[values.isna()]).dropna()):
            self._strays[name] = f"{name} ({len(strays)}: {listed(map(quoted, strays.unique()), 3)})"
        values = values.where(np.isfinite(values))
        kept = values[self._rows]
        # A number with a unit is an id only if its name says so, as with "INV 1042" in invoice_id.
        has_unit = name in self.columns.number_formats and not identifiers.is_text_id(name, values.dropna())
        may_be_id = not has_unit and name not in {*self._keep, *self.columns.date_spellings}
        if kept.isna().all():
            self._leave_out(name, "empty")
        elif may_be_id and identifiers.is_id(name, values.dropna().to_numpy()):
            self._leave_out(name, "id")
        else:
            self.columns.values[name] = kept
            # One value among gaps may be a tick in a box, so that column is only flagged.
            is_tick = kept.hasnans and kept.nunique() == 1
            if not is_tick and risks.is_constant_but_for_rounding(kept.dropna().to_numpy()):
                self._leave_out(name, "constant")

    def write_notes(self) -> None:
        columns = self.columns
        for reason, (called, advice) in LEFT_OUT.items():
            if entries := [self._details[name] for name, why in columns.left_out.items() if why == reason]:
                columns.notes.append(f"Left out {called}: {', '.join(entries)}. {advice}".strip())
        self._note_categories()
        if examples := [f"{name} ({self._examples[name]})" for name in columns.numbers if name in self._examples]:
            columns.notes.append(f"Read text as numbers: {', '.join(examples)}. Check that this is what it means.")
        if any((".", "") in written.replacements for written in columns.number_formats.values()):
            columns.notes.append(
                "Points mark thousands here, so pandas may have read 1.234 in other columns as a fraction. "
                'If so, read the file with decimal="," and thousands=".".'
            )
        for name in (name for name in columns.numbers if name in columns.date_spellings):
            order = dates.SPELLINGS.get(columns.date_spellings[name])
            columns.notes.append(f"Read the dates in {name}{f' ({order})' if order else ''} as seconds since 1970.")
        if columns.date_spellings:
            columns.notes.append("The folds are shuffled, so the scores flatter a forecast of later dates.")
        if strays := [self._strays[name] for name in columns.numbers if name in self._strays]:
            columns.notes.append(f"Took stray cells as gaps: {', '.join(strays)}.")
        if gappy := [name for name in columns.numbers if columns.values[name].hasnans]:
            columns.notes.append(
                f"Filled missing or infinite values with each training fold's median: {listed(gappy)}."
            )

    def _note_categories(self) -> None:
        notes = self.columns.notes
        levels = {name: cells.drop_duplicates() for name, cells in self.columns.categories.items()}
        if levels:
            counted = listed(f"{name} ({len(distinct):,})" for name, distinct in levels.items())
            notes.append(f"One-hot encoded these categories, and left them unscaled: {counted}.")
        if postcodes := [name for name in self._postcodes if name in levels]:
            notes.append(f"Took postcodes as categories, since they are no quantities: {listed(postcodes)}.")
        if pooled := [name for name, distinct in levels.items() if len(distinct) > MOST_CATEGORIES]:
            notes.append(f"All but the {MOST_CATEGORIES - 1} most common categories share a column: {listed(pooled)}.")
        if alike := [f"{name} ({pair})" for name, distinct in levels.items() if (pair := _spelled_alike(distinct))]:
            notes.append(f"Some categories look alike: {listed(alike)}. If they are one, spell them one way.")


def _spelled_alike(labels: pd.Series) -> str:
    """Two labels that differ only in capitals, a final full stop or the form of a letter, if there are any."""
    plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    repeated = plain[plain.duplicated()]
    return " and ".join(map(quoted, labels[plain == repeated.iloc[0]][:2])) if len(repeated) else ""


def _is_declared_category(column: pd.Series) -> bool:
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    return is_categorical and column.nunique() <= max(FEW_VALUES, column.count() / 2)


def _choices(name: str, spellings: list[str]) -> str:
    convert = f"X[{name!r}] = pd.to_datetime(X[{name!r}], format="
    ways = (f'for {dates.SPELLINGS.get(way, way)}, run {convert}"{way}", errors="coerce")' for way in spellings)
    return "; ".join(ways)
