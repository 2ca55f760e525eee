"""Take a submission through the course's preprocessors. Nothing here writes a grade."""

import json
import sys
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties, Execute, SaveAutoGrades
from traitlets.utils.importstring import import_item

from helpers import content
from helpers.classroom.folder import read_graded
from helpers.classroom.grading import judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.execution import BrokenAssignment
from helpers.classroom.preprocessors import (
    OWN_IDS,
    SCORES,
    ExecuteConfined,
    HideTests,
    RebuildFromMaster,
    SaveGrades,
    Scores,
    new_notebook,
)
from helpers.classroom.submissions.cells import (
    KEY,
    NotGraded,
    is_answer,
    marked_answers,
    name,
    notes_of,
)
from helpers.classroom.submissions.choosing import ChosenFile, choose
from helpers.classroom.submissions.dates import read_dates
from helpers.classroom.submissions.files import (
    MAX_FILE_BYTES,
    TIMESTAMP,
    copy_files,
    digest,
    files_in,
    fingerprint,
    folder_digest,
    grader_digest,
)
from helpers.classroom.submissions.timestamp import UnclearTime, read_timestamp
from helpers.course import CourseError
from helpers.whole_files import lack_of_room


@dataclass
class GradingOutcome:
    """What came of one submission. `scores` is empty if it is unchanged since the last run.

    If it could not be graded, there are no `notebooks`, and `cause` says why.
    """

    student: str
    notebooks: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Scores] = field(default_factory=dict)
    answers_changed: dict[str, set[str]] = field(default_factory=dict)
    # The instructor's own items that were edited since this work was last graded.
    items_edited: set[str] = field(default_factory=set)
    timestamp: datetime | None = None
    cause: str | None = None
    is_our_fault: bool = False


