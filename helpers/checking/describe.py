"""Inputs and results as short text."""

from typing import Any

import numpy as np

LONGEST = 500


def describe(value: Any, indent: int = 0) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        text = np.array2string(
            value,
            precision=4,
            suppress_small=True,
            threshold=24,
            edgeitems=2,
            separator=", ",
            prefix=" " * indent,
        )
        return f"{text}  (shape {value.shape})" if value.size > 24 else text
    if isinstance(value, float | np.floating):
        return f"{value:.8g}"
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, tuple):
        parts = [describe(part, indent + 1) for part in value[:8]]
        return "(" + (",\n " if any("\n" in part for part in parts) else ", ").join(parts) + ")"
    if isinstance(value, dict):
        # What a driver saw on the side is not something that the learner returned.
        shown = {key: part for key, part in value.items() if not str(key).startswith("_")}
        if len(shown) < len(value):
            return describe(next(iter(shown.values())) if len(shown) == 1 else shown, indent)
        return "{" + ",\n ".join(f"{key!r}: {describe(part)}" for key, part in list(value.items())[:8]) + "}"
    if hasattr(value, "__wrapped__"):
        return f"<{value.__doc__ or value.__name__}>"
    if isinstance(value, list) and len(value) > 24:
        return f"[{describe(value[0])}, {describe(value[1])}, ..., {describe(value[-1])}]  ({len(value)} items)"
    return shorten(repr(value)).replace("\n", "\n" + " " * indent)


def shorten(text: str) -> str:
    """Keep both ends: a library's error often closes with its advice."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} ... {text[-LONGEST // 2 :]}"


def describe_arguments(arguments: dict[str, Any]) -> str:
    return "\n".join(f"{name} = {describe(value, len(name) + 3)}" for name, value in arguments.items())
