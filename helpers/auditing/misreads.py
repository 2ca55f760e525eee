"""Recognize a file that `read_csv` misread, and name the arguments that read it properly."""

import re
from typing import Any

import pandas as pd

from helpers.auditing.cells import are_few, as_numbers, as_text, filled
from helpers.auditing.wording import AuditError, quoted

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars"}
# Decimal mark and thousands mark. For each decimal mark, the simplest comes first.
PUNCTUATION = [(",", ""), (".", ","), (",", "."), *((d, t) for t in " '’\u00a0\u202f" for d in ".,")]
ROWS_SEARCHED = 20


def _call(**arguments: Any) -> str:
    text = ", ".join(
        f"{name}={value!r}" if isinstance(value, int) else f"{name}={_literal(value)}"
        for name, value in arguments.items()
    )
    return f"pd.read_csv(..., {text})"


def _literal(value: Any) -> str:
    text = repr(value).replace("<class 'str'>", "str")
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


def number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"|[1-9]\d{{0,2}}(?:{re.escape(thousands)}\d{{3}})+" if thousands else ""
    return rf"[-+]?(?:\d+{grouped})(?:{re.escape(decimal)}\d+)?(?:[eE][-+]?\d+)?"


def punctuations(column: pd.Series) -> list[tuple[str, str]]:
    """The decimal and thousands marks under which a column that is not plain numbers would be."""
    cells = filled(column)
    if not cells.str.contains(r"^[-+]?\d+[^\w]\d").any():
        return []
    unread = {marks: int((~cells.str.fullmatch(number_pattern(*marks))).sum()) for marks in PUNCTUATION}
    fewest = min(unread.values())
    if fewest >= as_numbers(cells).isna().sum() or not are_few(fewest, len(cells) - fewest):
        return []
    return [marks for marks in PUNCTUATION if unread[marks] == fewest]


def punctuation_fix(frame: pd.DataFrame, fitting: dict[str, list[tuple[str, str]]]) -> str:
    """How to read the file again, given the marks that fit each of its punctuated columns."""
    shared = [marks for marks in PUNCTUATION if all(marks in fits for fits in fitting.values())]
    if not shared:
        return (
            "They do not all use the same marks, so mend each, as in "
            'X[name] = X[name].str.replace(",", ".") for a decimal comma.'
        )
    calls = []
    for decimal, thousands in shared[:2] if shared[:2] == PUNCTUATION[:2] else shared[:1]:
        arguments: dict[str, Any] = {"decimal": decimal} if decimal != "." else {}
        arguments |= {"thousands": thousands} if thousands else {}
        # One stray cell would keep its whole column as text.
        cells = pd.concat(frame[name].dropna().astype("string") for name in fitting)
        if strays := sorted(set(cells[~as_text(cells).str.fullmatch(number_pattern(decimal, thousands))])):
            arguments["na_values"] = strays
        # And pandas would take the dots out of 31.12.2024.
        dotted = [n for n in frame if n not in fitting and as_text(frame[n]).str.fullmatch(r"(\d+\.){2}\d+").any()]
        if thousands == "." and dotted:
            arguments["dtype"] = dict.fromkeys(dotted, str)
        calls.append(_call(**arguments))
    if len(calls) == 1:
        cause = " and ".join(["decimal commas"] * (decimal == ",") + ["thousands separators"] * bool(thousands))
        return f"Those are {cause}: read the file with {calls[0]}."
    example = quoted(next(cell for cell in cells if "," in cell))
    return f"If {example} has a decimal comma, read the file with {calls[0]}; if it marks thousands, {calls[1]}."
