"""Edits of names, attributes and indices."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.calls import REDUCTIONS
from helpers.checking.diagnosis.edits.edit import (
    Edit,
    Rank,
    Slip,
    exchange,
    loose,
    rewrite,
    splice,
    telling,
    usual,
)
from helpers.checking.diagnosis.program import Source
from helpers.checking.protocol import NUMPY

MAKES_A_COLUMN = re.compile(
    r"(,\s*(None|np.newaxis|\[\w+\])\]|(reshape|zeros|ones)\(.*,\s*1\)+|keepdims=True\))$"
)
ATTRIBUTES = [("scale_", "var_", "mean_"), ("coef_", "intercept_")]


def other_variable(source: Source, node: Any) -> Iterator[Edit]:
    """Read another variable in place of this one."""
    if not source.is_read(node) or node.id == "self":
        return
    local, outer = source.variables(node), source.parent[node]
    is_called = getattr(outer, "func", None) is node
    if node.id not in local and (is_called or source.outside.get(node.id) == "callable"):
        return
    if isinstance(outer, ast.Compare) and isinstance(
        getattr(outer.comparators[0], "value", None), str
    ):
        return  # Comparing something else with a word would only switch a faulty branch off.
    if (
        isinstance(outer, ast.Subscript)
        and isinstance(outer.ctx, ast.Store)
        and outer.value is node
    ):
        return  # Likewise, storing into another array would only switch a faulty step off.
    for other in local if source.loop_around(node) else source.set_before(node):
        if other == node.id:
            continue
        family, unread = f"{node.id} for {other}", not source.reads(other)
        if node.id in local:
            words = f"`{node.id}` is the wrong variable" + f", and `{other}` is never used" * unread
            rank = Rank.TELLING if unread else Rank.USUAL
            slip = Slip(rank, Kind.VARIABLE, _within(source, node, words), family)
        elif node.id in source.outside:
            words = (
                f"`{node.id}` comes from elsewhere in the notebook, "
                "and not from your function's arguments"
            )
            slip = telling(Kind.VARIABLE, words, family)
        else:
            slip = telling(
                Kind.VARIABLE, f"`{node.id}` is not the name that you gave that value", family
            )
        yield splice(source, node, slip, (*source.span(node), other))
    if isinstance(getattr(outer, "op", None), ast.Div):
        for name in source.arguments(node)[:2]:
            words = _within(
                source, node, f"`{node.id}` is the wrong divisor. Divide by the number of rows"
            )
            yield rewrite(source, node, f"len({name})", usual(Kind.VARIABLE, words))


def value_at_hand(source: Source, node: ast.Call | ast.Subscript) -> Iterator[Edit]:
    """Put one of the learner's variables in the place of a call or a selection."""
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return
    inside = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    for name in sorted(set(source.set_before(node)) - inside - set(source.arguments(node))):
        words = (
            f"{source.quote(node)} is the wrong value here. "
            "The right one is already in one of your variables"
        )
        rank = Rank.LOOSE if source.reads(name) else Rank.TELLING
        slip = Slip(rank, Kind.VARIABLE, words, f"{source.of(node)} for {name}")
        yield rewrite(source, node, name, slip)


def _within(source: Source, node: Any, words: str) -> str:
    """Add the expression around a name to `words`, if the line holds that name twice."""
    twins = [n for n in source.nodes if getattr(n, "id", "") == node.id and n.lineno == node.lineno]
    outer = next(
        (o for o in source.around(node) if isinstance(o, ast.BinOp | ast.Call | ast.Subscript)),
        None,
    )
    if outer and len(twins) > 1:
        return words.replace("` is", f"` in {source.quote(outer)} is", 1)
    return words


def exchanged_variables(
    source: Source, node: ast.Assign | ast.Return | ast.FunctionDef
) -> Iterator[Edit]:
    uses = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    reads = [use for use in uses if source.is_read(use) and use.id in source.variables(use)]
    names = sorted({name.id for name in reads})
    if isinstance(node, ast.FunctionDef):
        names = [argument.arg for argument in node.args.args if argument.arg in names]
    for pair in combinations(names, 2):
        splices = [(*source.span(n), pair[n.id == pair[0]]) for n in reads if n.id in pair]
        slip = usual(Kind.VARIABLE, f"`{pair[0]}` and `{pair[1]}` are exchanged")
        yield splice(source, node, slip, *splices)


def other_constant(source: Source, node: ast.Constant) -> Iterator[Edit]:
    """Negate a truth value, or replace a typed word by an argument."""
    if isinstance(node.value, bool):
        slip = usual(Kind.FLOW, f"`{node.value}` is the wrong way round", "truth")
        yield rewrite(source, node, str(not node.value), slip)
    if isinstance(node.value, str) and not isinstance(source.parent[node], ast.Expr):
        for name in source.arguments(node):
            words = f"{source.quote(node)} is typed in, and should follow from `{name}`"
            slip = usual(Kind.VARIABLE, words, f"{node.value} for {name}")
            yield rewrite(source, node, name, slip)


