"""Released problems whose variants are not equally hard. Each has an evener one in its place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from helpers.authoring import Problem, Rng, Variant


@dataclass(eq=False, kw_only=True)
class Replaced(Problem):
    """A problem that is kept for the homeworks and practice logs that name it."""

    # The id of the problem to set instead.
    successor: str


def replaced_by(successor: Problem) -> Callable[[Callable[[Rng], Variant]], Replaced]:
    """Like `problem`, with the parameters, points and lesson of the one that takes its place."""

    def replaced(draw: Callable[[Rng], Variant]) -> Replaced:
        fields: dict[str, Any] = vars(successor) | {"id": draw.__name__, "draw": draw}
        return Replaced(**fields, successor=successor.id)

    return replaced
