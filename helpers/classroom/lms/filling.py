"""What every LMS's sheet needs: pairing its rows with students, and writing the scores."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from helpers.classroom.lms.names import safe_id
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, identifier, number, points, tidy
from helpers.course import CourseError


@dataclass
class StudentRow:
    """A student's row in the instructor's file."""

    row: Row
    lms_id: str
    name: str
    student: str | None = None
    guessed: bool = False
    excused: bool = False
    locked: bool = False

    def __str__(self) -> str:
        return f"{self.name} ({self.lms_id})" if self.name else self.lms_id


def _pair(lines: list[StudentRow], of_lines: list[str], of_students: Mapping[str, str]) -> None:
    """Pair the lines and students that are still free and that share a value which no other has."""
    paired = {line.student for line in lines}
    by_value = {value: student for student, value in of_students.items() if student not in paired}
    among_lines, among_students = Counter(of_lines), Counter(of_students.values())
    for line, value in zip(lines, of_lines, strict=True):
        if line.student is None and value and among_lines[value] == among_students[value] == 1:
            line.student = by_value.get(value)


def pair_by_ids(lines: list[StudentRow], columns: list[int | None], ids: Mapping[str, str]) -> None:
    of_students = {student: identifier(text) for student, text in ids.items()}
    for column in columns:
        _pair(lines, [identifier(cell(line.row, column)) for line in lines], of_students)


def pair_by_email_or_name(
    lines: list[StudentRow], students: Collection[str], results: ClassResults
) -> None:
    emails = [
        next((tidy(text) for text in line.row if re.fullmatch(r"[^#\s]+@\S+", text.strip())), "")
        for line in lines
    ]
    _pair(
        lines,
        emails,
        {student: tidy(results.students[student].email or student) for student in students},
    )
    names = [line.name and safe_id(line.name).casefold() for line in lines]
    _pair(
        lines,
        names,
        {student: safe_id(results.name_of(student)).casefold() for student in students},
    )


def check_maximum(
    results: ClassResults, heading: str, maximum: float | None, *, chosen: bool, scale: bool
) -> tuple[float, list[str]]:
    """What to multiply scores by. Points out of another total would be another grade, so that takes a word."""
    if scale and not (maximum and results.max_score):
        raise CourseError(
            f'{results.lesson} cannot be scaled to "{heading}": one of them has no maximum above 0.'
        )
    if not maximum or number(maximum, 2) == number(results.max_score, 2):
        return 1, []
    total = number(results.max_score)
    cause = (
        f'{results.lesson} is out of {total} points, but "{heading}" is out of {number(maximum)}.'
    )
    if scale:
        return maximum / results.max_score, [f"{cause} The points are scaled to that."]
    if chosen:
        return 1, [f"{cause} The points are not scaled."]
    raise CourseError(
        f"{cause} Make it {total} in the LMS and export the file again, scale the points with --scale, "
        f'or write them unscaled with --lesson {results.lesson} --column "{heading}".'
    )


def write_scores(
    sheet: Sheet,
    column: int,
    lines: list[StudentRow],
    results: ClassResults,
    factor: float,
    cap: float | None = None,
) -> list[str]:
    """Fill one column. Returns what to tell the instructor."""
    paired = {line.student for line in lines}
    if results.totals and paired.isdisjoint(results.totals):
        raise CourseError(
            f"No student graded in {results.lesson}, such as {min(results.totals)}, is in {sheet.path}. "
            "Export the file from the course and assignment that the submissions came from."
        )
    filled = 0
    replaced, capped, kept, locked = [], [], [], []
    for line in lines:
        before, mark = cell(line.row, column), results.totals.get(line.student or "")
        score = round(mark.score * factor, 6) if mark else 0
        if mark is None or line.excused:
            kept += [f"{line}: {before}"] if before else []
        elif line.locked:
            locked.append(f"{line}: earned {number(score)}")
        else:
            sheet.put(line.row, column, min(score, cap or score))
            filled += 1
            if cap and cap < score:
                capped.append(f"{line}: {number(score)}")
            if before and points(before) != points(line.row[column]):
                replaced.append(f"{line}: {before} to {line.row[column]}")
    remarks = {
        "graded but matched to no row": sorted(set(results.totals) - paired),
        "rows matched to no student": [str(line) for line in lines if line.student is None],
        "matched only by a user name like the name, so check": [
            f"{x}: {x.student}" for x in lines if x.guessed
        ],
        "excused or not graded here, so left as it was": kept,
        "left as it was, since the grade cannot be changed and Moodle will skip it": locked,
        "grades replaced": replaced,
        "cut to the maximum, since Moodle skips a higher grade": capped,
    }
    heading = f'{results.lesson}: {filled} of {len(lines)} rows filled in "{cell(sheet.headings, column)}".'
    return [heading, *listed({**results.remarks, **remarks})]


def listed(remarks: Mapping[str, Collection[str]]) -> list[str]:
    return [
        f"  {reason} ({len(names)}): {', '.join(sorted(names))}"
        for reason, names in remarks.items()
        if names
    ]
