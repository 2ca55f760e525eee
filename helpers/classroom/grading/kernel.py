"""Run blocks of a notebook in the student's process, and have their checks judged."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from helpers import catalogue
from helpers.authoring import Exercise, Problem, Variant
from helpers.checking.verdict import Verdict, verdicts_in
from helpers.classroom.grading import judge, variants
from helpers.classroom.runner.messages import Failure, Restore, Role, Run, RunResult, Start
from helpers.classroom.runner.session import Session, SessionEnded
from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import (
    course_meta,
    is_added,
    is_by_student,
    is_failure,
    is_test,
)
from helpers.classroom.submissions.statements import Statement
from helpers.course import Cell

# The cells that a student added share this many time limits.
ADDED_CELLS_SHARE = 3
MOST_CHECKS = 100
MOST_LINES, LONGEST_LINE = 10, 1100
MOST_OUTPUT = 20 * 2**20

Variants = Mapping[str, Variant]  # By problem.


@dataclass(frozen=True)
class RunSettings:
    """All that is fixed while one notebook runs."""

    start: Start
    files: dict[str, Path]
    timeout: int
    seed: int
    check_names: frozenset[str]
    edition: int
    # A notebook whose own tests need the reference runs twice: for those, and for its checks.
    runs_checks: bool = True
    runs_own_tests: bool = True
    # This student's own. Empty if they gave no id.
    variants: Variants = field(default_factory=dict)
    diagnoses: bool = True
    # By concept question, the outputs of its check. No code of the student's decides them.
    marked: Mapping[str, list[dict[str, Any]]] = field(default_factory=dict)
    # By name, each test cell's text as it was handed out.
    released: Mapping[str, str] = field(default_factory=dict)
    # If not, the run is an open one: its process gets no hidden input, so all may be shown.
    runs_hidden: bool = False
    stops_before_hidden: bool = False
    # Whether an answer that passes on the visible cases is tried on other draws too.
    tries_other_draws: bool = False


@dataclass(eq=False)
class Block:
    """What runs and fails as one: a top-level statement, or a whole test cell."""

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
    # In an open run of a test: the statements that run, and whether others were left out.
    open_part: tuple[Statement, ...] | None = None
    has_hidden_code: bool = False
    # The fresh checks that an open run put off. None stands for one inside other code.
    put_off: list[Statement | None] = field(default_factory=list)
    # By exercise, the verdict to show if it fails on the hidden cases.
    other_draws: dict[str, Verdict] = field(default_factory=dict)
    # The exercise whose check ended the test.
    failed_check: str | None = None

    @property
    def to_run(self) -> tuple[Statement, ...]:
        return self.statements if self.open_part is None else self.open_part

    @property
    def place(self) -> tuple[str, tuple[Statement, ...]]:
        """What it has in common with its copy in another run."""
        return self.cell["id"], self.statements

    @property
    def is_test(self) -> bool:
        return is_test(self.cell)

    @property
    def is_unanswered(self) -> bool:
        return self.failure is not None and self.failure.name == "NotImplementedError"

    @property
    def provides(self) -> list[str]:
        """The names that its cell is meant to define, if that is an answer."""
        return course_meta(self.cell).get("provides", [])

    @property
    def failed(self) -> bool:
        return any(map(is_failure, self.outputs))

    @property
    def binds(self) -> frozenset[str]:
        return frozenset().union(*(statement.binds for statement in self.statements))

    def stop(self, error_name: str, why: str) -> None:
        self.fail(Failure(error_name, f"This cell {why}."))
        self.stopped = why

    def fail(self, failure: Failure) -> None:
        self.failure, self.stopped = failure, None
        lines = [failure.name, failure.message, *failure.traceback[-MOST_LINES:]]
        lines = [line[:LONGEST_LINE] for line in lines]
        self.outputs.append(escaping.error(lines[0], lines[1], lines[2:]))


class Kernel:
    """The student's process. If it is lost, another is started and brought to where it was."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self._session: Session | None = None
        self._history: list[Run | Restore] = []
        self._seconds: dict[str, float] = defaultdict(float)
        self._output_size = 0
        # Whether any of its processes has run the course's solutions.
        self.ran_solutions = False

    def close(self) -> None:
        if self._session:
            self._session.close()

    def restore(self) -> list[str]:
        """Give functions and modules their names back. Returns those names."""
        try:
            return self._ask(Restore()).restored
        except SessionEnded:
            return []

    def allow_hidden(self) -> None:
        """Judge fresh checks from here on. Nothing that the process says may then be shown."""
        self._settings = replace(self._settings, runs_hidden=True, diagnoses=False)

    def run(self, block: Block, passed: Sequence[dict[str, Any]] = ()) -> None:
        """Run a block within the time that its cell has left, and keep its outputs in it.

        `passed` holds the outputs of visible checks that need not be judged again.
        """
        block.outputs, block.failure, block.stopped = [*passed], None, None
        block.put_off, block.other_draws, block.failed_check = [], {}, None
        timeout, began = self._settings.timeout, time.monotonic()
        budget_key, allowed, shared = block.cell["id"], timeout, ""
        if is_added(block.cell):
            budget_key, allowed, shared = "", ADDED_CELLS_SHARE * timeout, " for such cells"
        # Definitions get three times as long, as an answer may be among them.
        factor = 3 if not block.is_test and block.statements[0].only_defines else 1
        if not block.is_test and self._seconds[budget_key] > factor * allowed:
            why = f"was not run in full: it ran past the time limit of {allowed} s{shared}"
            return block.stop("TimeLimit", why)
        try:
            if block.is_test:
                self._test(block)
            else:
                self._run_statement(block, block.statements[0])
        except SessionEnded as ended:
            if ended.timed_out:
                block.stop("TimeLimit", f"ran past the time limit of {timeout} s")
            else:
                block.stop("Crash", "ended the Python process")
        self.ran_solutions |= bool(self._session and self._session.ran_solutions)
        self._seconds[budget_key] += time.monotonic() - began
        if block.failed:  # nbgrader would take a value before the failure for partial credit.
            block.outputs = [o for o in block.outputs if o["output_type"] != "execute_result"]

    def _test(self, block: Block) -> None:
        """Run a test to its first failure. A check in its text is judged even if never called."""
        runs_checks, owed, judged = self._settings.runs_checks, [], set()
        for statement in block.to_run:
            checks = judge.checks_in(statement, self._settings.check_names) if runs_checks else []
            if checks and checks[0].is_whole_statement:
                self._check(block, statement, checks[0])
            else:
                owed += [(statement, check) for check in checks]
                asked = self._run_statement(block, statement)[:MOST_CHECKS]
                for number, (exercise, fresh) in enumerate(asked if runs_checks else ()):
                    if not block.failed and self._judge(block, number, exercise, fresh):
                        judged |= {(exercise, fresh), (None, fresh)}
            if block.failure:
                return
        for statement, check in owed:
            if not block.failed and (check.exercise, check.fresh) not in judged:
                self._check(block, statement, check)

    def _check(self, block: Block, statement: Statement, check: judge.CheckCall) -> None:
        """Evaluate only the answer in a call of `check`, and judge it."""
        if check.exercise is None:
            message = "The test's call of `check` never reached the grader."
            return block.fail(Failure("CheckSkipped", message))
        if check.exercise in self._settings.marked:
            self._judge(block, 0, check.exercise, check.fresh)
            return
        ran = self._ask(Run(check.answer, statement.line, "test", statement.reads, "judge"))
        block.line = statement.line
        block.shadowed |= statement.reads.intersection(ran.restored)
        if ran.failure:
            block.fail(ran.failure)
        else:
            whole = statement if check.is_whole_statement else None
            self._judge(block, 0, check.exercise, check.fresh, whole)

    def _judge(
        self, block: Block, number: int, exercise: str, fresh: bool, whole: Statement | None = None
    ) -> bool:
        """Judge the answer with this number among those handed over. Returns whether it passed."""
        is_first = all(verdict.exercise != exercise for verdict in verdicts_in(block.outputs))
        if exercise in self._settings.marked:
            block.outputs += self._settings.marked[exercise] if is_first else []
            block.failure = Failure("CheckFailed", "") if block.failed else None
            return not block.failed
        # The visible cases settle the precision, so the fresh ones never count alone.
        if fresh and is_first and not self._judge(block, number, exercise, False):
            return False
        settings, diagnoses = self._settings, self._settings.diagnoses
        if fresh and not settings.runs_hidden:
            block.put_off.append(whole)
            return True
        answer, block.failed_check = judge.RemoteRunner(self._live_session(), number), exercise
        try:
            asked = settings.variants.get(exercise) or catalogue.find(exercise, Exercise, Problem)
            if isinstance(asked, Problem):
                verdict = variants.without_id(exercise)
            else:
                asked = asked.in_edition(settings.edition)
                verdict = answer.verdict(asked, fresh, settings.seed, settings.timeout, diagnoses)
        except SessionEnded:
            raise
        except Exception as error:
            message = f"The check could not judge what came back ({type(error).__name__})."
            block.fail(Failure("CheckError", message))
        else:
            block.outputs += judge.as_outputs(verdict)
            failure = answer.first_error or Failure("CheckFailed", "")
            block.failure = failure if block.failed else None
            if not block.failed and isinstance(asked, Exercise):
                block.failed_check = None
                self._try_other_draws(block, number, asked)
        return not block.failed

    def _try_other_draws(self, block: Block, number: int, exercise: Exercise) -> None:
        settings = self._settings
        parts = (judge.checks_in(part, settings.check_names) for part in block.statements)
        goes_on = block.has_hidden_code or any(check.fresh for part in parts for check in part)
        if settings.tries_other_draws and goes_on and not settings.runs_hidden:
            answer = judge.RemoteRunner(self._live_session(), number)
            with suppress(Exception):  # That costs the input to try, and no points.
                found = answer.on_other_draws(exercise, settings.seed, settings.timeout)
                block.other_draws[exercise.id] = found

    def _run_statement(self, block: Block, statement: Statement) -> list[tuple[str, bool]]:
        """Run one statement of a block. Returns the checks that it asked for."""
        first = block.starts_cell and statement is block.to_run[0]
        last = block.ends_cell and statement is block.to_run[-1]
        role: Role = "student" if is_by_student(block.cell) else "course"
        role = "test" if block.is_test else role
        shows = last and not block.cell["source"].rstrip().endswith(";")
        value: Literal["show", "drop"] = "show" if shows else "drop"
        reads = statement.reads if block.is_test else frozenset()
        block.line = statement.line
        ran = self._ask(Run(statement.text, statement.line, role, reads, value, first, last))
        if role == "test" and not self._settings.runs_own_tests:
            return ran.checks
        block.shadowed |= set(ran.restored) & reads
        for output in ran.outputs:
            self._output_size += len(repr(output))
            decides_score = role == "test" and output is ran.outputs[-1]
            has_room = self._output_size <= MOST_OUTPUT or decides_score
            if has_room and (shows or output.kind != "execute_result"):
                block.outputs.append(escaping.output(output.kind, output.text, output.pictures))
        if ran.failure:
            block.fail(ran.failure)
        return ran.checks

    def _ask(self, order: Run | Restore) -> RunResult:
        ran = self._live_session().ask(order, RunResult, self._settings.timeout)
        self._history.append(order)
        return ran

    def _live_session(self) -> Session:
        """The current session, or a new one that has repeated all that ran before."""
        while not self._session or self._session.ended.is_set():
            self._session = Session(self._settings.start, self._settings.files)
            for position, order in enumerate(self._history):
                try:
                    self._session.ask(order, RunResult, self._settings.timeout)
                except SessionEnded:
                    del self._history[position]
                    break
        return self._session
