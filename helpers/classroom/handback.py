"""One zip of an assignment's feedback pages, named as the LMS takes them."""

import io
from collections import defaultdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbgrader.api import Gradebook

from helpers.classroom.folder import read_graded
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.lms.filling import listed
from helpers.classroom.lms.scores import FLAGGED, HAS_UNMARKED, ClassResults
from helpers.classroom.lms.senders import SYSTEMS
from helpers.classroom.lms.system import FeedbackRefused, SystemWithFeedback
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.formulas import for_jupyter
from helpers.course import CourseError

_LABEL = b"Feedback from scaling-course"
_MISNAMED = "arrives under their own file's name, so tell them to rename it to .html"
_NO_PAGE = "left out, since they have no page yet; run `grade`"
_NO_LMS = "It has a folder for each student, as no download from Canvas or Moodle is on record."


def is_feedback_zip(path: Path) -> bool:
    """Whether `export` wrote this zip. Its comment, at the end of the file, says so."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_LABEL)))
        return file.read() == _LABEL


def feedback_zip(results: ClassResults, gradebook: Gradebook) -> tuple[bytes, list[str]]:
    """The zip, and what to tell the instructor."""
    pages = _pages(results, gradebook)
    systems = (s for s in SYSTEMS if isinstance(s, SystemWithFeedback) and results.senders(s.name))
    system = max(systems, key=lambda system: len(results.senders(system.name)), default=None)
    lms_ids = {who: key for key, who in results.senders(system.name).items()} if system else {}
    remarks = defaultdict(set, {why: results.remarks[why] for why in (HAS_UNMARKED, FLAGGED)})
    files: dict[str, str] = {}
    reached = set()
    for student, own in pages.items():
        try:
            for notebook, page in own.items():
                file, shown_as = f"{student}/{notebook}.html", ".html"
                if system:
                    if student not in lms_ids:
                        lms = system.name.title()
                        raise FeedbackRefused(f"their work was not in {lms}'s download")
                    record = results.records[f"{system.name}:{lms_ids[student]}"]
                    file, shown_as = system.feedback_file(lms_ids[student], record, notebook)
                if not shown_as.lower().endswith(Path(file).suffix):
                    remarks[_MISNAMED].add(student)
                files[file] = _as_notebook(page) if file.endswith(".ipynb") else page
                reached.add(student)
        except FeedbackRefused as reason:
            remarks[f"left out, since {reason}"].add(student)
    remarks["not graded, so their page says why"] = reached - set(results.totals)
    remarks[_NO_PAGE] = {student for student in pages if not pages[student]}
    if not files:
        heading = f"There is no feedback on {results.lesson} to hand back."
        raise CourseError("\n".join([heading, *listed(remarks)]))

    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.comment = _LABEL
        for file, page in files.items():
            archive.writestr(file, page.encode(errors="replace"))
    upload = f"Upload it with {system.feedback_upload}." if system else _NO_LMS
    heading = f"{results.lesson}: feedback for {len(reached)} of the {len(pages)} who handed in."
    return content.getvalue(), [f"{heading} {upload}", *listed(remarks)]


def _as_notebook(page: str) -> str:
    # Without a kernel's name, JupyterLab covers the page with a question.
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    cell = nbformat.v4.new_markdown_cell(for_jupyter(page))
    return nbformat.writes(nbformat.v4.new_notebook(cells=[cell], metadata=kernel))


def _pages(results: ClassResults, gradebook: Gradebook) -> dict[str, dict[str, str]]:
    """The pages by student and notebook, made anew: marks may have come since `grade`."""
    coursedir = results.folders.coursedir
    assignment = Assignment.load(results.lesson, coursedir, gradebook)
    hide_tests = HideTests(parent=coursedir)
    pages: dict[str, dict[str, str]] = {student: {} for student in assignment.students()}
    for student, own in pages.items():
        if student not in results.totals:
            why = assignment.feedback(student) / f"{assignment.masters[0].name}.html"
            own |= {why.stem: why.read_text("utf-8")} if why.exists() else {}
            continue
        row = gradebook.find_submission(assignment.name, student)
        results.late_policy.apply(row)
        for part in row.notebooks:
            graded = assignment.autograded(student) / f"{part.name}.ipynb"
            if notebook := read_graded(graded.parent, part.name):
                own[part.name] = feedback_page(hide_tests(notebook, {})[0], part, coursedir.root)
            elif graded.exists():
                advice = f"Run `scaling-course grade {assignment.name}`."
                raise CourseError(f"{graded} is damaged. {advice}")
    gradebook.db.rollback()
    return pages
