"""Moodle: its download of submissions, an assignment's grading worksheet, and feedback."""

import re
from collections.abc import Iterator
from shlex import quote

from helpers.classroom.lms.filling import StudentRow, check_maximum, write_scores
from helpers.classroom.lms.moodle_comments import with_item_lines
from helpers.classroom.lms.moodle_standing import IN_ENGLISH, add_if_outdated
from helpers.classroom.lms.moodle_worksheet import MOODLE, PARTICIPANT, Worksheet, grade_column
from helpers.classroom.lms.names import safe_id
from helpers.classroom.lms.records import Record
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with
from helpers.classroom.lms.stale import require_same_penalties
from helpers.classroom.lms.system import (
    FeedbackRefused,
    KnownNames,
    Named,
    Sender,
    SystemWithFeedback,
    SystemWithSheet,
    Upload,
)

_NO_STATUS = f"Its statuses cannot be read, so work may be late or a draft. {IN_ENGLISH}"
_NO_COMMENTS = "For a line on each item, turn on the assignment's Feedback comments in Moodle."


class Moodle(SystemWithSheet, SystemWithFeedback):
    name = MOODLE
    ids_last = False
    feedback_upload = "Moodle's Upload multiple feedback files in a zip"
    sheet_looks = 'a Moodle grading worksheet, which has "Identifier" and "Grade"'
    # The id is a participant's or a group's, and nothing says which. The default group has none.
    pattern = re.compile(
        r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
    )

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload]:
        for entry, match in files:
            sender = Sender(self, match["id"] or safe_id(match["name"]), match["name"].strip())
            yield Upload(entry, sender, entry.name_or(match["file"] or entry.parts[0]))

    def find_header(self, rows: list[Row]) -> int | None:
        """The row with "Identifier", or in another language the one that is no participant's."""
        if (header := first_row_with(rows, {"identifier"})) is not None:
            return header
        full = [position for position, row in enumerate(rows) if sum(map(bool, row)) >= 4]
        others = [n for n in full if not PARTICIPANT.fullmatch(cell(rows[n], 0))]
        return others[0] if full[1:] and len(others) == 1 else None

    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        worksheet = Worksheet(sheet, grade_column(sheet, heading))
        results, column, cap = worksheet.lesson_among(lessons), worksheet.grade, worksheet.maximum
        title = sheet.headings[column]
        factor, report = check_maximum(results, title, cap, bool(heading), scale)
        lines = worksheet.paired(results)
        require_same_penalties(results, lines, f" --roster {quote(str(sheet.path))}")
        report += write_scores(sheet, column, lines, results, factor, cap)
        report += [f"{sheet.path}: {doubt}" for doubt in self.doubts(sheet)]
        if (comments := worksheet.comments) is None:
            return [*report, _NO_COMMENTS]
        for line in lines:
            if line.student and line.student in results.totals and not line.locked:
                line.row += [""] * (comments + 1 - len(line.row))
                line.row[comments] = with_item_lines(line.row[comments], line.student, results)
        return report

    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        worksheet = _as_class_list(sheet)
        lines = worksheet.paired(worksheet.lesson_among([results]))
        for line in lines:
            add_if_outdated(line, sheet.path, results)
        return lines

    def doubts(self, sheet: Sheet) -> list[str]:
        return [_NO_STATUS] if _as_class_list(sheet).status is None else []

    def feedback_file(self, lms_id: str, record: Record, notebook: str) -> tuple[str, str]:
        """Moodle splits the name at "_", and reads the second part as the participant or group."""
        if not lms_id.isdecimal():
            raise FeedbackRefused("Moodle's default group has no id")
        name, shown_as = safe_id(record["student"]).replace("_", " "), f"{notebook}_feedback.html"
        return f"{name}_{lms_id}_assignsubmission_file_{shown_as}", shown_as


def _as_class_list(sheet: Sheet) -> Worksheet:
    return Worksheet(sheet, sheet.find("Grade") or len(sheet.headings))
