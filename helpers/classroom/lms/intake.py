"""Take a bulk download from an LMS, or a plain folder, into submitted/."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.download import MAX_ZIP_BYTES, Problem, open_download
from helpers.classroom.lms.roster import enrol
from helpers.classroom.lms.senders import recognise
from helpers.classroom.lms.store import store
from helpers.classroom.lms.system import Upload
from helpers.classroom.lms.unpack import Unpacker
from helpers.classroom.submissions.files import MAX_FILE_BYTES, MEGABYTE
from helpers.course import CourseError

__all__ = ["MAX_FILE_BYTES", "MAX_ZIP_BYTES", "Intake", "Problem", "collect"]


@dataclass(frozen=True)
class Intake:
    students: list[str]
    problems: list[Problem]


def collect(download: Path, coursedir: CourseDirectory, lesson: str) -> Intake:
    """Copy each student's files to submitted/<student>/<lesson>/ and add the students to the gradebook."""
    if Path(coursedir.root).resolve().is_relative_to(download.resolve()):
        raise CourseError(f"{download} holds the course itself. Give the zip or the folder of submissions.")
    with open_download(download) as entries, Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        if not entries:
            raise CourseError(f"There are no files in {download}.")
        due_dates = {assignment.name: assignment.duedate for assignment in gradebook.assignments}
        enrolled = {student.id for student in gradebook.students}
        uploads, problems = recognise(entries, lesson, students=enrolled, lessons=due_dates)
        ids = enrol(uploads, gradebook, coursedir, lesson)

        by_student = defaultdict(list)
        for upload in uploads:
            by_student[ids[upload.sender]].append(upload)
        unpacked_size = 0
        for student, own in sorted(by_student.items()):
            if unpacked_size > MAX_ZIP_BYTES:
                cause = f"Refused: the download unpacks to more than {MAX_ZIP_BYTES // MEGABYTE:,} MB."
                problems.append(Problem(own[0].entry.path, cause, student))
                continue
            folder = Path(coursedir.format_path(coursedir.submitted_directory, student, lesson))
            # On the course's own disk, so that a file reaches submitted/ whole or not at all.
            with TemporaryDirectory(dir=Path(coursedir.root, "intake")) as scratch:
                unpacker = Unpacker(student, Path(scratch))
                unpacker.take(own)
                remarks = [*store(unpacker.files, folder), *_doubts(own, due_dates.get(lesson))]
            unpacked_size += unpacker.size
            problems += unpacker.problems + [Problem(file, cause, student) for file, cause in remarks]
    return Intake(sorted(by_student), problems)


def _doubts(uploads: list[Upload], due: datetime | None) -> Iterator[tuple[str, str]]:
    """What the names in the download leave open, once for each student."""
    yield from {upload.doubt: (upload.name, upload.doubt) for upload in uploads if upload.doubt}.values()
    if due and (attempts := [(upload.attempted, upload.name) for upload in uploads if upload.attempted]):
        attempted, name = max(attempts)
        if timedelta(0) < attempted - due.replace(tzinfo=UTC) < timedelta(days=1):
            yield name, f"Late if the download's time, {attempted:%Y-%m-%d %H:%M}, is in {attempted:%Z}."