def packaging(source: Source, node: Any) -> Iterator[Edit]:
    """Unwrap an argument from brackets or quotes, or make an object of a bare class."""
    if isinstance(node, ast.List) and len(node.elts) == 1:
        name = getattr(node.elts[0], "id", getattr(node.elts[0], "value", None))
        if name in source.arguments(node):
            words = (
                f"{source.quote(node)} makes a new list, "
                f"where the argument `{name}` itself is needed"
            )
            yield rewrite(source, node, name, usual(Kind.SHAPE, words, "wrapped"))
    is_class = (
        source.is_read(node) and node.id[0].isupper() and source.outside.get(node.id) == "callable"
    )
    if is_class and getattr(source.parent[node], "func", None) is not node:
        words = f"`{node.id}` is the class itself. Add brackets to make an object"
        yield rewrite(source, node, f"{node.id}()", telling(Kind.PYTHON, words, "class"))


def indices(source: Source, node: ast.AST) -> Iterator[Edit]:
    """Exchange the entries of a tuple or a list, or change what an index picks."""
    if isinstance(node, ast.Tuple | ast.List) and 1 < len(node.elts) < 5:
        sliced = any(isinstance(part, ast.Slice | ast.Starred) for part in node.elts)
        for first, second in combinations(node.elts, 2):
            if sliced:
                words = f"{source.quote(source.parent[node])} mixes up rows and columns"
                yield exchange(source, first, second, usual(Kind.AXIS, words, "rows"), bare=True)
            else:
                words = f"{source.quote(first)} and {source.quote(second)} are in the wrong order"
                yield exchange(source, first, second, usual(Kind.ORDER, words))
    if not isinstance(node, ast.Subscript) or source.is_library(node.value):
        return
    whole, index, code = source.of(node.value), source.of(node.slice), source.quote(node)
    if isinstance(node.ctx, ast.Load):
        words = f"{code} takes only a part of {source.quote(node.value)}, and should take all of it"
        yield rewrite(source, node, whole, usual(Kind.EXTRA, words, f"part {index}"))
        words = f"{code} looks a value up, where {source.quote(node.slice)} itself is needed"
        if isinstance(node.slice, ast.Name | ast.Call):
            yield rewrite(source, node, index, loose(Kind.EXTRA, words))
    if isinstance(node.slice, ast.Name) and node.slice.id in source.arguments(node):
        slip = telling(Kind.OPERATOR, f"{code} picks the values that should be left out")
        yield rewrite(source, node.slice, f"~{index}", slip)
    if not isinstance(node.slice, ast.Tuple):
        slip = usual(Kind.AXIS, f"{code} picks a row, and should pick a column", "row for column")
        yield splice(source, node, slip, (*source.span(node.slice), f":, {index}"))


def column(source: Source, node: ast.Call | ast.Subscript) -> Iterator[Edit]:
    """Flatten what was made into a column."""
    if MAKES_A_COLUMN.search(source.of(node)):
        words = (
            f"{source.quote(node)} is a column, and should be flat. "
            "With a flat array, a column broadcasts to a table"
        )
        slip = telling(Kind.SHAPE, words, "column")
        yield rewrite(source, node, f"{NUMPY}.ravel({source.of(node)})", slip)


def repeated_row(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    if not (isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List)):
        return
    if len(rows := node.left.elts) == 1 and not isinstance(rows[0], ast.Constant):
        words = (
            f"{source.quote(node)} repeats one and the same row, "
            "so a change to one row changes them all"
        )
        new = f"[{source.of(rows[0])} for _ in range({source.of(node.right)})]"
        yield rewrite(source, node, new, telling(Kind.PYTHON, words))


def attributes(source: Source, node: ast.Attribute) -> Iterator[Edit]:
    if not isinstance(node.ctx, ast.Load):
        return
    owner, code = source.of(node.value), source.quote(node)
    if node.attr == "T":
        slip = usual(Kind.AXIS, f"{code} should not be transposed", "T")
        yield rewrite(source, node, owner, slip)
    if node.attr == "size":
        words = f"{code} counts every entry of the table, and not its rows"
        yield rewrite(source, node, f"len({owner})", usual(Kind.AXIS, words, "size"))
    if node.attr in REDUCTIONS and getattr(source.parent[node], "func", None) is not node:
        words = f"{code} is the method itself. Add brackets to call it"
        for axis in ("", "axis=0"):
            slip = telling(Kind.PYTHON, words, f"call {axis}")
            yield rewrite(source, node, f"{source.of(node)}({axis})", slip)
    for group in [source.stored_attributes] if owner == "self" else ATTRIBUTES:
        for other in group if node.attr in group or owner == "self" else []:
            slip = usual(
                Kind.VARIABLE, f"{code} is the wrong attribute", f"{node.attr} for {other}"
            )
            yield rewrite(source, node, f"{owner}.{other}", slip)


FINDERS = (
    repeated_row,
    attributes,
    packaging,
    indices,
    value_at_hand,
    other_variable,
    exchanged_variables,
    other_constant,
)
