"""Questions that show three numbered lines of code, of which at most one is at fault."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting

NO_FAULT = "None of them"


@dataclass(frozen=True)
class Line:
    """An assignment to `name`: the sound expression, and the one that a misconception would write."""

    name: str
    sound: str
    faulty: str
    misconception: Misconception
    # What is true here, as a sentence.
    why: str


def find_the_fault(
    rng: Rng, *, stem: str, lines: Sequence[Line], given: Mapping[str, Any], expected: Sequence[Any], setup: str = ""
) -> Draw:
    """Plant at most one fault, run the lines on `given`, and key the first that misses its `expected` value."""
    planted = rng.integers(len(lines) + 1)
    code = [f"{line.name} = {line.faulty if i == planted else line.sound}" for i, line in enumerate(lines)]
    variables = dict(given)
    exec("\n".join(code), variables)
    by_choice = {f"Line {i}": line for i, line in enumerate(lines, 1)}
    missed = (
        choice
        for (choice, line), value in zip(by_choice.items(), expected, strict=True)
        if not np.allclose(variables[line.name], value)
    )
    right = next(missed, NO_FAULT)
    wrong = [
        Tempting(choice, line.misconception, f"It looks wrong if you expect `{line.faulty}`. {line.why}")
        for choice, line in by_choice.items()
        if choice != right
    ]
    if fault := by_choice.get(right):
        wrong.append(Tempting(NO_FAULT, fault.misconception, f"{right} looks natural, but is wrong. {fault.why}"))
        reason = f"{right} should be `{fault.name} = {fault.sound}`. {fault.why}"
    else:
        reason = " ".join(["Every line is sound.", *dict.fromkeys(line.why for line in lines)])
    width = max(map(len, code))
    numbered = [f"{text:{width}}  # {i}" for i, text in enumerate(code, 1)]
    return Draw(
        stem=stem,
        listing="\n".join([*setup.splitlines(), *numbered]),
        prompt="At most one numbered line has a mistake in it. Which?",
        right=right,
        wrong=wrong,
        reason=reason,
    )
