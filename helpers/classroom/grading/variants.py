"""Which variants a student had. The salt and their id are read from the text, and never run."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from helpers import catalogue, problems
from helpers.asking.showing import statement as question_statement
from helpers.authoring import Draw, Exercise, Problem, Question
from helpers.checking import Status, Verdict
from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge
from helpers.classroom.reports.questions import is_statement
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import ID_CELL, has_failed, is_by_student, is_code, is_test
from helpers.classroom.submissions.master import Master
from helpers.course import Cell, CourseError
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


def drawn_for(master: Master, student_id: str) -> dict[str, Variant]:
    """The student's variant of each problem."""
    salted = salts(master).items()
    return {key: problems.find(key).for_student(student_id, salt) for key, salt in salted}


def typed_id(cells: Sequence[Cell]) -> str:
    """The normalized id in force at the first problem, or else the first one below. Or ""."""
    found = ""
    values: dict[str, ast.expr] = {}
    for cell in filter(is_code, cells):
        if found and is_statement(cell):
            break
        for statement in statements.split(cell["source"]) if is_by_student(cell) else ():
            with suppress(CourseError, TypeError, *statements.UNREADABLE):
                assigned = _assigned(statement.text)
                values |= {target: _plain(value, values) for target, value in assigned}
                if ID_CELL in statement.binds & values.keys():
                    found = problems.normalized(ast.literal_eval(values[ID_CELL]))
    return found


def _assigned(statement: str) -> list[tuple[str, ast.expr]]:
    """The targets and values of an assignment statement."""
    match ast.parse(statement).body:
        case [ast.Assign([ast.Tuple(targets)], ast.Tuple(values))]:
            return [*zip(map(ast.unparse, targets), values, strict=True)]
        case [ast.Assign(targets, value)]:
            return [(ast.unparse(target), value) for target in targets]
        case [ast.AnnAssign(target, value=ast.expr() as value)]:
            return [(ast.unparse(target), value)]
    return []


def _plain(value: ast.expr, values: dict[str, ast.expr]) -> ast.expr:
    """The literal inside `str(123)`, `f"{me}"` or `"AB1".strip().lower()`."""
    match value:
        case ast.Call(ast.Name("str"), [inner]):
            return _plain(inner, values)
        case ast.JoinedStr([inner]) | ast.FormattedValue(inner, -1, None):
            return _plain(inner, values)
        case ast.Call(ast.Attribute(inner, "strip" | "lower" | "upper"), []):
            return _plain(inner, values)
        case ast.Name(name):
            return values.get(name, value)
    return value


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
