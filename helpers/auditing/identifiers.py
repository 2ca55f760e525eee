"""Tell an id, a row number, a postcode or a phone number from a real feature, by its name and by its values."""

import re

import numpy as np
import pandas as pd

from helpers.auditing.cells import FEW_VALUES, are_whole, as_numbers, filled
from helpers.reference import Array

# Each is matched against a name in lower-case words. These say "id" even where values repeat.
ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( \d+| no| number)?|unnamed \d+( \d+)?|level 0|row ?(number|num|no|id|names?)"
)
# These say it of a column in which nearly every value differs.
LIKELY_ID_NAME = re.compile(
    r"id .*|.*(?<!a|b|o)(?<!ac|lu|qu|ol|al|ip|gr|um)id|(row |sample |record )?(index|idx)( \d+)?|"
    r"(.* )?(#|no|nr|num|number|nummer|key|pk|code|serial|ref|reference|sku|seq|row)|"
    r"account|case|client|customer|employee|invoice|member|order|participant|patient|record|respondent|sample|"
    r"student|subject|ticket|transaction|user|obs|observation"
)
QUANTITY_NAME = re.compile(
    r"\b(age|year|month|week|day|hour|minute|second|date|time|timestamp|duration|count|total|amount|price|cost|income|"
    r"salary|sale|revenue|population|size|area|length|width|height|depth|weight|mass|distance|speed|temperature|dose|"
    r"gdp|budget|value|asset|volume|byte|score|rank|quantity|number of)s?\b"
)
CATEGORY_NAME = re.compile(
    r"region|state|country|county|district|city|site|store|branch|department|race|ethnicity|religion|occupation|"
    r"industry|sector|brand|colou?r|species|origin|(.* )?(type|kind|category|sub ?class|code)"
)
POSTCODE_NAME = re.compile(
    r"(.* )?((zip|post|postal|pin) ?(code|cd)|zip|postal|plz|postleitzahl|cep|code postal|c[oó]digo postal)s?( \d)?"
)
PHONE_NAME = re.compile(
    r"(.* )?((tele|cell|mobile)?(phone|fon|fono)|tel|mobile|cell|fax|contact)( ?(number|num|no|nr))?( \d)?"
)
# Those of the USA, Brazil, the UK and Canada that no number resembles.
POSTCODE = r"\d{5}-\d{3,4}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
PHONE = (
    r"(?:\+|00)\d{1,3}[-. (]+\d[-\d. ()]{6,}|\+\d{9,14}|0(?:[-/. ]?\d){8,11}|\(\d{2,5}\) ?\d[-\d. ]{5,}|"
    r"(?:1[-. ])?\d{3}[-. ]\d{3}[-. ]\d{4}|\d{3}-\d{4}|\d{2,4}-\d{3,4}-\d{3,4}"
)
UNIX_SECONDS = (3e8, 2e9)
CELLS_SEARCHED = 500
NEARLY_ALL = 0.95
# Measured values that lie close together tie. With this many ties expected, having none is no accident.
TIES_EXPECTED = 10
YEARS = (1800, 2100)


def is_id(name: str, x: Array) -> bool:
    words = name_in_words(name)
    if not are_whole(x) or len(np.unique(x)) <= 2:
        return False
    if ID_NAME.fullmatch(words):
        return True
    if not _nearly_all_differ(x):
        return False
    if LIKELY_ID_NAME.fullmatch(words):
        return True
    return not _is_quantity(words, x) and _usual_gap(x) <= 2 and _too_close_never_to_tie(x)


def is_text_id(name: str, cells: pd.Series) -> bool:
    words = name_in_words(name)
    if ID_NAME.fullmatch(words):
        return bool(cells.nunique() > FEW_VALUES)
    return bool(LIKELY_ID_NAME.fullmatch(words) and 2 * cells.nunique() > len(cells))


def phone_or_postcode(name: str, column: pd.Series) -> str | None:
    """Returns "phone" or "postcode" if the column's name or the form of its cells says so."""
    words, cells = name_in_words(name), column.dropna().head(CELLS_SEARCHED)
    if pd.api.types.is_numeric_dtype(cells):
        numbers = as_numbers(cells)
        if not are_whole(numbers) or not (POSTCODE_NAME.fullmatch(words) or numbers.max() >= 1e6):
            return None
    cells = filled(cells).str.removesuffix(".0")
    if cells.nunique() <= 2:
        return None

    def mostly(pattern: str) -> bool:
        return bool(cells.str.fullmatch(pattern).mean() >= 0.8)

    if POSTCODE_NAME.fullmatch(words) and mostly(r"(?=.*\d)[-\w ]{3,10}"):
        return "postcode"
    if (PHONE_NAME.fullmatch(words) and mostly(r"\D*(?:\d\D*){7,}")) or mostly(PHONE):
        return "phone"
    if mostly(POSTCODE) or (mostly(r"\d{5}(?:-\d{4})?") and cells.str.match(r"0\d{4}").any()):
        return "postcode"
    if QUANTITY_NAME.search(words) or ID_NAME.fullmatch(words) or not cells.str.fullmatch(r"\d{10,12}").all():
        return None
    # Amounts this large differ in length or are rounded, and a timestamp lies in a known range.
    is_time = cells.astype(float).between(*UNIX_SECONDS).all()
    is_phone = cells.str.len().nunique() == 1 and cells.str[-1].nunique() > 5 and not is_time
    return "phone" if is_phone and not mostly(r"(?:19|20)\d\d[01]\d[0-3]\d+") else None


def doubt_as_category(name: str, x: Array) -> str | None:
    """Why a column of numbers may be codes for categories."""
    words, distinct = name_in_words(name), np.unique(x)
    if not are_whole(x) or not 2 < len(distinct) <= len(x) / 3 or QUANTITY_NAME.search(words):
        return None
    if CATEGORY_NAME.fullmatch(words) and " of " not in words:
        return f"{len(distinct)} whole numbers, under a name for categories"
    if distinct[0] >= 10_000 and distinct[-1] < 100_000 and len(distinct) >= 5 and np.mean(distinct % 5 == 0) < 0.5:
        return "five digits that repeat, as postcodes do"
    return None


def doubt(name: str, x: Array) -> str | None:
    """Why a column that was kept may still be an id."""
    if not are_whole(x) or len(x) < 3 or not _nearly_all_differ(x) or _is_quantity(name_in_words(name), x):
        return None
    if (np.diff(x) >= 0).all() or (np.diff(x) <= 0).all():
        return "whole numbers, in the order of the rows"
    return "whole numbers that lie close together, yet hardly repeat" if _too_close_never_to_tie(x) else None


def name_in_words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", spaced.lower()))


def _is_quantity(words: str, x: Array) -> bool:
    too_large_for_fractions = np.abs(x).max() >= 2**53
    return bool(QUANTITY_NAME.search(words) or YEARS[0] <= x.min() <= x.max() <= YEARS[1] or too_large_for_fractions)


def _nearly_all_differ(x: Array) -> bool:
    return len(np.unique(x)) >= NEARLY_ALL * len(x)


def _usual_gap(x: Array) -> float:
    """The median gap between neighbouring values, counted in their common step."""
    gaps = np.diff(np.unique(x)).astype(np.int64)
    return float(np.median(gaps) / np.gcd.reduce(gaps))


def _too_close_never_to_tie(x: Array) -> bool:
    expected = len(x) / (2 * _usual_gap(x))
    return expected >= TIES_EXPECTED and len(x) - len(np.unique(x)) <= expected / 5
