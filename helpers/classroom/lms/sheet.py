"""A CSV file that is written back the way it was saved."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bs4.dammit import UnicodeDammit

from helpers.classroom.lms.scores import number
from helpers.course import CourseError

Row = list[str]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def tidy(text: str) -> str:
    """Text without the differences in case, spacing and accent form that do not change its meaning."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip("'\ufeff\u200b")


def cell(row: Row, column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def points(text: str) -> float | None:
    text = tidy(text).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d*)?", text) else None


@dataclass
class Sheet:
    path: Path
    rows: list[Row]
    header: int
    delimiter: str
    newline: str
    encoding: str
    byte_order_mark: bytes

    @property
    def headings(self) -> Row:
        return self.rows[self.header]

    @property
    def body(self) -> list[Row]:
        return self.rows[self.header + 1 :]

    def find(self, *headings: str) -> int | None:
        """The column with one of these headings."""
        found = [column for column, text in enumerate(self.headings) if tidy(text) in map(tidy, headings)]
        if len(found) > 1:
            raise CourseError(f'{self.path} has {len(found)} columns called "{headings[0]}". Keep only one.')
        return found[0] if found else None

    def add_column(self, heading: str) -> int:
        column = max(map(len, self.rows))
        for row in self.body:
            if row:
                self.put(row, column, "")
        self.put(self.headings, column, heading)
        return column

    def put(self, row: Row, column: int, value: str | float) -> None:
        row += [""] * (column + 1 - len(row))
        row[column] = value if isinstance(value, str) else number(value, 2).replace(".", self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        marks = {match[1] for row in self.body for text in row if (match := re.fullmatch(r"\d+([.,])\d\d?", text))}
        return "," if marks == {","} else "."

    def to_bytes(self) -> bytes:
        lines = []
        for row in self.rows:
            # The default line end makes the writer quote both "\r" and "\n" in a cell.
            csv.writer(line := io.StringIO(), delimiter=self.delimiter).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + self.newline)
        return self.byte_order_mark + "".join(lines).encode(self.encoding, errors="replace")


def read_sheet(path: Path, find_header: Callable[[list[Row]], int | None]) -> Sheet | None:
    """The file, split with the delimiter under which it has a header, or None if there is no such one."""
    raw = path.read_bytes()
    if raw.startswith(_WORKBOOK_STARTS):
        raise CourseError(f"{path} is a workbook or a zip, not a CSV file. Save it as CSV UTF-8.")
    # Latin-1 takes any byte, so even a code page that is not this one is written back unchanged.
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"])
    text = decoded.unicode_markup or ""
    line_end = re.search(r"\r\n|\r|\n", text)
    for delimiter in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error:
            continue
        if (header := find_header(rows)) is not None:
            _require_closed_quotes(path, text, delimiter)
            newline, encoding = line_end[0] if line_end else "\n", decoded.original_encoding or "utf-8"
            return Sheet(path, rows, header, delimiter, newline, encoding, raw.removesuffix(decoded.markup))
    return None


def _require_closed_quotes(path: Path, text: str, delimiter: str) -> None:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error as error:
        raise CourseError(f"{path}, line {line}: a quotation mark is out of place. Export it again.") from error
