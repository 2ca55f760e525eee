"""A student's feedback page: the verdict on each exercise, then their answers with marks and comments."""

import html
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook, SubmittedNotebook

from helpers.checking.display import LOOKS
from helpers.checking.verdict import verdicts_in
from helpers.classroom.reports.pages import templates
from helpers.classroom.reports.questions import questions
from helpers.classroom.reports.results import results
from helpers.classroom.submissions.cells import (
    has_failed,
    is_answer,
    is_own,
    is_students,
    is_test,
    name,
    notes_of,
)


def feedback_page(notebook: Any, part: SubmittedNotebook) -> str:
    """`notebook` must have been through HideTests."""
    found = {result.cell: result for result in results(notebook, part)}
    cells = notebook.cells
    asked = {id(cell) for question in questions(cells).values() for cell in question}
    shown = [cell for cell in cells if is_students(cell) or is_test(cell) or id(cell) in asked]
    student, penalty = part.assignment.student, part.late_submission_penalty or 0
    return templates.get_template("feedback.html").render(
        title=part.name,
        student=" ".join(filter(None, [student.first_name, student.last_name])) or student.id,
        score=sum(result.score for result in found.values()) - penalty,
        points=sum(result.points for result in found.values()),
        penalty=penalty,
        results=found,
        comments={comment.name: comment.manual_comment for comment in part.comments},
        repairs=notes_of(notebook).repairs,
        cells=[(name(cell), _role(cell), cell, _outputs(cell)) for cell in shown],
        looks=LOOKS,
        unescape=html.unescape,
        verdicts_in=verdicts_in,
    )


def not_graded_page(notebook: str, student: str, cause: str | None) -> str:
    """Without a `cause`, the fault is the grader's."""
    return templates.get_template("not_graded.html").render(title=notebook, student=student, cause=cause)


def _role(cell: Any) -> str:
    return "answer" if is_answer(cell) else "own" if is_own(cell) else "test" if is_test(cell) else "text"


def _outputs(cell: Any) -> list[Any]:
    """A failed check needs only its failing verdict, and a passed one only its first."""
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
            part = gradebook.find_submission_notebook(names["notebook"], names["assignment"], names["student"])
            return feedback_page(notebook, part), resources
