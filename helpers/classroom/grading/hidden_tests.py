"""Keep hidden inputs from the student, by one rule: all that is shown is made before they are used.

A notebook first runs as it was handed out, and that run gives every output and cause. The hidden
tests come afterwards, and only their outcome is carried back: here, and nowhere else.
"""

import builtins
from contextlib import suppress
from typing import Any

from helpers.checking.judging import FRESH_FAILURE
from helpers.checking.verdict import Status, Verdict, verdicts_in
from helpers.classroom.grading import judge
from helpers.classroom.grading.kernel import Block, RunSettings
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import KEY, course_meta, is_failure, name
from helpers.classroom.submissions.statements import Statement
from helpers.course import Cell

FAILED_HIDDEN = "failed_hidden"


def open_part(cell: Cell, whole: tuple[Statement, ...], settings: RunSettings) -> list[Statement]:
    """What of a test may run in the open: all that was handed out, and plain calls of `check`.

    The text of such a call holds no input, and the kernel puts off its fresh cases.
    """
    if settings.released.get(name(cell), cell["source"]) == cell["source"]:
        return [*whole]
    released = statements.split(settings.released[name(cell)])
    forms = {statement.form for statement in released}
    hidden = (statement for statement in whole if statement.form not in forms)
    return [*released, *(each for each in hidden if _is_plain_check(each, settings))]


def _is_plain_check(statement: Statement, settings: RunSettings) -> bool:
    checks = judge.checks_in(statement, settings.check_names)
    return bool(checks) and checks[0].is_whole_statement and checks[0].answer.isidentifier()


def carry_outcome(scored: Block, shown: Block) -> None:
    """Give a test of the open run the outcome that it had with its hidden parts."""
    if scored.failed and shown.failed:
        return
    earlier = [] if shown.failed else shown.outputs
    shown.outputs = [output for output in earlier if output["output_type"] != "execute_result"]
    # These three reach the instructor's notes. Of them a student sees `stopped`, a set phrase.
    shown.failure, shown.stopped, shown.line = scored.failure, scored.stopped, None
    if scored.failed:
        shown.outputs += _failure(scored, shown)
        return
    for verdict in verdicts_in(scored.outputs):
        if verdict.fresh:  # The grader's own words.
            shown.outputs += judge.as_outputs(verdict)
    values = [output for output in scored.outputs if output["output_type"] == "execute_result"]
    shown.outputs += [value if value in earlier else _points_alone(value) for value in values]


def _failure(scored: Block, shown: Block) -> list[dict[str, Any]]:
    if exercise := scored.failed_check:
        unexplained = Verdict(exercise, Status.WRONG, FRESH_FAILURE, fresh=True)
        return judge.as_outputs(shown.other_draws.get(exercise, unexplained))
    failure = next(filter(is_failure, scored.outputs))
    if scored.stopped:
        return scored.outputs[-1:]
    kind = failure.get("ename", "AssertionError")
    kind = kind if hasattr(builtins, kind) else "Exception"
    # The message is for the instructor. `HideTests` takes it out, by this mark.
    shown.cell["metadata"][KEY] = course_meta(shown.cell) | {FAILED_HIDDEN: True}
    return [failure | {"ename": kind} if "ename" in failure else failure]


def _points_alone(value: dict[str, Any]) -> dict[str, Any]:
    """A test's last value, cut down to what nbgrader reads from it: a number, if it is one."""
    text = " "
    with suppress(ValueError):
        text = repr(float(value["data"]["text/plain"]))
    return escaping.output("execute_result", text, {})
