"""The steps that this course puts into nbgrader's pipelines, for `grade` and nbgrader's commands alike."""

import html
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, Execute, NbGraderPreprocessor
from traitlets import Integer

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.execution import Conditions, execute
from helpers.classroom.grading.gradebook import Ledger, score
from helpers.classroom.runner import confine
from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import KEY, extras, is_code, is_students, notes_of
from helpers.classroom.submissions.choosing import EXCHANGE_FILES, files_in
from helpers.classroom.submissions.rebuild import rebuild

Step = tuple[Any, Any]


class RebuildFromMaster(NbGraderPreprocessor):
    """Replace the submitted notebook by the master, with the student's answers and own cells carried in."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        master, notes = resources[KEY].master(resources["nbgrader"]["notebook"]), notes_of(nb)
        cells = rebuild(master, nb.cells, notes)
        metadata = {"language_info": {"name": "python"}, **master.metadata, KEY: asdict(notes)}
        rebuilt = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
        return nbformat.from_dict(rebuilt), resources


@cache
def _say_once(log: Any, message: str | None) -> None:
    if message:
        log.warning(message)


class ExecuteConfined(Execute):
    """Run the notebook in a confined process, starting it again after a cell that brings it down."""

    memory_mb = Integer(Conditions.memory_mb, help="The memory that a submission may take.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Step:
        notes = notes_of(nb)
        if nb.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
            notes.attention.append("Not Python, so it ran in its own kernel, unconfined.")
            nb.metadata[KEY] = asdict(notes)
            return super().preprocess(nb, resources, km)
        if not resources.get("warned"):
            _say_once(self.log, confine.warning())
        assignment: Assignment = resources[KEY]
        conditions = Conditions(
            timeout=self.seconds,
            memory_mb=self.memory_mb,
            seed=assignment.seed,
            private=assignment.private_paths(),
            files=files_in(Path(resources["metadata"]["path"]), ("*.ipynb", *EXCHANGE_FILES)),
        )
        execute(nb.cells, resources["nbgrader"]["notebook"], conditions, notes)
        nb.metadata[KEY] = asdict(notes)
        return nbformat.from_dict(nb), resources

    @property
    def seconds(self) -> int:
        """nbgrader spells "no limit" as None or -1. A day stands in for it."""
        return self.timeout if self.timeout and self.timeout > 0 else 86_400


class SaveGrades(NbGraderPreprocessor):
    """Record scores and the late penalty. `grade` leaves this step to the one process that writes."""

    def preprocess(self, nb: Any, resources: Any) -> Step:
        names, assignment = resources["nbgrader"], resources[KEY]
        with Gradebook(names["db_url"], assignment.coursedir.course_id) as gradebook:
            ledger = Ledger(gradebook, assignment)
            row = ledger.enter(names["student"], None)
            (part,) = (part for part in row.notebooks if part.name == names["notebook"])
            # nbgrader has deleted the earlier copy by now, so any answer may have changed.
            scores = score(nb)
            ledger.save(part, scores, answers_changed=set(scores[0]))
            ledger.give_back(row)
            ledger.settle_lateness(row)
            gradebook.db.commit()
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
                nbformat.from_dict(output if visible or "ename" not in output else _hidden_error(output))
                for output in cell.outputs
                if "ename" in output or any(verdicts_in([output]))
            ]
        return cell, resources


def _hidden_error(error: Any) -> dict[str, Any]:
    return error if error.ename == "CheckFailed" else escaping.error(error.ename, "a hidden test failed")
