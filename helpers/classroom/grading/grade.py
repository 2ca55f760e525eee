"""`scaling-course grade`: take in a download, grade the class, and write the report."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from textwrap import shorten

from joblib import cpu_count
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from tqdm import tqdm

from helpers.classroom.folder import locked, open_course
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.download_check import require_work_for
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.recorder import Recorder
from helpers.classroom.leads.search import find_leads
from helpers.classroom.lms.class_list import keep_class_list
from helpers.classroom.lms.intake import Problem, collect
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.writing import write_reports
from helpers.classroom.runner.launch import warm_parent
from helpers.course import CourseError

MOST_LINES = 15


def grade_lesson(
    lesson: str,
    *,
    download: Path | None,
    jobs: int | None,
    timeout: int | None,
    force: bool,
    roster: Path | None = None,
) -> int:
    layout = open_course(Path.cwd())
    if timeout:
        layout.config.ExecuteConfined.timeout = timeout
    lesson = Path(lesson).name  # Tab completion gives "source/03_distances/".
    page = Path(layout.root, "reports", f"{lesson}.html")
    with locked(layout.root), Gradebook(layout.db_url, layout.course_id) as gradebook:
        assignment = Assignment.load(lesson, layout, gradebook)
        pipeline = Pipeline(assignment, Autograde(coursedir=layout, config=layout.config, force=force))
        if roster:
            keep_class_list(roster, layout, lesson)
        problems = _take_in(download, assignment, page.with_suffix(".intake.json"))
        students = assignment.students()
        if not students and not problems:
            where = assignment.folder(layout.submitted_directory, "<student>")
            raise CourseError(f"Nothing is handed in for {lesson}. Use --from, or put notebooks in {where}.")
        for warning in assignment.warnings():
            print(f"Warning: {warning}", file=sys.stderr)

        stdout = sys.stdout  # Off Linux, a judge in another thread may have redirected it for a moment.
        recorder = Recorder(pipeline, gradebook, lambda line: tqdm.write(_printable(line), stdout))
        done = recorder.grade(students, jobs or cpu_count(), feedback=True)
        for _ in tqdm(done, desc=lesson, total=len(students), unit=" submissions", disable=None):
            pass
        report = recorder.report
        with warm_parent():
            report.leads = find_leads(recorder.works, pipeline)
        for problem in problems:
            if problem.student in students:
                report.attention[problem.student or ""].append(f"{problem.file}: {problem.cause}")
            else:
                report.not_graded[problem.file] = problem.cause
        write_reports(report, page, gradebook, layout)
    _summarise(report, recorder.unchanged, page, assignment.folder(layout.feedback_directory, "<student>"))
    return 0


def _take_in(download: Path | None, assignment: Assignment, record: Path) -> list[Problem]:
    """The problems of the latest download. They are kept, so that a later run still lists them."""
    if download:
        require_work_for(assignment, download)
        problems = collect(download, assignment.coursedir, assignment.name).problems
        record.parent.mkdir(exist_ok=True)
        record.write_text(json.dumps([*map(asdict, problems)], indent=1))
    return [Problem(**problem) for problem in json.loads(record.read_bytes())] if record.exists() else []


def _printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def _summarise(report: Report, unchanged: int, page: Path, feedback: Path) -> None:
    graded, repaired = len(report.automatic_scores), set().union(*report.repairs.values())
    print(
        f"{report.lesson}: {graded} graded ({unchanged} unchanged, {len(repaired)} repaired), "
        f"{len(report.not_graded)} not graded."
    )
    if lines := report.needs_attention():
        print("Needs attention:")
        for who, ungraded, why in lines[:MOST_LINES]:
            print(_printable(f"  {who}: {'NOT GRADED. ' * ungraded}{why}"))
        if len(lines) > MOST_LINES:
            print(f"  ... and {len(lines) - MOST_LINES} more, in the report.")
    if report.leads:
        print(f"Leads on copying: {len(report.leads)}. None changes a score. The report has the evidence in full.")
        for lead in report.leads[:MOST_LINES]:
            print(
                _printable(f"  {lead.kind} ({shorten(', '.join(lead.students), 200)}). {lead.evidence.splitlines()[0]}")
            )
    if report.missing or report.late:
        print(f"Handed in nothing: {len(report.missing)}. Late: {len(report.late)}. The report names them.")
    if report.unmarked:
        print(f"Answers to mark by hand: {report.unmarked}. Use `scaling-course mark`, or formgrader and then `grade`.")
    print(f"Class report: {os.path.relpath(page)}\nFeedback:     {os.path.relpath(feedback)}")
