"""Edits that put in a step which was left out."""

import ast
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.edit import (
    Edit,
    Rank,
    Slip,
    loose,
    rewrite,
    telling,
    usual,
    wild,
)
from helpers.checking.diagnosis.edits.numbers import is_quantity
from helpers.checking.diagnosis.program import Source, called, number
from helpers.checking.protocol import NUMPY

# A step's family is its code. X stands for the value, and Y for another variable or typed number.
STEPS = [
    # First, since any other step would also make a new array, and take the credit for it.
    usual(Kind.PYTHON, "X is not copied, so a later change alters it too", "X.copy()"),
    usual(Kind.PYTHON, "X is a list, which does not do arithmetic as an array does", "np.array(X)"),
    usual(Kind.MISSING, "X lacks an absolute value", "np.abs(X)"),
    usual(Kind.MISSING, "X lacks a square root", "np.sqrt(X)"),
    usual(Kind.MISSING, "X should be squared", "X ** 2"),
    usual(Kind.OPERATOR, "X has the wrong sign", "-X"),
    loose(Kind.OPERATOR, "X is upside down", "1 / X"),
    usual(Kind.AXIS, "X should be transposed", "X.T"),
    # Before the sums, which would also remove an axis of length 1, or find a true entry.
    loose(Kind.SHAPE, "X is an array with one entry, where a plain number is needed", "X.item()"),
    loose(Kind.MISSING, "X holds many answers, and all of them have to be true", "np.all(X)"),
    loose(Kind.MISSING, "X holds many answers, and one true one is enough", "np.any(X)"),
    loose(Kind.SHAPE, "X has an axis too many", "np.ravel(X)"),
    loose(Kind.MISSING, "the entries of X should be added up", "np.sum(X)"),
    loose(Kind.MISSING, "the entries of X should be averaged", "np.mean(X)"),
    loose(Kind.MISSING, "the rows of X should be added up", "np.sum(X, axis=0)"),
    loose(Kind.MISSING, "X is not in sorted order", "np.sort(list(X))"),
    loose(Kind.MISSING, "X should be sorted and free of repeats", "np.unique(X)"),
    # The row first, since a column can stand in for one by broadcasting.
    loose(Kind.SHAPE, "X is flat, where a table with one row is needed", "np.reshape(X, (1, -1))"),
    loose(Kind.SHAPE, "X is flat, where a column is needed", "np.reshape(X, (-1, 1))"),
    loose(Kind.SHAPE, "X holds several things, and only the first is wanted", "X[0]"),
    loose(Kind.ROUNDING, "X should be rounded up", "np.ceil(X)"),
    loose(Kind.PYTHON, "X should be a whole number", "int(X)"),
    loose(Kind.OPERATOR, "X picks the opposite of what is needed", "np.logical_not(X)"),
    loose(Kind.MISSING, "X should be centred on its mean", "X - np.mean(X, axis=0)"),
    wild(Kind.MISSING, "X should be divided by its standard deviation", "X / np.std(X, axis=0)"),
    loose(Kind.MISSING, "X should be turned into shares of its total", "X / np.sum(X)"),
    loose(
        Kind.MISSING,
        "X can be zero, and that case needs its own treatment",
        "np.where(X == 0, 1, X)",
    ),
    loose(Kind.MISSING, "X lacks the column of ones", "np.column_stack([np.ones(len(X)), X])"),
    usual(Kind.NUMBER, "X is a percentage where a fraction is needed", "X / 100"),
    usual(Kind.NUMBER, "X is a fraction where a percentage is needed", "X * 100"),
    loose(Kind.MISSING, "X is twice what it should be", "X / 2"),
    loose(Kind.MISSING, "X is half of what it should be", "X * 2"),
    loose(Kind.NUMBER, "X is too small by 1", "X + 1"),
    loose(Kind.NUMBER, "X is too large by 1", "X - 1"),
    loose(Kind.MISSING, "X should be the other share, 1 minus this one", "1 - X"),
    wild(Kind.MISSING, "X lacks a logarithm", "np.log(X)"),
    wild(Kind.MISSING, "only the sign of X should count, and not its size", "np.sign(X)"),
    loose(Kind.MISSING, "X should be divided by the number of values", "X / len(Y)"),
    wild(Kind.MISSING, "X is too small by a factor of the number of rows", "X * len(Y)"),
    wild(Kind.MISSING, "X is a position, and what is needed is the value at that position", "Y[X]"),
    wild(Kind.MISSING, "X should be divided by `Y`", "X / Y"),
    wild(Kind.MISSING, "X lacks a factor with `Y`", "X * Y"),
    wild(Kind.MISSING, "`Y` is never subtracted from X", "X - Y"),
    wild(Kind.MISSING, "X lacks a term with `Y`", "X + Y"),
    wild(Kind.MISSING, "X lacks a power with `Y`", "X ** Y"),
    wild(Kind.MISSING, "X lacks a factor with `Y`", "X * (1 - Y)"),
    wild(Kind.MISSING, "X lacks a divisor with `Y`", "X / (1 - Y)"),
    wild(Kind.MISSING, "X is used whole, where `Y` should pick a part of it", "X[Y]"),
    wild(Kind.MISSING, "X is used whole, where `Y` should pick a part of it", "X[~Y]"),
]
SAME_AS_OUTSIDE = {
    *product([ast.Mult, ast.Div], ["X * Y", "X / Y"]),
    *product([ast.Add, ast.Sub], ["X + Y", "X - Y"]),
}
VALUES = (
    ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute | ast.ListComp | ast.Compare
)


