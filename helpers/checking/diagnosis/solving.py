"""Solve for the value that a typed number would need, where guessing could not find it."""

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.edits import Edit, Rank, Slip
from helpers.checking.diagnosis.edits.edit import splice
from helpers.checking.diagnosis.edits.numbers import is_quantity, wrong_number
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.known import parts
from helpers.checking.diagnosis.program import Source, number

SECANT_STEPS = 12
# A value with so few digits is hardly chance: it shows which number is the wrong one.
ROUND_DIGITS = 3


def solved_numbers(failed: FailedAnswer, until: float) -> list[Edit]:
    """Edits of a typed number that make one case right. Numbers beside no variable come first."""
    found = []
    for source in failed.sources[:1] if not failed.exercise.verify else []:
        for nodes in _typed_numbers(source):
            if failed.spent < until and (value := _solved(failed, source, nodes)) is not None:
                rounded = float(f"{value:.{ROUND_DIGITS}g}")
                is_round = math.isclose(value, rounded, rel_tol=1e-7)
                edit = _with_value(source, nodes, rounded if is_round else value, is_round=is_round)
                beside_a_name = any(
                    source.is_read(part) for part in ast.walk(source.parent[nodes[0]])
                )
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


def _with_value(source: Source, nodes: list[Any], value: float, *, is_round: bool = False) -> Edit:
    slip = Slip(
        Rank.USUAL if is_round else Rank.WILD, Kind.NUMBER, wrong_number(source, nodes[0], value)
    )
    return splice(source, nodes[0], slip, *((*source.span(node), f"({value})") for node in nodes))


def _solved(failed: FailedAnswer, source: Source, nodes: list[Any]) -> float | None:
    """The value for these nodes that makes the last failing case right, if one is found."""
    index = failed.failing[-1]
    expected = failed.tests.expected[index]

    def flat(result: Any) -> Any:
        return np.concatenate(
            [np.asarray(part, dtype=float).ravel() for part in parts(result, expected)]
        )

    def error(value: float) -> float:
        result = failed.run([index], {source.name: _with_value(source, nodes, value).text})[
            0
        ].result
        if result is None:
            raise ValueError("no result for this value")
        # On this scale a power is about as straight as a sum.
        return float(np.nansum(np.arcsinh(flat(result)) - np.arcsinh(flat(expected))))

    start = float(number(nodes[0]))
    # By its logarithm, a number can grow many times over without a step across zero.
    for from_scale in (lambda step: start * math.exp(step), lambda step: start + step):
        with suppress(TypeError, ValueError, ArithmeticError):
            return from_scale(_root(lambda step: error(from_scale(step))))  # noqa: B023
    return None


def _root(function: Callable[[float], float]) -> float:
    """Find a root by the secant method, starting from 0."""
    old, new, old_error = 0.0, 0.01, function(0)
    for _ in range(SECANT_STEPS):
        if abs(error := function(new)) < 1e-11:
            return new
        old, new, old_error = new, new - error * (new - old) / (error - old_error), error
    raise ArithmeticError("no root")
