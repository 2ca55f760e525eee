"""`scaling-course grade`: take in a download, grade the class, and write the report."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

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
from helpers.classroom.reports.terminal import print_summary, printable
from helpers.classroom.reports.writing import write_feedback, write_reports
from helpers.course import CourseError
from helpers.whole_files import write_whole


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
        recorder = Recorder(pipeline, gradebook, lambda line: tqdm.write(printable(line), stdout))

        # The pipeline rebuilds each notebook, runs it and judges its checks.
        with grading(pipeline, gradebook, students, jobs or cpu_count()) as outcomes:
            bar = tqdm(outcomes, assignment.name, len(students), unit=" submissions", disable=None)
            for outcome in bar:
                outcome.timestamp = outcome.timestamp or times.get(outcome.student)
                receipt = recorder.record(outcome)
                report.add_outcome(outcome, receipt)
                for title, notebook in outcome.notebooks.items():
                    works.append(StudentWork.of(outcome.student, title, notebook))
                write_feedback(pipeline, outcome, receipt.row, gradebook)
            report.leads = find_leads(works, pipeline)

        report.add_notices(notices, students)
        page = write_reports(report, assignment, gradebook)
    print_summary(report, page, assignment.feedback("<student>"))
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
