"""Run an answer on an exercise's cases and reach a verdict."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from helpers.checking.attempt import Attempt, attempt
from helpers.checking.compare import require_equal
from helpers.checking.describe import describe, describe_arguments, shorten
from helpers.checking.exercise import Answer, Case, Exercise, Mistake, Wrong, arguments
from helpers.checking.seeds import case_generator
from helpers.checking.verdict import Status, Verdict

FRESH_FAILURE = (
    "It failed on fresh inputs of the kind that the exercise describes. "
    "Does it compute its result from its arguments, for any such input?"
)


def judge(exercise: Exercise, answer: Any, *, fresh: bool = False) -> Verdict:
    """The verdict on the visible cases or, with `fresh`, on the course folder's own draw."""
    if not callable(answer):
        reason = f"`check` needs your function itself, not a value: write `{exercise.id}` without brackets."
        return Verdict(exercise.id, Status.WRONG, reason, fresh=fresh)
    with warnings.catch_warnings(action="ignore"):
        cases = list(exercise.cases(case_generator(exercise.id, fresh=fresh)))
        for case in cases:
            failure = _failure(exercise, answer, case, cases)
            if failure:
                return _without_the_case(failure) if fresh else failure
    summary = "Right on fresh inputs too." if fresh else exercise.takeaway
    return Verdict(exercise.id, Status.RIGHT, summary, fresh=fresh)


def _without_the_case(failure: Verdict) -> Verdict:
    # Fresh cases serve the whole class and every resubmission, so their numbers stay out of feedback.
    return replace(failure, summary=FRESH_FAILURE if failure.details else failure.summary, details={}, fresh=True)


def _failure(exercise: Exercise, answer: Answer, case: Case, cases: list[Case]) -> Verdict | None:
    tried = attempt(exercise, answer, case, watched=True)
    if isinstance(tried.error, NotImplementedError) and not str(tried.error):
        reason = "Replace `raise NotImplementedError()` with your code, run that cell, then run this one."
        return Verdict(exercise.id, Status.NOT_ATTEMPTED, reason)
    if tried.breach:
        reason = (
            f"Your answer hands the work to `{tried.breach}`, which this exercise rules out: "
            "the point is to work it out yourself."
        )
        return Verdict(exercise.id, Status.WRONG, reason)

    named = None
    if tried.error is not None:
        status, reason = Status.CRASHED, f"{type(tried.error).__name__}: {shorten(str(tried.error))}"
        details = {"Your code": tried.failing_line(), "Input": describe_arguments(arguments(case))}
    else:
        expected = None if exercise.verify else attempt(exercise, exercise.solution, case).result
        try:
            _require_right(exercise, tried.result, expected, case)
            return None
        except Wrong as wrong:
            status, reason, named = Status.WRONG, str(wrong), wrong.mistake
        details = {"Input": describe_arguments(arguments(case)), "You returned": describe(tried.result)}
        if expected is not None:
            details["Expected"] = describe(expected)

    details = {label: text for label, text in {**details, "You printed": tried.printed}.items() if text}
    verdict = Verdict(exercise.id, status, reason, details)
    for mistake in exercise.mistakes:
        if mistake.answer is named or (not named and _matches(exercise, mistake, answer, tried, case, cases)):
            return replace(verdict, mistake=mistake.name, diagnosis=mistake.message)
    return verdict


def _require_right(exercise: Exercise, result: Any, expected: Any, case: Case) -> None:
    if result is None:
        raise Wrong("Your function returned `None`. Is a `return` missing?")
    if exercise.verify:
        exercise.verify(result, **case)
    else:
        require_equal(result, expected)


def _matches(
    exercise: Exercise, mistake: Mistake, answer: Answer, tried: Attempt, case: Case, cases: list[Case]
) -> bool:
    if not tried.same_as(attempt(exercise, mistake.answer, case)):
        return False
    if not isinstance(tried.result, str | int | np.bool_ | np.integer | dict):
        return True
    # A word, a label or a count can agree by chance, so it has to agree on every case.
    return all(attempt(exercise, answer, c).same_as(attempt(exercise, mistake.answer, c)) for c in cases)
