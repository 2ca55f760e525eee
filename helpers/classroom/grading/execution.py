"""Run a notebook by one rule: each statement fails alone, and what failed may be retried."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile

from msgspec import structs

from helpers.asking.reading import as_python
from helpers.classroom.grading import demos, hidden_tests, judge
from helpers.classroom.grading.kernel import Block, Kernel, RunSettings, Variants
from helpers.classroom.grading.losses import explain_losses
from helpers.classroom.grading.solution_code import RAN_SOLUTIONS
from helpers.classroom.grading.variants import passed, shows_problem
from helpers.classroom.runner import confine, launch
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    KEY,
    Notes,
    NotGraded,
    course_meta,
    has_failed,
    is_added,
    is_answer,
    is_by_student,
    is_code,
    is_locked,
    is_test,
    name,
)
from helpers.course import Cell, check_cell_id

# A retry may mend what a third statement needs, and so on.
MOST_ROUNDS = 4
MOST_RUN_EARLY = 8
MOST_OUTPUTS = 100
UNDEFINED = re.compile(r"name '(\w+)' is not defined")


class BrokenAssignment(NotGraded):
    """The assignment's own code fails. It is not the student's fault, so an earlier score stays."""


def execute(cells: list[Cell], notebook: str, settings: RunSettings, notes: Notes) -> None:
    """Fill in the outputs of `cells`. `hidden_tests` has the rule on what these may hold."""
    # Unconfined code could leave a hidden input in any file, for a later process to find.
    is_confined = launch.FORKS and not confine.warning()
    goes_first = settings.tries_other_draws or not is_confined
    _execute(cells, notebook, replace(settings, tries_other_draws=goes_first), notes)


def _execute(cells: list[Cell], notebook: str, settings: RunSettings, notes: Notes) -> None:
    skipped = {cell["id"]: cell for cell in demos.skippable(cells)}
    for cell in skipped.values():
        cell["outputs"] = demos.stored_outputs(notebook).get(cell["source"].strip(), [])
    cells = [c for c in cells if is_code(c) and c["id"] not in skipped and not shows_problem(c)]
    if not settings.start.reference_open:
        return _run_all([_Execution(cells, settings, notes)])

    # Where the reference can be read, no check is judged. The checks run apart, on copies.
    copies = deepcopy([cell for cell in cells if not is_test(cell) or _has_checks(cell, settings)])
    runs = [_Execution(cells, replace(settings, runs_checks=False), notes)]
    if checked := {copy["id"]: copy for copy in copies if is_test(copy)}:
        closed = structs.replace(settings.start, reference_open=False)
        for_checks = replace(settings, start=closed, runs_own_tests=False)
        runs.append(_Execution(copies, for_checks, notes))
    _run_all(runs)
    for cell in cells:
        if (copy := checked.get(cell["id"])) and has_failed(copy):
            cell.update(copy)
        elif copy:
            cell["outputs"][:0] = copy["outputs"]


def _run_all(runs: list["_Execution"]) -> None:
    """Do every open run, and only then any hidden test."""
    with ExitStack() as stack:
        for run in runs:
            stack.enter_context(closing(run)).run_blocks()
        for run in runs:
            run.run_hidden_tests()
    for run in runs:
        run.fill_in_cells()


def problems_solved(cells: list[Cell], settings: RunSettings, variants: Variants) -> set[str]:
    """Which of these variants and marked questions a notebook solves, on the visible cases."""
    asked = {*map(check_cell_id, [*variants, *settings.marked])}
    copies = deepcopy([cell for cell in cells if not is_test(cell) or name(cell) in asked])
    trial = replace(settings, variants=variants, diagnoses=False, stops_before_hidden=True)
    _execute(copies, "", trial, Notes())
    return passed(copies)


def _has_checks(cell: Cell, settings: RunSettings) -> bool:
    parts = statements.split(cell["source"])
    return any(judge.checks_in(statement, settings.check_names) for statement in parts)


def _blocks_of(cell: Cell, settings: RunSettings) -> list[Block]:
    parts = statements.split(as_python(cell["source"], settings.marked))
    if is_test(cell):
        test = Block(cell, parts)
        if not settings.runs_hidden:
            test.open_part = tuple(hidden_tests.open_part(cell, parts, settings))
            test.has_hidden_code = [s.form for s in test.open_part] != [s.form for s in parts]
        return [test]
    return [Block(cell, (part,), part is parts[0], part is parts[-1]) for part in parts]


def _is_stub(block: Block) -> bool:
    is_blank = bool(course_meta(block.cell).get("blank"))
    return is_blank and block.statements[0].text.startswith("def ")


class _Execution:
    """One run of a notebook's code cells, in one kernel."""

    def __init__(self, cells: list[Cell], settings: RunSettings, notes: Notes) -> None:
        self._cells, self._settings, self._notes = cells, settings, notes
        self._blocks = [block for cell in cells for block in _blocks_of(cell, settings)]
        self._binders: dict[str, list[Block]] = defaultdict(list)
        for block in self._blocks:
            for bound in block.binds:
                self._binders[bound].append(block)
        self._kernel = Kernel(settings)
        self._clock = 0  # It counts what has run.
        self._ran_at: dict[Block, int] = {}
        self._bound_at: dict[str, int] = {}
        self._acted_at = 0  # When a block last did more than define a name.
        self._restored: set[str] = set()
        # By place, the blocks that an earlier run had to stop. They are not waited for again.
        self._stopped: dict[object, Block] = {}

    def close(self) -> None:
        self._kernel.close()
        if self._kernel.ran_solutions:
            self._notes.flag(RAN_SOLUTIONS)

    def run_blocks(self) -> None:
        for block in self._schedule():
            self._run(block)
        if not any(block.put_off for block in self._blocks):
            self.close()

    def run_hidden_tests(self) -> None:
        """Settle each test's score, once the open run is over."""
        if self._settings.stops_before_hidden:
            return
        self._stopped = {block.place: block for block in self._blocks if block.stopped}
        scored = self._checks_at_the_end()
        self.close()
        if scored is None:
            settings = replace(self._settings, runs_hidden=True, diagnoses=False)
            scored = self._again(self._cells, settings, notes := Notes())
            for remark in notes.attention:
                self._notes.flag(remark)
        lost = [test for test in scored if scored[test].failed_check and not test.failed]
        if lost and not self._settings.tries_other_draws:
            settings = replace(self._settings, tries_other_draws=True, diagnoses=False)
            wanted = {test.cell["id"] for test in lost}
            cells = [
                cell
                for cell in self._cells
                if cell["id"] in wanted or not is_test(cell) or not _has_checks(cell, settings)
            ]
            self._stopped = {block.place: block for block in self._blocks if block.stopped}
            for test, again in self._again(cells, settings, Notes()).items():
                test.other_draws = again.other_draws
        for test, outcome in scored.items():
            hidden_tests.carry_outcome(outcome, test)

    def _checks_at_the_end(self) -> dict[Block, Block] | None:
        """Judge the checks that were put off, in the same process, which spares a second run.

        Returns None unless that passes them all: an answer may be right only at its own place.
        """
        if any(block.has_hidden_code for block in self._blocks):
            return None
        self._kernel.allow_hidden()
        scored = {}
        for test in (block for block in self._blocks if block.put_off and not block.failed):
            if None in test.put_off:
                return None
            ran_at, needed = self._ran_at[test], self._needed_by(test)
            is_rebound = any(self._bound_at.get(bound, 0) > ran_at for bound in needed)
            scored[test] = late = Block(test.cell, tuple(filter(None, test.put_off)))
            self._kernel.run(late, passed=() if is_rebound else test.outputs)
            if late.stopped and not is_rebound and self._acted_at <= ran_at:
                self._stopped[test.place] = late
            if late.failed:
                return None
            if is_rebound:
                late.outputs[:0] = [o for o in test.outputs if o["output_type"] == "execute_result"]
        return scored

    def _again(self, cells: list[Cell], settings: RunSettings, notes: Notes) -> dict[Block, Block]:
        """Run these cells in a new process. Returns each test with its copy in that run."""
        with closing(_Execution(cells, settings, notes)) as other:
            other._stopped = self._stopped
            other.run_blocks()
        own = {block.place: block for block in self._blocks}
        return {own[block.place]: block for block in other._blocks if block.is_test}

    def fill_in_cells(self) -> None:
        """Put the outputs into the cells, and note why points were lost."""
        if self._settings.runs_own_tests:
            self._require_working_set_up()
        for number, cell in enumerate(self._cells, 1):
            cell["outputs"], cell["execution_count"] = [], number
        for block in self._blocks:
            cell, meta = block.cell, course_meta(block.cell)
            cell["outputs"] += block.outputs if len(cell["outputs"]) < MOST_OUTPUTS else []
            if block.failed and not meta.get("stopped"):
                cell["metadata"][KEY] = meta | {"failed_line": block.line, "stopped": block.stopped}
            for shadowed in sorted(block.shadowed):
                self._notes.repair("Name given back its meaning", shadowed)
        lost = {test: self._needed_by(test) for test in self._failed_tests()}
        explain_losses(self._blocks, lost, self._settings, self._notes)

    def _schedule(self) -> Iterator[Block]:
        """The blocks in the order in which they run. Each has run before the next is chosen."""
        # An untouched stub goes first, so it replaces nothing that the student defined above it.
        for block in sorted(self._blocks, key=_is_stub, reverse=True):
            if block.failed or block not in self._ran_at:
                yield block
            # A late import or helper runs at once, while the values are as this block expects.
            for _ in range(MOST_RUN_EARLY):
                if not (definition := self._late_definition(block)):
                    break
                yield from (definition, block)

        # Any other failure waits until everything has run.
        for _ in range(MOST_ROUNDS):
            waiting = {b for b in self._blocks if not b.is_test and self._may_pass(b)}
            if waiting:
                self._restore_names()
            for block in self._blocks if waiting else ():
                is_own_test = block.is_test and not _has_checks(block.cell, self._settings)
                if block in waiting or (is_own_test and self._may_pass(block)):
                    yield block
            if all(block.failed for block in waiting):
                break
        if tests := self._failed_tests():
            self._restore_names()
            yield from filter(self._may_pass, tests)

    def _run(self, block: Block) -> None:
        """Run a block, and keep the books that decide on retries."""
        is_retry = block in self._ran_at
        if (earlier := self._stopped.get(block.place)) and earlier.failure and earlier.stopped:
            block.outputs, block.failed_check = [], earlier.failed_check
            block.stop(earlier.failure.name, earlier.stopped)
        else:
            self._kernel.run(block)
        self._clock = self._ran_at[block] = self._clock + 1
        if block.is_test and is_retry:
            restored = self._restored & self._needed_by(block)
            block.shadowed |= restored
            if not block.failed and not restored:
                self._notes.repair("Test run after a later cell that it needs", name(block.cell))
        elif not block.is_test and not block.failed:
            self._bound_at |= dict.fromkeys(block.binds, self._clock)
            if not block.statements[0].only_defines:
                self._acted_at = self._clock

    def _failed_tests(self) -> list[Block]:
        return [block for block in self._blocks if block.failed and block.is_test]

    def _late_definition(self, block: Block) -> Block | None:
        """The student's import or helper, further down, whose name the block failed for lack of."""
        missing = UNDEFINED.match(block.failure.message) if block.failure else None
        if not missing or missing[1] in self._settings.start.answers:
            return None
        if _has_checks(block.cell, self._settings):
            return None
        later = (other for other in self._binders[missing[1]] if other not in self._ran_at)
        students = (other for other in later if is_by_student(other.cell))
        return next((other for other in students if other.statements[0].only_defines), None)

    def _may_pass(self, block: Block) -> bool:
        """Whether a block failed, and deserves a retry after what has run since."""
        if not block.failed:
            return False
        ran_at = self._ran_at[block]
        bound_since = {bound for bound, time in self._bound_at.items() if time > ran_at}
        if not block.is_test:
            is_replaced = block.binds and block.binds <= bound_since
            return not (block.stopped or is_replaced or block.is_unanswered)
        needed = self._needed_by(block)
        if not needed & bound_since and (block.stopped or self._acted_at <= ran_at):
            return False
        return _has_checks(block.cell, self._settings) or self._was_mended(block, needed)

    def _was_mended(self, test: Block, needed: set[str]) -> bool:
        """Whether the student, and no later question, has changed what an instructor's test uses.

        Such a test may be about a value at its place, which later questions go on to change.
        """
        above = set(self._blocks[: self._blocks.index(test)])
        known = {bound for block in above for bound in (*block.binds, *block.provides)}
        by_student = by_later_question = False
        for block, ran_at in self._ran_at.items():
            if ran_at > self._ran_at[test] and not block.failed and not block.is_test:
                names = block.binds & needed - test.binds
                is_import = block.statements[0].kind == "import"
                rebinds = bool(names & known) and block not in above and not is_import
                is_correction = rebinds and is_added(block.cell)
                by_student |= block in above or bool(names - known) or is_correction
                by_later_question |= rebinds and not is_correction
        if by_student:
            remark = "failed at its place, and a later cell may mend it. Check its score."
            self._notes.flag(f"{name(test.cell)} {remark}")
        return (by_student or bool(self._restored & needed)) and not by_later_question

    def _restore_names(self) -> None:
        """Give a function or module its name back, if that was reused for a value."""
        restored = self._kernel.restore()
        self._clock += 1
        self._bound_at |= dict.fromkeys(restored, self._clock)
        self._restored.update(restored)

    def _needed_by(self, test: Block) -> set[str]:
        """The names that a test reads, directly or through the blocks that bind them."""
        needed, waiting = {statements.ANY_NAME}, [test]
        while waiting:
            reads = {read for statement in waiting.pop().statements for read in statement.reads}
            waiting += {block for read in reads - needed for block in self._binders[read]}
            needed |= reads
        return needed

    def _require_working_set_up(self) -> None:
        """If the cells above the first answer failed, try them without the student's code."""
        given = [block for block in self._blocks if not is_added(block.cell)]
        set_up = [*takewhile(lambda block: not is_answer(block.cell) and not block.is_test, given)]
        points_lost = bool(self._failed_tests())
        suspects = [b for b in set_up if b.failed and (points_lost or is_locked(b.cell))]
        with closing(Kernel(self._settings)) as kernel:
            for block in set_up if suspects else ():
                kernel.run(alone := replace(block))
                if alone.failure and block in suspects:
                    raise BrokenAssignment(
                        f"The assignment's own cell {name(block.cell)} fails without any "
                        f"student code ({alone.failure.name}: {alone.failure.message})."
                    )
