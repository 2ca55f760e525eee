"""Tell the instructor whenever points were lost to something other than a wrong answer."""

import re

from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.grading.judge import SURROUNDINGS
from helpers.classroom.grading.turns import Conditions, Turn
from helpers.classroom.runner.messages import Failure
from helpers.classroom.submissions.cells import Notes, extras, is_own, is_students, is_test, name
from helpers.classroom.submissions.statements import ANY_NAME

MOST_NOTED = 10
BORROWING = re.compile(r"helpers(?:[./]| import .{0,80})(?:reference|exercises)|solutions/")


def explain_losses(turns: list[Turn], lost: dict[Turn, set[str]], conditions: Conditions, notes: Notes) -> None:
    """`lost` holds each failed test, with the names that it depends on."""
    failed = [turn for turn in turns if turn.failure and turn.failure.name != "NotImplementedError"]
    blamed = set()
    for test, needed in lost.items():
        verdicts = list(verdicts_in(test.outputs))
        is_undefined = not verdicts or verdicts[-1].status is not Status.WRONG
        needed = needed if is_undefined else needed - {ANY_NAME}
        causes = [turn for turn in failed if turn is test or (not is_test(turn.cell) and _names(turn) & needed)]
        blamed.update(causes)
        causes_told = [_tell(turn, name(test.cell), notes) for turn in causes[:MOST_NOTED]]
        if (
            not any(causes_told)
            and verdicts
            and not verdicts[-1].fresh
            and verdicts[-1].exercise in notes.passed_at_home
        ):
            notes.flag(f"{name(test.cell)} fails here, but was saved as passed. {verdicts[-1].summary[:200]}")

    for turn in [turn for turn in failed if turn.stopped][:MOST_NOTED]:
        notes.flag(f"{_where(turn)} {turn.stopped}.")
    for turn in [turn for turn in failed if is_students(turn.cell) and turn not in blamed][:MOST_NOTED]:
        notes.repair("Failing line passed over", _line(turn))
    if any(turn.failure and turn.failure.name == "TimeLimit" for turn in failed):
        notes.timed_out_at = conditions.timeout
    if not lost or conditions.start.reference_open or any(SURROUNDINGS["Withheld"] in told for told in notes.attention):
        return
    students = (turn for turn in turns if is_students(turn.cell))
    if borrower := next((turn for turn in students if BORROWING.search(turn.statements[0].text)), None):
        notes.flag(f"{_where(borrower)} {SURROUNDINGS['Withheld']}: `{_line(borrower)}`.")


def _names(turn: Turn) -> frozenset[str]:
    """What a failed statement was to define. Of one that cannot be read, only its cell tells."""
    is_unreadable = turn.statements[0].kind == "unreadable"
    return turn.binds.union(extras(turn.cell).get("provides", ()) if is_unreadable else ())


def _tell(turn: Turn, test: str, notes: Notes) -> bool:
    assert turn.failure
    why = _surroundings(turn.failure)
    is_answer_itself = is_test(turn.cell) or turn.binds.intersection(extras(turn.cell).get("provides", ()))
    if turn.stopped or (not why and is_answer_itself):
        return bool(turn.stopped)
    what = "the answer" if is_test(turn.cell) else f"`{_line(turn)}`"
    notes.flag(
        f"{test} failed, and {what} {why or 'raised an error'} ({turn.failure.name}: {turn.failure.message[:200]})."
    )
    notes.lacks_package |= why == SURROUNDINGS["ImportError"]
    return True


def _surroundings(failure: Failure) -> str | None:
    if failure.name == "AttributeError" and failure.message.startswith("module "):
        return "may need another version of a library"
    return SURROUNDINGS.get(failure.name)


def _where(turn: Turn) -> str:
    return "A cell that the student added" if is_own(turn.cell) else name(turn.cell)


def _line(turn: Turn) -> str:
    return turn.statements[0].text.strip().partition("\n")[0][:80]
