"""Warnings about columns, by name."""

import pandas as pd

from helpers.reference import risks

ADVICE = {
    "constant": "It carries no information. Drop it.",
    "zero IQR": "RobustScaler leaves it unscaled, and StandardScaler magnifies its rare values.",
    "outliers": "Values over 3 IQRs beyond a quartile set the scale, except under RobustScaler. Are they errors?",
    "skew": f"Skewness beyond ±{risks.SKEW_LIMIT}. No scaler changes that; a power transform does.",
    "float32": "A tree cannot tell many of its values apart. Standardize it, even for trees.",
}
FLOAT32_SHARE = 0.1


def flag_columns(features: pd.DataFrame) -> dict[str, list[str]]:
    """For each kind of flag that was raised, the columns that raised it."""
    flags: dict[str, list[str]] = {kind: [] for kind in ADVICE}
    for name, column in features.items():
        x = column.dropna().to_numpy()
        raised = {
            risks.scale_risk(x): True,
            "skew": risks.is_skewed(x),
            "float32": risks.share_lost_to_float32(x) > FLOAT32_SHARE,
        }
        for kind in ADVICE:
            if raised.get(kind):
                flags[kind].append(str(name))
    return {kind: names for kind, names in flags.items() if names}
