"""Compare results by value, whatever container or number type holds them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.checking.exercise import Wrong

RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
# For fresh cases. The visible ones settle the precision, so that no seed decides it.
LENIENT_TOLERANCES = (1e-4, 1e-5)
FEW = 100
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def _shape_in_words(shape: tuple[int | None, ...]) -> str:
    return f"an array of shape {str(shape).replace('None', 'n')}" if shape else "a single number"


def as_numbers(
    value: Any, shape: tuple[int | None, ...], what: str = "The result", *, allow_nan: bool = False
) -> NDArray[np.float64]:
    """Return `value` as finite floats of this shape (None: any length), or raise `Wrong`."""
    if _are_few_and_finite(value, shape):
        return np.asarray(value, dtype=float)
    wanted = _shape_in_words(shape)
    if value is None:
        raise Wrong(f"{what} is `None`, not {wanted}.")
    try:
        if np.asarray(value).dtype.kind in "USc":
            raise TypeError
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Wrong(
            f"{what} should be {wanted}, but it is not made of plain, even rows of numbers."
        ) from None
    if numbers.ndim != len(shape) or any(
        n not in (None, m) for n, m in zip(shape, numbers.shape, strict=True)
    ):
        is_flat_table = len(shape) == 1 and numbers.ndim == 2 and 1 in numbers.shape
        advice = " `.ravel()` flattens it." if is_flat_table else ""
        raise Wrong(
            f"{what} should be {wanted}, but it is {_shape_in_words(numbers.shape)}.{advice}"
        )
    if np.isinf(numbers).any() or (np.isnan(numbers).any() and not allow_nan):
        raise Wrong(
            f"{what} holds NaN or infinity. Look for a division by zero or a value out of range."
        )
    return numbers


def _are_few_and_finite(value: Any, shape: tuple[int | None, ...]) -> bool:
    """The usual result. NumPy is slow to tell this of a few numbers."""
    if type(value) is float or (type(value) is int and value.bit_length() < 64):
        return not shape and math.isfinite(value)
    if type(value) is not np.ndarray or value.shape != shape or value.dtype != float:
        return False
    return value.size <= FEW and all(map(math.isfinite, value.ravel().tolist()))


def has_shape(value: Any, shape: tuple[int | None, ...]) -> bool:
    """Whether `value` is finite numbers of this shape (None: any length)."""
    try:
        as_numbers(value, shape)
    except Wrong:
        return False
    return True


def tie_tolerance(factor: float) -> float:
    """The relative difference under which two distances tie, for a feature rescaled by `factor`.

    Even at a factor of 1 + 1e-12, a construction that follows the factor passes, and no fixed one.
    """
    return min(1e-12, (factor - 1) / 1000)


def as_parts(value: Any, count: int, what: str = "The result") -> list[Any]:
    """Return the `count` things that an answer returned together, or raise `Wrong`."""
    is_sequence = isinstance(value, tuple | list | np.ndarray) and np.iterable(value)
    if not is_sequence or len(value) != count:
        raise Wrong(f"{what} should be {count} things, in the order that the exercise gives.")
    return list(value)


def require_equal(
    got: Any, expected: Any, what: str = "The result", *, lenient: bool = False
) -> None:
    """Raise `Wrong` unless `got` equals `expected`, to within rounding error."""
    if isinstance(expected, tuple):
        for position, part in enumerate(as_parts(got, len(expected), what)):
            which = f"The {ORDINALS[position]} thing you returned"
            require_equal(part, expected[position], which, lenient=lenient)
    elif isinstance(expected, Mapping):
        if not isinstance(got, Mapping) or set(got) != set(expected):
            raise Wrong(f"{what} should be a dict with the keys {list(expected)}.")
        for key in expected:
            require_equal(got[key], expected[key], f"The entry `{key!r}`", lenient=lenient)
    elif isinstance(expected, str):
        if not isinstance(got, str) or got != expected:
            raise Wrong(f"{what} should be `{expected!r}`.")
    elif isinstance(expected, bool):
        if not isinstance(got, int | np.bool_ | np.integer) or got != expected:
            raise Wrong(f"{what} should be `{expected}`.")
    else:
        _require_close(got, np.asarray(expected, dtype=float), what, lenient)


def _require_close(got: Any, expected: NDArray[np.float64], what: str, lenient: bool) -> None:
    allow_nan = math.isnan(expected) if not expected.ndim else bool(np.isnan(expected).any())
    numbers = as_numbers(got, expected.shape, what, allow_nan=allow_nan)
    relative, absolute = LENIENT_TOLERANCES if lenient else (RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE)
    if (position := _first_difference(numbers, expected, relative, absolute)) is not None:
        index = tuple(map(int, np.unravel_index(position, expected.shape)))
        place = f" at index {list(index)}" if index else ""
        raise Wrong(f"{what}{place} is {numbers[index]:.8g}, and should be {expected[index]:.8g}.")


def alike(got: Any, other: Any, tolerance: float = RELATIVE_TOLERANCE) -> bool:
    """Whether two results, perhaps both wrong and full of NaN, are the same."""
    try:
        if isinstance(other, tuple):
            pairs = zip(as_parts(got, len(other)), other, strict=True)
            return all(alike(*pair, tolerance) for pair in pairs)
        if isinstance(other, Mapping):
            return set(got) == set(other) and all(
                alike(got[key], other[key], tolerance) for key in other
            )
        if isinstance(other, str):
            return isinstance(got, str) and got == other
        if got is None or other is None:
            return got is other
        first, second = np.asarray(got, dtype=float), np.asarray(other, dtype=float)
    except (Wrong, TypeError, ValueError, OverflowError):
        return False
    if first.shape != second.shape:
        return False
    return _first_difference(first, second, tolerance, ABSOLUTE_TOLERANCE) is None


def _first_difference(
    first: NDArray[np.float64], second: NDArray[np.float64], relative: float, absolute: float
) -> int | None:
    """The first flat position at which `np.isclose`, with NaN equal to NaN, is false."""
    if first.size > FEW:  # On a few numbers, NumPy is the slower.
        close = np.isclose(first, second, rtol=relative, atol=absolute, equal_nan=True)
        return None if close.all() else int(close.argmin())
    pairs = zip(first.ravel().tolist(), second.ravel().tolist(), strict=True)
    for position, (a, b) in enumerate(pairs):
        is_near = abs(a - b) <= absolute + relative * abs(b) < math.inf
        if not (is_near or a == b or (math.isnan(a) and math.isnan(b))):
            return position
    return None


def is_far(got: Any, expected: Any) -> bool:
    """Whether numbers are plainly not the expected ones. It is a quick look at the last of them."""
    if type(got) not in (float, np.ndarray) or type(expected) not in (float, np.ndarray):
        return False
    got, expected = np.asarray(got), np.asarray(expected)
    if got.shape != expected.shape or not got.size:
        return got.shape != expected.shape
    mine, right = got.item(-1), expected.item(-1)
    relative, absolute = LENIENT_TOLERANCES
    return math.isfinite(right) and not abs(mine - right) <= absolute + relative * abs(right)
