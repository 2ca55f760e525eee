"""Read y: which rows have a value, and whether those are classes or quantities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from helpers.auditing import flags, misreads, units
from helpers.auditing.cells import are_few, are_whole, as_numbers, as_text, filled
from helpers.auditing.wording import AuditError, listed, quoted

TASKS = ("classification", "regression")
MOST_CLASSES = 20
# "none" or "unknown" may well be a class, so among labels only these are gaps.
NO_LABEL = ["", "?"]


@dataclass
class Target:
    """`values` has an entry for each row that has a y, indexed by position."""

    values: pd.Series
    task: str
    as_given: bool  # Whether scikit-learn can take y as it is.
    notes: list[str]


def as_series(y: Any) -> pd.Series:
    values = np.asarray(y, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise AuditError(f"y must hold one value for each row, such as df['label'], but its shape is {values.shape}.")
    return pd.Series(values.ravel(), dtype=object)


def read_target(y: Any, task: str | None) -> Target:
    if task not in (None, *TASKS):
        raise AuditError(f'task must be "classification" or "regression", not {task!r}.')
    cells, notes = as_series(y), []
    numbers = as_numbers(cells)
    words = filled(cells[numbers.isna()])
    many_values = as_text(cells).nunique() > MOST_CLASSES
    quantity = task == "regression" or (task is None and many_values)
    if len(words) and quantity and (fitting := misreads.punctuations(cells)):
        fix = misreads.punctuation_fix(cells.to_frame("y"), {"y": fitting})
        raise AuditError(f"y holds numbers that were read as text, such as {quoted(words.iloc[0])}. {fix}")
    if quantity and not are_few(len(words), numbers.count()) and len(words) and (unit := units.unit_of(words)):
        fix = units.unit_fix("y", filled(cells), unit)
        raise AuditError(f"y holds numbers with a sign or a unit, such as {quoted(words.iloc[0])}: {fix}.")
    numeric = numbers.nunique() > 1 and (not len(words) or (quantity and are_few(len(words), numbers.count())))
    if len(words) and not numeric and task == "regression":
        raise AuditError(f"Regression needs numbers in y, but it holds text such as {quoted(words.iloc[0])}.")
    if not numeric and quantity and 0 < len(words) < numbers.count():
        raise AuditError(
            f"y is mostly numbers, but holds text such as {quoted(words.iloc[0])}. Mend or drop those rows."
        )

    labels = as_text(cells).dropna()
    values = numbers[np.isfinite(numbers)] if numeric else labels[~labels.isin(NO_LABEL)].astype(str)
    if values.nunique() < 2:
        raise AuditError(f"y takes fewer than two different values in {len(values)} rows: there is nothing to predict.")
    if len(values) < len(cells):
        notes.append(f"Left out rows whose y is missing or infinite: {len(cells) - len(values)}.")
        if strays := list(labels.drop(values.index).unique()):
            notes[-1] += f" There, y holds {listed(map(quoted, strays), 3)}."
    if not numeric and values.str.casefold().nunique() < values.nunique():
        notes.append("Some classes in y differ only in capitals. If they are one class, pass y.str.lower().")

    whole = numeric and are_whole(values)
    if task is None:
        task, other = TASKS if not numeric or (whole and values.nunique() <= MOST_CLASSES) else TASKS[::-1]
        if whole and values.nunique() > 2:
            notes.append(f'y has {values.nunique()} whole-number values: read as {task}. If not, pass task="{other}".')
    if task == "regression" and (code := flags.gap_code(values.to_numpy())):
        notes.append(f"In y, {code}. If that stands for a missing value, drop those rows and audit again.")
    if numeric:
        usable = np.asarray(y).dtype.kind in "biuf" and (whole or task == "regression")
    else:
        usable = values.tolist() == cells.tolist()
    if whole and task == "classification":
        values = values.map(int)
    return Target(values, task, usable and np.ndim(y) == 1 and len(values) == len(cells), notes)
