"""Run an answer on an exercise's cases and reach a verdict."""

import warnings
from dataclasses import replace
from typing import Any

from helpers.checking import diagnosis
from helpers.checking.cases import TestCases, draw_cases, unchanged
from helpers.checking.describe import describe, describe_arguments, shorten
from helpers.checking.diagnosis.cause import listed
from helpers.checking.exercise import Exercise, Wrong, arguments
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import NOT_CALLABLE, OUT_OF_TIME, Attempt, Runner
from helpers.checking.verdict import Status, Verdict

# For one call, in the learner's own kernel. The grader has a time limit of its own.
TIME_LIMIT_SECONDS = 10
FRESH_FAILURE = (
    "It failed on fresh inputs of the kind that the exercise describes. "
    "Does it compute its result from its arguments, for any such input?"
)


def judge(
    exercise: Exercise, answer: Any, *, fresh: bool = False, seed: int | None = None
) -> Verdict:
    """Judge an answer on the visible cases and, with `fresh`, on the course folder's draw too."""
    runner = in_this_kernel(answer)
    visible = judge_subject(exercise, runner)
    if fresh and visible.status is Status.RIGHT:
        return judge_subject(exercise, runner, fresh=True, seed=seed)
    return _hidden(visible) if fresh else visible


def in_this_kernel(answer: Any) -> LocalRunner:
    return LocalRunner(answer, unchanged, TIME_LIMIT_SECONDS)


def _hidden(failure: Verdict) -> Verdict:
    """Take the numbers out of a failure, since fresh cases serve the whole class."""
    summary = FRESH_FAILURE if failure.details else failure.summary
    return replace(failure, summary=summary, details={}, fresh=True)


def judge_subject(
    exercise: Exercise,
    subject: Runner,
    *,
    fresh: bool = False,
    seed: int | None = None,
    diagnose: bool = True,
) -> Verdict:
    """Judge the answer behind a `Runner` on the visible cases, or on the fresh ones alone.

    A test cell asks for both, in that order. `diagnose=False` gives the grade without a cause.
    """
    tests = draw_cases(exercise, fresh=fresh, seed=seed)
    with warnings.catch_warnings(action="ignore"):
        attempts = subject.run(tests.to_judge(exercise.rules_out))
        for index in tests.indices:
            tried = attempts[index] if index < len(attempts) else Attempt()
            if wrong := tests.fault(index, tried):
                runner = subject if diagnose else None
                failure = failure_on(tests, index, wrong, attempts, runner, hidden=fresh)
                return _hidden(failure) if fresh else failure
    summary = "Right on fresh inputs too." if fresh else exercise.takeaway
    remark = None if fresh else _remark(tests, attempts)
    return Verdict(exercise.id, Status.RIGHT, summary, fresh=fresh, remark=remark)


def failure_on(
    tests: TestCases,
    index: int,
    wrong: Wrong,
    attempts: list[Attempt],
    runner: Runner | None,
    *,
    hidden: bool,
) -> Verdict:
    """The verdict on a case that fails. With a `runner`, the cause is looked for."""
    tried = attempts[index] if index < len(attempts) else Attempt()
    if refusal := _refusal(tests.exercise, tried):
        return refusal
    failure = _failure(tests, index, tried, wrong)
    if runner and (cause := diagnosis.diagnose(tests, runner, attempts, hidden=hidden)):
        kind = cause.kind.value
        return replace(failure, mistake=cause.mistake, diagnosis=cause.text, cause_kind=kind)
    return failure


def _refusal(exercise: Exercise, tried: Attempt) -> Verdict | None:
    """The verdict on an answer that is no function, is still blank, or breaks a rule."""
    if tried.error == NOT_CALLABLE:
        reason = (
            "`check` needs your function itself, not a value: "
            f"write `{exercise.id}` without brackets."
        )
        return Verdict(exercise.id, Status.WRONG, reason)
    if tried.error == "NotImplementedError" and not tried.message:
        reason = (
            "Replace `raise NotImplementedError()` with your code, "
            "run that cell, then run this one."
        )
        return Verdict(exercise.id, Status.NOT_ATTEMPTED, reason)
    if tried.forbidden:
        reason = (
            f"Your answer hands the work to `{tried.forbidden}`, which this exercise rules out: "
            "the point is to work it out yourself."
        )
        return Verdict(exercise.id, Status.WRONG, reason)
    return None


def _failure(tests: TestCases, index: int, tried: Attempt, wrong: Wrong) -> Verdict:
    inputs, expected = describe_arguments(arguments(tests.cases[index])), tests.expected[index]
    if tried.error:
        status, reason = Status.CRASHED, f"{tried.error}: {shorten(tried.message)}"
        if tried.error == OUT_OF_TIME:
            reason = (
                f"Your code was stopped: it had not finished after {TIME_LIMIT_SECONDS} seconds."
            )
        details = {"Your code": tried.line, "Input": inputs}
    else:
        status, reason = Status.WRONG, str(wrong)
        details = {"Input": inputs, "You returned": describe(tried.result)}
        if expected is not None:
            details["Expected"] = describe(expected)
    details["You printed"] = tried.printed
    details = {label: text for label, text in details.items() if text}
    return Verdict(tests.exercise.id, status, reason, details)


def _remark(tests: TestCases, attempts: list[Attempt]) -> str | None:
    """Advice for a right answer that changes its arguments in place."""
    cases = zip(tests.cases, attempts, strict=False)
    changed = [
        f"`{name}`"
        for case, tried in cases
        for i, name in enumerate(arguments(case))
        if i in tried.changed
    ]
    if not changed:
        return None
    return (
        f"Your function changes {listed(list(dict.fromkeys(changed)))} in place, "
        "so whoever calls it finds their own data altered. "
        "That costs no points here, but it is safer to work on a copy."
    )
