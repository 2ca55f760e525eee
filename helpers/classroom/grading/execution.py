"""The one rule for running a notebook: each statement fails alone, and what failed gets another turn later."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile

from msgspec import structs

from helpers.classroom.grading import demos, judge
from helpers.classroom.grading.losses import explain_losses
from helpers.classroom.grading.turns import Conditions, Kernel, Turn
from helpers.classroom.grading.variants import passed, shows_problem
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    KEY,
    Notes,
    NotGraded,
    extras,
    has_failed,
    is_answer,
    is_code,
    is_locked,
    is_own,
    is_students,
    is_test,
    name,
)
from helpers.course import Cell
from helpers.problems import Variant

# Another turn may mend what a third statement needs, and so on.
MOST_ROUNDS = 4
MOST_FETCHED = 8
MOST_OUTPUTS = 100
UNDEFINED = re.compile(r"name '(\w+)' is not defined")
RUN_LATER = "Test run after a later cell that it needs"


class BrokenAssignment(NotGraded):
    """No fault of the student's, so a score that they have stays."""


def execute(cells: list[Cell], notebook: str, conditions: Conditions, notes: Notes) -> None:
    """Fill in the outputs of `cells`."""
    skipped = {cell["id"]: cell for cell in demos.skippable(cells)}
    for cell in skipped.values():
        cell["outputs"] = demos.stored_outputs(notebook).get(cell["source"].strip(), [])
    cells = [cell for cell in cells if is_code(cell) and cell["id"] not in skipped and not shows_problem(cell)]
    if not conditions.start.reference_open:
        return _Run(cells, conditions, notes).fill_in()

    # Where the reference can be read, no check is judged.
    twins = deepcopy([cell for cell in cells if not is_test(cell) or _has_checks(cell, conditions)])
    _Run(cells, replace(conditions, runs_checks=False), notes).fill_in()
    if checked := {twin["id"]: twin for twin in twins if is_test(twin)}:
        closed = replace(
            conditions, start=structs.replace(conditions.start, reference_open=False), runs_own_tests=False
        )
        _Run(twins, closed, notes).fill_in()
        for cell in cells:
            if (twin := checked.get(cell["id"])) and has_failed(twin):
                cell.update(twin)
            elif twin:
                cell["outputs"][:0] = twin["outputs"]


def problems_solved(cells: list[Cell], conditions: Conditions, variants: Mapping[str, Variant]) -> set[str]:
    """Which of these variants a notebook's answers solve. The notebook is left as it is."""
    asked = {f"{problem}_check" for problem in variants}
    copies = deepcopy([cell for cell in cells if not is_test(cell) or name(cell) in asked])
    execute(copies, "", replace(conditions, variants=variants, diagnoses=False), Notes())
    return passed(copies)


def _has_checks(cell: Cell, conditions: Conditions) -> bool:
    return any(judge.checks_in(statement, conditions.check_names) for statement in statements.split(cell["source"]))


def _turns_of(cell: Cell) -> list[Turn]:
    parts = statements.split(cell["source"])
    if is_test(cell):
        return [Turn(cell, parts)]
    return [Turn(cell, (part,), part is parts[0], part is parts[-1]) for part in parts]


