"""The steps that this course puts into nbgrader's pipelines, for `grade` and nbgrader's commands alike."""

import html
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions, Execute, NbGraderPreprocessor
from traitlets import Integer

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge, variants
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.execution import execute, problems_solved
from helpers.classroom.grading.gradebook import score
from helpers.classroom.grading.turns import Conditions
from helpers.classroom.runner.messages import Start
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import (
    ID_CELL,
    KEY,
    Notes,
    extras,
    is_answer,
    is_code,
    is_failure,
    is_locked,
    is_students,
    name,
    notes_of,
)
from helpers.classroom.submissions.files import EXCHANGE_FILES, MEGABYTE, files_in
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.rebuild import rebuild
from helpers.course import Cell

SCORES, OWN_IDS = "scaling_course_scores", "scaling_course_own_ids"

Step = tuple[Any, Any]


class ClearSolutionsAndId(ClearSolutions):
    """The student id is an answer too, but its stub is a pair of quotes to type between."""

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Step:
        if (
            is_answer(cell)
            and name(cell) == ID_CELL
            and is_code(cell)
            and self.begin_solution_delimeter not in cell.source
        ):
            cell.source = 'student_id = ""'
            return cell, resources
        return super().preprocess_cell(cell, resources, index)


def asking_for_id(steps: list[Any]) -> list[Any]:
    stock = (ClearSolutions, "nbgrader.preprocessors.ClearSolutions")
    return [ClearSolutionsAndId if step in stock else step for step in steps]


class RebuildFromMaster(NbGraderPreprocessor):
    """Replace the submitted notebook by the master, with the student's answers and own cells carried in."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        master, notes = resources[KEY].master(resources["nbgrader"]["notebook"]), notes_of(nb)
        cells = rebuild(master, nb.cells, notes)
        metadata = {"language_info": {"name": "python"}, **master.metadata, KEY: asdict(notes)}
        rebuilt = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
        return nbformat.from_dict(rebuilt), resources


class ExecuteConfined(Execute):
    """Run the notebook in a confined process, and judge its checks outside it."""

    memory_mb = Integer(2048, help="The memory that a submission may take.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Step:
        notes, assignment = notes_of(nb), resources[KEY]
        if nb.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
            notes.flag("Not Python, so it ran in its own kernel, unconfined.")
            nb.metadata[KEY] = asdict(notes)
            return Execute(parent=self, timeout=self.timeout).preprocess(nb, resources, km)
        master = assignment.master(resources["nbgrader"]["notebook"])
        conditions = self.conditions(nb.cells, assignment, master, Path(resources["metadata"]["path"]))
        if variants.salts(master):
            notes.student_id = variants.typed_id(nb.cells)
            if not notes.student_id:
                _recover_id(nb.cells, master, conditions, resources.get(OWN_IDS, []), notes)
            if notes.student_id:
                conditions = replace(conditions, variants=variants.drawn_for(master, notes.student_id))
        execute(nb.cells, master.name, conditions, notes)
        if variants.salts(master):
            variants.show_statements(nb.cells, conditions.variants)
        nb.metadata[KEY] = asdict(notes)
        return nbformat.from_dict(nb), resources

    def conditions(self, cells: list[Cell], assignment: Assignment, master: Master, folder: Path) -> Conditions:
        given = (statements.split(cell["source"]) for cell in master.cells if is_locked(cell) and is_code(cell))
        imports = [statement.text for cell in given for statement in cell if statement.kind == "import"]
        # Loaded ahead, its list of fonts is made once for the class, and on nobody's time.
        imports += ["import matplotlib.pyplot"] * any("matplotlib" in c["source"] for c in cells if is_students(c))
        answers = tuple(sorted(frozenset().union(*master.provides.values())))
        memory = self.memory_mb * MEGABYTE
        start = Start(tuple(imports), answers, assignment.private_paths, assignment.needs_reference, memory)
        files = files_in(folder, EXCHANGE_FILES)
        return Conditions(start, files, self.seconds, assignment.seed, judge.names_of_check(master), master.edition)

    @property
    def seconds(self) -> int:
        """nbgrader spells "no limit" as None or -1. A day stands in for it."""
        return self.timeout if self.timeout and self.timeout > 0 else 86_400


def _recover_id(cells: list[Cell], master: Master, conditions: Conditions, own_ids: list[str], notes: Notes) -> None:
    """Only the student's own ids are tried, so a classmate's answers gain nothing by a blank."""
    notes.ids_tried = own_ids
    solved = {own: len(problems_solved(cells, conditions, variants.drawn_for(master, own))) for own in own_ids}
    if any(solved.values()):
        notes.student_id = max(solved, key=solved.__getitem__)
        notes.repair("Missing student id taken from the class's records", notes.student_id)
        notes.flag(f"No student id was typed. The answers fit their own id {notes.student_id}, and were graded by it.")
    else:
        notes.flag("No student id was typed, and no answer fits an id known to be theirs, so the problems score 0.")


class SaveGrades(NbGraderPreprocessor):
    """Hand the scores on to the one process that writes the gradebook."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        resources[SCORES] = score(nb)
        return nb, resources


class EscapeNames(NbGraderPreprocessor):
    """Formgrader's marking page would run a student's name as HTML."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        for key in ("student", "first_name", "last_name"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources


class HideTests(NbGraderPreprocessor):
    """Take out what only the marker may see: mark schemes, hidden tests and what these printed or raised."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._tests = ClearHiddenTests(parent=self, enforce_metadata=False)
        self._schemes = ClearMarkScheme(parent=self, enforce_metadata=False, check_attachment_leakage=False)

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Step:
        if is_students(cell):
            return cell, resources
        lines = cell.source.split("\n")
        self._schemes.preprocess_cell(cell, resources, index)
        self._tests.preprocess_cell(cell, resources, index)
        if is_code(cell) and cell.source.split("\n") != lines:
            begin = self._tests.begin_test_delimeter
            first_hidden = next((number for number, line in enumerate(lines, 1) if begin in line), 0)
            visible = extras(cell).get("stopped") or 0 < (extras(cell).get("failed_line") or 0) < first_hidden
            cell.outputs = [
                nbformat.from_dict(output if visible or not is_failure(output) else _hidden_error(output))
                for output in cell.outputs
                if is_failure(output) or any(verdicts_in([output]))
            ]
        return cell, resources


def _hidden_error(error: Any) -> dict[str, Any]:
    kind = error.get("ename", "AssertionError")
    return error if kind == "CheckFailed" else escaping.error(kind, "a hidden test failed")
