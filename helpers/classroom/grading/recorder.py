"""The one writer: puts each outcome into the gradebook, autograded/, feedback/ and the report."""

import shutil
from pathlib import Path

from nbgrader.api import SubmittedAssignment
from nbgrader.utils import rmtree
from sqlalchemy.exc import OperationalError

from helpers.classroom.grading.gradebook import Ledger
from helpers.classroom.grading.pipeline import Outcome
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.results import results
from helpers.classroom.submissions.cells import notes_of
from helpers.classroom.submissions.choosing import EXCHANGE_FILES
from helpers.course import CourseError


class Recorder:
    def __init__(self, ledger: Ledger, staging: Path) -> None:
        self.ledger, self.staging, self.assignment = ledger, staging, ledger.assignment
        self.report = Report(self.assignment.name)
        self.unchanged = 0
        self._layout = self.assignment.coursedir
        self._hide_tests = HideTests(config=self._layout.config)

    def record(self, outcome: Outcome) -> None:
        try:
            self._record(outcome)
        except OperationalError as error:
            raise CourseError(f"Cannot write the gradebook ({error.orig}). Run the command again.") from error

    def _record(self, outcome: Outcome) -> None:
        if outcome.cause:
            held = self.ledger.withdraw(outcome.student)
            self.report.not_graded[outcome.student] = outcome.cause + held * " Your marks are held for a regrade."
            return
        row = self.ledger.enter(outcome.student, outcome.timestamp)
        for part in row.notebooks if outcome.scores else ():
            self.ledger.save(part, outcome.scores[part.name], outcome.answers_changed[part.name])
        self.ledger.give_back(row)
        self.ledger.settle_lateness(row)
        self.ledger.gradebook.db.commit()
        # Last, because the notebook's fingerprint is what tells a later run that this one is done.
        graded = self.assignment.folder(self._layout.autograded_directory, outcome.student)
        if outcome.scores:
            if graded.exists():
                rmtree(str(graded))
            graded.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.staging / outcome.student, graded)
        self.unchanged += not outcome.scores
        self._tally(outcome, row)
        self._write_feedback(outcome, row, graded)

    def _tally(self, outcome: Outcome, row: SubmittedAssignment) -> None:
        parts = sorted(row.notebooks, key=lambda part: part.name)
        found = [result for part in parts for result in results(outcome.notebooks[part.name], part)]
        self.report.add(outcome.student, found, [*map(notes_of, outcome.notebooks.values())])
        for grade in (grade for part in parts for grade in part.grades):
            if grade.needs_manual_grade and grade.manual_score is not None:
                remark = f"{grade.name} may have changed since you marked it. Your mark stands."
                self.report.attention[outcome.student].append(remark)

    def _write_feedback(self, outcome: Outcome, row: SubmittedAssignment, graded: Path) -> None:
        folder = self.assignment.folder(self._layout.feedback_directory, outcome.student)
        folder.mkdir(parents=True, exist_ok=True)
        for part in row.notebooks:
            notebook, _ = self._hide_tests(outcome.notebooks[part.name], {})
            (folder / f"{part.name}.html").write_text(feedback_page(notebook, part), "utf-8", "replace")
        for file in EXCHANGE_FILES:
            if (graded / file).exists():
                (folder / file).unlink(missing_ok=True)
                shutil.copyfile(graded / file, folder / file)
