"""Stop a download that was given by mistake, before it is mixed with the class's work."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.classroom.folder import step_holding
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.handback import is_feedback_zip
from helpers.classroom.lms.download import DAMAGE, is_notebook, open_download
from helpers.classroom.submissions.cells import NotGraded
from helpers.classroom.submissions.files import MAX_FILE_BYTES
from helpers.classroom.submissions.master import Similarity
from helpers.classroom.submissions.notebook_file import read_submitted
from helpers.course import CourseError

# Fewer could be students who picked the wrong file, and they are told so in their feedback.
FEWEST_ALIKE = 3
OWN_FOLDERS = ("source", "release", "solution", "autograded", "feedback")


def require_work_for(assignment: Assignment, download: Path) -> None:
    """Raise if the download is our own feedback, the course's files, or another assignment's."""
    if download.is_file() and is_feedback_zip(download):
        advice = "Give the download of submissions."
        raise CourseError(f"{download} is the feedback that `export` wrote. {advice}")
    if step := step_holding(assignment.coursedir, download, *OWN_FOLDERS):
        advice = "Give the zip or the folder of submissions."
        raise CourseError(f"{step}/ holds the course's own files. {advice}")
    others = Counter[str]()
    for origin in _origins(assignment, download):
        if origin == assignment.name:
            return
        others[origin] += 1
    for other, count in others.most_common(1):
        if count >= FEWEST_ALIKE:
            raise CourseError(
                f"{download} holds {count} notebooks of {other}, and none of {assignment.name}. "
                "Nothing was taken in. Give another download, or grade this one where it belongs."
            )


def _origins(assignment: Assignment, download: Path) -> Iterator[str]:
    """The assignment that each readable notebook in the download is a copy of."""
    masters = assignment.masters, assignment.other_masters
    with open_download(download) as entries, TemporaryDirectory() as scratch:
        copy = Path(scratch, "notebook")
        for entry in (entry for entry in entries if is_notebook(entry.path) and not entry.refusal):
            with suppress(NotGraded, OSError, *DAMAGE), entry.open() as file:
                copy.write_bytes(file.read(MAX_FILE_BYTES))
                cells = read_submitted(copy).cells
                if master := Similarity(cells).recognise(entry.path, *masters):
                    is_foreign = master.has_other_salt(cells)
                    yield "another course folder" if is_foreign else master.assignment