def _is_given_number(source: Source, node: ast.AST) -> bool:
    """Whether this is a number such as a problem gives, unlike the 1 or 2 of a formula."""
    return is_quantity(source, node) and abs(number(node)) not in (0, 0.5, 1, 2, 100)


def _is_a_value(source: Source, node: Any) -> bool:
    """Whether this is an expression to which a step could be applied."""
    outer = source.parent.get(node)
    if not isinstance(node, VALUES) and not _is_given_number(source, node):
        return False
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(outer, ast.Expr):
        return False
    if isinstance(node, ast.Name) and node.id not in source.variables(node):
        return False
    is_shape = "shape" in (getattr(node, "attr", ""), getattr(outer, "attr", ""))
    is_count = is_shape or called(outer) in ("len", "range") or called(node) == "range"
    return not (is_count or getattr(outer, "func", None) is node or source.is_library(node))


def _has_a_test(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Compare) or called(part).startswith(("is", "all", "any"))
        for part in ast.walk(node)
    )


def _filled(form: str, value: str, variable: str = "") -> str:
    return value.join([part.replace("Y", variable) for part in form.split("X")])


def _suits(source: Source, node: ast.AST, form: str) -> bool:
    """Whether a step makes sense here. Elsewhere it could mend the code only by a trick."""
    outer = source.parent[node]
    if number(node) is not None:
        is_factor = bool(re.match(r"X [*/] \D", form))
        fits = is_factor or form in ("X ** 2", "np.sqrt(X)", "1 - X", "X ** Y")
        return fits and isinstance(outer, ast.BinOp)
    # In a product or a sum, another factor or term does the same wherever it stands.
    if (type(getattr(outer, "op", None)), form) in SAME_AS_OUTSIDE:
        return False
    if form.startswith(("np.all", "np.any", "np.logical")):
        return _has_a_test(node) or not isinstance(node, ast.BinOp | ast.Call)
    if "ceil" in form:
        return isinstance(outer, ast.Assign | ast.Return) or called(outer) == "int"
    return form != "-X" or "sort" not in called(outer)


def missing_steps(places: list[tuple[Source, Any]], rank: Rank) -> Iterator[list[Edit]]:
    """Yield, for each step of this rank, the edits that apply it to one value each."""
    values = [place for place in places if _is_a_value(*place)] if rank >= Rank.USUAL else []
    for step in STEPS:
        if step.rank is rank:
            suitable = (place for place in values if _suits(*place, step.family))
            yield [edit for place in suitable for edit in _with_step(*place, step)]


def _with_step(source: Source, node: ast.AST, step: Slip) -> Iterator[Edit]:
    form = step.family
    # Two terms of one sum that are each off by 1 stand for a single missing 2.
    is_term = form in ("X + 1", "X - 1") and isinstance(source.parent[node], ast.BinOp)
    # A family of their own is small enough to be tried in pairs.
    own_family = " argument" * (getattr(node, "id", "") in source.arguments(node))
    code, value = form.replace("np.", f"{NUMPY}."), f"({source.of(node)})"
    for name in _partners(source, node, form) if "Y" in form else [""]:
        family = "" if is_term else form + name + own_family
        slip = Slip(step.rank, step.kind, _filled(step.words, source.quote(node), name), family)
        yield rewrite(source, node, _filled(code, value, name), slip)


def _partners(source: Source, node: ast.AST, form: str) -> list[str]:
    """What Y may stand for: a variable, or a number that the learner has typed elsewhere."""
    if "len" in form:
        return source.arguments(node)
    typed = dict.fromkeys(
        str(abs(number(n))) for n in source.nodes if number(n) and _is_given_number(source, n)
    )
    return [*source.set_before(node), *(typed if "[" not in form else [])]


def scaled_like_its_partner(source: Source, node: ast.Call) -> Iterator[Edit]:
    """Scale the rows that a model is given in the way that the code scales other rows."""
    if called(node) not in ("fit", "predict", "score") or not node.args:
        return
    rows = node.args[0]
    model = source.of(node.func).partition(".")[0]
    is_pipeline = (
        re.search(rf"^\s*{re.escape(model)} = .*ipeline\(", source.text, re.M)
        or "ipeline(" in model
    )
    if not isinstance(rows, ast.Name | ast.Subscript) or is_pipeline:
        return
    raw = source.of(rows)
    steps = [f"{name}({raw})" for name in source.arguments(node) if name == "transform"]
    scalers = (name for name in source.arguments(node) if name in ("scaler", "preprocessor"))
    steps += [f"{name}.transform({raw})" for name in scalers]
    for other in source.nodes:
        if (
            called(other) in ("transform", "fit_transform")
            and other.args
            and isinstance(other.func, ast.Attribute)
        ):
            scaler = source.of(other.func.value)
            fitted = f".fit({source.of(other.args[0])})" if called(other) == "fit_transform" else ""
            steps += [f"{scaler}{fitted}.transform({raw})", f"{scaler}.fit_transform({raw})"]
        elif isinstance(getattr(other, "op", None), ast.Div) and isinstance(
            getattr(other, "left", None), ast.BinOp
        ):
            steps.append(f"({raw} - ({source.of(other.left.right)})) / ({source.of(other.right)})")
    words = (
        f"{source.quote(rows)} is raw in `{called(node)}`. "
        "A model has to learn and be asked in the same units"
    )
    for step in steps:
        yield rewrite(source, rows, step, telling(Kind.MISSING, words))
