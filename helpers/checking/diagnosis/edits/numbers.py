"""Edits of the numbers in the code: other values, percentages, and the bounds of loops."""

import ast
from collections.abc import Iterator
from math import e, isclose, log, pi, sqrt
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.calls import REDUCTIONS, axis_of
from helpers.checking.diagnosis.edits.edit import (
    Edit,
    Rank,
    Slip,
    before,
    rewrite,
    splice,
    telling,
    usual,
)
from helpers.checking.diagnosis.program import Source, called, defaults, number

OFTEN_ROUNDED = (sqrt(2), sqrt(0.5), pi, e, 1 / 3, 2 / 3, log(2), log(10))
SMALL = 0.02


def is_quantity(source: Source, node: ast.AST) -> bool:
    """Whether this is a typed number, with its sign, that is neither an axis nor a position."""
    outer = source.parent[node]
    if number(node) is None or number(outer) is not None or _is_position(source, node):
        return False
    call = source.parent[outer] if isinstance(outer, ast.keyword) else outer
    return not (called(call) in REDUCTIONS and axis_of(source, call) in (node, outer))


def _is_position(source: Source, node: ast.AST) -> bool:
    outer = source.parent[node]
    whole = source.parent[outer] if isinstance(outer, ast.Tuple | ast.Slice) else outer
    return isinstance(whole, ast.Subscript)


def _named(source: Source, node: ast.AST) -> str:
    """A number with the expression around it, as in "the `2` in `x ** 2`"."""
    outer = source.parent[node]
    place = "" if isinstance(outer, ast.arguments) else f" in {source.quote(outer)}"
    return f"the {source.quote(node)}{place}"


def wrong_number(source: Source, node: ast.AST, new: float) -> str:
    """What to say of a number if `new` mends it. The slip may be a term or a factor beside it."""
    outer, value = source.parent[node], number(node)
    operation = getattr(outer, "op", None)
    ratio = max(new / value, value / new) if new and value else 0
    if isinstance(operation, ast.Pow) and getattr(outer, "right", None) is node:
        return f"the power {source.quote(node)} in {source.quote(outer)} is wrong"
    if isinstance(operation, ast.Mult | ast.Div):
        if isclose(ratio, 100):
            return (
                f"{source.quote(outer)} is off by a factor of 100: "
                "a percentage and a fraction are mixed up"
            )
        return f"{source.quote(outer)} is off by a constant factor: a number is wrong or missing"
    if isclose(ratio, 100):
        given, needed = (
            ("percentage", "fraction") if abs(new) < abs(value) else ("fraction", "percentage")
        )
        return f"{_named(source, node)} is a {given}, where a {needed} is needed"
    if isinstance(operation, ast.Add | ast.Sub):
        amount = "one" if abs(new - value) == 1 else "a constant: a number is wrong or missing"
        return f"{source.quote(outer)} is off by {amount}"
    return f"{_named(source, node)} is the wrong number"


def other_position(source: Source, node: Any) -> Iterator[Edit]:
    """Change a typed index."""
    if (value := number(node)) is None or not _is_position(source, node):
        return
    whole = next(outer for outer in source.around(node) if isinstance(outer, ast.Subscript))
    code = source.quote(whole)
    kind, words = Kind.NUMBER, f"the {source.quote(node)} in {code} is the wrong position"
    if getattr(whole.value, "attr", "") == "shape":
        counted, needed = ("columns", "rows") if value else ("rows", "columns")
        kind, words = (Kind.AXIS, f"{code} counts the {counted}, and should count the {needed}")
    for new in sorted({0, 1, -1, value + 1, value - 1} - {value}):
        yield rewrite(source, node, str(new), usual(kind, words, f"{value} for {new}"))


