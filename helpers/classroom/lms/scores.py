"""What the gradebook and submitted/ say of each student in a lesson."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from nbgrader.api import Assignment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.orm import contains_eager, load_only

from helpers.classroom.folder import who_handed_in
from helpers.classroom.grading.lateness import late_policy
from helpers.classroom.lms.records import Record, read_records

UNMARKED = "written answers still unmarked"
FLAGGED = "marked, but the work may have changed since"
PENALTY_CHANGED = "late penalty worked out anew, so run `grade` to update the feedback"
PENALTY_UNFOUNDED = "late penalty kept, though there is no due date or submission time"


@dataclass
class Mark:
    timestamp: datetime | None
    raw_score: float = 0.0
    penalty: float = 0.0

    @property
    def score(self) -> float:
        return max(0.0, self.raw_score - self.penalty)


class Results:
    """`remarks` holds the students whose result needs a look, and `impossible` the points above a cell's maximum."""

    def __init__(self, gradebook: Gradebook, coursedir: CourseDirectory, assignment: Assignment) -> None:
        self.lesson: str = assignment.name
        self.duedate: datetime | None = assignment.duedate
        self.max_score: float = assignment.max_score
        self.handed_in = who_handed_in(coursedir, self.lesson)
        enrolled = {student.id: student for student in gradebook.students}
        self.students = enrolled | {name: Student(id=name) for name in self.handed_in - set(enrolled)}
        self.marks: dict[str, Mark] = {}
        self.remarks: dict[str, set[str]] = defaultdict(set)
        self.impossible: list[str] = []
        self.late: dict[str, str] = {}
        self.records: dict[str, Record] = read_records(coursedir).get(self.lesson, {})
        self._lms_names = {r["student"]: r.get("name") for k, r in self.records.items() if not k.startswith("plain:")}
        self._late_policy = late_policy(coursedir.config)

        for part, grades in grades_by_notebook(gradebook, assignment).items():
            self._add(part, grades)
        late = {record["student"] for record in self.records.values() if record["late"]}
        self.late = dict.fromkeys(late, "marked late by Canvas") | self.late
        self.remarks["handed in but not graded"] = self.handed_in - set(self.marks)
        if self.handed_in:
            self.remarks["the score stands, but the work is no longer in submitted/"] = {*self.marks} - self.handed_in
        self.remarks["nothing handed in"] = set(self.students) - self.handed_in - set(self.marks)
        self.remarks["late in Canvas but no penalty here"] = late & {s for s, m in self.marks.items() if not m.penalty}

    def senders(self, system: str) -> dict[str, str]:
        """The students who handed in through this LMS, by their id there."""
        records, start = self.records.items(), f"{system}:"
        return {key.removeprefix(start): record["student"] for key, record in records if key.startswith(start)}

    def name_of(self, student: str) -> str:
        row = self.students.get(student) or Student()
        return self._lms_names.get(student) or f"{row.first_name or ''} {row.last_name or ''}".strip() or student

    def _add(self, part: SubmittedNotebook, grades: list[Grade]) -> None:
        submission, student, score = part.assignment, part.assignment.student_id, 0.0
        for grade in grades:
            given = (grade.auto_score if grade.manual_score is None else grade.manual_score) or 0.0
            score += given + (grade.extra_credit or 0.0)
            if given > grade.cell.max_score:
                self.impossible.append(f"{student} has {given:g} of {grade.cell.max_score:g} for {grade.name}")
            if grade.needs_manual_grade:
                self.remarks[UNMARKED if grade.manual_score is None else FLAGGED].add(student)
        mark = self.marks.setdefault(student, Mark(submission.timestamp))
        mark.raw_score += score
        mark.penalty += self._penalty(submission, score, stored=part.late_submission_penalty or 0.0)

    def _penalty(self, submission: SubmittedAssignment, score: float, stored: float) -> float:
        """Asked of nbgrader's plugin again, as marks, the due date or an extension may have changed."""
        student, penalty = submission.student_id, 0.0
        if not (self.duedate and submission.timestamp):
            self.remarks[PENALTY_UNFOUNDED] |= {student} if stored else set()
            return stored
        if late := submission.total_seconds_late:
            despite = " after an extension" if submission.extension else ""
            self.late[student] = f"late by {timedelta(seconds=ceil(late))}{despite}"
            penalty = self._late_policy(student, score, late) or 0
        if abs(penalty - stored) > 1e-9:
            self.remarks[PENALTY_CHANGED].add(student)
        return penalty


def grades_by_notebook(gradebook: Gradebook, assignment: Assignment) -> dict[SubmittedNotebook, list[Grade]]:
    """Stored columns only: nbgrader's computed ones read every grade in the course again for each student."""
    of_grade, of_part, of_whole = (
        [getattr(table, column.key) for column in table.__table__.columns]
        for table in (Grade, SubmittedNotebook, SubmittedAssignment)
    )
    query = gradebook.db.query(Grade).join(Grade.notebook).join(SubmittedNotebook.assignment)
    part = contains_eager(Grade.notebook).load_only(*of_part)
    query = query.options(load_only(*of_grade), part.contains_eager(SubmittedNotebook.assignment).load_only(*of_whole))
    grades = query.filter(SubmittedAssignment.assignment_id == assignment.id).all()
    # An interrupted `nbgrader autograde` leaves a submission without any score, which is not a zero.
    # Without tests, though, that is how unmarked work looks.
    scored = {grade.notebook.assignment for grade in grades if (grade.auto_score, grade.manual_score) != (None, None)}
    answers = {cell.name for notebook in assignment.notebooks for cell in notebook.solution_cells}
    graded = (cell for notebook in assignment.notebooks for cell in notebook.grade_cells)
    has_tests = any(cell.cell_type == "code" and cell.name not in answers for cell in graded)
    by_notebook = defaultdict(list)
    for grade in grades:
        if grade.notebook.assignment in scored or not has_tests:
            by_notebook[grade.notebook].append(grade)
    return by_notebook
