"""Questions that show numbered lines of code, of which at most one is at fault."""

import functools
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, pick
from helpers.reference import Array, scalers

MODELS = ("Lasso", "Ridge", "SVR")
NO_LINE = "None of them"


@dataclass(frozen=True)
class Trap:
    """A line of code, and what the holder of a misconception writes in its place."""

    sound: str
    faulty: str
    misconception: Misconception
    # Why the sound line looks wrong to the holder, and what the faulty line does.
    doubt: str
    harm: str

    @classmethod
    def in_assignment(cls, name: str, sound: str, faulty: str, belief: Misconception, truth: str) -> "Trap":
        """A trap in the value that a line gives to `name`. `truth` is a sentence on what holds."""
        doubt = f"It looks wrong if you expect `{faulty}`. {truth}"
        return cls(f"{name} = {sound}", f"{name} = {faulty}", belief, doubt, f"`{faulty}` is wrong. {truth}")


def find_the_fault(
    rng: Rng, stem: str, lines: Sequence[str | Trap], all_sound: str, given: dict[str, Any] | None = None
) -> Draw:
    """Plant at most one fault, and ask which line has it. The key comes from running the lines.

    They run on the variables `given`, or else on a small table, and may name a `{scaler}` and a `{model}`.
    """
    names = {"scaler": pick(rng, list(scalers.SCALER_NAMES.values())), "model": pick(rng, MODELS)}
    traps = {place: line for place, line in enumerate(lines, 1) if isinstance(line, Trap)}

    def code(fallen_into: Trap | None) -> list[str]:
        written = {trap: trap.faulty if trap is fallen_into else trap.sound for trap in traps.values()}
        return [(written[line] if isinstance(line, Trap) else line).format(**names) for line in lines]

    planted = pick(rng, [None, *traps])
    printed = code(traps.get(planted))
    width = max(map(len, printed))
    listing = "\n".join(f"{text:{width}}  # {place}" for place, text in enumerate(printed, 1))
    run = functools.partial(_last_value, given=given) if given else _run_on_table
    is_sound = np.allclose(run("\n".join(printed)), run("\n".join(code(None))))
    at_fault = None if is_sound else traps[planted]
    wrong = [
        Tempting(f"Line {place}", trap.misconception, trap.doubt)
        for place, trap in traps.items()
        if trap is not at_fault
    ]
    if at_fault:
        wrong.append(Tempting(NO_LINE, at_fault.misconception, f"It looks natural, but {at_fault.harm}"))
    return Draw(
        stem=stem,
        listing=listing,
        prompt="At most one line has a mistake in it. Which?",
        in_order=True,
        right=f"Line {planted}" if at_fault else NO_LINE,
        wrong=wrong,
        reason=(
            f"In line {planted}, {at_fault.harm} Write `{at_fault.sound.format(**names)}`." if at_fault else all_sound
        ),
    )


def _last_value(code: str, given: dict[str, Any]) -> Array:
    """Run a listing, and return what its last line assigns."""
    variables = dict(given)
    exec(code, variables)
    return np.hstack(variables[code.splitlines()[-1].partition(" =")[0]])


@functools.cache
def _run_on_table(code: str) -> Array:
    """The last value of a listing, on a small table whose later rows have drifted."""
    from sklearn import linear_model, pipeline, preprocessing, svm

    X = np.random.default_rng(0).normal(size=(40, 2)) * [1, 10] + np.arange(40)[:, None] * [0.2, -1]
    y = X @ [100, 5]
    names: dict[str, Any] = {"pickle": pickle, "X": X, "y": y, "X_new": X[10:20] + 1}
    names |= {"X_train": X[:30], "y_train": y[:30], "X_test": X[30:], "y_test": y[30:]}
    for module in (linear_model, pipeline, preprocessing, svm):
        names |= {name: value for name, value in vars(module).items() if not name.startswith("_")}
    return _last_value(code, names)
