"""Gradescope: its export of submissions, and its CSV files as a class list."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import dateutil.parser
import yaml

from helpers.classroom.lms.download import DAMAGE, Entry, Notice
from helpers.classroom.lms.filling import StudentRow, pair_by_email_or_name, pair_by_ids
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with
from helpers.classroom.lms.system import KnownNames, Named, Sender, SystemWithSheet, Upload
from helpers.course import CourseError

METADATA = "submission_metadata.yml"
FOLDER = re.compile(r"submission_\d+")
UNNAMED = (
    f"No {METADATA} says whose work this is, so it is graded under its folder's name. "
    "A new export can name it, and so can Gradescope's CSV of grades as --roster."
)
_NO_TIME = "Its time in the export cannot be read, so check its lateness."
# Ruby can end a document between two submissions, without starting another.
_DOCUMENT_MARK = re.compile(rb"^(?:\.\.\.|---)[ \t\r]*$", re.MULTILINE)


class Gradescope(SystemWithSheet):
    name = "gradescope"
    index_page = METADATA
    needs_index_page = gives_own_ids = times_have_zone = True
    pattern = re.compile(rf"{FOLDER.pattern}|{re.escape(METADATA)}")
    sheet_looks = 'a Gradescope roster or file of grades, which has "SID" and "Email"'

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload | Notice]:
        """Each member of a group gets a copy. Of a history, only the active submission is here."""
        index = next((entry for entry, _ in files if entry.parts == (METADATA,)), None)
        if index is None:
            return
        submissions = _read_metadata(index)
        work = [entry for entry, _ in files if len(entry.parts) > 1]
        for entry in work:
            folder = entry.parts[0]
            senders = self._submitters(submissions.get(folder), folder)
            attempted, warning = None, "" if senders else UNNAMED
            try:
                attempted = _time(_field(submissions.get(folder), "created_at"))
            except (ValueError, OverflowError):
                warning = warning or _NO_TIME
            for sender in senders or [Sender(self, folder, folder)]:
                yield Upload(
                    entry,
                    sender,
                    entry.parts[-1],
                    attempted,
                    warning=warning,
                    former_key=f"{self.name}:{folder}",
                    group=folder if senders[1:] else "",
                )
        for folder in sorted(submissions.keys() - {entry.parts[0] for entry in work}):
            if senders := self._submitters(submissions[folder], folder):
                names = " and ".join(sender.name for sender in senders)
                yield Notice(folder, f"{METADATA} lists it for {names}, but it has no files.")

    def _submitters(self, submission: Any, folder: str) -> list[Sender]:
        listed, senders = _field(submission, "submitters"), []
        for submitter in listed if isinstance(listed, list) else ():
            name, sid, email = (_text(_field(submitter, key)) for key in ("name", "sid", "email"))
            # An account is an email address. A name alone could be a namesake's.
            key = email.casefold() or sid or f"{name} in {folder}"
            if login := sid or email or name:
                senders.append(Sender(self, key, name or login, login, email))
        return senders

    def find_header(self, rows: list[Row]) -> int | None:
        return first_row_with(rows, {"sid"}, {"email"})

    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        advice = "Give --into your LMS's file, or leave it out."
        raise sheet.error(f"is Gradescope's, where the autograder sets the scores. {advice}")

    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        sid, email, role = sheet.find("SID"), sheet.find("Email"), sheet.find("Role")
        whole, first, last = map(sheet.find, ("Name", "First Name", "Last Name"))
        whole = sheet.find("Full Name") if whole is None else whole
        number, lateness = sheet.find("Submission ID"), sheet.find("Lateness (H:M:S)")
        senders, lines = results.senders(self.name), []
        for row in sheet.body:
            lms_id = sheet.id_in(row, sid) or cell(row, email)
            if lms_id and cell(row, role).casefold() in ("", "student"):
                name = cell(row, whole) or f"{cell(row, first)} {cell(row, last)}".strip()
                line = StudentRow(row, lms_id, name, senders.get(cell(row, email).casefold()))
                folder = f"submission_{sheet.id_in(row, number)}"
                if not line.student and folder in results.handed_in:
                    line.student = folder
                if re.search("[1-9]", cell(row, lateness)):
                    line.late = f"late by {cell(row, lateness)}, says Gradescope"
                lines.append(line)
        pair_by_ids(lines, [sid, email], {student: student for student in results.students})
        pair_by_email_or_name(lines, set(results.students), results)
        return lines


def _read_metadata(entry: Entry) -> dict[str, Any]:
    """The submissions by folder. All values stay text, so the id 007 keeps its zeros."""
    advice = "Nothing was taken in. Export the submissions again."
    if entry.refusal:
        raise CourseError(f"{entry.path} is refused: {entry.refusal}. Nothing was taken in.")
    try:
        with entry.open() as file:
            found = yaml.load(_DOCUMENT_MARK.sub(b"", file.read()), yaml.CBaseLoader)
    except (yaml.YAMLError, OSError, *DAMAGE) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise CourseError(f"{entry.path} is damaged{place}. {advice}") from error
    if not isinstance(found, dict):
        raise CourseError(f"{entry.path} does not list submissions by their folders. {advice}")
    return {key.removeprefix(":"): submission for key, submission in found.items()}


def _field(record: Any, key: str) -> Any:
    """A value by its key, which Ruby writes as a symbol: ":name"."""
    return record.get(f":{key}", record.get(key)) if isinstance(record, dict) else None


def _text(value: Any) -> str:
    return " ".join(value.split()) if isinstance(value, str) and value not in ("~", "null") else ""


def _time(value: Any) -> datetime | None:
    """A YAML time, which is in UTC unless it has an offset. Rails may wrap it in a record."""
    if not (text := _text(_field(value, "utc") or value)):
        return None
    time = dateutil.parser.isoparse(re.sub(r" (?=Z|[+-]\d)| UTC$", "", text))
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
