"""The student ids in a notebook, and which of them each check used. Nothing is run."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from helpers.authoring.problem import normalized
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import ID_CELL, is_code, name
from helpers.course import Cell, CourseError

CALLS = ("check", "show_problem", "show_question")
LONGEST_VALUE = 1000


@dataclass
class TypedIds:
    """`ids` has each id in normal form, from the top. `is_computed` says that one was not read."""

    ids: list[str] = field(default_factory=list)
    # By item, the ids that its check and then its statement used, the likeliest first.
    used: dict[str, list[str]] = field(default_factory=dict)
    is_computed: bool = False

    def for_item(self, item: str) -> list[str]:
        """The ids that an item's calls used, or if it has none, all ids from the bottom."""
        return self.used.get(item) or self.ids[::-1]


def typed_ids(cells: Sequence[Cell]) -> TypedIds:
    """Read the cells in the order in which they were last run, and in the order of the page."""
    code = [cell for cell in cells if is_code(cell) or ID_CELL in (name(cell), cell["id"])]
    ran = [cell for cell in code if cell.get("execution_count")]
    as_run, as_shown = _Reading(sorted(ran, key=lambda c: c["execution_count"])), _Reading(code)
    used = defaultdict(list)
    for is_check in (True, False):
        for call, item, student_id in (*reversed(as_run.calls), *reversed(as_shown.calls)):
            if (call == "check") == is_check:
                used[item].append(student_id)
    by_item = {item: [*dict.fromkeys(ids)] for item, ids in used.items()}
    ids = [*as_shown.ids, *(student_id for each in used.values() for student_id in each)]
    return TypedIds([*dict.fromkeys(ids)], by_item, as_shown.is_computed)


class _Reading:
    """What `student_id` is set to, and each call with its item and id, as these cells run."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self.ids: list[str] = []
        self.calls: list[tuple[str, str, str]] = []
        self.is_computed = False
        self._values: dict[str, str | int | None] = {}
        for statement in (part for cell in cells for part in statements.split(cell["source"])):
            if statement.kind == "other":
                with suppress(*statements.UNREADABLE):
                    self._read(statement)

    def _read(self, statement: statements.Statement) -> None:
        tree, calls = _parsed(statement.text)
        for function, item, whose in calls:
            if student_id := _as_id(self._value(whose)):
                self.calls.append((function, item, student_id))
        values = {target: self._value(value) for target, value in _assigned(tree)}
        before = self._values.get(ID_CELL)
        self._values |= dict.fromkeys(statement.binds) | values
        if ID_CELL in statement.binds:
            self.is_computed |= self._values[ID_CELL] is None
            if student_id := _as_id(self._values[ID_CELL]):
                self.ids.append(student_id)
            else:  # An empty or unread id leaves the earlier one, as the best that is known.
                self._values[ID_CELL] = before

    def _value(self, node: ast.expr) -> str | int | None:
        """What `123`, `str(me)`, `f"{me}1"` or `"AB".lower() + "1"` comes to. None if unknown."""
        match node:
            case ast.Constant(str() | int() as value):
                return value
            case ast.Name(variable):
                return self._values.get(variable)
            case ast.Call(ast.Name("str"), [inner]) | ast.FormattedValue(inner, -1, None):
                return None if (found := self._value(inner)) is None else str(found)
            case ast.Call(ast.Attribute(inner, "strip" | "lower" | "upper"), []):
                return self._value(inner)
            case ast.JoinedStr(parts):
                return self._joined(parts)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([left, right])
        return None

    def _joined(self, nodes: Sequence[ast.expr]) -> str | None:
        texts = [value for value in map(self._value, nodes) if isinstance(value, str)]
        return "".join(texts)[:LONGEST_VALUE] if len(texts) == len(nodes) else None


def _as_id(value: object) -> str:
    with suppress(CourseError):
        return normalized(value)
    return ""


@lru_cache(1024)
def _parsed(statement: str) -> tuple[ast.Module, list[tuple[str, str, ast.expr]]]:
    """A statement's tree, and its calls that take an id: the function, the item and that id."""
    tree = ast.parse(statement)
    return tree, [*_calls(tree)]


def _calls(tree: ast.Module) -> Iterator[tuple[str, str, ast.expr]]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(called) | ast.Attribute(_, called), [ast.Constant(item), *_]):
                whose = (each.value for each in node.keywords if each.arg == ID_CELL)
                yield from ((called, str(item), value) for value in whose if called in CALLS)


def _assigned(tree: ast.Module) -> list[tuple[str, ast.expr]]:
    """The targets and values of an assignment statement."""
    match tree.body:
        case [ast.Assign([ast.Tuple(targets)], ast.Tuple(values))]:
            return [*zip(map(ast.unparse, targets), values, strict=False)]
        case [ast.Assign(targets, value)]:
            return [(ast.unparse(target), value) for target in targets]
        case [ast.AnnAssign(target, value=ast.expr() as value)]:
            return [(ast.unparse(target), value)]
        case [ast.AugAssign(ast.Name() as target, operator, value)]:
            return [(target.id, ast.BinOp(target, operator, value))]
    return []
