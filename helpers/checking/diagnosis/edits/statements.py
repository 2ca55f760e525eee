"""Edits of whole statements: what a loop holds, what is stored, what is returned."""

import ast
from collections.abc import Iterator
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.calls import operand_of
from helpers.checking.diagnosis.edits.edit import (
    Edit,
    Slip,
    before,
    exchange,
    loose,
    rewrite,
    splice,
    telling,
    usual,
)
from helpers.checking.diagnosis.edits.operators import SIGNS, diagonal_slip, on_the_diagonal, swaps
from helpers.checking.diagnosis.program import Source, called


def _block_of(source: Source, node: ast.stmt) -> list[ast.stmt]:
    outer = source.parent[node]
    return next(
        (block for name in ("body", "orelse") if node in (block := getattr(outer, name, []))),
        [node],
    )


def _moved(source: Source, node: ast.stmt, after: ast.stmt, slip: Slip) -> Edit:
    """Put a statement behind another, at that one's depth."""
    lines = source.of(node).split("\n")
    indent = source.text[source.offset(after.lineno, 0) : source.span(after)[0]]
    text = "\n".join(
        indent + (line[node.col_offset :] if row else line) for row, line in enumerate(lines)
    )
    start, stop = source.span(node)
    end = source.span(after)[1]
    if end == stop:
        return splice(source, node, slip, (start, stop, f"pass\n{text}"))
    return splice(source, node, slip, (start, stop, "pass"), (end, end, f"\n{text}"))


def loops(source: Source, node: ast.stmt) -> Iterator[Edit]:
    """Move a statement into or out of a loop or a branch."""
    loop, block, code = source.loop_around(node), _block_of(source, node), source.quote(node)
    if loop and node is block[-1]:
        if isinstance(node, ast.Return):
            words = "the `return` is inside the loop, so the loop ends early"
            yield _moved(source, node, loop, telling(Kind.FLOW, words))
        elif block is loop.body:
            yield _moved(source, node, loop, usual(Kind.FLOW, f"{code} belongs after the loop"))
    position = block.index(node)
    if position and isinstance(above := block[position - 1], ast.For | ast.While | ast.If):
        where = "under the `if` above" if isinstance(above, ast.If) else "inside the loop above"
        yield _moved(source, node, above.body[-1], usual(Kind.FLOW, f"{code} belongs {where}"))
    if (
        isinstance(outer := source.parent[node], ast.If)
        and node is outer.body[-1]
        and len(outer.body) > 1
    ):
        yield _moved(source, node, outer, usual(Kind.FLOW, f"{code} belongs outside the `if`"))
    if loop and block is loop.body and isinstance(node, ast.Assign):
        slip = usual(Kind.FLOW, f"{code} runs in every round, and belongs before the loop")
        moved = before(source, loop, source.of(node))
        yield splice(source, node, slip, moved, (*source.span(node), "pass"))
    if isinstance(node, ast.Assign) and not loop:
        for end, later in enumerate(block):
            if end > position and isinstance(later, ast.For | ast.While):
                yield from _renewed(source, node, block[position + 1 : end], later)


def _renewed(
    source: Source, node: ast.Assign, between: list[ast.stmt], loop: ast.For | ast.While
) -> Iterator[Edit]:
    """Repeat a statement in every round: alone, or with those that build on it."""
    name = source.of(node.targets[0])
    built_on = [
        s for s in between if any(getattr(part, "id", None) == name for part in ast.walk(s))
    ]
    repeats = [(name, source.of(node)), (name, "; ".join(map(source.of, [node, *built_on])))]
    for target, value in zip(
        getattr(node.targets[0], "elts", []), getattr(node.value, "elts", []), strict=False
    ):
        repeats.append((source.of(target), f"{source.of(target)} = {source.of(value)}"))
    for name, code in repeats:
        slip = usual(
            Kind.FLOW, f"`{name}` is set once, before the loop, and should be set in every round"
        )
        yield splice(source, node, slip, before(source, loop.body[0], code))


def best_so_far(source: Source, node: ast.If) -> Iterator[Edit]:
    """Update the value that a search for the best compares with."""
    if not (isinstance(node.test, ast.Compare) and source.loop_around(node)):
        return
    sides = node.test.left, node.test.comparators[0]
    for record, value in (sides, sides[::-1]):
        if isinstance(record, ast.Name):
            slip = telling(Kind.FLOW, f"`{record.id}` is not updated when a better value turns up")
            update = before(source, node.body[0], f"{record.id} = {source.of(value)}")
            yield splice(source, node, slip, update)


