"""Run a rebuilt notebook, so that whatever goes wrong in one cell costs only that cell."""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.classroom.grading import demos
from helpers.classroom.runner.session import Preparation, Session, SessionEnded
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import (
    KEY,
    Notes,
    NotGraded,
    extras,
    has_failed,
    is_code,
    is_demo,
    is_locked,
    is_own,
    is_students,
    is_test,
    name,
)
from helpers.course import Cell

CHECK_CALL = re.compile(r"^check\(\s*[\"'](\w+)", re.MULTILINE)
SECONDS_TO_OBEY = 2
# The cells that a student added share this many time limits. After twice as long they are not run at all.
OWN_CELLS_SHARE = 3
MOST_OUTPUT = 20 * 2**20


@dataclass(frozen=True)
class Conditions:
    timeout: int = 30
    memory_mb: int = 2048
    seed: int = 0
    private: tuple[str, ...] = ()
    files: dict[str, Path] = field(default_factory=dict)


@dataclass
class _Result:
    outputs: list[dict[str, Any]]
    failed: bool = False
    stopped: str | None = None
    line: int | None = None
    replaced: tuple[str, ...] = ()
    rebound: frozenset[str] = frozenset()


def execute(cells: list[Cell], notebook: str, conditions: Conditions, notes: Notes) -> None:
    """Fill in the outputs of `cells`."""
    skipped = demos.skippable(cells)
    for cell in skipped:
        cell["outputs"] = demos.stored_outputs(notebook).get(cell["source"].strip(), [])
    run = _Run([c for c in cells if is_code(c) and all(c is not s for s in skipped)], conditions, notes)
    try:
        run.all_cells()
    finally:
        run.end_session()


def _definitions(source: str) -> str:
    return "\n".join(statements.statements(source, statements.DEFINITIONS))