class _Run:
    def __init__(self, cells: list[Cell], conditions: Conditions, notes: Notes) -> None:
        self._cells, self._conditions, self._notes = cells, conditions, notes
        self._turns = [turn for cell in cells for turn in _turns_of(cell)]
        self._binders: dict[str, list[Turn]] = defaultdict(list)
        for turn in self._turns:
            for bound in turn.binds:
                self._binders[bound].append(turn)
        self._kernel = Kernel(conditions)
        # When each turn last ran, each name was last bound, and anything last did more than define a name.
        self._ran_at: dict[Turn, int] = {}
        self._bound_at: dict[str, int] = {}
        self._clock = self._acted_at = 0
        self._restored: set[str] = set()

    def fill_in(self) -> None:
        with closing(self._kernel):
            self._first_round()
            self._further_rounds()
        if self._conditions.runs_own_tests:
            self._require_sound_set_up()
        for number, cell in enumerate(self._cells, 1):
            cell["outputs"], cell["execution_count"] = [], number
        for turn in self._turns:
            turn.cell["outputs"] += turn.outputs if len(turn.cell["outputs"]) < MOST_OUTPUTS else []
            if turn.failed and not extras(turn.cell).get("stopped"):
                turn.cell["metadata"][KEY] = {**extras(turn.cell), "failed_line": turn.line, "stopped": turn.stopped}
            for shadowed in sorted(turn.shadowed):
                self._notes.repair("Name given back its meaning", shadowed)
        lost = {turn: self._needed_by(turn) for turn in self._turns if turn.failed and is_test(turn.cell)}
        explain_losses(self._turns, lost, self._conditions, self._notes)

    def _first_round(self) -> None:
        # An untouched stub goes first, so that it replaces nothing that the student defined above it.
        def is_stub(turn: Turn) -> bool:
            return bool(extras(turn.cell).get("blank")) and turn.statements[0].text.startswith("def ")

        for turn in sorted(self._turns, key=is_stub, reverse=True):
            if turn.failed or turn not in self._ran_at:
                self._take(turn)
            for _ in range(MOST_FETCHED):
                if not (definition := self._definition_lacked_by(turn)):
                    break
                self._take(definition)
                self._take(turn)
                if is_test(turn.cell) and not turn.failed:
                    self._notes.repair(RUN_LATER, name(turn.cell))

    def _definition_lacked_by(self, turn: Turn) -> Turn | None:
        """A late import or helper is fetched at once, while every value is still as this statement expects it."""
        missing = UNDEFINED.match(turn.failure.message) if turn.failure else None
        if not missing or missing[1] in self._conditions.start.answers or _has_checks(turn.cell, self._conditions):
            return None
        later = (other for other in self._binders.get(missing[1], ()) if other not in self._ran_at)
        return next((other for other in later if is_students(other.cell) and other.statements[0].only_defines), None)

    def _further_rounds(self) -> None:
        for _ in range(MOST_ROUNDS):
            waiting = {turn for turn in self._turns if turn.failed and not is_test(turn.cell) and self._may_pass(turn)}
            self._restore(waiting)
            for turn in self._turns if waiting else ():
                if turn in waiting:
                    self._take(turn)
                elif turn.failed and is_test(turn.cell) and not _has_checks(turn.cell, self._conditions):
                    self._test_again(turn)
            if all(turn.failed for turn in waiting):
                break
        tests = [turn for turn in self._turns if turn.failed and is_test(turn.cell)]
        self._restore(tests)
        for test in tests:
            self._test_again(test)

    def _test_again(self, test: Turn) -> None:
        needed, ran_at = self._needed_by(test), self._ran_at[test]
        acted = self._acted_at > ran_at and not test.stopped
        changed = acted or any(self._bound_at.get(bound, 0) > ran_at for bound in needed)
        if changed and (_has_checks(test.cell, self._conditions) or self._was_mended(test, needed)):
            self._take(test)
            test.shadowed |= self._restored & needed
            if not test.failed and not self._restored & needed:
                self._notes.repair(RUN_LATER, name(test.cell))

    def _was_mended(self, test: Turn, needed: set[str]) -> bool:
        """An instructor's own test may be about a value at its place, which the later questions go on to change."""
        above = set(self._turns[: self._turns.index(test)])
        known = {bound for turn in above for bound in (*turn.binds, *extras(turn.cell).get("provides", ()))}
        by_student = moved_on = False
        for turn, ran_at in self._ran_at.items():
            if ran_at > self._ran_at[test] and not turn.failed and not is_test(turn.cell):
                names = turn.binds & needed - test.binds
                rebinds = bool(names & known) and turn not in above and turn.statements[0].kind != "import"
                by_student |= turn in above or bool(names - known) or (rebinds and is_own(turn.cell))
                moved_on |= rebinds and not is_own(turn.cell)
        if by_student:
            self._notes.flag(f"{name(test.cell)} failed at its place, and a later cell may mend it. Check its score.")
        return (by_student or bool(self._restored & needed)) and not moved_on

    def _take(self, turn: Turn) -> None:
        self._kernel.take(turn)
        self._clock = self._ran_at[turn] = self._clock + 1
        if not turn.failed and not is_test(turn.cell):
            self._bound_at |= dict.fromkeys(turn.binds, self._clock)
            self._acted_at = self._acted_at if turn.statements[0].only_defines else self._clock

    def _restore(self, waiting: Collection[Turn]) -> None:
        """A function or module whose name was reused for a value gets it back, as by running its cell again."""
        restored = self._kernel.restore() if waiting else []
        self._clock += 1
        self._bound_at |= dict.fromkeys(restored, self._clock)
        self._restored.update(restored)

    def _may_pass(self, turn: Turn) -> bool:
        """Not if it ran away, or is a stub, or a later statement has taken its place."""
        replaced = turn.binds and all(self._bound_at.get(bound, 0) > self._ran_at[turn] for bound in turn.binds)
        return not (turn.stopped or replaced or (turn.failure and turn.failure.name == "NotImplementedError"))

    def _needed_by(self, test: Turn) -> set[str]:
        needed, seen, waiting = {statements.ANY_NAME}, set[Turn](), [test]
        while waiting:
            for read in {read for statement in waiting.pop().statements for read in statement.reads} - needed:
                needed.add(read)
                waiting += [turn for turn in self._binders.get(read, ()) if turn not in seen]
                seen.update(self._binders.get(read, ()))
        return needed

    def _require_sound_set_up(self) -> None:
        """If the cells above the first answer failed, try them without any of the student's code."""
        given = [turn for turn in self._turns if not is_own(turn.cell)]
        set_up = list(takewhile(lambda turn: not is_answer(turn.cell) and not is_test(turn.cell), given))
        points_lost = any(turn.failed for turn in given if is_test(turn.cell))
        suspects = [turn for turn in set_up if turn.failed and (points_lost or is_locked(turn.cell))]
        if not suspects:
            return
        with closing(Kernel(self._conditions)) as kernel:
            for turn in set_up:
                kernel.take(alone := replace(turn))
                if alone.failure and turn in suspects:
                    raise BrokenAssignment(
                        f"The assignment's own cell {name(turn.cell)} fails without any student code "
                        f"({alone.failure.name}: {alone.failure.message})."
                    )
