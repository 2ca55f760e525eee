"""What nbgrader's own commands, and formgrader's buttons, do in a course folder.

Neither can be given another converter, but both build the exporter that the configuration names, before they change
any file. So each exporter here does its converter's work, under the course's lock, and leaves it nothing more to do.
"""

import glob
import shutil
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import IncludeHeaderFooter
from nbgrader.utils import temp_attrs

from helpers.classroom.folder import locked
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.gradebook import Ledger
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.recorder import Recorder
from helpers.classroom.preprocessors import asking_for_id
from helpers.classroom.reports.feedback import FeedbackPage
from helpers.classroom.submissions.cells import is_answer, is_locked, name
from helpers.course import CourseError, read_cells


class _TakesOver(NotebookExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.converter, self.layout = parent, parent.coursedir
        try:
            with locked(self.layout.root):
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

    def _gradebook(self) -> Gradebook:
        return Gradebook(self.layout.db_url, self.layout.course_id)

    def _entries(self, gradebook: Gradebook) -> list[Any]:
        return [e for e in gradebook.assignments if e.notebooks and fnmatchcase(e.name, self.layout.assignment_id)]

    def _asked_for(self, gradebook: Gradebook) -> Iterator[tuple[Assignment, list[str]]]:
        """The assignments and students that the command names, perhaps by a pattern."""
        for lesson in sorted(entry.name for entry in self._entries(gradebook)) or [self.layout.assignment_id]:
            assignment = Assignment.load(lesson, self.layout, gradebook)
            if students := [who for who in assignment.students() if fnmatchcase(who, self.layout.student_id)]:
                yield assignment, students


class AutogradeExporter(_TakesOver):
    """The same pipeline as `scaling-course grade`."""

    def work(self) -> None:
        log, failed = self.converter.log, []
        with self._gradebook() as gradebook:
            for assignment, students in self._asked_for(gradebook):
                enrolled = {student.id for student in gradebook.students}
                if not self.converter.create_student and (strangers := set(students) - enrolled):
                    raise CourseError(f"No student with ID '{min(strangers)}' exists in the database")
                recorder = Recorder(Pipeline(assignment, self.converter), gradebook, log.warning)
                for warning in assignment.warnings():
                    log.warning("%s", warning)
                for student in recorder.grade(students, jobs=1, feedback=False):
                    log.info("Done with %s of %s", assignment.name, student)
                for who, ungraded, why in recorder.report.needs_attention():
                    failed.append(f"{who} was not graded. {why}") if ungraded else log.warning("%s: %s", who, why)
        if failed:
            raise CourseError("\n".join(failed))


class GenerateFeedbackExporter(_TakesOver):
    """The same pages as `scaling-course grade` writes."""

    def work(self) -> None:
        with self._gradebook() as gradebook:
            asked_for = list(self._asked_for(gradebook))
            for assignment, students in asked_for:
                ledger = Ledger(gradebook, assignment, self.converter)
                for row in filter(None, map(ledger.find, students)):
                    ledger.settle_lateness(row)
            gradebook.db.commit()
        self._convert_with(FeedbackPage)
        for assignment, students in asked_for:
            for student in students:
                assignment.name_feedback_for_exchange(student)


class GenerateAssignmentExporter(_TakesOver):
    """nbgrader deletes the release before it finds that it cannot make a new one. This puts it back."""

    def work(self) -> None:
        lessons = glob.glob(self.layout.format_path(self.layout.release_directory, ".", self.layout.assignment_id))
        if not self.converter.no_database:
            with self._gradebook() as gradebook:
                for entry in self._entries(gradebook):
                    self._require_same_cells(entry)
        with TemporaryDirectory() as backup:
            copies = {folder: shutil.copytree(folder, Path(backup, str(n))) for n, folder in enumerate(lessons)}
            try:
                with temp_attrs(self.converter, preprocessors=asking_for_id(self.converter.preprocessors)):
                    self._convert_with(NotebookExporter)
            finally:
                for folder in (folder for folder in lessons if not Path(folder).exists()):
                    shutil.copytree(copies[folder], folder)

    def _require_same_cells(self, entry: Any) -> None:
        frame = IncludeHeaderFooter(parent=self.converter)
        around = [Path(self.layout.root, file) for file in (frame.header, frame.footer) if file]
        folder = Path(self.layout.format_path(self.layout.source_directory, ".", entry.name))
        for notebook in (notebook for notebook in entry.notebooks if notebook.num_submissions):
            source = folder / f"{notebook.name}.ipynb"
            cells = (cell for path in (source, *around) for cell in read_cells(path))
            now = {name(cell) for cell in cells if is_answer(cell) or is_locked(cell)}
            graded = {cell.name for cell in notebook.source_cells}
            advice = [
                f"{verb} {', '.join(sorted(names))}"
                for verb, names in (("put back", graded - now), ("take out", now - graded))
                if names
            ]
            if advice:
                raise CourseError(
                    f"{entry.name} has been graded, so nbgrader cannot add or remove its cells. Nothing was changed. "
                    f"In {source}, {' and '.join(advice)}. To drop an exercise, give it 0 points."
                )
