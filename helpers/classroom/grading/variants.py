"""Which variants a student had. The salt and their id are read from the text, and never run."""

import re
from collections.abc import Mapping, Sequence
from statistics import mode
from typing import Any

from helpers import catalogue, problems
from helpers.asking.showing import statement as question_statement
from helpers.authoring import Draw, Exercise, Problem, Question
from helpers.checking import Status, Verdict
from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge
from helpers.classroom.reports.questions import is_statement
from helpers.classroom.submissions.cells import has_failed, is_test
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.typed_ids import typed_ids
from helpers.course import Cell
from helpers.problems import Variant

NO_ID = (
    "Your problems depend on your student id, and this notebook has none, so this answer could "
    'not be judged. Type the id between the quotes in the cell `student_id = ""`. '
    "If you have handed it in already, tell your instructor."
)


def salts(master: Master, kind: Any = Problem) -> dict[str, str]:
    """The salt of each problem, or of each item of another kind that differs between students."""
    checks = judge.checks_of(master)
    salted = {check.exercise: check.salt for check in checks if check.exercise and check.salt}
    items = (catalogue.find(key, Problem, Question, Exercise) for key in salted)
    return {item.id: salted[item.id] for item in items if isinstance(item, kind)}


def drawn_for(
    master: Master, student_id: str, other_ids: Mapping[str, str] | None = None
) -> dict[str, Variant]:
    """The student's variant of each problem. `other_ids` has those that go by another id."""
    return {
        key: problems.find(key).for_student((other_ids or {}).get(key, student_id), salt)
        for key, salt in salts(master).items()
    }


def typed_id(cells: Sequence[Cell]) -> str:
    """The normalized id that most of a notebook's checks used, or else its last one. Or ""."""
    typed = typed_ids(cells)
    return mode([ids[0] for ids in typed.used.values()] or typed.ids[-1:] or [""])


def shows_problem(cell: Cell) -> bool:
    return is_statement(cell) and bool(re.search(r"show_(?:problem|question)\(", cell["source"]))


def show_statements(cells: Sequence[Cell], variants: Mapping[str, Variant | Draw]) -> None:
    """Give each `show_problem` and `show_question` cell the output that the student saw."""
    for cell in filter(shows_problem, cells):
        named = (key for key in variants if f'"{key}"' in cell["source"].replace("'", '"'))
        shown = [_statement(key, variants[key]) for key in named] or [_as_markdown(NO_ID)]
        cell["outputs"] = [
            {"output_type": "display_data", "data": data, "metadata": {}} for data in shown
        ]


def _statement(item_id: str, own: Variant | Draw) -> dict[str, str]:
    if isinstance(own, Draw):
        return question_statement(own)
    return _as_markdown(problems.find(item_id).text(own))


def _as_markdown(text: str) -> dict[str, str]:
    return {"text/markdown": text, "text/plain": text}


def without_id(problem: str) -> Verdict:
    diagnosis = "There is no student id."
    return Verdict(problem, Status.WRONG, NO_ID, diagnosis=diagnosis, cause_kind="no student id")


def passed(cells: Sequence[Cell]) -> set[str]:
    """The exercises and problems whose checks passed in a notebook that has run."""
    tests = (cell for cell in cells if is_test(cell) and not has_failed(cell))
    return {verdict.exercise for cell in tests for verdict in verdicts_in(cell["outputs"])}
