"""A copy of an assignment that holds no secret, so that all that comes of it may be shown."""

from dataclasses import replace

from helpers.classroom.grading import judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import is_test, name
from helpers.classroom.submissions.files import fingerprint
from helpers.classroom.submissions.master import Master
from helpers.course import Cell


def rehearsal_of(assignment: Assignment) -> Assignment:
    """The assignment with another draw of fresh inputs, no keys, and no hidden test of your own."""
    seed = int(fingerprint(("rehearsal", assignment.seed)), 16)
    masters = [*map(_without_hidden_parts, assignment.masters)]
    return replace(assignment, masters=masters, seed=seed, reveals_keys=False)


def _without_hidden_parts(master: Master) -> Master:
    recorded = {
        name(cell): master.recorded[name(cell)] | {"source": _open_source(master, cell)}
        for cell in master.cells
        if name(cell) in master.recorded
    }
    return replace(master, recorded=recorded)


def _open_source(master: Master, cell: Cell) -> str:
    """A cell as it was released, and of its hidden lines the plain calls of `check`."""
    lines, names = [cell["source"]], judge.names_of_check(master)
    for statement in statements.split(master.full_source(cell)) if is_test(cell) else ():
        checks = judge.checks_in(statement, names)
        is_plain = checks and checks[0].is_whole_statement and checks[0].answer.isidentifier()
        if is_plain and statement.text.strip() not in cell["source"]:
            lines.append(statement.text)
    return "\n".join(lines)
