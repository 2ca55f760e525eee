"""Edits of names, numbers and indices."""

import ast
import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.calls import REDUCTIONS, axis_of
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip, exchange, rewrite, splice
from helpers.checking.diagnosis.program import Source, called

OFTEN_ROUNDED = (math.sqrt(2), math.sqrt(0.5), math.pi, math.e, 1 / 3, 2 / 3, math.log(2), math.log(10))
SMALL = 0.02
ATTRIBUTES = [("scale_", "var_", "mean_"), ("coef_", "intercept_")]


def _is_read(source: Source, node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and not source.is_library(node)


def other_variable(source: Source, node: Any) -> Iterator[Edit]:
    if not _is_read(source, node) or node.id == "self":
        return
    local, is_called = source.variables(node), getattr(source.parent[node], "func", None) is node
    if node.id not in local and (is_called or source.outside.get(node.id) == "callable"):
        return
    outer = source.parent[node]
    if isinstance(outer, ast.Compare) and isinstance(getattr(outer.comparators[0], "value", None), str):
        return  # Comparing something else with a word would only switch a faulty branch off.
    if isinstance(outer, ast.Subscript) and isinstance(outer.ctx, ast.Store) and outer.value is node:
        return  # Likewise, storing into another array would only switch a faulty step off.
    for other in local:
        if other == node.id:
            continue
        family, unread = f"{node.id} for {other}", not source.reads(other)
        if node.id in local:
            words = f"`{node.id}` is the wrong variable" + f", and `{other}` is never used" * unread
            slip = Slip(Rank.TELLING if unread else Rank.USUAL, Kind.VARIABLE, _within(source, node, words), family)
        elif node.id in source.outside:
            words = f"`{node.id}` comes from elsewhere in the notebook, and is not one of your function's own values"
            slip = Slip(Rank.TELLING, Kind.VARIABLE, words, family)
        else:
            slip = Slip(Rank.TELLING, Kind.VARIABLE, f"`{node.id}` is not the name that you gave that value", family)
        yield splice(source, node, slip, (*source.span(node), other))
    if isinstance(getattr(source.parent[node], "op", None), ast.Div):
        for name in source.arguments(node)[:2]:
            words = _within(source, node, f"`{node.id}` is the wrong divisor: the number of rows is needed")
            yield rewrite(source, node, f"len({name})", Slip(Rank.USUAL, Kind.VARIABLE, words))


def _within(source: Source, node: Any, words: str) -> str:
    """Say which one is meant, if the line holds the name twice."""
    twins = [n for n in source.nodes if isinstance(n, ast.Name) and (n.id, n.lineno) == (node.id, node.lineno)]
    outer = next((o for o in source.around(node) if isinstance(o, ast.BinOp | ast.Call | ast.Subscript)), None)
    return words.replace("` is", f"` in {source.quote(outer)} is", 1) if outer and len(twins) > 1 else words


def exchanged_variables(source: Source, node: Any) -> Iterator[Edit]:
    if not isinstance(node, ast.Assign | ast.Return | ast.FunctionDef):
        return
    reads = [
        n for n in ast.walk(node) if isinstance(n, ast.Name) and _is_read(source, n) and n.id in source.variables(n)
    ]
    names = sorted({name.id for name in reads})
    if isinstance(node, ast.FunctionDef):
        names = [argument.arg for argument in node.args.args if argument.arg in names]
    for pair in combinations(names, 2):
        splices = [(*source.span(n), pair[n.id == pair[0]]) for n in reads if n.id in pair]
        slip = Slip(Rank.USUAL, Kind.VARIABLE, f"`{pair[0]}` and `{pair[1]}` have each other's roles")
        yield splice(source, node, slip, *splices)


def overwritten_variable(source: Source, node: Any) -> Iterator[Edit]:
    """A name that was given a new value, where later lines need the old one."""
    if not isinstance(node, ast.Assign | ast.AugAssign):
        return
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    start, end = source.span(node)
    names = [n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]
    # Storing into a part of an array leaves the name as it was.
    for name in [n.id for n in names if isinstance(n.ctx, ast.Store)]:
        later = [n for n in source.nodes if _is_read(source, n) and n.id == name and source.span(n)[0] > end]
        earlier = (n for n in source.nodes if getattr(n, "id", None) == name and source.span(n)[0] < start)
        if name not in source.arguments(node) and not any(earlier):
            continue
        words = f"`{name}` no longer holds the values that you need: {source.quote(node)} has replaced them"
        for use in later:
            keep = (start, start, f"_old_ = 1 * {name}; ")
            slip = Slip(Rank.TELLING, Kind.VARIABLE, words, f"old {name} {start}")
            yield splice(source, use, slip, keep, (*source.span(use), "_old_"))


def _number(node: ast.AST) -> Any:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return None if (size := _number(node.operand)) is None else -size
    return node.value if isinstance(node, ast.Constant) and type(node.value) in (int, float) else None


def other_number(source: Source, node: Any) -> Iterator[Edit]:
    value, outer = _number(node), source.parent.get(node)
    if value is None or outer is None or _number(outer) is not None or abs(value) > 1e300:
        return
    call = source.parent[outer] if isinstance(outer, ast.keyword) else outer
    if called(call) in REDUCTIONS and axis_of(source, call) in (node, outer):
        return
    code, context = source.quote(node), source.quote(outer) if isinstance(outer, ast.expr | ast.keyword) else ""
    the = f"the {code} in {context}" if context else f"the {code}"

    def becomes(new: Any, rank: Rank, words: str, kind: Kind = Kind.NUMBER, family: str = "") -> Iterator[Edit]:
        if new != value:
            yield rewrite(source, node, str(new), Slip(rank, kind, words, family or f"{value} for {new}"))

    if (
        isinstance(outer, ast.Subscript)
        or isinstance(source.parent[outer], ast.Subscript)
        and isinstance(outer, ast.Tuple | ast.Slice)
    ):
        shape = getattr(getattr(outer, "value", None), "attr", "") == "shape"
        words = f"{context} counts the {'columns' if value else 'rows'}" if shape else f"{the} picks the wrong position"
        for index in dict.fromkeys((0, 1, -1, value + 1, value - 1)):
            yield from becomes(
                index,
                Rank.USUAL,
                words + ", which is the wrong one of the two" * shape,
                Kind.AXIS if shape else Kind.NUMBER,
            )
        return
    for exact in OFTEN_ROUNDED:
        if math.isclose(value, exact, rel_tol=SMALL):
            yield from becomes(exact, Rank.TELLING, f"{code} is rounded too far. Let Python compute it", Kind.ROUNDING)
    for name in source.arguments(node):
        rank = Rank.LOOSE if source.reads(name) else Rank.TELLING
        yield from becomes(name, rank, f"{the} is typed in, and has to follow from the arguments", Kind.VARIABLE)
        yield from becomes(f"len({name})", Rank.LOOSE, f"{the} is typed in, and has to follow the number of rows")
        yield from becomes(
            f"{name}.shape[1]", Rank.LOOSE, f"{the} is typed in, and has to follow the number of features"
        )
    if 0 < abs(value) < SMALL:
        yield from becomes(value * 1e-7, Rank.TELLING, f"{the} is too coarse", Kind.ROUNDING, "coarse")
        yield from becomes(
            1e-10, Rank.USUAL, f"{the} is too {'coarse' if value > 1e-10 else 'fine for floats'}", Kind.ROUNDING
        )
    if isinstance(outer, ast.Assign) or value == 0:
        for start in ("float('inf')", "-float('inf')"):
            yield from becomes(start, Rank.USUAL, f"{the} is a starting value that a real one may never beat")
    if abs(value) > 1:
        yield from becomes(
            value / 100, Rank.USUAL, f"{the} is a percentage where a fraction is needed", family="percent"
        )
    elif isinstance(value, float):
        yield from becomes(
            value * 100, Rank.USUAL, f"{the} is a fraction where a percentage is needed", family="fraction"
        )
    if value and not isinstance(getattr(outer, "op", None), ast.Pow):
        small, large = ("small", "large") if value > 0 else ("near to 0", "far from 0")
        for factor in (4, 10, 100, 10**6):
            yield from becomes(value * factor, Rank.LOOSE, f"{the} is too {small}", family=f"times {factor}")
        yield from becomes(
            value / 10 if value % 10 else value // 10, Rank.LOOSE, f"{the} is too {large}", family="tenth"
        )
    near = (value + 1, value - 1, -value, 0, 1, 2, 0.5, value * 2, value / 2)
    for new in dict.fromkeys(near):
        words = f"{the} is the wrong number"
        # The number may be one that the exercise gave, and the slip a term or a factor beside it.
        if value > 3 and isinstance(getattr(outer, "op", None), ast.Add | ast.Sub) and abs(new - value) == 1:
            words = f"{context} is off by one"
        elif value > 3 and isinstance(getattr(outer, "op", None), ast.Mult | ast.Div) and new / value in (2, 0.5):
            words = f"{context} is off by a factor of 2"
        yield from becomes(new, Rank.LOOSE if value > 3 else Rank.USUAL, words)
    for new in (3, 5, 15, 25, 50, 75, 100, 0.25, 0.75, -1, -10, 10):
        yield from becomes(new, Rank.WILD, f"{the} is the wrong number")


def other_constant(source: Source, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield rewrite(
            source,
            node,
            str(not node.value),
            Slip(Rank.USUAL, Kind.FLOW, f"`{node.value}` is the wrong way round", "truth"),
        )
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and not isinstance(source.parent[node], ast.Expr):
        for name in source.arguments(node):
            words = f"{source.quote(node)} is typed in, and has to follow from the arguments"
            yield rewrite(source, node, name, Slip(Rank.USUAL, Kind.VARIABLE, words, f"{node.value} for {name}"))


def packaging(source: Source, node: Any) -> Iterator[Edit]:
    """An argument in brackets or quotes of its own, and a class without the brackets that make an object."""
    if isinstance(node, ast.List) and len(node.elts) == 1:
        name = getattr(node.elts[0], "id", getattr(node.elts[0], "value", None))
        if name in source.arguments(node):
            words = f"{source.quote(node)} makes a new list, where the argument `{name}` itself is needed"
            yield rewrite(source, node, name, Slip(Rank.USUAL, Kind.SHAPE, words, "wrapped"))
    is_class = _is_read(source, node) and node.id[0].isupper() and source.outside.get(node.id) == "callable"
    if is_class and getattr(source.parent[node], "func", None) is not node:
        words = f"`{node.id}` is the class itself. It needs brackets to make an object"
        yield rewrite(source, node, f"{node.id}()", Slip(Rank.TELLING, Kind.PYTHON, words, "class"))


def indices(source: Source, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.Tuple | ast.List) and 1 < len(node.elts) < 5:
        sliced = any(isinstance(part, ast.Slice | ast.Starred) for part in node.elts)
        for first, second in combinations(node.elts, 2):
            slip = Slip(
                Rank.USUAL, Kind.ORDER, f"{source.quote(first)} and {source.quote(second)} are in the wrong order"
            )
            if sliced:
                slip = Slip(
                    Rank.USUAL, Kind.AXIS, f"{source.quote(source.parent[node])} mixes up rows and columns", "rows"
                )
            texts = ((*source.span(first), source.of(second)), (*source.span(second), source.of(first)))
            yield splice(source, node, slip, *texts) if sliced else exchange(source, first, second, slip)
    if not isinstance(node, ast.Subscript) or source.is_library(node.value):
        return
    whole, index, code = source.of(node.value), source.of(node.slice), source.quote(node)
    if isinstance(node.ctx, ast.Load):
        words = f"{code} takes only a part of {source.quote(node.value)}, where all of it is needed"
        yield rewrite(source, node, whole, Slip(Rank.USUAL, Kind.EXTRA, words, f"part {index}"))
        words = f"{code} looks a value up, where {source.quote(node.slice)} itself is needed"
        if isinstance(node.slice, ast.Name | ast.Call):
            yield rewrite(source, node, index, Slip(Rank.LOOSE, Kind.EXTRA, words))
    if isinstance(node.slice, ast.Name) and node.slice.id in source.arguments(node):
        slip = Slip(
            Rank.TELLING, Kind.OPERATOR, f"{code} picks the values that should be left out, and leaves the others"
        )
        yield rewrite(source, node.slice, f"~{index}", slip)
    if not isinstance(node.slice, ast.Tuple):
        slip = Slip(Rank.USUAL, Kind.AXIS, f"{code} picks a row, where a column is needed", "row for column")
        yield splice(source, node, slip, (*source.span(node.slice), f":, {index}"))


def repeated_row(source: Source, node: ast.AST) -> Iterator[Edit]:
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List)):
        return
    if len(rows := node.left.elts) == 1 and not isinstance(rows[0], ast.Constant):
        words = f"{source.quote(node)} repeats one and the same row, so a change to one row changes them all"
        new = f"[{source.of(rows[0])} for _ in range({source.of(node.right)})]"
        yield rewrite(source, node, new, Slip(Rank.TELLING, Kind.PYTHON, words))


