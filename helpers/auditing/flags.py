"""Warnings about columns, by name."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from helpers.auditing import identifiers
from helpers.reference import Array, risks, scalers, shape

# What each flag means, then what to do next.
ADVICE = {
    "leak": (
        "If it is made from y, or known only once y is, it flatters every score: drop it and audit again. "
        "If it marks a time or a group, shuffled folds let a model look y up, so split the rows by it. "
        "Otherwise it can stay."
    ),
    "constant": "It carries no information. Drop it or, if its gaps mean no, fill them with 0.",
    "possible id": "An id flatters the scores. If it is one, drop it and audit again.",
    "possible category": 'If these are labels, convert the column with astype("category") and audit again.',
    "zeros": (
        "If 0 stands for a missing value, run X[name] = X[name].replace(0, np.nan) and audit again. A true 0 can stay."
    ),
    "gap code": "If that stands for a missing value, name it in read_csv's na_values and audit again.",
    "zero IQR": (
        "RobustScaler leaves it in its raw unit, and StandardScaler magnifies its rare values. "
        "Try a yes-or-no column in its place, or give it a MaxAbsScaler of its own, and compare."
    ),
    "outliers": (
        "These lie over 3 IQRs beyond a quartile, and no scaler removes them. "
        "Look at those rows: correct or drop any errors, and audit again. A natural tail can stay."
    ),
    "skew": (
        f"That is beyond ±{risks.SKEW_LIMIT}, and no scaler changes it. "
        "Unless errors cause it, try PowerTransformer on that column, and compare."
    ),
    "float32": (
        "A tree cannot tell those values apart. "
        "If such fine differences matter, standardize that column before a tree as well."
    ),
}
FLOAT32_SHARE = 0.1
SQUEEZE_LIMIT = 3
NINES = [sign * (10**digits - 1) for digits in range(2, 8) for sign in (1, -1)]
# Each is searched for in a name in lower-case words.
NEVER_ZERO = re.compile(
    r"\b(glucose|glu|insulin|(blood )?pressure|bp|bmi|skin|thickness|chol|cholesterol|height|weight|pulse|heart rate)$"
)
OFTEN_ZERO = re.compile(
    r"\b(n|num|number|count|amount|balance|debt|loan|mortgage|gain|loss|hour|minute|day|fee|tip|bonus|discount|tax|"
    r"spend|spent|paid|payment|claim|purchase|sale|wage|earning|dose|rain|rainfall|garage|basement|pool)(e?s)?\b"
)


def zeros_as_gaps(name: str, x: Array) -> str | None:
    """Zeros that stand apart from all other values. Those of a count or of rainfall run on into small values."""
    rest, words = x[x != 0], identifiers.name_in_words(name)
    distinct, zeros = np.unique(rest), len(x) - len(rest)
    if not zeros or len(distinct) <= 10 or distinct[0] <= 3 * np.median(np.diff(distinct)):
        return None
    low, middle = np.percentile(rest, [5, 50])
    nearest = distinct[0] / middle
    stand_apart = low > 0.45 * middle and nearest > (0.2 if zeros > 2 else 0.45) and zeros < len(rest)
    if NEVER_ZERO.search(words) or (stand_apart and not OFTEN_ZERO.search(words)):
        return f"{zeros:,} of {len(x):,} values are 0, and the next is {distinct[0]:g}"
    return None


def gap_code(x: Array) -> str | None:
    """A repeated run of nines that lies far from all other values, or is the only one below zero."""
    for code in np.intersect1d([x.min(), x.max()], NINES):
        rest = x[x != code]
        is_apart = len(set(rest)) > 2 and (code < 0 <= rest.min() or np.abs(rest - code).min() > np.ptp(rest))
        if is_apart and len(x) - len(rest) > 1:
            return f"{len(x) - len(rest):,} of {len(x):,} values are {code:.0f}"
    return None


def _flags(x: Array) -> Iterator[tuple[str, str]]:
    if risks.is_constant_but_for_rounding(x):
        yield (
            "constant",
            f"always {x[0]:g}" if np.ptp(x) == 0 else f"always {round(np.median(x), 12):g}, but for rounding",
        )
        return
    if code := gap_code(x):
        yield "gap code", code
    risk = risks.scale_risk(x)
    middle_half = np.clip(x, *np.percentile(x, [25, 75]))
    if risks.is_constant_but_for_rounding(middle_half):
        if not set(x) <= {0, 1}:  # A yes-or-no column needs no scale.
            yield "zero IQR", f"from {x.min():g} to {x.max():g}"
    elif risk == "outliers":
        furthest = abs(x - np.median(x)).max() / scalers.interquartile_range(x)
        yield risk, f"{risks.far_out(x).sum():,} of {len(x):,} values, up to {furthest:.0f} IQRs from the median"
    if risks.is_skewed(x):
        yield "skew", f"skewness {shape.standardized_moment(x, 3):.1f}"
    if (lost := risks.share_lost_to_float32(x)) > FLOAT32_SHARE:
        yield "float32", f"{lost:.0%} of its gaps are lost"


def flag_columns(features: pd.DataFrame, no_ids: Collection[str] = ()) -> dict[str, dict[str, str]]:
    """For each kind of flag that was raised, the columns that raised it, each with what was measured."""
    flags: dict[str, dict[str, str]] = {kind: {} for kind in ADVICE}
    for label, column in features.items():
        name, x = str(label), column.dropna().to_numpy()
        for kind, finding in _flags(x):
            flags[kind][name] = finding
        if zeros := zeros_as_gaps(name, x):
            flags["zeros"][name] = zeros
        if name not in no_ids and (doubt := identifiers.doubt(name, x)):
            flags["possible id"][name] = doubt
        if name not in no_ids and (doubt := identifiers.doubt_as_category(name, x)):
            flags["possible category"][name] = doubt
    return {kind: columns for kind, columns in flags.items() if columns}


def squeezed(features: pd.DataFrame, flags: dict[str, dict[str, str]]) -> list[str]:
    """The columns in which outliers, and not the other values, set the standard deviation."""
    return [name for name in flags.get("outliers", {}) if is_squeezed(features[name].dropna().to_numpy())]


def is_squeezed(x: Array) -> bool:
    return bool(x.std() > SQUEEZE_LIMIT * x[~risks.far_out(x)].std() > 0)
