"""The content of results.json. Of the real grading, a student sees only the scores of code."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

from helpers.asking.marking import RECORDED
from helpers.authoring import Question
from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.grading import judge, variants
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import GradingOutcome
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import (
    course_meta,
    has_failed,
    is_answer,
    is_by_student,
    is_failure,
    is_test,
    marked_answers,
    name,
    nbgrader_meta,
    notes_of,
)
from helpers.classroom.submissions.master import Master
from helpers.course import Cell, exercise_of

VISIBLE, PUBLISHED, HIDDEN = "visible", "after_published", "hidden"
LONGEST_OUTPUT, MOST_ERRORS = 20_000, 10
# Colour codes, and characters that a database may refuse.
CONTROL = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")

NOT_A_GRADE = "This 0 is not a grade of your work."
UNUSABLE = "Nothing could be graded. {} " + f"{NOT_A_GRADE} Submit your saved .ipynb file."
OUR_FAULT = f"The autograder could not finish. {NOT_A_GRADE} Submit again, or tell your instructor."
OUT_OF_TIME = (
    f"The autograder ran out of time. {NOT_A_GRADE} "
    "Take out code that is slow or never ends, and submit again."
)
UNFINISHED = "The grader crashed or was killed, perhaps for its memory. See the autograder's output."
NO_ID = 'Your notebook has no student id. Type it in the cell `student_id = ""`, and submit again.'
OPENING = "Your total, and anything still hidden, show once your instructor publishes the grades."
ONLY_HIDDEN = (
    "✗ Your answer passes the checks that can be shown, and does not pass a hidden one. "
    "Does it work for every input that the exercise allows?"
)

Entry = dict[str, Any]


def not_graded(for_student: str, for_instructor: Iterable[str]) -> Entry:
    """The results of a submission without a grade. Gradescope takes none without a score."""
    return _results(0, [for_student], [_notes(["NOT GRADED.", *for_instructor])])


def graded(
    assignment: Assignment,
    rehearsed: GradingOutcome,
    real: GradingOutcome,
    for_student: list[str],
    for_instructor: list[str],
) -> Entry:
    """The results of a graded submission. Which tests there are never depends on `real`."""
    shown: list[Entry] = []
    later: list[Entry] = []
    causes, remarks = [], [*for_student]
    for master in assignment.masters:
        prefix = f"{master.name}/" if len(assignment.masters) > 1 else ""
        notebook, (scores, _) = rehearsed.notebooks[master.name], real.scores[master.name]
        real_cells = {name(cell): cell for cell in real.notebooks[master.name].cells}
        for cell in notebook.cells:
            title = prefix + exercise_of(name(cell))
            if is_marked_by_hand(cell):
                shown.append(_written(title, cell, marked_answers(notebook.cells)))
            if not is_test(cell):
                continue
            score, most = scores[name(cell)] or 0, nbgrader_meta(cell)["points"]
            points = {"score": score, "max_score": most}
            real_cell = real_cells[name(cell)]
            if _asks_question(master, cell):
                shown.append(_receipt(title, cell))
                later.append(_test(title, _verdict(real_cell), PUBLISHED, **points))
                continue
            is_right = score >= most and not has_failed(real_cell)
            text = _verdict(cell) if is_right != has_failed(cell) else ONLY_HIDDEN
            text = "✓ Right" if is_right and has_failed(cell) else text
            shown.append(_test(title, text, status="passed" if is_right else "failed", **points))
            causes += [f"{title}\n{_verdict(real_cell)}"] * has_failed(real_cell)
        remarks += _remarks(notebook)
    later.append(_test("Causes in the graded run", "\n\n".join(causes) or "None.", PUBLISHED))
    tests = [*shown, *later, _notes(for_instructor)]
    return _results(sum(test.get("score", 0) for test in tests), [*remarks, OPENING], tests)


def is_marked_by_hand(cell: Cell) -> bool:
    marks = nbgrader_meta(cell)
    return bool(marks.get("task") or (marks.get("grade") and not is_test(cell)))


def _asks_question(master: Master, test: Cell) -> bool:
    asked, names = variants.salts(master, Question), judge.names_of_check(master)
    parts = statements.split(master.full_source(test))
    return any(call.exercise in asked for part in parts for call in judge.checks_in(part, names))


def _verdict(test: Cell) -> str:
    """Why a test failed, or else that it passed."""
    outputs = test["outputs"]
    told = [(verdict, output) for output in outputs for verdict in verdicts_in([output])]
    failing = [pair for pair in told if pair[0].status is not Status.RIGHT]
    if stopped := course_meta(test).get("stopped"):
        return f"! The test {stopped}."
    if has_failed(test) and not failing:
        return f"! {_error(next(filter(is_failure, outputs)))}"
    for verdict, output in failing or told:
        return f"{as_text(verdict)}\n\n{output['data'].get('text/markdown', '')}"
    return "✓ Right"


def _error(output: Entry) -> str:
    return "\n".join(output.get("traceback") or [output.get("text", "")])


def _receipt(title: str, test: Cell) -> Entry:
    """Whether a question's answer could be read, from a run that had no key."""
    *_, verdict = None, *verdicts_in(test["outputs"])
    if verdict and verdict.cause_kind == RECORDED and not has_failed(test):
        return _test(f"{title}: recorded", verdict.summary)
    why = verdict.summary if verdict and verdict.status is not Status.RIGHT else _verdict(test)
    return _test(f"{title}: not recorded", why, status="failed")


