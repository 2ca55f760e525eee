"""Take a bulk download from an LMS, or a plain folder, into submitted/."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.classroom.folder import AssignmentFolders, open_gradebook
from helpers.classroom.lms.download import MAX_ZIP_BYTES, Notice, open_download
from helpers.classroom.lms.roster import enrol
from helpers.classroom.lms.senders import recognise
from helpers.classroom.lms.store import store, time_in
from helpers.classroom.lms.system import KnownNames, Upload
from helpers.classroom.lms.unpack import Unpacker
from helpers.classroom.submissions.dates import dates_in, record_dates
from helpers.classroom.submissions.files import MEGABYTE, TIMESTAMP
from helpers.course import CourseError


@dataclass(frozen=True)
class Intake:
    students: list[str]
    notices: list[Notice]


def collect(download: Path, folders: AssignmentFolders) -> Intake:
    """Copy each student's files to submitted/, and add the students to the gradebook."""
    root = Path(folders.coursedir.root)
    if root.resolve().is_relative_to(download.resolve()):
        advice = "Give the zip or the folder of submissions."
        raise CourseError(f"{download} holds the course itself. {advice}")
    with open_download(download) as entries, open_gradebook(folders.coursedir) as gradebook:
        if not entries:
            raise CourseError(f"There are no files in {download}.")
        due_dates = {assignment.name: assignment.duedate for assignment in gradebook.assignments}
        known = KnownNames(folders.name, due_dates, {student.id for student in gradebook.students})
        uploads, notices = recognise(entries, known)
        ids = enrol(uploads, gradebook, folders)

        by_student = defaultdict(list)
        for upload in uploads:
            by_student[ids[upload.sender]].append(upload)
        unpacked_size = 0
        for student, own in sorted(by_student.items()):
            if unpacked_size > MAX_ZIP_BYTES:
                limit = f"{MAX_ZIP_BYTES // MEGABYTE:,} MB"
                cause = f"Refused: the download unpacks to more than {limit}."
                notices.append(Notice(own[0].entry.path, cause, student))
                continue
            # On the course's own disk, so that a file reaches submitted/ whole or not at all.
            with TemporaryDirectory(dir=root / "intake") as scratch:
                unpacker = Unpacker(student, Path(scratch))
                unpacker.take(own)
                before = dates_in(folders.submitted(student))
                remarks = [*store(unpacker.files, folders.submitted(student))]
            record_dates(folders.dates(student), before, dates_in(folders.submitted(student)))
            remarks += _warnings(own, due_dates.get(folders.name), folders.submitted(student))
            unpacked_size += unpacker.size
            notices += unpacker.notices + [Notice(file, cause, student) for file, cause in remarks]
    return Intake(sorted(by_student), notices)


def _warnings(
    uploads: list[Upload], due: datetime | None, folder: Path
) -> Iterator[tuple[str, str]]:
    """A file and a warning for each thing that the names of a student's uploads leave open."""
    files = {upload.warning: upload.name for upload in uploads if upload.warning}
    yield from ((file, warning) for warning, file in files.items())
    attempts = [(upload.attempted, upload.name) for upload in uploads if upload.attempted]
    if not attempts:
        return
    time, name = max(attempts)
    if not uploads[0].sender.system.times_have_zone:
        if due and timedelta(0) < time - due.replace(tzinfo=UTC) < timedelta(days=1):
            yield name, f"Late if the download's time, {time:%Y-%m-%d %H:%M}, is in {time:%Z}."
    elif time < (time_in(folder / TIMESTAMP) or time):
        # On Gradescope, a student can make an earlier submission the active one again.
        advice = "To go back to it, delete the student's folder for it in submitted/ and repeat."
        yield name, f"Older than the work taken in before, which is still the one graded. {advice}"
