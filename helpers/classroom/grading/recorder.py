"""Record each outcome in the gradebook and autograded/, and never lose what was given by hand."""

import json
import shutil
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook

from helpers.classroom.folder import AssignmentFolders, remove_folder
from helpers.classroom.grading.lateness import LatePolicy
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.whole_files import write_whole

HELD_DIRECTORY = "held_marks"
PENALTY = "late penalty"


class Receipt(NamedTuple):
    """A student's row after recording, if they have one, and how their scores changed."""

    row: SubmittedAssignment | None
    changes: str = ""
    marks_held: bool = False


class Recorder:
    """The one writer. It tells each change at once, so a killed run has listed them all."""

    def __init__(
        self, pipeline: Pipeline, gradebook: Gradebook, tell: Callable[[str], None]
    ) -> None:
        self._pipeline = pipeline
        self._assignment = pipeline.assignment
        self._tell = tell
        self._entry = gradebook.find_assignment(self._assignment.name)
        self._late_policy = LatePolicy(self._assignment, pipeline.converter.config)
        self._db = gradebook.db
        # Under the course's lock, what has been loaded stays true, and need not be read again.
        self._db().expire_on_commit = False

    def record(self, outcome: GradingOutcome) -> Receipt:
        """Write one student in one transaction."""
        student = outcome.student
        rows = self._db.query(SubmittedAssignment).filter_by(assignment_id=self._entry.id)
        row = rows.filter_by(student_id=student).one_or_none()
        before = _scores(row)
        if outcome.cause and outcome.is_our_fault and before:
            return Receipt(row)
        if outcome.cause:
            self._withdraw(student, row)
            row = None
        else:
            if row:
                _update_scores(outcome, row)
            else:
                row = self._new_row(outcome)
            self._save(outcome, row)
        if changes := _changes(before, _scores(row)):
            self._tell(f"Changed: {student}: {changes}")
        # Last, because the notebook's fingerprint is what tells a later run that this one is done.
        if outcome.scores:
            self._move_notebooks(student)
        return Receipt(row, changes, self._held_file(student).exists())

    def _new_row(self, outcome: GradingOutcome) -> SubmittedAssignment:
        """Add a submission with its scores. Unlike `Gradebook.add_submission`, this does not commit."""
        student = outcome.student
        row = SubmittedAssignment(assignment_id=self._entry.id, student_id=student)
        row.student = self._db.get(Student, student) or Student(id=student)
        self._db.add(row)
        for notebook in self._entry.notebooks:
            part, tasks = SubmittedNotebook(notebook_id=notebook.id), notebook.task_cells
            points, comments = outcome.scores.get(notebook.name, ({}, {}))
            for cell in notebook.grade_cells + tasks:
                score = points.get(cell.name)
                part.grades.append(Grade(cell_id=cell.id, auto_score=score, needs_manual_grade=score is None))
            for cell in notebook.solution_cells + tasks:
                part.comments.append(Comment(cell_id=cell.id, auto_comment=comments.get(cell.name)))
            row.notebooks.append(part)
        return row

    def _save(self, outcome: GradingOutcome, row: SubmittedAssignment) -> None:
        row.timestamp = outcome.timestamp or row.timestamp
        self._db.flush()
        self._return_held_marks(row)
        self._late_policy.apply(row)
        self._db.commit()

    def _move_notebooks(self, student: str) -> None:
        """Move a newly graded submission from the staging folder to autograded/."""
        converter, graded = self._pipeline.converter, self._assignment.autograded(student)
        remove_folder(graded)
        graded.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._pipeline.staging / student, graded)
        converter.set_permissions(self._assignment.name, student)
        self._pipeline.call_hook(converter.post_convert_hook, student, graded)

    def _withdraw(self, student: str, row: SubmittedAssignment | None) -> None:
        """Leave the student without a score, and hold what was given by hand in a file."""
        if row:
            given = {key: getattr(item, field) for key, item, field in _by_hand(row)}
            given = {key: value for key, value in given.items() if value is not None}
            if row.extension:
                given["extension"] = row.extension.total_seconds()
            if given:
                held = self._held_file(student)
                earlier = json.loads(held.read_bytes()) if held.exists() else {}
                held.parent.mkdir(parents=True, exist_ok=True)
                write_whole(held, json.dumps(earlier | given, indent=1))
            for part in row.notebooks:
                for item in (*part.grades, *part.comments, part):
                    self._db.delete(item)
            self._db.delete(row)
            self._db.commit()
        remove_folder(self._assignment.autograded(student))
        remove_folder(self._assignment.feedback(student))

    def _return_held_marks(self, row: SubmittedAssignment) -> None:
        """Restore what was held while the student had no row. The marks await a second look."""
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
        self._db.commit()
        shutil.rmtree(held.parent)

    def _held_file(self, student: str) -> Path:
        return _held_file(self._assignment, student)


def _update_scores(outcome: GradingOutcome, row: SubmittedAssignment) -> None:
    """Set the automatic scores. A mark by hand stays, and is flagged if its answer changed."""
    for part in row.notebooks if outcome.scores else ():
        points, comments = outcome.scores[part.name]
        changed = outcome.answers_changed[part.name]
        for grade in (grade for grade in part.grades if grade.name in points):
            if grade.manual_score is None:
                grade.needs_manual_grade = points[grade.name] is None
            elif grade.name in changed or grade.auto_score != points[grade.name]:
                grade.needs_manual_grade = True
            grade.auto_score = points[grade.name]
        for comment in part.comments:
            comment.auto_comment = comments.get(comment.name)


def drop_held_extension(folders: AssignmentFolders, student: str) -> bool:
    """Forget an extension that waits with the student's marks. Returns whether there was one."""
    held = _held_file(folders, student)
    given = json.loads(held.read_bytes()) if held.exists() else {}
    if given.pop("extension", None) is None:
        return False
    write_whole(held, json.dumps(given, indent=1))
    return True


def _held_file(folders: AssignmentFolders, student: str) -> Path:
    return folders.folder(HELD_DIRECTORY, student) / "marks.json"


def _by_hand(row: SubmittedAssignment) -> Iterator[tuple[str, Any, str]]:
    """Each field that a marker can fill: its key in the held file, its object and its name."""
    for part in row.notebooks:
        places = [*product(part.grades, ["manual_score", "extra_credit"])]
        for item, field in [*places, *product(part.comments, ["manual_comment"])]:
            yield f"{part.name}/{item.name}/{field}", item, field


def _scores(row: SubmittedAssignment | None) -> dict[str, float]:
    """A student's automatic scores and late penalty. Empty if they were never graded."""
    parts = row.notebooks if row else []
    scores: dict[str, float] = {}
    for part in parts:
        prefix = f"{part.name}/" if len(parts) > 1 else ""
        scores |= {prefix + g.name: g.auto_score for g in part.grades if g.auto_score is not None}
    penalty = sum(part.late_submission_penalty or 0 for part in parts)
    return scores | {PENALTY: penalty} if scores else {}


def _changes(before: dict[str, float], after: dict[str, float]) -> str:
    """The scores that differ, in words. A first grade is no change."""
    if before and not after:
        return f"{sum(before.values()) - before[PENALTY]:g} automatic points -> no score"
    changes = []
    for key in sorted(before | after) if before else ():
        old, new = (f"{each[key]:g}" if key in each else "to be marked" for each in (before, after))
        if old != new:
            changes.append(f"{key} {old} -> {new}")
    return "; ".join(changes)
