"""A worker's job: take one submission through the configured preprocessors. It writes no grade."""

import hashlib
import json
import shutil
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from nbgrader.utils import parse_utc
from traitlets.utils.importstring import import_item

from helpers.classroom.converters import as_notebook
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.gradebook import Scores, score
from helpers.classroom.lms.intake import MAX_FILE_BYTES
from helpers.classroom.preprocessors import ExecuteConfined, RebuildFromMaster, SaveGrades
from helpers.classroom.submissions.cells import KEY, NotGraded, is_answer, name, notes_of
from helpers.classroom.submissions.choosing import choose, files_in
from helpers.classroom.submissions.files import folder_digest
from helpers.course import PACKAGE, CourseError

WRITERS = (SaveGrades, SaveAutoGrades, AssignLatePenalties)
DECIDES_SCORES = ("data.py", "checking/*.py", "exercises/*.py", "reference/*.py")


@dataclass
class Outcome:
    """`scores` is empty for a submission that has not changed, and `cause` is set for one not graded."""

    student: str
    notebooks: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Scores] = field(default_factory=dict)
    answers_changed: dict[str, set[str]] = field(default_factory=dict)
    timestamp: datetime | None = None
    cause: str | None = None


class Grader:
    def __init__(self, assignment: Assignment, staging: Path) -> None:
        self.assignment, self.staging = assignment, staging
        self._layout = assignment.coursedir
        self._autograde = Autograde(coursedir=self._layout, config=self._layout.config)
        steps = (*self._autograde.sanitize_preprocessors, *self._autograde.autograde_preprocessors)
        classes = [import_item(step) if isinstance(step, str) else step for step in steps]
        self._steps = [step for step in classes if step not in WRITERS]
        if RebuildFromMaster not in self._steps:
            raise CourseError("nbgrader_config.py does not call `configure`. `scaling-course init .` shows how.")
        limits = ExecuteConfined(parent=self._autograde)
        self._timeout = limits.seconds
        code = [path.read_bytes() for pattern in DECIDES_SCORES for path in sorted(PACKAGE.glob(pattern))]
        masters = [(master.cells, sorted(master.recorded.items())) for master in assignment.masters]
        self._setting = hashlib.sha256(repr((code, masters, assignment.seed, limits.memory_mb)).encode()).digest()

    def grade(self, student: str, force: bool) -> Outcome:
        """Leaves a newly graded submission's folder in `staging`."""
        try:
            return self._grade(student, force)
        except (NotGraded, CourseError) as error:
            return Outcome(student, cause=str(error))
        except Exception as error:
            return Outcome(student, cause=f"Grading stopped at {type(error).__name__}: {str(error)[:300]}")

    def _grade(self, student: str, force: bool) -> Outcome:
        assignment, layout = self.assignment, self._layout
        submitted = assignment.folder(layout.submitted_directory, student)
        chosen = choose(submitted, assignment.masters, assignment.other_masters)
        files = self._support_files(submitted)
        handed_in = folder_digest(submitted)
        digest = hashlib.sha256(self._setting + repr((chosen, handed_in)).encode())
        for file, path in files.items():
            digest.update(repr(file).encode() + hashlib.sha256(path.read_bytes()).digest())
        outcome = Outcome(student, timestamp=_timestamp(submitted))

        graded = assignment.folder(layout.autograded_directory, student)
        earlier = {master.name: _read(graded / f"{master.name}.ipynb") for master in assignment.masters}
        if not force and all(self._is_current(notebook, digest.hexdigest()) for notebook in earlier.values()):
            outcome.notebooks = earlier
            return outcome

        folder = self.staging / student
        folder.mkdir(parents=True)
        for file, path in files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / file)
        for master, (cells, notes) in zip(assignment.masters, chosen, strict=True):
            notes.fingerprint, notes.handed_in = digest.hexdigest(), handed_in
            notebook = self._preprocess(as_notebook(cells, notes), student, master.name, folder)
            (folder / f"{master.name}.ipynb").write_text(json.dumps(notebook, indent=1), "utf-8")
            outcome.notebooks[master.name], outcome.scores[master.name] = notebook, score(notebook)
            changed = _answers(notebook) - _answers(earlier[master.name])
            outcome.answers_changed[master.name] = {cell for cell, _ in changed}
        for path in files_in(folder).values():
            path.chmod(int(str(self._autograde.permissions), 8))
        return outcome

    def _preprocess(self, notebook: Any, student: str, notebook_name: str, folder: Path) -> Any:
        names = {"student": student, "assignment": self.assignment.name, "notebook": notebook_name}
        resources = {
            "nbgrader": {**names, "db_url": self._layout.db_url},
            "metadata": {"name": notebook_name, "path": str(folder)},
            "warned": True,
            KEY: self.assignment,
        }
        for step in self._steps:
            preprocessor = step(parent=self._autograde) if isinstance(step, type) else step
            notebook, resources = preprocessor(notebook, resources)
        return notebook

    def _support_files(self, submitted: Path) -> dict[str, Path]:
        """As in nbgrader: the student's other files, overwritten by the instructor's."""
        ignore = [*self._layout.ignore, "*.ipynb"]
        theirs = {file: p for file, p in files_in(submitted, ignore).items() if p.stat().st_size <= MAX_FILE_BYTES}
        source = self.assignment.folder(self._layout.source_directory)
        editable = self._autograde.exclude_overwriting.get(self.assignment.name, [])
        ours = {file: path for file, path in files_in(source, ignore, links=True).items() if file not in editable}
        return theirs | ours

    def _is_current(self, notebook: Any, fingerprint: str) -> bool:
        if notebook is None:
            return False
        notes = notes_of(notebook)
        return notes.fingerprint == fingerprint and self._timeout <= (notes.timed_out_at or self._timeout)


def _read(path: Path) -> Any:
    try:
        return nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _answers(notebook: Any) -> set[tuple[str, str]]:
    return {(name(cell), cell.source) for cell in notebook.cells if is_answer(cell)} if notebook else set()


def _timestamp(submitted: Path) -> datetime | None:
    path = submitted / "timestamp.txt"
    text = path.read_text("utf-8-sig", "replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise NotGraded(f"timestamp.txt holds {text[:40]!r}, which is not a time.") from None
