"""Warnings about columns, by name."""

from collections.abc import Iterator

import pandas as pd

from helpers.reference import Array, risks, scalers, shape

ADVICE = {
    "constant": "It carries no information. Drop it.",
    "zero IQR": "RobustScaler leaves it in its raw unit, and StandardScaler magnifies its rare values.",
    "outliers": "These lie over 3 IQRs beyond a quartile. A natural tail can; errors usually lie much further out.",
    "skew": f"That is beyond ±{risks.SKEW_LIMIT}. No scaler changes it; a power transform does.",
    "float32": "A tree cannot tell those values apart. Standardizing lets it see them, whether or not they help.",
}
FLOAT32_SHARE = 0.1


def _flags(x: Array) -> Iterator[tuple[str, str]]:
    risk = risks.scale_risk(x)
    if risk == "constant":
        yield risk, f"always {x[0]:g}"
    elif risk == "zero IQR" and not set(x) <= {0, 1}:  # A yes-or-no column needs no scale.
        yield risk, f"from {x.min():g} to {x.max():g}"
    elif risk == "outliers":
        furthest = abs(scalers.scale(x, kind="robust")).max()
        yield risk, f"{risks.far_out(x).sum():,} of {len(x):,} values, up to {furthest:.0f} IQRs from the median"
    if risks.is_skewed(x):
        yield "skew", f"skewness {shape.standardized_moment(x, 3):.1f}"
    if (lost := risks.share_lost_to_float32(x)) > FLOAT32_SHARE:
        yield "float32", f"{lost:.0%} of its gaps are lost"


def flag_columns(features: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each kind of flag that was raised, the columns that raised it, each with what was measured."""
    flags: dict[str, dict[str, str]] = {kind: {} for kind in ADVICE}
    for name, column in features.items():
        for kind, finding in _flags(column.dropna().to_numpy()):
            flags[kind][str(name)] = finding
    return {kind: columns for kind, columns in flags.items() if columns}
