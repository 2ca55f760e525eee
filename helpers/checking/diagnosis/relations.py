"""Relate the result to the expected one, in a way that holds on every case."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain, permutations
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.checking.compare import ORDINALS, alike
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.known import parts
from helpers.checking.exercise import Case, arguments
from helpers.checking.protocol import Attempt

Numbers = NDArray[np.float64]
Pairs = list[tuple[Numbers, Numbers]]

# What the learner would have, given the right values. The words follow "Your result".
RESHAPED: list[tuple[Callable[[Numbers], Any], Kind, str]] = [
    (np.ravel, Kind.SHAPE, "holds the right values, but flattened"),
    (np.transpose, Kind.AXIS, "holds the right values with rows and columns exchanged"),
    (lambda e: e[1:], Kind.NUMBER, "lacks its first entry"),
    (lambda e: e[:-1], Kind.NUMBER, "lacks its last entry: a bound is off by one"),
    (lambda e: e[-1], Kind.SHAPE, "is only the last entry of what is asked for. Keep them all"),
    (lambda e: e[0], Kind.SHAPE, "is only the first entry of what is asked for"),
    (lambda e: e[:1], Kind.SHAPE, "holds only the first entry of what is asked for"),
    (np.mean, Kind.AXIS, "is the mean of the right values. Keep them apart"),
    (np.sum, Kind.AXIS, "is the total of the right values. Keep them apart"),
    (lambda e: e[::-1], Kind.ORDER, "holds the right values in reverse order"),
    (
        lambda e: np.roll(e, -1, axis=-1),
        Kind.ORDER,
        "holds the right values, but what belongs first comes last",
    ),
    (
        np.negative,
        Kind.OPERATOR,
        "has the wrong sign throughout. Look for a difference that is the wrong way round",
    ),
    (np.reciprocal, Kind.RELATED, "is the reciprocal of the right one: a fraction is upside down"),
    (np.square, Kind.RELATED, "is the square of the right one: a square root is missing"),
    (
        np.sqrt,
        Kind.RELATED,
        "is the square root of the right one: a square is missing, or a root is one too many",
    ),
    (np.abs, Kind.RELATED, "has the right size, but has lost its sign"),
    (
        lambda e: 1 - e,
        Kind.RELATED,
        "is the complement of the right one: you have counted or tested the opposite",
    ),
    (lambda e: 100 * e, Kind.RELATED, "is a percentage, where a fraction is asked for"),
    (
        np.trunc,
        Kind.INTEGERS,
        "has lost its fractions, as happens to values stored in an array of integers",
    ),
    *(
        (
            lambda e, n=n: e.round(n),
            Kind.ROUNDING,
            "is the right one, rounded too far. Do not round",
        )
        for n in range(8)
    ),
]
CLOSE = 2e-3


def related(failed: FailedAnswer) -> Cause | None:
    """Find how each wrong part of the result follows from the right one, such as by its sign."""
    if failed.exercise.verify or any(tried.error for tried in failed.attempts):
        return None
    results, expected = [tried.result for tried in failed.attempts], failed.tests.expected
    if cause := _packaging(results, expected):
        return cause
    mine, right = list(map(parts, results, expected)), list(map(parts, expected, expected))
    if isinstance(expected[0], Mapping):
        groups = [("Each entry of your dict", [*chain(*mine)], [*chain(*right)])]
    else:
        names = [f"Your {o} result" for o in ORDINALS] if len(right[0]) > 1 else ["Your result"]
        groups = [
            (names[i], [r[i] for r in mine], [e[i] for e in right]) for i in range(len(right[0]))
        ]
    for name, got, wanted in groups:
        if not all(map(alike, got, wanted)) and (
            found := next(_relations(got, wanted, failed), None)
        ):
            return Cause(found[0], f"{name} {found[1]}.")
    return None


def rearranged(failed: FailedAnswer) -> Cause | None:
    """Find that the things returned pass in another order, or that one of them passes alone."""
    results: list[Any] = [tried.result for tried in failed.attempts]
    sizes = {len(result) if isinstance(result, tuple | list) else 0 for result in results}
    if len(sizes) > 1 or not 1 < (size := sizes.pop()) < 5:
        return None

    def passes(pick: Callable[[Any], Any]) -> bool:
        return not any(
            failed.tests.fault(i, Attempt(result=pick(result))) for i, result in enumerate(results)
        )

    if any(passes(itemgetter(*order)) for order in permutations(range(size))):
        return Cause(Kind.ORDER, "You return the right things in the wrong order.")
    if any(passes(itemgetter(position)) for position in range(size)):
        return Cause(
            Kind.SHAPE,
            "The right result is among the several things that you return. Return it alone.",
        )
    return None


def _packaging(results: list[Any], expected: list[Any]) -> Cause | None:
    """Find right values in the wrong container or type."""
    always = partial(_always, list(zip(results, expected, strict=True)))

    if always(lambda r, e: isinstance(e, tuple) and any(alike(r, part) for part in e)):
        return Cause(
            Kind.SHAPE,
            "You return only one of the things that are asked for. Return them all, in order.",
        )
    if always(
        lambda r, e: (
            isinstance(e, Mapping | tuple)
            and type(r) is not type(e)
            and alike(_values(r), _values(e))
        )
    ):
        kind = "dict" if isinstance(expected[0], Mapping) else "tuple"
        return Cause(
            Kind.SHAPE, f"Your values are right, but the exercise asks for them in a {kind}."
        )
    if always(
        lambda r, e: isinstance(e, Mapping) and set(r) != set(e) and alike(_values(r), _values(e))
    ):
        return Cause(
            Kind.SHAPE,
            "Your values are right, but they have to stand under the keys that you were given.",
        )
    if always(lambda r, e: isinstance(r, str | None) and _letters(str(r)) == _letters(str(e))):
        words = (
            "text, spelt exactly as in the exercise"
            if isinstance(expected[0], str)
            else "a value, and not text"
        )
        return Cause(Kind.SHAPE, f"You have the right answer, but it has to be {words}.")
    if always(
        lambda r, e: isinstance(r, str) and r.startswith(("<generator", "<map", "<zip", "<set"))
    ):
        return Cause(
            Kind.SHAPE,
            "You return a generator, a `map` or a set, which is not a row of numbers. Use a list.",
        )
    return None


def _values(value: Any) -> tuple[Any, ...]:
    return tuple(value.values() if isinstance(value, Mapping) else value)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _relations(
    got: list[Any], wanted: list[Any], failed: FailedAnswer
) -> Iterator[tuple[Kind, str]]:
    try:
        pairs = [
            (np.asarray(g, dtype=float), np.asarray(w, dtype=float))
            for g, w in zip(got, wanted, strict=True)
        ]
    except (TypeError, ValueError, OverflowError):
        return
    # Any slip that leaves next to nothing would pass for a small value that was rounded to 0.
    is_tiny = _always(pairs, lambda g, w: np.abs(g).max() < CLOSE) and any(
        g.any() for g, _ in pairs
    )
    for change, kind, words in RESHAPED:
        if is_tiny and kind in (Kind.INTEGERS, Kind.ROUNDING):
            continue
        if _always(pairs, lambda g, w, change=change: alike(g, change(w))):
            yield kind, words
    if _always(pairs, lambda g, w: g.shape != w.shape and alike(np.squeeze(g), np.squeeze(w))):
        yield Kind.SHAPE, "holds the right values in the wrong shape: look at the axes of length 1"
    if _always(pairs, lambda g, w: g.shape == w.shape):
        yield from _of_one_shape(pairs, failed)
    elif _always(pairs, lambda g, w: g.ndim == 0 < w.ndim):
        words = (
            "is one number, and should be several. A mean or a sum with no `axis` pools everything"
        )
        yield Kind.AXIS, words
    elif _always(pairs, lambda g, w: g.ndim > w.ndim):
        yield Kind.SHAPE, "has too many axes"


def _always(pairs: Pairs, holds: Callable[..., Any]) -> bool:
    try:
        return all(holds(*pair) for pair in pairs)
    except (TypeError, ValueError, AttributeError, IndexError):
        return False


def _of_one_shape(pairs: Pairs, failed: FailedAnswer) -> Iterator[tuple[Kind, str]]:
    mine, right = (
        np.concatenate([part.ravel() for part in side]) for side in zip(*pairs, strict=True)
    )
    if _always(pairs, lambda g, w: alike(np.sort(g, axis=None), np.sort(w, axis=None))):
        words = "holds the right values in another order. Each has to stay in its own position"
        yield Kind.ORDER, words
    if (
        np.allclose(mine, right, rtol=CLOSE, atol=CLOSE / 10, equal_nan=True)
        and len(failed.failing) > 1
    ):
        yield (
            Kind.ROUNDING,
            "is close but not exact. Look for rounding, "
            "an approximation or a search that stops early",
        )
    if len(set(right.round(9))) < 3 or not np.isfinite(mine).all():
        return
    if np.ptp(mine) == 0:
        words = "is the same for every input: something cancels or overrides the arguments"
        yield Kind.UNUSED, words
    elif factor := _factor(mine, right):
        size, side = max((factor, "large"), (1 / factor, "small"), key=lambda pair: abs(pair[0]))
        words = f"is always too {side} by a factor of {size:.4g}: a number is wrong or missing"
        yield Kind.RELATED, words
    elif np.allclose(mine - right, mine[0] - right[0]):
        side = "large" if mine[0] > right[0] else "small"
        words = f"is always {abs(mine[0] - right[0]):.4g} too {side}: a number is wrong or missing"
        yield Kind.RELATED, words
    if len(pairs) != len(failed.tests.cases):
        return
    cases = failed.tests.cases
    factors = [_factor(g.ravel(), w.ravel()) for g, w in pairs]
    for words in _sizes(cases[0]) if all(factors) else []:
        sizes = np.array([_sizes(case).get(words, np.nan) for case in cases], dtype=float)
        for power, side in ((1, "large"), (-1, "small")):
            if np.allclose(factors, sizes**power):
                yield Kind.RELATED, f"is too {side} by a factor of {words}"


def _factor(mine: Numbers, right: Numbers) -> float:
    """The number by which all the right values were multiplied, or 0."""
    factor = float(mine @ right / (right @ right)) if right.any() else 1.0
    return factor if factor and alike(mine / factor, right) else 0.0


def _sizes(case: Case) -> dict[str, float]:
    """The factors by which a result is often off for this case, each under its description."""
    sizes: dict[str, float] = {}
    for name, value in arguments(case).items():
        if isinstance(value, np.ndarray):
            n, rows = len(value), f"the length of `{name}`"
            sizes |= {f"n, {rows}": n, f"√n, where n is {rows}": n**0.5}
            ratio, advice = n / max(n - 1, 1e-9), f"where n is {rows}. This course divides by n"
            sizes |= {f"n/(n − 1), {advice}": ratio, f"√(n/(n − 1)), {advice}": ratio**0.5}
            sizes[f"the number of features in `{name}`"] = value.shape[-1]
        elif isinstance(value, int | float):
            sizes[f"`{name}`"] = float(value)
    return sizes
