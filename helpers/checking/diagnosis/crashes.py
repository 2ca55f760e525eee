"""Explain the usual errors at the learner's own line."""

import ast
import re
from typing import Any

from helpers.checking.diagnosis.cause import Cause, Kind, listed
from helpers.checking.diagnosis.inquiry import Inquiry
from helpers.checking.diagnosis.program import Source
from helpers.checking.protocol import OUT_OF_TIME

# A pattern in "Error: message", and what it means. CODE is the expression that raised it.
EXPLANATIONS = [
    (
        OUT_OF_TIME,
        Kind.FLOW,
        "your code is still running long after it should have ended. A loop never meets its condition to stop",
    ),
    (
        "All intermediate steps|Last step of Pipeline",
        Kind.PYTHON,
        "a step of the pipeline is not what it should be: scalers first, and the model last. Check that you pass the "
        "scaler itself, and not its name or a list",
    ),
    (
        "Invalid parameter",
        Kind.PYTHON,
        "the search names a setting that the estimator does not have. In a pipeline, a setting's name is the "
        "step's name, two underscores, and then its own",
    ),
    (
        r"0 sample\(s\)",
        Kind.NUMBER,
        "CODE gets no rows at all. Look at the mask that picks them, and at rows that lie exactly on its limit",
    ),
    ("Input (X )?contains NaN", Kind.MISSING, "CODE gets NaN, from a gap that was not filled or a division by zero"),
    (
        "All estimators should implement",
        Kind.PYTHON,
        "a branch has to be one transformer. Chain several with `make_pipeline`",
    ),
    (
        "truth value of an array",
        Kind.PYTHON,
        "a whole array is asked for one True or False, which `if`, `and`, `or`, `not`, `max` and `a < x < b` all do."
        " To work entry by entry, use `&`, `|` or `np.where`. For one answer, use `.all()` or `.any()`",
    ),
    (r"bitwise_xor|for \^", Kind.OPERATOR, "`^` is not a power in Python. The power is `**`"),
    (
        r"bitwise_(or|and)|for [|&]:",
        Kind.ORDER,
        "`&` and `|` are worked out before a comparison, so each comparison needs brackets of its own",
    ),
    (
        "Cannot cast ufunc",
        Kind.INTEGERS,
        "an operation in place has to store fractions in an array of integers, which cannot hold them. Make a new "
        "array",
    ),
    (
        "Integers to negative",
        Kind.INTEGERS,
        "NumPy refuses to raise an integer array to a negative whole power. Turn it into floats first",
    ),
    (
        "could not be broadcast|could not broadcast|non-broadcastable",
        Kind.SHAPE,
        "the shapes in CODE do not fit together. NumPy lines shapes up from the right, and the lengths have to be "
        "equal or 1",
    ),
    (
        "matmul|not aligned",
        Kind.SHAPE,
        "the matrix product CODE needs as many columns on its left as there are rows on its right",
    ),
    (
        "same number of dimensions|concatenation axis|must have the same shape",
        Kind.SHAPE,
        "the arrays that CODE joins do not fit. A flat array is not a column, and columns have to be equally long",
    ),
    (
        "must be square",
        Kind.SHAPE,
        "CODE needs a square matrix, and gets a table that is not one. The matrix has to be built from the table first",
    ),
    (
        "Singular matrix",
        Kind.SHAPE,
        "the matrix in CODE has no inverse: some of its rows are combinations of the others",
    ),
    (
        "Expected 2D array|takes a table|takes two tables",
        Kind.SHAPE,
        "CODE needs a table of rows and features, and gets a flat array. Even one row or one feature needs two axes",
    ),
    (
        r"features, but \w+ is expecting",
        Kind.SHAPE,
        "the estimator in CODE was last fitted on a table with another number of features. A new `fit` replaces the "
        "old one",
    ),
    (
        "inconsistent numbers of samples",
        Kind.SHAPE,
        "the table and the labels in CODE have different numbers of rows, so they do not belong together",
    ),
    ("boolean index did not match", Kind.SHAPE, "the mask in CODE has another length than the axis that it picks from"),
    (
        "too many indices|invalid index to scalar|not subscriptable",
        Kind.SHAPE,
        "CODE indexes something that has fewer axes than that, or none",
    ),
    ("AxisError", Kind.AXIS, "CODE names an axis that this array does not have. Axes count from 0"),
    ("with size 0", Kind.FLOW, "CODE picks from an empty selection: the condition that makes it holds for no value"),
    (
        "out of bounds|index out of range",
        Kind.NUMBER,
        "CODE asks for a position beyond the end. The last of n entries is at n − 1, and the index must come from "
        "that same axis",
    ),
    (
        "valid indices|indices must be|used as indices|cannot be interpreted as an integer|"
        "only integer scalar|non-int of type|expected a sequence of integers",
        Kind.PYTHON,
        "CODE needs whole numbers for a position or a count, or an array in place of a list. `/` always gives a "
        "float, and `int(...)` makes a whole number",
    ),
    (
        "to Python scalars|array element with a sequence|inhomogeneous",
        Kind.SHAPE,
        "CODE gets a whole array where there is room for one number only",
    ),
    (
        "operand type.*'(list|tuple)'|'(list|tuple)' object has no attribute|only concatenate (list|tuple)|"
        "between instances of 'list'",
        Kind.PYTHON,
        "CODE treats a list or a tuple as if it were an array",
    ),
    (
        "NoneType",
        Kind.FLOW,
        "a value in CODE is `None`. That comes from a function with no `return`, a method that works in place, or a "
        "starting value that was never replaced",
    ),
    (
        "'(builtin_function_or_method|method|function)'",
        Kind.PYTHON,
        "CODE uses a function or method itself, and not its result. It needs brackets to be called",
    ),
    (
        "object is not callable",
        Kind.PYTHON,
        "CODE calls something that is not a function. Look for a missing `*`, round brackets in place of square "
        "ones, or a variable that took a function's name",
    ),
    (
        "to unpack|cannot unpack",
        Kind.SHAPE,
        "the number of names on the left is not the number of values on the right. An array unpacks into its rows",
    ),
    (
        r"Fold' object is not iterable|split\(\) missing",
        Kind.PYTHON,
        "CODE does not get the folds. A splitter hands them out through its `split`, given the table and the labels",
    ),
    (
        "is not iterable|has no len|unsized object|0-d array",
        Kind.SHAPE,
        "CODE treats a single value as if it held several",
    ),
    ("UnboundLocalError", Kind.FLOW, "CODE is read before it has a value: no line that sets it has run for this input"),
    (
        "NameError",
        Kind.PYTHON,
        "the name CODE is not defined. Check its spelling, and that it is an argument, is set earlier or is imported",
    ),
    ("KeyError", Kind.PYTHON, "CODE looks up a key that is not in the dict, or not yet"),
    (
        "math domain error|expected a (positive|nonnegative) input",
        Kind.OPERATOR,
        "CODE gets a value that is negative, or zero for a logarithm. Look for a difference that is the wrong way "
        "round",
    ),
    ("ZeroDivisionError", Kind.NUMBER, "CODE divides by zero for this input"),
    (
        "empty sequence|zero-size array|iterable argument is empty",
        Kind.FLOW,
        "CODE has nothing to choose from, since no candidate is left for this input. That case needs its own treatment",
    ),
    ("NotFittedError", Kind.ORDER, "CODE uses an estimator that has not been fitted"),
    (
        "'str' object has no attribute '(fit|transform)",
        Kind.PYTHON,
        'CODE treats `"passthrough"` as a scaler. It is only a word, which a pipeline understands',
    ),
    (
        "missing 1 required positional argument: '(self|X)'|provide an instance|Cannot clone object",
        Kind.PYTHON,
        "CODE gets a class where it needs an object made from it, with brackets",
    ),
    (
        "unexpected keyword|required (positional|argument)|positional arguments? but|multiple values for",
        Kind.PYTHON,
        "CODE does not pass the arguments that this function takes",
    ),
    (
        "AttributeError",
        Kind.PYTHON,
        "CODE asks for an attribute that this object does not have. Check its spelling, and what kind of object it is",
    ),
]
MOST_SKETCHES = 4
LONGEST_MESSAGE = 5000


