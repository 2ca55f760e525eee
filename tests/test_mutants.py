"""The checks under test: a small edit of a lesson's solution either fails the check or changes nothing.

"Nothing" is judged on inputs that the check does not have: another draw and, where the inputs are plain
arrays, that draw mirrored and shrunk.
"""

import time
import warnings
from itertools import islice

import numpy as np
import pytest

from helpers import exercises
from helpers.checking import NUMPY_ONLY
from helpers.checking.cases import TestCases, draw_cases
from helpers.checking.compare import alike
from helpers.checking.diagnosis.edits import Rank, small_edits
from helpers.checking.diagnosis.program import read
from helpers.checking.local import LocalRunner
from tests.support.lessons import answer_in

# Where each call fits a model or searches, only the most telling edits are tried.
MOST_EDITS, MOST_SLOW_EDITS = 250, 20
SLOW_SECONDS = 0.015


def moved(case, factor):
    """Other magnitudes or signs, with ties and zeros kept. A divisor stays positive."""
    arrays = (name for name, value in case.items() if isinstance(value, np.ndarray) and value.dtype.kind == "f")
    return case | {name: case[name] * (abs(factor) if name == "b" else factor) for name in arrays}


def other_draws(exercise):
    draws = [draw_cases(exercise, fresh=True, seed=11)]
    if exercise.rules_out == NUMPY_ONLY:
        draws += [
            TestCases(exercise, [moved(c, factor) for c in draws[0].cases], lenient=True) for factor in (-1, 1 / 16)
        ]
    return draws


def results(runner, tests, edits, seconds=1.0):
    for index in range(len(tests.cases)):
        yield index, runner.run(tests.request([index], seconds=seconds, edits=edits))[0]


def survivors(exercise, up_to=Rank.USUAL, most=None):
    """The edits that pass the visible check, and are wrong on some other input."""
    runner, visible = LocalRunner(answer_in("source", exercise.id)), draw_cases(exercise)
    started = time.process_time()
    assert not any(visible.fault(*run) for run in results(runner, visible, {}))
    slow = (time.process_time() - started) > SLOW_SECONDS
    limit = max(0.02, 2 * (time.process_time() - started))
    others = other_draws(exercise)
    unedited = [dict(results(runner, tests, {})) for tests in others]
    edits = list(
        islice(small_edits(read(runner.answer_code()), up_to), most or (MOST_SLOW_EDITS if slow else MOST_EDITS))
    )
    assert edits
    for edit in edits:
        changed = {edit.source.name: edit.text}
        if not any(visible.fault(*run) for run in results(runner, visible, changed, limit)) and any(
            tests.fault(index, tried) and not alike(tried.result, before[index].result)
            for tests, before in zip(others, unedited, strict=True)
            for index, tried in results(runner, tests, changed)
        ):
            yield edit.text


@pytest.mark.parametrize("exercise", list(exercises.every()), ids=lambda exercise: exercise.id)
def test_every_edit_of_the_solution_that_changes_its_behaviour_fails(exercise):
    with warnings.catch_warnings(action="ignore"):
        assert list(survivors(exercise)) == []
