"""Find the class of inputs that fails, by taking away one of their traits and running the answer again."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from helpers.checking.compare import alike
from helpers.checking.diagnosis.cause import Cause, Kind, listed
from helpers.checking.diagnosis.inquiry import OVERTIME, Inquiry
from helpers.checking.exercise import Case, arguments
from helpers.checking.paper import Paper

Change = Callable[[Case], Case]


def _is_floats(value: Any, *ndim: int) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim in ndim


def _each(change: Callable[[Any], Any], *ndim: int) -> Change:
    return lambda case: {name: change(value) if _is_floats(value, *ndim) else value for name, value in case.items()}


def _one(name: str, change: Callable[[Any], Any]) -> Change:
    return lambda case: case | {name: change(case[name])}


def _varied(table: Any) -> Any:
    return table + np.arange(len(table))[:, None] * (np.nanmin(table, axis=0) == np.nanmax(table, axis=0)) * (
        len(table) > 2
    )


def _untied(values: Any) -> Any:
    tied = any(len(set(column)) < len(column) for column in np.atleast_2d(values.T))
    return (values.T + tied * np.nanstd(values, axis=0)[..., None] * np.linspace(0, 0.01, len(values))).T


def _sorted(case: Case) -> Case:
    lead = next(iter(case.values()))
    order = np.argsort(lead, kind="stable") if _is_floats(lead, 1) else None
    return {n: v[order] if order is not None and np.shape(v) == order.shape else v for n, v in case.items()}


def _one_feature(case: Case) -> Case:
    # Only a table with a capital name, such as X, has features for its columns.
    width = next(value.shape[-1] for name, value in case.items() if name[0].isupper() and _is_floats(value, 2))
    return _each(lambda v: v[..., :1] if v.shape[-1] == width else v, 1, 2)(case)


def _traits(case: Case, *, few_outcomes: bool) -> Iterator[tuple[Change, str]]:
    yield (
        _each(lambda v: np.where(np.isnan(v), np.nanmean(v, axis=0) + 1, v), 1, 2),
        "Missing values trip it up: it is right once each NaN is filled in. Look at what it does with the gaps, "
        "column by column",
    )
    yield (
        _each(_varied, 2),
        "A constant column trips it up: it is right once that column varies. Its spread is zero, or a rounding error"
        " away from zero",
    )
    yield (
        _each(_untied, 1, 2),
        "Repeated values trip it up: it is right once no two values are equal. Look at what it does with a tie, or a"
        " difference of zero",
    )
    yield (
        _sorted,
        "It is right once the input is sorted, so it relies on an order that the input need not have, or sorts one "
        "array and not its partner",
    )
    for name, value in arguments(case).items():
        if isinstance(value, float) or (_is_floats(value, 1, 2) and not few_outcomes):
            yield (
                _one(name, abs),
                f"Negative values of `{name}` trip it up: it is right once they are made positive. Look at what "
                "happens to the sign",
            )
        if _is_floats(value, 1, 2):
            yield (
                _one(name, lambda v: v - np.nanmean(v, axis=0)),
                f"It is right once `{name}` has a mean of zero, so the fault lies in how that mean is taken out or "
                "put back",
            )
    yield (
        _one_feature,
        "It is right for one feature and wrong for several, so it mixes the columns up, or treats them all like one "
        "of them",
    )


def trait_that_fails(inquiry: Inquiry) -> Cause | None:
    if inquiry.exercise.verify:
        return None
    failing = [inquiry.paper.cases[index] for index in inquiry.failing]
    for change, words in _traits(failing[0], few_outcomes=isinstance(inquiry.paper.expected[0], str | int)):
        with suppress(StopIteration, KeyError, ValueError, TypeError):
            if inquiry.spent < OVERTIME and _cures(inquiry, change, failing):
                return Cause(Kind.INPUTS, f"{words}.")
    return None


def _cures(inquiry: Inquiry, change: Change, failing: list[Case]) -> bool:
    changed = Paper(inquiry.exercise, [change(case) for case in failing])
    for old, new in zip(failing, changed.cases, strict=True):
        if all(old[name] is new[name] or alike(old[name], new[name]) for name in old):
            return False
    if any(right is None for right in changed.expected) or not inquiry.passes(changed):
        return False
    # A change that leaves nothing to get wrong proves nothing.
    wider = Paper(inquiry.exercise, [change(case) for case in inquiry.second_opinion.cases])
    return not all(alike(right, wider.expected[0]) for right in wider.expected) and inquiry.passes(wider)


def values_that_fail(inquiry: Inquiry) -> Cause | None:
    """The value of one argument tells the cases that fail from those that pass, on two papers."""
    if len(inquiry.failing) == len(inquiry.attempts) or inquiry.spent > OVERTIME:
        return None
    other = inquiry.second_opinion
    indices = range(len(other.cases))
    outcomes = [*inquiry.faults, *map(other.fault, indices, inquiry.run(indices, paper=other))]
    cases = [*inquiry.paper.cases, *other.cases]
    for name in arguments(cases[0]):
        bad, good = (
            {
                c[name]
                for c, fault in zip(cases, outcomes, strict=True)
                if bool(fault) is side and isinstance(c.get(name), str | int | float)
            }
            for side in (True, False)
        )
        if bad and good and not bad & good and (words := _separation(name, bad, good)):
            return Cause(Kind.INPUTS, f"Your code is right except {words}.")
    return None


def _separation(name: str, bad: set[Any], good: set[Any]) -> str | None:
    if all(isinstance(value, str) for value in bad | good):
        return f"where `{name}` is {listed([f'`{value!r}`' for value in sorted(bad)])}: the fault is in that branch"
    if len(good) < 3 or len(bad) < 2:
        return None
    if max(bad) < 0 <= min(good):
        return f"where `{name}` is negative. Look at what happens to its sign"
    if max(bad) < min(good):
        return f"for the smallest values of `{name}`. Look for a fixed number or an approximation that needs it large"
    if min(bad) > max(good):
        return f"for the largest values of `{name}`. Look for a fixed number or a limit that needs it small"
    return None
