"""The course's nbgrader preprocessors, which `grade` and nbgrader's commands both run."""

import html
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    Execute,
    NbGraderPreprocessor,
)
from traitlets import Bool, Float, Integer

from helpers.asking.reading import answer_line
from helpers.authoring import Problem, Question
from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading import judge, variants
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.execution import execute
from helpers.classroom.grading.hidden_tests import FAILED_HIDDEN
from helpers.classroom.grading.kernel import RunSettings
from helpers.classroom.grading.missed_answers import flag_missed_answers
from helpers.classroom.grading.solution_code import solution_signatures
from helpers.classroom.grading.student_ids import Homework
from helpers.classroom.runner.messages import Start
from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import (
    ANSWER_LINE,
    ID_CELL,
    KEY,
    course_meta,
    is_answer,
    is_by_student,
    is_code,
    is_failure,
    is_locked,
    name,
    nbgrader_meta,
    notes_of,
)
from helpers.classroom.submissions.files import EXCHANGE_FILES, MEGABYTE, files_in
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.rebuild import rebuild
from helpers.classroom.submissions.shown_points import show_points
from helpers.classroom.submissions.typed_ids import typed_ids
from helpers.course import Cell

SCORES, OWN_IDS = "scaling_course_scores", "scaling_course_own_ids"
# In the resources: the cells as they were handed in, before they were rebuilt.
AS_SAVED = "scaling_course_as_saved"

Processed = tuple[Any, Any]  # A notebook or a cell, and the resources.
# By cell: the automatic scores, and the automatic comments.
Scores = tuple[dict[str, float | None], dict[str, str | None]]


def new_notebook(cells: list[Cell], metadata: dict[str, Any]) -> Any:
    """A notebook node, without the slow validation of nbformat's own `new_notebook`."""
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    return nbformat.from_dict(content)


class ClearSolutionsAndId(ClearSolutions):
    """Also clears the student id and each question's answer, down to a pair of quotes.

    It comes before the checksums, so it also makes the headings state the cells' points.
    """

    def preprocess(self, nb: Any, resources: Any) -> Processed:
        show_points(nb.cells)
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Processed:
        is_line = name(cell) == ID_CELL or ANSWER_LINE in cell.metadata.get("tags", ())
        is_marked_up = self.begin_solution_delimeter in cell.source
        if is_line and is_answer(cell) and is_code(cell) and not is_marked_up:
            cell.source = answer_line(name(cell))
            return cell, resources
        return super().preprocess_cell(cell, resources, index)


def asking_for_id(steps: list[Any]) -> list[Any]:
    """The same preprocessors, with `ClearSolutionsAndId` in place of nbgrader's own."""
    stock = (ClearSolutions, "nbgrader.preprocessors.ClearSolutions")
    return [ClearSolutionsAndId if step in stock else step for step in steps]


class RebuildFromMaster(NbGraderPreprocessor):
    """Replace the submitted notebook by the master, with the student's work carried in."""

    def preprocess(self, nb: Any, resources: Any) -> Processed:
        master, notes = resources[KEY].master(resources["nbgrader"]["notebook"]), notes_of(nb)
        resources[AS_SAVED] = nb.cells
        cells = rebuild(master, nb.cells, notes)
        metadata = {"language_info": {"name": "python"}, **master.metadata, KEY: asdict(notes)}
        return new_notebook(cells, metadata), resources


