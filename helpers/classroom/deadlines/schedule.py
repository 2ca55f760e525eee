"""deadlines/NAME.json: an assignment's extensions, and the zone of its due date.

The due date itself is the gradebook's, so formgrader can change it too. But the gradebook keeps
no zone, and keeps an extension only as a length of time, on work that has been graded.
"""

from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import msgspec
from nbgrader.api import SubmittedAssignment

from helpers.classroom.deadlines.times import Moment
from helpers.classroom.folder import AssignmentFolders
from helpers.course import CourseError
from helpers.whole_files import write_whole


class Extension(msgspec.Struct):
    """One student's own due date. `student` is their id, once `typed` has fitted somebody."""

    typed: str
    until: Moment
    student: str | None = None


class Deadlines(msgspec.Struct):
    """What `due` and `extend` were given for one assignment."""

    due: Moment | None = None
    extensions: list[Extension] = []

    @classmethod
    def read(cls, folders: AssignmentFolders) -> "Deadlines":
        try:
            return msgspec.json.decode(_path(folders).read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except msgspec.DecodeError as error:
            advice = "Restore it, or delete it and give `due` and `extend` again."
            raise CourseError(f"{_path(folders)} is damaged. {advice}") from error

    def write(self, folders: AssignmentFolders) -> None:
        _path(folders).parent.mkdir(exist_ok=True)
        write_whole(_path(folders), msgspec.json.format(msgspec.json.encode(self)))

    @property
    def zone(self) -> tzinfo | None:
        return self.due.tzinfo if self.due else None

    def as_moment(self, utc: datetime) -> Moment:
        """A time from the gradebook, in the zone that was given to `due`, or else in UTC."""
        return self.due.in_same_zone(utc) if self.due else Moment(utc.replace(tzinfo=UTC))

    def until(self, student: str) -> Moment | None:
        """When the student's extension ends, if they have one."""
        own = [each.until for each in self.extensions if each.student == student]
        return own[-1] if own else None

    def extension(self, row: SubmittedAssignment) -> timedelta | None:
        """How long after the due date this work may come. One from nbgrader counts too."""
        if not (until := self.until(row.student_id)):
            return row.extension
        due = row.assignment.duedate
        return until.utc - due if due and until.utc > due else None

    def seconds_late(self, row: SubmittedAssignment) -> float:
        if not (row.timestamp and row.assignment.duedate):
            return 0
        due = row.assignment.duedate + (self.extension(row) or timedelta())
        return max(0, (row.timestamp - due).total_seconds())


def _path(folders: AssignmentFolders) -> Path:
    return Path(folders.coursedir.root, "deadlines", f"{folders.name}.json")
