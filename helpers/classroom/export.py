"""`scaling-course export`: a plain CSV, the LMS's own file filled in, or a zip of feedback."""

from pathlib import Path
from textwrap import fill

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import ExportPlugin
from traitlets import Bool, Unicode

from helpers.classroom.folder import (
    AssignmentFolders,
    open_course,
    open_gradebook,
    write_keeping_earlier,
)
from helpers.classroom.handback import feedback_zip, is_feedback_zip
from helpers.classroom.lms.class_list import kept_rows
from helpers.classroom.lms.filling import listed
from helpers.classroom.lms.plain import plain_csv
from helpers.classroom.lms.scores import NOTHING_HANDED_IN, ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.classroom.lms.stale import require_current, require_same_penalties
from helpers.course import CourseError, unknown


class GradeExport(ExportPlugin):
    """Also works as `nbgrader export --exporter=helpers.classroom.export.GradeExport`."""

    into = Unicode("", help="a Canvas, Moodle or Brightspace file to fill in").tag(config=True)
    column = Unicode("", help="the heading of the column to fill").tag(config=True)
    scale = Bool(False, help="scale the scores to that column's maximum").tag(config=True)

    def export(self, gradebook: Gradebook) -> None:
        to = Path(self.to or "grades.csv")
        self._check_options(to)
        results = self._results(gradebook)
        if to.suffix.lower() == ".zip":
            content, report = _feedback(results, gradebook)
        else:
            content, report = self._filled(results) if self.into else _plain(results)
        write_keeping_earlier(to, content)
        print(*map(_wrapped, report), f"Wrote {to}.", sep="\n")

    def _check_options(self, to: Path) -> None:
        if self.student:
            raise CourseError("This export always covers the whole class. Leave out --student.")
        if (self.column or self.scale) and not self.into:
            option = "--column names" if self.column else "--scale takes its maximum from"
            advice = "Give that with --into."
            raise CourseError(f"{option} a column of your file from the LMS. {advice}")
        if self.into and not Path(self.into).is_file():
            raise CourseError(f"There is no file at {self.into}.")
        if self.into and to.exists() and to.samefile(self.into):
            reason = "so that your own file stays as it is"
            raise CourseError(f"Give --to another name than {to}, {reason}.")
        if to.suffix.lower() == ".zip" and not self.into:
            if to.exists() and not is_feedback_zip(to):
                advice = "Give --to another name."
                raise CourseError(f"{to} is already there, and may be your download. {advice}")
        elif to.suffix.lower() not in (".csv", ".tsv", ".txt"):
            advice = f"Give --to a name that ends in .csv, not {to}."
            raise CourseError(f"The grades are written as CSV. {advice}")

    def _results(self, gradebook: Gradebook) -> list[ClassResults]:
        """The results of each assignment that is asked for and has something to export."""
        lessons = [assignment.name for assignment in gradebook.assignments]
        for lesson in self.assignment:
            if lessons and lesson not in lessons:
                raise unknown("lesson", lesson, lessons)
        coursedir, results = CourseDirectory(parent=self), []
        for lesson in sorted(set(self.assignment or lessons) & set(lessons)):
            results.append(ClassResults(gradebook, AssignmentFolders(lesson, coursedir)))
            require_current(results[-1])
            _heed_class_list(results[-1], is_listed=not self.into)
        # In an LMS, a column with no grades would still become an assignment.
        results = [each for each in results if each.totals or (each.handed_in and not self.into)]
        if not results:
            lesson = self.assignment[0] if self.assignment else "LESSON"
            advice = f"Run `scaling-course grade {lesson}` first."
            raise CourseError(f"There are no grades to export. {advice}")
        return results

    def _filled(self, results: list[ClassResults]) -> tuple[bytes, list[str]]:
        system, sheet = read_lms_sheet(Path(self.into))
        report = system.fill(sheet, results, self.column or None, scale=self.scale)
        if sheet.header:
            report.append("Before you upload it, delete the lines above the headings.")
        if not sheet.encoding.startswith("utf_8"):
            advice = "If the LMS refuses it, save it as CSV UTF-8."
            report.append(f"Like your file, it is not in UTF-8. {advice}")
        return sheet.to_bytes(), report


def _heed_class_list(results: ClassResults, *, is_listed: bool) -> None:
    """Check the late penalties against the class list, and add what it says to the remarks."""
    lines = kept_rows(results)
    require_same_penalties(results, lines, "")
    for line in lines if is_listed else ():  # Otherwise the file to fill in says so itself.
        if line.student:
            for remark in filter(None, [line.exemption, line.late, *line.remarks]):
                results.remarks[remark.removesuffix(".")].add(line.student)
            if line.exemption:
                results.remarks[NOTHING_HANDED_IN].discard(line.student)


def _feedback(results: list[ClassResults], gradebook: Gradebook) -> tuple[bytes, list[str]]:
    if len(results) > 1:
        advice = f"Say which with --lesson: {', '.join(each.lesson for each in results)}."
        raise CourseError(f"A zip of feedback is for one assignment. {advice}")
    return feedback_zip(results[0], gradebook)


def _plain(results: list[ClassResults]) -> tuple[bytes, list[str]]:
    report = []
    for each in results:
        report.append(f"{each.lesson}: {len(each.totals)} of {len(each.students)} graded.")
        report += listed(each.remarks)
    return plain_csv(results), report


def export_grades(
    to: Path, *, into: Path | None, lesson: str | None, column: str | None, scale: bool = False
) -> int:
    coursedir = open_course(Path.cwd())
    plugin = GradeExport(parent=coursedir, to=str(to), assignment=[lesson] if lesson else [])
    plugin.into, plugin.column, plugin.scale = str(into or ""), column or "", scale
    with open_gradebook(coursedir) as gradebook:
        plugin.export(gradebook)
    return 0


def _wrapped(line: str) -> str:
    """Wrap a line. A list of students can be as long as the class."""
    return fill(line, 120, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
