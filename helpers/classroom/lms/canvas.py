"""Canvas: its download of submissions, its gradebook, and its re-upload."""

import re
from collections.abc import Iterator

from helpers.classroom.lms.columns import Column, ColumnForEachLesson
from helpers.classroom.lms.filling import (
    EXCUSED,
    NOT_ASSIGNED,
    StudentRow,
    pair_by_ids,
    pair_by_other_ids,
)
from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.records import Record
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with, identifier, points, tidy
from helpers.classroom.lms.system import (
    FeedbackRefused,
    KnownNames,
    Named,
    Sender,
    SystemWithFeedback,
    Upload,
)

_NOT_AN_ASSIGNMENT = re.compile(
    r"|student|lastname|firstname|id|sis user id|sis login id|integration id|root account|section|"
    r".*(current|final|override) (score|points|grade).*"
)
_LATE = "Canvas marks it LATE. The download gives no time, so no penalty comes of that."


class Canvas(ColumnForEachLesson, SystemWithFeedback):
    name = "canvas"
    ids_in_gradebook = ids_in_folder_names = has_attachments = True
    exemptions = (("ex", EXCUSED), ("excused", EXCUSED), ("n/a", NOT_ASSIGNED))
    feedback_upload = "Canvas's Re-Upload Submissions"
    sheet_looks = 'a Canvas gradebook, which has the columns "Student" and "ID"'
    # A name is in any script, whose vowel signs `\w` would miss. Only anonymous work has none.
    # Ids never start with 0, which tells them from the number in "<student>_2026_03_distances".
    pattern = re.compile(
        r"(?:(?!LATE_|(?:late_)?anon_[A-Za-z0-9]{5}_)(?P<name>[-0-9A-Z_a-z\x80-\U0010ffff]*?)_)?"
        r"(?P<late>(?:LATE|late)_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
        r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<page>text|link)\.html)"
    )

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload]:
        for entry, match in files:
            name = match["name"] or ""
            yield Upload(
                entry,
                Sender(self, match["id"], name),
                entry.name_or(match["file"] or f"{match['page']}.html"),
                attachment=int(match["attachment"] or 0),
                late=bool(match["late"]),
                warning=_LATE if match["late"] else "",
                former_key=f"canvas:{name}" if f"student_{name}" in known.students else "",
            )

    def feedback_file(self, lms_id: str, record: Record, notebook: str) -> tuple[str, str]:
        """Canvas reads the first two numbers as the user and the file that gets the feedback."""
        if "attachment" not in record:
            advice = "give the download to `grade --from` again"
            raise FeedbackRefused(f"version 1.0 did not keep Canvas's file ids; {advice}")
        attachment, shown_as = record["attachment"]
        if not attachment:
            reason = "Canvas takes feedback only on a file"
            raise FeedbackRefused(f"they handed in text or a link, and {reason}")
        name = "".join(words_of(record.get("name", "")))
        start = "student_" if name in ("", "anon") else f"{name}_"
        start = "" if lms_id.startswith("anon_") else start
        kind = ".ipynb" if str(shown_as).lower().endswith(".ipynb") else ".html"
        return f"{start}{lms_id}_{attachment}_{notebook}_feedback{kind}", str(shown_as)

    def find_header(self, rows: list[Row]) -> int | None:
        return first_row_with(rows, {"id"}, {"student", "lastname"})

    def columns(self, sheet: Sheet) -> list[Column]:
        possible = _points_possible(sheet)
        found = []
        for position, text in enumerate(map(tidy, sheet.headings)):
            maximum = cell(possible, position)
            if not _NOT_AN_ASSIGNMENT.fullmatch(text) and "read only" not in maximum:
                found.append(Column(position, re.sub(r" ?\(\d+\)$", "", text), points(maximum)))
        return found

    def add_column(self, sheet: Sheet, title: str, maximum: float) -> int:
        position = sheet.add_column(title)
        if possible := _points_possible(sheet):
            sheet.put(possible, position, maximum)
        return position

    def lines(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        numbered = (student for student in results.students.values() if student.lms_user_id)
        by_id = {identifier(student.lms_user_id): student.id for student in numbered}
        by_id |= results.senders(self.name)
        id_column, name_column = sheet.find("ID"), sheet.find("Student", "LastName")
        first_names, lines = sheet.find("FirstName"), []
        for row in sheet.body:
            lms_id, name = sheet.id_in(row, id_column), cell(row, name_column)
            if (lms_id or name) and tidy(name) != "points possible":
                name = ", ".join(filter(None, [name, cell(row, first_names)]))
                lines.append(StudentRow(row, lms_id, name))
        logins = [sheet.find("SIS Login ID"), sheet.find("SIS User ID")]
        # First, as they may also be in the gradebook from a Canvas download of another lesson.
        pair_by_other_ids(lines, logins, results)
        for line in lines:
            line.student = line.student or by_id.get(line.lms_id)
        # Students from the exchange or a plain folder go by a login or a student number.
        from_canvas = {student for lms_id, student in by_id.items() if lms_id.isdecimal()}
        rest = {student: student for student in results.students.keys() - from_canvas}
        pair_by_ids(lines, [*logins, id_column], rest)
        return lines


def _points_possible(sheet: Sheet) -> Row:
    name_column = sheet.find("Student", "LastName")
    rows = (row for row in sheet.body if tidy(cell(row, name_column)) == "points possible")
    return next(rows, [])
