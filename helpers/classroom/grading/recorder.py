"""The one writer: puts each outcome into the gradebook, autograded/, feedback/ and the report."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.utils import rmtree
from sqlalchemy.exc import OperationalError

from helpers.classroom.grading.gradebook import Ledger, changes, standing
from helpers.classroom.grading.pipeline import Outcome, Pipeline
from helpers.classroom.grading.variants import salts
from helpers.classroom.grading.workers import in_parallel
from helpers.classroom.leads.work import Work
from helpers.classroom.lms.identities import own_ids
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.feedback import feedback_page, not_graded_page
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.results import results
from helpers.classroom.runner.launch import warm_parent
from helpers.classroom.submissions.cells import notes_of
from helpers.classroom.submissions.files import EXCHANGE_FILES
from helpers.course import CourseError


class Recorder:
    """`tell` hears of each changed score at once, so that a killed run has listed all that it changed."""

    def __init__(self, pipeline: Pipeline, gradebook: Gradebook, tell: Callable[[str], None]) -> None:
        self._pipeline, self._assignment, self._tell = pipeline, pipeline.assignment, tell
        self._layout, self._ledger = self._assignment.coursedir, Ledger(gradebook, self._assignment, pipeline.settings)
        self._hide_tests = HideTests(parent=pipeline.settings)
        self.report, self.unchanged = Report(self._assignment.name), 0
        self.works: list[Work] = []
        if any(map(salts, self._assignment.masters)):
            pipeline.own_ids = own_ids(gradebook, self._layout, self._assignment.name)

    def grade(self, students: list[str], jobs: int, *, feedback: bool) -> Iterable[str]:
        """Yields each student when done. Without `feedback`, only pages that are already there are renewed."""
        has_row, staging = self._ledger.students(), self._pipeline.staging
        work = [(student, self._pipeline.settings.force or student not in has_row) for student in students]
        _remove(staging)
        try:
            with warm_parent():
                for outcome in in_parallel(self._pipeline, work, jobs):
                    (self._record_failure if outcome.cause else self._record)(outcome, feedback)
                    yield outcome.student
        except OperationalError as error:
            raise CourseError(f"Cannot write the gradebook ({error.orig}). Run the command again.") from error
        finally:
            shutil.rmtree(staging.parent, ignore_errors=True)

    def _record_failure(self, outcome: Outcome, feedback: bool) -> None:
        student, before = outcome.student, standing(self._ledger.find(outcome.student))
        if before and outcome.is_our_fault:
            self.report.not_graded[student] = f"{outcome.cause} The earlier score stands."
            return
        held = self._ledger.withdraw(student)
        self.report.not_graded[student] = f"{outcome.cause}{held * ' Your marks are held for a regrade.'}"
        self._list(student, changes(before, {}))
        if feedback:
            cause = None if outcome.is_our_fault else outcome.cause
            pages = {master.name: not_graded_page(master.name, student, cause) for master in self._assignment.masters}
            self._write_feedback(student, pages, self._assignment.folder(self._layout.submitted_directory, student))

    def _record(self, outcome: Outcome, feedback: bool) -> None:
        student, ledger = outcome.student, self._ledger
        row = ledger.enter(student, outcome.timestamp)
        before = standing(row)
        for part in row.notebooks if outcome.scores else ():
            ledger.save(part, outcome.scores[part.name], outcome.answers_changed[part.name])
        ledger.give_back(row)
        ledger.settle_lateness(row)
        ledger.gradebook.db.commit()
        self._list(student, changes(before, standing(row)))
        # Last, because the notebook's fingerprint is what tells a later run that this one is done.
        graded = self._assignment.folder(self._layout.autograded_directory, student)
        if outcome.scores:
            _remove(graded)
            graded.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self._pipeline.staging / student, graded)
            self._pipeline.settings.set_permissions(self._assignment.name, student)
            self._pipeline.call_hook(self._pipeline.settings.post_convert_hook, student, graded)
        self.unchanged += not outcome.scores
        self._tally(outcome, row)
        if feedback or self._assignment.folder(self._layout.feedback_directory, student).exists():
            shown = {part: self._hide_tests(outcome.notebooks[part.name], {})[0] for part in row.notebooks}
            self._write_feedback(student, {part.name: feedback_page(shown[part], part) for part in shown}, graded)

    def _list(self, student: str, changed: str) -> None:
        if changed:
            self.report.changes[student] = changed
            self._tell(f"Changed: {student}: {changed}")

    def _tally(self, outcome: Outcome, row: SubmittedAssignment) -> None:
        parts = sorted(row.notebooks, key=lambda part: part.name)
        found = [result for part in parts for result in results(outcome.notebooks[part.name], part)]
        self.report.add(outcome.student, found, [*map(notes_of, outcome.notebooks.values())])
        self.works += [Work.of(outcome.student, *named) for named in outcome.notebooks.items()]
        points = {result.cell: result.points for result in found}
        for grade in (grade for part in parts for grade in part.grades if grade.manual_score is not None):
            if grade.manual_score > points.get(grade.name, grade.manual_score):
                remark = f"Your mark of {grade.manual_score:g} is above the {points[grade.name]:g} for {grade.name}."
                self.report.attention[outcome.student].append(remark)
            elif grade.needs_manual_grade:
                remark = f"{grade.name} may have changed since you marked it. Your mark stands."
                self.report.attention[outcome.student].append(remark)

    def _write_feedback(self, student: str, pages: dict[str, str], work: Path) -> None:
        folder = self._assignment.folder(self._layout.feedback_directory, student)
        folder.mkdir(parents=True, exist_ok=True)
        for notebook, page in pages.items():
            (folder / f"{notebook}.html").write_text(page, "utf-8", "replace")
        for file in EXCHANGE_FILES:
            if (work / file).is_file() and not (work / file).is_symlink():
                (folder / file).unlink(missing_ok=True)
                shutil.copyfile(work / file, folder / file)
        self._assignment.name_feedback_for_exchange(student)


def _remove(folder: Path) -> None:
    if folder.exists():
        rmtree(str(folder))