def _located(inquiry: Inquiry, scene: dict[str, Any]) -> tuple[Source, Any] | None:
    source = next((source for source in inquiry.sources if source.name == scene.get("source")), None)
    return (source, source.node_at(scene["span"])) if source and None not in scene["span"] else None


def crash_explained(inquiry: Inquiry) -> Cause | None:
    error = f"{inquiry.first.error}: {inquiry.first.message[:LONGEST_MESSAGE]}"
    if not inquiry.first.error:
        return None
    located = _located(inquiry, inquiry.scene)
    if not located and not inquiry.first.line:
        return _outside_the_answer(inquiry, error)
    for pattern, kind, words in EXPLANATIONS:
        if re.search(pattern, error):
            if not located:
                return Cause(kind, f"In the line that raised the error, {words.replace('CODE', 'an expression')}.")
            source, node = located[0], getattr(located[1], "iter", located[1])
            shapes = _shapes(inquiry.scene, source, node) if kind is Kind.SHAPE and not inquiry.hidden else ""
            return Cause(kind, f"In {source.place(node.lineno)}, {words.replace('CODE', source.quote(node))}.{shapes}")
    return None


def later_crash(inquiry: Inquiry) -> Cause | None:
    """The first case that fails may only be lucky not to crash. The inquiry goes on with those that do."""
    crashing = [index for index in inquiry.failing if inquiry.attempts[index].error not in ("", OUT_OF_TIME)]
    if not crashing or inquiry.first.error:
        return None
    inquiry.turn_to(inquiry.paper.part(crashing), [inquiry.attempts[index] for index in crashing])
    cause = crash_explained(inquiry)
    return cause and Cause(cause.kind, f"On another input, your code raises an error. {cause.text}")


