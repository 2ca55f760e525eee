"""Write the class report, and the table of every student across all assignments."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.folder import who_handed_in
from helpers.classroom.lms.class_list import absent
from helpers.classroom.lms.scores import UNMARKED, Results
from helpers.classroom.reports.pages import templates
from helpers.classroom.reports.report import Report
from helpers.course import CourseError


def write_reports(report: Report, page: Path, gradebook: Gradebook, coursedir: CourseDirectory) -> None:
    """Adds who is late or missing to `report`."""
    entries = sorted(gradebook.assignments, key=lambda entry: entry.name)
    begun = [entry for entry in entries if entry.name == report.lesson or who_handed_in(coursedir, entry.name)]
    lessons, everyone = [Results(gradebook, coursedir, entry) for entry in begun], set[str]()
    for results in lessons:
        try:
            missing, source = absent(results, coursedir)
        except CourseError as error:
            missing, source = [], ""
            report.attention["The class list"].append(str(error))
        everyone |= {*results.students, *missing}
        if results.lesson == report.lesson:
            report.late, report.missing, report.class_list = results.late, missing, source

    everyone -= set(coursedir.student_id_exclude.split(","))
    totals = {who: sum(each.marks[who].score for each in lessons if who in each.marks) for who in everyone}
    table = templates.get_template("all_students.html")
    page.parent.mkdir(exist_ok=True)
    page.write_text(report.as_html(), "utf-8", "replace")
    page.with_name("all_students.html").write_text(
        table.render(title="All students", lessons=lessons, totals=totals, UNMARKED=UNMARKED), "utf-8", "replace"
    )
