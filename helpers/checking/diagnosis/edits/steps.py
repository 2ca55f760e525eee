"""Edits that put in a step which was left out."""

import ast
from collections.abc import Iterator
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip, rewrite
from helpers.checking.diagnosis.program import Source, called
from helpers.checking.protocol import NUMPY

# In each, X stands for the value.
STEPS = [
    # First, since any other step would also make a new array, and take the credit for it.
    ("X.copy()", Rank.USUAL, Kind.PYTHON, "X is the same array and not a copy, so a later change alters it too"),
    (f"{NUMPY}.array(X)", Rank.USUAL, Kind.PYTHON, "X is a list, which does not do arithmetic as an array does"),
    (f"{NUMPY}.abs(X)", Rank.USUAL, Kind.MISSING, "X can be negative, and only its size should count"),
    (f"{NUMPY}.sqrt(X)", Rank.USUAL, Kind.MISSING, "X lacks a square root"),
    ("X ** 2", Rank.USUAL, Kind.MISSING, "X has to be squared"),
    ("-X", Rank.USUAL, Kind.OPERATOR, "X has the wrong sign"),
    ("1 / X", Rank.LOOSE, Kind.OPERATOR, "X is upside down: it is the reciprocal of what is needed"),
    ("X.T", Rank.USUAL, Kind.AXIS, "X has its rows and columns the wrong way round"),
    # Before the sums, which would also remove an axis of length 1, or find a true entry.
    ("X.item()", Rank.LOOSE, Kind.SHAPE, "X is an array with one entry, where a plain number is needed"),
    (f"{NUMPY}.all(X)", Rank.LOOSE, Kind.MISSING, "X holds many answers, and all of them have to be true"),
    (f"{NUMPY}.any(X)", Rank.LOOSE, Kind.MISSING, "X holds many answers, and one true one is enough"),
    (f"{NUMPY}.ravel(X)", Rank.LOOSE, Kind.SHAPE, "X has an axis too many"),
    (f"{NUMPY}.sum(X)", Rank.LOOSE, Kind.MISSING, "the entries of X have to be added up"),
    (f"{NUMPY}.mean(X)", Rank.LOOSE, Kind.MISSING, "the entries of X have to be averaged"),
    (f"{NUMPY}.sum(X, axis=0)", Rank.LOOSE, Kind.MISSING, "the rows of X have to be added up"),
    (f"{NUMPY}.sort(list(X))", Rank.LOOSE, Kind.MISSING, "X is not in sorted order"),
    (f"{NUMPY}.unique(X)", Rank.LOOSE, Kind.MISSING, "X has to be sorted and free of repeats"),
    # The row first, since a column can stand in for one by broadcasting.
    (f"{NUMPY}.reshape(X, (1, -1))", Rank.LOOSE, Kind.SHAPE, "X is flat, where a table with one row is needed"),
    (f"{NUMPY}.reshape(X, (-1, 1))", Rank.LOOSE, Kind.SHAPE, "X is flat, where a column is needed"),
    ("X[0]", Rank.LOOSE, Kind.SHAPE, "X holds several things, and only the first is wanted"),
    (f"{NUMPY}.ceil(X)", Rank.LOOSE, Kind.ROUNDING, "X has to be rounded up"),
    ("int(X)", Rank.LOOSE, Kind.PYTHON, "X has to be a whole number"),
    (f"{NUMPY}.logical_not(X)", Rank.LOOSE, Kind.OPERATOR, "X picks the opposite of what is needed"),
    (f"X - {NUMPY}.mean(X, axis=0)", Rank.LOOSE, Kind.MISSING, "X has to be centred: its mean is still in it"),
    (f"X / {NUMPY}.std(X, axis=0)", Rank.LOOSE, Kind.MISSING, "X is still in its raw units, and has to be scaled"),
    (f"X / {NUMPY}.sum(X)", Rank.LOOSE, Kind.MISSING, "X has to be turned into shares of its total"),
    (f"{NUMPY}.where(X == 0, 1, X)", Rank.LOOSE, Kind.MISSING, "X can be zero, and that case needs its own treatment"),
    (f"{NUMPY}.column_stack([{NUMPY}.ones(len(X)), X])", Rank.LOOSE, Kind.MISSING, "X lacks the column of ones"),
    ("transform(X)", Rank.LOOSE, Kind.MISSING, "X is used raw, and has to go through `transform` first"),
    ("X / 100", Rank.LOOSE, Kind.NUMBER, "X is a percentage where a fraction is needed"),
    ("X * 100", Rank.LOOSE, Kind.NUMBER, "X is a fraction where a percentage is needed"),
    ("X / 2", Rank.LOOSE, Kind.MISSING, "X is twice what it should be"),
    ("X * 2", Rank.LOOSE, Kind.MISSING, "X is half of what it should be"),
    ("X + 1", Rank.LOOSE, Kind.NUMBER, "X is too small by 1"),
    ("X - 1", Rank.LOOSE, Kind.NUMBER, "X is too large by 1"),
    ("1 - X", Rank.LOOSE, Kind.MISSING, "X is the share that is left over, and the other share is needed"),
    (f"{NUMPY}.log(X)", Rank.WILD, Kind.MISSING, "X lacks a logarithm"),
    (f"{NUMPY}.sign(X)", Rank.WILD, Kind.MISSING, "only the sign of X should count, and not its size"),
]
# Y stands for another variable.
STEPS_WITH_A_VARIABLE = [
    ("X / len(Y)", Rank.LOOSE, "X is a total, and is never divided by the number of values"),
    ("X * len(Y)", Rank.WILD, "X is too small by a factor of the number of rows"),
    ("Y[X]", Rank.WILD, "X is a position, and what is needed is the value at that position"),
    ("X - Y", Rank.WILD, "`Y` is never subtracted from X"),
    ("X + Y", Rank.WILD, "X lacks a term with `Y`"),
    ("X / Y", Rank.WILD, "X is never divided by `Y`"),
    ("X * Y", Rank.WILD, "X lacks a factor with `Y`"),
    ("X ** Y", Rank.WILD, "X lacks a power with `Y`"),
    ("X * (1 - Y)", Rank.WILD, "X lacks a factor with `Y`"),
    ("X / (1 - Y)", Rank.WILD, "X lacks a divisor with `Y`"),
    ("X[Y]", Rank.WILD, "X is used whole, where `Y` should pick a part of it"),
    ("X[~Y]", Rank.WILD, "X is used whole, where `Y` should pick a part of it"),
]


