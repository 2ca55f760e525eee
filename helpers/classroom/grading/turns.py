"""A turn: one top-level statement, or one whole test cell, run in the student's process."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers import exercises
from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge, variants
from helpers.classroom.runner.messages import Failure, Ran, Restore, Role, Run, Start
from helpers.classroom.runner.session import Session, SessionEnded
from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import is_failure, is_own, is_students, is_test
from helpers.classroom.submissions.statements import Statement
from helpers.course import Cell
from helpers.problems import PREFIX, Variant

# The cells that a student added share this many time limits.
OWN_CELLS_SHARE = 3
MOST_CHECKS = 100
MOST_LINES, LONGEST_LINE = 10, 1100
MOST_OUTPUT = 20 * 2**20


@dataclass(frozen=True)
class Conditions:
    start: Start
    files: dict[str, Path]
    timeout: int
    seed: int
    check_names: frozenset[str]
    edition: int
    # A notebook whose own tests need the reference runs twice: once for those, and once for its checks.
    runs_checks: bool = True
    runs_own_tests: bool = True
    # By problem, this student's own. Empty if they gave no id.
    variants: Mapping[str, Variant] = field(default_factory=dict)
    diagnoses: bool = True


@dataclass(eq=False)
class Turn:
    cell: Cell
    statements: tuple[Statement, ...]
    starts_cell: bool = True
    ends_cell: bool = True
    outputs: list[dict[str, Any]] = field(default_factory=list)
    line: int | None = None
    failure: Failure | None = None
    # How it was cut short, as the end of a sentence.
    stopped: str | None = None
    shadowed: set[str] = field(default_factory=set)

    @property
    def failed(self) -> bool:
        return any(map(is_failure, self.outputs))

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))

    def fail(self, failure: Failure, stopped: str | None = None) -> None:
        self.failure, self.stopped = failure, stopped
        lines = [line[:LONGEST_LINE] for line in (failure.name, failure.message, *failure.traceback[-MOST_LINES:])]
        self.outputs.append(escaping.error(lines[0], lines[1], lines[2:]))


class Kernel:
    """The student's process. If it is lost, another is started and brought to where it was."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self._session: Session | None = None
        self._history: list[Run | Restore] = []
        self._seconds: dict[str, float] = defaultdict(float)
        self._output_size = 0

    def close(self) -> None:
        if self._session:
            self._session.close()

    def restore(self) -> list[str]:
        try:
            return self._ask(Restore()).restored
        except SessionEnded:
            return []

    def take(self, turn: Turn) -> None:
        turn.outputs, turn.failure, turn.stopped = [], None, None
        timeout, began = self._conditions.timeout, time.monotonic()
        purse, allowed = ("", OWN_CELLS_SHARE * timeout) if is_own(turn.cell) else (turn.cell["id"], timeout)
        # Once a cell's time is spent, its definitions still get as much again: an answer may be among them.
        if not is_test(turn.cell) and self._seconds[purse] > allowed * (1 + 2 * turn.statements[0].only_defines):
            why = f"was not run in full: it ran past the time limit of {allowed} s{' for such cells' * (not purse)}"
            return turn.fail(Failure("TimeLimit", f"This cell {why}."), why)
        try:
            if is_test(turn.cell):
                self._test(turn)
            else:
                self._run(turn, turn.statements[0], turn.starts_cell, turn.ends_cell)
        except SessionEnded as ended:
            why = f"ran past the time limit of {timeout} s" if ended.timed_out else "ended the Python process"
            turn.fail(Failure("TimeLimit" if ended.timed_out else "Crash", f"This cell {why}."), why)
        self._seconds[purse] += time.monotonic() - began
        if turn.failed:  # nbgrader would take a value that came before the failure for partial credit.
            turn.outputs = [output for output in turn.outputs if output["output_type"] != "execute_result"]

    def _test(self, turn: Turn) -> None:
        """It stops at its first failure. Every check in its text is judged, whatever the process makes of the text."""
        conditions, owed, judged = self._conditions, [], set()
        for statement in turn.statements:
            checks = judge.checks_in(statement, conditions.check_names) if conditions.runs_checks else []
            if checks and checks[0].is_whole_statement:
                self._check(turn, statement, checks[0])
            else:
                owed += [(statement, check) for check in checks]
                asked = self._run(turn, statement, statement is turn.statements[0], statement is turn.statements[-1])
                for number, (exercise, fresh) in enumerate(asked[:MOST_CHECKS] if conditions.runs_checks else ()):
                    if not turn.failed and self._judge(turn, number, exercise, fresh):
                        judged |= {(exercise, fresh), (None, fresh)}
            if turn.failure:
                return
        for statement, check in owed:
            if not turn.failed and (check.exercise, check.fresh) not in judged:
                self._check(turn, statement, check)

    def _check(self, turn: Turn, statement: Statement, check: judge.Check) -> None:
        if check.exercise is None:
            return turn.fail(Failure("CheckSkipped", "The test's call of `check` never reached the grader."))
        ran = self._ask(Run(check.answer, statement.line, "test", statement.reads, "judge"))
        turn.line, turn.shadowed = statement.line, turn.shadowed | (set(ran.restored) & statement.reads)
        if ran.failure:
            turn.fail(ran.failure)
        else:
            self._judge(turn, 0, check.exercise, check.fresh)

    def _judge(self, turn: Turn, number: int, exercise: str, fresh: bool) -> bool:
        # The visible cases settle the precision, so the fresh ones never count alone.
        is_first = all(verdict.exercise != exercise for verdict in verdicts_in(turn.outputs))
        if fresh and is_first and not self._judge(turn, number, exercise, False):
            return False
        conditions, answer = self._conditions, judge.RemoteAnswer(self._live_session(), number)
        try:
            if exercise.startswith(PREFIX) and exercise not in conditions.variants:
                verdict = variants.without_id(exercise)
            else:
                asked = conditions.variants.get(exercise) or exercises.find(exercise)
                asked = asked.in_edition(conditions.edition)
                verdict = answer.verdict(asked, fresh, conditions.seed, conditions.timeout, conditions.diagnoses)
        except SessionEnded:
            raise
        except Exception as error:
            turn.fail(Failure("CheckError", f"The check could not judge what came back ({type(error).__name__})."))
        else:
            turn.outputs += judge.as_outputs(verdict)
            turn.failure = (answer.obstacle or Failure("CheckFailed", "")) if turn.failed else None
        return not turn.failed

    def _run(self, turn: Turn, statement: Statement, first: bool, last: bool) -> list[tuple[str, bool]]:
        """Returns the checks that the statement asked for."""
        role: Role = "test" if is_test(turn.cell) else "student" if is_students(turn.cell) else "course"
        shows = last and not turn.cell["source"].rstrip().endswith(";")
        reads = statement.reads if role == "test" else frozenset()
        turn.line = statement.line
        ran = self._ask(Run(statement.text, statement.line, role, reads, "show" if shows else "drop", first, last))
        if role == "test" and not self._conditions.runs_own_tests:
            return ran.checks
        turn.shadowed |= set(ran.restored) & reads
        for output in ran.outputs:
            self._output_size += len(repr(output))
            decides_score = role == "test" and output is ran.outputs[-1]
            if (shows or output.kind != "execute_result") and (self._output_size <= MOST_OUTPUT or decides_score):
                turn.outputs.append(escaping.output(output.kind, output.text, output.pictures))
        if ran.failure:
            turn.fail(ran.failure)
        return ran.checks

    def _ask(self, order: Run | Restore) -> Ran:
        ran = self._live_session().ask(order, Ran, self._conditions.timeout)
        self._history.append(order)
        return ran

    def _live_session(self) -> Session:
        while not self._session or self._session.ended.is_set():
            self._session = Session(self._conditions.start, self._conditions.files)
            for position, order in enumerate(self._history):
                try:
                    self._session.ask(order, Ran, self._conditions.timeout)
                except SessionEnded:
                    del self._history[position]
                    break
        return self._session