def _written(title: str, cell: Cell, answers: dict[str, list[Cell]]) -> Entry:
    """A written answer as it was found. It has no score here, as the rubric gives that."""
    heading = f"{title}: marked by hand, out of {nbgrader_meta(cell)['points']:g}"
    if not is_answer(cell):
        return _test(heading, "This task is marked from your notebook.")
    parts = [part for part in answers[name(cell)] if not course_meta(part).get("blank")]
    text = PICTURE.sub("a picture", html.unescape("\n\n".join(part["source"] for part in parts)))
    return _test(heading, f"Your answer:\n\n{text}" if parts else "This answer is still blank.")


def _remarks(notebook: Any) -> Iterator[str]:
    """The errors in the student's own cells, and what was repaired."""
    errors = [
        (name(cell) if is_answer(cell) else "that you added", output)
        for cell in filter(is_by_student, notebook.cells)
        for output in cell.get("outputs", ())
        if output.get("ename") not in (None, "NotImplementedError")
    ]
    for where, output in errors[:MOST_ERRORS]:
        yield f"The cell {where} raised an error:\n{_error(output)}"
    repairs = notes_of(notebook).repairs
    if listed := [f"{kind.lower()} ({at})" if at else kind.lower() for kind, at in repairs]:
        yield f"Your notebook was repaired before grading, at no cost to you: {'; '.join(listed)}."


def _notes(remarks: list[str]) -> Entry:
    text = "\n\n".join(dict.fromkeys(remarks)) or "Nothing needs attention."
    return _test("Notes for the instructor", text, HIDDEN, status="failed" if remarks else "passed")


def _test(title: str, output: str, visibility: str = VISIBLE, **more: Any) -> Entry:
    texts = {"name": title, "name_format": "text", "output": _text(output), "output_format": "text"}
    return texts | {"visibility": visibility, **more}


def _results(score: float, paragraphs: list[str], tests: list[Entry]) -> Entry:
    return {
        "score": score,
        "output": _text("\n\n".join(dict.fromkeys(paragraphs))),
        "output_format": "text",
        "visibility": VISIBLE,
        "stdout_visibility": HIDDEN,
        "tests": tests,
    }


def _text(output: str) -> str:
    text = CONTROL.sub("", escaping.text(output)).strip()
    return text if len(text) <= LONGEST_OUTPUT else f"{text[:LONGEST_OUTPUT]}\n[cut short]"