def _shapes(scene: dict[str, Any], source: Source, node: ast.AST) -> str:
    operands = [
        part for o in scene["operands"] for part in (o if isinstance(o, list) else [o]) if isinstance(part, tuple)
    ]
    if operands:
        shapes = listed([str(shape)[:40] for shape in operands[:MOST_SKETCHES]])
        return f" The shapes here are {shapes}." if operands[1:] else f" The shape here is {shapes}."
    names = dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    known = [f"`{n}` has shape {str(shape)[:40]}" for n in names if isinstance(shape := scene["names"].get(n), tuple)]
    return f" Here {listed(known[:MOST_SKETCHES])}." if known else ""


def _outside_the_answer(inquiry: Inquiry, error: str) -> Cause | None:
    """An error that no line of the learner's raised: the answer could not be used as the exercise says."""
    is_class = bool(inquiry.sources) and inquiry.sources[0].function is None
    if "NotFittedError" in error and not is_class:
        return Cause(Kind.MISSING, "What you hand back has not been fitted, or a step of it has not. Call `fit` first.")
    if "All estimators should implement" in error:
        return Cause(
            Kind.PYTHON, "A branch has to be one transformer, not a list. Chain the steps with `make_pipeline`."
        )
    if re.search("what you (returned|saved) is a", error):
        return Cause(Kind.SHAPE, "You hand back another kind of thing than the one object that the exercise asks for.")
    if "must inherit from" in error:
        return Cause(Kind.PYTHON, "Your answer is not a class built on `TransformerMixin` and `BaseEstimator`.")
    if "NotFittedError" in error:
        for source in inquiry.sources:
            stored = [n for n in source.nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)]
            if stored and not any(node.attr.endswith("_") for node in stored):
                words = "the name does not end in an underscore, and by that scikit-learn tells that a scaler is fitted"
                return Cause(Kind.PYTHON, f"In {source.place(stored[-1].lineno)}, {words}.")
        words = "`fit` stores nothing on `self` under a name that ends in an underscore"
        return Cause(
            Kind.PYTHON,
            f"{words}, so scikit-learn takes the scaler for unfitted. `fit` has to store a and b there, and "
            "`transform` has to use those.",
        )
    if re.search("positional argument", error):
        words = "does not take the arguments that the exercise lists. Keep the `def` line as it was given"
        return Cause(Kind.PYTHON, f"Your function or method {words}, with its default values.")
    return None


def nan_explained(inquiry: Inquiry) -> Cause | None:
    """Where the NaN or infinity in a result first arose."""
    if "NaN or infinity" not in str(inquiry.faults[inquiry.failing[0]]):
        return None
    scene = inquiry.scene.get("float_fault") or {}
    if not (located := _located(inquiry, scene)):
        return None
    source, node = located
    if isinstance(getattr(node, "op", None), ast.Div):
        words = "divides by zero for some inputs, which gives NaN or infinity. That case needs its own treatment"
    elif isinstance(node, ast.Call | ast.BinOp) and re.search(r"sqrt|log|\*\*", source.of(node)):
        words = "gets a value outside its range, such as a negative one, which gives NaN or infinity"
    else:
        words = "is where the first NaN or infinity arises. Look for an empty selection or a spread of zero"
    return Cause(Kind.NUMBER, f"In {source.place(node.lineno)}, {source.quote(node)} {words}.")
