"""Write `prepare`, the function that chooses a table's columns and reads them as the audit did."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from helpers.auditing.table import Table

WIDTH = 88
MOST_NAMED = 30


def has_plain_names(table: Table) -> bool:
    """Whether scikit-learn takes X's column names: it refuses those that repeat or are of mixed types."""
    labels = table.labels.values()
    return {*map(type, labels)} in ({str}, {int}) and len({*labels}) == len(labels)


def is_ready(X: Any, table: Table) -> bool:
    """Whether scikit-learn reads X, as it is, as the audit did."""
    if not isinstance(X, pd.DataFrame | np.ndarray) or X.ndim != 2 or not has_plain_names(table):
        return False
    frame = pd.DataFrame(X)
    plain_types = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes)
    return plain_types and len(table.columns.numbers) == frame.shape[1] and not np.isinf(frame).any(axis=None)


def write_prepare(table: Table) -> str:
    columns, by_label = table.columns, has_plain_names(table)
    # `repr` keeps any name a harmless literal.
    keys = {name: repr(label if by_label else place) for place, (name, label) in enumerate(table.labels.items())}
    lines = ["table = pd.DataFrame(X)"]
    if not by_label:
        lines.append("table = table.set_axis(range(table.shape[1]), axis=1)  # by position")

    others = [key for name, key in keys.items() if name not in columns.numbers]
    if len(columns.numbers) > max(MOST_NAMED, len(others)):
        lines.append(wrapped("numbers = table.drop(columns=[", others, '], errors="ignore")'))
    else:
        lines.append(wrapped("numbers = table[[", [keys[name] for name in columns.numbers], "]].copy()"))
    for name in columns.numbers:
        cells = f"numbers[{keys[name]}]"
        if name in columns.number_formats:
            lines.append(f"{cells} = {columns.number_formats[name].source(cells)}")
        elif name in columns.date_spellings:
            lines += [
                f'text = {cells}.astype("string").str.strip()',
                f'dates = pd.to_datetime(text, format="{columns.date_spellings[name]}", errors="coerce", utc=True)',
                f'{cells} = (dates - pd.Timestamp("1970", tz="UTC")).dt.total_seconds()',
            ]
    lines += [
        'numbers = numbers.astype(object).apply(pd.to_numeric, errors="coerce")',
        "numbers = numbers.astype(float).replace([np.inf, -np.inf], np.nan)",
    ]
    lines += _categories(table, keys) if columns.categories else ["return numbers.to_numpy()"]
    return "def prepare(X):\n" + textwrap.indent("\n".join(lines), "    ")


def _categories(table: Table, keys: dict[str, str]) -> list[str]:
    categories = table.columns.categories
    lines = [
        wrapped("categories = table[[", [keys[name] for name in categories], "]]"),
        'categories = categories.astype("string").fillna("").map(str.strip)',
    ]
    if any(cells.drop_duplicates().str.fullmatch(r"\d+(\.0)?").any() for cells in categories.values()):
        lines.append(r'categories = categories.replace(r"\.0$", "", regex=True)  # 12.0 is 12')
    return [*lines, "return pd.concat([numbers, categories], axis=1).rename(columns=str)"]


def wrapped(opening: str, items: list[str], closing: str) -> str:
    """A call or a list on one line, or on several if it is too long."""
    if len(one_line := f"{opening}{', '.join(items)}{closing}") <= WIDTH:
        return one_line
    lines = ["   "]
    for item in items:
        if lines[-1].strip() and len(lines[-1]) + len(item) + 2 > WIDTH:
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([opening, *lines, closing])
