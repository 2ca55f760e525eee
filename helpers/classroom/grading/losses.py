"""Tell the instructor whenever points were lost to something other than a wrong answer."""

from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.grading.judge import ENVIRONMENT_ERRORS
from helpers.classroom.grading.kernel import Block, RunSettings
from helpers.classroom.runner.messages import Failure
from helpers.classroom.submissions.cells import Notes, is_added, is_by_student, name
from helpers.classroom.submissions.statements import ANY_NAME
from helpers.layout import mentions_answers

MOST_NOTED = 10


def explain_losses(
    blocks: list[Block], lost: dict[Block, set[str]], settings: RunSettings, notes: Notes
) -> None:
    """Flag what lay behind each failed test. `lost` holds those, with the names they depend on."""
    failed = [block for block in blocks if block.failure and not block.is_unanswered]
    blamed = set()
    for test, needed in lost.items():
        *_, verdict = None, *verdicts_in(test.outputs)
        if verdict and verdict.status is Status.WRONG:
            needed = needed - {ANY_NAME}  # The answer is there, so no `%run` failed to define it.
        causes = [b for b in failed if b is test or (not b.is_test and _names(b) & needed)]
        blamed.update(causes)
        flagged = [_flag_cause(block, name(test.cell), notes) for block in causes[:MOST_NOTED]]
        if any(flagged) or not verdict or verdict.fresh:
            continue
        if verdict.exercise in notes.passed_at_home:
            remark = f"{name(test.cell)} fails here, but was saved as passed."
            notes.flag(f"{remark} {verdict.summary[:200]}")

    for block in [block for block in failed if block.stopped][:MOST_NOTED]:
        notes.flag(f"{_where(block)} {block.stopped}.")
    for block in [b for b in failed if is_by_student(b.cell) and b not in blamed][:MOST_NOTED]:
        notes.repair("Failing line passed over", _line(block))
    if any(block.failure and block.failure.name == "TimeLimit" for block in failed):
        notes.timed_out_at = settings.timeout
    borrows = ENVIRONMENT_ERRORS["Withheld"]
    is_flagged = any(borrows in remark for remark in notes.attention)
    for block in blocks if lost and not settings.start.reference_open and not is_flagged else ():
        text = block.statements[0].text
        if is_by_student(block.cell) and (mentions_answers(text) or "solutions/" in text):
            return notes.flag(f"{_where(block)} {borrows}: `{_line(block)}`.")


def _names(block: Block) -> frozenset[str]:
    """What a failed statement was to define. Of one that cannot be read, only its cell tells."""
    is_unreadable = block.statements[0].kind == "unreadable"
    return block.binds.union(block.provides if is_unreadable else ())


def _flag_cause(block: Block, test: str, notes: Notes) -> bool:
    """Flag a failed block as a cause, unless it is just a wrong answer. True if it is a cause."""
    assert block.failure
    why = _environment_cause(block.failure)
    is_answer_itself = block.is_test or block.binds.intersection(block.provides)
    if block.stopped or (not why and is_answer_itself):
        return bool(block.stopped)
    what = "the answer" if block.is_test else f"`{_line(block)}`"
    error = f"{block.failure.name}: {block.failure.message[:200]}"
    notes.flag(f"{test} failed, and {what} {why or 'raised an error'} ({error}).")
    notes.lacks_package |= why == ENVIRONMENT_ERRORS["ImportError"]
    return True


def _environment_cause(failure: Failure) -> str | None:
    if failure.name == "AttributeError" and failure.message.startswith("module "):
        return "may need another version of a library"
    return ENVIRONMENT_ERRORS.get(failure.name)


def _where(block: Block) -> str:
    return "A cell that the student added" if is_added(block.cell) else name(block.cell)


def _line(block: Block) -> str:
    return block.statements[0].text.strip().partition("\n")[0][:80]
