"""Find why an answer fails. A cause must hold on every case: a false one is worse than none."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from helpers.checking.cases import TestCases
from helpers.checking.diagnosis import crashes, inputs, known, reading
from helpers.checking.diagnosis.budget import OVERTIME
from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.edits import Edit, Rank
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.integers import integers_explained
from helpers.checking.diagnosis.relations import rearranged, related
from helpers.checking.diagnosis.repair import Search
from helpers.checking.diagnosis.solving import solved_numbers
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Attempt, Runner

__all__ = ["Cause", "Kind", "diagnose"]

# Shares of the budget.
A_GLANCE = 0.03
A_LOOK = 0.15


# The tests set this. Otherwise a bug in the diagnosis costs a cause, and the grade stands.
RAISE_BUGS = False

Detector = Callable[[], Cause | None]


def diagnose(
    tests: TestCases, runner: Runner, seen: list[Attempt], *, hidden: bool
) -> Cause | None:
    """The cause of a failure, if one is found. `seen` holds the attempts that the judge made."""
    # Another process may die or lie at any moment, which is no bug of ours.
    raise_bugs = RAISE_BUGS and isinstance(runner, LocalRunner)

    def first_found(*detectors: Detector) -> Cause | None:
        for find in detectors:
            try:
                if cause := find():
                    return cause
            except Exception:
                if raise_bugs:
                    raise
        return None

    def investigate() -> Cause | None:
        failed = FailedAnswer(tests, runner, seen, hidden=hidden)
        if cause := first_found(
            lambda: Search(failed).certain_edit(failed.budget.after(2 * A_LOOK)),
            lambda: _known(failed),
            lambda: rearranged(failed),
            lambda: _integers(failed),
        ):
            return cause
        mistakes = known.mistakes_in_part(failed)[:2]
        if not mistakes or not failed.set_aside(mistakes):
            return first_found(*_detectors(failed))
        rest, named = first_found(*_detectors(failed)), known.as_cause(*mistakes)
        return Cause(rest.kind, f"{rest.text} Also: {named.text}", rest.mistake) if rest else named

    return first_found(investigate)


def _known(failed: FailedAnswer) -> Cause | None:
    """Find a named mistake, and its line if unlike slips could give the same results."""
    cause = known.known_throughout(failed)
    if cause and known.leaves_doubt(failed):
        until = failed.budget.after(A_GLANCE)
        return cause.followed_by(Search(failed).one_edit(Rank.TELLING, until))
    return cause


def _integers(failed: FailedAnswer) -> Cause | None:
    """Find a failure on integer arrays. If there are others too, go on with floats."""
    tests, floats = failed.tests, failed.tests.in_floats
    whole = [index for index in failed.failing if floats.cases[index] is not tests.cases[index]]
    if not whole:
        return None
    again = dict(zip(whole, failed.run(whole, tests=floats), strict=True))
    if whole == failed.failing and not any(
        floats.fault(index, tried) for index, tried in again.items()
    ):
        changes_input = any(tried.changed for tried in again.values())
        if not failed.is_reproducible:
            return None
        return integers_explained(failed, changes_input=changes_input)
    failed.turn_to(floats, [again.get(index, tried) for index, tried in enumerate(failed.attempts)])
    return _known(failed)


def _detectors(failed: FailedAnswer) -> list[Detector]:
    """The detectors in the order to try them. The numbers are shares of the budget that is left."""
    search, by = Search(failed), failed.budget.shares_of_the_rest()
    has_few_outcomes = isinstance(failed.tests.expected[0], str | bool)

    def located(cause: Cause | None, up_to: Rank, share: float) -> Cause | None:
        return cause and cause.followed_by(search.one_edit(up_to, by(share)))

    @cache
    def solved() -> list[Edit]:
        return solved_numbers(failed, by(0.65))

    def round_number() -> Cause | None:
        is_round = any(edit.slip.rank < Rank.WILD for edit in solved())
        return search.first_that_mends(solved(), by(0.7)) if is_round else None

    def crash() -> Cause | None:
        explained = crashes.crash_explained(failed)
        mend = explained and search.one_edit(Rank.LOOSE, by(0.6))
        if explained and mend and explained.kind is not Kind.SHAPE:
            return mend
        return explained and explained.followed_by(mend)

    def layout_alone() -> Cause | None:
        """Explain right values in a wrong layout, which another operator mends only by a trick."""
        cause = related(failed)
        if not cause or cause.kind not in (Kind.SHAPE, Kind.ORDER):
            return None
        mend = search.one_edit(
            Rank.LOOSE, by(0.4), lambda slip: slip.kind is not Kind.OPERATOR or "axes" in cause.text
        )
        mend = mend if mend and mend.kind is Kind.FLOW else reading.return_in_loop(failed) or mend
        return replace(cause.followed_by(mend), kind=(mend or cause).kind)

    return [
        lambda: located(reading.unused_argument(failed), Rank.TELLING, A_LOOK),
        # Where a property is judged, a looser edit can pass by luck.
        lambda: located(known.named_by_property(failed), Rank.TELLING, A_LOOK),
        lambda: reading.misspelt_word(failed),
        crash,
        layout_alone,
        lambda: search.one_edit(Rank.TELLING, by(0.4)),
        lambda: inputs.percentiles_by_hand(failed),
        lambda: search.one_edit(Rank.USUAL, by(0.6)),
        round_number,
        lambda: known.known_in_part(failed),
        lambda: reading.nothing_returned(failed),
        lambda: reading.return_in_loop(failed),
        lambda: search.one_edit(Rank.LOOSE, by(0.75)),
        lambda: reading.unused_number(failed),
        lambda: search.two_edits(by(0.9)),
        lambda: known.named_here_and_there(failed),
        lambda: reading.typed_in_result(failed),
        # Where the result is one of a few words, a wild edit can pass by luck.
        lambda: None if has_few_outcomes else search.one_edit(Rank.WILD, by(1)),
        lambda: search.first_that_mends(solved(), failed.budget.limit(OVERTIME)),
        lambda: related(failed),
        lambda: _both(inputs.trait_that_fails(failed), crashes.nan_explained(failed)),
        lambda: inputs.values_that_fail(failed),
    ]


def _both(first: Cause | None, second: Cause | None) -> Cause | None:
    return first.followed_by(second) if first else second
