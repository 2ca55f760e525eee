"""What every LMS's sheet needs: pairing its rows with students, and writing the scores."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from helpers.classroom.lms.names import safe_id, words_of
from helpers.classroom.lms.scores import NOTHING_HANDED_IN, ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, identifier, number, points, tidy
from helpers.course import CourseError

EMAIL = re.compile(r"[^#\s]+@\S+")
EXCUSED, NOT_ASSIGNED = "excused", "not assigned"


@dataclass
class StudentRow:
    """A student's row in the instructor's file."""

    row: Row
    lms_id: str
    name: str
    student: str | None = None
    guessed: bool = False
    exemption: str = ""  # EXCUSED or NOT_ASSIGNED
    locked: bool = False
    late: str = ""  # How late the sheet says the work is.
    submitted: datetime | None = None  # In UTC, as the gradebook keeps it.
    remarks: list[str] = field(default_factory=list)  # What the instructor should look at.

    def __str__(self) -> str:
        return f"{self.name} ({self.lms_id})" if self.name else self.lms_id


def _pair(lines: list[StudentRow], of_lines: list[str], of_students: Mapping[str, str]) -> None:
    """Pair the rows and students that are still free, and share a value that no other has."""
    paired = {line.student for line in lines}
    by_value = {value: student for student, value in of_students.items() if student not in paired}
    among_lines, among_students = Counter(of_lines), Counter(of_students.values())
    for line, value in zip(lines, of_lines, strict=True):
        if line.student is None and value and among_lines[value] == among_students[value] == 1:
            line.student = by_value.get(value)


def pair_by_ids(lines: list[StudentRow], columns: list[int | None], ids: dict[str, str]) -> None:
    """Pair rows with students by the id in any of these columns."""
    of_students = {student: identifier(text) for student, text in ids.items()}
    for column in columns:
        _pair(lines, [identifier(cell(line.row, column)) for line in lines], of_students)


def pair_by_other_ids(
    lines: list[StudentRow], columns: list[int | None], results: ClassResults
) -> None:
    """Pair rows with those who handed in through Gradescope: by number, email address or name."""
    ids = {each["student"]: each["ids"] for each in results.records.values() if "ids" in each}
    pair_by_ids(lines, columns, {student: own[0] for student, own in ids.items()})
    pair_by_ids(lines, columns, {student: own[-1] for student, own in ids.items()})
    pair_by_ids(lines, columns, {who: own[-1].partition("@")[0] for who, own in ids.items()})
    free = [line for line in lines if line.student is None]
    names = {who: " ".join(sorted(words_of(results.name_of(who)))) for who in ids}
    _pair(lines, [" ".join(sorted(words_of(line.name))) for line in lines], names)
    for line in free:
        line.guessed = line.student is not None


def pair_by_email_or_name(lines: list[StudentRow], ids: set[str], results: ClassResults) -> None:
    """Pair the rows with the students who have these ids, by email address and then by name."""
    emails = [tidy(next(filter(EMAIL.fullmatch, map(str.strip, x.row)), "")) for x in lines]
    _pair(lines, emails, {who: tidy(results.students[who].email or who) for who in ids})
    names = [line.name and safe_id(line.name).casefold() for line in lines]
    _pair(lines, names, {who: safe_id(results.name_of(who)).casefold() for who in ids})


def check_maximum(
    results: ClassResults, heading: str, maximum: float | None, chosen: bool, scale: bool
) -> tuple[float, list[str]]:
    """The factor for the scores, and a remark. Another maximum needs the instructor's choice."""
    lesson, total = results.lesson, number(results.max_score)
    if scale and not (maximum and results.max_score):
        reason = "one of them has no maximum above 0"
        raise CourseError(f'{lesson} cannot be scaled to "{heading}": {reason}.')
    if not maximum or number(maximum, 2) == number(results.max_score, 2):
        return 1, []
    cause = f'{lesson} is out of {total} points, but "{heading}" is out of {number(maximum)}.'
    if scale:
        return maximum / results.max_score, [f"{cause} The points are scaled to that."]
    if chosen:
        return 1, [f"{cause} The points are not scaled."]
    raise CourseError(
        f"{cause} Make it {total} in the LMS and export the file again, scale the points with "
        f'--scale, or write them unscaled with --lesson {lesson} --column "{heading}".'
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
            f"No student graded in {results.lesson}, such as {min(results.totals)}, "
            f"is in {sheet.path}. "
            "Export the file from the course and assignment that the submissions came from."
        )
    filled = 0
    replaced, capped, kept, locked = [], [], [], []
    stated = defaultdict(list)  # What the sheet itself says of a student.
    for line in lines:
        before, mark = cell(line.row, column), results.totals.get(line.student or "")
        score = round(mark.score * factor, 6) if mark else 0
        for remark in line.remarks:
            stated[remark.removesuffix(".")].append(str(line))
        if line.late:
            reason = "late" if mark and mark.penalty else "late, with no penalty here"
            stated[reason].append(f"{line}: {line.late}{results.by_own_dates(line.student or '')}")
        if line.exemption:
            reason = f"{line.exemption}, so left as it was"
            if mark and line.exemption == NOT_ASSIGNED:
                reason += ", since Canvas will drop the grade until you assign it to them"
            stated[reason].append(f"{line}: earned {number(score)}" if mark else str(line))
        elif mark is None:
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
    unmatched = [str(line) for line in lines if not (line.student or line.exemption)]
    guessed = [f"{line}: {line.student}" for line in lines if line.guessed]
    results.remarks[NOTHING_HANDED_IN] -= {line.student for line in lines if line.exemption}
    remarks = {
        **stated,
        "graded but matched to no row": set(results.totals) - paired,
        "rows of students who handed in nothing, or matched to no student": unmatched,
        "matched only by the name, or a user name like it, so check": guessed,
        "not graded here, so left as it was": kept,
        "left as it was, since the grade cannot be changed and Moodle will skip it": locked,
        "grades replaced": replaced,
        "cut to the maximum, since Moodle skips a higher grade": capped,
    }
    count = f'{filled} of {len(lines)} rows filled in "{cell(sheet.headings, column)}"'
    return [f"{results.lesson}: {count}.", *listed(results.remarks), *listed(remarks)]


def listed(remarks: Mapping[str, Collection[str]]) -> list[str]:
    """A line for each reason that applies to somebody, with their names."""
    applying = ((reason, sorted(names)) for reason, names in remarks.items() if names)
    return [f"  {reason} ({len(names)}): {', '.join(names)}" for reason, names in applying]
