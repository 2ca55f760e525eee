"""Edits of calls: another function, axis or option, a call too many, or one out of order."""

import ast
import builtins
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np

from helpers.checking.diagnosis.cause import Kind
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
from helpers.checking.diagnosis.edits.operators import sign_of
from helpers.checking.diagnosis.program import Source, called, number
from helpers.checking.protocol import NUMPY

# Functions that are taken for one another, with what each gives.
# Of several names, an edit puts in the first.
CONFUSED = [
    {
        "min": "the smallest value",
        "max": "the largest value",
        "argmin": "the smallest value's position",
    },
    {
        "argmax": "the largest value's position",
        "max": "the largest value",
        "argmin": "the smallest value's position",
    },
    {"nanmin": "the smallest value", "nanmax": "the largest value"},
    {"minimum": "the smaller of each pair", "maximum": "the larger of each pair"},
    {"sum count_nonzero len": "a total", "mean": "a mean", "cumsum": "a running total"},
    {"nansum": "a total", "nanmean": "a mean", "nanmedian": "a median"},
    {"nanstd": "a standard deviation", "nanvar": "a variance", "nanmean": "a mean"},
    {
        "floor int trunc": "a number rounded down",
        "ceil": "a number rounded up",
        "round rint": "the nearest number",
    },
    {"log": "the natural logarithm", "log10 log2 log1p": "another logarithm"},
    {
        "sort sorted": "sorted values with repeats",
        "unique": "sorted distinct values",
        "argsort": "positions",
    },
    {"zeros": "zeros", "ones": "ones"},
    {"cdf": "a probability", "pdf": "a density", "ppf": "a quantile"},
    {"sqrt": "a square root", "square": "a square", "abs": "an absolute value"},
    {"abs": "an absolute value", "sign": "the sign alone"},
    {"skew": "the skewness", "kurtosis": "the kurtosis"},
    {"diag": "the diagonal entries", "eigvalsh": "the eigenvalues"},
    {"isinf": "a test for infinity", "isnan": "a test for NaN"},
    {"dot": "a sum of products", "multiply": "a product entry by entry"},
]
# The centres and spreads of the four scalers, and their kin. X stands for the values.
STATISTICS = {
    "a mean": "np.mean(X, AXIS)",
    "a median": "np.median(X, AXIS)",
    "the smallest value": "np.min(X, AXIS)",
    "the largest value": "np.max(X, AXIS)",
    "a standard deviation": "np.std(X, AXIS)",
    "a variance": "np.var(X, AXIS)",
    "the range": "np.ptp(X, AXIS)",
    "the IQR": "np.subtract(*np.percentile(X, [75, 25], AXIS))",
    "the largest absolute value": "np.max(np.abs(X), AXIS)",
}
SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
OTHER_PERCENTILES = (
    "finds percentiles by another rule than `np.percentile`, "
    "which interpolates between two neighbours"
)
STACKING = "does not join these arrays side by side as columns"
BY_N_MINUS_ONE = "divides by n − 1. This course divides by n"
ONLY_CLOSE = "takes values that are only close, or only small, for equal"
# The function used and the one needed, with what the first does wrong.
OTHER_SWAPS = {
    ("percentile", "quantile"): "takes percentages, from 0 to 100, and not fractions",
    ("quantile", "percentile"): "takes fractions, from 0 to 1, and not percentages",
    ("fit_transform", "transform"): "fits again, on rows that should only be transformed",
    ("partial_fit", "fit"): "adds to an earlier fit, and should start afresh",
    (
        "transform",
        "fit_transform",
    ): "uses the constants of an earlier fit. These values need their own",
    ("fit", "fit_transform"): "hands back the scaler itself, and not the scaled values",
    ("predict_proba", "predict"): "gives probabilities, where labels are needed",
    ("array_equal", "allclose"): "does not allow for rounding error",
    ("isclose", "allclose"): "gives one answer for each entry, where one for the whole is needed",
    ("isclose", "equal"): ONLY_CLOSE,
    ("allclose", "array_equal"): ONLY_CLOSE,
    ("eig", "eigvalsh"): "returns the eigenvalues and the eigenvectors together",
    ("eigh", "eigvalsh"): "returns the eigenvalues and the eigenvectors together",
    ("eigvals", "eigvalsh"): "returns the eigenvalues in no particular order",
    ("max", "maximum"): "does not compare two arrays entry by entry",
    ("any", "all"): "needs one true entry, but all have to be true",
    ("all", "any"): "needs every entry to be true, where one is enough",
    ("set", "unique"): "holds its values in no particular order",
    ("empty", "zeros"): "starts with whatever was in memory",
    ("stdev", "pstdev"): BY_N_MINUS_ONE,
    ("variance", "pvariance"): BY_N_MINUS_ONE,
    ("extend", "append"): "adds the entries one by one, and not as one row",
    **{(name, "column_stack"): STACKING for name in ("hstack", "vstack", "concatenate", "stack")},
    **{
        (name, f"nan{name}"): "does not skip NaN, so one missing value spoils the result"
        for name in ("mean", "min", "max", "std", "sum", "median")
    },
}
SUMMARIES = {"mean", "median", "min", "max", "std", "var", "ptp", "percentile", "quantile"}
REDUCTIONS = SUMMARIES | {"sum", "norm", "any", "all"}
REDUCTIONS |= {f"nan{name}" for name in REDUCTIONS}
REDUCTIONS |= {"argmin", "argmax", "average", "count_nonzero", "amax", "amin"}
ALONG_AN_AXIS = REDUCTIONS | {"sort", "argsort", "diff", "concatenate", "stack", "append", "insert"}
TAKE_ONE_SEQUENCE = {"zeros", "ones", "column_stack", "hstack", "vstack", "concatenate", "array"}
# These make an array of the same type as their input.
MAKERS = {"array", "asarray", "full", "copy", "sort", "arange"}
MAKERS |= {f"{name}_like" for name in ("zeros", "ones", "empty", "full")}
# These only convert or count, so they are never a call too many.
CONTAINERS = {"array", "asarray", "list", "tuple", "float", "bool", "copy"}
CONTAINERS |= {"range", "len", "zip", "enumerate"}
# What a call too many does. Each key lists the functions that do it.
EXTRA_CALLS = {
    "round around": (Kind.ROUNDING, "loses digits. Do not round"),
    "int floor": (Kind.ROUNDING, "cuts off a fraction that is needed"),
    "abs fabs absolute": (Kind.EXTRA, "throws away a sign that matters"),
    "sort sorted": (Kind.EXTRA, "moves the values from their positions, which matter here"),
    "unique set": (Kind.EXTRA, "drops the repeats and changes the order, and that matters here"),
    "mean sum": (Kind.EXTRA, "merges values that should stay apart"),
    "nan_to_num": (
        Kind.EXTRA,
        "puts a number in the place of NaN or infinity, which is not what is asked",
    ),
    "astype": (Kind.INTEGERS, "changes the type of the values, and loses part of them"),
    "clip": (Kind.EXTRA, "cuts off values that should be kept"),
}
TOO_FORGIVING = "is too forgiving: what it compares can differ very little"
# Functions, an option that they may need, and what they do without it.
ADDED_OPTIONS = [
    ("std var", "ddof=0", Kind.FUNCTION, BY_N_MINUS_ONE),
    ("cov", "bias=True", Kind.FUNCTION, BY_N_MINUS_ONE),
    ("cov corrcoef", "rowvar=False", Kind.AXIS, "takes each row for a feature"),
    ("sorted", "reverse=True", Kind.ORDER, "sorts in the opposite order to the one that you use"),
    ("isclose allclose", "rtol=1e-11, atol=1e-13", Kind.ROUNDING, TOO_FORGIVING),
]


