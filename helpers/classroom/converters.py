"""How plain `nbgrader autograde`, and formgrader's button, find and read a submission."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook

from helpers.classroom.folder import open_course
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.gradebook import Ledger
from helpers.classroom.submissions.cells import KEY, Notes, NotGraded
from helpers.classroom.submissions.choosing import choose
from helpers.course import Cell


def as_notebook(cells: list[Cell], notes: Notes) -> Any:
    return nbformat.from_dict({"nbformat": 4, "nbformat_minor": 5, "metadata": {KEY: asdict(notes)}, "cells": cells})


def expect_every_notebook(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader skips a file with an unexpected name. Have it ask for the expected ones, for us to find."""
    layout, folder = open_course(Path.cwd()), Path(notebooks[0]).parent
    released = Path(layout.format_path(layout.release_directory, ".", assignment)).glob("*.ipynb")
    notebooks += [str(folder / path.name) for path in released if not (folder / path.name).exists()]


class SubmissionReader(NotebookExporter):
    """Chooses the notebook by content, and leaves no score behind when it cannot be graded."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        assert self.parent, "nbgrader's Autograde makes this exporter"
        layout, names = self.parent.coursedir, resources["nbgrader"]
        with Gradebook(layout.db_url, layout.course_id) as gradebook:
            resources[KEY] = assignment = Assignment.load(names["assignment"], layout, gradebook)
        submitted = assignment.folder(layout.submitted_directory, names["student"])
        try:
            if Path(filename).parent != submitted:
                return super().from_filename(filename, resources, **options)
            chosen = choose(submitted, assignment.masters, assignment.other_masters)
            cells, notes = chosen[assignment.masters.index(assignment.master(names["notebook"]))]
            return self.from_notebook_node(as_notebook(cells, notes), resources, **options)
        except BaseException as error:
            if isinstance(error, NotGraded):
                self.log.error("%s was not graded. %s", names["student"], error)
            with Gradebook(layout.db_url, layout.course_id) as gradebook:
                Ledger(gradebook, assignment).withdraw(names["student"])
            raise
