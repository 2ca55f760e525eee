"""What the gradebook and submitted/ say of each student in a lesson."""

from dataclasses import dataclass
from datetime import datetime

from nbgrader.api import Assignment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import case, func

from helpers.classroom.folder import who_handed_in
from helpers.classroom.lms.roster import Record, read_records


@dataclass(frozen=True)
class Mark:
    raw_score: float
    penalty: float
    unmarked: int
    timestamp: datetime | None

    @property
    def score(self) -> float:
        return max(0.0, self.raw_score - self.penalty)


@dataclass(frozen=True)
class Results:
    lesson: str
    duedate: datetime | None
    max_score: float
    students: dict[str, Student]
    marks: dict[str, Mark]
    handed_in: set[str]
    records: dict[str, Record]

    def remarks(self) -> dict[str, list[str]]:
        """The students whose result needs a look, by the reason."""
        late = {record["student"] for record in self.records.values() if record["late"]}
        marks = sorted(self.marks.items())
        return {
            "handed in but not graded": sorted(self.handed_in - set(self.marks)),
            "nothing handed in": sorted(set(self.students) - self.handed_in - set(self.marks)),
            "written answers still unmarked": [student for student, mark in marks if mark.unmarked],
            "late in Canvas but no penalty here": [s for s, mark in marks if s in late and not mark.penalty],
        }


def read_results(gradebook: Gradebook, coursedir: CourseDirectory, lessons: list[str]) -> list[Results]:
    enrolled = {student.id: student for student in gradebook.students}
    records = read_records(coursedir)
    results = []
    for assignment in map(gradebook.find_assignment, sorted(lessons)):
        handed_in = who_handed_in(coursedir, assignment.name)
        results.append(
            Results(
                lesson=assignment.name,
                duedate=assignment.duedate,
                max_score=assignment.max_score,
                students=enrolled | {name: Student(id=name) for name in handed_in - set(enrolled)},
                marks=_marks(gradebook, assignment),
                handed_in=handed_in,
                records=records.get(assignment.name, {}),
            )
        )
    return results


def number(value: float, decimals: int = 4) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def _marks(gradebook: Gradebook, assignment: Assignment) -> dict[str, Mark]:
    # One pass: `SubmittedAssignment.score` reads every grade in the course again for each student.
    notebooks = (
        gradebook.db.query(
            SubmittedNotebook.assignment_id.label("submission"),
            func.sum(Grade.score).label("score"),
            func.coalesce(func.max(SubmittedNotebook.late_submission_penalty), 0.0).label("penalty"),
            func.sum(case((Grade.needs_manual_grade, 1), else_=0)).label("unmarked"),
            func.count(func.coalesce(Grade.manual_score, Grade.auto_score)).label("scored"),
        )
        .join(Grade, Grade.notebook_id == SubmittedNotebook.id)
        .group_by(SubmittedNotebook.id, SubmittedNotebook.assignment_id)
        .subquery()
    )
    rows = (
        gradebook.db.query(
            SubmittedAssignment.student_id,
            func.sum(notebooks.c.score),
            func.sum(notebooks.c.penalty),
            func.sum(notebooks.c.unmarked),
            SubmittedAssignment.timestamp,
        )
        .join(notebooks, notebooks.c.submission == SubmittedAssignment.id)
        .filter(SubmittedAssignment.assignment_id == assignment.id)
        .group_by(SubmittedAssignment.student_id, SubmittedAssignment.timestamp)
        # An interrupted `nbgrader autograde` leaves a submission without any score, which is not a zero.
        .having(func.sum(notebooks.c.scored) > 0)
    )
    return {student: Mark(*totals) for student, *totals in rows}