def _is_method(source: Source, call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and not source.is_library(call.func.value)


def operand_of(source: Source, node: ast.AST) -> ast.expr | None:
    """The `x` of `f(x, ...)` or of `x.f(...)`."""
    if not isinstance(node, ast.Call):
        return None
    if isinstance(node.func, ast.Attribute) and _is_method(source, node):
        learnt = called(node) in ("transform", "fit_transform") and node.args
        return node.args[0] if learnt else node.func.value
    return node.args[0] if node.args and not isinstance(node.args[0], ast.Starred) else None


def applied_to(source: Source, call: ast.AST, new: str) -> str:
    """The text of the same call on another operand."""
    (start, end), (first, last) = source.span(call), source.span(operand_of(source, call))
    return f"{source.text[start:first]}({new}){source.text[last:end]}"


def _renamed(source: Source, call: ast.Call, name: str, slip: Slip) -> Edit:
    """An edit that calls the function `name` in place of this one."""
    start, end = source.span(call.func)
    library = source.of(call.func).rpartition(".")[0]
    if (
        not (hasattr(np, name) or name in dir(builtins) or name.startswith("eig"))
        or name == "append"
    ):
        return splice(source, call, slip, (end - len(called(call)), end, name))
    if not library and name in ("min", "max", "any", "all", "sum", "sorted", "set", "int", "round"):
        return splice(source, call, slip, (start, end, name))
    function = f"{NUMPY}.linalg.{name}" if name.startswith("eig") else f"{NUMPY}.{name}"
    if isinstance(call.func, ast.Attribute) and _is_method(source, call):
        rest = "".join(f", {source.of(part)}" for part in [*call.args, *call.keywords])
        return rewrite(source, call, f"{function}(({source.of(call.func.value)}){rest})", slip)
    if not library and call.args and called(call) in ("set", "sorted", "sum"):
        return rewrite(source, call, f"{function}(list({source.of(call.args[0])}))", slip)
    return splice(source, call, slip, (start, end, function))


def other_function(source: Source, node: ast.Call) -> Iterator[Edit]:
    """Replace a function by one that it is often taken for."""
    name = called(node)
    for (used, other), words in OTHER_SWAPS.items():
        if used == name:
            slip = telling(Kind.FUNCTION, f"`{name}` {words}", f"{name} for {other}")
            yield _renamed(source, node, other, slip)
    for group in CONFUSED:
        for used, needed in permutations(group, 2):
            if name in used.split():
                words = f"`{name}` gives {group[used]}, but this step needs {group[needed]}"
                other = needed.split()[0]
                slip = usual(Kind.FUNCTION, words, f"{name} for {other}")
                yield _renamed(source, node, other, slip)
    for other in SCALERS if name in SCALERS else []:
        new = f"__import__('sklearn.preprocessing').preprocessing.{other}"
        slip = usual(Kind.FUNCTION, f"`{name}` is the wrong scaler", other)
        yield rewrite(source, node.func, new, slip)
    for table in source.set_before(node) if name == "fit_transform" and len(node.args) == 1 else []:
        fit = source.of(node.func).removesuffix("_transform")
        new = f"{fit}({table}).transform({source.of(node.args[0])})"
        words = f"{source.quote(node)} fits on the wrong rows. These should only be transformed"
        yield rewrite(source, node, new, usual(Kind.FUNCTION, words))
    if name == "len" and node.args:
        words = f"{source.quote(node)} counts the rows, and should count the columns"
        slip = usual(Kind.AXIS, words, "len")
        yield rewrite(source, node, f"({source.of(node.args[0])}).shape[1]", slip)


def other_statistic(source: Source, node: Any) -> Iterator[Edit]:
    """Replace a centre or a spread, such as `x.max() - x.min()`, by another of the same values."""
    call = node.left if sign_of(node) == "-" and called(node.right) else node
    operand = operand_of(source, call)
    if called(call).removeprefix("nan") not in SUMMARIES or not operand:
        return
    axis, values, code = axis_of(source, call), source.of(operand), source.quote(node)
    along = source.of(axis.value if isinstance(axis, ast.keyword) else axis) if axis else "None"

    def formula(meaning: str, of: str) -> str:
        parts = STATISTICS[meaning].replace("AXIS", along).split("X")
        return of.join(part.replace("np.", f"{NUMPY}.") for part in parts)

    for meaning in STATISTICS:
        slip = usual(Kind.FUNCTION, f"{code} should be {meaning}", meaning)
        yield rewrite(source, node, formula(meaning, values), slip)
    for name in source.set_before(node):
        slip = loose(Kind.FUNCTION, f"{code} should be the largest distance from `{name}`")
        new = formula("the largest absolute value", f"({values}) - {name}")
        yield rewrite(source, node, new, slip)


def with_option(source: Source, call: ast.Call, option: str, slip: Slip) -> Edit:
    end = source.span(call)[1] - 1
    comma = "" if source.text[:end].rstrip()[-1] in ",(" else ", "
    return splice(source, call, slip, (end, end, comma + option))


def _without(source: Source, call: ast.Call, dropped: ast.AST, slip: Slip) -> Edit:
    rest = ", ".join(
        source.of(part) for part in [*call.args, *call.keywords] if part is not dropped
    )
    return rewrite(source, call, f"{source.of(call.func)}({rest})", slip)


def axis_of(source: Source, call: ast.Call) -> ast.expr | ast.keyword | None:
    """A call's axis argument, whether it is given by name or by position."""
    position = (not _is_method(source, call)) + ("ile" in called(call))
    by_position = called(call) in REDUCTIONS - {"norm"} and isinstance(call.func, ast.Attribute)
    named = (option for option in call.keywords if option.arg == "axis")
    return next(named, call.args[position] if by_position and len(call.args) > position else None)


def axes(source: Source, node: ast.Call) -> Iterator[Edit]:
    if called(node) not in ALONG_AN_AXIS or isinstance(node.func, ast.Name):
        return
    axis, code = axis_of(source, node), source.quote(node)
    if axis is None:
        for index, part in enumerate(("column", "row")):
            whole = (
                "pools the whole table"
                if called(node) in REDUCTIONS
                else "does not work along the right axis"
            )
            words = f"{code} has no `axis`, so it {whole}. Each {part} needs its own result"
            slip = telling(Kind.AXIS, words, f"axis={index}")
            yield with_option(source, node, f"axis={index}", slip)
        return
    value = axis.value if isinstance(axis, ast.keyword) else axis
    for new, rank in (
        ("0", Rank.TELLING),
        ("1", Rank.TELLING),
        ("-1", Rank.USUAL),
        ("(0, 1)", Rank.LOOSE),
    ):
        if new != source.of(value):
            words = f"{code} works along the wrong axis"
            slip = Slip(rank, Kind.AXIS, words, f"axis {source.of(value)} {new}")
            yield rewrite(source, value, new, slip)
    words = f"{code} should give one result for the whole, with no `axis`"
    yield _without(source, node, axis, usual(Kind.AXIS, words, "no axis"))


def options(source: Source, node: ast.Call) -> Iterator[Edit]:
    """Drop or add an option of a call, or rearrange its arguments."""
    name, code, given = called(node), source.quote(node), {option.arg for option in node.keywords}
    for option in node.keywords:
        if option.arg == "ddof":
            slip = telling(Kind.FUNCTION, f"{source.quote(option)} {BY_N_MINUS_ONE}", "ddof")
        elif option.arg in ("method", "interpolation") and "ile" in name:
            slip = telling(Kind.FUNCTION, f"{source.quote(option)} {OTHER_PERCENTILES}", "method")
        elif option.arg in ("atol", "rtol"):
            slip = telling(
                Kind.ROUNDING, f"{source.quote(option)} is the wrong allowance for rounding error"
            )
        else:
            words = f"the option {source.quote(option)} is not what the exercise asks for"
            slip = usual(Kind.FUNCTION, words, f"option {option.arg}")
        if option.arg != "axis":
            yield _without(source, node, option, slip)
    for names, added, kind, words in ADDED_OPTIONS:
        if name in names.split() and added.partition("=")[0] not in given:
            yield with_option(source, node, added, telling(kind, f"{code} {words}", added))
    for branch in node.args[1:] if name == "where" else []:
        words = f"{source.quote(branch)} is not the value that the exercise asks for in that case"
        yield rewrite(source, branch, "1", usual(Kind.NUMBER, words))
    if name in MAKERS:
        words = f"{code} makes an array of integers, which drops the fractions that you store"
        new = f"({source.of(node)}).astype(float)"
        yield rewrite(source, node, new, telling(Kind.INTEGERS, words, "floats"))
    if not any(isinstance(argument, ast.Starred) for argument in node.args):
        for first, second in combinations(node.args[:4], 2):
            both = f"{source.quote(first)} and {source.quote(second)}"
            words = f"{both} are passed to `{name}` in the wrong order"
            yield exchange(source, first, second, usual(Kind.ORDER, words, f"arguments of {name}"))
    if len(node.args) > 1 and name in TAKE_ONE_SEQUENCE:
        words = f"`{name}` takes these as one argument, in brackets of their own"
        new = f"{source.of(node.func)}(({', '.join(map(source.of, node.args))}))"
        yield rewrite(source, node, new, telling(Kind.PYTHON, words, "one argument"))


def call_too_many(source: Source, node: ast.Call) -> Iterator[Edit]:
    operand, name = operand_of(source, node), called(node)
    if operand is None or name in CONTAINERS:
        return
    effects = (effect for names, effect in EXTRA_CALLS.items() if name in names.split())
    kind, words = next(effects, (Kind.EXTRA, "does not belong here"))
    rank = Rank.TELLING if kind is Kind.ROUNDING else Rank.USUAL
    slip = Slip(rank, kind, f"`{name}` {words}", f"extra {name}")
    maker = "list" if isinstance(operand, ast.GeneratorExp) else ""
    yield rewrite(source, node, maker + source.of(operand), slip)
    if (
        name in ("maximum", "minimum", "max", "min")
        and len(node.args) == 2
        and operand is node.args[0]
    ):
        if not any(map(number, node.args)):
            yield rewrite(source, node, source.of(node.args[1]), slip)
            return
        words = f"{source.quote(node)} replaces every value beyond the limit, and not only a zero"
        for value, limit in (node.args, node.args[::-1]):
            new = (
                f"{NUMPY}.where(({source.of(value)}) == 0, {source.of(limit)}, {source.of(value)})"
            )
            yield rewrite(source, node, new, usual(Kind.FUNCTION, words))


def _early_call(source: Source, node: ast.BinOp) -> Iterator[Edit]:
    """Let a call take in the operation that follows it: `f(x) + y` becomes `f(x + y)`."""
    sign = sign_of(node)
    for call, other in permutations((node.left, node.right)) if sign else ():
        if called(call) != "len" and (operand := operand_of(source, call)):
            left, right = (operand, other) if call is node.left else (other, operand)
            new = applied_to(source, call, f"({source.of(left)}) {sign} ({source.of(right)})")
            words = f"`{called(call)}` should come after the `{sign}` with {source.quote(other)}"
            yield rewrite(source, node, new, usual(Kind.ORDER, words, f"early {called(call)}"))


def _late_call(source: Source, node: ast.Call) -> Iterator[Edit]:
    """Do a call before the call or the operation that it takes in."""
    inner: Any = operand_of(source, node)
    name = called(node)
    if core := operand_of(source, inner):
        words = f"`{name}` should come before `{called(inner)}`, not after it"
        new = applied_to(source, inner, applied_to(source, node, source.of(core)))
        yield rewrite(source, node, new, usual(Kind.ORDER, words, f"{called(inner)} {name}"))
    if not (sign := sign_of(inner)):
        return
    left, right = source.of(inner.left), source.of(inner.right)
    words = f"`{name}` should come before the `{sign}` in {source.quote(inner)}"
    slip = usual(Kind.ORDER, words, f"late {name}")
    on_left, on_right = applied_to(source, node, left), applied_to(source, node, right)
    for first, second in ((on_left, right), (left, on_right), (on_left, on_right)):
        yield rewrite(source, node, f"({first}) {sign} ({second})", slip)
    if sign == "/" and sign_of(total := inner.left) == "+":
        words = f"`{name}` should be applied to each end, not to the midpoint"
        ends = (applied_to(source, node, source.of(end)) for end in (total.left, total.right))
        yield rewrite(source, node, f"({' + '.join(ends)}) / ({right})", usual(Kind.ORDER, words))


def nesting(source: Source, node: ast.BinOp | ast.Call) -> Iterator[Edit]:
    return _early_call(source, node) if isinstance(node, ast.BinOp) else _late_call(source, node)


FINDERS = (axes, options, call_too_many, nesting, other_function, other_statistic)
