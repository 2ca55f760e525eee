"""An answer that is right on floats, and wrong on the same values held as integers."""

import ast

from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.crashes import crash_explained
from helpers.checking.diagnosis.edits import Rank
from helpers.checking.diagnosis.inquiry import Inquiry
from helpers.checking.diagnosis.repair import Search

OPENING = "Your code is right on floats, but an input can be an array of integers."


def integers_explained(inquiry: Inquiry, *, changes_input: bool) -> Cause:
    opening = Cause(Kind.INTEGERS, OPENING)
    if inquiry.first.error:
        side_effect = Cause(Kind.INTEGERS, "On floats, working in place also changes the array that was passed in.")
        return opening.followed_by(crash_explained(inquiry)).followed_by(side_effect if changes_input else None)
    mend = Search(inquiry).one_edit(Rank.TELLING, 1, lambda slip: slip.kind is Kind.INTEGERS)
    return opening.followed_by(mend or _stored(inquiry))


def _stored(inquiry: Inquiry) -> Cause:
    words = "a value stored in an integer array loses its fraction. Turn the array into floats first"
    for source in inquiry.sources:
        stores = [n for n in source.nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
        if len(stores) == 1:
            return Cause(Kind.INTEGERS, source.say(stores[0].lineno, words))
    return Cause(Kind.INTEGERS, "Integer arrays drop fractions and can overflow. Turn the input into floats first.")
