"""The one pipeline: a submission goes through the course's preprocessors. Nothing here writes a grade."""

import json
import shutil
import sys
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties, Execute, SaveAutoGrades
from traitlets.utils.importstring import import_item

from helpers.classroom.grading import judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.execution import BrokenAssignment
from helpers.classroom.grading.gradebook import Scores
from helpers.classroom.preprocessors import OWN_IDS, SCORES, ExecuteConfined, RebuildFromMaster, SaveGrades
from helpers.classroom.submissions.cells import KEY, NotGraded, is_answer, marked_answers, name, notes_of
from helpers.classroom.submissions.choosing import Choice, choose
from helpers.classroom.submissions.files import (
    MAX_FILE_BYTES,
    TIMESTAMP,
    digest,
    files_in,
    fingerprint,
    folder_digest,
    grader_digest,
)
from helpers.classroom.submissions.timestamp import UnclearTime, read_timestamp
from helpers.course import CourseError

# These write to the gradebook from wherever they run.
STOCK_WRITERS = (SaveAutoGrades, AssignLatePenalties)


@dataclass
class Outcome:
    """`scores` is empty for a submission that has not changed. Without `notebooks`, `cause` says why."""

    student: str
    notebooks: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Scores] = field(default_factory=dict)
    answers_changed: dict[str, set[str]] = field(default_factory=dict)
    timestamp: datetime | None = None
    cause: str | None = None
    is_our_fault: bool = False


