"""Find the one way to read a column as dates, or the several ways between which only its owner can choose."""

import warnings
from itertools import product

import pandas as pd

from helpers.auditing.cells import are_few, as_text

EPOCH = pd.Timestamp("1970-01-01", tz="UTC")
ORDERS = {
    "%d %m %Y": "day, month, year",
    "%m %d %Y": "month, day, year",
    "%d %m %y": "day, month, year",
    "%m %d %y": "month, day, year",
    "%y %m %d": "year, month, day",
    "%m %Y": "month, year",
    "%d %b %y": "day, month, year",
}
TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
SPELLINGS = {
    order.replace(" ", mark) + time: words for (order, words), mark, time in product(ORDERS.items(), "/.- ", TIMES)
}
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# With a full year that comes first, or a month in letters, no cell can be read in two ways.
SELF_EVIDENT = rf"(?i)\d{{4}}[-/.]\d\d?\b|(?=.*\b\d{{4}}\b).*\b(?:{MONTH})"
IN_FIGURES = rf"(?i)\d\d?[-/. ](?:\d|{MONTH})"
SAMPLE = 20


def as_seconds(column: pd.Series, spelling: str) -> pd.Series:
    codes, distinct = pd.factorize(as_text(column), use_na_sentinel=False)
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(distinct, format=spelling, errors="coerce", utc=True)
    return pd.Series((dates - EPOCH).total_seconds().to_numpy()[codes], column.index)


def spellings(cells: pd.Series) -> list[str]:
    """The formats that read most of these filled cells, and differ in what they read. Empty if they are no dates."""
    evident = cells.str.match(SELF_EVIDENT)
    if are_few((~evident).sum(), evident.sum()):
        if _unread(cells[evident], "ISO8601") == 0:
            return ["ISO8601"]
        # "mixed" would guess at any other cell that looks like a date.
        candidates = ["ISO8601"] if cells[~evident].str.contains(r"\d").any() else ["ISO8601", "mixed"]
        candidates += _that_fit(cells)
    else:
        candidates = _that_fit(cells)
    unread = {spelling: _unread(cells, spelling) for spelling in candidates}
    fewest = min(unread.values(), default=len(cells))
    if not are_few(fewest, len(cells) - fewest):
        return []
    readings: dict[bytes, str] = {}
    for spelling in (spelling for spelling in candidates if unread[spelling] == fewest):
        readings.setdefault(as_seconds(cells, spelling).to_numpy().tobytes(), spelling)
    return list(readings.values())


def look_like_dates(cells: pd.Series) -> bool:
    return bool(cells.str.match(rf"\d\d?[-/.]\d\d?[-/.]\d\d|(?:{SELF_EVIDENT[4:]})", case=False).mean() > 0.5)


def _that_fit(cells: pd.Series) -> list[str]:
    sample = cells[cells.str.match(IN_FIGURES)].head(SAMPLE)
    return [spelling for spelling in SPELLINGS if len(sample) and _unread(sample, spelling) < len(sample)]


def _unread(cells: pd.Series, spelling: str) -> int:
    return int(as_seconds(cells, spelling).isna().sum())
