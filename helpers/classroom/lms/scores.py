"""What the gradebook and submitted/ say of each student in a lesson."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil
from typing import Any

from nbgrader.api import (
    Assignment,
    Grade,
    Gradebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy.orm import contains_eager, load_only

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.grading.lateness import LatePolicy
from helpers.classroom.lms.names import full_name
from helpers.classroom.lms.records import read_records

NOTHING_HANDED_IN = "nothing handed in"
HAS_UNMARKED = "written answers still unmarked"
FLAGGED = "marked, but the work may have changed since"
PENALTY_CHANGED = "late penalty worked out anew, so run `grade` to update the feedback"
PENALTY_UNFOUNDED = "late penalty kept, though there is no due date or submission time"
WORK_GONE = "the score stands, but the work is no longer in submitted/"


@dataclass
class Total:
    """One student's score in one assignment."""

    timestamp: datetime | None
    raw_score: float = 0.0
    penalty: float = 0.0

    @property
    def score(self) -> float:
        return max(0.0, self.raw_score - self.penalty)


class ClassResults:
    """A class's totals in one assignment. `remarks` holds, by reason, whose result needs a look."""

    def __init__(self, gradebook: Gradebook, folders: AssignmentFolders) -> None:
        self.folders, self.lesson = folders, folders.name
        self.entry = gradebook.find_assignment(self.lesson)
        self.max_score: float = self.entry.max_score
        self.handed_in = folders.handed_in()
        self.students = {student.id: student for student in gradebook.students}
        self.students |= {name: Student(id=name) for name in self.handed_in - set(self.students)}
        self.totals: dict[str, Total] = {}
        self.parts: dict[str, list[SubmittedNotebook]] = defaultdict(list)
        self.remarks: dict[str, set[str]] = defaultdict(set)
        self.above_maximum: list[str] = []
        self.late_policy = LatePolicy(folders)
        self.records = read_records(folders.coursedir).get(self.lesson, {})
        from_lms = (record for key, record in self.records.items() if not key.startswith("plain:"))
        self._lms_names = {record["student"]: record.get("name") for record in from_lms}
        late = {record["student"] for record in self.records.values() if record["late"]}
        self.late = dict.fromkeys(late, "marked late by Canvas")

        for part, grades in grades_by_notebook(gradebook, self.entry).items():
            self._add(part, grades)
        graded = set(self.totals)
        self.remarks["handed in but not graded"] = self.handed_in - graded
        self.remarks[WORK_GONE] = graded - self.handed_in if self.handed_in else set()
        self.remarks[NOTHING_HANDED_IN] = set(self.students) - self.handed_in - graded
        unpenalised = {student for student in graded if not self.totals[student].penalty}
        self.remarks["late in Canvas but no penalty here"] = late & unpenalised

    def senders(self, system: str) -> dict[str, str]:
        """The students who handed in through this LMS, by their id there."""
        start = f"{system}:"
        keys = (key for key in self.records if key.startswith(start))
        return {key.removeprefix(start): self.records[key]["student"] for key in keys}

    def name_of(self, student: str) -> str:
        """The name to match with a sheet: as the download spells it, if it does."""
        return self._lms_names.get(student) or self.full_name(student)

    def full_name(self, student: str) -> str:
        """The name to show."""
        return full_name(self.students[student]) if student in self.students else student

    def by_own_dates(self, student: str) -> str:
        """What to add to a sheet's word on lateness, where the dates here decide the penalty."""
        total = self.totals.get(student)
        if not (self.entry.duedate and total and total.timestamp):
            return ""
        return f"; by the dates here, {self.late.get(student, 'on time')}"

    def _add(self, part: SubmittedNotebook, grades: list[Grade]) -> None:
        """Add one submitted notebook to its student's total."""
        submission, student, score = part.assignment, part.assignment.student_id, 0.0
        for grade in grades:
            given = (grade.auto_score if grade.manual_score is None else grade.manual_score) or 0.0
            score += given + (grade.extra_credit or 0.0)
            if given > grade.cell.max_score:
                excess = f"{given:g} of {grade.cell.max_score:g}"
                self.above_maximum.append(f"{student} has {excess} for {grade.name}")
            if grade.needs_manual_grade:
                self.remarks[HAS_UNMARKED if grade.manual_score is None else FLAGGED].add(student)
        self.parts[student].append(part)
        total = self.totals.setdefault(student, Total(submission.timestamp))
        total.raw_score += score
        total.penalty += self._penalty(submission, score, part.late_submission_penalty or 0.0)

    def _penalty(self, submission: SubmittedAssignment, score: float, stored: float) -> float:
        """The late penalty, worked out anew: marks, the due date or an extension may differ."""
        student, penalty = submission.student_id, 0.0
        if not (self.entry.duedate and submission.timestamp):
            self.remarks[PENALTY_UNFOUNDED] |= {student} if stored else set()
            return stored
        if late := self.late_policy.deadlines.seconds_late(submission):
            despite = " after an extension" if submission.extension else ""
            self.late[student] = f"late by {timedelta(seconds=ceil(late))}{despite}"
            penalty = self.late_policy.penalty(student, score, late) or 0
        if abs(penalty - stored) > 1e-9:
            self.remarks[PENALTY_CHANGED].add(student)
        return penalty


def grades_by_notebook(gradebook: Gradebook, assignment: Assignment) -> dict[Any, list[Grade]]:
    """An assignment's grades, by submitted notebook."""
    # Stored columns only: nbgrader's computed ones read every grade again for each student.
    of_grade, of_part, of_whole = (
        [getattr(table, column.key) for column in table.__table__.columns]
        for table in (Grade, SubmittedNotebook, SubmittedAssignment)
    )
    query = gradebook.db.query(Grade).join(Grade.notebook).join(SubmittedNotebook.assignment)
    part = contains_eager(Grade.notebook).load_only(*of_part)
    whole = part.contains_eager(SubmittedNotebook.assignment).load_only(*of_whole)
    query = query.options(load_only(*of_grade), whole)
    grades = query.filter(SubmittedAssignment.assignment_id == assignment.id).all()
    # An interrupted `nbgrader autograde` leaves a submission without any score, which is no zero.
    # Without tests, though, that is how unmarked work looks.
    given = (grade for grade in grades if (grade.auto_score, grade.manual_score) != (None, None))
    scored = {grade.notebook.assignment for grade in given}
    answers = {cell.name for notebook in assignment.notebooks for cell in notebook.solution_cells}
    graded = (cell for notebook in assignment.notebooks for cell in notebook.grade_cells)
    has_tests = any(cell.cell_type == "code" and cell.name not in answers for cell in graded)
    by_notebook = defaultdict(list)
    for grade in grades:
        if grade.notebook.assignment in scored or not has_tests:
            by_notebook[grade.notebook].append(grade)
    return by_notebook
