"""Recognize a file that `read_csv` misread, and name the arguments that read it properly."""

import re
from typing import Any

import numpy as np
import pandas as pd

from helpers.auditing.cells import as_numbers, as_text
from helpers.auditing.wording import AuditError, listed, quoted

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
ROWS_SEARCHED = 20
ROWS_COMPARED = 1000


def _call(**arguments: Any) -> str:
    text = ", ".join(
        f"{name}={value!r}" if isinstance(value, int) else f"{name}={_literal(value)}"
        for name, value in arguments.items()
    )
    return f"pd.read_csv(..., {text})"


def _literal(value: Any) -> str:
    text = repr(value)
    return text if '"' in text else text.replace("'", '"')


def refuse_misread_file(X: Any, y: Any) -> None:
    """Stop at a table whose separator or header `read_csv` got wrong."""
    if not isinstance(X, pd.DataFrame):
        return
    names, rows = [str(name) for name in X.columns], X.head(ROWS_SEARCHED).to_numpy(object).tolist()
    if isinstance(y, pd.Series) and len(y) == len(X) and str(y.name) not in names:
        names, rows = [*names, str(y.name)], [[*row, label] for row, label in zip(rows, y, strict=False)]
    # Given more fields in a row than in the header, pandas makes the first ones the index.
    if not isinstance(X.index, pd.RangeIndex) and len(names) == 1:
        rows = [[*(key if isinstance(key, tuple) else [key]), *row] for key, row in zip(X.index, rows, strict=False)]
    lines = [",".join(str(cell) for cell in row if pd.notna(cell) is True) for row in rows]

    fixes: dict[str, Any] = {}
    causes = []
    for mark, word in SEPARATORS.items():
        if (len(names) == 1 or any(mark in name for name in names)) and 2 * sum(mark in s for s in lines) > len(lines):
            causes.append(f"its columns are separated by {word}")
            fixes["sep"] = mark
            if any(re.search(r"\d,\d", line) for line in lines):
                fixes["decimal"] = ","
            names, rows = ",".join(names).split(mark), [line.split(mark) for line in lines]
            break
    unnamed = sum(not name or name.startswith("Unnamed: ") for name in names)
    too_few = max(map(len, rows), default=0) > len(names)
    if (too_few or (unnamed and unnamed >= len(names) - 2)) and (header := _header_among(rows)) is not None:
        causes.append("a title stands above its header")
        fixes["header"] = header + 1
    elif isinstance(y, pd.Series) and y.isna().all() and not causes and list(X.index) != [*range(len(X))]:
        causes.append("each row ends in a separator that the header lacks")
        fixes["index_col"] = False
    if causes:
        raise AuditError(f"The file was misread: {' and '.join(causes)}. Read it with {_call(**fixes)}.")


def _header_among(rows: list[list[Any]]) -> int | None:
    """The first row that is all names, above one that holds a number."""
    for position, (row, below) in enumerate(zip(rows, rows[1:], strict=False)):
        words = [isinstance(cell, str) and bool(re.search(r"[^\W\d]", cell)) for cell in row]
        if len(row) == len(below) > 1 and sum(words) >= max(2, len(row) - 1) and _has_number(below) > _has_number(row):
            return position
    return None


def _has_number(row: list[Any]) -> bool:
    return any(re.fullmatch(r"[-+]?[\d.,]+", str(cell).strip()) for cell in row)


def note_missing_header(frame: pd.DataFrame, y: Any) -> list[str]:
    """A warning if the column names look like one more row of the table."""
    columns = [column for _, column in frame.items()]
    if isinstance(y, pd.Series) and isinstance(y.name, str):
        columns.append(y)
    columns = [column for column in columns if isinstance(column.name, str) and not column.name.startswith("Unnamed: ")]
    names = pd.Series([column.name for column in columns], dtype=object)
    steps = as_numbers(names).dropna().diff().dropna()
    # Years, wavelengths and 0, 1, 2 are real names.
    if len(steps) > 1 and steps.nunique() == 1 and steps.iloc[0] >= 1:
        return []
    votes = [vote for column in columns if (vote := _is_named_by_a_value(column)) is not None]
    if len(votes) < 2 or sum(votes) < 0.75 * len(votes):
        return []
    return [
        f"The first row of the file seems to have become the column names: {listed(map(quoted, names), 3)}. "
        "If the file has no header, read it with pd.read_csv(..., header=None)."
    ]


def _is_named_by_a_value(column: pd.Series) -> bool | None:
    """Whether a column's name could be one of its cells. None if its cells are too varied to tell."""
    if column.dtype.kind in "iuf" and not re.search(r"\d", str(column.name)):
        return False
    cells = column.dropna().head(ROWS_COMPARED)
    # pandas tells equal names apart by adding ".1", ".2" and so on.
    names = pd.Series([column.name, re.sub(r"\.\d+$", "", str(column.name))], dtype=object).str.strip()
    numbers = as_numbers(cells).dropna()
    numbers = numbers[np.isfinite(numbers)]
    if 2 * len(numbers) > len(cells) and not pd.api.types.is_bool_dtype(cells):
        margin = (numbers.max() - numbers.min()) / 2
        return bool(as_numbers(names).between(numbers.min() - margin, numbers.max() + margin).any())
    text = as_text(cells)
    shapes = [one.str.replace(r"\d+", "0", regex=True).str.lower() for one in (names, text)]
    if shapes[0].isin(shapes[1]).any():
        return True
    return False if 2 * text.nunique() < len(text) else None
