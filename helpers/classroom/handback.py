"""One zip of an assignment's feedback pages, named as the LMS that the work came from takes them."""

import io
from collections import defaultdict
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.gradebook import Ledger
from helpers.classroom.lms.filling import listed
from helpers.classroom.lms.scores import FLAGGED, UNMARKED, Results
from helpers.classroom.lms.senders import SYSTEMS
from helpers.classroom.lms.system import NoWayBack, SystemWithFeedback
from helpers.classroom.preprocessors import HideTests
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.formulas import for_jupyter
from helpers.course import CourseError

_LABEL = b"Feedback from scaling-course"


def is_feedback_zip(path: Path) -> bool:
    """A zip ends with its comment."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - len(_LABEL)))
        return file.read() == _LABEL


def feedback_zip(results: Results, gradebook: Gradebook, coursedir: CourseDirectory) -> tuple[bytes, list[str]]:
    """The zip, and what to tell the instructor."""
    pages = _pages(results, gradebook, coursedir)
    takers = (system for system in SYSTEMS if isinstance(system, SystemWithFeedback) and results.senders(system.name))
    system = max(takers, key=lambda system: len(results.senders(system.name)), default=None)
    remarks: dict[str, set[str]] = defaultdict(set, {why: results.remarks[why] for why in (UNMARKED, FLAGGED)})
    files: dict[str, str] = {}
    senders = {student: key for key, student in results.senders(system.name).items()} if system else {}
    reached = set()
    for student, own in pages.items():
        try:
            for notebook, page in own.items():
                file, shown_as = (f"{student}/{notebook}.html", ".html")
                if system:
                    if student not in senders:
                        raise NoWayBack(f"their work was not in {system.name.title()}'s download")
                    key = senders[student]
                    file, shown_as = system.feedback_file(key, results.records[f"{system.name}:{key}"], notebook)
                if file.endswith(".ipynb"):
                    page = _as_notebook(page)
                if not shown_as.lower().endswith(Path(file).suffix):
                    remarks["arrives under their own file's name, so tell them to rename it to .html"].add(student)
                files[file] = page
                reached.add(student)
        except NoWayBack as reason:
            remarks[f"left out, since {reason}"].add(student)
    remarks["not graded, so their page says why"] = reached - set(results.marks)
    remarks["left out, since they have no page yet; run `grade`"] = {who for who in pages if not pages[who]}
    if not files:
        raise CourseError("\n".join([f"There is no feedback on {results.lesson} to hand back.", *listed(remarks)]))

    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.comment = _LABEL
        for file, page in files.items():
            archive.writestr(file, page.encode(errors="replace"))
    upload = "It has a folder for each student, as no download from Canvas or Moodle is on record."
    upload = f"Upload it with {system.feedback_upload}." if system else upload
    heading = f"{results.lesson}: feedback for {len(reached)} of the {len(pages)} who handed in. {upload}"
    return content.getvalue(), [heading, *listed(remarks)]


def _as_notebook(page: str) -> str:
    # Without a kernel's name, JupyterLab covers the page with a question.
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return nbformat.writes(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(for_jupyter(page))], metadata=kernel)
    )


def _pages(results: Results, gradebook: Gradebook, coursedir: CourseDirectory) -> dict[str, dict[str, str]]:
    """By student and notebook. They are made anew, as marks or an extension may have come since `grade`."""
    assignment = Assignment.load(results.lesson, coursedir, gradebook)
    ledger, hide_tests = Ledger(gradebook, assignment, coursedir), HideTests(parent=coursedir)
    pages: dict[str, dict[str, str]] = {student: {} for student in assignment.students()}
    for student, own in pages.items():
        if student not in results.marks or not (row := ledger.find(student)):
            why = assignment.folder(coursedir.feedback_directory, student) / f"{assignment.masters[0].name}.html"
            own |= {why.stem: why.read_text("utf-8")} if why.exists() else {}
            continue
        ledger.settle_lateness(row)
        for part in row.notebooks:
            if (graded := assignment.folder(coursedir.autograded_directory, student) / f"{part.name}.ipynb").exists():
                try:
                    notebook = nbformat.v4.reads(graded.read_text("utf-8"))
                except ValueError:
                    raise CourseError(f"{graded} is damaged. Run `scaling-course grade {results.lesson}`.") from None
                own[part.name] = feedback_page(hide_tests(notebook, {})[0], part)
    gradebook.db.rollback()
    return pages
