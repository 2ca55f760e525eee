"""`scaling-course grade`: workers run the submissions, and this one process records what they find."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from joblib import cpu_count
from nbgrader.api import Gradebook
from nbgrader.utils import rmtree
from tqdm import tqdm

from helpers.classroom.folder import open_course
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.gradebook import Ledger
from helpers.classroom.grading.pipeline import Grader
from helpers.classroom.grading.recorder import Recorder
from helpers.classroom.grading.workers import in_parallel
from helpers.classroom.lms.intake import Problem, collect
from helpers.classroom.reports.report import Report
from helpers.classroom.runner import confine
from helpers.course import CourseError

MOST_LINES = 15


def grade_lesson(lesson: str, *, download: Path | None, jobs: int | None, timeout: int | None, force: bool) -> int:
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

        recorder = Recorder(Ledger(gradebook, assignment), grader.staging)
        has_row = recorder.ledger.students()
        work = [(student, force or student not in has_row) for student in students]
        with (
            _emptied(grader.staging),
            tqdm(desc=lesson, total=len(work), unit=" submissions", disable=None) as bar,
        ):
            for outcome in in_parallel(grader, work, jobs or cpu_count()):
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
        print(f"Answers to mark by hand in formgrader: {report.unmarked}. Afterwards, run this command again.")
    print(f"Class report: {os.path.relpath(page)}\nFeedback:     {os.path.relpath(feedback)}")
