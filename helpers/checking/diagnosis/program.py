"""A learner's code as text and as a tree. It is read here, and never run."""

import ast
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from helpers.checking.protocol import AnswerCode

LONGEST_SOURCE = 5000
MOST_SOURCES = 12
MOST_VARIABLES = 30
LONGEST_QUOTE = 60
Function = ast.FunctionDef | ast.Lambda
NO_EFFECT = ast.JoinedStr | ast.Raise | ast.Assert | ast.arg


def called(node: ast.AST | None) -> str:
    """The last name of what a call calls: "mean" for `np.mean(x)` and for `x.mean()`."""
    function = getattr(node, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


def number(node: ast.AST) -> Any:
    """The value of a typed number, with its sign. None for anything else."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return None if (size := number(node.operand)) is None else -size
    return (
        node.value if isinstance(node, ast.Constant) and type(node.value) in (int, float) else None
    )


def parameters(function: Function) -> list[str]:
    return [argument.arg for argument in function.args.posonlyargs + function.args.args]


def defaults(function: Function) -> list[tuple[str, ast.expr]]:
    """The name and default value of each argument that has one, the last first."""
    return list(zip(parameters(function)[::-1], function.args.defaults[::-1], strict=False))


def _stored_in(tree: ast.AST) -> list[ast.Name]:
    return [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


class Source:
    """One of the learner's functions or classes, with what the finders need to know of it."""

    def __init__(self, name: str, text: str, first_line: int, outside: dict[str, str]) -> None:
        self.name, self.text, self.first_line, self.outside = name, text, first_line, outside
        self.tree = ast.parse(text)
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        # The finders ask these of each node many times.
        self.span, self.quote = cache(self._span), cache(self._quote)
        self.functions_around, self.variables = cache(self._functions_around), cache(self._variables)
        self.arguments, self.set_before = cache(self._arguments), cache(self._set_before)
        self.parent: dict[ast.AST, Any] = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    def offset(self, line: int, column: int) -> int:
        # `ast` counts columns in bytes.
        return self._starts[line - 1] + len(
            self._lines[line - 1].encode()[:column].decode(errors="ignore")
        )

    def _span(self, node: Any) -> tuple[int, int]:
        start = self.offset(node.lineno, node.col_offset)
        return start, self.offset(node.end_lineno, node.end_col_offset)

    def of(self, node: ast.AST) -> str:
        """The text of a node."""
        return self.text[slice(*self.span(node))]

    def _quote(self, node: ast.AST) -> str:
        """The text of a node in backticks, shortened for a message."""
        code = " ".join(self.of(node).replace("`", "'").split())
        return f"`{code}`" if len(code) <= LONGEST_QUOTE else f"`{code[: LONGEST_QUOTE - 4]} ...`"

    def say(self, line: int, words: str) -> str:
        """A sentence about a line of this source, which it numbers as in the notebook's cell."""
        return f"Line {self.first_line + line - 1}: {words}."

    def around(self, node: ast.AST) -> Iterator[Any]:
        """Yield the nodes that enclose this one, the nearest first."""
        while node in self.parent:
            node = self.parent[node]
            yield node

    def _functions_around(self, node: ast.AST) -> list[Function]:
        return [outer for outer in self.around(node) if isinstance(outer, Function)]

    def loop_around(self, node: ast.AST) -> ast.For | ast.While | None:
        blocks = (o for o in self.around(node) if isinstance(o, ast.For | ast.While | Function))
        nearest = next(blocks, None)
        return None if isinstance(nearest, Function) else nearest

    def node_at(self, span: list[int]) -> Any:
        """The smallest node that holds this span, which is as `co_positions` gives it."""
        start, end = self.offset(span[0], span[2]), self.offset(span[1], span[3])
        placed = (node for node in self.parent if isinstance(node, ast.expr | ast.stmt))
        holding = [
            node for node in placed if self.span(node)[0] <= start and end <= self.span(node)[1]
        ]
        return min(reversed(holding), key=lambda node: len(self.of(node)))

    @cached_property
    def nodes(self) -> list[Any]:
        """The nodes that can affect the result: later lines first, then outer parts first."""
        found: list[Any] = []
        waiting: list[Any] = [self.tree.body[0]]
        for node in waiting:
            if isinstance(node, NO_EFFECT) or called(node) == "print":
                continue
            found.append(node)
            skipped = [getattr(node, part, None) for part in ("returns", "annotation")]
            skipped += getattr(node, "bases", [])
            waiting += [child for child in ast.iter_child_nodes(node) if child not in skipped]
        return sorted(
            (node for node in found if hasattr(node, "lineno")), key=lambda node: -node.lineno
        )

    @cached_property
    def modules(self) -> set[str]:
        imported = {
            (a.asname or a.name).partition(".")[0] for a in self.parent if isinstance(a, ast.alias)
        }
        in_notebook = {name for name, kind in self.outside.items() if kind == "module"}
        return imported | in_notebook | {"norm", "np", "math"}

    def is_library(self, node: ast.AST) -> bool:
        """Whether this is a module or a name in one, such as `np` or `np.linalg`."""
        while isinstance(node, ast.Attribute):
            node = node.value
        name = getattr(node, "id", None)
        return name in self.modules and name not in self.variables(node)

    @cached_property
    def _by_function(self) -> dict[ast.AST, list[str]]:
        functions = (node for node in self.parent if isinstance(node, Function))
        return {f: [*parameters(f), *(name.id for name in _stored_in(f))] for f in functions}

    def _variables(self, node: ast.AST) -> list[str]:
        """The arguments and local names of the functions around a node."""
        names = (
            name for function in self.functions_around(node) for name in self._by_function[function]
        )
        return [name for name in dict.fromkeys(names) if name not in ("_", "self")][:MOST_VARIABLES]

    def _set_before(self, node: Any) -> list[str]:
        """The variables set by an earlier line, or by a comprehension around the node."""
        around = [outer for outer in self.around(node) if hasattr(outer, "generators")]
        start = self.span(around[-1])[1] if around else self.offset(node.lineno, 0)
        stored = {name for name, place in self._stores if place < start}
        stored.update(self.arguments(node))
        return [name for name in self.variables(node) if name in stored]

    @cached_property
    def _stores(self) -> list[tuple[str, int]]:
        return [(name.id, self.span(name)[0]) for name in _stored_in(self.tree)]

    @cached_property
    def stored_attributes(self) -> list[str]:
        attributes = (node for node in self.nodes if isinstance(node, ast.Attribute))
        return sorted({node.attr for node in attributes if isinstance(node.ctx, ast.Store)})

    def is_read(self, node: ast.AST) -> bool:
        """Whether this is a name that is read, and not that of a library."""
        is_loaded = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        return is_loaded and not self.is_library(node)

    def _arguments(self, node: ast.AST) -> list[str]:
        names = (name for function in self.functions_around(node) for name in parameters(function))
        return [name for name in names if name != "self"]

    def reads(self, name: str) -> bool:
        return name in self._names_read

    @cached_property
    def _names_read(self) -> set[str]:
        names = (node for node in self.parent if isinstance(node, ast.Name))
        return {
            n.id
            for n in names
            if isinstance(n.ctx, ast.Load) or isinstance(self.parent[n], ast.AugAssign)
        }

    @cached_property
    def function(self) -> Function | None:
        """The function that this source defines, unless it is a class."""
        node = self.tree.body[0]
        defined = node.value if isinstance(node, ast.Assign) else node
        return defined if isinstance(defined, Function) else None


def read(answer_code: AnswerCode, edits: dict[str, str] | None = None) -> list[Source]:
    """Parse the sources, perhaps edited, with the answer first. Empty if they are too long."""
    texts = answer_code.sources | (edits or {})
    if len(texts) > MOST_SOURCES or sum(map(len, texts.values())) > LONGEST_SOURCE:
        return []
    return [
        Source(name, text, answer_code.first_lines[name], answer_code.outside)
        for name, text in texts.items()
    ]
