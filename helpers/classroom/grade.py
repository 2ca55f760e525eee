"""`scaling-course grade`: workers run the submissions, and this one process records what they find."""

import json
import os
import shutil
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from joblib import cpu_count
from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.utils import rmtree
from tqdm import tqdm

from helpers.classroom.assignment import Assignment
from helpers.classroom.cells import notes_of
from helpers.classroom.choosing import EXCHANGE_FILES
from helpers.classroom.feedback import feedback_page
from helpers.classroom.folder import open_course
from helpers.classroom.gradebook import Ledger
from helpers.classroom.intake import Problem, collect
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.report import Report
from helpers.classroom.results import results
from helpers.classroom.sandbox import confine
from helpers.classroom.sandbox.session import FORKS
from helpers.classroom.submission import Grader, Outcome
from helpers.course import CourseError

MOST_LINES = 15


def grade_lesson(
    lesson: str, *, download: Path | None, jobs: int | None, timeout: int | None, force: bool
) -> int:
    layout = open_course(Path.cwd())
    if timeout:
        layout.config.ExecuteConfined.timeout = timeout
    lesson = Path(lesson).name  # Tab completion gives "source/03_distances/".
    with Gradebook(layout.db_url, layout.course_id) as gradebook:
        # Only this process writes, so what it has loaded stays true, and need not be read again.
        gradebook.db().expire_on_commit = False
        assignment = Assignment.load(lesson, layout, gradebook)
        grader = Grader(assignment, Path(layout.root, ".grading", lesson))
        page = Path(layout.root, "reports", f"{lesson}.html")
        problems = _take_in(download, assignment, page.with_suffix(".intake.json"))
        students = assignment.students()
        if not students and not problems:
            where = assignment.folder(layout.submitted_directory, "<student>")
            raise CourseError(f"Nothing is handed in for {lesson}. Use --from, or put notebooks in {where}.")
        for warning in filter(None, [confine.warning(), _stale_release(assignment)]):
            print(f"Warning: {warning}", file=sys.stderr)

        recorder = _Recorder(Ledger(gradebook, assignment), grader.staging)
        has_row = {row.student_id for row in gradebook.find_assignment(lesson).submissions}
        work = [(student, force or student not in has_row) for student in students]
        with (
            _emptied(grader.staging),
            tqdm(desc=lesson, total=len(work), unit=" submissions", disable=None) as bar,
        ):
            for outcome in _in_parallel(grader, work, jobs or cpu_count()):
                recorder.record(outcome)
                bar.update()

    report = recorder.report
    for problem in problems:
        if problem.student in students:
            report.attention[problem.student or ""].append(f"{problem.file}: {problem.cause}")
        else:
            report.not_graded[problem.file] = problem.cause
    page.parent.mkdir(exist_ok=True)
    page.write_text(report.as_html(), "utf-8", "replace")
    _summarise(report, recorder.unchanged, page, assignment.folder(layout.feedback_directory, "<student>"))
    return 0


def _take_in(download: Path | None, assignment: Assignment, record: Path) -> list[Problem]:
    """The problems of the latest download. They are kept, so that a later run still lists them."""
    if download:
        problems = collect(download, assignment.coursedir, assignment.name).problems
        record.parent.mkdir(exist_ok=True)
        record.write_text(json.dumps([*map(asdict, problems)], indent=1))
    return [Problem(**problem) for problem in json.loads(record.read_bytes())] if record.exists() else []


def _stale_release(assignment: Assignment) -> str | None:
    layout = assignment.coursedir
    for master in assignment.masters:
        source, release = (
            assignment.folder(step) / f"{master.name}.ipynb"
            for step in (layout.source_directory, layout.release_directory)
        )
        if source.exists() and source.stat().st_mtime > release.stat().st_mtime + 2:
            command = f"nbgrader generate_assignment {assignment.name} -f"
            return f"{source.name} is newer than its release. Changes count only after `{command}`."
    return None


@contextmanager
def _emptied(folder: Path) -> Iterator[None]:
    if folder.exists():
        rmtree(str(folder))
    folder.mkdir(parents=True)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


_grader: Grader


def _start_worker(grader: Grader) -> None:
    global _grader
    _grader = grader
    if FORKS:
        confine.prctl(confine.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _grade(student: str, force: bool) -> Outcome:
    return _grader.grade(student, force)


def _in_parallel(grader: Grader, work: list[tuple[str, bool]], jobs: int) -> Iterator[Outcome]:
    """Outcomes as they come. Few are under way at a time, so memory does not grow with the class."""
    jobs = max(1, min(jobs, len(work)))
    pool: Executor = (
        ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (grader,))
        if FORKS
        else ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(grader,))
    )
    waiting, running = iter(work), set[Future[Outcome]]()
    try:
        while running := running | {
            pool.submit(_grade, *job) for job in islice(waiting, 2 * jobs - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenExecutor:
        raise CourseError("A grading process was killed. Run the command again: it resumes.") from None
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)


class _Recorder:
    """Puts each outcome into the gradebook, autograded/, feedback/ and the report."""

    def __init__(self, ledger: Ledger, staging: Path) -> None:
        self.ledger, self.staging, self.assignment = ledger, staging, ledger.assignment
        self.report = Report(self.assignment.name)
        self.unchanged = 0
        self._layout = self.assignment.coursedir
        self._hide_tests = HideTests(config=self._layout.config)

    def record(self, outcome: Outcome) -> None:
        if outcome.cause:
            held = self.ledger.withdraw(outcome.student)
            self.report.not_graded[outcome.student] = (
                outcome.cause + held * " Your marks are held for a regrade."
            )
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


def _summarise(report: Report, unchanged: int, page: Path, feedback: Path) -> None:
    graded, repaired = len(report.automatic_scores), set().union(*report.repairs.values())
    print(
        f"{report.lesson}: {graded} graded ({unchanged} unchanged, {len(repaired)} repaired), "
        f"{len(report.not_graded)} not graded."
    )
    if lines := report.needs_attention():
        print("Needs attention:")
        for who, ungraded, why in lines[:MOST_LINES]:
            line = f"  {who}: {'NOT GRADED. ' * ungraded}{why}"
            print("".join(letter if letter.isprintable() else "?" for letter in line))
        if len(lines) > MOST_LINES:
            print(f"  ... and {len(lines) - MOST_LINES} more, in the report.")
    if report.unmarked:
        print(
            f"Answers to mark by hand in formgrader: {report.unmarked}. Afterwards, run this command again."
        )
    print(f"Class report: {os.path.relpath(page)}\nFeedback:     {os.path.relpath(feedback)}")
