"""Fill in a gradebook that Canvas exported."""

import re
from functools import partial

from helpers.classroom.lms.columns import lesson_column, named_column
from helpers.classroom.lms.filling import Line, check_maximum, identifier, pair_rest, write_scores
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.sheet import Row, Sheet, cell, points, tidy
from helpers.course import CourseError

_NOT_AN_ASSIGNMENT = re.compile(
    r"|student|lastname|firstname|id|sis user id|sis login id|integration id|root account|section|"
    r".*(current|final|override) (score|points|grade).*"
)


def find_header(rows: list[Row]) -> int | None:
    tidied = (set(map(tidy, row)) for row in rows)
    return next((n for n, row in enumerate(tidied) if "id" in row and row & {"student", "lastname"}), None)


def fill(sheet: Sheet, lessons: list[Results], heading: str | None) -> list[str]:
    if heading and len(lessons) > 1:
        names = ", ".join(results.lesson for results in lessons)
        raise CourseError(f'Say with --lesson which of {names} goes into "{heading}".')
    name_column = sheet.find("Student", "LastName")
    possible = next((row for row in sheet.body if tidy(cell(row, name_column)) == "points possible"), [])
    assignments = {
        column: text
        for column, text in enumerate(sheet.headings)
        if not _NOT_AN_ASSIGNMENT.fullmatch(tidy(text)) and "read only" not in cell(possible, column)
    }
    report = []
    filled: dict[int, str] = {}
    for results in lessons:
        if heading and heading != results.lesson:
            column = named_column(sheet, assignments, heading)
        else:
            column = lesson_column(assignments, results.lesson, guess=not heading)
        if column is None:
            column = sheet.add_column(heading or results.lesson)
            if possible:
                sheet.put(possible, column, results.max_score)
            report.append(f'"{sheet.headings[column]}" is a new column, which Canvas takes as a new assignment.')
        elif filled.setdefault(column, results.lesson) != results.lesson:
            raise CourseError(f'"{assignments[column]}" could be {filled[column]} or {results.lesson}. Give --lesson.')
        maximum = points(cell(possible, column))
        report += check_maximum(results, sheet.headings[column], maximum, chosen=bool(heading))
        report += write_scores(sheet, column, _lines(sheet, results), results)
    return report


def _lines(sheet: Sheet, results: Results) -> list[Line]:
    by_id = {identifier(row.lms_user_id): row.id for row in results.students.values() if row.lms_user_id}
    for key, record in results.records.items():
        if key.startswith("canvas:"):
            by_id[key.removeprefix("canvas:")] = record["student"]

    id_column, name_column = sheet.find("ID"), sheet.find("Student", "LastName")
    lines = []
    for row in sheet.body:
        lms_id, name = identifier(cell(row, id_column)), cell(row, name_column)
        if re.fullmatch(r"[\d.,]+e\+?\d+", lms_id):
            raise CourseError(
                f"A spreadsheet has rounded the ID of {name} to {cell(row, id_column)}. "
                f"Export {sheet.path.name} from Canvas again, and use it without saving it."
            )
        if (lms_id or name) and tidy(name) != "points possible":
            lines.append(Line(row, lms_id, name, by_id.get(lms_id)))

    # Students who came through the exchange or a plain folder go by a login or a student number.
    rest = set(results.students) - {student for lms_id, student in by_id.items() if lms_id.isdecimal()}
    for column in (sheet.find("SIS Login ID"), sheet.find("SIS User ID"), id_column):
        pair_rest(lines, rest, partial(_id_in, column), identifier)
    return lines


def _id_in(column: int | None, line: Line) -> str:
    return identifier(cell(line.row, column))
