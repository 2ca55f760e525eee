"""What Canvas's and Moodle's files share: pairing rows with students, and writing the scores."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from helpers.classroom.lms.scores import Results, number
from helpers.classroom.lms.sheet import Row, Sheet, cell, points, tidy
from helpers.course import CourseError


@dataclass
class Line:
    """A student's row in the instructor's file."""

    row: Row
    lms_id: str
    name: str
    student: str | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.lms_id})".strip()


def identifier(text: str) -> str:
    """An id, without what a spreadsheet does to one that it takes for a number."""
    text = tidy(text)
    if match := re.fullmatch(r"(\d+|\d{1,3}(?:[., '’]\d{3})+)(?:[.,]00?)?", text):
        return str(int(re.sub(r"\D", "", match[1])))
    return text


def pair_rest(
    lines: list[Line],
    students: Iterable[str],
    of_line: Callable[[Line], str],
    of_student: Callable[[str], str],
) -> None:
    """Pair the lines and students that are still free and that share a value which no other has."""
    paired = {line.student for line in lines}
    values = {student: of_student(student) for student in students}
    by_value = {value: student for student, value in values.items() if student not in paired}
    among_lines, among_students = Counter(map(of_line, lines)), Counter(values.values())
    for line in lines:
        value = of_line(line)
        if line.student is None and value and among_lines[value] == among_students[value] == 1:
            line.student = by_value.get(value)


def check_maximum(results: Results, heading: str, maximum: float | None, *, chosen: bool) -> list[str]:
    """Points out of another total would be another grade, so that takes the instructor's word."""
    if not maximum or number(maximum, 2) == number(results.max_score, 2):
        return []
    total = number(results.max_score)
    cause = f'{results.lesson} is out of {total} points, but "{heading}" is out of {number(maximum)}.'
    if chosen:
        return [f"{cause} The points are not scaled."]
    raise CourseError(
        f"{cause} Make it {total} in the LMS and export the file again, "
        f'or write the points unscaled with --lesson {results.lesson} --column "{heading}".'
    )


def write_scores(
    sheet: Sheet, column: int, lines: list[Line], results: Results, *, cap: float | None = None
) -> list[str]:
    """Fill one column. Returns what to tell the instructor."""
    paired = {line.student for line in lines}
    if results.marks and paired.isdisjoint(results.marks):
        raise CourseError(
            f"No student graded in {results.lesson}, such as {min(results.marks)}, is in {sheet.path}. "
            "Export the file from the course and assignment that the submissions came from."
        )
    filled = 0
    replaced, capped, kept, strangers = [], [], [], []
    for line in lines:
        before = cell(line.row, column)
        mark = results.marks.get(line.student or "")
        if line.student is None:
            strangers.append(str(line))
        if mark is None or tidy(before) == "ex":
            if before:
                kept.append(f"{line}: {before}")
            continue
        score = min(mark.score, cap) if cap else mark.score
        if score < mark.score:
            capped.append(f"{line}: {number(mark.score)}")
        sheet.put(line.row, column, score)
        filled += 1
        if before and points(before) != points(line.row[column]):
            replaced.append(f"{line}: {before} to {line.row[column]}")
    remarks = {
        "graded but matched to no row": sorted(set(results.marks) - paired),
        "rows matched to no student": strangers,
        "excused or not graded here, so left as it was": kept,
        "grades replaced": replaced,
        "cut to the maximum, since Moodle skips a higher grade": capped,
    }
    heading = f'{results.lesson}: {filled} of {len(lines)} rows filled in "{sheet.headings[column]}".'
    return [heading, *listed(results.remarks() | remarks)]


def listed(remarks: dict[str, list[str]]) -> list[str]:
    return [f"  {reason} ({len(names)}): {', '.join(names)}" for reason, names in remarks.items() if names]
