"""Turn what a learner passes in into numeric columns and a target, noting each thing left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from helpers.course import CourseError

TASKS = ("classification", "regression")
MOST_CLASSES = 20


class AuditError(CourseError, ValueError):
    """The data cannot be audited as it is."""


@dataclass
class Table:
    features: pd.DataFrame
    target: pd.Series
    task: str
    notes: list[str]


def listed(names: Any, most: int = 8) -> str:
    names = [str(name) for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def read_table(X: Any, y: Any, task: str | None) -> Table:
    if task not in (None, *TASKS):
        raise AuditError(f'task must be "classification" or "regression", not {task!r}.')
    frame, target, notes = _as_frame(X), _as_target(y), list[str]()
    if len(frame) != len(target):
        raise AuditError(f"X has {len(frame)} rows but y has {len(target)}. They need one each per example.")
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and not X.index.equals(y.index):
        notes.append("X and y have different indexes. Their rows were paired by position.")
    known = target.notna()
    if not known.all():
        notes.append(f"Left out rows whose y is missing or infinite: {(~known).sum()}.")
    frame, target = frame[known], target[known].infer_objects()
    if target.nunique() < 2:
        raise AuditError(f"y takes fewer than two different values in {len(target)} rows: there is nothing to predict.")
    features = _numeric_columns(frame, notes)
    return Table(features, target, _task(target, task, notes), notes)


def _as_frame(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        raise AuditError("X is sparse, and three of the scalers would fill it in. If it is small, pass X.toarray().")
    try:
        frame = pd.DataFrame(X).reset_index(drop=True)
    except (TypeError, ValueError) as error:
        raise AuditError("X must be a table: a 2-D array or a DataFrame, with a row for each example.") from error
    names = pd.Series([f"column {name}" if isinstance(name, int) else str(name) for name in frame.columns])
    repeats = names.groupby(names).cumcount()
    frame.columns = [f"{name} ({n + 1})" if n else name for name, n in zip(names, repeats, strict=True)]
    return frame


def _as_target(y: Any) -> pd.Series:
    values = np.asarray(y, dtype=object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise AuditError(f"y must hold one value for each row, such as df['label'], but its shape is {values.shape}.")
    return pd.Series(values.ravel()).replace([np.inf, -np.inf], np.nan)


def _numeric_columns(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    kept, text, empty = {}, [], []
    for name, column in frame.items():
        if pd.api.types.is_datetime64_any_dtype(column):
            column = (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds()
            notes.append(f"Read the dates in {name} as seconds since 1970.")
        numbers = pd.to_numeric(column.astype(object), errors="coerce")
        strays = column[numbers.isna() & column.notna()]
        if len(strays) or pd.api.types.is_complex_dtype(numbers):
            text.append(f"{name} (holds {[*strays, *column][0]!r})")
        elif not np.isfinite(numbers.astype(float)).any():
            empty.append(name)
        else:
            kept[name] = numbers.astype(float).replace([np.inf, -np.inf], np.nan)
    if not kept:
        raise AuditError(f"X has no column of numbers to scale. {listed([*text, *empty])}".strip())
    features = pd.DataFrame(kept)
    gappy = features.columns[features.isna().any()]
    for names, note in (
        (text, "Left out columns that are not all numbers"),
        (empty, "Left out empty columns"),
        (gappy, "Filled missing or infinite values with each training fold's median"),
    ):
        if len(names):
            notes.append(f"{note}: {listed(names)}.")
    return features


def _task(target: pd.Series, task: str | None, notes: list[str]) -> str:
    numeric = pd.api.types.is_numeric_dtype(target)
    words = target[pd.to_numeric(target, errors="coerce").isna()]
    if task == "regression" and not numeric:
        raise AuditError(f"Regression needs numbers in y, but it holds text such as {[*words, *target][0]!r}.")
    if task is None and 0 < len(words) < len(target) / 2 and target.nunique() > MOST_CLASSES:
        raise AuditError(f"y is mostly numbers, but holds text such as {words.iloc[0]!r}. Mend or drop those rows.")
    if task is None:
        few_whole_numbers = numeric and target.nunique() <= MOST_CLASSES and (target.astype(float) % 1 == 0).all()
        task, other = TASKS if few_whole_numbers or not numeric else TASKS[::-1]
        if numeric and target.nunique() > 2 and (target.astype(float) % 1 == 0).all():
            notes.append(f'y has {target.nunique()} whole-number values: read as {task}. If not, pass task="{other}".')
    return task
