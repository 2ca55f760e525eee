"""Brightspace: its download, with a folder or a file for each attempt, and its grades file."""

import re
from collections.abc import Iterator
from datetime import datetime

import dateutil.parser

from helpers.classroom.lms.columns import Column, ColumnForEachLesson
from helpers.classroom.lms.filling import EXCUSED, StudentRow, pair_by_email_or_name, pair_by_ids
from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with, points, tidy
from helpers.classroom.lms.system import KnownNames, Named, Sender, Upload

_END = "End-of-Line Indicator"
_CLOCK = re.compile(r"(?<=\s)(\d\d?)[_.:]?(\d\d)(?=\s*(?:[AP]\.?M\.?)?$)", re.IGNORECASE)
_POINTS = re.compile(
    r"(?P<title>.+?) points grade(?: ?<(?:.*?maxpoints:(?P<maximum>[\d.,]+))?.*>)?"
)
_NO_TIME = (
    "The time in its name cannot be read, "
    "so check its lateness, and that the last attempt was graded."
)


class Brightspace(ColumnForEachLesson):
    name = "brightspace"
    index_page = "index.html"
    ids_in_folder_names = True
    exemptions = (("exempt", EXCUSED), ("exempted", EXCUSED))
    sheet_looks = f'a Brightspace grades file, which has "OrgDefinedId" or "{_END}"'
    pattern = re.compile(
        r"(?P<id>\d+)-\d+ - (?:(?P<login>[^\s\d]*\d\S*) - )?(?P<name>.+?) ?- "
        r"(?P<time>(?:(?! - ).)*?\b20\d\d\b.*?)(?: - (?P<file>.+))?"
    )

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload]:
        for entry, match in files:
            sender = Sender(self, match["id"], match["name"], match["login"] or "")
            name, attempted = entry.name_or(match["file"] or entry.parts[0]), _time(match["time"])
            yield Upload(entry, sender, name, attempted, warning="" if attempted else _NO_TIME)

    def find_header(self, rows: list[Row]) -> int | None:
        return first_row_with(rows, {"orgdefinedid", "org defined id", tidy(_END)})

    def columns(self, sheet: Sheet) -> list[Column]:
        matches = enumerate(_POINTS.fullmatch(tidy(text)) for text in sheet.headings)
        return [Column(n, m["title"], points(m["maximum"] or "")) for n, m in matches if m]

    def add_column(self, sheet: Sheet, title: str, maximum: float) -> int:
        heading = f"{title} Points Grade <Numeric MaxPoints:{maximum:g}>"
        return sheet.add_column(heading, before=sheet.find(_END))

    def lines(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        """Pair rows by other ids and by name, as this file lacks the download's ids."""
        keys = [sheet.find("OrgDefinedId", "Org Defined ID"), sheet.find("Username")]
        names = [sheet.find("First Name"), sheet.find("Last Name")]
        lines = []
        for row in sheet.body:
            if lms_id := sheet.id_in(row, keys[1]) or sheet.id_in(row, keys[0]):
                name = " ".join(cell(row, part) for part in names).strip()
                lines.append(StudentRow(row, lms_id, name))
        lms_ids = {student: row.lms_user_id or "" for student, row in results.students.items()}
        pair_by_ids(lines, keys, lms_ids)
        pair_by_ids(lines, keys, {student: student for student in results.students})
        pair_by_email_or_name(lines, set(results.students), results)
        _pair_by_user_name([line for line in lines if not line.name], results)
        if not any(line.student for line in lines) and None in names:
            advice = "Export it from Brightspace with Last Name and First Name."
            raise sheet.error(f"has no names to match. {advice}")
        return lines


def _time(text: str) -> datetime | None:
    """Read "Sep 24, 2024 926 PM" or "24 September 2024 2126". A file name has no colon."""
    with_colon, found = _CLOCK.subn(r"\1:\2", text)
    # A date in digits alone could have the day or the month first.
    if not found or not re.search(r"[^\W\d]{3}|^\d{4}", text):
        return None
    try:
        return dateutil.parser.parse(with_colon).astimezone()
    except (ValueError, OverflowError):
        return None


def _pair_by_user_name(lines: list[StudentRow], results: ClassResults) -> None:
    """Take "alee" or "ann.lee2" for Ann Lee, where no other row or student could fit."""
    spelled: dict[str, list[str]] = {}
    for student in results.students:
        if words := words_of(results.name_of(student)):
            first, last = words[0], words[-1]
            short = first[0] + last, last + first[0], first + last[0]
            for spelling in {first + last, last + first, *short}:
                spelled.setdefault(spelling, []).append(student)
    owners = [spelled.get("".join(words_of(line.lms_id.partition("@")[0])), []) for line in lines]
    taken = {line.student for line in lines}
    for line, students in zip(lines, owners, strict=True):
        is_clear = len(students) == 1 and sum(students[0] in others for others in owners) == 1
        if is_clear and line.student is None and students[0] not in taken:
            line.student, line.guessed = students[0], True
