"""Decide what each column of X is: numbers, dates, or something to leave out, and why."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from helpers.auditing import dates, identifiers, misreads, units
from helpers.auditing.cells import are_few, as_numbers, as_text, filled
from helpers.auditing.wording import listed, quoted
from helpers.reference import risks

# For each reason to leave a column out: what such columns are called, and what to do about them.
LEFT_OUT = {
    "punctuation": ("numbers that were read as text", ""),
    "units": ("numbers with a sign or a unit", ""),
    "negatives": (
        "numbers whose minus sign pandas cannot read",
        r'Mend it with X[name] = X[name].str.replace(r"^[−–(](.*?)\)?$|^(.*)-$", r"-\1\2", regex=True).',
    ),
    "unclear dates": ("dates that are ambiguous", ""),
    "mixed dates": ("dates in no one spelling that fits", "Convert them with pd.to_datetime first."),
    "id": (
        "ids and row numbers",
        "A model would learn the order of the file from them. If one is a real feature, pass keep=[name].",
    ),
    "text": (
        "columns of text",
        "They take no scaler. To use a column of categories, add a OneHotEncoder, as in lesson 10.",
    ),
    "constant": ("constant columns", ""),
    "empty": ("empty columns", ""),
}
MENDABLE = ("punctuation", "units", "negatives", "unclear dates", "mixed dates")
ODD_NEGATIVE = r"[−–]\d[\d.]*|\(\d[\d.]*\)|\d[\d.]*-"


@dataclass
class Columns:
    """`values` holds the columns read as numbers, constant ones too, so that they can be flagged."""

    values: dict[str, pd.Series] = field(default_factory=dict)
    date_spellings: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def used(self) -> list[str]:
        return [name for name in self.values if name not in self.left_out]

    @property
    def mendable(self) -> list[str]:
        return [name for name, reason in self.left_out.items() if reason in MENDABLE]


def read_columns(frame: pd.DataFrame, rows: pd.Series, keep: Collection[str]) -> Columns:
    """Every row shows what a column is, but only `rows` are kept."""
    reader = _Reader()
    for name in frame:
        values = reader.read(name, frame[name])
        if values is None:
            continue
        values = values.where(np.isfinite(values))
        is_date = name in reader.columns.date_spellings
        if values[rows].isna().all():
            reader.leave_out(name, "empty")
        elif name not in keep and not is_date and identifiers.is_id(name, values.dropna().to_numpy()):
            reader.leave_out(name, "id")
        else:
            reader.columns.values[name] = values[rows]
            # One value among gaps may be a tick in a box, so that column is only flagged.
            is_tick = values[rows].hasnans and values[rows].nunique() == 1
            if not is_tick and risks.is_constant_but_for_rounding(values[rows].dropna().to_numpy()):
                reader.leave_out(name, "constant")
    reader.write_notes(frame)
    return reader.columns


class _Reader:
    def __init__(self) -> None:
        self.columns = Columns()
        self._entries: dict[str, list[str]] = defaultdict(list)
        self._punctuations: dict[str, list[tuple[str, str]]] = {}
        self._strays: dict[str, str] = {}

    def leave_out(self, name: str, reason: str, detail: str = "") -> None:
        self.columns.left_out[name] = reason
        self._entries[reason].append(f"{name} ({detail})" if detail else name)

    def read(self, name: str, column: pd.Series) -> pd.Series | None:
        numbers = as_numbers(column)
        words = filled(column[numbers.isna()])
        if len(words) and (fitting := misreads.punctuations(column)):
            self._punctuations[name] = fitting
            self.leave_out(name, "punctuation", f"holds {quoted(words.iloc[0])}")
        elif len(words) and words.str.fullmatch(ODD_NEGATIVE).mean() > 0.5:  # As gaps, even a few would bias it.
            self.leave_out(name, "negatives", f"holds {quoted(words.iloc[0])}")
        elif not len(words) or are_few(len(words), numbers.count()):
            return self._noting_strays(name, column, numbers)
        elif len(spellings := dates.spellings(filled(column))) == 1:
            self.columns.date_spellings[name] = spellings[0]
            return self._noting_strays(name, column, dates.as_seconds(column, spellings[0]))
        elif spellings:
            self.leave_out(name, "unclear dates", f"holds {quoted(words.iloc[0])}; {_choices(name, spellings)}")
        elif unit := units.unit_of(words):
            fix = units.unit_fix(f"X[{name!r}]", filled(column), unit)
            self.leave_out(name, "units", f"holds {quoted(words.iloc[0])}; {fix}")
        else:
            reason = "mixed dates" if dates.look_like_dates(words) else "text"
            self.leave_out(name, reason, f"holds {quoted(words.iloc[0])}")
        return None

    def _noting_strays(self, name: str, column: pd.Series, values: pd.Series) -> pd.Series:
        strays = as_text(column[values.isna()]).dropna()
        if len(strays):
            self._strays[name] = f"{name} ({len(strays)}: {listed(map(quoted, strays.unique()), 3)})"
        return values

    def write_notes(self, frame: pd.DataFrame) -> None:
        columns = self.columns
        for reason, (called, advice) in LEFT_OUT.items():
            if entries := self._entries[reason]:
                advice = misreads.punctuation_fix(frame, self._punctuations) if reason == "punctuation" else advice
                columns.notes.append(f"Left out {called}: {', '.join(entries)}. {advice}".strip())
        for name in (name for name in columns.used if name in columns.date_spellings):
            order = dates.SPELLINGS.get(columns.date_spellings[name])
            columns.notes.append(f"Read the dates in {name}{f' ({order})' if order else ''} as seconds since 1970.")
        if strays := [self._strays[name] for name in columns.used if name in self._strays]:
            columns.notes.append(f"Took stray cells as gaps: {', '.join(strays)}.")
        if gappy := [name for name in columns.used if columns.values[name].isna().any()]:
            columns.notes.append(
                f"Filled missing or infinite values with each training fold's median: {listed(gappy)}."
            )


def _choices(name: str, spellings: list[str]) -> str:
    convert = f"X[{name!r}] = pd.to_datetime(X[{name!r}], format="
    ways = (f'for {dates.SPELLINGS.get(way, way)}, run {convert}"{way}", errors="coerce")' for way in spellings)
    return "; ".join(ways)
