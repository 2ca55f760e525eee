"""Write the feedback pages, the class report, and the table of all students."""

import shutil
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from nbgrader.api import Gradebook, Student, SubmittedAssignment

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.classroom.lms.names import full_name
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.reports.class_work import keep_work, kept_work
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.links import Links
from helpers.classroom.reports.pages import render
from helpers.classroom.reports.report import Report
from helpers.classroom.reports.sittings import comparison_for
from helpers.classroom.reports.standings import Standings
from helpers.classroom.submissions.files import EXCHANGE_FILES, SECRET
from helpers.whole_files import write_whole


def write_feedback(
    pipeline: Pipeline,
    outcome: GradingOutcome,
    row: SubmittedAssignment | None,
    gradebook: Gradebook,
) -> None:
    """Write a student's pages. Those of an earlier score stay as long as that score does."""
    assignment, student = pipeline.assignment, outcome.student
    if outcome.cause and row:
        return
    folder = assignment.feedback(student)
    folder.mkdir(parents=True, exist_ok=True)
    if row:
        for part in row.notebooks:
            notebook, _ = pipeline.hide_tests(outcome.notebooks[part.name], {})
            page = feedback_page(notebook, part, assignment.coursedir.root)
            write_whole(folder / f"{part.name}.html", page)
    else:
        cause = None if outcome.is_our_fault else outcome.cause
        name = full_name(gradebook.db.get(Student, student) or Student(id=student))
        for master in assignment.masters:
            page = render("not_graded.html", master.name, student=name, cause=cause)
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
    lessons = []
    for title in sorted(entry.name for entry in gradebook.assignments):
        folders = AssignmentFolders(title, assignment.coursedir)
        if title == assignment.name or folders.handed_in():
            lessons.append(Standings(ClassResults(gradebook, folders)))
    names = {who: name for each in lessons for who, name in each.names().items()}
    (own,) = (each for each in lessons if each.name == assignment.name)
    report.add_standings(own, lessons, names)

    page = Path(assignment.coursedir.root, "reports", f"{assignment.name}.html")
    page.parent.mkdir(exist_ok=True)
    write_whole(page, report.as_html())
    keep_work(assignment, report.works)
    links = Links(names, {each.name: kept_work(each.results.folders) for each in lessons})
    table = render("all_students.html", "All students", lessons=lessons, links=links)
    write_whole(page.with_stem("all_students"), table)
    return page
