"""What a graded notebook and its gradebook row say about each exercise."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from nbgrader.api import Grade, SubmittedNotebook

from helpers.checking.verdict import Status, Verdict, verdicts_in
from helpers.classroom.submissions.cells import (
    course_meta,
    has_failed,
    is_test,
    name,
    nbgrader_meta,
)
from helpers.course import Cell, exercise_of

UNMARKED = "not marked yet"
MARKED = "marked by hand"
BY_ERROR = {"NotImplementedError": Status.NOT_ATTEMPTED, "AssertionError": Status.WRONG}


@dataclass(frozen=True)
class Result:
    """One graded cell of one student."""

    cell: str
    is_automatic: bool
    score: float
    points: float
    status: str
    extra_credit: float
    verdict: Verdict | None = None
    stopped: str | None = None
    # What the test gave, where a person has set other points.
    overridden: float | None = None
    # Also true where an earlier mark stands, and the answer has changed since.
    awaits_mark: bool = False

    @property
    def exercise(self) -> str:
        return exercise_of(self.cell)


def awaits_mark(grade: Grade) -> bool:
    """Whether a person has to mark this answer, for the first time or again."""
    return bool(grade.needs_manual_grade) or (grade.auto_score, grade.manual_score) == (None, None)


def results(notebook: Any, part: SubmittedNotebook) -> list[Result]:
    grades = {grade.name: grade for grade in part.grades}
    return [_result(cell, grades[name(cell)]) for cell in notebook.cells if name(cell) in grades]


def _result(cell: Cell, grade: Any) -> Result:
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    extra_credit = grade.extra_credit or 0
    score, points = (given or 0) + extra_credit, nbgrader_meta(cell)["points"]
    result = partial(Result, name(cell), is_test(cell), score, points)
    if not is_test(cell):
        status = UNMARKED if given is None else Status.NOT_ATTEMPTED
        status = status if grade.manual_score is None else MARKED
        return result(status, extra_credit, awaits_mark=awaits_mark(grade))
    failure = None
    if has_failed(cell):
        outputs = cell["outputs"]
        # A test that writes to stderr fails without an error.
        error = next((output["ename"] for output in outputs if "ename" in output), "AssertionError")
        failure = next((v for v in verdicts_in(outputs) if v.status is not Status.RIGHT), None)
        status = failure.status if failure else BY_ERROR.get(error, Status.CRASHED)
    else:
        status = Status.RIGHT if grade.auto_score == points else "partly right"
    overridden = grade.auto_score if given != grade.auto_score else None
    return result(status, extra_credit, failure, course_meta(cell).get("stopped"), overridden)
