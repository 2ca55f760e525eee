"""The content of results.json. A student sees what is visible at once, and may submit again."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from helpers.asking.marking import RECORDED
from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.grading import concept_questions, judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.hidden_tests import FAILED_HIDDEN
from helpers.classroom.grading.pipeline import GradingOutcome
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.pictures import text_and_pictures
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

NOT_A_GRADE = "This 0 is not a grade of your work."
UNUSABLE = "Nothing could be graded. {} " + f"{NOT_A_GRADE} Submit your saved .ipynb file."
OUR_FAULT = f"The autograder could not finish. {NOT_A_GRADE} Submit again, or tell your instructor."
OUT_OF_TIME = (
    f"The autograder ran out of time. {NOT_A_GRADE} "
    "Take out code that is slow or never ends, and submit again."
)
UNFINISHED = "The grader crashed or was killed, perhaps for its memory. See what it printed."
NO_ID = 'Your notebook has no student id. Type it in the cell `student_id = ""`, and submit again.'
UNTIL_PUBLISHED = "The questions' scores and your total show once the grades are published."
WITHHELD = "The details show once the grades are published."

Entry = dict[str, Any]


def not_graded(for_student: str, for_instructor: Iterable[str]) -> Entry:
    """The results of a submission without a grade. Gradescope takes none without a score."""
    return _results(0, [for_student], [_notes(["NOT GRADED.", *for_instructor])])


def graded(
    assignment: Assignment,
    outcome: GradingOutcome,
    for_student: list[str],
    for_instructor: list[str],
) -> Entry:
    """The results of a notebook that ran without the questions' keys."""
    hide = HideTests(config=assignment.coursedir.config)
    tests: list[Entry] = []
    remarks = [*for_student]
    may_tell = True
    for master in assignment.masters:
        notebook, _ = hide.preprocess(outcome.notebooks[master.name], {})
        prefix = f"{master.name}/" if len(assignment.masters) > 1 else ""
        found = _tests(master, notebook, outcome.scores[master.name][0], prefix)
        tests += found if may_tell else _withheld(found)
        remarks += _remarks(notebook) if may_tell else ()
        # Its code may have left hidden inputs behind, for the next notebook's to print.
        may_tell &= not any(map(is_test, master.cells))
    if any(test["visibility"] == PUBLISHED and "score" in test for test in tests):
        remarks.append(UNTIL_PUBLISHED)
    tests.append(_notes(for_instructor))
    return _results(sum(test.get("score", 0) for test in tests), remarks, tests)


def _tests(master: Master, notebook: Any, scores: dict[str, Any], prefix: str) -> Iterator[Entry]:
    """A test for each item of a notebook, and a second for each question."""
    notes, cells = notes_of(notebook), notebook.cells
    keyed = concept_questions.check_outputs(cells, master, notes.student_id, notes)
    for cell in cells:
        title = prefix + exercise_of(name(cell))
        if is_marked_by_hand(cell):
            yield _written(title, cell, marked_answers(cells))
        if not is_test(cell):
            continue
        score, most = scores[name(cell)] or 0, nbgrader_meta(cell)["points"]
        if marks := [output for key in _checked(master, cell) for output in keyed.get(key, ())]:
            yield _receipt(title, cell)
            marked = cell if has_failed(cell) else {**cell, "outputs": marks}
            score = 0 if has_failed(marked) else score
            yield _test(title, _verdict(marked), PUBLISHED, score=score, max_score=most)
        else:
            status = "failed" if has_failed(cell) or score < most else "passed"
            text = "Partly right." if score < most and not has_failed(cell) else _verdict(cell)
            yield _test(title, text, score=score, max_score=most, status=status)


def _withheld(tests: Iterable[Entry]) -> Iterator[Entry]:
    """The same tests, with the causes put off until the grades are published."""
    for test in tests:
        if test["visibility"] == VISIBLE and "score" in test:
            yield test | {"output": WITHHELD}
            yield _test(f"{test['name']}: details", test["output"], PUBLISHED)
        else:
            yield test


def is_marked_by_hand(cell: Cell) -> bool:
    marks = nbgrader_meta(cell)
    return bool(marks.get("task") or (marks.get("grade") and not is_test(cell)))


def _checked(master: Master, test: Cell) -> list[str]:
    """The ids that a test cell checks."""
    parts, names = statements.split(master.full_source(test)), judge.names_of_check(master)
    return [call.exercise or "" for part in parts for call in judge.checks_in(part, names)]


def _verdict(test: Cell) -> str:
    """Why a test failed, or else that it passed."""
    outputs = test["outputs"]
    told = [(verdict, output) for output in outputs for verdict in verdicts_in([output])]
    failing = [pair for pair in told if pair[0].status is not Status.RIGHT]
    if stopped := course_meta(test).get("stopped"):
        return f"! The test {stopped}."
    if FAILED_HIDDEN in course_meta(test):  # Even the kind of its error could spell an input.
        return "✗ A hidden test failed."
    if has_failed(test) and not failing:
        return f"! {_error(next(filter(is_failure, outputs)))}"
    for verdict, output in failing or told:
        return f"{as_text(verdict)}\n\n{output['data'].get('text/markdown', '')}"
    return "✓ Right"


def _error(output: Entry) -> str:
    return "\n".join(output.get("traceback") or [output.get("text", "")])


def _receipt(title: str, test: Cell) -> Entry:
    """Whether a question's answer could be read."""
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
    text = "\n\n".join(map(_words, parts))
    return _test(heading, f"Your answer:\n\n{text}" if parts else "This answer is still blank.")


def _words(cell: Cell) -> str:
    parts = text_and_pictures(cell)
    return "".join(part if isinstance(part, str) else "[a picture]" for part in parts)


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
