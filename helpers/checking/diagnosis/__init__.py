"""Find why an answer fails. A cause has to hold on every case, and a false one is worse than none."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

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

# Shares of the budget.
A_GLANCE = 0.03
A_LOOK = 0.15


def diagnose(paper: Paper, subject: Subject, seen: list[Attempt], *, hidden: bool) -> Cause | None:
    """`seen` holds the attempts that the judge made. Whatever goes wrong here, the grade stands."""
    with suppress(Exception):
        inquiry = Inquiry(paper, subject, seen, hidden=hidden)
        if cause := _known(inquiry) or _integers(inquiry):
            return cause
        mistakes = known.mistakes_in_part(inquiry)[:2]
        if not mistakes or not inquiry.set_aside(mistakes):
            return _first_found(inquiry)
        rest, named = _first_found(inquiry), known.as_cause(*mistakes)
        return Cause(rest.kind, f"{rest.text} Also: {named.text}", rest.mistake) if rest else named
    return None


def _known(inquiry: Inquiry) -> Cause | None:
    cause = known.known_throughout(inquiry)
    with suppress(Exception):
        if cause and known.leaves_doubt(inquiry):
            return cause.followed_by(Search(inquiry).one_edit(Rank.TELLING, inquiry.spent + A_GLANCE))
    return cause


def _first_found(inquiry: Inquiry) -> Cause | None:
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
    return _known(inquiry)


def _means(inquiry: Inquiry) -> list[Callable[[], Cause | None]]:
    """From the most telling to the least. The numbers are shares of the budget that is left."""
    search, start = Search(inquiry), min(inquiry.spent, 1)

    def by(share: float) -> float:
        return start + share * (1 - start)

    def located(cause: Cause | None, up_to: Rank, share: float) -> Cause | None:
        return cause and cause.followed_by(search.one_edit(up_to, by(share)))

    def crash() -> Cause | None:
        explained = crashes.crash_explained(inquiry)
        mend = explained and search.one_edit(Rank.LOOSE, by(0.6))
        if explained and mend and explained.kind is not Kind.SHAPE:
            return mend
        return explained and explained.followed_by(mend)

    def layout_alone() -> Cause | None:
        """Where the values are right, another operator or sign could only mend their layout by a trick."""
        cause = related(inquiry)
        if not cause or cause.kind not in (Kind.SHAPE, Kind.ORDER):
            return None
        mend = search.one_edit(Rank.LOOSE, by(0.4), lambda slip: slip.kind is not Kind.OPERATOR or "axes" in cause.text)
        mend = mend if mend and mend.kind is Kind.FLOW else reading.return_in_loop(inquiry) or mend
        return replace(cause.followed_by(mend), kind=(mend or cause).kind)

    return [
        lambda: located(reading.unused_argument(inquiry), Rank.TELLING, A_LOOK),
        # Where a property is judged, a looser edit can pass by luck.
        lambda: located(known.named_by_property(inquiry), Rank.TELLING, A_LOOK),
        lambda: reading.misspelt_word(inquiry),
        crash,
        layout_alone,
        lambda: search.one_edit(Rank.USUAL, by(0.6)),
        lambda: known.known_in_part(inquiry),
        lambda: reading.nothing_returned(inquiry),
        lambda: reading.return_in_loop(inquiry),
        lambda: located(related(inquiry), Rank.LOOSE, 0.7),
        lambda: search.one_edit(Rank.LOOSE, by(0.75)),
        lambda: search.two_edits(by(0.9)),
        lambda: known.named_here_and_there(inquiry),
        lambda: reading.typed_in_result(inquiry),
        lambda: lookalike(inquiry, by(0.95)),
        lambda: search.one_edit(Rank.WILD, 1),
        lambda: reading.notebook_variable(inquiry),
        lambda: _both(inputs.trait_that_fails(inquiry), crashes.nan_explained(inquiry)),
        lambda: inputs.values_that_fail(inquiry),
        lambda: crashes.later_crash(inquiry),
    ]


def _both(first: Cause | None, second: Cause | None) -> Cause | None:
    return first.followed_by(second) if first else second
