"""Read y: which rows have a value, and whether those are classes or quantities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from helpers.auditing import flags
from helpers.auditing.cells import FEW_VALUES, are_whole, as_numbers, as_text, filled
from helpers.auditing.quantities import NumberFormat, read_quantity
from helpers.auditing.wording import AuditError, listed, quoted

TASKS = ("classification", "regression")
# "none" or "unknown" may well be a class, so among labels only these are gaps.
NO_LABEL = ["", "?"]
SMALLEST_CLASS = 5
FEWEST_COUNTS = 8


@dataclass
class Target:
    """`values` has an entry for each row that has a y, indexed by position."""

    values: pd.Series
    task: str
    as_given: bool  # Whether scikit-learn can take y as it is.
    number_format: NumberFormat | None  # None for labels in words.
    notes: list[str]


def as_series(y: Any) -> pd.Series:
    values = np.asarray(y, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise AuditError(f"y must hold one value for each row, such as df['label'], but its shape is {values.shape}.")
    return pd.Series(values.ravel(), dtype=object)


def read_target(y: Any, task: str | None, totals: list[int]) -> Target:
    """Read y without the rows at the positions `totals`."""
    if task not in (None, *TASKS):
        raise AuditError(f'task must be "classification" or "regression", not {task!r}.')
    cells, notes = as_series(y).drop(totals), []
    labels = as_text(cells).dropna()
    number_format = _number_format(cells, task)
    if number_format:
        values = number_format.read(cells)
        values = values[np.isfinite(values)]
    else:
        values = labels[~labels.isin(NO_LABEL)].astype(str)
    if len(cells) and labels.empty:
        raise AuditError("y is empty. If the file's lines end in a comma, its last column is blank: choose another.")
    if values.nunique() < 2:
        raise AuditError(f"y takes fewer than two different values in {len(values)} rows: there is nothing to predict.")

    if number_format and not number_format.is_plain:
        notes.append(f"Read y as numbers: {quoted(labels[values.idxmax()])} as {values.max():.12g}.")
    if len(values) < len(cells):
        notes.append(f"Left out rows whose y is missing or infinite: {len(cells) - len(values)}.")
        if strays := list(labels.drop(values.index).unique()):
            notes[-1] += f" There, y holds {listed(map(quoted, strays), 3)}."
    if not number_format and values.str.casefold().nunique() < values.nunique():
        notes.append("Some classes in y differ only in capitals. If they are one class, pass y.str.lower().")

    whole = bool(number_format) and are_whole(values)
    if task is None:
        task, other = TASKS if not number_format or (whole and _are_classes(values)) else TASKS[::-1]
        if whole and 2 < values.nunique() <= 5 * FEW_VALUES:
            notes.append(f'y has {values.nunique()} whole-number values: read as {task}. If not, pass task="{other}".')
    if task == "regression":
        numbers = values.to_numpy()
        if code := flags.gap_code(numbers) or flags.zeros_as_gaps(str(getattr(y, "name", "")), numbers):
            notes.append(f"In y, {code}. If that stands for a missing value, drop those rows and audit again.")
        elif flags.is_squeezed(numbers):
            extreme = numbers[np.abs(numbers - np.median(numbers)).argmax()]
            notes.append(
                f"A few extreme values of y, such as {extreme:g}, decide R², and no scaler of X helps with that. "
                "Correct any errors or, if y is positive, try its logarithm."
            )

    if number_format:
        usable = np.asarray(y).dtype.kind in "biuf" and (whole or task == "regression")
    else:
        usable = values.tolist() == cells.tolist()
    as_given = usable and np.ndim(y) == 1 and len(values) == len(y)
    return Target(values, task, as_given, number_format, notes)


def _number_format(cells: pd.Series, task: str | None) -> NumberFormat | None:
    """How y's numbers are written, or None if it holds labels."""
    numbers = as_numbers(cells)
    words = filled(cells[numbers.isna()])
    if words.empty:
        return NumberFormat() if numbers.nunique() > 1 else None
    if task == "classification" or (task is None and as_text(cells).nunique() <= FEW_VALUES):
        return None
    quantity = read_quantity(cells)
    if quantity and not quantity.obstacle:
        return quantity.format
    if quantity:
        raise AuditError(
            f"y is mostly numbers, but cannot be read at {quoted(quantity.obstacle)}. Mend or drop such rows. "
            'If these are classes, pass task="classification".'
        )
    if task == "regression":
        raise AuditError(f"Regression needs numbers in y, but it holds text such as {quoted(words.iloc[0])}.")
    return None


def _are_classes(values: pd.Series) -> bool:
    """Whether whole numbers are labels. A count thins out steadily, into values that hardly occur."""
    counts = values.value_counts()
    if len(counts) < FEWEST_COUNTS or counts.min() >= SMALLEST_CLASS or counts.nunique() == 1:
        return len(counts) <= FEW_VALUES
    from_most_common = (counts.index.to_series() - counts.idxmax()).abs()
    return len(counts) <= FEW_VALUES and counts.corr(from_most_common, method="spearman") > -0.8
