"""Find columns that give the target away on their own."""

import numpy as np
import pandas as pd

from helpers.auditing.cells import FEW_VALUES
from helpers.auditing.table import Table

# Of the disagreement between two rows drawn at random, the share that a leak leaves.
LEFT_IN_CLASSES, LEFT_IN_RANKS = 0.05, 0.01
# An honest column of two values seldom comes this close, though an honest measurement may.
LEFT_BY_TWO_VALUES = 0.12
OVERLAP = 0.1
FEWEST_ROWS = 10
MOST_ROWS = 20_000


def find_leaks(table: Table) -> dict[str, str]:
    """Each such column, with how it does so."""
    target = table.target.values
    # Shuffled, or rows that tie in a column would stay in the order of a file that is sorted by y.
    y = target.sample(min(len(target), MOST_ROWS), random_state=0)
    regression = table.target.task == "regression"
    codes = y.rank() if regression else pd.Series(pd.factorize(y)[0], y.index)
    leaks = {}
    for name in table.used:
        is_category = name in table.columns.categories
        column = (table.columns.categories if is_category else table.columns.values)[name][y.index]
        known = column.dropna()
        # A date predicts any smooth series, and has its own note.
        is_judged = 2 * len(known) >= len(y) and name not in table.columns.date_spellings
        if column.tolist() == y.tolist():
            leaks[name] = "a copy of y"
        elif is_judged and _predicts(known, codes[known.index], regression, is_category):
            leaks[name] = "it alone predicts y almost perfectly"
        elif column.hasnans and _predicts(column.isna(), codes, regression, is_category=True):
            leaks[name] = "its gaps alone predict y almost perfectly"
        elif _predicts(column == 0, codes, regression, is_category=True):
            leaks[name] = "its zeros alone predict y almost perfectly"
        elif is_judged and pd.api.types.is_numeric_dtype(y) and _is_band(known, y[known.index]):
            leaks[name] = "each of its values marks one range of y"
    return leaks


def _predicts(column: pd.Series, y: pd.Series, regression: bool, is_category: bool) -> bool:
    """Whether rows that are neighbours in the column nearly always agree in y."""
    if len(y) < 2 * FEWEST_ROWS or y.nunique() < 2 or column.nunique() < 2:
        return False
    values = pd.factorize(column, sort=True)[0]
    order = np.argsort(values, kind="stable")
    steps, are_tied = np.diff(y.to_numpy()[order]), np.diff(values[order]) == 0
    # Codes have no order, so only rows with the same code are neighbours.
    by_code = is_category or values.max() < min(FEW_VALUES, len(y) / 4)
    if by_code:
        steps = steps[are_tied]
    if len(steps) < FEWEST_ROWS:
        return False
    if regression:
        return bool(np.mean(steps**2) <= LEFT_IN_RANKS * 2 * y.var())
    by_chance = len(steps) * (1 - (y.value_counts(normalize=True) ** 2).sum())
    borders = 0 if by_code else y.nunique() - 1
    allowed = LEFT_BY_TWO_VALUES if values.max() == 1 else LEFT_IN_CLASSES
    return bool(by_chance >= FEWEST_ROWS and np.count_nonzero(steps) - borders <= allowed * by_chance)


def _is_band(column: pd.Series, y: pd.Series) -> bool:
    """Whether the column is y cut into ranges that hardly overlap."""
    counts = column.value_counts()
    outside_largest = len(column) - counts.max()
    if not 1 < len(counts) <= FEW_VALUES or outside_largest < FEWEST_ROWS:
        return False
    middles = y.groupby(column).transform("median").to_numpy()
    if len(np.unique(middles)) < len(counts):
        return False
    overlap = np.count_nonzero(middles[np.argsort(y.to_numpy(), kind="stable")] != np.sort(middles))
    if y.nunique() <= FEW_VALUES:
        return bool(overlap == 0)
    borders = (np.flatnonzero(np.diff(np.sort(middles))) + 1).tolist()
    in_order = np.sort(y.to_numpy())
    return bool(overlap <= OVERLAP * outside_largest) and not all(_thins_out(in_order, border) for border in borders)


def _thins_out(y: np.ndarray, border: int) -> bool:
    """Whether sorted values are sparser at `border` than on both sides. A strong cause does that; a cut does not."""
    reach = max(1, min(border, len(y) - 1 - border) // 5)
    places = np.clip(border + reach * np.array([-3, -1, 1, 3]), 0, len(y) - 1)
    below, at_border, above = np.diff(y[places])
    return bool(at_border > 2 * max(below, above))
