"""Find the class of inputs that fails, by removing one trait and running the answer again."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from helpers.checking.cases import TestCases
from helpers.checking.compare import alike
from helpers.checking.diagnosis.budget import OVERTIME
from helpers.checking.diagnosis.cause import Cause, Kind, listed
from helpers.checking.diagnosis.edits.calls import OTHER_PERCENTILES
from helpers.checking.diagnosis.failed_answer import SURVEY_SECONDS, FailedAnswer
from helpers.checking.diagnosis.program import called
from helpers.checking.exercise import Case, arguments

Change = Callable[[Case], Case]
SORTING = ("sort", "sorted", "quantiles")


def _is_floats(value: Any, *ndim: int) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim in ndim


def _each(change: Callable[[Any], Any], *ndim: int) -> Change:
    return lambda case: {
        name: change(value) if _is_floats(value, *ndim) else value for name, value in case.items()
    }


def _one(name: str, change: Callable[[Any], Any]) -> Change:
    return lambda case: case | {name: change(case[name])}


def _varied(table: Any) -> Any:
    is_constant = np.nanmin(table, axis=0) == np.nanmax(table, axis=0)
    return table + np.arange(len(table))[:, None] * is_constant * (len(table) > 2)


def _untied(values: Any) -> Any:
    tied = any(len(set(column)) < len(column) for column in np.atleast_2d(values.T))
    nudges = np.nanstd(values, axis=0)[..., None] * np.linspace(0, 0.01, len(values))
    return (values.T + tied * nudges).T


def _sorted_by(name: str) -> Change:
    def change(case: Case) -> Case:
        order = np.argsort(case[name], kind="stable")
        return {n: v[order] if np.shape(v)[:1] == order.shape else v for n, v in case.items()}

    return change


def _repeated(case: Case) -> Case:
    # The first is repeated more often, so that no quartile falls on the step between two values.
    return {
        n: np.repeat(v, [150] + [100] * (len(v) - 1), axis=0) if np.ndim(v) else v
        for n, v in case.items()
    }


def _one_feature(case: Case) -> Case:
    # Only a table with a capital name, such as X, has features for its columns.
    width = next(
        value.shape[-1]
        for name, value in case.items()
        if name[0].isupper() and _is_floats(value, 2)
    )
    return _each(lambda v: v[..., :1] if v.shape[-1] == width else v, 1, 2)(case)


def _traits(case: Case, *, few_outcomes: bool) -> Iterator[tuple[Change, str]]:
    """Yield changes that each remove a trait, with what to say if the answer is then right."""
    filled = _each(lambda v: np.where(np.isnan(v), np.nanmean(v, axis=0) + 1, v), 1, 2)
    yield filled, "It fails only on missing values. Look at how each step treats NaN"
    words = "It fails only on a constant column, whose spread is zero or a rounding error"
    yield _each(_varied, 2), words
    words = "It fails only on repeated values. Look at ties, and at differences of zero"
    yield _each(_untied, 1, 2), words
    for name, value in arguments(case).items():
        if isinstance(value, np.ndarray) and value.ndim == 1:
            yield _sorted_by(name), f"It is right only if `{name}` comes sorted, which it need not"
        if isinstance(value, float) or (_is_floats(value, 1, 2) and not few_outcomes):
            words = (
                f"It fails only on negative values of `{name}`. Look at what happens to the sign"
            )
            yield _one(name, abs), words
        if _is_floats(value, 1, 2):
            centred = _one(name, lambda v: v - np.nanmean(v, axis=0))
            yield (
                centred,
                f"It is right only if `{name}` has a mean of zero. "
                "Look at how you subtract or restore it",
            )
    words = "It is right for one feature and wrong for several. Look at how you combine the columns"
    yield _one_feature, words


def trait_that_fails(failed: FailedAnswer) -> Cause | None:
    if failed.exercise.verify or not failed.is_reproducible:
        return None
    case = failed.tests.cases[failed.failing[0]]
    for change, words in _traits(
        case, few_outcomes=isinstance(failed.tests.expected[0], str | int)
    ):
        # Not every change fits every case.
        with suppress(StopIteration, LookupError, ValueError, TypeError):
            if failed.budget.time_spent < OVERTIME and _cures(failed, change):
                return Cause(Kind.INPUTS, f"{words}.")
    return None


def percentiles_by_hand(failed: FailedAnswer) -> Cause | None:
    """Find code that sorts, and passes once rows are repeated until all percentile rules agree."""
    sorts = [(s, node) for s in failed.sources for node in s.nodes if called(node) in SORTING]
    values = [value for index in failed.failing for value in failed.tests.cases[index].values()]
    # A model would take too long on so many rows.
    is_plain = all(isinstance(value, np.ndarray | str | int | float) for value in values)
    applies = sorts and is_plain and not failed.exercise.verify and not failed.first.error
    if not applies or not failed.is_reproducible:
        return None
    first = TestCases(failed.exercise, [_repeated(failed.tests.cases[failed.failing[0]])])
    if not failed.passes(first, seconds=SURVEY_SECONDS / 4) or not _cures(
        failed, _repeated, SURVEY_SECONDS
    ):
        return None
    return Cause(
        Kind.FUNCTION, sorts[-1][0].say(sorts[-1][1].lineno, f"your code {OTHER_PERCENTILES}")
    )


def _cures(failed: FailedAnswer, change: Change, seconds: float | None = None) -> bool:
    """Whether the answer passes the failing cases and a second draw, once both are changed."""
    failing = [failed.tests.cases[index] for index in failed.failing]
    changed = TestCases(failed.exercise, [change(case) for case in failing])
    for old, new in zip(failing, changed.cases, strict=True):
        if all(old[name] is new[name] or alike(old[name], new[name]) for name in old):
            return False
    if any(right is None for right in changed.expected) or not failed.passes(
        changed, seconds=seconds
    ):
        return False
    # A change that leaves nothing to get wrong proves nothing.
    wider = TestCases(failed.exercise, [change(case) for case in failed.second_draw.cases])
    is_trivial = all(alike(right, wider.expected[0]) for right in wider.expected)
    return not is_trivial and failed.passes(wider, seconds=seconds)


def values_that_fail(failed: FailedAnswer) -> Cause | None:
    """Find an argument whose value tells the failing cases from the others, on two draws."""
    if len(failed.failing) == len(failed.attempts) or failed.budget.time_spent > OVERTIME:
        return None
    other = failed.second_draw
    attempts = failed.run(other.indices, tests=other)
    outcomes = [*failed.faults, *map(other.fault, other.indices, attempts)]
    cases = [*failed.tests.cases, *other.cases]
    for name in arguments(cases[0]):
        plain = [
            (c[name], fault)
            for c, fault in zip(cases, outcomes, strict=True)
            if np.isscalar(c.get(name))
        ]
        bad = {value for value, fault in plain if fault}
        good = {value for value, fault in plain if not fault}
        if bad and good and not bad & good and (words := _separation(name, bad, good)):
            return Cause(Kind.INPUTS, f"Your code is right except {words}.")
    return None


def _separation(name: str, bad: set[Any], good: set[Any]) -> str | None:
    if all(isinstance(value, str) for value in bad | good):
        values = listed([f"`{value!r}`" for value in sorted(bad)])
        return f"where `{name}` is {values}: the fault is in that branch"
    if len(good) < 3 or len(bad) < 2:
        return None
    if max(bad) < min(good):
        return (
            f"for the smallest values of `{name}`. "
            "Look for a fixed number or an approximation that needs it large"
        )
    if min(bad) > max(good):
        return (
            f"for the largest values of `{name}`. "
            "Look for a fixed number or a limit that needs it small"
        )
    return None
