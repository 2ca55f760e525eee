"""Find rows that sum up other rows, as the last line of a spreadsheet often does."""

import numpy as np
import pandas as pd

from helpers.auditing.cells import as_numbers, as_text
from helpers.auditing.wording import listed, quoted

TOTAL = r"(?i)\W*(?:grand |sub-? ?|overall )?(?:totals?|totale|totaal|totalt|sum|summe|suma|gesamt|insgesamt)\b.{0,20}"
SUMMARY = rf"{TOTAL}|\W*(?:all|overall|average|avg|mean|median)\W*"
FEWEST_TERMS = 10
ROUNDING = 1e-3
LAST_ROWS = 3


def find_totals(frame: pd.DataFrame, y: pd.Series, index: pd.Index) -> tuple[list[int], list[str]]:
    """The positions of rows to leave out, and what to say. `index` holds the rows' own labels."""
    columns = [*(frame[name] for name in frame), y]
    numbers = [as_numbers(column) for column in columns]
    pairs = zip(columns, numbers, strict=True)
    texts = [as_text(cells[values.isna()]).dropna() for cells, values in pairs if values.hasnans]
    if not pd.api.types.is_numeric_dtype(index):
        texts.append(as_text(pd.Series(index.to_flat_index())).dropna())
    sums = pd.Series([row for values in numbers for row in _sums_of_the_rest(values)], dtype=int).value_counts()

    ends = {0, *range(len(frame) - LAST_ROWS, len(frame))}
    found = {row: "the sum of the other rows" for row, count in sums.items() if count > 1 or row == len(frame) - 1}
    subtotals: list[str] = []
    for cells in (cells for cells in texts if len(cells)):
        distinct = cells.drop_duplicates()
        marked = cells[cells.isin(distinct[distinct.str.fullmatch(SUMMARY)])]
        for row, cell in marked.drop_duplicates(keep=False).items():
            # A film called "Total Recall" has a longer name than a total, and stands anywhere.
            if row in sums.index or (row in ends and (_is_bare(cell) or _stand_out([row], numbers))):
                found[row] = quoted(cell)
        others = marked[marked.str.fullmatch(TOTAL) & ~marked.index.isin(found)]
        if len(others) > 1 and _stand_out(list(others.index), numbers):
            subtotals += others.tolist()

    notes = []
    if found:
        rows = listed(f"X.iloc[{row}] ({why})" for row, why in sorted(found.items()))
        notes.append(f"Left out rows that look like totals or summaries: {rows}.")
    if subtotals:
        notes.append(
            f"{len(subtotals):,} rows, such as {quoted(subtotals[0])}, may be totals of other rows. "
            "If so, drop them and audit again."
        )
    return sorted(map(int, found)), notes


def _is_bare(cell: str) -> bool:
    return len(cell.lower().replace("grand ", "").split()) == 1


def _sums_of_the_rest(values: pd.Series) -> pd.Index:
    values = values[np.isfinite(values) & (values != 0)]
    total = values.sum()
    # Among signed values that nearly cancel, some value is half of the sum by chance.
    if len(values) <= FEWEST_TERMS or abs(total) < values.abs().sum() / 2:
        return values.index[:0]
    return values.index[(2 * values - total).abs() <= ROUNDING * abs(total)]


def _stand_out(rows: list[int], numbers: list[pd.Series]) -> bool:
    """Whether these rows hold far more than the others in at least half of the columns of numbers."""
    pairs = [(values[rows].dropna(), values.drop(rows).dropna()) for values in numbers]
    are_large = [own.median() > 1.5 * rest.abs().mean() for own, rest in pairs if len(own) and rest.nunique() > 2]
    return bool(are_large) and 2 * sum(are_large) >= len(are_large)
