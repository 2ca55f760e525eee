"""Numbers that are written with a currency sign or a unit, and the line that makes plain numbers of them."""

import pandas as pd

from helpers.auditing.misreads import PUNCTUATION, number_pattern
from helpers.auditing.wording import quoted

NUMBER = r"[\d.,]+(?:[\s'’]\d[\d.,]*)*"
WITH_UNIT = rf"^[-+(]?(?:([$€£¥])\s?[-+]?{NUMBER}|{NUMBER}\s?([%$€£¥°]|°?[^\W\d]{{1,3}}(?:(?<=m)[23])?))\)?$"


def unit_of(words: pd.Series) -> str | None:
    """The one unit that all these cells have."""
    found = words.str.extract(WITH_UNIT)
    units = found[0].fillna(found[1])
    return str(units.iloc[0]) if units.notna().all() and units.nunique() == 1 else None


def unit_fix(variable: str, cells: pd.Series, unit: str) -> str:
    """It removes only the marks that it names, so that any other is still there for the next audit to find."""
    bare = cells.str.replace(unit, "", regex=False).str.strip()
    choices = [(".", ""), *PUNCTUATION]
    fitting = [bare.str.strip("()").str.fullmatch(number_pattern(*marks)).sum() for marks in choices]
    lines: dict[str, str] = {}
    for decimal, thousands in (marks for marks, count in zip(choices, fitting, strict=True) if count == max(fitting)):
        swaps = [(unit, ""), *[(thousands, "")] * bool(thousands), *[(",", ".")] * (decimal == ",")]
        calls = "".join(f".str.replace({old!r}, {new!r})" for old, new in swaps)
        lines.setdefault(decimal, f"{variable} = {variable}{calls}.str.strip()")
    marked = cells[bare.str.contains("[.,]")]
    if len(lines) == 1 or marked.empty:
        return f"run {lines.get('.') or lines[',']}"
    return f"if {quoted(marked.iloc[0])} is written with decimal points, run {lines['.']}; if with commas, {lines[',']}"