class _Run:
    def __init__(self, cells: list[Cell], conditions: Conditions, notes: Notes) -> None:
        self.cells, self.conditions, self.notes = cells, conditions, notes
        given = [cell["source"] for cell in cells if not is_students(cell) and not is_demo(cell)]
        self._preparation = Preparation(
            imports=tuple(
                text
                for cell in cells
                if is_locked(cell) and not is_demo(cell)
                for text in statements.statements(cell["source"], statements.IMPORTS)
            ),
            exercises=tuple(dict.fromkeys(CHECK_CALL.findall("\n".join(given)))),
            private=conditions.private,
        )
        self._answers = [answer for cell in cells for answer in extras(cell).get("provides", ())]
        self._session: Session | None = None
        self._history: list[dict[str, Any]] = []
        self._own_seconds = 0.0
        self._output_size = 0

    def all_cells(self) -> None:
        waiting: dict[int, list[Cell]] = {}
        for index, cell in enumerate(self.cells):
            result = self._own_cell(cell) if is_own(cell) else self._cell(cell)
            self._keep(cell, result, index)
            if result.failed and is_locked(cell) and not is_test(cell):
                self._require_students_fault(index)
            if result.failed and is_test(cell):
                needed = self._needed_by(cell)
                if rebound := result.rebound & needed:
                    repair = "Name given back its meaning", ", ".join(sorted(rebound))
                    self._try_again(cell, repair, put_back=True)
                later = [i for i, c in enumerate(self.cells) if is_own(c) and statements.bound(c["source"]) & needed]
                if later and later[-1] > index:
                    waiting.setdefault(later[-1], []).append(cell)
            # In the student's own kernel, a cell further down may well have run before the test.
            for test in filter(has_failed, waiting.pop(index, [])):
                self._try_again(test, ("Test run after a later cell that it needs", name(test)))
        for cell in self.cells:
            if stopped := extras(cell).get("stopped"):
                where = "A cell that the student added" if is_own(cell) else name(cell)
                if (note := f"{where} {stopped}.") not in self.notes.attention:
                    self.notes.attention.append(note)

    def _require_students_fault(self, index: int) -> None:
        if not any(map(is_students, self.cells[:index])):
            cell = self.cells[index]
            error = cell["outputs"][-1]
            raise NotGraded(
                f"The assignment's own cell {name(cell)} fails before any student code has run "
                f"({error['ename']}: {error['evalue']})."
            )

    def _needed_by(self, test: Cell) -> frozenset[str]:
        needed, known = statements.read(test["source"]), frozenset[str]()
        while needed != known:
            known = needed
            for cell in filter(is_students, self.cells):
                needed |= statements.read(cell["source"]) if statements.bound(cell["source"]) & known else set()
        return needed

    def _try_again(self, test: Cell, repair: tuple[str, str], put_back: bool = False) -> None:
        result = self._cell(test, put_back=put_back)
        if not result.failed:
            self._keep(test, result, test["execution_count"] - 1)
            self.notes.repair(*repair)

    def _keep(self, cell: Cell, result: _Result, index: int) -> None:
        self._output_size += len(repr(result.outputs))
        if self._output_size > MOST_OUTPUT and not is_test(cell):
            result.outputs = [output for output in result.outputs if output["output_type"] == "error"]
        for output in result.outputs:
            if "execution_count" in output:
                output["execution_count"] = index + 1
        cell["outputs"], cell["execution_count"] = result.outputs, index + 1
        cell["metadata"][KEY] = {**extras(cell), "failed_line": result.line, "stopped": result.stopped}
        for shadowed in result.replaced:
            self.notes.repair("Name given back its meaning", shadowed)

    def _own_cell(self, cell: Cell) -> _Result:
        allowed, began = OWN_CELLS_SHARE * self.conditions.timeout, time.monotonic()
        if self._own_seconds <= allowed:
            result = self._cell(cell)
        else:
            if self._own_seconds <= 2 * allowed:
                self._cell({**cell, "source": _definitions(cell["source"])})
            result = _stopped("TimeLimit", f"was not run in full: such cells share {allowed} s")
            self.notes.timed_out_at = self.conditions.timeout
        self._own_seconds += time.monotonic() - began
        return result

    def _cell(self, cell: Cell, put_back: bool = False) -> _Result:
        source = cell["source"]
        request = {
            "source": source,
            "role": "test" if is_test(cell) else "student" if is_students(cell) else "course",
            "seconds": self.conditions.timeout,
            "answers": self._answers,
            "reads": sorted(statements.read(source) - statements.bound(source)) if is_test(cell) else [],
            "put_back": put_back,
        }
        while self._session is None:
            self._start_session()
        result = self._send(request)
        # Should the process have to start again, a cell that ran away gives only its definitions.
        self._history.append({**request, "source": _definitions(source)} if result.stopped else request)
        return result

    def _start_session(self) -> None:
        """Start a process, and bring it to where the last one was."""
        conditions = self.conditions
        self._session = Session(self._preparation, conditions.files, conditions.seed, conditions.memory_mb * 2**20)
        for position, request in enumerate(self._history):
            if self._send(request).stopped:
                del self._history[position]
                self.end_session()
                return

    def _send(self, request: dict[str, Any]) -> _Result:
        assert self._session
        timeout = self.conditions.timeout
        try:
            reply = self._session.ask(request, timeout + SECONDS_TO_OBEY)
            timed_out = bool(reply["timed_out"])
            if not timed_out:
                return self._result(reply)
        except (SessionEnded, KeyError, TypeError, ValueError, AttributeError) as error:
            timed_out = isinstance(error, SessionEnded) and error.timed_out
            self.end_session()
        if not timed_out:
            return _stopped("Crash", "ended the Python process")
        self.notes.timed_out_at = timeout
        return _stopped("TimeLimit", f"ran past the time limit of {timeout} s")

    def _result(self, reply: dict[str, Any]) -> _Result:
        return _Result(
            outputs=list(escaping.outputs(reply, 0, str(self.conditions.seed or ""))),
            failed=bool(reply["error"]),
            line=int(reply["error"]["line"] or 0) if reply["error"] else None,
            replaced=tuple(map(escaping.text, reply["replaced"])),
            rebound=frozenset(reply["rebound"]),
        )

    def end_session(self) -> None:
        if self._session:
            self._session.close()
        self._session = None


def _stopped(kind: str, what: str) -> _Result:
    return _Result([escaping.error(kind, f"This cell {what}.")], failed=True, stopped=what)
