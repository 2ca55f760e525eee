"""Numbers, lists and code listings as a question shows them."""

import functools
import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick
from helpers.reference import Array, scalers

MODELS = ("Lasso", "Ridge", "SVR")
NO_LINE = "No line is at fault."


def shown(value: Any) -> str:
    """A number to three decimals at most, with a true minus sign."""
    return f"{round(float(value), 3) + 0.0:,.10g}".replace("-", "−")


def minus(value: Any, other: Any) -> str:
    """A subtraction written out in brackets."""
    return f"({shown(value)} {'+' if other < 0 else '−'} {shown(abs(other))})"


def listed(items: Iterable[Any]) -> str:
    """Words or numbers as in a sentence: "P, Q and R"."""
    *most, last = (item if isinstance(item, str) else shown(item) for item in items)
    return f"{', '.join(most)} and {last}" if most else last


@dataclass(frozen=True)
class Trap:
    """A line of code, and what the holder of a misconception writes in its place."""

    sound: str
    faulty: str
    misconception: Misconception
    # Why the sound line looks wrong to the holder, and what the faulty line does.
    doubt: str
    harm: str


def find_the_fault(rng: Rng, stem: str, lines: Sequence[str | Trap], all_sound: str) -> Draw:
    """Ask which line is at fault, if any. The lines may name a `{scaler}` and a `{model}`, and must set `result`."""
    names = {"scaler": pick(rng, list(scalers.SCALER_NAMES.values())), "model": pick(rng, MODELS)}
    traps = {place: line for place, line in enumerate(lines, 1) if isinstance(line, Trap)}

    def code(fallen_into: Trap | None) -> list[str]:
        written = {trap: trap.faulty if trap is fallen_into else trap.sound for trap in traps.values()}
        return [(written[line] if isinstance(line, Trap) else line).format(**names) for line in lines]

    planted = pick(rng, [None, *traps])
    printed = code(traps.get(planted))
    width = max(map(len, printed))
    listing = "\n".join(f"{text:{width}}  # {place}" for place, text in enumerate(printed, 1))
    is_sound = np.allclose(_run("\n".join(printed)), _run("\n".join(code(None))))
    at_fault = None if is_sound else traps[planted]
    wrong = [
        Tempting(f"Line {place} is at fault.", trap.misconception, trap.doubt)
        for place, trap in traps.items()
        if trap is not at_fault
    ]
    if at_fault:
        wrong.append(Tempting(NO_LINE, at_fault.misconception, f"It runs without an error, but {at_fault.harm}"))
    return Draw(
        stem=stem,
        listing=listing,
        prompt="Which line, if any, is at fault?",
        right=f"Line {planted} is at fault." if at_fault else NO_LINE,
        wrong=wrong,
        reason=(
            f"In line {planted}, {at_fault.harm} Write `{at_fault.sound.format(**names)}`." if at_fault else all_sound
        ),
    )


@functools.cache
def _run(code: str) -> Array:
    """The `result` of a listing, on a small table whose later rows have drifted."""
    from sklearn import linear_model, pipeline, preprocessing, svm

    X = np.random.default_rng(0).normal(size=(40, 2)) * [1, 10] + np.arange(40)[:, None] * [0.2, -1]
    y = X @ [100, 5]
    names: dict[str, Any] = {"pickle": pickle, "X": X, "y": y, "X_new": X[10:20] + 1}
    names |= {"X_train": X[:30], "y_train": y[:30], "X_test": X[30:], "y_test": y[30:]}
    for module in (linear_model, pipeline, preprocessing, svm):
        names |= {name: value for name, value in vars(module).items() if not name.startswith("_")}
    exec(code, names)
    return np.hstack(names["result"])