def _is_a_value(source: Source, node: Any) -> bool:
    outer = source.parent.get(node)
    if not isinstance(
        node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute | ast.ListComp | ast.Compare
    ):
        return False
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(outer, ast.Expr):
        return False
    if isinstance(node, ast.Name) and node.id not in source.variables(node):
        return False
    counted = called(outer) == "len" or getattr(outer, "attr", "") == "shape" or getattr(node, "attr", "") == "shape"
    return not (getattr(outer, "func", None) is node or source.is_library(node) or counted or called(node) == "range")


def _is_logical(form: str) -> bool:
    return form.startswith((f"{NUMPY}.all", f"{NUMPY}.any", f"{NUMPY}.logical"))


def _tests(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Compare) or called(part).startswith(("is", "all", "any")) for part in ast.walk(node)
    )


def _filled(form: str, value: str, variable: str = "") -> str:
    return value.join(part.replace("Y", variable) for part in form.split("X"))


def missing_step(source: Source, node: ast.AST, wanted: Rank) -> Iterator[Edit]:
    if not _is_a_value(source, node):
        return
    value, code = f"({source.of(node)})", source.quote(node)
    for form, rank, kind, words in STEPS:
        # On plain numbers, a logical step would only be a roundabout way to make a 0 or a 1.
        if rank is wanted and not (isinstance(node, ast.BinOp | ast.Call) and _is_logical(form) and not _tests(node)):
            # Two terms of one sum that are each off by 1 stand for a single missing 2.
            family = "" if form in ("X + 1", "X - 1") and isinstance(source.parent[node], ast.BinOp) else form
            # A family of their own is small enough to be tried in pairs.
            family += " argument" * (bool(family) and getattr(node, "id", "") in source.arguments(node))
            yield rewrite(source, node, _filled(form, value), Slip(rank, kind, _filled(words, code), family))
    for step in _transforms(source, node) if wanted is Rank.TELLING else []:
        slip = Slip(Rank.TELLING, Kind.MISSING, f"{code} is used raw, and has to go through `{step}` first", step)
        yield rewrite(source, node, step + value, slip)
    for name in source.variables(node) if wanted >= Rank.LOOSE else []:
        for form, rank, words in STEPS_WITH_A_VARIABLE:
            if rank is wanted and ("len" not in form or name in source.arguments(node)):
                slip = Slip(rank, Kind.MISSING, _filled(words, code, name), _filled(form, "", name))
                yield rewrite(source, node, _filled(form, value, name), slip)


def _transforms(source: Source, node: ast.AST) -> list[str]:
    """What the learner could pass a table through: an argument that is a function, or a scaler."""
    if not isinstance(node, ast.Name | ast.Subscript) or called(source.parent[node]) not in ("fit", "predict", "score"):
        return []
    names = source.variables(node)
    return [
        name + ".transform" * ("scaler" in name) for name in names if name == "transform" or name.endswith("scaler")
    ]
