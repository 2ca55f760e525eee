"""The catalogue of small edits. Each module's finders take a node and yield the edits that apply to it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations

from helpers.checking.diagnosis.cause import listed
from helpers.checking.diagnosis.edits import (
    calls,
    numbers,
    operators,
    stale,
    statements,
    steps,
    values,
)
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip, overlap
from helpers.checking.diagnosis.program import Source

__all__ = ["Edit", "Rank", "Slip", "small_edits"]

FINDERS = (
    steps.scaled_like_its_partner,
    values.column,
    *statements.FINDERS,
    *calls.FINDERS,
    numbers.bounds,
    *operators.FINDERS,
    *values.FINDERS,
    *numbers.FINDERS,
)
MOST_REPEATS = 6


def small_edits(sources: list[Source], up_to: Rank = Rank.WILD) -> Iterator[Edit]:
    """The most telling first. The many loose ones are not made until they are asked for."""
    places = [(source, node) for source in sources for node in source.nodes]
    found = [edit for find in stale.FINDERS for place in places for edit in find(*place)]
    later: list[Edit] = []
    for rank in (rank for rank in Rank if rank <= up_to):
        if rank is Rank.TELLING:
            found += [edit for find in FINDERS for place in places for edit in find(*place)]
        held_back = [edit for edit in later if edit.slip.rank is rank]
        for batch in chain(
            [[edit for edit in found if edit.slip.rank is rank]], steps.missing_steps(places, rank)
        ):
            later += (repeated := list(_repeated(batch)))
            yield from batch
            yield from (edit for edit in repeated if edit.slip.rank is rank)
        yield from held_back


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip, made in several places: throughout a source, throughout a line, or just twice."""
    families = defaultdict(list)
    for edit in edits:
        if edit.slip.family:
            families[edit.source, edit.slip.family].append(edit)
    for family in families.values():
        groups = [
            tuple(family),
            *(tuple(e for e in family if e.line == line) for line in {e.line for e in family}),
        ]
        if len(family) <= MOST_REPEATS:
            groups += combinations(family, 2)
        for group in dict.fromkeys(groups):
            yield from _together(group, whole=len(group) == len(family))
        # A missing step is usually missing wherever the same value is used, or from two values side by side.
        if len(family) > MOST_REPEATS:
            alike = defaultdict(list)
            for edit in family:
                alike[edit.slip.words].append(edit)
            for same in alike.values():
                yield from _together(tuple(same), whole=False)


def _together(group: tuple[Edit, ...], *, whole: bool) -> Iterator[Edit]:
    splices = tuple({splice for edit in group for splice in edit.splices})
    if 1 < len(group) <= MOST_REPEATS and not overlap(splices):
        first = min(group, key=lambda edit: (edit.line, edit.splices))
        others = sorted(
            {edit.line + edit.source.first_line - 1 for edit in group if edit.line != first.line}
        )
        again = f"line {listed(list(map(str, others)))}" if others else "the rest of that line"
        rank = Rank(
            min(first.slip.rank + (not whole and first.slip.rank > Rank.TELLING), Rank.WILD)
        )
        slip = replace(
            first.slip, rank=rank, words=f"{first.slip.words}. Check {again} for the same slip"
        )
        yield Edit(first.source, first.line, splices, slip)
