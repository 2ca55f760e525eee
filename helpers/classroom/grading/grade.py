"""`scaling-course grade`: take in a download, grade the class, and write the report."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from textwrap import shorten

from joblib import cpu_count
from tqdm import tqdm

from helpers.classroom.deadlines.students import match_extensions
from helpers.classroom.folder import locked, open_course, open_gradebook
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.download_check import require_work_for
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.grading.recorder import Recorder
from helpers.classroom.grading.workers import grading
from helpers.classroom.leads.search import find_leads
from helpers.classroom.leads.work import StudentWork
from helpers.classroom.lms.class_list import apply_class_list, keep_class_list
from helpers.classroom.lms.download import Notice
from helpers.classroom.lms.intake import collect
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.writing import write_feedback, write_reports
from helpers.course import CourseError
from helpers.whole_files import write_whole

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
    """Find the work, rebuild, run and judge it, record the scores, and report."""
    coursedir = open_course(Path.cwd())
    if timeout:
        coursedir.config.ExecuteConfined.timeout = timeout
    with locked(coursedir.root), open_gradebook(coursedir) as gradebook:
        # Tab completion gives "source/03_distances/".
        assignment = Assignment.load(Path(lesson).name, coursedir, gradebook)
        pipeline = Pipeline(assignment)
        pipeline.converter.force = force
        report = Report(assignment.name)
        works: list[StudentWork] = []

        students, notices = _find_work(assignment, download, roster)
        times = apply_class_list(gradebook, assignment, is_fresh=bool(roster))
        for who, remark in match_extensions(gradebook, assignment):
            report.attention[who].append(remark)
        for warning in assignment.warnings():
            print(f"Warning: {warning}", file=sys.stderr)
        stdout = sys.stdout  # Off Linux, a judge in another thread may redirect it for a moment.
        recorder = Recorder(pipeline, gradebook, lambda line: tqdm.write(_printable(line), stdout))

        # The pipeline rebuilds each notebook, runs it and judges its checks.
        with grading(pipeline, gradebook, students, jobs or cpu_count()) as outcomes:
            bar = tqdm(outcomes, assignment.name, len(students), unit=" submissions", disable=None)
            for outcome in bar:
                outcome.timestamp = outcome.timestamp or times.get(outcome.student)
                receipt = recorder.record(outcome)
                report.add_outcome(outcome, receipt)
                for title, notebook in outcome.notebooks.items():
                    works.append(StudentWork.of(outcome.student, title, notebook))
                write_feedback(pipeline, outcome, receipt.row)
            report.leads = find_leads(works, pipeline)

        report.add_notices(notices, students)
        page = write_reports(report, assignment, gradebook)
    _summarise(report, page, assignment.feedback("<student>"))
    return 0


def _find_work(
    assignment: Assignment, download: Path | None, roster: Path | None
) -> tuple[list[str], list[Notice]]:
    """Take in what was given. Returns whom to grade, and the notices on the latest download."""
    if roster:
        keep_class_list(roster, assignment)
    kept = Path(assignment.coursedir.root, "reports", f"{assignment.name}.intake.json")
    if download:
        require_work_for(assignment, download)
        found = collect(download, assignment).notices
        kept.parent.mkdir(exist_ok=True)
        write_whole(kept, json.dumps([*map(asdict, found)], indent=1))
    notices = [Notice(**each) for each in json.loads(kept.read_bytes())] if kept.exists() else []
    students = assignment.students()
    if not students and not notices:
        advice = f"Use --from, or put notebooks in {assignment.submitted('<student>')}."
        raise CourseError(f"Nothing is handed in for {assignment.name}. {advice}")
    return students, notices


def _printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in line)


def _summarise(report: Report, page: Path, feedback: Path) -> None:
    """Print the gist of the report."""
    repaired = set().union(*report.repairs.values())
    print(
        f"{report.lesson}: {len(report.automatic_scores)} graded ({report.unchanged} unchanged, "
        f"{len(repaired)} repaired), {len(report.not_graded)} not graded."
    )
    for item, count in sorted(report.regraded_for.items()):
        print(f"{item} was edited, so {count} regraded. Marks given by hand stay.")
    if report.regraded_for and report.changes:
        print("If you changed what a problem draws, undo that: students solved other variants.")
    if lines := report.needs_attention():
        print("Needs attention:")
        for who, ungraded, why in lines[:MOST_LINES]:
            print(_printable(f"  {who}: {'NOT GRADED. ' * ungraded}{why}"))
        if len(lines) > MOST_LINES:
            print(f"  ... and {len(lines) - MOST_LINES} more, in the report.")
    if report.leads:
        remark = "None changes a score. The report has the evidence in full."
        print(f"Leads on copying: {len(report.leads)}. {remark}")
        for lead in report.leads[:MOST_LINES]:
            who = shorten(", ".join(lead.students), 200)
            print(_printable(f"  {lead.kind} ({who}). {lead.evidence.splitlines()[0]}"))
    if report.missing or report.late:
        counts = f"Handed in nothing: {len(report.missing)}. Late: {len(report.late)}."
        print(f"{counts} The report names them.")
    if report.unmarked:
        advice = "Use `scaling-course mark`, or formgrader and then `grade`."
        print(f"Answers to mark by hand: {report.unmarked}. {advice}")
    if report.comparison:
        print(report.comparison.announcement)
    print(f"Class report: {os.path.relpath(page)}\nFeedback:     {os.path.relpath(feedback)}")
