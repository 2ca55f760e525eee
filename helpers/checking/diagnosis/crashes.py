"""Explain the usual errors at the learner's own line."""

import ast
import re
from typing import Any

from helpers.checking.diagnosis.cause import Cause, Kind, listed
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.program import Source
from helpers.checking.protocol import OUT_OF_TIME

# Patterns in "Error: message", and what each means. The first that fits counts.
# CODE stands for the expression that raised the error.
EXPLANATIONS = {
    Kind.INTEGERS: {
        "Cannot cast ufunc": "CODE stores fractions in an array of integers. Make a new array",
        "Integers to negative": (
            "CODE raises integers to a negative power. Turn them into floats first"
        ),
    },
    Kind.ORDER: {
        r"bitwise_(or|and)|for [|&]:": "each comparison in CODE needs brackets of its own",
        "NotFittedError": "CODE uses an estimator that has not been fitted",
    },
    Kind.OPERATOR: {
        r"bitwise_xor|for \^": "`^` is not a power in Python. The power is `**`",
        "math domain error|expected a (positive|nonnegative) input": (
            "CODE gets a negative value, or a log gets 0"
        ),
    },
    Kind.FLOW: {
        OUT_OF_TIME: "a loop never meets its condition to stop",
        "with size 0": "CODE picks from an empty selection: no value meets the condition",
        "NoneType": (
            "a value in CODE is `None`. "
            "Look for a missing `return`, or a starting value that stayed"
        ),
        "UnboundLocalError": "CODE is read before any line has set it",
        "empty sequence|zero-size array|iterable argument is empty": (
            "CODE has nothing to choose from for this input"
        ),
    },
    Kind.AXIS: {"AxisError": "CODE names an axis that this array does not have. Axes count from 0"},
    Kind.MISSING: {
        "Input (X )?contains NaN": (
            "CODE gets NaN, from a gap that was not filled or a division by zero"
        )
    },
    Kind.NUMBER: {
        r"0 sample\(s\)": "CODE gets no rows at all. Look at the mask that picks them",
        "out of bounds|index out of range": (
            "CODE asks for a position beyond the end. The last of n is n − 1"
        ),
        "ZeroDivisionError": "CODE divides by zero for this input",
        "must be in the range": (
            "CODE mixes up percentages, from 0 to 100, and fractions, from 0 to 1"
        ),
    },
    Kind.PYTHON: {
        "All intermediate steps|Last step of Pipeline": (
            "a pipeline takes scalers first and the model last, as objects"
        ),
        "Invalid parameter": (
            "a setting has the wrong name. In a pipeline, it is the step's name, `__`, and its own"
        ),
        "All estimators should implement": (
            "a branch has to be one transformer. Chain several with `make_pipeline`"
        ),
        "truth value of an array": (
            "CODE asks an array for one True or False. Use `&`, `|`, `np.where` or `.all()`"
        ),
        "valid indices|indices must be|used as indices|interpreted as an integer|"
        "only integer scalar|non-int of type|expected a sequence of integers": (
            "CODE needs a whole number, or an array in place of a list"
        ),
        "operand type.*'(list|tuple)'|'(list|tuple)' object has no attribute|"
        "only concatenate (list|tuple)|between instances of 'list'": (
            "CODE treats a list or a tuple as an array"
        ),
        "(function|ufunc)' object has no attribute": (
            "CODE treats a plain function as a scaler. You can only call it"
        ),
        "'(builtin_function_or_method|method|function)'": (
            "CODE uses a function, and not its result. Call it"
        ),
        "object is not callable": (
            "CODE calls something that is not a function. Is a `*` missing, or `[]` meant?"
        ),
        r"Fold' object is not iterable|split\(\) missing": (
            "CODE does not get the folds. They come from `split(X, y)`"
        ),
        "NameError": "CODE is not defined. Check its spelling, and that it is set or imported",
        "KeyError": "CODE looks up a key that is not in the dict",
        "'str' object has no attribute '(fit|transform)": (
            'CODE treats the word `"passthrough"` as a scaler'
        ),
        "required positional argument: '(self|X)'|provide an instance|Cannot clone object": (
            "CODE gets a class, and needs an object. Add brackets"
        ),
        "unexpected keyword|required (positional|argument)|"
        "positional arguments? but|multiple values for": (
            "CODE does not pass the arguments that this function takes"
        ),
        "AttributeError": "CODE asks for an attribute that this object does not have",
    },
    Kind.SHAPE: {
        "not be broadcast|not broadcast|non-broadcastable": (
            "the shapes in CODE do not fit together"
        ),
        "matmul|not aligned": (
            "the matrix product CODE needs as many columns on its left as rows on its right"
        ),
        "same number of dimensions|concatenation axis|must have the same shape": (
            "the arrays in CODE cannot be joined"
        ),
        "must be square": "CODE needs a square matrix, and gets a table",
        "Singular matrix": "the matrix in CODE has no inverse",
        "Expected 2D array|takes a table|takes two tables": (
            "CODE needs a table, even for one row or one feature"
        ),
        r"features, but \w+ is expecting": (
            "the estimator in CODE was last fitted on a table of another width"
        ),
        "inconsistent numbers of samples": (
            "the table and the labels in CODE have different numbers of rows"
        ),
        "boolean index did not match": (
            "the mask in CODE has another length than the axis that it picks from"
        ),
        "too many indices|invalid index to scalar|not subscriptable": (
            "CODE indexes more axes than there are"
        ),
        "to Python scalars|array element with a sequence|inhomogeneous": (
            "CODE gets an array, and needs one number"
        ),
        "to unpack|cannot unpack": (
            "the names on the left of the `=` do not match the values in number"
        ),
        "is not iterable|has no len|unsized object|0-d array": (
            "CODE treats a single value as several"
        ),
    },
}
# For an error outside the learner's lines: the answer cannot be used as the exercise says.
OUTSIDE_THE_ANSWER = {
    "NotFittedError": "What you return has not been fitted. Call `fit` first.",
    "All estimators should implement": (
        "A branch has to be one transformer. Chain several with `make_pipeline`."
    ),
    "what you (returned|saved) is a": (
        "You return another kind of object than the exercise asks for."
    ),
    "must inherit from": (
        "Your answer is not a class built on `TransformerMixin` and `BaseEstimator`."
    ),
    "positional argument": (
        "Keep the `def` line as it was given, with its arguments and default values."
    ),
}
MOST_SHAPES = 4
LONGEST_MESSAGE = 5000


