"""Find why an answer fails. A cause has to hold on every case, and a false one is worse than none."""

from collections.abc import Callable
from contextlib import suppress

from helpers.checking.diagnosis import crashes, inputs, known, reading
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.edits import Rank
from helpers.checking.diagnosis.inquiry import Inquiry
from helpers.checking.diagnosis.integers import integers_explained
from helpers.checking.diagnosis.lookalikes import lookalike
from helpers.checking.diagnosis.relations import related
from helpers.checking.diagnosis.repair import Search
from helpers.checking.paper import Paper
from helpers.checking.protocol import Attempt, Subject

__all__ = ["Cause", "Kind", "diagnose"]

# Where a property is judged, another number or operator can pass by luck, and explains less than the property.
LUCKY = (Kind.NUMBER, Kind.OPERATOR, Kind.EXTRA)


def diagnose(paper: Paper, subject: Subject, seen: list[Attempt], *, hidden: bool) -> Cause | None:
    """`seen` holds the attempts that the judge made. Whatever goes wrong here, the grade stands."""
    with suppress(Exception):
        inquiry = Inquiry(paper, subject, seen, hidden=hidden)
        if cause := known.known_throughout(inquiry) or _integers(inquiry):
            return cause
        for means in _means(inquiry):
            with suppress(Exception):
                if cause := means():
                    return cause
    return None


def _integers(inquiry: Inquiry) -> Cause | None:
    """If integers are not the whole trouble, the inquiry goes on with floats, so that one fault hides no other."""
    paper, floats = inquiry.paper, inquiry.paper.in_floats
    whole = [index for index in inquiry.failing if floats.cases[index] is not paper.cases[index]]
    if not whole:
        return None
    again = dict(zip(whole, inquiry.run(whole, paper=floats), strict=True))
    if whole == inquiry.failing and not any(floats.fault(index, tried) for index, tried in again.items()):
        repeats = paper.fault(inquiry.failing[0], inquiry.replay)
        return integers_explained(inquiry, changes_input=any(a.changed for a in again.values())) if repeats else None
    inquiry.turn_to(floats, [again.get(index, tried) for index, tried in enumerate(inquiry.attempts)])
    return known.known_throughout(inquiry)


def _means(inquiry: Inquiry) -> list[Callable[[], Cause | None]]:
    """From the most telling to the least. The numbers are the shares of the budget at which a search stops."""
    search = Search(inquiry)

    def located(cause: Cause | None, up_to: Rank, until: float, avoid: tuple[Kind, ...] = ()) -> Cause | None:
        return cause and cause.followed_by(search.one_edit(up_to, until, avoid))

    def crash() -> Cause | None:
        explained = crashes.crash_explained(inquiry)
        mend = explained and search.one_edit(Rank.LOOSE, 0.6)
        if explained and mend and explained.kind is not Kind.SHAPE:
            return mend
        return explained and explained.followed_by(mend)

    return [
        lambda: located(reading.unused_argument(inquiry), Rank.TELLING, 0.2),
        lambda: located(known.named_by_property(inquiry), Rank.USUAL, 0.25, LUCKY),
        lambda: known.known_in_part(inquiry),
        crash,
        lambda: search.one_edit(Rank.USUAL, 0.6),
        lambda: reading.nothing_returned(inquiry),
        lambda: reading.return_in_loop(inquiry),
        lambda: located(related(inquiry), Rank.LOOSE, 0.7),
        lambda: search.one_edit(Rank.LOOSE, 0.75),
        lambda: search.two_edits(0.9),
        lambda: known.named_here_and_there(inquiry),
        lambda: lookalike(inquiry, 0.95),
        lambda: search.one_edit(Rank.WILD, 1),
        lambda: reading.notebook_variable(inquiry),
        lambda: _both(inputs.trait_that_fails(inquiry), crashes.nan_explained(inquiry)),
        lambda: inputs.values_that_fail(inquiry),
    ]


def _both(first: Cause | None, second: Cause | None) -> Cause | None:
    return first.followed_by(second) if first else second