def attributes(source: Source, node: ast.AST) -> Iterator[Edit]:
    if not isinstance(node, ast.Attribute) or not isinstance(node.ctx, ast.Load):
        return
    owner, code = source.of(node.value), source.quote(node)
    if node.attr == "T":
        yield rewrite(source, node, owner, Slip(Rank.USUAL, Kind.AXIS, f"{code} should not be transposed", "T"))
    if node.attr == "size":
        words = f"{code} counts every entry of the table, and not its rows"
        yield rewrite(source, node, f"len({owner})", Slip(Rank.USUAL, Kind.AXIS, words, "size"))
    if node.attr in REDUCTIONS and getattr(source.parent[node], "func", None) is not node:
        words = f"{code} is the method itself. It needs brackets to be called"
        for axis in ("", "axis=0"):
            yield rewrite(
                source, node, f"{source.of(node)}({axis})", Slip(Rank.TELLING, Kind.PYTHON, words, f"call {axis}")
            )
    stored = {n.attr for n in source.nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    for group in [*ATTRIBUTES, sorted(stored)] if owner == "self" or node.attr.endswith("_") else []:
        for other in group if node.attr in group or owner == "self" and stored >= set(group) else []:
            slip = Slip(Rank.USUAL, Kind.VARIABLE, f"{code} is the wrong attribute", f"{node.attr} for {other}")
            yield rewrite(source, node, f"{owner}.{other}", slip)


FINDERS = (
    overwritten_variable,
    repeated_row,
    attributes,
    packaging,
    indices,
    other_variable,
    exchanged_variables,
    other_number,
    other_constant,
)
