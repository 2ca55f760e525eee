"""A notebook as it was handed out, and how to recognise a copy of it."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    is_answer,
    is_code,
    is_test,
    name,
    nbgrader_meta,
    new_cell,
)
from helpers.classroom.submissions.course_text import lines_of, squeeze
from helpers.classroom.submissions.shown_points import show_points
from helpers.course import Cell, read_cells
from helpers.exercises import editions

# How much closer to another assignment a notebook must be, out of 2, to be taken for that one.
CLEARLY_CLOSER = 0.25
SALT = re.compile(r"""show_(?:problem|question)\(.{0,200}?\bsalt *= *["'](\w+)""")


def match_cells(originals: Sequence[Cell], submitted: Sequence[Cell]) -> list[int | None]:
    """For each submitted cell, the position of its original, or None if the student added it."""
    by_id: dict[str, int] = {}
    by_text = defaultdict(list)
    for index, cell in enumerate(originals):
        by_id |= {cell["id"]: index, name(cell): index}
        by_text[squeeze(cell["source"])].append(index)
    origins: list[int | None] = []
    latest = -1
    for cell in submitted:
        origin = by_id.get(name(cell), by_id.get(cell["id"]))
        same_text = by_text.get(squeeze(cell["source"]), [])
        # An editor may renumber the cells, so equal text counts for more than an id alone.
        if same_text and origin not in same_text and not nbgrader_meta(cell):
            origin = next((index for index in same_text if index > latest), same_text[-1])
        origins.append(origin)
        latest = latest if origin is None else origin
    return origins


@dataclass
class Master:
    """A released notebook, with what the gradebook and the source add to it."""

    name: str
    assignment: str
    cells: list[Cell]
    metadata: dict[str, Any]
    # By cell name: the gradebook's copy, with hidden tests and mark scheme, and the solution.
    recorded: dict[str, dict[str, Any]] = field(default_factory=dict)
    solutions: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, released: Path, assignment: str) -> "Master":
        cells = []
        for index, cell in enumerate(read_cells(released)):
            cell_id = cell.get("id", f"master-cell-{index}")
            cells.append(new_cell(cell["cell_type"], cell["source"], cell_id, cell["metadata"]))
            if "attachments" in cell:
                cells[-1]["attachments"] = cell["attachments"]
        show_points(cells)  # An earlier version's release may state other points.
        return cls(released.stem, assignment, cells, json.loads(released.read_bytes())["metadata"])

    def full_source(self, cell: Cell) -> str:
        """A cell's text with its hidden parts."""
        return self.recorded.get(name(cell), cell)["source"]

    def has_other_salt(self, copy: Sequence[Cell]) -> bool:
        """Whether that copy showed other problems than this notebook does."""
        ours = {salt for cell in self.cells for salt in SALT.findall(cell["source"])}
        theirs = {salt for cell in copy for salt in SALT.findall(cell["source"])}
        return bool(ours and theirs - ours)

    @cached_property
    def edition(self) -> int:
        """The edition of the checks that this notebook was made with."""
        given = (cell for cell in self.cells if is_code(cell) and not is_answer(cell))
        return editions.recorded_in(cell["source"] for cell in given)

    @cached_property
    def provides(self) -> dict[str, frozenset[str]]:
        """For each answer cell, the names that it is meant to define."""
        tested = statements.read(*map(self.full_source, filter(is_test, self.cells)))
        found = dict.fromkeys(self.stub_functions, frozenset[str]())
        for cell in filter(is_code, filter(is_answer, self.cells)):
            meant = statements.bound(cell["source"], self.solutions.get(name(cell), ""))
            found[name(cell)] = statements.defined(cell["source"]) | meant & tested
        return found

    @cached_property
    def given_texts(self) -> list[str]:
        return [squeeze(cell["source"]) for cell in self.cells if not is_answer(cell)]

    @cached_property
    def given_lines(self) -> set[str]:
        return lines_of(self.cells)

    @cached_property
    def stub_functions(self) -> dict[str, frozenset[str]]:
        """For each answer cell, the functions and classes that its stub starts."""
        answers = filter(is_answer, self.cells)
        return {name(cell): statements.defined(cell["source"]) for cell in answers}


class Similarity:
    """How much a submitted notebook shares with any master."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._texts = {squeeze(cell["source"]) for cell in cells}
        self._ids = {label for cell in cells for label in (name(cell), cell["id"])}
        self._functions = statements.defined(*(cell["source"] for cell in cells))

    def answers(self, master: Master) -> float:
        """The share of the master's answer cells that are here, by id or by function."""
        stubs = master.stub_functions.items()
        found = sum(cell in self._ids or bool(names & self._functions) for cell, names in stubs)
        return found / max(len(stubs), 1)

    def __call__(self, master: Master) -> float:
        """From 0 for an unrelated notebook to 2 for a complete copy."""
        given, answers = master.given_texts, self.answers(master)
        text = sum(text in self._texts for text in given) / max(len(given), 1)
        return text + answers if answers or text > 0.5 else 0

    def recognise(
        self, file: str, masters: Sequence[Master], others: Sequence[Master] = ()
    ) -> Master | None:
        """The master that this is a copy of. Among look-alikes the name wins, then `masters`."""
        for master in sorted(masters, key=lambda master: -len(master.name)):
            is_named = re.match(rf"(?i){re.escape(master.name)}(?![^\W_])", Path(file).name)
            if is_named and self.answers(master) > 0.5:
                return master
        ours, other = (max(group, key=self, default=None) for group in (masters, others))
        if ours and self(ours) and (not other or self(other) < self(ours) + CLEARLY_CLOSER):
            return ours
        return other if other and self(other) else None
