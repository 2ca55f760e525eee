"""An exercise's named mistakes. They teach best, so they are looked for first."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from helpers.checking.compare import alike
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.inquiry import Inquiry, same
from helpers.checking.exercise import Mistake
from helpers.checking.protocol import Attempt

# A mistake may be made with a rounded number, such as 1/3 typed as 0.333.
NEARLY = 3e-3


def _as_cause(*mistakes: Mistake) -> Cause:
    return Cause(Kind.KNOWN, " Also: ".join(mistake.message for mistake in mistakes), mistakes[0].name)


def known_throughout(inquiry: Inquiry) -> Cause | None:
    """The answer does what a known mistake does, on every case."""
    order = [*inquiry.failing, *(index for index in inquiry.indices if index not in inquiry.failing)]
    for agree in (same, _nearly_same):
        for mistake in inquiry.exercise.mistakes:
            pairs = ((index, inquiry.paper.attempt_of(mistake.answer, index)) for index in order)
            if all(_agrees(inquiry, index, theirs, agree) for index, theirs in pairs):
                return _as_cause(mistake)
    return None


def _agrees(inquiry: Inquiry, index: int, theirs: Attempt, agree: Any) -> bool:
    if not inquiry.faults[index]:
        return same(inquiry.attempts[index], theirs) or not inquiry.paper.fault(index, theirs)
    return agree(inquiry.attempts[index], theirs) and (agree is same or _far_from_right(inquiry, index))


def _nearly_same(first: Attempt, second: Attempt) -> bool:
    return not first.error and not second.error and alike(first.result, second.result, NEARLY)


def _far_from_right(inquiry: Inquiry, index: int) -> bool:
    others = (i for i in inquiry.failing if not alike(inquiry.attempts[i].result, inquiry.paper.expected[i], NEARLY))
    return not inquiry.exercise.verify and any(True for _ in others)


def named_by_property(inquiry: Inquiry) -> Cause | None:
    """The property check gives one and the same reason wherever the answer fails."""
    named = _named(inquiry)
    return _as_cause(named[0]) if len(named) == 1 and named[0] else None


def named_here_and_there(inquiry: Inquiry) -> Cause | None:
    """The property check gives two reasons, each for some of the failures."""
    named = _named(inquiry)
    if len(named) != 2 or not named[0] or not named[1]:
        return None
    text = f"It goes wrong in two ways. For some inputs: {named[0].message} For others: {named[1].message}"
    return Cause(Kind.KNOWN, text, named[0].name)


def _named(inquiry: Inquiry) -> list[Any]:
    by_answer = {mistake.answer: mistake for mistake in inquiry.exercise.mistakes}
    return list(dict.fromkeys(by_answer.get(fault.mistake) for fault in inquiry.faults if fault))  # type: ignore[arg-type]


def parts(result: Any, expected: Any) -> list[Any]:
    """A result cut up as the expected one is."""
    if isinstance(expected, tuple):
        fits = isinstance(result, tuple | list | np.ndarray) and len(result) == len(expected)
        return list(result) if fits else [None] * len(expected)
    if isinstance(expected, Mapping):
        return [result.get(key) if isinstance(result, Mapping) else None for key in expected]
    return [result]


def known_in_part(inquiry: Inquiry) -> Cause | None:
    """Wherever a known mistake shows, the answer has that very result, though it has other faults too."""
    if inquiry.exercise.verify:
        return None
    found, covered = [], set[tuple[int, int]]()
    for mistake in inquiry.exercise.mistakes:
        shown = set()
        for place, mine, theirs in _where_it_shows(inquiry, mistake):
            if theirs is None or inquiry.spent > 0.6 or not alike(mine, theirs):
                break
            shown.add((place, is_distinctive(theirs)))
        else:
            if any(distinctive for _, distinctive in shown) and {place for place, _ in shown} - covered:
                found.append(mistake)
                covered |= {place for place, _ in shown}
    return _as_cause(*found[:2]) if found else None


def _where_it_shows(inquiry: Inquiry, mistake: Mistake) -> Iterator[tuple[tuple[int, int], Any, Any]]:
    for index, expected in enumerate(inquiry.paper.expected):
        results = inquiry.attempts[index].result, inquiry.paper.attempt_of(mistake.answer, index).result, expected
        for position, (mine, theirs, right) in enumerate(zip(*(parts(r, expected) for r in results), strict=True)):
            if not alike(theirs, right):
                yield (index, position), mine, theirs


def is_distinctive(value: Any) -> bool:
    """Whether two methods are unlikely to arrive at this by chance, as they might at a word, a label or NaN."""
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return False
    return bool(np.any(np.isfinite(numbers) & (numbers * 4 % 1 != 0)))
