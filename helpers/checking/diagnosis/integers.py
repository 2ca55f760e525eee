"""An answer that is right on floats, and wrong on the same values held as integers."""

import ast

from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.crashes import crash_explained
from helpers.checking.diagnosis.edits import Rank
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.repair import Search

OPENING = "Your code is right on floats, but an input can be an array of integers."


def integers_explained(failed: FailedAnswer, *, changes_input: bool) -> Cause:
    opening = Cause(Kind.INTEGERS, OPENING)
    if failed.first.error:
        side_effect = Cause(
            Kind.INTEGERS, "On floats, working in place also changes the array that was passed in."
        )
        return opening.followed_by(crash_explained(failed)).followed_by(
            side_effect if changes_input else None
        )
    until = failed.budget.limit(1)
    mend = Search(failed).one_edit(Rank.TELLING, until, lambda slip: slip.kind is Kind.INTEGERS)
    return opening.followed_by(mend or _stored(failed))


def _stored(failed: FailedAnswer) -> Cause:
    words = (
        "a value stored in an integer array loses its fraction. Turn the array into floats first"
    )
    for source in failed.sources:
        stores = [
            n for n in source.nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)
        ]
        if len(stores) == 1:
            return Cause(Kind.INTEGERS, source.say(stores[0].lineno, words))
    return Cause(
        Kind.INTEGERS,
        "Integer arrays drop fractions and can overflow. Turn the input into floats first.",
    )
