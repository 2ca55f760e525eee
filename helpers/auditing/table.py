"""Turn what a learner passes in into columns and a target, noting each thing left out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from scipy import sparse

from helpers.auditing.columns import Columns, read_columns
from helpers.auditing.misreads import note_missing_header, refuse_misread_file
from helpers.auditing.target import Target, as_series, read_target
from helpers.auditing.totals import find_totals
from helpers.auditing.wording import AuditError, listed


@dataclass
class Table:
    """`labels` maps the name by which the audit calls each column to its own label in X."""

    columns: Columns
    target: Target
    labels: dict[str, Any]
    kept: list[str]
    totals: list[int]
    notes: list[str]
    warnings: list[str]  # The notes that belong beside the advice as well.

    @cached_property
    def features(self) -> pd.DataFrame:
        """The columns to scale."""
        return pd.DataFrame({name: self.columns.values[name] for name in self.columns.numbers})

    @property
    def used(self) -> list[str]:
        return [name for name in self.labels if name not in self.columns.left_out]


def read_table(X: Any, y: Any, task: str | None, keep: Any = ()) -> Table:
    refuse_misread_file(X, y)
    frame, notes = _as_frame(X), []
    if len(frame) != len(as_series(y)):
        raise AuditError(f"X has {len(frame)} rows but y has {len(as_series(y))}. They need one each per example.")
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and not X.index.equals(y.index):
        notes.append("X and y have different indexes. Their rows were paired by position.")
    warnings = note_missing_header(frame, y)
    index, labels = frame.index, dict(zip(_names(frame.columns), frame.columns, strict=True))
    frame = frame.reset_index(drop=True).set_axis(list(labels), axis=1)
    if spaced := [repr(name) for name in labels if name.startswith(" ")]:
        notes.append(f"Names begin with a space: {listed(spaced, 3)}. Read the file with skipinitialspace=True.")

    totals, about_totals = find_totals(frame, as_series(y), index)
    warnings += about_totals
    target = read_target(y, task, totals)
    kept = _kept(keep, labels)
    # A lone column is what the user wants audited, however much it looks like a row number.
    columns = read_columns(frame.drop(totals), target.values.index, kept if len(labels) > 1 else labels)
    if not columns.numbers:
        raise AuditError(" ".join(["X has no column of numbers, so it needs no scaler.", *warnings, *columns.notes]))
    return Table(columns, target, labels, kept, totals, [*warnings, *columns.notes, *target.notes, *notes], warnings)


def _as_frame(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        raise AuditError("X is sparse, and three of the scalers would fill it in. If it is small, pass X.toarray().")
    try:
        return pd.DataFrame(X)
    except (TypeError, ValueError) as error:
        raise AuditError("X must be a table: a 2-D array or a DataFrame, with a row for each example.") from error


def _names(labels: Iterable[Any]) -> list[str]:
    names: dict[str, None] = {}
    for label in labels:
        name = first = f"column {label}" if isinstance(label, int) else str(label)
        count = 1
        while name in names:
            count += 1
            name = f"{first} ({count})"
        names[name] = None
    return list(names)


def _kept(keep: Any, labels: dict[str, Any]) -> list[str]:
    names = _names(keep if pd.api.types.is_list_like(keep) else [keep])
    if missing := [name for name in names if name not in labels]:
        raise AuditError(f"keep names {listed(missing)}, but the columns of X are {listed(labels)}.")
    return names
