"""Mark a notebook's concept questions. Their answers are read from the text, and never run."""

from collections.abc import Sequence
from typing import Any

from helpers import catalogue
from helpers.asking.marking import UNREADABLE, mark, receipt
from helpers.asking.reading import answers_in
from helpers.asking.showing import explanation
from helpers.authoring import Draw, Question
from helpers.classroom.grading import judge, variants
from helpers.classroom.submissions.cells import Notes, course_meta, is_by_student, is_code, name
from helpers.classroom.submissions.master import Master
from helpers.course import Cell

Outputs = list[dict[str, Any]]


def draws_for(master: Master, student_id: str) -> dict[str, Draw]:
    """The student's draw of each question."""
    return {
        key: catalogue.find(key, Question).for_student(student_id, salt)
        for key, salt in variants.salts(master, Question).items()
    }


def check_outputs(
    cells: Sequence[Cell], master: Master, student_id: str, notes: Notes, *, reveal: bool = True
) -> dict[str, Outputs]:
    """What each question's check leaves. Without `reveal`, any readable answer passes."""
    if not student_id:
        asked = variants.salts(master, Question)
        return {key: judge.as_outputs(variants.without_id(key)) for key in asked}
    found = {}
    for key, draw in draws_for(master, student_id).items():
        verdict, response = receipt(key, draw, _typed(cells, key, notes))
        if verdict.cause_kind == UNREADABLE:
            notes.flag(f"{key} scores 0. {verdict.summary}")
        if reveal and response is not None:
            verdict = mark(key, draw, response)
        found[key] = judge.as_outputs(verdict)
        if reveal:
            why = explanation(draw, response, lambda place: place.label)
            found[key][0]["data"]["text/markdown"] = why
    return found


def _typed(cells: Sequence[Cell], question_id: str, notes: Notes) -> str:
    """The answer in the question's own cell, or else the last in another of the student's."""
    own = [cell for cell in cells if is_code(cell) and is_by_student(cell)]
    own.sort(key=lambda cell: name(cell) == question_id)
    lines = [answers_in(cell["source"], [question_id]).get(question_id) for cell in own]
    if given := [*filter(None, lines)]:
        if len({text.casefold() for text in given}) > 1:
            notes.flag(f"{question_id} has different answers. `{given[-1][:60]}` was graded.")
        return given[-1]
    for cell, line in zip(own, lines, strict=True):
        is_edited = name(cell) == question_id and not course_meta(cell).get("blank")
        if is_edited and (line is None or len(cell["source"].strip().splitlines()) > 1):
            remark = f'its cell has text, but no line such as `{question_id} = "B"`'
            notes.flag(f"{question_id} scores 0: {remark}.")
    return ""
