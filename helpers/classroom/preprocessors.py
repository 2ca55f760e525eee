"""The steps that this course puts into nbgrader's pipelines, for `grade` and nbgrader's commands alike."""

import html
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, Execute, NbGraderPreprocessor
from traitlets import Integer

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge
from helpers.classroom.grading.execution import execute
from helpers.classroom.grading.gradebook import score
from helpers.classroom.grading.turns import Conditions
from helpers.classroom.runner.messages import Start
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import KEY, extras, is_code, is_failure, is_locked, is_students, notes_of
from helpers.classroom.submissions.files import EXCHANGE_FILES, MEGABYTE, files_in
from helpers.classroom.submissions.rebuild import rebuild

SCORES = "scaling_course_scores"

Step = tuple[Any, Any]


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
        given = (statements.split(cell["source"]) for cell in master.cells if is_locked(cell) and is_code(cell))
        imports = [statement.text for cell in given for statement in cell if statement.kind == "import"]
        # Loaded ahead, its list of fonts is made once for the class, and on nobody's time.
        imports += ["import matplotlib.pyplot"] * any("matplotlib" in c.source for c in nb.cells if is_students(c))
        answers = tuple(sorted(frozenset().union(*master.provides.values())))
        memory = self.memory_mb * MEGABYTE
        start = Start(tuple(imports), answers, assignment.private_paths, assignment.needs_reference, memory)
        files = files_in(Path(resources["metadata"]["path"]), EXCHANGE_FILES)
        conditions = Conditions(start, files, self.seconds, assignment.seed, judge.names_of_check(master))
        execute(nb.cells, master.name, conditions, notes)
        nb.metadata[KEY] = asdict(notes)
        return nbformat.from_dict(nb), resources

    @property
    def seconds(self) -> int:
        """nbgrader spells "no limit" as None or -1. A day stands in for it."""
        return self.timeout if self.timeout and self.timeout > 0 else 86_400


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
