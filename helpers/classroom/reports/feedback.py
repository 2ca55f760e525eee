"""A student's feedback page: each verdict, then their answers with marks and comments."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook, SubmittedNotebook
from nbgrader.coursedir import CourseDirectory

from helpers.checking.display import LOOKS
from helpers.checking.verdict import verdicts_in
from helpers.classroom.lms.names import full_name
from helpers.classroom.marking.record import Record
from helpers.classroom.reports.pages import render
from helpers.classroom.reports.questions import questions
from helpers.classroom.reports.results import results
from helpers.classroom.submissions.cells import (
    has_failed,
    is_added,
    is_answer,
    is_by_student,
    is_test,
    name,
    notes_of,
)


def feedback_page(notebook: Any, part: SubmittedNotebook, root: str | Path | None = None) -> str:
    """The page for one graded notebook, which must have been through HideTests.

    With the course folder's `root`, it has what the instructor chose to show of the mark scheme.
    """
    found = {result.cell: result for result in results(notebook, part)}
    cells = notebook.cells
    asked = {id(cell) for question in questions(cells).values() for cell in question}
    shown = [cell for cell in cells if is_by_student(cell) or is_test(cell) or id(cell) in asked]
    student, penalty = part.assignment.student, part.late_submission_penalty or 0
    record = Record(root, part.assignment.assignment.name) if root else None
    return render(
        "feedback.html",
        part.name,
        student=full_name(student),
        score=sum(result.score for result in found.values()) - penalty,
        points=sum(result.points for result in found.values()),
        penalty=penalty,
        results=found,
        comments={comment.name: comment.manual_comment for comment in part.comments},
        lost=record.points_to_show(part, cells) if record else {},
        repairs=notes_of(notebook).repairs,
        cells=[(name(cell), _role(cell), cell, _outputs(cell)) for cell in shown],
        looks=LOOKS,
        verdicts_in=verdicts_in,
    )


def _role(cell: Any) -> str:
    if is_answer(cell):
        return "answer"
    return "own" if is_added(cell) else "test" if is_test(cell) else "text"


def _outputs(cell: Any) -> list[Any]:
    """The outputs to show: of a failed check its failing verdict, of a passed one its first."""
    outputs = cell.get("outputs", [])
    verdicts = [output for output in outputs if any(verdicts_in([output]))]
    if not verdicts or not is_test(cell):
        return [output for output in outputs if output.get("ename") != "CheckFailed"]
    if not has_failed(cell):
        return verdicts[:1]
    return verdicts[-1:] if outputs[-1].get("ename") == "CheckFailed" else outputs[-1:]


class FeedbackPage(Exporter):
    """Gives `nbgrader generate_feedback`, and formgrader's button, the same page."""

    def _file_extension_default(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        notebook, resources = super().from_notebook_node(nb, resources, **options)
        names = resources["nbgrader"]
        with Gradebook(names["db_url"]) as gradebook:
            key = names["notebook"], names["assignment"], names["student"]
            part = gradebook.find_submission_notebook(*key)
            return feedback_page(notebook, part, CourseDirectory(parent=self).root), resources
