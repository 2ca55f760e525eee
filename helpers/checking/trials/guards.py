"""Compile code with checks of the time in every loop, and of the size of every result."""

import ast
import math
import operator
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from types import CodeType
from typing import Any

import numpy as np

from helpers.checking.protocol import nested_size
from helpers.checking.trials.remembered import NAMES, RememberedCalls

GUARD = "_guard_"
# The function that fills a hole: see `holes.py`.
FILL = "_fill_"
MOST_ELEMENTS = 4_000_000
MOST_BITS = 100_000
TICKS_BETWEEN_LOOKS = 16
ELEMENTS_A_TICK = 1000
FLOATS = frozenset({float, np.float64})
NUMBERS = FLOATS | {int, bool, np.int64, np.bool_}

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "MatMult": operator.matmul,
    "LShift": operator.lshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
# These look at the frame that calls them.
CALLED_DIRECTLY = {"super", "locals", "vars", "globals", "eval", "exec", FILL}
# Functions whose result is as large as the product of their arguments.
SIZED_BY_PRODUCT = {"zeros", "ones", "empty", "indices", "tile", "repeat", "resize", "pad"}
SIZED_BY_PRODUCT |= {"rand", "randn", "random", "standard_normal", "permutation", "bytes"}
SIZED_BY_PRODUCT |= {"outer", "kron", "meshgrid", "product"}
# Functions that take the size as one argument, with its position.
SIZE_POSITIONS = {"full": 0, "exponential": 1, "choice": 1, "histogram": 1}
SIZE_POSITIONS |= dict.fromkeys(("linspace", "geomspace", "logspace"), 2)
SIZE_POSITIONS |= dict.fromkeys(("normal", "lognormal", "uniform", "integers", "randint"), 2)
SQUARE_MAKERS = {"eye", "identity", "diag", "vander", "triu_indices"}
SQUARE_MAKERS |= {"cov", "corrcoef", "cdist", "pdist"}
# The names that `_size_of_call` knows. Any other call of one argument is about as large as that.
SIZED = {*SIZED_BY_PRODUCT, *SIZE_POSITIONS, *SQUARE_MAKERS, "range", "arange", "dot", "matmul"}
SIZED |= {"pow", "factorial", "comb", "where", "isclose"}
SIZE_OPTIONS = ("size", "shape", "num")
GROWING = frozenset({"append", "extend", "insert"})


class OutOfTime(BaseException):
    """Not an `Exception`, so that the code on trial is unlikely to swallow it."""


class Guard:
    """The checks that guarded code calls. They raise `OutOfTime` or `MemoryError`."""

    def __init__(self, seconds: float, remembered: RememberedCalls | None = None) -> None:
        self._remembered = remembered
        self._deadline, self._ticks = time.thread_time() + seconds, 0

    def tick(self) -> None:
        self._allow(0)

    def paced(self, values: Iterable[Any]) -> Iterator[Any]:
        for value in values:
            self._allow(0)
            yield value

    def operand(self, name: str, left: Any, right: Any) -> Any:
        """`right`, if the operation is small enough."""
        if type(left) not in FLOATS and type(right) not in FLOATS:
            self._allow(_size_of_operation(name, left, right))
        return right

    def operate(self, name: str, /, *operands: Any) -> Any:
        left, right = operands
        if type(left) not in FLOATS and type(right) not in FLOATS:
            self._allow(_size_of_operation(name, left, right))
        return OPERATIONS[name](left, right)

    def call(self, function: Any, /, *operands: Any, **options: Any) -> Any:
        name = getattr(function, "__name__", "")
        if name == "sleep":
            return None
        size = _size(operands[0]) if operands and name != "len" else 0
        if name in SIZED or options or len(operands) > 1:
            with suppress(TypeError, ValueError, IndexError, ZeroDivisionError):
                size = max(size, _size_of_call(function, name, operands, options))
        self._allow(size)
        if self._remembered and name in NAMES:
            result = self._remembered.call(function, name, operands, options)
        else:
            result = function(*operands, **options)
        if name in GROWING and _size(getattr(function, "__self__", None)) > MOST_ELEMENTS:
            raise MemoryError("too large for a trial")
        self._allow(_size(result))
        return result

    def _allow(self, size: float) -> None:
        if size > MOST_ELEMENTS:
            raise MemoryError("too large for a trial")
        self._ticks += 1 + int(size) // ELEMENTS_A_TICK
        if self._ticks >= TICKS_BETWEEN_LOOKS:
            if time.thread_time() > self._deadline:
                raise OutOfTime
            self._ticks = 0


def _size(value: Any) -> float:
    kind = type(value)
    if kind is np.ndarray:
        return value.size
    return 1 if kind in NUMBERS else len(value) if kind is str else nested_size(value)


def _broadcast_size(values: Iterable[Any]) -> int:
    shapes = [value.shape[::-1] for value in values if isinstance(value, np.ndarray)]
    axes = range(max(map(len, shapes), default=0))
    return math.prod(max(shape[axis] for shape in shapes if axis < len(shape)) for axis in axes)


