"""The markers' sheets: their columns, and sharing out the unmarked answers among them."""

import math
import re
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path

import nbformat

from helpers.classroom.lms.names import numbered, safe_id
from helpers.classroom.lms.sheet import (
    UNICODE_OR_WESTERN,
    Row,
    Sheet,
    cell,
    csv_for_excel,
    first_row_with,
    read_sheet,
    tidy,
)
from helpers.classroom.marking.answers import Answer, Question
from helpers.classroom.reports.pages import render
from helpers.classroom.reports.results import awaits_mark
from helpers.course import CourseError
from helpers.whole_files import write_whole

KEY, COMMENT, NOT_THIS_QUESTION = "Key", "Comment", "n/a"
ASKED = "What was asked"
SHOWN = ("Student", "Question", "Answer")
# Once tidied, the start of a heading that `_headings` writes.
POINT_HEADING = re.compile(r"point (?P<number>\d+) of (?P<question>.+?) \(.*")
MOST_MARKERS = 100
LONGEST_CELL = 30_000  # Excel's limit is 32,767 characters.


def sheets_in(path: Path) -> list[Path]:
    """The file, or the sheets in the folder. A workbook among them is refused."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if not file.name.startswith((".", "~"))]
    for file in files:
        if file.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            advice = f"Save it as CSV UTF-8, and move the workbook out of {path}."
            raise CourseError(f"{file} is a workbook. {advice}")
    return [file for file in files if file.suffix.lower() in (".csv", ".tsv")]


def open_sheet(path: Path) -> Sheet:
    # A few accents are too little to choose a code page by, and students would see a wrong guess.
    if sheet := read_sheet(path, _find_headings, UNICODE_OR_WESTERN):
        return sheet
    raise CourseError(
        f'{path} is not a marking sheet, which has the column "{KEY}" and those for the points. If it was one, '
        f'undo any sort that moved the other headings away from "{KEY}", or put that column back.'
    )


def _find_headings(rows: list[Row]) -> int | None:
    marks = {text for row in rows for text in map(tidy, row) if POINT_HEADING.fullmatch(text)}
    return first_row_with(rows, {tidy(KEY)}, {tidy(COMMENT), *marks})


def write_sheets(answers: list[Answer], markers: Sequence[str], folder: Path) -> list[str]:
    """Put unmarked answers that are on no sheet yet on new ones. Returns the lines to print."""
    names, given_out = _names(markers), set()
    for sheet in map(open_sheet, sheets_in(folder) if folder.is_dir() else ()):
        column = sheet.find(KEY)
        given_out |= {tidy(cell(row, column)) for row in sheet.body}
    unmarked = [answer for answer in answers if awaits_mark(answer.grade)]
    new = [answer for answer in unmarked if answer.key not in given_out]
    # By key, so that the same students are not always marked last.
    new.sort(key=lambda answer: (answer.question.name, answer.key))
    lines = [] if unmarked else ["There is no answer to mark."]
    if waiting := len(unmarked) - len(new):
        advice = "Delete a sheet to share it out anew."
        lines.append(f"Unmarked, but already on a sheet in {folder}: {waiting}. {advice}")
    files: dict[Path, bytes | str] = {}
    for marker, share in zip(names, _shares(new, len(names)), strict=True):
        if share:
            paths = (folder / f"{stem}.csv" for stem in numbered(marker))
            file = next(path for path in paths if not path.exists() and path not in files)
            asked = ", ".join(sorted({answer.question.name for answer in share}))
            lines.append(f"{file}: {len(share)} to mark, of {asked}.")
            if on_page := [*filter(_needs_page, share)]:
                page = file.with_suffix(".html")
                files[page] = _page(file.name, on_page)
                why = "with pictures or output, or too long for a cell"
                lines.append(f"{page}: {len(on_page)} of them, {why}. Send it with the sheet.")
            files[file] = _sheet(share)
    _write_all_or_none(files)
    return lines


def _write_all_or_none(files: dict[Path, bytes | str]) -> None:
    """With only some of the sheets there, a second run would share the answers out unevenly."""
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
    except OSError:
        for path in filter(Path.exists, files):
            path.unlink()
        raise


def _names(markers: Sequence[str]) -> list[str]:
    """The markers' names as file names, from the names or the number that was given."""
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
    """Each marker's answers: whole questions if they go round evenly, or else even runs."""
    asked = list(dict.fromkeys(answer.question for answer in answers))
    if len(asked) % markers == 0:
        return [[a for a in answers if a.question in asked[n::markers]] for n in range(markers)]
    cuts = [math.ceil(len(answers) * n / markers) for n in range(markers + 1)]
    return [answers[start:end] for start, end in pairwise(cuts)]


def _headings(question: Question) -> list[str]:
    span = f"{'together ' if question.shares_points else ''}0 to {question.most_in_a_column:g}"
    points = enumerate(question.scheme or ["the whole mark"], 1)
    return [f"Point {number} of {question.name} ({span}): {point}" for number, point in points]


def _sheet(answers: list[Answer]) -> bytes:
    """A CSV file with a row for each answer, and a column for each line of a mark scheme."""
    asked = list(dict.fromkeys(answer.question for answer in answers))
    points = chain(*map(_headings, asked))
    rows = [[KEY, *SHOWN, *points, COMMENT, ASKED]]
    columns = [question for question in asked for _ in range(question.columns)]
    for answer in answers:
        boxes = ["" if question == answer.question else NOT_THIS_QUESTION for question in columns]
        shown = shown_for(answer).values()
        # With the key on both sides of the marks, a sort that leaves the marks behind shows.
        asked_here = f"{_fitting(answer.asked.lstrip('# '))}\n({answer.key})"
        rows.append([answer.key, *shown, *boxes, "", _as_text(asked_here)])
    return csv_for_excel(rows)


def shown_for(answer: Answer) -> dict[str, str]:
    """By heading, the text that a marker reads in an answer's row."""
    text, where = answer.text, f"on the web page beside this sheet, under {answer.key}"
    if (start := _fitting(text)) != text:
        text = f"[Too long for this cell. Read all of it {where}.]\n{start}\n[Cut short.]"
    elif answer.is_more_than_text:
        text = f"{text}\n[See its pictures or output {where}.]"
    texts = map(_as_text, (answer.student, answer.question.name, text))
    return dict(zip(SHOWN, texts, strict=True))


def _needs_page(answer: Answer) -> bool:
    return answer.is_more_than_text or _fitting(answer.text) != answer.text


def _page(sheet: str, answers: list[Answer]) -> str:
    """The answers in full. It names no student, so that marking can stay blind."""
    shown = [(answer, nbformat.from_dict(answer.cells)) for answer in answers]
    return render("answers.html", f"Answers for {sheet}", answers=shown)


def _fitting(text: str) -> str:
    """As much as fits a cell. Excel counts an emoji as two characters."""
    return text.encode("utf-16-le", "replace")[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")


def _as_text(text: str) -> str:
    """Text that no spreadsheet takes for a formula, a number or a date."""
    text = text.replace("\0", "")
    return text if not text or text[0].isalpha() else f"'{text}"
