"""A CSV file that is written back the way it was saved."""

import csv
import io
import math
import re
import statistics
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import charset_normalizer

from helpers.course import CourseError

Row = list[str]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A few names are too little to choose among all code pages.
# Under a wrong one, the bytes still go back unchanged.
UNICODE_OR_WESTERN = ["utf_8", "utf_16", "cp1252"]
_ENCODINGS = [*UNICODE_OR_WESTERN, "cp1251", "mac_roman", "cp932", "gb18030", "cp949"]


def tidy(text: str) -> str:
    """Text without differences in case, spacing and accent form, for comparing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip("'\ufeff\u200b")


def cell(row: Row, column: int | None) -> str:
    """The text in a row's column, or "" if there is none."""
    return row[column].strip() if column is not None and column < len(row) else ""


def points(text: str) -> float | None:
    """The number in a cell, with either decimal mark, or None."""
    text = tidy(text).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d*)?|\.\d+", text) else None


def number(value: float, decimals: int = 4) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def identifier(text: str) -> str:
    """An id, without a leading "#" or the number format that a spreadsheet gave it."""
    text = tidy(text).removeprefix("#")
    if match := re.fullmatch(r"(\d+|\d{1,3}(?:[., '’]\d{3})+)(?:[.,]00?)?", text):
        return str(int(re.sub(r"\D", "", match[1])))
    return text


def csv_for_excel(rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 with the byte-order mark, without which Excel garbles accents."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def first_row_with(rows: list[Row], *choices: set[str]) -> int | None:
    """The first row that has one of each set of headings."""
    fitting = (n for n, row in enumerate(rows) if all(c & set(map(tidy, row)) for c in choices))
    return next(fitting, None)


@dataclass
class Sheet:
    """A CSV file's rows and format. `header` is the position of the row of headings.

    Headings that were sorted in among the rows are put back on top, past `header_moved` rows.
    """

    path: Path
    rows: list[Row]
    header: int
    delimiter: str
    newline: str
    encoding: str
    header_moved: int = 0

    @property
    def headings(self) -> Row:
        return self.rows[self.header]

    @property
    def body(self) -> list[Row]:
        return self.rows[self.header + 1 :]

    def row_number(self, position: int) -> int:
        """The number that a spreadsheet shows beside the row at this position."""
        return position + (not self.header < position <= self.header + self.header_moved)

    def error(self, predicate: str) -> CourseError:
        return CourseError(f"{self.path} {predicate}")

    def find(self, *headings: str) -> int | None:
        """The column with one of these headings."""
        wanted = {*map(tidy, headings)}
        found = [column for column, text in enumerate(self.headings) if tidy(text) in wanted]
        if len(found) > 1:
            raise self.error(f'has {len(found)} columns called "{headings[0]}". Keep only one.')
        return found[0] if found else None

    def id_in(self, row: Row, column: int | None) -> str:
        if re.fullmatch(r"[\d.,]+e\+\d+|\d[.,]\d+e\d+", text := identifier(cell(row, column))):
            advice = "Use a fresh export, unsaved."
            raise self.error(f"went through a spreadsheet, which rounded the ID {text}. {advice}")
        return text

    def add_column(self, heading: str, before: int | None = None) -> int:
        column = max(map(len, self.rows)) if before is None else before
        for row in filter(None, self.rows[self.header :]):
            row += [""] * (column - len(row))
            row.insert(column, heading if row is self.headings else "")
        return column

    def put(self, row: Row, column: int, value: float) -> None:
        row += [""] * (column + 1 - len(row))
        row[column] = number(value, 2).replace(".", self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        decimals = (re.fullmatch(r"\d+([.,])\d\d?", text) for row in self.body for text in row)
        return "," if {match[1] for match in decimals if match} == {","} else "."

    def to_bytes(self) -> bytes:
        lines = []
        for row in self.rows:
            # The default line end makes the writer quote both "\r" and "\n" in a cell.
            csv.writer(line := io.StringIO(), delimiter=self.delimiter).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self.newline)
        return "".join(lines).encode(self.encoding, errors="replace")


def read_sheet(
    path: Path, find_header: Callable[[list[Row]], int | None], encodings: list[str] = _ENCODINGS
) -> Sheet | None:
    """The file, split with the first delimiter that gives it a header. None if none does."""
    raw = path.read_bytes()
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    # Bytes are hardly ever valid UTF-8 by chance, however odd the text looks.
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if decoded is None or raw.startswith(_WORKBOOK_STARTS):
        advice = "Save it as CSV UTF-8."
        raise CourseError(f"{path} is not a CSV file, but a workbook or the like. {advice}")
    text = str(decoded)
    encoding = "utf_8_sig" if decoded.bom and decoded.encoding == "utf_8" else decoded.encoding
    line_end = re.search(r"\r\n|\r|\n", text)
    newline = line_end[0] if line_end else "\n"
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error:
            continue
        if (header := find_header(rows)) is not None:
            _require_closed_quotes(path, text, delimiter)
            top = _top_of_table(rows, header)
            rows.insert(top, rows.pop(header))
            return Sheet(path, rows, top, delimiter, newline, encoding, header - top)
    return None


def _top_of_table(rows: list[Row], header: int) -> int:
    """Where the headings belong: below any title, and above the rows that a sort put first."""
    filled = [sum(bool(text.strip()) for text in row) for row in rows]
    if not header or not filled[header - 1]:  # A sort leaves no gap.
        return header
    # A title is one cell, or a label with its value. Only in a narrow table is that a full row.
    others = [count for position, count in enumerate(filled) if count > 1 and position != header]
    full = min(3, statistics.median(others or [2]))
    top = next((position for position in range(header) if filled[position] >= full), header)
    # Canvas's "Points Possible" may have two cells, and sorts before every name.
    while 0 < top < header and filled[top - 1] > 1:
        top -= 1
    return top


def _require_closed_quotes(path: Path, text: str, delimiter: str) -> None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "a quotation mark is out of place"
        raise CourseError(f"{path}, line {line}: {fault}. Export it again.") from error
