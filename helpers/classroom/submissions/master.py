"""A notebook as it was handed out, and how to recognise a copy of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import is_answer, is_code, is_test, marks, name, new_cell
from helpers.course import Cell, read_cells


def squeeze(source: str) -> str:
    """A cell's text without the spacing that editors change."""
    return " ".join(source.split())


@dataclass
class Master:
    name: str
    assignment: str
    cells: list[Cell]
    metadata: dict[str, Any]
    # By cell name: the gradebook's copy (with hidden tests and mark scheme), and the instructor's solution.
    recorded: dict[str, dict[str, Any]] = field(default_factory=dict)
    solutions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, released: Path, assignment: str) -> "Master":
        cells = [
            new_cell(cell["cell_type"], cell["source"], cell.get("id", f"master-cell-{index}"), cell["metadata"])
            | ({"attachments": cell["attachments"]} if "attachments" in cell else {})
            for index, cell in enumerate(read_cells(released))
        ]
        return cls(released.stem, assignment, cells, json.loads(released.read_bytes())["metadata"])

    def provides(self, answer: Cell) -> frozenset[str]:
        """The names that an answer cell is meant to define."""
        if not is_code(answer):
            return frozenset()
        tests = (self.recorded.get(name(cell), cell)["source"] for cell in self.cells if is_test(cell))
        meant = statements.bound(answer["source"]) | statements.bound(self.solutions.get(name(answer), ""))
        return statements.defined(answer["source"]) | meant & frozenset().union(*map(statements.read, tests))

    def likeness(self, cells: Sequence[Cell]) -> float:
        """From 0 for an unrelated notebook to 2 for a complete copy."""
        texts = {squeeze(cell["source"]) for cell in cells}
        labels = {label for cell in cells for label in (name(cell), cell["id"])}
        functions = frozenset().union(*(statements.defined(cell["source"]) for cell in cells))
        given = [squeeze(cell["source"]) in texts for cell in self.cells if not is_answer(cell)]
        answers = [
            marks(cell)["grade_id"] in labels or bool(statements.defined(cell["source"]) & functions)
            for cell in self.cells
            if is_answer(cell)
        ]
        same_text = sum(given) / max(len(given), 1)
        return same_text + sum(answers) / max(len(answers), 1) if any(answers) or same_text > 0.5 else 0


def recognise(cells: Sequence[Cell], masters: Sequence[Master]) -> Master | None:
    """The master that these cells are a copy of. In a tie, the first."""
    best = max(masters, key=lambda master: master.likeness(cells), default=None)
    return best if best and best.likeness(cells) else None
