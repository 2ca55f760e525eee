"""Find the text of an answer and of the learner's helpers, and the other names they use."""

import ast
import dis
import inspect
import linecache
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from helpers.checking.protocol import AnswerCode

LONGEST_CELL = 50_000


@dataclass
class Dependencies:
    """An answer and all that it uses. `name` is empty unless it is a function or a class."""

    name: str = ""
    sources: dict[str, str] = field(default_factory=dict)
    first_lines: dict[str, int] = field(default_factory=dict)
    without_text: dict[str, Any] = field(default_factory=dict)
    outside: dict[str, Any] = field(default_factory=dict)

    def answer_code(self) -> AnswerCode:
        kinds = {name: _kind(value) for name, value in self.outside.items()}
        return AnswerCode(self.sources, self.first_lines, kinds)


def _kind(value: Any) -> str:
    return "module" if isinstance(value, ModuleType) else "callable" if callable(value) else "data"


def dependencies_of(answer: Any) -> Dependencies:
    function = _a_function_of(answer)
    if function is None:
        return Dependencies()
    found = Dependencies(answer.__name__ if answer.__name__.isidentifier() else "answer")
    waiting, seen = [(found.name, answer)], {found.name}
    while waiting:
        name, value = waiting.pop(0)
        own = _a_function_of(value)
        if own is None or own.__globals__ is not function.__globals__:
            found.outside[name] = value
            continue
        if definition := _definition(name, value, own):
            node, found.sources[name] = definition
            found.first_lines[name] = node.lineno
            used = list(_globals_in(compile(found.sources[name], name, "exec")))
        else:
            found.without_text[name] = value
            used = list(_globals_in(own.__code__))
        visible = own.__globals__
        if own.__closure__:
            visible = visible | dict(inspect.getclosurevars(own).nonlocals)
        unseen = (other for other in dict.fromkeys(used) if other not in seen)
        waiting += [(other, visible[other]) for other in unseen if other in visible]
        seen.update(used)
    return found


def _a_function_of(value: Any) -> FunctionType | None:
    """The function itself, or one of a class's own methods."""
    parts = vars(value).values() if isinstance(value, type) else [value]
    functions = (
        inspect.unwrap(part) for part in parts if callable(part) and hasattr(part, "__name__")
    )
    written = (
        f for f in functions if isinstance(f, FunctionType) and f.__module__ == value.__module__
    )
    # `__qualname__` tells the written methods from those that scikit-learn adds to a subclass.
    return next(
        (f for f in written if not isinstance(value, type) or value.__name__ in f.__qualname__),
        None,
    )


def _globals_in(code: CodeType) -> Iterator[str]:
    """Yield the global names that code uses, without those that a local name shadows."""
    for step in dis.get_instructions(code):
        if "GLOBAL" in step.opname or step.opname == "LOAD_NAME":
            yield step.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_in(constant)


@lru_cache(maxsize=16)
def _definitions(cell: str) -> list[ast.FunctionDef | ast.ClassDef | ast.Lambda]:
    try:
        nodes = ast.walk(ast.parse(cell if len(cell) <= LONGEST_CELL else ""))
    except (SyntaxError, ValueError):
        return []
    return [node for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda)]


def _definition(
    name: str, value: Any, function: FunctionType
) -> tuple[ast.stmt | ast.expr, str] | None:
    """The node that defines `value`, and its text without decorators."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)
    cell, start = "".join(lines), code.co_firstlineno
    for node in _definitions(cell):
        if isinstance(node, ast.Lambda):
            if code.co_name == "<lambda>" and node.lineno == start and not isinstance(value, type):
                return node, f"{name} = ({ast.get_source_segment(cell, node)})"
            continue
        first = min(part.lineno for part in [node, *node.decorator_list])
        last = node.end_lineno or node.lineno
        is_here = first <= start <= last if isinstance(value, type) else first == start
        if is_here and node.name == value.__name__:
            text = textwrap.dedent("".join(lines[node.lineno - 1 : last]))
            return (node, text) if _definitions(text) else None
    return None
