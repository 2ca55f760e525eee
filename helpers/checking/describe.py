"""Inputs and results as short text."""

from typing import Any

import numpy as np

LONGEST = 500
MOST_VALUES = 24
LONGEST_TO_PASTE = 6000
# Significant digits. A value that needs more than EXACT_DIGITS was computed, and not typed.
EXACT_DIGITS, DIGITS_ALONE, DIGITS_IN_ARRAY, ROUND_DIGITS = 13, 8, 6, 3


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _number(value: float, digits: int) -> str:
    """Round to `digits`, unless the value is short or would then look like a round number."""
    is_short = _rounded(value, 15) == _rounded(value, EXACT_DIGITS)
    looks_round = _rounded(value, digits) == _rounded(value, ROUND_DIGITS)
    return f"{value:.{15 if is_short or looks_round else digits}g}"


def _array(array: np.ndarray, indent: int, is_input: bool) -> str:
    shown: dict[float, str] = {}

    def cell(value: Any) -> str:
        return shown.setdefault(value, _number(value, DIGITS_IN_ARRAY)).rjust(width)

    def layout() -> str:
        return np.array2string(
            array,
            threshold=MOST_VALUES,
            edgeitems=2,
            separator=", ",
            prefix=" " * indent,
            formatter={"float_kind": cell},
        )

    width = 0
    text = layout()
    if array.ndim > 1:
        width = max(map(len, shown.values()), default=0)
        text = layout()
    notes = [f"shape {array.shape}"] * (array.size > MOST_VALUES)
    if is_input and any(
        abs(float(short) - value) > 1e-14 * abs(value) for value, short in shown.items()
    ):
        notes.append(f"rounded to {DIGITS_IN_ARRAY} digits")
    return f"{text}  ({', '.join(notes)})" if notes else text


def describe(value: Any, indent: int = 0, *, is_input: bool = False) -> str:
    """A value as short text. An input number is exact, and an input array says if it is rounded."""
    if isinstance(value, np.ndarray) and value.ndim:
        return _array(value, indent, is_input)
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, float):
        return repr(value).removesuffix(".0") if is_input else _number(value, DIGITS_ALONE)
    if isinstance(value, tuple):
        parts = [describe(part, indent + 1, is_input=is_input) for part in value[:8]]
        return "(" + (",\n " if any("\n" in part for part in parts) else ", ").join(parts) + ")"
    if isinstance(value, dict):
        # What a driver saw on the side is not something that the learner returned.
        shown = {key: part for key, part in value.items() if not str(key).startswith("_")}
        if len(shown) < len(value):
            return describe(next(iter(shown.values())) if len(shown) == 1 else shown, indent)
        entries = (
            f"{key!r}: {describe(part, is_input=is_input)}" for key, part in list(value.items())[:8]
        )
        return "{" + ",\n ".join(entries) + "}"
    if hasattr(value, "__wrapped__"):
        return f"<{value.__doc__ or value.__name__}>"
    if isinstance(value, list) and len(value) > MOST_VALUES:
        first, second, last = (describe(value[position]) for position in (0, 1, -1))
        return f"[{first}, {second}, ..., {last}]  ({len(value)} items)"
    return shorten(repr(value)).replace("\n", "\n" + " " * indent)


def shorten(text: str) -> str:
    """Cut the middle out of a long text, since a library's error often ends with its advice."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} ... {text[-LONGEST // 2 :]}"


def describe_arguments(arguments: dict[str, Any]) -> str:
    return "\n".join(
        f"{name} = {describe(value, len(name) + 3, is_input=True)}"
        for name, value in arguments.items()
    )


def typed_arguments(arguments: dict[str, Any]) -> str | None:
    """Assignments that make exactly these arguments, or None if they are too long or not data."""
    try:
        text = "\n".join(f"{name} = {_typed(value)}" for name, value in arguments.items())
    except ValueError:
        return None
    return text if len(text) <= LONGEST_TO_PASTE else None


def _typed(value: Any) -> str:
    match value:
        case np.ndarray() if 0 < value.size <= LONGEST_TO_PASTE:
            is_usual = value.dtype == np.array(value.tolist()).dtype
            kind = "" if is_usual else f', dtype="{value.dtype}"'
            return f"np.array({_typed(value.tolist())}{kind})"
        case np.generic():
            return _typed(value.item())
        case np.ufunc() if hasattr(np, value.__name__):
            return f"np.{value.__name__}"
        case float() if not np.isfinite(value):
            return repr(value).replace("nan", "np.nan").replace("inf", "np.inf")
        case None | int() | float() | str():
            return repr(value)
        case list():
            return f"[{', '.join(map(_typed, value))}]"
        case tuple():
            return f"({', '.join(map(_typed, value))}{',' * (len(value) == 1)})"
        case dict():
            entries = (f"{_typed(key)}: {_typed(part)}" for key, part in value.items())
            return "{" + ", ".join(entries) + "}"
    raise ValueError("cannot be typed in")
