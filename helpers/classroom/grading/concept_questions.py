"""Mark a notebook's concept questions. Their answers are read from the text, and never run."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from helpers import catalogue
from helpers.asking.marking import UNREADABLE, mark, receipt
from helpers.asking.reading import answers_in
from helpers.asking.showing import explanation, plain_statement
from helpers.authoring import Draw, Question
from helpers.classroom.grading import judge, variants
from helpers.classroom.submissions import saved_outputs, statements
from helpers.classroom.submissions.cells import (
    TAKEN_FROM_ELSEWHERE,
    Notes,
    is_added,
    is_answer,
    is_by_student,
    is_code,
    is_test,
    name,
)
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.stray_text import is_text, without_given
from helpers.course import Cell

# What may stand before an answer line in Markdown, or in a comment.
MARKUP = re.compile(r"^[ \t#>*`-]++|[*`]++[ \t]*+$|\\(?=_)", re.MULTILINE)
LONGEST_QUOTE = 60
ID_CHANGED = "The id may have been changed after it was answered."

Outputs = list[dict[str, Any]]


def draws_for(
    master: Master, student_id: str, other_ids: Mapping[str, str] | None = None
) -> dict[str, Draw]:
    """The student's draw of each question. `other_ids` has those that go by another id."""
    return {
        key: catalogue.find(key, Question).for_student((other_ids or {}).get(key, student_id), salt)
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
    for key, draw in draws_for(master, student_id, notes.other_ids).items():
        typed = _typed(cells, key, notes)
        if not typed and (stray := _stray_answer(cells, master, key, draw, notes)):
            notes.flag(f'{key} scores 0: no line such as `{key} = "B"` has an answer. {stray}')
        verdict, response = receipt(key, draw, typed)
        if verdict.cause_kind == UNREADABLE:
            notes.flag(f"{key} scores 0. {verdict.summary}")
        shown = notes.shown_at_home.get(key)
        if typed and shown and shown != saved_outputs.digest(plain_statement(draw)):
            notes.flag(f"{key} was saved showing another draw than the graded one. {ID_CHANGED}")
        if reveal and response is not None:
            verdict = mark(key, draw, response)
        found[key] = judge.as_outputs(verdict)
        if reveal:
            why = explanation(draw, response, lambda place: place.label)
            found[key][0]["data"]["text/markdown"] = why
    return found


def _typed(cells: Sequence[Cell], question_id: str, notes: Notes) -> str:
    """The answer in the question's own cell, or else the last in another of the student's.

    A line in a text cell or a comment counts only if no code has one.
    """
    own = [cell for cell in cells if is_by_student(cell) and question_id in cell["source"]]
    own.sort(key=lambda cell: name(cell) == question_id)
    code = [cell["source"] for cell in own if is_code(cell)]
    given = _answers(code, question_id)
    if not given and (given := _answers([MARKUP.sub("", c["source"]) for c in own], question_id)):
        notes.repair(TAKEN_FROM_ELSEWHERE, question_id)
    if len({text.casefold() for text in given}) > 1:
        graded = given[-1][:LONGEST_QUOTE]
        notes.flag(f"{question_id} has different answers. `{graded}` was graded.")
    return given[-1] if given else ""


def _answers(sources: list[str], question_id: str) -> list[str]:
    """Of each source, the last answer that is not empty."""
    found = []
    for source in sources:
        texts = (answers_in(line, [question_id]).get(question_id) for line in source.splitlines())
        found += [*filter(None, texts)][-1:]
    return found


def _stray_answer(
    cells: Sequence[Cell], master: Master, question_id: str, draw: Draw, notes: Notes
) -> str:
    """A sentence that quotes what may answer an unanswered question, or "" if nothing does."""
    sign = rf"\b(?:[{''.join(draw.choices)}]\b(?! [a-z]{{2}}))" if draw.choices else r"\b\d"
    near = _around(cells, question_id)
    moved = (cell for cell in cells if [TAKEN_FROM_ELSEWHERE, name(cell)] in notes.repairs)
    for cell in (*near, *filter(is_added, cells), *moved):
        lines = without_given(cell, master.given_lines).splitlines()
        # A line that answers a question by its name says nothing of another.
        if name(cell) != question_id:
            lines = [line for line in lines if not answers_in(line, master.provides)]
        text = " ".join(" ".join(lines).split())
        is_words = not is_code(cell) or is_text(cell) or not statements.read(cell["source"])
        is_named = question_id in text.casefold()
        if text and (cell in near or is_named or (is_words and re.search(sign, text))):
            return f"It may be in this text: {text[:LONGEST_QUOTE]}"
    return ""


def _around(cells: Sequence[Cell], question_id: str) -> list[Cell]:
    """The student's cells from the check above a question to the course's cell below its own."""
    at = next((n for n, cell in enumerate(cells) if name(cell) == question_id), 0)
    start = max((n for n in range(at) if is_test(cells[n]) or is_answer(cells[n])), default=0)
    below = (n for n in range(at + 1, len(cells)) if not is_added(cells[n]))
    end = next((n for n in below if not is_test(cells[n])), len(cells))
    return [cell for cell in cells[start + 1 : end] if is_by_student(cell)]
