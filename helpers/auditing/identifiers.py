"""Tell an id or a row number from a real whole-number feature, by its name and by its values."""

import re

import numpy as np

from helpers.auditing.cells import are_whole
from helpers.reference import Array

# Each is matched against a name in lower-case words. These say "id" even where values repeat.
ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)( \d+| no| number)?|unnamed \d+( \d+)?|level 0|row ?(number|num|no|id)"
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
    r"score|rank|quantity|number of)s?\b"
)
NEARLY_ALL = 0.95
# Measured values that lie close together tie. With this many ties expected, having none is no accident.
TIES_EXPECTED = 10
YEARS = (1800, 2100)


def is_id(name: str, x: Array) -> bool:
    words = _words(name)
    if not are_whole(x) or len(np.unique(x)) <= 2:
        return False
    if ID_NAME.fullmatch(words):
        return True
    if not _nearly_all_differ(x):
        return False
    if LIKELY_ID_NAME.fullmatch(words):
        return True
    return not _is_quantity(words, x) and _usual_gap(x) <= 2 and _too_close_never_to_tie(x)


def doubt(name: str, x: Array) -> str | None:
    """Why a column that was kept may still be an id."""
    if not are_whole(x) or len(x) < 3 or not _nearly_all_differ(x) or _is_quantity(_words(name), x):
        return None
    if (np.diff(x) >= 0).all() or (np.diff(x) <= 0).all():
        return "whole numbers, in the order of the rows"
    return "whole numbers that lie close together, yet hardly repeat" if _too_close_never_to_tie(x) else None


def _words(name: str) -> str:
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