def _located(failed: FailedAnswer, trace: dict[str, Any]) -> tuple[Source, Any] | None:
    source = next((source for source in failed.sources if source.name == trace.get("source")), None)
    return (source, source.node_at(trace["span"])) if source and None not in trace["span"] else None


def _meaning(error: str, table: dict[str, str]) -> str:
    return next((words for pattern, words in table.items() if re.search(pattern, error)), "")


def crash_explained(failed: FailedAnswer) -> Cause | None:
    """Say what the first error means, at the learner's own line if a trial can locate it."""
    error = f"{failed.first.error}: {failed.first.message[:LONGEST_MESSAGE]}"
    if not failed.first.error:
        return None
    located = _located(failed, failed.trace)
    if not located and not failed.first.line:
        words = _meaning(error, OUTSIDE_THE_ANSWER)
        if "NotFittedError" in error and failed.sources and failed.sources[0].function is None:
            words = "`fit` has to store a and b on `self`, under names that end in an underscore."
        return Cause(Kind.PYTHON, words) if words else None
    kind = next((kind for kind in EXPLANATIONS if _meaning(error, EXPLANATIONS[kind])), None)
    if kind is None:
        return None
    words = _meaning(error, EXPLANATIONS[kind])
    if not located:
        return Cause(
            kind, f"In the line that raised the error, {words.replace('CODE', 'an expression')}."
        )
    source, node = located[0], getattr(located[1], "iter", located[1])
    shapes = _shapes(failed.trace) if kind is Kind.SHAPE and not failed.hidden else ""
    return Cause(kind, source.say(node.lineno, words.replace("CODE", source.quote(node))) + shapes)


def _shapes(trace: dict[str, Any]) -> str:
    groups = (each if isinstance(each, list) else [each] for each in trace["operands"])
    operands = [part for group in groups for part in group if isinstance(part, tuple)]
    shapes = listed([str(shape)[:40] for shape in operands[:MOST_SHAPES]] or [""])
    return shapes and (
        f" The shapes here are {shapes}." if operands[1:] else f" The shape here is {shapes}."
    )


def nan_explained(failed: FailedAnswer) -> Cause | None:
    """Say where the NaN or infinity in a result first arose."""
    if "NaN or infinity" not in str(failed.faults[failed.failing[0]]):
        return None
    trace = failed.trace.get("float_fault") or {}
    if not (located := _located(failed, trace)):
        return None
    source, node = located
    if isinstance(getattr(node, "op", None), ast.Div):
        words = "divides by zero for some inputs. Treat that case on its own"
    elif isinstance(node, ast.Call | ast.BinOp) and re.search(r"sqrt|log|\*\*", source.of(node)):
        words = (
            "gets a value outside its range, such as a negative one, which gives NaN or infinity"
        )
    else:
        words = (
            "is where the first NaN or infinity arises. "
            "Look for an empty selection or a spread of zero"
        )
    return Cause(Kind.NUMBER, source.say(node.lineno, f"{source.quote(node)} {words}"))
