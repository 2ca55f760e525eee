"""What intake and export ask of an LMS. A new one is a `System`, listed in `senders.SYSTEMS`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from helpers.classroom.lms.download import Entry, Notice
from helpers.classroom.lms.filling import StudentRow
from helpers.classroom.lms.records import Record
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet

# Files, each with the match of its top folder's name, or of its own if it is in no folder.
Named = list[tuple[Entry, re.Match[str]]]


class KnownNames(NamedTuple):
    """The names that help to read a download: its assignment, all assignments and student ids."""

    assignment: str
    assignments: Collection[str]
    students: Collection[str]


@dataclass(frozen=True)
class Sender:
    """A student as the download knows them."""

    system: "System"
    id: str
    name: str
    login: str = ""
    email: str = ""

    @property
    def key(self) -> str:
        return f"{self.system.name}:{self.id}"


@dataclass(frozen=True)
class Upload:
    """One file, with its sender and the name that they gave it."""

    entry: Entry
    sender: Sender
    name: str
    attempted: datetime | None = None
    attachment: int = 0
    late: bool = False
    warning: str = ""
    # The key under which this sender was misread earlier, whose folder has to keep its name.
    former_key: str = ""
    group: str = ""  # The same for all who get a copy of one submission.

    @property
    def age(self) -> tuple[float, int, int]:
        """A sort key that puts the newest upload last."""
        attempted = self.attempted.timestamp() if self.attempted else 0
        return attempted, self.attachment, self.entry.modified_ns


class System(ABC):
    """A learning management system, as far as its download of submissions goes."""

    name: str  # As in intake/LESSON.json.
    pattern: re.Pattern[str]  # Of the names at the top of a download.
    index_page = ""  # A file that the LMS adds to a download.
    needs_index_page = False  # Whether a download is known only by that file.
    times_have_zone = False
    gives_own_ids = False  # Whether a sender's login and email are ids that other systems know.
    ids_last = True  # Whether a sender has one id in every assignment.
    ids_in_gradebook = False  # Whether that id is nbgrader's `lms_user_id`.
    ids_in_folder_names = False
    has_attachments = False  # Whether each file has an id, which feedback has to name.

    @abstractmethod
    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload | Notice]:
        """Say whose each file is."""


class SystemWithSheet(System):
    """A system with a CSV file of grades that can be filled in."""

    sheet_looks: str  # For the message about a file that is no system's.

    @abstractmethod
    def find_header(self, rows: list[Row]) -> int | None:
        """The row of headings, if this is a sheet of this system."""

    @abstractmethod
    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        """Write the scores into `sheet`. Returns what to tell the instructor."""

    @abstractmethod
    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        """The students' rows, paired with the gradebook's students where possible."""

    def doubts(self, sheet: Sheet) -> list[str]:
        """What the sheet should tell of the whole class, and does not."""
        return []


class FeedbackRefused(Exception):
    """Why the LMS would not take a student's feedback."""


class SystemWithFeedback(System):
    """A system that takes a zip of feedback."""

    feedback_upload: str  # Where the LMS takes a zip of feedback.

    @abstractmethod
    def feedback_file(self, lms_id: str, record: Record, notebook: str) -> tuple[str, str]:
        """The name in the zip, and the name under which the student gets the file."""
