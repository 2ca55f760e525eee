"""Spoil a right method in a small way, and see whether it then gives the learner's results on every case.

This finds a slip of understanding however the learner has spelt it, for instance with a loop.
"""

import ast

from helpers.checking.diagnosis.cause import Cause, Kind
from helpers.checking.diagnosis.edits import calls, small_edits
from helpers.checking.diagnosis.edits.edit import Edit, Rank, Slip
from helpers.checking.diagnosis.inquiry import SURVEY_SECONDS, Inquiry, same
from helpers.checking.diagnosis.known import is_distinctive
from helpers.checking.diagnosis.program import Source, called, read
from helpers.checking.local import LocalSubject

# By the family of the edit that spoils the method. The words follow "Your results are those of a method that".
SPOILT = {
    "ddof=1": (Kind.FUNCTION, "divides by n − 1 in a variance or a standard deviation. This course divides by n"),
    "no axis": (Kind.AXIS, "pools the whole table, where each column or row needs its own result"),
    "extra abs": (Kind.MISSING, "leaves out an absolute value"),
    "extra sqrt": (Kind.MISSING, "leaves out a square root"),
    "extra **`2`": (Kind.MISSING, "leaves out a square"),
    "equal": (Kind.NUMBER, "puts a value that lies exactly on a limit on the wrong side of it"),
}


def _spoilt_by(edit: Edit) -> tuple[Kind, str] | None:
    right, _, wrong = edit.slip.family.partition(" for ")
    if right in calls.MEANINGS and wrong in calls.MEANINGS:
        return Kind.FUNCTION, f"takes {calls.MEANINGS[wrong]} in place of {calls.MEANINGS[right]}"
    return SPOILT.get(edit.slip.family)


def _with_ddof(sources: list[Source]) -> list[Edit]:
    slip = Slip(Rank.TELLING, Kind.FUNCTION, "", "ddof=1")
    spreads = (
        (s, n) for s in sources for n in s.nodes if isinstance(n, ast.Call) and called(n).endswith(("std", "var"))
    )
    return [calls.with_option(source, node, "ddof=1", slip) for source, node in spreads]


def lookalike(inquiry: Inquiry, until: float) -> Cause | None:
    results = (inquiry.attempts[index].result for index in inquiry.failing)
    telling = any(is_distinctive(part) for r in results for part in (r if isinstance(r, tuple) else [r]))
    if inquiry.exercise.verify or not telling:
        return None
    for method in (inquiry.exercise.solution, *inquiry.exercise.other_methods):
        subject = LocalSubject(method)
        sources = read(subject.facts())
        for edit in [*_with_ddof(sources), *small_edits(sources, up_to=Rank.USUAL)] if inquiry.spent < until else []:
            if inquiry.spent < until and (meaning := _spoilt_by(edit)):
                options = {"seconds": SURVEY_SECONDS / 5, "edits": {edit.source.name: edit.text}}
                attempts = ((i, subject.run(inquiry.paper.request([i], **options))[0]) for i in inquiry.indices)
                if all(same(inquiry.attempts[index], theirs) for index, theirs in attempts):
                    return Cause(meaning[0], f"On every case, your results are those of a method that {meaning[1]}.")
    return None