class ExecuteConfined(Execute):
    """Run the notebook in a confined process, and judge its checks outside it."""

    memory_mb = Integer(2048, help="The memory that a submission may take.").tag(config=True)
    # Gradescope's autograder sets these three. `Start` and `RunSettings` say what they mean.
    user = Integer(None, allow_none=True).tag(config=True)
    ends_at = Float(math.inf).tag(config=True)
    tries_other_draws = Bool(False).tag(config=True)

    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Processed:
        notes, assignment = notes_of(nb), resources[KEY]
        if nb.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
            notes.flag("Not Python, so it ran in its own kernel, unconfined.")
            nb.metadata[KEY] = asdict(notes)
            return Execute(parent=self, timeout=self.timeout).preprocess(nb, resources, km)
        master = assignment.master(resources["nbgrader"]["notebook"])
        folder = Path(resources["metadata"]["path"])
        settings = self.run_settings(nb.cells, assignment, master, folder)
        saved = resources.get(AS_SAVED, nb.cells)
        if variants.salts(master, Problem | Question):
            typed = typed_ids(saved)
            typed = typed if typed.ids else typed_ids(nb.cells)
            own_ids = resources.get(OWN_IDS, [])
            Homework(master, settings, typed, own_ids, assignment.reveals_keys).run(nb.cells, notes)
        else:
            execute(nb.cells, master.name, settings, notes)
        flag_missed_answers(nb.cells, saved, master, notes)
        nb.metadata[KEY] = asdict(notes)
        for cell in filter(is_code, nb.cells):
            cell["outputs"] = nbformat.from_dict(cell["outputs"])
        return nb, resources

    def run_settings(
        self, cells: list[Cell], assignment: Assignment, master: Master, folder: Path
    ) -> RunSettings:
        """How to run this notebook, beside the files in `folder`."""
        locked = [cell for cell in master.cells if is_locked(cell) and is_code(cell)]
        given = (statement for cell in locked for statement in statements.split(cell["source"]))
        imports = [statement.text for statement in given if statement.kind == "import"]
        # Loaded ahead, its list of fonts is made once for the class, and on nobody's time.
        if any("matplotlib" in cell["source"] for cell in cells if is_by_student(cell)):
            imports.append("import matplotlib.pyplot")
        answers = tuple(sorted(frozenset().union(*master.provides.values())))
        private, memory = assignment.private_paths, self.memory_mb * MEGABYTE
        limits: dict[str, Any] = {"memory": memory, "user": self.user, "ends_at": self.ends_at}
        limits["solutions"] = solution_signatures(assignment.own_items.values(), answers)
        start = Start(tuple(imports), answers, private, assignment.needs_reference, **limits)
        files, check_names = files_in(folder, EXCHANGE_FILES), judge.names_of_check(master)
        released = {name(cell): cell["source"] for cell in master.cells}
        seed, edition = assignment.seed, master.edition
        settings = RunSettings(start, files, self.seconds, seed, check_names, edition)
        return replace(settings, released=released, tries_other_draws=self.tries_other_draws)

    @property
    def seconds(self) -> int:
        """The time limit. A day stands in for nbgrader's "no limit", which is None or -1."""
        return self.timeout if self.timeout and self.timeout > 0 else 86_400


class SaveGrades(NbGraderPreprocessor):
    """Work out what nbgrader's SaveAutoGrades would, and leave the writing to the recorder."""

    def preprocess(self, nb: Any, resources: Any) -> Processed:
        points, comments = {}, {}
        for cell in nb.cells:
            if utils.is_grade(cell):
                points[name(cell)] = utils.determine_grade(cell)[0]
            if utils.is_solution(cell):
                is_blank = nbgrader_meta(cell).get("checksum") == utils.compute_checksum(cell)
                comments[name(cell)] = "No response." if is_blank else None
        resources[SCORES] = points, comments
        return nb, resources


class EscapeNames(NbGraderPreprocessor):
    """Escape a student's name, which formgrader's marking page would run as HTML."""

    def preprocess(self, nb: Any, resources: Any) -> Processed:
        for key in ("student", "first_name", "last_name"):
            if resources.get(key):
                resources[key] = html.escape(resources[key])
        return nb, resources


class HideTests(NbGraderPreprocessor):
    """Take out mark schemes, hidden tests, and what these printed or raised."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._tests = ClearHiddenTests(parent=self, enforce_metadata=False)
        self._schemes = ClearMarkScheme(parent=self, enforce_metadata=False)
        self._schemes.check_attachment_leakage = False
        self._marks = self._tests.begin_test_delimeter, self._schemes.begin_mark_scheme_delimeter

    def preprocess_cell(self, cell: Any, resources: Any, index: int) -> Processed:
        has_hidden_part = any(mark in cell["source"] for mark in self._marks)
        if is_by_student(cell) or not (has_hidden_part or FAILED_HIDDEN in course_meta(cell)):
            return cell, resources
        lines = cell.source.split("\n")
        self._schemes.preprocess_cell(cell, resources, index)
        self._tests.preprocess_cell(cell, resources, index)
        if is_code(cell) and cell.source.split("\n") != lines or FAILED_HIDDEN in course_meta(cell):
            begin = self._tests.begin_test_delimeter
            first_hidden = next((n for n, line in enumerate(lines, 1) if begin in line), 0)
            failed_line = course_meta(cell).get("failed_line") or 0
            visible = course_meta(cell).get("stopped") or 0 < failed_line < first_hidden
            cell.outputs = [
                nbformat.from_dict(output if visible else _without_message(output))
                for output in cell.outputs
                if is_failure(output) or any(verdicts_in([output]))
            ]
        return cell, resources


def _without_message(output: Any) -> dict[str, Any]:
    """The output, or if it is a hidden test's own error, only the kind of that error."""
    kind = output.get("ename", "AssertionError")
    if not is_failure(output) or kind == "CheckFailed":
        return output
    return escaping.error(kind, "a hidden test failed")
