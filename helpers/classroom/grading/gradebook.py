"""Write a submission to nbgrader's gradebook whole or not at all, and never lose what was given by hand."""

import json
import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader import utils
from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from traitlets.config import Configurable

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.lateness import late_policy
from helpers.classroom.submissions.cells import marks

HELD_DIRECTORY = "held_marks"
PENALTY = "late penalty"
# For each graded cell of a notebook, its automatic score; for each answer cell, its automatic comment.
Scores = tuple[dict[str, float | None], dict[str, str | None]]


def score(notebook: Any) -> Scores:
    """What nbgrader's own SaveAutoGrades would record."""
    points, comments = {}, {}
    for cell in notebook.cells:
        if utils.is_grade(cell):
            points[marks(cell)["grade_id"]] = utils.determine_grade(cell)[0]
        if utils.is_solution(cell):
            blank = marks(cell).get("checksum") == utils.compute_checksum(cell)
            comments[marks(cell)["grade_id"]] = "No response." if blank else None
    return points, comments


def standing(row: SubmittedAssignment | None) -> dict[str, float]:
    """The automatic scores and the late penalty that a student has. Empty if they were never graded."""
    parts = row.notebooks if row else []
    scores: dict[str, float] = {}
    for part in parts:
        prefix = f"{part.name}/" * (len(parts) > 1)
        scores |= {prefix + grade.name: grade.auto_score for grade in part.grades if grade.auto_score is not None}
    penalty = sum(part.late_submission_penalty or 0 for part in parts)
    return scores | {PENALTY: penalty} if scores else {}


def changes(before: dict[str, float], after: dict[str, float]) -> str:
    if before and not after:
        return f"{sum(before.values()) - before[PENALTY]:g} automatic points -> no score"
    shown = [{key: f"{score:g}" for key, score in scores.items()} for scores in (before, after)]
    pairs = {key: [scores.get(key, "to be marked") for scores in shown] for key in sorted(before | after)}
    return "; ".join(f"{key} {old} -> {new}" for key, (old, new) in pairs.items() if before and old != new)


class Ledger:
    """One assignment's part of the gradebook. Changes last once `gradebook.db.commit()` is called."""

    def __init__(self, gradebook: Gradebook, assignment: Assignment, settings: Configurable) -> None:
        self.gradebook, self.assignment = gradebook, assignment
        # Under the course's lock, what has been loaded stays true, and need not be read again.
        gradebook.db().expire_on_commit = False
        self._entry = gradebook.find_assignment(assignment.name)
        self._penalty = late_policy(settings.config)

    def students(self) -> set[str]:
        query = self.gradebook.db.query(SubmittedAssignment.student_id)
        return {student for (student,) in query.filter_by(assignment_id=self._entry.id)}

    def find(self, student: str) -> SubmittedAssignment | None:
        query = self.gradebook.db.query(SubmittedAssignment)
        return query.filter_by(assignment_id=self._entry.id, student_id=student).one_or_none()

    def enter(self, student: str, timestamp: datetime | None) -> SubmittedAssignment:
        """The student's row, made if need be. Unlike `Gradebook.add_submission`, this does not commit."""
        db, row = self.gradebook.db, self.find(student)
        if row is None:
            row = SubmittedAssignment(assignment_id=self._entry.id, student_id=student)
            db.add_all([row, db.get(Student, student) or Student(id=student)])
            for notebook in self._entry.notebooks:
                part = SubmittedNotebook(notebook_id=notebook.id)
                part.grades = [Grade(cell_id=c.id) for c in notebook.grade_cells + notebook.task_cells]
                part.comments = [Comment(cell_id=c.id) for c in notebook.solution_cells + notebook.task_cells]
                row.notebooks.append(part)
        row.timestamp = timestamp or row.timestamp
        db.flush()
        return row

    def save(self, part: SubmittedNotebook, scores: Scores, answers_changed: set[str]) -> None:
        """Record automatic scores. A hand-given mark stays, and is flagged if what it marked has changed."""
        points, comments = scores
        for grade in part.grades:
            if grade.name not in points:
                continue
            if grade.manual_score is None:
                grade.needs_manual_grade = points[grade.name] is None
            elif grade.name in answers_changed or grade.auto_score != points[grade.name]:
                grade.needs_manual_grade = True
            grade.auto_score = points[grade.name]
        for comment in part.comments:
            comment.auto_comment = comments.get(comment.name)

    def settle_lateness(self, row: SubmittedAssignment) -> None:
        """Ask nbgrader's late plugin again: marks, the due date or an extension may have changed."""
        late = row.total_seconds_late if self._entry.duedate else 0
        for part in row.notebooks:
            penalty = None
            if late > 0:
                self.gradebook.db.flush()
                self.gradebook.db.expire(part, ["score"])
                penalty = self._penalty(row.student_id, part.score, late)
            part.late_submission_penalty = penalty

    def withdraw(self, student: str) -> bool:
        """Leave the student without a score. Returns whether hand-given marks are held for them."""
        held, layout = self._held_file(student), self.assignment.coursedir
        if row := self.find(student):
            given = {key: getattr(item, field) for key, item, field in _by_hand(row)}
            given = {key: value for key, value in given.items() if value is not None}
            if row.extension:
                given["extension"] = row.extension.total_seconds()
            if given:
                earlier = json.loads(held.read_bytes()) if held.exists() else {}
                held.parent.mkdir(parents=True, exist_ok=True)
                held.write_text(json.dumps(earlier | given, indent=1))
            for part in row.notebooks:
                for item in (*part.grades, *part.comments, part):
                    self.gradebook.db.delete(item)
            self.gradebook.db.delete(row)
            self.gradebook.db.commit()
        for step in (layout.autograded_directory, layout.feedback_directory):
            if (folder := self.assignment.folder(step, student)).exists():
                utils.rmtree(str(folder))
        return held.exists()

    def give_back(self, row: SubmittedAssignment) -> None:
        """Restore the marks that were held while the student had no row. They await a second look."""
        held = self._held_file(row.student_id)
        if not held.exists():
            return
        given = json.loads(held.read_bytes())
        for key, item, field in _by_hand(row):
            if key in given and getattr(item, field) is None:
                setattr(item, field, given[key])
                if field == "manual_score":
                    item.needs_manual_grade = True
        if "extension" in given and row.extension is None:
            row.extension = timedelta(seconds=given["extension"])
        self.gradebook.db.commit()
        shutil.rmtree(held.parent)

    def _held_file(self, student: str) -> Path:
        return self.assignment.folder(HELD_DIRECTORY, student) / "marks.json"


def _by_hand(row: SubmittedAssignment) -> Iterator[tuple[str, Any, str]]:
    for part in row.notebooks:
        for items, field in (
            (part.grades, "manual_score"),
            (part.grades, "extra_credit"),
            (part.comments, "manual_comment"),
        ):
            yield from ((f"{part.name}/{item.name}/{field}", item, field) for item in items)