def assignments(source: Source, node: ast.AST) -> Iterator[Edit]:
    """Change how an assignment builds on the old value."""
    if isinstance(node, ast.AugAssign) and type(node.op) in SIGNS:
        target, sign, value = source.of(node.target), SIGNS[type(node.op)], source.of(node.value)
        words = (
            f"`{sign}=` changes {source.quote(node.target)} in place, "
            "and so every other name for that array"
        )
        slip = telling(Kind.PYTHON, words, "in place")
        yield rewrite(source, node, f"{target} = {target} {sign} ({value})", slip)
        words = f"`{sign}=` builds on the old value, and should replace it"
        yield rewrite(source, node, f"{target} = {value}", usual(Kind.OPERATOR, words))
        if sign == "+":
            new = f"{target} = {on_the_diagonal(target, value)}"
            yield rewrite(source, node, new, diagonal_slip(source.quote(node)))
        for other, slip in swaps(sign, source.quote(node)):
            yield rewrite(source, node, f"{target} {other}= {value}", slip)
    if not isinstance(node, ast.Assign) or isinstance(node.targets[0], ast.Tuple):
        return
    target, value = source.of(node.targets[0]), source.of(node.value)
    code = source.quote(node.targets[0])
    if source.loop_around(node):
        words = f"each round of the loop overwrites {code}, so only the last round counts"
        slip = telling(Kind.FLOW, words)
        if isinstance(node.targets[0], ast.Name) and (functions := source.functions_around(node)):
            yield from _accumulated(source, node, functions[0], slip)
        yield rewrite(source, node, f"{target} = {target} + ({value})", slip)
        yield rewrite(source, node, f"{target} = max({target}, {value})", slip)
    words = f"{code} should build on its old value, not replace it"
    for sign in "*-":
        slip = loose(Kind.MISSING, words)
        yield rewrite(source, node, f"{target} = {target} {sign} ({value})", slip)


def _accumulated(source: Source, node: ast.Assign, function: Any, slip: Slip) -> Iterator[Edit]:
    """A running total for a name that has no value before the loop."""
    name, value = source.of(node.targets[0]), node.value
    totals = [("0", f"{name} + ({source.of(value)})"), ("True", f"{name} and ({source.of(value)})")]
    if (
        isinstance(value, ast.BinOp)
        and isinstance(value.left, ast.Name)
        and type(value.op) in SIGNS
    ):
        totals.append((value.left.id, f"{name} {SIGNS[type(value.op)]} ({source.of(value.right)})"))
    for first, step in totals if name not in source.arguments(node) else []:
        start = before(source, function.body[0], f"{name} = {first}")
        yield splice(source, node, slip, start, (*source.span(value), step))


def results(source: Source, node: ast.Expr) -> Iterator[Edit]:
    """Return or store a value that is only printed or thrown away."""
    if isinstance(node.value, ast.Constant):
        return
    value, code = source.of(node.value), source.quote(node.value)
    if called(node.value) == "print" and isinstance(node.value, ast.Call):
        words = "`print` only shows the result. Use `return`"
        new = "return " + ", ".join(map(source.of, node.value.args))
        yield rewrite(source, node, new, telling(Kind.FLOW, words, "print"))
        return
    words = f"{code} needs a `return` in front of it"
    if not any(isinstance(later, ast.Return) and later.value for later in _block_of(source, node)):
        yield rewrite(source, node, f"return {value}", telling(Kind.FLOW, words, "return"))
    words = f"the result of {code} is thrown away. Assign it to a name"
    operand = operand_of(source, node.value)
    candidates = [
        operand,
        *(n for n in ast.walk(node.value) if getattr(n, "id", None) in source.variables(node)),
    ]
    for name in dict.fromkeys(n.id for n in candidates if isinstance(n, ast.Name)):
        yield rewrite(source, node, f"{name} = {value}", telling(Kind.PYTHON, words, "thrown away"))


def order(source: Source, node: ast.stmt) -> Iterator[Edit]:
    """Put a statement behind one of the next two, or drop it."""
    if not isinstance(
        node, ast.Assign | ast.AugAssign | ast.Expr | ast.If | ast.Break | ast.Continue
    ):
        return
    block = _block_of(source, node)
    if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Continue):
        slip = usual(Kind.FLOW, f"{source.quote(node.test)} skips a case that counts")
        yield rewrite(source, node, "pass", slip)
    for later in (
        block[block.index(node) + 1 :][:2] if not isinstance(node, ast.Break | ast.Continue) else []
    ):
        if not isinstance(later, ast.Return):
            words = f"{source.quote(node)} should come after {source.quote(later)}"
            yield exchange(source, node, later, usual(Kind.ORDER, words))
    if isinstance(node, ast.Break):
        slip = usual(Kind.FLOW, "`break` ends the loop before it has seen every candidate")
    else:
        slip = loose(Kind.EXTRA, f"{source.quote(node)} spoils a result that is right without it")
    yield rewrite(source, node, "pass", slip)


FINDERS = (results, loops, best_so_far, assignments, order)