def other_number(source: Source, node: Any) -> Iterator[Edit]:
    """Replace a typed number by a likely other one, or by an argument."""
    if not is_quantity(source, node) or abs(value := number(node)) > 1e300:
        return
    outer, the = source.parent[node], _named(source, node)

    def becomes(
        new: Any, rank: Rank, words: str, kind: Kind = Kind.NUMBER, family: str = ""
    ) -> Edit:
        return rewrite(
            source, node, str(new), Slip(rank, kind, words, family or f"{value} for {new}")
        )

    for exact in OFTEN_ROUNDED:
        if value != exact and isclose(value, exact, rel_tol=SMALL):
            words = f"{the} is rounded too far. Let Python compute it"
            yield becomes(exact, Rank.TELLING, words, Kind.ROUNDING)
    if 0 < abs(value) < SMALL:
        yield becomes(value * 1e-7, Rank.TELLING, f"{the} is too coarse", Kind.ROUNDING, "coarse")
        words = f"{the} is too {'coarse' if value > 1e-10 else 'fine'}"
        yield becomes(1e-10, Rank.USUAL, words, Kind.ROUNDING)
    if isinstance(outer, ast.Assign) or value == 0:
        for start in ("float('inf')", "-float('inf')"):
            words = f"{the} is a starting value that a real one may never beat"
            yield becomes(start, Rank.USUAL, words)
    for new in [value / 100] if value > 4 else [value * 100] if 0 < value < 1 else []:
        yield becomes(
            new, Rank.USUAL, wrong_number(source, node, new), family=f"percent {value > 1}"
        )
    if value and not isinstance(getattr(outer, "op", None), ast.Pow):
        small, large = ("small", "large") if value > 0 else ("near to 0", "far from 0")
        for factor in (4, 100, 10**6):
            yield becomes(
                value * factor, Rank.LOOSE, f"{the} is too {small}", family=f"times {factor}"
            )
        tenth = value / 10 if value % 10 else value // 10
        yield becomes(tenth, Rank.LOOSE, f"{the} is too {large}", family="tenth")
    for name in source.arguments(node):
        rank = Rank.LOOSE if source.reads(name) else Rank.TELLING
        should = f"{the} is typed in, and should"
        words = f"{should} follow from `{name}`"
        yield becomes(name, rank, words, Kind.VARIABLE)
        words = f"{should} be the number of rows"
        yield becomes(f"len({name})", Rank.LOOSE, words)
        words = f"{should} be the number of features"
        yield becomes(f"{name}.shape[1]", Rank.LOOSE, words)
    neighbours = {value + 1, value - 1} if isinstance(value, int) else set()
    for new in sorted({*neighbours, -value, 0, 1, 2, 0.5, value * 2, value / 2} - {value}):
        words = wrong_number(source, node, new) if new != -value else f"{the} has the wrong sign"
        is_likely = abs(value) <= 3 or words.endswith("by one")
        yield becomes(new, Rank.USUAL if is_likely else Rank.LOOSE, words)


def defaults_as_fractions(source: Source, node: ast.FunctionDef) -> Iterator[Edit]:
    fractions = {name: value for name, value in defaults(node) if 0 < (number(value) or 0) < 1}
    if fractions:
        convert = before(
            source, node.body[0], "; ".join(f"{name} = {name} / 100" for name in fractions)
        )
        restored = [(*source.span(value), str(100 * number(value))) for value in fractions.values()]
        slip = telling(
            Kind.NUMBER, "the defaults are fractions, but the exercise passes percentages"
        )
        yield splice(source, node, slip, convert, *restored)
        yield splice(source, node, slip, *restored)


def bounds(source: Source, node: Any) -> Iterator[Edit]:
    """Move either end of a `range` or a slice."""
    if called(node) in ("range", "arange") and 0 < len(node.args) < 3:
        start, stop = (None, *node.args)[-2:]
        form = f"{source.of(node.func)}({{}}, {{}})"
    elif (
        isinstance(node, ast.Subscript)
        and isinstance(node.slice, ast.Slice)
        and not node.slice.step
    ):
        start, stop = node.slice.lower, node.slice.upper
        form = f"({source.of(node.value)})[{{}} : {{}} or None]"
    else:
        return
    first, last = f"({source.of(start)})" if start else "0", f"({source.of(stop)})" if stop else "0"
    moves = [
        (f"{first} + 1", last, "starts one too early"),
        (first, f"{last} - 1", "goes one too far"),
    ]
    if stop:
        moves.append((first, f"{last} + 1", "stops one short, and leaves out the last"))
    if start:
        moves.append((f"{first} - 1", last, "starts one too late, and leaves out the first"))
        moves.append(("0", last, f"leaves out everything before {source.quote(start)}"))
    if start and stop:
        moves.append((f"{first} + 1", f"{last} + 1", "lies one position too early"))
        moves.append((f"{first} - 1", f"{last} - 1", "lies one position too late"))
    for new_start, new_stop, words in moves:
        slip = telling(Kind.NUMBER, f"{source.quote(node)} {words}", words)
        yield splice(source, node, slip, (*source.span(node), form.format(new_start, new_stop)))


FINDERS = (defaults_as_fractions, other_position, other_number)