class Pipeline:
    """`settings` is nbgrader's own converter, which carries the course's configuration however we were started."""

    def __init__(self, assignment: Assignment, settings: Autograde) -> None:
        self.assignment, self.settings, self._layout = assignment, settings, assignment.coursedir
        # By student, the ids that the LMS has for them. Known only once a download has been taken in.
        self.own_ids: dict[str, list[str]] = {}
        self.staging = Path(self._layout.root, ".grading", assignment.name)
        named = (*settings.sanitize_preprocessors, *settings.autograde_preprocessors)
        steps = [import_item(step) if isinstance(step, str) else step for step in named]
        steps = [step for step in steps if step not in STOCK_WRITERS] + [SaveGrades] * (SaveGrades not in steps)
        if RebuildFromMaster not in steps:
            raise CourseError("nbgrader_config.py does not call `configure`. `scaling-course init .` shows how.")
        self._steps = [step(parent=settings) if isinstance(step, type) else step for step in steps]
        if not any(isinstance(step, Execute) and step.enabled for step in self._steps):
            raise CourseError("Saved outputs are never trusted, so a notebook cannot be graded without running it.")
        for master in assignment.masters:
            judge.prepare(master, assignment.seed)

        limits = ExecuteConfined(parent=settings)
        self._timeout = limits.seconds
        files = [(file, digest(path)) for file, path in assignment.files.items()]
        masters = [(master.cells, sorted(master.recorded.items())) for master in assignment.masters]
        options = [type(step).__name__ for step in self._steps], limits.memory_mb, settings.exclude_overwriting
        self._setting = fingerprint((grader_digest(), sys.version_info[:2], assignment.seed, files, masters, options))

    def grade(self, student: str, force: bool) -> Outcome:
        """Leaves a newly graded submission's folder in `staging`."""
        try:
            return self._grade(student, force)
        except (NotGraded, CourseError) as error:
            return Outcome(student, cause=str(error), is_our_fault=isinstance(error, BrokenAssignment | CourseError))
        except Exception as error:
            cause = f"Grading stopped at {type(error).__name__}: {str(error)[:300]}."
            return Outcome(student, cause=cause, is_our_fault=True)

    def _grade(self, student: str, force: bool) -> Outcome:
        assignment, layout = self.assignment, self._layout
        submitted = assignment.folder(layout.submitted_directory, student)
        outcome, doubts = Outcome(student), []
        try:
            outcome.timestamp = read_timestamp(submitted / TIMESTAMP)
        except UnclearTime as error:
            doubts.append(f"{error} Until then, it counts as no time.")
        except ValueError as error:
            raise CourseError(str(error)) from None
        handed_in, files = folder_digest(submitted), files_in(submitted, layout.ignore)
        chosen = choose(submitted, student, assignment.masters, assignment.other_masters)
        current = fingerprint((self._setting, handed_in, [choice.cells for choice in chosen], *doubts))

        graded = assignment.folder(layout.autograded_directory, student)
        earlier = {master.name: _read(graded / f"{master.name}.ipynb") for master in assignment.masters}
        if not force and all(self._is_current(notebook, current, student) for notebook in earlier.values()):
            outcome.notebooks = earlier
            return outcome

        self.call_hook(self.settings.pre_convert_hook, student, submitted)
        chosen[0].notes.attention += doubts
        for choice in chosen:
            choice.notes = replace(choice.notes, fingerprint=current, handed_in=handed_in, grader=grader_digest())
        folder = self.staging / student
        outcome.notebooks, outcome.scores = self.run(student, chosen, files, folder)
        for path in filter(Path.is_file, [*folder.glob("*.ipynb")]):  # nbgrader would take it for a graded one.
            path.unlink()
        for notebook_name, notebook in outcome.notebooks.items():
            (folder / f"{notebook_name}.ipynb").write_text(json.dumps(notebook), "utf-8")
            changed = _answers(notebook) - _answers(earlier[notebook_name])
            outcome.answers_changed[notebook_name] = {cell for cell, _ in changed}
        return outcome

    def run(
        self, student: str, chosen: list[Choice], files: dict[str, Path], folder: Path
    ) -> tuple[dict[str, Any], dict[str, Scores]]:
        """The graded notebooks and their scores. They run beside `files`, as in the student's own folder."""
        assignment, notebooks, scores = self.assignment, {}, {}
        pairs = list(zip(assignment.masters, chosen, strict=False))
        editable = self.settings.exclude_overwriting.get(assignment.name, [])
        files = files | {f"{master.name}.ipynb": choice.file for master, choice in pairs if choice.file}
        files = {file: path for file, path in files.items() if _may_be_used(file, path)}
        files |= {file: path for file, path in assignment.files.items() if file not in editable or file not in files}
        folder.mkdir(parents=True)
        for file, path in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / file)
        for master, choice in pairs:
            names = {"student": student, "assignment": assignment.name, "notebook": master.name}
            resources: dict[str, Any] = {
                "nbgrader": {**names, "db_url": self._layout.db_url},
                "metadata": {"name": master.name, "path": str(folder)},
                KEY: assignment,
                OWN_IDS: self.own_ids.get(student, []),
            }
            content = {"nbformat": 4, "nbformat_minor": 5, "metadata": {KEY: asdict(choice.notes)}}
            notebook = nbformat.from_dict({**content, "cells": choice.cells})
            for step in self._steps:
                notebook, resources = step(notebook, resources)
            notebooks[master.name], scores[master.name] = notebook, resources[SCORES]
        return notebooks, scores

    def call_hook(self, hook: Any, student: str, folder: Path) -> None:
        if hook:
            try:
                hook(assignment=self.assignment.name, student=student, notebooks=[*map(str, folder.glob("*.ipynb"))])
            except Exception:
                self.settings.log.warning("A convert hook failed for %s", student, exc_info=True)

    def _is_current(self, notebook: Any, current: str, student: str) -> bool:
        if notebook is None:
            return False
        notes = notes_of(notebook)
        may_do_better = notes.lacks_package or self._timeout > (notes.timed_out_at or self._timeout)
        may_do_better |= notes.ids_tried not in (None, self.own_ids.get(student, []))
        return notes.fingerprint == current and not may_do_better


def _may_be_used(file: str, path: Path) -> bool:
    is_solved_lesson = file.endswith(".ipynb") and "solutions" in Path(file).parts[:-1]
    return path.stat().st_size <= MAX_FILE_BYTES and not is_solved_lesson


def _read(path: Path) -> Any:
    try:
        return nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _answers(notebook: Any) -> set[tuple[str, str]]:
    cells = notebook.cells if notebook else []
    parts = {name(cell): [cell] for cell in cells if is_answer(cell)} | marked_answers(cells)
    return {(answer, "\n".join(cell["source"] for cell in own)) for answer, own in parts.items()}
