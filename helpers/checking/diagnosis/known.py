"""An exercise's named mistakes. They teach best, so they are looked for first."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from helpers.checking.compare import alike
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.failed_answer import FailedAnswer, same
from helpers.checking.exercise import Mistake
from helpers.checking.protocol import Attempt

# A mistake may be made with a rounded number, such as 1/3 typed as 0.333.
NEARLY = 3e-3
SURE = 3


def as_cause(*mistakes: Mistake) -> Cause:
    return Cause(
        Kind.KNOWN, " Also: ".join(mistake.message for mistake in mistakes), mistakes[0].name
    )


def known_throughout(failed: FailedAnswer) -> Cause | None:
    """Find a named mistake whose results the answer shares on every case where it has one."""
    order = [*failed.failing, *(index for index in failed.indices if index not in failed.failing)]
    # An answer that is itself nearly right is near to many mistakes.
    is_near = all(alike(*pair, NEARLY) for pair in _wrong_and_right(failed))
    far = not is_near and any(map(is_distinctive, failed.tests.expected))
    for agree in (same, _nearly_same) if far else (same,):
        for mistake in failed.exercise.mistakes:
            pairs = ((index, failed.tests.attempt_of(mistake.answer, index)) for index in order)
            if all(_agrees(failed, index, theirs, agree) for index, theirs in pairs):
                return as_cause(mistake)
    found = (mistake for mistake in failed.exercise.mistakes if _is_made_with_a_guard(failed, mistake))
    return next(map(as_cause, found), None)


def _is_made_with_a_guard(failed: FailedAnswer, mistake: Mistake) -> bool:
    """Whether the answer makes this mistake, and differs only in giving numbers where it gives NaN."""
    distinctive = 0
    for index, mine in enumerate(failed.attempts):
        theirs = failed.tests.attempt_of(mistake.answer, index)
        if _agrees(failed, index, theirs, same):
            distinctive += bool(failed.faults[index]) and is_distinctive(mine.result)
        elif not (_is_all_nan(theirs.result) and is_distinctive(mine.result)):
            return False
    return distinctive >= SURE


def _is_all_nan(result: Any) -> bool:
    is_numeric = isinstance(result, float | np.ndarray)
    return is_numeric and alike(result, np.full(np.shape(result), np.nan))


def _wrong_and_right(failed: FailedAnswer) -> list[tuple[Any, Any]]:
    return [(failed.attempts[i].result, failed.tests.expected[i]) for i in failed.failing]


def _agrees(
    failed: FailedAnswer, index: int, theirs: Attempt, agree: Callable[[Attempt, Attempt], bool]
) -> bool:
    both_right = not failed.faults[index] and not failed.tests.fault(index, theirs)
    return both_right or agree(failed.attempts[index], theirs)


def _nearly_same(first: Attempt, second: Attempt) -> bool:
    return not first.error and not second.error and alike(first.result, second.result, NEARLY)


def named_by_property(failed: FailedAnswer) -> Cause | None:
    """Find the named mistake that the property check reports wherever the answer fails."""
    named = _named(failed)
    return as_cause(named[0]) if len(named) == 1 and named[0] else None


def named_here_and_there(failed: FailedAnswer) -> Cause | None:
    """Find one or two named mistakes that the property check reports on most failures."""
    named = [mistake for mistake in _named(failed) if mistake]
    unnamed = sum(1 for fault in failed.faults if fault and not fault.mistake)
    if not 0 < len(named) <= 2 or 3 * unnamed > len(failed.failing):
        return None
    if len(named) == 1:
        return Cause(Kind.KNOWN, f"For most inputs that fail: {named[0].message}", named[0].name)
    some, others = (mistake.message for mistake in named)
    text = f"It goes wrong in two ways. For some inputs: {some} For others: {others}"
    return Cause(Kind.KNOWN, text, named[0].name)


def _named(failed: FailedAnswer) -> list[Mistake | None]:
    by_answer: dict[Any, Mistake] = {
        mistake.answer: mistake for mistake in failed.exercise.mistakes
    }
    return list(dict.fromkeys(by_answer.get(fault.mistake) for fault in failed.faults if fault))


def parts(result: Any, expected: Any) -> list[Any]:
    """Split a result into parts as the expected tuple or dict is split."""
    if isinstance(expected, tuple):
        fits = isinstance(result, tuple | list | np.ndarray) and len(result) == len(expected)
        return list(result) if fits else [None] * len(expected)
    if isinstance(expected, Mapping):
        return [result.get(key) if isinstance(result, Mapping) else None for key in expected]
    return [result]


def known_in_part(failed: FailedAnswer) -> Cause | None:

    found = mistakes_in_part(failed)
    return as_cause(*found[:2]) if found else None


def mistakes_in_part(failed: FailedAnswer) -> list[Mistake]:
    """The named mistakes whose very result the answer has where they show, among other faults."""
    found, covered = [], set[tuple[int, int]]()
    for mistake in [] if failed.exercise.verify else failed.exercise.mistakes:
        if (shared := _shared_with(failed, mistake)) - covered:
            found.append(mistake)
            covered |= shared
    return found


def _shared_with(failed: FailedAnswer, mistake: Mistake) -> set[tuple[int, int]]:
    """The places where the answer makes this mistake. Empty unless chance is ruled out."""
    shared, distinctive, others = set[tuple[int, int]](), 0, 0
    for place, mine, theirs, right in _where_it_shows(failed, mistake):
        is_late = failed.budget.time_spent > 1
        if theirs is None or alike(mine, right) or others > len(shared) or is_late:
            return set()
        if alike(mine, theirs):
            shared.add(place)
            distinctive += is_distinctive(theirs) and not alike(np.abs(theirs), np.abs(right))
        else:
            others += 1
    # A second fault may hide the mistake on some cases, and then it takes more to be sure.
    return shared if distinctive >= (SURE if others else 1) and others < len(shared) else set()


def _where_it_shows(
    failed: FailedAnswer, mistake: Mistake
) -> Iterator[tuple[tuple[int, int], Any, Any, Any]]:
    for index, expected in enumerate(failed.tests.expected):
        mistaken = failed.tests.attempt_of(mistake.answer, index).result
        split = (parts(r, expected) for r in (failed.attempts[index].result, mistaken, expected))
        for position, (mine, theirs, right) in enumerate(zip(*split, strict=True)):
            if not alike(theirs, right):
                yield (index, position), mine, theirs, right


def is_distinctive(value: Any) -> bool:
    """Whether two methods are unlikely to reach this value by chance, unlike a label or NaN."""
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return False
    return bool(np.any(np.isfinite(numbers) & (numbers * 4 % 1 != 0)))


def leaves_doubt(failed: FailedAnswer) -> bool:
    """Whether the wrong results are so plain, such as all zeros, that other slips give them too."""
    if failed.exercise.verify:
        return False
    return not any(
        is_distinctive(mine) and not alike(np.abs(mine), np.abs(right))
        for result, expected in _wrong_and_right(failed)
        for mine, right in zip(parts(result, expected), parts(expected, expected), strict=True)
    )
