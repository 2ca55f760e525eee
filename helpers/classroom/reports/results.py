"""What a graded notebook and its gradebook row say about each exercise."""

from dataclasses import dataclass
from typing import Any

from nbgrader.api import SubmittedNotebook

from helpers.checking.verdict import Status, Verdict, verdicts_in
from helpers.classroom.submissions.cells import extras, has_failed, is_test, name
from helpers.course import Cell

UNMARKED = "not marked yet"
MARKED = "marked by hand"
BY_ERROR = {"NotImplementedError": Status.NOT_ATTEMPTED, "AssertionError": Status.WRONG}


@dataclass(frozen=True)
class Result:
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

    @property
    def exercise(self) -> str:
        return self.cell.removesuffix("_check")


def results(notebook: Any, part: SubmittedNotebook) -> list[Result]:
    grades = {grade.name: grade for grade in part.grades}
    return [_result(cell, grades[name(cell)]) for cell in notebook.cells if name(cell) in grades]


def _result(cell: Cell, grade: Any) -> Result:
    given = grade.auto_score if grade.manual_score is None else grade.manual_score
    extra_credit = grade.extra_credit or 0
    score, points = (given or 0) + extra_credit, cell["metadata"]["nbgrader"]["points"]
    if not is_test(cell):
        status = MARKED if grade.manual_score is not None else UNMARKED if given is None else Status.NOT_ATTEMPTED
        return Result(name(cell), False, score, points, status, extra_credit)
    # A test that writes to stderr fails without an error.
    error = next((output["ename"] for output in cell["outputs"] if "ename" in output), "AssertionError")
    failure = next((v for v in verdicts_in(cell["outputs"]) if v.status is not Status.RIGHT), None)
    if has_failed(cell):
        status = failure.status if failure else BY_ERROR.get(error, Status.CRASHED)
    else:
        status, failure = Status.RIGHT if grade.auto_score == points else "partly right", None
    stopped, overridden = extras(cell).get("stopped"), grade.auto_score if given != grade.auto_score else None
    return Result(name(cell), True, score, points, status, extra_credit, failure, stopped, overridden)
