"""A homework's questions in the student's own kernel, which says only what is recorded."""

import html
import os
from typing import Any

from helpers import catalogue
from helpers.asking.buttons import choice_buttons
from helpers.asking.marking import mark, receipt
from helpers.asking.reading import answers_in
from helpers.asking.showing import statement
from helpers.asking.unquoted import allow_unquoted
from helpers.authoring import Question
from helpers.authoring.problem import normalized
from helpers.checking import CheckFailed, Status, Verdict
from helpers.checking.display import publish, with_code_spans
from helpers.course import CourseError
from helpers.learner.passes import kernel

# Neither sign nor colour is that of a right or a wrong answer.
LOOKS = {
    Status.RIGHT: ("●", "#0072B2"),
    Status.WRONG: ("!", "#E69F00"),
    Status.NOT_ATTEMPTED: ("○", "#8C8C8C"),
}
TWO_ANSWERS = (
    "Another cell gave a different answer to this question. Keep only the cell just below the "
    "question, and run it again."
)

# By question: its salt, the id for which it was last shown, and the answer line that last ran.
_salts: dict[str, str] = {}
_shown_for: dict[str, str] = {}
_typed: dict[str, str] = {}
# By question, the id of the cell that last gave an answer. Not every front end tells it.
_answered_in: dict[str, str | None] = {}


def expect_answers(*question_ids: str, salt: str) -> None:
    """Read each line that sets one of these names as an answer, and say what is recorded."""
    _salts.update(dict.fromkeys(question_ids, salt))
    allow_unquoted(*question_ids)
    if kernel() and _acknowledge not in kernel().events.callbacks["post_run_cell"]:
        kernel().events.register("post_run_cell", _acknowledge)


def is_expected(question_id: object) -> bool:
    return isinstance(question_id, str) and question_id in _salts


def show_question(question_id: str, *, student_id: object, salt: str) -> None:
    """Show one student's own draw of a homework question."""
    draw = catalogue.find(question_id, Question).for_student(student_id, salt)
    expect_answers(question_id, salt=salt)
    _shown_for[question_id] = normalized(student_id)
    publish(statement(draw))
    if draw.choices and kernel():
        publish(choice_buttons(question_id, draw.choices))


def check_recorded(question_id: str, answer: object, student_id: object, salt: str | None) -> None:
    """Say whether an answer is recorded. Only nbgrader's autograde learns whether it is right."""
    if salt is None:
        student_id, salt = _student_id(), _salts[question_id]
    expect_answers(question_id, salt=salt)
    draw = catalogue.find(question_id, Question).for_student(student_id, salt)
    # The grader reads the line and not the variable, which other code may have set.
    text = _typed.get(question_id, "") if kernel() else str(answer)
    verdict, response = receipt(question_id, draw, text)
    nbgrader_step = os.environ.get("NBGRADER_EXECUTION")
    if kernel():
        _show_state(verdict, update=False)
    else:
        publish(_note(verdict.status, verdict.summary))
    if nbgrader_step == "autograde" and response is not None:
        verdict = mark(question_id, draw, response)
    if nbgrader_step and verdict.status is not Status.RIGHT:
        raise CheckFailed(verdict)


def _student_id() -> object:
    return kernel().user_ns.get("student_id") if kernel() else None


def _acknowledge(result: Any) -> None:
    """After a cell with an answer line, say how it was read. For IPython's `post_run_cell`."""
    info = getattr(result, "info", None)
    source, cell_id = getattr(info, "raw_cell", None) or "", getattr(info, "cell_id", None)
    for question_id, text in answers_in(source, _salts).items():
        is_other_cell = _answered_in.get(question_id, cell_id) != cell_id
        is_rival = is_other_cell and _typed[question_id] not in ("", text)
        _typed[question_id], _answered_in[question_id] = text, cell_id
        try:
            verdict = _receipt_for_shown_draw(question_id, text)
        except CourseError as error:
            verdict = Verdict(question_id, Status.WRONG, str(error))
        if text and is_rival:
            publish(_note(Status.WRONG, TWO_ANSWERS))
        elif text:
            publish(_note(verdict.status, verdict.summary))
        _show_state(verdict, update=True)


def _receipt_for_shown_draw(question_id: str, text: str) -> Verdict:
    student_id = normalized(_student_id())
    if _shown_for.get(question_id, student_id) != student_id:
        raise CourseError(
            "Your student id has changed, and the question with it. Run the cell above again, "
            "and answer the question that it shows."
        )
    draw = catalogue.find(question_id, Question).for_student(student_id, _salts[question_id])
    return receipt(question_id, draw, text)[0]


def _show_state(verdict: Verdict, *, update: bool) -> None:
    """Show or update the check's output. It names no answer, so it never shows an old one."""
    from IPython.display import display

    question_id = verdict.exercise
    text = {
        Status.RIGHT: "An answer is recorded. It is marked after you save and hand in.",
        Status.WRONG: "No answer is recorded. The cell above says what to mend.",
        Status.NOT_ATTEMPTED: f'No answer yet. Put it between the quotes of `{question_id} = ""`, '
        "and run that cell.",
    }[verdict.status]
    display(_note(verdict.status, text), raw=True, display_id=f"state-{question_id}", update=update)


def _note(status: Status, text: str) -> dict[str, str]:
    sign, colour = LOOKS[status]
    style = f"border-left:5px solid {colour};padding:0.3em 0.9em"
    shown = with_code_spans(html.escape(text))
    page = f'<div class="tex2jax_ignore" role="status" style="{style}">{sign} {shown}</div>'
    return {"text/html": page, "text/plain": f"{sign} {text}"}
