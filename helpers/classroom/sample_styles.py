"""Rewrite an answer as another student might have written it: in other steps, with other names."""

import ast
import random
from typing import Any

NAMES = """
    value values part piece step term tmp temp res result out output ans first second third top
    bottom num den numer denom diff delta gap dist total amount size ratio frac share level base
    inner outer left right mid work arr vec data_ item entry current new old raw final u v w q r s t
""".split()  # noqa: SIM905
# What these hold is worked out later, more than once or not at all.
DEFERRED = ast.Lambda | ast.IfExp | ast.BoolOp | ast.JoinedStr
DEFERRED |= ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
FEWEST_STEPS, MOST_STEPS = 2, 4


def in_own_style(code: str, rng: random.Random) -> str:
    """The same functions with other local names, further named steps, and no comments."""
    tree = ast.parse(code)
    taken = {getattr(node, "id", None) or getattr(node, "arg", None) for node in ast.walk(tree)}
    unused = rng.sample(free := [name for name in NAMES if name not in taken], len(free))
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        for _ in range(rng.randint(FEWEST_STEPS, MOST_STEPS)):
            _name_a_step(function, unused.pop(), rng)
        _rename(function, unused, rng)
    return ast.unparse(ast.fix_missing_locations(tree))


def _name_a_step(function: ast.FunctionDef, name: str, rng: random.Random) -> None:
    """Work out a part of one statement on a line of its own."""
    lines = filter(_may_be_split, function.body)
    if parts := [(line, part) for line in lines for part in _parts_of(line)]:
        line, part = rng.choice(parts)
        _Replace(part, ast.Name(name, ast.Load())).visit(line)
        step = ast.Assign([ast.Name(name, ast.Store())], part)
        function.body.insert(function.body.index(line), step)


def _may_be_split(line: ast.stmt) -> bool:
    """Whether the parts of a statement may run in any order, which they may not around a `fit`."""
    fits = any(getattr(node, "attr", "").startswith("fit") for node in ast.walk(line))
    return isinstance(line, ast.Assign | ast.AugAssign | ast.Return) and not fits


def _parts_of(line: Any) -> list[ast.expr]:
    """The operations and calls of a statement, apart from a value that has a name already."""
    found, waiting = [], [line.value] if line.value else []
    has_a_name = isinstance(line, ast.Assign) and isinstance(line.targets[0], ast.Name)
    for node in waiting:
        if isinstance(node, ast.BinOp | ast.Call) and not (has_a_name and node is line.value):
            found.append(node)
        if not isinstance(node, DEFERRED):
            waiting += ast.iter_child_nodes(node)
    return [*found]


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> Any:
        return self._new if node is self._old else self.generic_visit(node)


def _rename(function: ast.FunctionDef, unused: list[str], rng: random.Random) -> None:
    """Give about half of the local variables other names."""
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    stored -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    shared = (node for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
    stored -= {name for node in shared for name in node.names}
    new = {old: unused.pop() for old in sorted(stored) if unused[MOST_STEPS:] and rng.random() < 0.5}
    for name in names:
        name.id = new.get(name.id, name.id)
