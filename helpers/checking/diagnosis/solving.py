"""Solve for the value that a typed number would need, where guessing could not find it."""

import ast
import math
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from helpers.checking.diagnosis.budget import Limit
from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits import Edit, Rank, Slip
from helpers.checking.diagnosis.edits.edit import splice
from helpers.checking.diagnosis.edits.numbers import is_quantity, wrong_number
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.known import parts
from helpers.checking.diagnosis.program import Source, number
from helpers.checking.protocol import Splice

SECANT_STEPS = 12
# A value with so few digits is hardly chance: it shows which number is the wrong one.
ROUND_DIGITS = 3


def solved_numbers(failed: FailedAnswer, until: Limit) -> list[Edit]:
    """Edits of a typed number that make one case right. Numbers beside no variable come first."""
    if failed.exercise.verify or not failed.sources:
        return []
    source, found = failed.sources[0], []
    typed = list(_typed_numbers(source))
    for nodes, value in zip(typed, _solved(failed, source, typed, until), strict=True):
        if value is not None:
            rounded = float(f"{value:.{ROUND_DIGITS}g}")
            is_round = math.isclose(value, rounded, rel_tol=1e-7)
            edit = _with_value(source, nodes, rounded if is_round else value, is_round=is_round)
            beside_a_name = any(source.is_read(part) for part in ast.walk(source.parent[nodes[0]]))
            found.append((beside_a_name, not is_round, edit))
    return [edit for *_, edit in sorted(found, key=lambda entry: entry[:2])]


def _typed_numbers(source: Source) -> Iterator[list[Any]]:
    """Each number alone, and together with its repeats."""
    by_value = defaultdict(list)
    for node in source.nodes:
        if is_quantity(source, node):
            by_value[number(node)].append(node)
            yield [node]
    yield from (nodes[::-1] for nodes in by_value.values() if nodes[1:])


def _with_value(source: Source, nodes: list[Any], value: float, *, is_round: bool) -> Edit:
    slip = Slip(
        Rank.USUAL if is_round else Rank.WILD, Kind.NUMBER, wrong_number(source, nodes[0], value)
    )
    return splice(source, nodes[0], slip, *_splices(source, nodes, value))


def _splices(source: Source, nodes: list[Any], value: float) -> tuple[Splice, ...]:
    return tuple((*source.span(node), f"({value})") for node in nodes)


def _solved(
    failed: FailedAnswer, source: Source, typed: list[list[Any]], until: Limit
) -> list[float | None]:
    """For each number, the value that makes the last failing case right, if one is found."""
    index = failed.failing[-1]
    expected = failed.tests.expected[index]
    roots: list[float | None] = [None] * len(typed)
    solvers = [_solver(float(number(nodes[0]))) for nodes in typed]
    guesses = {at: next(solver) for at, solver in enumerate(solvers)}
    # Many numbers are solved for side by side, so that each step is one request.
    while guesses and not until.is_reached:
        batch = list(guesses)[: failed.most_at_once]
        tried = [(source.name, _splices(source, typed[at], guesses[at])) for at in batch]
        for at, result in zip(batch, failed.results(tried, [index], {}), strict=True):
            try:
                guesses[at] = solvers[at].send(_error(result, expected))
            except StopIteration as end:
                roots[at] = end.value
                del guesses[at]
    return roots


def _error(result: Any, expected: Any) -> float | None:
    """How far a result is from the right one, with a sign. None if it is not such numbers."""

    def flat(value: Any) -> Any:
        return np.concatenate([np.asarray(p, dtype=float).ravel() for p in parts(value, expected)])

    with suppress(TypeError, ValueError, ArithmeticError):
        if result is not None:
            # On this scale a power is about as straight as a sum.
            return float(np.nansum(np.arcsinh(flat(result)) - np.arcsinh(flat(expected))))
    return None


def _solver(start: float) -> Generator[float, Any, float | None]:
    """The secant method. It yields guesses, is sent their errors, and returns the root or None."""
    first_error = yield start
    # By its logarithm, a number can grow many times over without a step across zero.
    for guess in (lambda step: start * math.exp(step), lambda step: start + step):
        old, new, old_error = 0.0, 0.01, first_error
        with suppress(TypeError, ArithmeticError):
            for _ in range(SECANT_STEPS if first_error is not None else 0):
                if abs(error := (yield guess(new))) < 1e-11:
                    return float(guess(new))
                old, new, old_error = new, new - error * (new - old) / (error - old_error), error
    return None
