"""Find why an answer fails. A cause has to hold on every case, and a false one is worse than none."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from helpers.checking.diagnosis import crashes, inputs, known, reading
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.edits import Edit, Rank
from helpers.checking.diagnosis.inquiry import OVERTIME, Inquiry
from helpers.checking.diagnosis.integers import integers_explained
from helpers.checking.diagnosis.relations import rearranged, related
from helpers.checking.diagnosis.repair import Search
from helpers.checking.diagnosis.solving import solved_numbers
from helpers.checking.local import LocalSubject
from helpers.checking.paper import Paper
from helpers.checking.protocol import Attempt, Subject

__all__ = ["Cause", "Kind", "diagnose"]

# Shares of the budget.
A_GLANCE = 0.03
A_LOOK = 0.15


# The tests set this, so that a bug in the diagnosis fails them. Otherwise it costs a cause, and the grade stands.
RAISE_BUGS = False

Means = Callable[[], Cause | None]


def diagnose(paper: Paper, subject: Subject, seen: list[Attempt], *, hidden: bool) -> Cause | None:
    """The cause of a failure, if one is found. `seen` holds the attempts that the judge made."""
    # Another process may die or lie at any moment, which is no bug of ours.
    raise_bugs = RAISE_BUGS and isinstance(subject, LocalSubject)

    def first_found(*means: Means) -> Cause | None:
        for find in means:
            try:
                if cause := find():
                    return cause
            except Exception:
                if raise_bugs:
                    raise
        return None

    def investigate() -> Cause | None:
        inquiry = Inquiry(paper, subject, seen, hidden=hidden)
        if cause := first_found(
            lambda: Search(inquiry).certain_edit(inquiry.spent + 2 * A_LOOK),
            lambda: _known(inquiry),
            lambda: rearranged(inquiry),
            lambda: _integers(inquiry),
        ):
            return cause
        mistakes = known.mistakes_in_part(inquiry)[:2]
        if not mistakes or not inquiry.set_aside(mistakes):
            return first_found(*_means(inquiry))
        rest, named = first_found(*_means(inquiry)), known.as_cause(*mistakes)
        return Cause(rest.kind, f"{rest.text} Also: {named.text}", rest.mistake) if rest else named

    return first_found(investigate)


def _known(inquiry: Inquiry) -> Cause | None:
    cause = known.known_throughout(inquiry)
    if cause and known.leaves_doubt(inquiry):
        return cause.followed_by(Search(inquiry).one_edit(Rank.TELLING, inquiry.spent + A_GLANCE))
    return cause


def _integers(inquiry: Inquiry) -> Cause | None:
    """If integers are not the whole trouble, the inquiry goes on with floats, so that one fault hides no other."""
    paper, floats = inquiry.paper, inquiry.paper.in_floats
    whole = [index for index in inquiry.failing if floats.cases[index] is not paper.cases[index]]
    if not whole:
        return None
    again = dict(zip(whole, inquiry.run(whole, paper=floats), strict=True))
    if whole == inquiry.failing and not any(floats.fault(index, tried) for index, tried in again.items()):
        changes_input = any(tried.changed for tried in again.values())
        return integers_explained(inquiry, changes_input=changes_input) if inquiry.is_faithful else None
    inquiry.turn_to(floats, [again.get(index, tried) for index, tried in enumerate(inquiry.attempts)])
    return _known(inquiry)


def _means(inquiry: Inquiry) -> list[Means]:
    """From the most telling to the least. The numbers are shares of the budget that is left."""
    search, start = Search(inquiry), min(inquiry.spent, 1)

    def by(share: float) -> float:
        return start + share * (1 - start)

    def located(cause: Cause | None, up_to: Rank, share: float) -> Cause | None:
        return cause and cause.followed_by(search.one_edit(up_to, by(share)))

    @cache
    def solved() -> list[Edit]:
        return solved_numbers(inquiry, by(0.65))

    def crash() -> Cause | None:
        explained = crashes.crash_explained(inquiry)
        mend = explained and search.one_edit(Rank.LOOSE, by(0.6))
        return explained and (mend if mend and explained.kind is not Kind.SHAPE else explained.followed_by(mend))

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
        lambda: search.one_edit(Rank.TELLING, by(0.4)),
        lambda: inputs.percentiles_by_hand(inquiry),
        lambda: search.one_edit(Rank.USUAL, by(0.6)),
        lambda: search.first_that_mends(solved() * any(edit.slip.rank < Rank.WILD for edit in solved()), by(0.7)),
        lambda: known.known_in_part(inquiry),
        lambda: reading.nothing_returned(inquiry),
        lambda: reading.return_in_loop(inquiry),
        lambda: search.one_edit(Rank.LOOSE, by(0.75)),
        lambda: reading.unused_number(inquiry),
        lambda: search.two_edits(by(0.9)),
        lambda: known.named_here_and_there(inquiry),
        # Where the result is one of a few words, a wild edit can pass by luck.
        lambda: None if isinstance(inquiry.paper.expected[0], str | bool) else search.one_edit(Rank.WILD, 1),
        lambda: search.first_that_mends(solved(), OVERTIME),
        lambda: related(inquiry),
        lambda: _both(inputs.trait_that_fails(inquiry), crashes.nan_explained(inquiry)),
        lambda: inputs.values_that_fail(inquiry),
    ]


def _both(first: Cause | None, second: Cause | None) -> Cause | None:
    return first.followed_by(second) if first else second
