"""Edits that put in a step which was left out."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip, rewrite, telling
from helpers.checking.diagnosis.edits.numbers import is_quantity
from helpers.checking.diagnosis.program import Source, called, number
from helpers.checking.protocol import NUMPY

# In each, X stands for the value, and Y for a variable or a number that the code has elsewhere.
STEPS = [
    # First, since any other step would also make a new array, and take the credit for it.
    ("X.copy()", Rank.USUAL, Kind.PYTHON, "X is not copied, so a later change alters it too"),
    (
        f"{NUMPY}.array(X)",
        Rank.USUAL,
        Kind.PYTHON,
        "X is a list, which does not do arithmetic as an array does",
    ),
    (f"{NUMPY}.abs(X)", Rank.USUAL, Kind.MISSING, "X lacks an absolute value"),
    (f"{NUMPY}.sqrt(X)", Rank.USUAL, Kind.MISSING, "X lacks a square root"),
    ("X ** 2", Rank.USUAL, Kind.MISSING, "X should be squared"),
    ("-X", Rank.USUAL, Kind.OPERATOR, "X has the wrong sign"),
    ("1 / X", Rank.LOOSE, Kind.OPERATOR, "X is upside down"),
    ("X.T", Rank.USUAL, Kind.AXIS, "X should be transposed"),
    # Before the sums, which would also remove an axis of length 1, or find a true entry.
    (
        "X.item()",
        Rank.LOOSE,
        Kind.SHAPE,
        "X is an array with one entry, where a plain number is needed",
    ),
    (
        f"{NUMPY}.all(X)",
        Rank.LOOSE,
        Kind.MISSING,
        "X holds many answers, and all of them have to be true",
    ),
    (
        f"{NUMPY}.any(X)",
        Rank.LOOSE,
        Kind.MISSING,
        "X holds many answers, and one true one is enough",
    ),
    (f"{NUMPY}.ravel(X)", Rank.LOOSE, Kind.SHAPE, "X has an axis too many"),
    (f"{NUMPY}.sum(X)", Rank.LOOSE, Kind.MISSING, "the entries of X should be added up"),
    (f"{NUMPY}.mean(X)", Rank.LOOSE, Kind.MISSING, "the entries of X should be averaged"),
    (f"{NUMPY}.sum(X, axis=0)", Rank.LOOSE, Kind.MISSING, "the rows of X should be added up"),
    (f"{NUMPY}.sort(list(X))", Rank.LOOSE, Kind.MISSING, "X is not in sorted order"),
    (f"{NUMPY}.unique(X)", Rank.LOOSE, Kind.MISSING, "X should be sorted and free of repeats"),
    # The row first, since a column can stand in for one by broadcasting.
    (
        f"{NUMPY}.reshape(X, (1, -1))",
        Rank.LOOSE,
        Kind.SHAPE,
        "X is flat, where a table with one row is needed",
    ),
    (f"{NUMPY}.reshape(X, (-1, 1))", Rank.LOOSE, Kind.SHAPE, "X is flat, where a column is needed"),
    ("X[0]", Rank.LOOSE, Kind.SHAPE, "X holds several things, and only the first is wanted"),
    (f"{NUMPY}.ceil(X)", Rank.LOOSE, Kind.ROUNDING, "X should be rounded up"),
    ("int(X)", Rank.LOOSE, Kind.PYTHON, "X should be a whole number"),
    (
        f"{NUMPY}.logical_not(X)",
        Rank.LOOSE,
        Kind.OPERATOR,
        "X picks the opposite of what is needed",
    ),
    (f"X - {NUMPY}.mean(X, axis=0)", Rank.LOOSE, Kind.MISSING, "X should be centred on its mean"),
    (
        f"X / {NUMPY}.std(X, axis=0)",
        Rank.WILD,
        Kind.MISSING,
        "X should be divided by its standard deviation",
    ),
    (
        f"X / {NUMPY}.sum(X)",
        Rank.LOOSE,
        Kind.MISSING,
        "X should be turned into shares of its total",
    ),
    (
        f"{NUMPY}.where(X == 0, 1, X)",
        Rank.LOOSE,
        Kind.MISSING,
        "X can be zero, and that case needs its own treatment",
    ),
    (
        f"{NUMPY}.column_stack([{NUMPY}.ones(len(X)), X])",
        Rank.LOOSE,
        Kind.MISSING,
        "X lacks the column of ones",
    ),
    ("X / 100", Rank.USUAL, Kind.NUMBER, "X is a percentage where a fraction is needed"),
    ("X * 100", Rank.USUAL, Kind.NUMBER, "X is a fraction where a percentage is needed"),
    ("X / 2", Rank.LOOSE, Kind.MISSING, "X is twice what it should be"),
    ("X * 2", Rank.LOOSE, Kind.MISSING, "X is half of what it should be"),
    ("X + 1", Rank.LOOSE, Kind.NUMBER, "X is too small by 1"),
    ("X - 1", Rank.LOOSE, Kind.NUMBER, "X is too large by 1"),
    ("1 - X", Rank.LOOSE, Kind.MISSING, "X should be the other share, 1 minus this one"),
    (f"{NUMPY}.log(X)", Rank.WILD, Kind.MISSING, "X lacks a logarithm"),
    (
        f"{NUMPY}.sign(X)",
        Rank.WILD,
        Kind.MISSING,
        "only the sign of X should count, and not its size",
    ),
    ("X / len(Y)", Rank.LOOSE, Kind.MISSING, "X should be divided by the number of values"),
    ("X * len(Y)", Rank.WILD, Kind.MISSING, "X is too small by a factor of the number of rows"),
    (
        "Y[X]",
        Rank.WILD,
        Kind.MISSING,
        "X is a position, and what is needed is the value at that position",
    ),
    ("X / Y", Rank.WILD, Kind.MISSING, "X should be divided by `Y`"),
    ("X * Y", Rank.WILD, Kind.MISSING, "X lacks a factor with `Y`"),
    ("X - Y", Rank.WILD, Kind.MISSING, "`Y` is never subtracted from X"),
    ("X + Y", Rank.WILD, Kind.MISSING, "X lacks a term with `Y`"),
    ("X ** Y", Rank.WILD, Kind.MISSING, "X lacks a power with `Y`"),
    ("X * (1 - Y)", Rank.WILD, Kind.MISSING, "X lacks a factor with `Y`"),
    ("X / (1 - Y)", Rank.WILD, Kind.MISSING, "X lacks a divisor with `Y`"),
    ("X[Y]", Rank.WILD, Kind.MISSING, "X is used whole, where `Y` should pick a part of it"),
    ("X[~Y]", Rank.WILD, Kind.MISSING, "X is used whole, where `Y` should pick a part of it"),
]
SAME_AS_OUTSIDE = {
    *product([ast.Mult, ast.Div], ["X * Y", "X / Y"]),
    *product([ast.Add, ast.Sub], ["X + Y", "X - Y"]),
}
VALUES = (
    ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute | ast.ListComp | ast.Compare
)


def _is_given_number(source: Source, node: ast.AST) -> bool:
    """Whether this is a typed number of the sort that a problem gives, unlike the 1 or 2 of a formula."""
    return is_quantity(source, node) and abs(number(node)) not in (0, 0.5, 1, 2, 100)


def _is_a_value(source: Source, node: Any) -> bool:
    outer = source.parent.get(node)
    if not isinstance(node, VALUES) and not _is_given_number(source, node):
        return False
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(outer, ast.Expr):
        return False
    if isinstance(node, ast.Name) and node.id not in source.variables(node):
        return False
    counted = (
        called(outer) == "len"
        or getattr(outer, "attr", "") == "shape"
        or getattr(node, "attr", "") == "shape"
    )
    return not (
        getattr(outer, "func", None) is node
        or source.is_library(node)
        or counted
        or "range" in (called(node), called(outer))
    )


def _tests(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Compare) or called(part).startswith(("is", "all", "any"))
        for part in ast.walk(node)
    )


def _filled(form: str, value: str, variable: str = "") -> str:
    return value.join(part.replace("Y", variable) for part in form.split("X"))


def _suits(source: Source, node: ast.AST, form: str) -> bool:
    """Whether a step makes sense here. Elsewhere it could mend the code only by a trick."""
    outer = source.parent[node]
    if number(node) is not None:
        return isinstance(outer, ast.BinOp) and (
            form in ("X ** 2", f"{NUMPY}.sqrt(X)", "1 - X", "X ** Y")
            or bool(re.match(r"X [*/] \D", form))
        )
    # In a product or a sum, another factor or term does the same wherever it stands.
    if (type(getattr(outer, "op", None)), form) in SAME_AS_OUTSIDE:
        return False
    if form.startswith((f"{NUMPY}.all", f"{NUMPY}.any", f"{NUMPY}.logical")):
        return _tests(node) or not isinstance(node, ast.BinOp | ast.Call)
    if "ceil" in form:
        return isinstance(outer, ast.Assign | ast.Return) or called(outer) == "int"
    return form != "-X" or "sort" not in called(outer)


def missing_steps(places: list[tuple[Source, Any]], wanted: Rank) -> Iterator[list[Edit]]:
    """For each step of this rank, its edits at every value. They are made on demand, since the time may run out."""
    values = [place for place in places if _is_a_value(*place)] if wanted >= Rank.USUAL else []
    for form, rank, kind, words in STEPS:
        if rank is wanted:
            slip = Slip(rank, kind, words, form)
            yield [
                edit
                for place in values
                if _suits(*place, form)
                for edit in _with_step(*place, slip)
            ]


def _with_step(source: Source, node: ast.AST, step: Slip) -> Iterator[Edit]:
    form = step.family
    for name in _partners(source, node, form) if "Y" in form else [""]:
        # Two terms of one sum that are each off by 1 stand for a single missing 2.
        family = (
            ""
            if form in ("X + 1", "X - 1") and isinstance(source.parent[node], ast.BinOp)
            else form + name
        )
        # A family of their own is small enough to be tried in pairs.
        family += " argument" * (bool(family) and getattr(node, "id", "") in source.arguments(node))
        slip = replace(step, words=_filled(step.words, source.quote(node), name), family=family)
        yield rewrite(source, node, _filled(form, f"({source.of(node)})", name), slip)


def _partners(source: Source, node: ast.AST, form: str) -> list[str]:
    """What Y may stand for: a variable, or a number that the learner has typed elsewhere."""
    if "len" in form:
        return source.arguments(node)
    typed = dict.fromkeys(
        str(abs(number(n))) for n in source.nodes if number(n) and _is_given_number(source, n)
    )
    return [*source.set_before(node), *(typed if "[" not in form else [])]


def scaled_like_its_partner(source: Source, node: Any) -> Iterator[Edit]:
    """Give the rows that a model learns from, or is asked about, the step that the code applies to other rows."""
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
    steps += [
        f"{name}.transform({raw})"
        for name in source.arguments(node)
        if name in ("scaler", "preprocessor")
    ]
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
    words = f"{source.quote(rows)} is raw in `{called(node)}`. A model has to learn and be asked in the same units"
    for step in steps:
        yield rewrite(source, rows, step, telling(Kind.MISSING, words))
