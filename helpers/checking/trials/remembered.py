"""Remember the results of NumPy's slower functions, which most edits call with the same values."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

_SUMMARIES = ("percentile", "quantile", "median", "std", "var", "mean", "min", "max")
# They change nothing, and give a new array or a number.
NAMES = {*_SUMMARIES, *(f"nan{name}" for name in _SUMMARIES), "ptp", "cov", "corrcoef", "isclose"}
NAMES |= {"allclose", "norm"}
MOST_VALUES, MOST_KEPT = 2000, 500
PLAIN = frozenset({int, float, bool, str, type(None), np.float64, np.int64})


class RememberedCalls:
    """Calls functions, and looks the result up where it can."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def call(self, function: Callable[..., Any], name: str, operands: Any, options: Any) -> Any:
        """Call a function whose name is in `NAMES`."""
        owner = getattr(function, "__self__", None)
        is_numpy = type(owner) is np.ndarray or function in (vars(np).get(name), np.linalg.norm)
        if not is_numpy or "out" in options or "overwrite_input" in options or operands[3:]:
            return function(*operands, **options)
        if (key := key_of((name, owner, len(operands), *operands, *options, *options.values()))) is None:
            return function(*operands, **options)
        if key not in self._results:
            if len(self._results) >= MOST_KEPT:
                self._results.clear()
            self._results[key] = function(*operands, **options)
        result = self._results[key]
        return result.copy() if isinstance(result, np.ndarray) else result


def key_of(value: Any) -> Hashable | None:
    """What tells a value from any other. None unless it is small, plain data."""
    try:
        return _key(value)
    except (LookupError, RecursionError):
        return None


def _key(value: Any) -> Hashable:
    kind: Any = type(value)
    if kind is np.ndarray and value.size <= MOST_VALUES and value.dtype.kind in "biuf":
        # The order in memory decides how a sum is rounded.
        return value.dtype, value.shape, value.strides, value.tobytes()
    if kind in PLAIN:
        return kind, value
    if kind in (tuple, list) and len(value) <= MOST_VALUES:
        return kind, *map(_key, value)
    raise LookupError
