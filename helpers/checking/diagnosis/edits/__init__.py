"""The catalogue of small edits. Each module's finders take a node and yield the edits that apply to it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from helpers.checking.diagnosis.edits import calls, operators, statements, steps, values
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip, overlap
from helpers.checking.diagnosis.program import Source

__all__ = ["Edit", "Rank", "Slip", "small_edits"]

FINDERS = (*statements.FINDERS, *calls.FINDERS, *operators.FINDERS, *values.FINDERS)
MOST_REPEATS = 6


def small_edits(sources: list[Source], up_to: Rank = Rank.WILD) -> Iterator[Edit]:
    """The most telling first. The many loose ones are not made until they are asked for."""
    places = [(source, node) for source in sources for node in source.nodes]
    found = [edit for find in FINDERS for place in places for edit in find(*place)]
    later: list[Edit] = []
    for rank in list(Rank)[: up_to + 1]:
        single = [edit for edit in found if edit.slip.rank is rank]
        single += [edit for place in places for edit in steps.missing_step(*place, rank)]
        later += _repeated(single)
        yield from single
        yield from (edit for edit in later if edit.slip.rank is rank)


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip, made in several places: throughout a source, throughout a line, or just twice."""
    families = defaultdict(list)
    for edit in edits:
        if edit.slip.family:
            families[edit.source, edit.slip.family].append(edit)
    for family in families.values():
        groups = [tuple(family), *(tuple(e for e in family if e.line == line) for line in {e.line for e in family})]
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
        others = sorted({edit.line + edit.source.first_line - 1 for edit in group if edit.line != first.line})
        again = f"line {', '.join(map(str, others))}" if others else "that line"
        rank = Rank(min(first.slip.rank + (not whole and first.slip.rank > Rank.TELLING), Rank.WILD))
        slip = replace(first.slip, rank=rank, words=f"{first.slip.words}. The same slip comes again in {again}")
        yield Edit(first.source, first.line, splices, slip)
