"""Fill in the grading worksheet of one Moodle assignment."""

import re

from helpers.classroom.lms.filling import Line, check_maximum, pair_rest, write_scores
from helpers.classroom.lms.roster import safe_id
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.sheet import Row, Sheet, cell, points, tidy
from helpers.course import CourseError

# "Participant 12", in any language.
_PARTICIPANT = re.compile(r"[^\d,;\t|]*[^\W\d][^\d,;\t|]*(\d+)")


def find_header(rows: list[Row]) -> int | None:
    """The row with "Identifier", or in another language the one that only participants follow."""
    for position, row in enumerate(rows):
        if "identifier" in map(tidy, row):
            return position
    full = [position for position, row in enumerate(rows) if sum(map(bool, row)) >= 4]
    return full[0] if full[1:] and all(_PARTICIPANT.fullmatch(cell(rows[n], 0)) for n in full[1:]) else None


def fill(sheet: Sheet, lessons: list[Results], heading: str | None) -> list[str]:
    column = _grade_column(sheet, heading)
    in_english = sheet.find("Identifier") is not None
    id_column = sheet.find("Identifier") or 0
    name_column = sheet.find("Full name") if in_english else 1
    lines = [
        Line(row, match[1], cell(row, name_column))
        for row in sheet.body
        if (match := _PARTICIPANT.fullmatch(cell(row, id_column)))
    ]
    if not lines:
        raise CourseError(f'No identifier in {sheet.path} is like "Participant 12". Download it again.')
    results = _lesson_of(sheet, lines, lessons)
    _pair(lines, results)

    maximum = points(cell(lines[0].row, sheet.find("Maximum Grade") if in_english else column + 1))
    report = check_maximum(results, sheet.headings[column], maximum, chosen=bool(heading))
    return report + write_scores(sheet, column, lines, results, cap=maximum)


def _grade_column(sheet: Sheet, heading: str | None) -> int:
    if sheet.find("Identifier") is not None and sheet.find("Last modified (grade)") is None:
        raise CourseError(
            f'{sheet.path} has no column "Last modified (grade)", without which Moodle refuses it. '
            "Download the grading worksheet again."
        )
    column = sheet.find(heading or "Grade")
    if column is None:
        choices = ", ".join(f'"{text}"' for text in sheet.headings if text)
        raise CourseError(
            f'{sheet.path} has no column "{heading or "Grade"}". Name the one for grades with --column: {choices}.'
        )
    if sheet.find("Scale") is not None:
        raise CourseError(f"The assignment in {sheet.path} is graded on a scale. Set it to points in Moodle.")
    holds_text = any(cell(row, column) and points(cell(row, column)) is None for row in sheet.body)
    if column != sheet.find("Grade") and holds_text:
        raise CourseError(f'"{heading}" holds text, not grades. Give --column the heading for grades.')
    return column


def _participants(results: Results) -> dict[str, str]:
    records = results.records.items()
    return {key.removeprefix("moodle:"): each["student"] for key, each in records if key.startswith("moodle:")}


def _lesson_of(sheet: Sheet, lines: list[Line], lessons: list[Results]) -> Results:
    """Participant ids belong to one assignment, so they tell which lesson a worksheet is for."""
    ids = {line.lms_id for line in lines}
    known = [results for results in lessons if not ids.isdisjoint(_participants(results))]
    possible = known or [results for results in lessons if not _participants(results)]
    if len(possible) == 1 and (known or len(lessons) == 1):
        return possible[0]
    names = ", ".join(results.lesson for results in possible or lessons)
    if possible:
        raise CourseError(f"{sheet.path} is for one assignment. Say which with --lesson: {names}.")
    raise CourseError(
        f"{sheet.path} is the worksheet of another assignment: none of its participants handed in {names}. "
        "Download the worksheet from the assignment that the submissions came from."
    )


def _pair(lines: list[Line], results: Results) -> None:
    participants = _participants(results)
    for line in lines:
        line.student = participants.get(line.lms_id)

    def email_of(line: Line) -> str:
        return next((tidy(text) for text in line.row if re.fullmatch(r"\S+@\S+", text.strip())), "")

    def name_of(student: str) -> str:
        row = results.students[student]
        return _comparable(f"{row.first_name or ''} {row.last_name or ''}".strip() or student)

    rest = set(results.students) - set(participants.values())
    pair_rest(lines, rest, email_of, lambda student: tidy(results.students[student].email or student))
    pair_rest(lines, rest, lambda line: _comparable(line.name), name_of)


def _comparable(name: str) -> str:
    return name and safe_id(name).casefold()
