"""The markers' sheets: their columns, and sharing out the unmarked answers among them."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from helpers.classroom.lms.names import safe_id
from helpers.classroom.lms.sheet import Sheet, cell, first_row_with, read_sheet, tidy
from helpers.classroom.marking.answers import Answer, Question
from helpers.course import CourseError

KEY, COMMENT, NOT_THIS_QUESTION = "Key", "Comment", "n/a"
# Once tidied, the start of a heading that `_headings` writes.
POINT_HEADING = re.compile(r"point (?P<number>\d+) of (?P<question>.+?) \(.*")
# A few accents are too little to choose a code page by, and a wrong guess would reach the students.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
MOST_MARKERS = 100
LONGEST_CELL = 30_000  # Excel's limit is 32,767 characters.


def sheets_in(path: Path) -> list[Path]:
    """The file, or those in the folder apart from a spreadsheet's lock files. A workbook is never passed over."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if not file.name.startswith((".", "~"))]
    tables = [file for file in files if file.suffix.lower() in (".csv", ".tsv")]
    for file in files:
        if file.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise CourseError(
                f"{file} is a workbook. Save it as CSV UTF-8, and move the workbook out of {path}."
            )
    return tables


def open_sheet(path: Path) -> Sheet:
    if sheet := read_sheet(
        path, lambda rows: first_row_with(rows, {tidy(KEY)}, {tidy(COMMENT)}), _ENCODINGS
    ):
        return sheet
    raise CourseError(
        f'{path} is not a marking sheet, which has the columns "{KEY}" and "{COMMENT}".'
    )


def write_sheets(answers: list[Answer], markers: Sequence[str], folder: Path) -> list[str]:
    """Never over a file, and no answer twice. Returns what to tell the instructor."""
    names, out = _names(markers), set()
    for sheet in map(open_sheet, sheets_in(folder) if folder.is_dir() else ()):
        column = sheet.find(KEY)
        out |= {tidy(cell(row, column)) for row in sheet.body}
    unmarked = [answer for answer in answers if answer.grade.needs_manual_grade]
    # By key, so that the same students are not always marked last.
    new = sorted(
        (answer for answer in unmarked if answer.key not in out),
        key=lambda a: (a.question.name, a.key),
    )
    told = [] if unmarked else ["There is no answer to mark."]
    if waiting := len(unmarked) - len(new):
        told.append(
            f"Unmarked, but already on a sheet in {folder}: {waiting}. Delete a sheet to share it out anew."
        )
    for marker, share in zip(names, _shares(new, len(names)), strict=True):
        if share:
            choices = chain([marker], (f"{marker}-{number}" for number in count(2)))
            file = next(
                path for choice in choices if not (path := folder / f"{choice}.csv").exists()
            )
            folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_sheet(share))
            told.append(
                f"{file}: {len(share)} to mark, of {', '.join(sorted({a.question.name for a in share}))}."
            )
    return told


def _names(markers: Sequence[str]) -> list[str]:
    names = [name.strip() for marker in markers for name in marker.split(",") if name.strip()]
    is_number = len(names) == 1 and names[0].isdecimal()
    number = int(names[0]) if is_number else len(names)
    if not 1 <= number <= MOST_MARKERS:
        raise CourseError(f"Give --markers their names, or a number from 1 to {MOST_MARKERS}.")
    names = [f"marker{n + 1}" for n in range(number)] if is_number else [*map(safe_id, names)]
    if len({name.casefold() for name in names}) < number:
        raise CourseError("Two markers have the same name. Give each their own.")
    return names


def _shares(answers: list[Answer], markers: int) -> list[list[Answer]]:
    """Whole questions if they go round evenly. Otherwise even runs, so that few markers share a question."""
    asked = list(dict.fromkeys(answer.question for answer in answers))
    if len(asked) % markers == 0:
        return [
            [answer for answer in answers if answer.question in asked[n::markers]]
            for n in range(markers)
        ]
    cuts = [-(-len(answers) * n // markers) for n in range(markers + 1)]
    return [answers[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]


def _headings(question: Question) -> list[str]:
    together = "together " * (
        len(question.scheme) > 1 and question.most_in_a_column == question.points
    )
    return [
        f"Point {number} of {question.name} ({together}0 to {question.most_in_a_column:g}): {point}"
        for number, point in enumerate(question.scheme or ["the whole mark"], 1)
    ]


def _sheet(answers: list[Answer]) -> bytes:
    asked = list(dict.fromkeys(answer.question for answer in answers))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(
        [
            KEY,
            "Student",
            "Question",
            "Answer",
            *chain(*map(_headings, asked)),
            COMMENT,
            "What was asked",
        ]
    )
    for answer in answers:
        boxes = [
            "" if each == answer.question else NOT_THIS_QUESTION
            for each in asked
            for _ in range(each.columns)
        ]
        shown = map(_as_text, (answer.student, answer.question.name, answer.text))
        writer.writerow([answer.key, *shown, *boxes, "", _as_text(answer.asked.lstrip("# "))])
    # Without the byte-order mark, Excel garbles accents.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _as_text(text: str) -> str:
    """A spreadsheet may take what starts with anything but a letter for a formula, a number or a date."""
    text = text.replace("\0", "")
    if len(text) > LONGEST_CELL:
        text = f"{text[:LONGEST_CELL]}\n[Cut short. See the rest in formgrader.]"
    return text if not text or text[0].isalpha() else f"'{text}"
