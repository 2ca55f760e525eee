"""The catalogue of small edits, each of which would mend one slip.

A finder takes a node of the learner's code and yields the edits that apply to it.
The annotation of its `node` argument says which nodes it is given.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations
from typing import Any, get_args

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
    """Yield the edits by rank, the most telling first. Loose ones are made only on demand."""
    places = [(source, node) for source in sources for node in source.nodes]
    found = _found_by(stale.FINDERS, places)
    later: list[Edit] = []
    for rank in (rank for rank in Rank if rank <= up_to):
        if rank is Rank.TELLING:
            found += _found_by(FINDERS, places)
        held_back = [edit for edit in later if edit.slip.rank is rank]
        of_this_rank = [edit for edit in found if edit.slip.rank is rank]
        for batch in chain([of_this_rank], steps.missing_steps(places, rank)):
            repeated = list(_repeated(batch))
            later += repeated
            yield from batch
            yield from (edit for edit in repeated if edit.slip.rank is rank)
        yield from held_back


def _found_by(finders: Iterable[Any], places: list[tuple[Source, Any]]) -> list[Edit]:
    found: list[Edit] = []
    for find in finders:
        wanted = _kinds_for(find)
        for source, node in places:
            if isinstance(node, wanted):
                found += find(source, node)
    return found


@cache
def _kinds_for(find: Any) -> tuple[type, ...]:
    wanted = find.__annotations__["node"]
    return (object,) if wanted is Any else get_args(wanted) or (wanted,)


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """Combine edits of one family: throughout a source, throughout a line, or in two places."""
    families = defaultdict(list)
    for edit in edits:
        if edit.slip.family:
            families[edit.source, edit.slip.family].append(edit)
    for family in (family for family in families.values() if len(family) > 1):
        lines = {edit.line for edit in family}
        groups = [tuple(family), *(tuple(e for e in family if e.line == line) for line in lines)]
        if len(family) <= MOST_REPEATS:
            groups += combinations(family, 2)
        for group in dict.fromkeys(groups):
            yield from _together(group, whole=len(group) == len(family))
        # A step is usually missing wherever the same value is used.
        if len(family) > MOST_REPEATS:
            alike = defaultdict(list)
            for edit in family:
                alike[edit.slip.words].append(edit)
            for same in alike.values():
                yield from _together(tuple(same), whole=False)


def _together(group: tuple[Edit, ...], *, whole: bool) -> Iterator[Edit]:
    """Yield one edit that makes all of these, unless they overlap or are too many."""
    if not 1 < len(group) <= MOST_REPEATS:
        return
    splices = tuple(sorted({splice for edit in group for splice in edit.splices}))
    if not overlap(splices):
        first = min(group, key=lambda edit: (edit.line, edit.splices))
        others = sorted(
            {edit.line + edit.source.first_line - 1 for edit in group if edit.line != first.line}
        )
        again = f"line {listed(list(map(str, others)))}" if others else "the rest of that line"
        rank = Rank(
            min(first.slip.rank + (not whole and first.slip.rank > Rank.TELLING), Rank.WILD)
        )
        words = f"{first.slip.words}. Check {again} for the same slip"
        slip = Slip(rank, first.slip.kind, words, first.slip.family)
        yield Edit(first.source, first.line, splices, slip)
