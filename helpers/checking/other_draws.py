"""Find an input to show for an answer that fails on hidden ones: a failing one of a public draw."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace

from helpers.checking import seeds
from helpers.checking.cases import TestCases, draw_cases
from helpers.checking.describe import describe_arguments, typed_arguments
from helpers.checking.exercise import Case, Exercise, arguments
from helpers.checking.judging import FRESH_FAILURE, failure_on
from helpers.checking.protocol import Attempt, Runner, RunnerLost
from helpers.checking.verdict import Status, Verdict

# The same for every course, so they tell nothing of a course's own seed.
SEEDS = range(2, 10)
# No further draw is tried once the answer has taken this much processor time.
MOST_SECONDS = 1.0
ALSO_FAILS = "Grading tries more inputs than your check did, and it fails on some, such as the one below."
NONE_FAILS = (
    f"{FRESH_FAILURE} Those inputs stay hidden, and it passed on all {{count}} others that were "
    "tried, so there is no failing input to show."
)


def on_other_draws(exercise: Exercise, runner: Runner, seed: int) -> Verdict:
    """The verdict to show if the answer fails on the hidden cases of `seed`. It never gets those."""
    hidden, count, seconds = draw_cases(exercise, fresh=True, seed=seed), 0, 0.0
    with warnings.catch_warnings(action="ignore"):
        for tests in _draws(exercise, seed):
            attempts: list[Attempt] = []
            try:
                # One call at a time, so that an endless loop still names its input.
                for index in tests.indices:
                    request = tests.request([index], rules_out=exercise.rules_out)
                    attempts.append([*runner.run(request), Attempt()][0])
            except RunnerLost as lost:
                return _unfinished(exercise, tests.cases[len(attempts)], hidden, lost)
            failing = {i: wrong for i in tests.indices if (wrong := tests.fault(i, attempts[i]))}
            if open_to_show := [i for i in failing if not _is_among(tests.cases[i], hidden)]:
                index = min(open_to_show, key=lambda i: _length(tests.cases[i]))
                failure = failure_on(tests, index, failing[index], attempts, runner, hidden=True)
                return _with_input(failure, tests.cases[index])
            count += len(attempts) - len(failing)
            if (seconds := seconds + sum(tried.seconds for tried in attempts)) > MOST_SECONDS:
                break
    return Verdict(exercise.id, Status.WRONG, NONE_FAILS.format(count=count), fresh=True)


def _draws(exercise: Exercise, hidden_seed: int) -> Iterator[TestCases]:
    for seed in (seed for seed in SEEDS if seed != hidden_seed):
        rng = seeds.case_generator(exercise.id, fresh=True, seed=seed)
        yield TestCases(exercise, list(exercise.all_cases(rng)), lenient=True)


def _is_among(case: Case, tests: TestCases) -> bool:
    """Whether the case looks like one of these. Two draws can share a case by chance."""
    if any(hasattr(value, "__wrapped__") for value in case.values()):
        return False  # A black box is shown by a description that all draws share.
    text = describe_arguments(arguments(case))
    return any(describe_arguments(arguments(other)) == text for other in tests.cases)


def _length(case: Case) -> float:
    """How much there is to paste. What cannot be pasted comes last."""
    return len(typed_arguments(arguments(case)) or "") or math.inf


def _unfinished(exercise: Exercise, case: Case, hidden: TestCases, lost: RunnerLost) -> Verdict:
    if _is_among(case, hidden):
        return Verdict(exercise.id, Status.WRONG, FRESH_FAILURE, fresh=True)
    reason = "Your code did not finish in time." if lost.timed_out else "Your code ended Python."
    details = {"Input": describe_arguments(arguments(case))}
    return _with_input(Verdict(exercise.id, Status.CRASHED, reason, details), case)


def _with_input(failure: Verdict, case: Case) -> Verdict:
    """The failure as a hidden check's verdict, with its input ready to paste."""
    if not failure.details:  # It breaks a rule, whatever the input.
        return replace(failure, fresh=True)
    typed = typed_arguments(arguments(case))
    shown = failure.details | ({"Input": typed} if typed else {})
    paste = " Paste it into a cell to try it." if typed else ""
    summary = f"{ALSO_FAILS}{paste} {failure.summary}"
    return replace(failure, summary=summary, details={}, other_draw=shown, fresh=True)
