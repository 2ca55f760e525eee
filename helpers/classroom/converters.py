"""What nbgrader's own commands, and formgrader's buttons, do in a course folder.

Neither can be given another converter, but both build the configured exporter before they change
any file. So each exporter here does its converter's work, and leaves it nothing more to do.
"""

import glob
import shutil
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import IncludeHeaderFooter
from nbgrader.utils import temp_attrs

from helpers.classroom.deadlines.students import match_extensions
from helpers.classroom.folder import AssignmentFolders, allow_imports_from, locked, open_gradebook
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.lateness import LatePolicy
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.recorder import Recorder
from helpers.classroom.grading.workers import grading
from helpers.classroom.preprocessors import asking_for_id
from helpers.classroom.reports.feedback import FeedbackPage
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.writing import name_pages_for_exchange, write_feedback
from helpers.classroom.submissions.cells import is_answer, is_locked, name
from helpers.course import CourseError, read_cells


class _ConvertingExporter(NotebookExporter):
    """An exporter that calls `work` under the course's lock, as soon as it is built."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.converter, self.coursedir = parent, parent.coursedir
        allow_imports_from(Path(self.coursedir.root))
        try:
            with locked(self.coursedir.root):
                self.work()
        except CourseError as error:
            parent.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        parent.assignments = {}

    def work(self) -> None:
        raise NotImplementedError

    def _convert_with(self, exporter: type) -> None:
        with temp_attrs(self.converter, exporter_class=exporter):
            self.converter.start()

    def _entries(self, gradebook: Gradebook) -> list[Any]:
        """The gradebook's assignments that the command names, perhaps by a pattern."""
        pattern = self.coursedir.assignment_id
        return [e for e in gradebook.assignments if e.notebooks and fnmatchcase(e.name, pattern)]

    def _asked_for(self, gradebook: Gradebook) -> Iterator[tuple[Assignment, list[str]]]:
        """The assignments and students that the command names."""
        titles = sorted(entry.name for entry in self._entries(gradebook))
        pattern = self.coursedir.student_id
        for title in titles or [self.coursedir.assignment_id]:
            assignment = Assignment.load(title, self.coursedir, gradebook)
            if students := [who for who in assignment.students() if fnmatchcase(who, pattern)]:
                yield assignment, students


class AutogradeExporter(_ConvertingExporter):
    """The same pipeline as `scaling-course grade`."""

    def work(self) -> None:
        log, failed = self.converter.log, []
        with open_gradebook(self.coursedir) as gradebook:
            for assignment, students in self._asked_for(gradebook):
                strangers = set(students) - {student.id for student in gradebook.students}
                if strangers and not self.converter.create_student:
                    who = min(strangers)
                    raise CourseError(f"No student with ID '{who}' exists in the database")
                for who, remark in match_extensions(gradebook, assignment):
                    log.warning("%s: %s", who, remark)
                pipeline, report = Pipeline(assignment, self.converter), Report(assignment.name)
                recorder = Recorder(pipeline, gradebook, log.warning)
                for warning in assignment.warnings():
                    log.warning("%s", warning)
                with grading(pipeline, gradebook, students, jobs=1) as outcomes:
                    for outcome in outcomes:
                        receipt = recorder.record(outcome)
                        report.add_outcome(outcome, receipt)
                        if assignment.feedback(outcome.student).exists():
                            write_feedback(pipeline, outcome, receipt.row, gradebook)
                        log.info("Done with %s of %s", assignment.name, outcome.student)
                for who, ungraded, reasons in report.needs_attention():
                    why = "\n  ".join(reasons)
                    if ungraded:
                        failed.append(f"{who} was not graded. {why}")
                    else:
                        log.warning("%s: %s", who, why)
        if failed:
            raise CourseError("\n".join(failed))


class GenerateFeedbackExporter(_ConvertingExporter):
    """The same pages as `scaling-course grade` writes."""

    def work(self) -> None:
        with open_gradebook(self.coursedir) as gradebook:
            asked_for = list(self._asked_for(gradebook))
            for assignment, students in asked_for:
                late_policy = LatePolicy(assignment, self.converter.config)
                for student in students:
                    with suppress(MissingEntry):
                        late_policy.apply(gradebook.find_submission(assignment.name, student))
            gradebook.db.commit()
        self._convert_with(FeedbackPage)
        for assignment, students in asked_for:
            for student in students:
                name_pages_for_exchange(assignment, student)


class GenerateAssignmentExporter(_ConvertingExporter):
    """Make a release, and put the earlier one back if nbgrader deletes it and then fails."""

    def work(self) -> None:
        pattern = AssignmentFolders(self.coursedir.assignment_id, self.coursedir).release
        releases = glob.glob(str(pattern))
        if not self.converter.no_database:
            with open_gradebook(self.coursedir) as gradebook:
                for entry in self._entries(gradebook):
                    self._require_same_cells(entry)
        with TemporaryDirectory() as backup:
            for number, folder in enumerate(releases):
                shutil.copytree(folder, Path(backup, str(number)))
            steps = asking_for_id(self.converter.preprocessors)
            try:
                with temp_attrs(self.converter, preprocessors=steps):
                    self._convert_with(NotebookExporter)
            finally:
                for number, folder in enumerate(releases):
                    if not Path(folder).exists():
                        shutil.copytree(Path(backup, str(number)), folder)

    def _require_same_cells(self, entry: Any) -> None:
        """Stop if graded work exists and the source has gained or lost an nbgrader cell."""
        frame = IncludeHeaderFooter(parent=self.converter)
        around = [Path(self.coursedir.root, file) for file in (frame.header, frame.footer) if file]
        folder = AssignmentFolders(entry.name, self.coursedir).source
        for notebook in (notebook for notebook in entry.notebooks if notebook.num_submissions):
            source = folder / f"{notebook.name}.ipynb"
            cells = (cell for path in (source, *around) for cell in read_cells(path))
            now = {name(cell) for cell in cells if is_answer(cell) or is_locked(cell)}
            graded = {cell.name for cell in notebook.source_cells}
            fixes = {"put back": graded - now, "take out": now - graded}
            if advice := [f"{verb} {', '.join(sorted(ids))}" for verb, ids in fixes.items() if ids]:
                raise CourseError(
                    f"{entry.name} has been graded, so nbgrader cannot add or remove its cells. "
                    f"Nothing was changed. In {source}, {' and '.join(advice)}. "
                    "To drop an exercise, give it 0 points."
                )
