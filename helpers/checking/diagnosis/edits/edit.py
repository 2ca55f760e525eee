"""One small edit, and the slip that it would mend."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from helpers.checking.diagnosis.cause import Kind
from helpers.checking.diagnosis.program import Source
from helpers.checking.protocol import Alternative, Splice, spliced


class Rank(IntEnum):
    """How well an edit explains a failure. A looser one may only compensate for the slip."""

    # The right step met a stale value. This outranks even a named mistake.
    CERTAIN = -1
    TELLING = 0
    USUAL = 1
    LOOSE = 2
    WILD = 3


class Slip(NamedTuple):
    """What to tell the learner if an edit makes their code pass."""

    rank: Rank
    kind: Kind
    # Follows "Line 3: ". It quotes the learner's code, and never holds the mended code.
    words: str
    # Slips of one family are also tried together, since a learner repeats them.
    family: str = ""


# A slip of each rank, from its kind, words and family.
certain, telling, usual, loose, wild = (partial(Slip, rank) for rank in Rank)


@dataclass(eq=False, slots=True)
class Edit:
    """A change to the text of one source. Each splice is a start, an end and the new text."""

    source: Source
    line: int
    splices: tuple[Splice, ...]
    slip: Slip

    @property
    def text(self) -> str:
        return spliced(self.source.text, self.splices)

    @property
    def alternative(self) -> Alternative:
        return self.source.name, self.splices


def rewrite(source: Source, node: ast.AST, new: str, slip: Slip) -> Edit:
    """Replace a node. An expression gets brackets."""
    bracketed = isinstance(node, ast.expr) and not isinstance(node, ast.Slice)
    return splice(source, node, slip, (*source.span(node), f"({new})" if bracketed else new))


def splice(source: Source, node: ast.AST, slip: Slip, *splices: Splice) -> Edit:
    return Edit(source, getattr(node, "lineno", 1), splices, slip)


def before(source: Source, statement: ast.stmt, code: str) -> Splice:
    """Put a line of code in front of a statement."""
    start = source.span(statement)[0]
    indent = source.text[source.offset(statement.lineno, 0) : start]
    return start, start, f"{code}; " if indent.strip() else f"{code}\n{indent}"


def exchange(
    source: Source, first: ast.AST, second: ast.AST, slip: Slip, *, bare: bool = False
) -> Edit:
    """Swap two nodes. Expressions get brackets, unless `bare`."""
    form = "({})" if isinstance(first, ast.expr) and not bare else "{}"
    pairs = ((first, second), (second, first))
    splices = ((*source.span(old), form.format(source.of(new))) for old, new in pairs)
    return splice(source, first, slip, *splices)


def overlap(splices: Iterable[Splice]) -> bool:
    return any(
        first[1] > second[0] or first[:2] == second[:2]
        for first, second in pairwise(sorted(splices))
    )
