"""Stop a download that was given by mistake, before it is mixed with the class's work."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.handback import is_feedback_zip
from helpers.classroom.lms.download import DAMAGE, is_notebook, open_download
from helpers.classroom.submissions.cells import NotGraded
from helpers.classroom.submissions.files import MAX_FILE_BYTES
from helpers.classroom.submissions.master import Likeness, Master
from helpers.classroom.submissions.notebook_file import read_submitted
from helpers.course import CourseError

# Fewer could be students who picked the wrong file, and they are told so in their feedback.
FEWEST_ALIKE = 3


def require_work_for(assignment: Assignment, download: Path) -> None:
    if download.is_file() and is_feedback_zip(download):
        raise CourseError(f"{download} is the feedback that `export` wrote. Give the download of submissions.")
    others = Counter[str]()
    for master in _recognised(assignment, download):
        if master.assignment == assignment.name:
            return
        others[master.assignment] += 1
    for other, count in others.most_common(1):
        if count >= FEWEST_ALIKE:
            raise CourseError(
                f"{download} holds {count} notebooks of {other}, and none of {assignment.name}. Nothing was taken in. "
                f"Give another download, or run `scaling-course grade {other}` on this one."
            )


def _recognised(assignment: Assignment, download: Path) -> Iterator[Master]:
    with open_download(download) as entries, TemporaryDirectory() as scratch:
        copy = Path(scratch, "notebook")
        for entry in (entry for entry in entries if is_notebook(entry.path) and not entry.refusal):
            with suppress(NotGraded, OSError, *DAMAGE), entry.open() as file:
                copy.write_bytes(file.read(MAX_FILE_BYTES))
                likeness = Likeness(read_submitted(copy).cells)
                if master := likeness.recognise(entry.path, assignment.masters, assignment.other_masters):
                    yield master
