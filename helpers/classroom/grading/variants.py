"""Which problems a student had: the salt is read from the master and the id from their text, and neither is run."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress

from helpers import problems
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
    "Your problems depend on your student id, and this notebook has none, so this answer could not be judged. Type "
    'the id between the quotes in the cell `student_id = ""`. If you have handed it in already, tell your instructor.'
)


def salts(master: Master) -> dict[str, str]:
    """By problem. Empty for an assignment that is the same for everyone."""
    return {
        check.exercise: check.salt
        for check in judge.checks_of(master)
        if check.exercise and check.salt
    }


def drawn_for(master: Master, student_id: str) -> dict[str, Variant]:
    return {
        problem: problems.find(problem).for_student(student_id, salt)
        for problem, salt in salts(master).items()
    }


def typed_id(cells: Sequence[Cell]) -> str:
    """The id in force when the first problem is shown, or else the first one below it. Normalized, or empty."""
    found = ""
    values: dict[str, ast.expr] = {}
    for cell in filter(is_code, cells):
        if found and is_statement(cell):
            break
        for statement in statements.split(cell["source"]) if is_by_student(cell) else ():
            with suppress(CourseError, TypeError, *statements.UNREADABLE):
                values |= {
                    target: _plain(value, values) for target, value in _assigned(statement.text)
                }
                if ID_CELL in statement.binds & values.keys():
                    found = problems.normalized(ast.literal_eval(values[ID_CELL]))
    return found


def _assigned(statement: str) -> list[tuple[str, ast.expr]]:
    match ast.parse(statement).body:
        case [ast.Assign([ast.Tuple(targets)], ast.Tuple(values))]:
            return [*zip(map(ast.unparse, targets), values, strict=True)]
        case [ast.Assign(targets, value)]:
            return [(ast.unparse(target), value) for target in targets]
        case [ast.AnnAssign(target, value=ast.expr() as value)]:
            return [(ast.unparse(target), value)]
    return []


def _plain(value: ast.expr, values: dict[str, ast.expr]) -> ast.expr:
    """Neither `str(123)` nor `"AB1".strip().lower()` changes which id is meant."""
    match value:
        case (
            ast.Call(ast.Name("str"), [inner])
            | ast.JoinedStr([inner])
            | ast.FormattedValue(inner, -1, None)
        ):
            return _plain(inner, values)
        case ast.Call(ast.Attribute(inner, "strip" | "lower" | "upper"), []):
            return _plain(inner, values)
        case ast.Name(name):
            return values.get(name, value)
    return value


def shows_problem(cell: Cell) -> bool:
    return is_statement(cell) and "show_problem(" in cell["source"]


def show_statements(cells: Sequence[Cell], variants: Mapping[str, Variant]) -> None:
    for cell in filter(shows_problem, cells):
        named = (
            problem for problem in variants if f'"{problem}"' in cell["source"].replace("'", '"')
        )
        text = (
            "\n\n".join(problems.find(problem).text(variants[problem]) for problem in named)
            or NO_ID
        )
        data = {"text/markdown": text, "text/plain": text}
        cell["outputs"] = [{"output_type": "display_data", "data": data, "metadata": {}}]


def without_id(problem: str) -> Verdict:
    return Verdict(
        problem,
        Status.WRONG,
        NO_ID,
        diagnosis="There is no student id.",
        cause_kind="no student id",
    )


def passed(cells: Sequence[Cell]) -> set[str]:
    """The problems that a notebook that has run got right."""
    tests = (cell for cell in cells if is_test(cell) and not has_failed(cell))
    checked = {verdict.exercise for cell in tests for verdict in verdicts_in(cell["outputs"])}
    return {exercise for exercise in checked if exercise.startswith(problems.PREFIX)}