class Pipeline:
    """Rebuilds, runs and judges one assignment's submissions, with the `converter`'s settings."""

    def __init__(self, assignment: Assignment, converter: Autograde | None = None) -> None:
        coursedir = assignment.coursedir
        converter = converter or Autograde(coursedir=coursedir, config=coursedir.config)
        self.assignment, self.converter = assignment, converter
        # By student, the ids that the LMS has for them.
        self.own_ids: dict[str, list[str]] = {}
        self.staging = Path(coursedir.root, ".grading", assignment.name)
        self.own_digests = {key: own.digest() for key, own in assignment.own_items.items()}
        self._steps, self.hide_tests = _preprocessors(converter), HideTests(parent=converter)
        for master in assignment.masters:
            judge.prepare(master, assignment.seed)

        limits = ExecuteConfined(parent=converter)
        self._timeout = limits.seconds
        files = [(file, digest(path)) for file, path in assignment.files.items()]
        masters = [(master.cells, sorted(master.recorded.items())) for master in assignment.masters]
        steps = [type(step).__name__ for step in self._steps]
        settings = steps, limits.memory_mb, converter.exclude_overwriting
        grader = grader_digest(), sys.version_info[:2], self.own_digests
        # Of all that decides a score, apart from the submission itself.
        self._fingerprint = fingerprint((*grader, assignment.seed, files, masters, settings))

    def grade(self, student: str, force: bool) -> GradingOutcome:
        """Grade a submission into `staging`, unless it is unchanged. Errors become its `cause`."""
        try:
            return self._grade(student, force)
        except (NotGraded, CourseError) as error:
            is_our_fault = isinstance(error, BrokenAssignment | CourseError)
            return GradingOutcome(student, cause=str(error), is_our_fault=is_our_fault)
        except Exception as error:
            if lack_of_room(error):
                raise  # The next submission would fare no better.
            cause = f"Grading stopped at {type(error).__name__}: {str(error)[:300]}."
            return GradingOutcome(student, cause=cause, is_our_fault=True)

    def _grade(self, student: str, force: bool) -> GradingOutcome:
        assignment, submitted = self.assignment, self.assignment.submitted(student)
        outcome, warnings = GradingOutcome(student), []
        try:
            outcome.timestamp = read_timestamp(submitted / TIMESTAMP)
        except UnclearTime as error:
            warnings.append(f"{error} Until then, it counts as no time.")
        except ValueError as error:
            raise CourseError(str(error)) from None
        handed_in = folder_digest(submitted)
        dates = read_dates(assignment.dates(student))
        chosen = choose(submitted, student, assignment.masters, assignment.other_masters, dates)
        cells = [file.cells for file in chosen]
        current = fingerprint((self._fingerprint, handed_in, cells, *warnings))

        graded = assignment.autograded(student)
        earlier = {master.name: read_graded(graded, master.name) for master in assignment.masters}
        if not force and all(self._is_current(each, current, student) for each in earlier.values()):
            outcome.notebooks = earlier
            return outcome

        self.call_hook(self.converter.pre_convert_hook, student, submitted)
        chosen[0].notes.attention += warnings
        for notes in (file.notes for file in chosen):
            notes.fingerprint, notes.handed_in, notes.grader = current, handed_in, grader_digest()
            notes.own_items = self.own_digests
        files, folder = files_in(submitted, assignment.coursedir.ignore), self.staging / student
        outcome.notebooks, outcome.scores = self.run(student, chosen, files, folder)
        for path in filter(Path.is_file, [*folder.glob("*.ipynb")]):
            path.unlink()  # nbgrader would take it for a graded one.
        for title, notebook in outcome.notebooks.items():
            (folder / f"{title}.ipynb").write_text(json.dumps(notebook), "utf-8")
            changed = _answers(notebook) - _answers(earlier[title])
            outcome.answers_changed[title] = {cell for cell, _ in changed}
            if earlier[title]:
                outcome.items_edited |= content.edited_since(notes_of(earlier[title]).own_items)
        return outcome

    def run(
        self, student: str, chosen: list[ChosenFile], files: dict[str, Path], folder: Path
    ) -> tuple[dict[str, Any], dict[str, Scores]]:
        """Run the chosen notebooks in `folder`, beside `files`. Returns them, and their scores."""
        assignment, notebooks, scores = self.assignment, {}, {}
        pairs = list(zip(assignment.masters, chosen, strict=False))
        editable = self.converter.exclude_overwriting.get(assignment.name, [])
        files = files | {f"{master.name}.ipynb": own.file for master, own in pairs if own.file}
        files = {file: path for file, path in files.items() if _may_be_used(file, path)}
        edited = {file: files[file] for file in files if file in editable}
        folder.mkdir(parents=True)
        copy_files(files | assignment.files | edited, folder)
        for master, choice in pairs:
            names = {"student": student, "assignment": assignment.name, "notebook": master.name}
            resources: dict[str, Any] = {
                "nbgrader": {**names, "db_url": assignment.coursedir.db_url},
                "metadata": {"name": master.name, "path": str(folder)},
                KEY: assignment,
                OWN_IDS: self.own_ids.get(student, []),
            }
            notebook = new_notebook(choice.cells, {KEY: asdict(choice.notes)})
            for step in self._steps:
                notebook, resources = step(notebook, resources)
            notebooks[master.name], scores[master.name] = notebook, resources[SCORES]
        return notebooks, scores

    def call_hook(self, hook: Any, student: str, folder: Path) -> None:
        """Call one of nbgrader's convert hooks, if it is set. Its errors are only logged."""
        if hook:
            notebooks = [*map(str, folder.glob("*.ipynb"))]
            try:
                hook(assignment=self.assignment.name, student=student, notebooks=notebooks)
            except Exception:
                self.converter.log.warning("A convert hook failed for %s", student, exc_info=True)

    def _is_current(self, notebook: Any, current: str, student: str) -> bool:
        """Whether grading again could change nothing in a graded notebook."""
        if notebook is None:
            return False
        notes = notes_of(notebook)
        has_more_time = self._timeout > (notes.timed_out_at or self._timeout)
        has_other_ids = notes.ids_tried not in (None, self.own_ids.get(student, []))
        may_do_better = notes.lacks_package or has_more_time or has_other_ids
        return notes.fingerprint == current and not may_do_better


def _preprocessors(converter: Autograde) -> list[Any]:
    """The configured preprocessors, with ours in place of those that write to the gradebook."""
    named = (*converter.sanitize_preprocessors, *converter.autograde_preprocessors)
    steps = [import_item(step) if isinstance(step, str) else step for step in named]
    steps = [step for step in steps if step not in (SaveAutoGrades, AssignLatePenalties)]
    if SaveGrades not in steps:
        steps.append(SaveGrades)
    if RebuildFromMaster not in steps:
        advice = "`scaling-course init .` shows how."
        raise CourseError(f"nbgrader_config.py does not call `configure`. {advice}")
    steps = [step(parent=converter) if isinstance(step, type) else step for step in steps]
    if not any(isinstance(step, Execute) and step.enabled for step in steps):
        raise CourseError(
            "Saved outputs are never trusted, so a notebook cannot be graded without running it."
        )
    return steps


def _may_be_used(file: str, path: Path) -> bool:
    is_solved_lesson = file.endswith(".ipynb") and "solutions" in Path(file).parts[:-1]
    return path.stat().st_size <= MAX_FILE_BYTES and not is_solved_lesson


def _answers(notebook: Any) -> set[tuple[str, str]]:
    """Each answer's name, and a hash of its text and pictures."""
    cells = notebook.cells if notebook else []
    parts = {name(cell): [cell] for cell in cells if is_answer(cell)} | marked_answers(cells)
    work = {key: [(c["source"], c.get("attachments")) for c in own] for key, own in parts.items()}
    return {(answer, fingerprint(content)) for answer, content in work.items()}
