"""Write the feedback pages, the class report, and the table of all students."""

import shutil
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.classroom.lms.class_list import absent
from helpers.classroom.lms.scores import HAS_UNMARKED, ClassResults
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.pages import render
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.sittings import comparison_for
from helpers.classroom.submissions.files import EXCHANGE_FILES, SECRET
from helpers.course import CourseError
from helpers.whole_files import write_whole


def write_feedback(
    pipeline: Pipeline, outcome: GradingOutcome, row: SubmittedAssignment | None
) -> None:
    """Write a student's pages. Those of an earlier score stay as long as that score does."""
    assignment, student = pipeline.assignment, outcome.student
    if outcome.cause and row:
        return
    folder = assignment.feedback(student)
    folder.mkdir(parents=True, exist_ok=True)
    if row:
        hide_tests = HideTests(parent=pipeline.converter)
        for part in row.notebooks:
            notebook, _ = hide_tests(outcome.notebooks[part.name], {})
            page = feedback_page(notebook, part, assignment.coursedir.root)
            write_whole(folder / f"{part.name}.html", page)
    else:
        cause = None if outcome.is_our_fault else outcome.cause
        for master in assignment.masters:
            page = render("not_graded.html", master.name, student=student, cause=cause)
            write_whole(folder / f"{master.name}.html", page)
    work = assignment.autograded(student) if row else assignment.submitted(student)
    for file in EXCHANGE_FILES:
        if (work / file).is_file() and not (work / file).is_symlink():
            (folder / file).unlink(missing_ok=True)
            shutil.copyfile(work / file, folder / file)
    name_pages_for_exchange(assignment, student)


def name_pages_for_exchange(assignment: Assignment, student: str) -> None:
    """Copy the pages to the names of the submitted notebooks, which the exchange looks for."""
    folder, titles = assignment.feedback(student), [master.name for master in assignment.masters]
    if (folder / SECRET).exists():
        for stem in {path.stem for path in assignment.submitted(student).glob("*.ipynb")}:
            closest = max(titles, key=lambda title: SequenceMatcher(None, title, stem).ratio())
            with suppress(shutil.SameFileError):
                shutil.copyfile(folder / f"{closest}.html", folder / f"{stem}.html")


def write_reports(report: Report, assignment: Assignment, gradebook: Gradebook) -> Path:
    """Add what the gradebook knows to `report`, and write both pages. Returns the report's path."""
    report.comparison = comparison_for(assignment, gradebook)
    begun: list[ClassResults] = []
    everyone: set[str] = set()
    for title in sorted(entry.name for entry in gradebook.assignments):
        folders = AssignmentFolders(title, assignment.coursedir)
        if title != assignment.name and not folders.handed_in():
            continue
        begun.append(results := ClassResults(gradebook, folders))
        try:
            missing, lms = absent(results)
        except CourseError as error:
            missing, lms = [], ""
            report.attention["The class list"].append(str(error))
        everyone |= {*results.students, *missing} - assignment.excluded
        if title == assignment.name:
            report.late, report.missing, report.class_list = results.late, missing, lms

    totals = {
        student: sum(each.totals[student].score for each in begun if student in each.totals)
        for student in everyone
    }
    page = Path(assignment.coursedir.root, "reports", f"{assignment.name}.html")
    page.parent.mkdir(exist_ok=True)
    write_whole(page, report.as_html())
    values = {"lessons": begun, "totals": totals, "UNMARKED": HAS_UNMARKED}
    write_whole(page.with_stem("all_students"), render("all_students.html", "All students", **values))
    return page