def _size_of_operation(name: str, left: Any, right: Any) -> float:
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        if 0 < (at_most := left.size * right.size) < ELEMENTS_A_TICK:
            return at_most
        if name == "MatMult":
            return math.prod(left.shape[:-1]) * math.prod(right.shape[1:])
        return left.size if left.shape == right.shape else _broadcast_size((left, right))
    if type(left) is np.ndarray and type(right) is int:
        return left.size
    if type(left) is int and type(right) is int:
        bits = left.bit_length() + right.bit_length() + (right if name == "LShift" else 0)
        if name == "Pow":
            bits = left.bit_length() * right
        return math.inf if bits > MOST_BITS else 1
    for values, count in ((left, right), (right, left)):
        is_repeated = name == "Mult" and type(values) in (list, tuple, str)
        if is_repeated and isinstance(count, int | np.integer):
            return len(values) * max(int(count), 0)
    return _size(left) + _size(right)


def _count(shape: Any) -> float:
    parts = shape if isinstance(shape, tuple | list) and len(shape) < 8 else [shape]
    return math.prod(
        abs(int(part)) if isinstance(part, int | np.integer) else _size(part) for part in parts
    )


def _size_of_call(
    function: Any, name: str, operands: tuple[Any, ...], options: dict[str, Any]
) -> float:
    """Estimate how many values a call would make, before it runs."""
    for option in SIZE_OPTIONS:
        if option in options:
            return _count(options[option])
    if name in ("range", "arange"):
        start, stop, step = (
            (0, operands[0], 1) if len(operands) == 1 else (*operands, options.get("step", 1))[:3]
        )
        # A range is lazy, but `list` or `sum` would run through it with no look at the clock.
        return max(0.0, (float(stop) - float(start)) / float(step))
    if name in SIZED_BY_PRODUCT:
        return math.prod(map(_count, operands))
    if name in SIZE_POSITIONS:
        return _count(operands[SIZE_POSITIONS[name]])
    if name in SQUARE_MAKERS:
        return _count(len(operands[0]) if hasattr(operands[0], "__len__") else operands[0]) ** 2
    if name in ("dot", "matmul", "pow"):
        return _size_of_operation("Pow" if name == "pow" else "MatMult", *operands[:2])
    if name in ("factorial", "comb"):
        return operands[0] * 1000
    broadcasts = isinstance(function, np.ufunc) or name in ("where", "isclose")
    return _broadcast_size(operands) if broadcasts and operands[1:] else 0


def compile_guarded(text: str, filename: str) -> CodeType:
    """Compile text with guards. The code needs a `Guard` under the global name `GUARD`."""
    return compile(guarded(ast.parse(text)), filename, "exec")


def _guard_call(
    method: str, at: Any, *operands: Any, keywords: list[ast.keyword] | None = None
) -> ast.Call:
    """The node that calls one of the guard's methods, at the position of `at`."""
    place = {
        name: getattr(at, name) for name in ("lineno", "col_offset", "end_lineno", "end_col_offset")
    }
    function = ast.Attribute(ast.Name(GUARD, ast.Load(), **place), method, ast.Load(), **place)
    values = [ast.Constant(part, **place) if isinstance(part, str) else part for part in operands]
    return ast.Call(function, values, keywords or [], **place)


def guarded(node: Any) -> Any:
    """Rewrite a tree so that its operations, calls and loops go through the guard."""
    # By hand, because `ast.NodeTransformer` would take most of a trial's time.
    kind = type(node)
    if kind is ast.Name or kind is ast.Constant:
        return node
    for name in node._fields:
        child = getattr(node, name, None)
        if type(child) is list:
            child[:] = [guarded(part) if isinstance(part, ast.AST) else part for part in child]
        elif isinstance(child, ast.AST) and child._fields:
            setattr(node, name, guarded(child))
    if kind is ast.BinOp and type(node.op).__name__ in OPERATIONS:
        return _guard_call("operate", node, type(node.op).__name__, node.left, node.right)
    if kind is ast.Compare and len(node.ops) == 1 and type(node.ops[0]).__name__ in OPERATIONS:
        return _guard_call(
            "operate", node, type(node.ops[0]).__name__, node.left, node.comparators[0]
        )
    if kind is ast.Call and getattr(node.func, "id", None) not in CALLED_DIRECTLY:
        return _guard_call("call", node, node.func, *node.args, keywords=node.keywords)
    if kind is ast.AugAssign and type(node.target) is ast.Name:
        before = ast.copy_location(ast.Name(node.target.id, ast.Load()), node)
        node.value = _guard_call("operand", node, type(node.op).__name__, before, node.value)
    elif kind is ast.While:
        node.body.insert(0, ast.copy_location(ast.Expr(_guard_call("tick", node)), node))
    elif kind is ast.For or kind is ast.comprehension:
        node.iter = _guard_call("paced", node.iter, node.iter)
    return node
