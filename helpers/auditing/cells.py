"""Read a column's cells as text or as plain numbers, and tell a few stray cells from many."""

import numpy as np
import pandas as pd

# Cells that say "no value", however many there are: blanks, punctuation, some words, a spreadsheet's errors.
GAP_MARK = r"(?i)[\s?.*_/–—-]*|n[./]?[ad]\.?|nan|nat|null|none|nil|missing|unknown|#[A-Z/0]+[!?]?"
STRAY_SHARE, STRAY_COUNT = 0.05, 3
# A column with more different values than this is no short list of labels.
FEW_VALUES = 20


def as_text(column: pd.Series) -> pd.Series:
    # Arrow's strings have other regular expressions than Python's.
    return column.astype("string[python]").str.strip()


def as_numbers(column: pd.Series) -> pd.Series:
    """The cells as floats, with NaN for each that is not a real number."""
    if pd.api.types.is_complex_dtype(column):
        return pd.Series(np.nan, column.index)
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_numeric(column.astype(object), errors="coerce")
    return column.astype(float)


def filled(column: pd.Series) -> pd.Series:
    """The cells that hold something, as text."""
    text = as_text(column).dropna()
    distinct = text.drop_duplicates()
    return text[~text.isin(distinct[distinct.str.fullmatch(GAP_MARK)])]


def are_few(strays: int, readable: int) -> bool:
    return strays < readable and strays <= max(STRAY_COUNT, STRAY_SHARE * (strays + readable))


def are_whole(values: pd.Series | np.ndarray) -> bool:
    return bool((values % 1 == 0).all())
