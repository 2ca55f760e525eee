"""Moodle: its download of submissions, an assignment's grading worksheet, and feedback."""

import re
from collections.abc import Iterator

from helpers.classroom.lms.filling import (
    StudentRow,
    check_maximum,
    pair_by_email_or_name,
    write_scores,
)
from helpers.classroom.lms.names import safe_id, words_of
from helpers.classroom.lms.records import Record
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with, points, tidy
from helpers.classroom.lms.system import (
    FeedbackRefused,
    KnownNames,
    Named,
    Sender,
    SystemWithFeedback,
    SystemWithSheet,
    Upload,
)

# "Participant 12", in any language.
_PARTICIPANT = re.compile(r"[^\d,;\t|]*[^\W\d][^\d,;\t|]*(\d+)")
_NO = re.compile(
    "no|non|nein|não|nee|nej|nei|nie|ne|nem|nu|ei|hayır|tidak|không|нет|ні|не|όχι|لا|לא|否|いいえ|아니[오요]"
)
_NOT_IN_FILE_NAMES = re.compile(r"""[&<>"`|':\\/]""")


class Moodle(SystemWithSheet, SystemWithFeedback):
    name = "moodle"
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
        """The row with "Identifier", or in another language the one above the participants."""
        if (header := first_row_with(rows, {"identifier"})) is not None:
            return header
        full = [position for position, row in enumerate(rows) if sum(map(bool, row)) >= 4]
        has_participants = all(_PARTICIPANT.fullmatch(cell(rows[n], 0)) for n in full[1:])
        return full[0] if full[1:] and has_participants else None

    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        worksheet = _Worksheet(sheet, _grade_column(sheet, heading))
        results, column, cap = worksheet.lesson_among(lessons), worksheet.grade, worksheet.maximum
        title = sheet.headings[column]
        factor, report = check_maximum(results, title, cap, bool(heading), scale)
        return report + write_scores(sheet, column, worksheet.paired(results), results, factor, cap)

    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        worksheet = _Worksheet(sheet, sheet.find("Grade") or len(sheet.headings))
        return worksheet.paired(worksheet.lesson_among([results]))

    def feedback_file(self, lms_id: str, record: Record, notebook: str) -> tuple[str, str]:
        """Moodle splits the name at "_", and reads the second part as the participant or group."""
        if not lms_id.isdecimal():
            raise FeedbackRefused("Moodle's default group has no id")
        name, shown_as = safe_id(record["student"]).replace("_", " "), f"{notebook}_feedback.html"
        return f"{name}_{lms_id}_assignsubmission_file_{shown_as}", shown_as


class _Worksheet:
    """A grading worksheet. Columns are found by English heading, or else by Moodle's order."""

    def __init__(self, sheet: Sheet, grade: int) -> None:
        self.sheet, self.grade = sheet, grade
        self.identifier, after = sheet.find("Identifier") or 0, self.grade + 1
        self.has_groups = sheet.find("Group") is not None

        def place(heading: str, *elsewhere: int) -> list[int | None]:
            return [*elsewhere] if sheet.find("Identifier") is None else [sheet.find(heading)]

        (name,), (maximum,) = place("Full name", 1), place("Maximum Grade", after)
        self.group_columns = place("Group", *range(2, self.grade))
        changeable = place("Grade can be changed", after + 1, after + 2)
        self.lines: list[StudentRow] = []
        for row in sheet.body:
            if match := _PARTICIPANT.fullmatch(cell(row, self.identifier)):
                locked = any(_NO.fullmatch(tidy(cell(row, column))) for column in changeable)
                self.lines.append(StudentRow(row, match[1], cell(row, name), locked=locked))
        if not self.lines:
            fault = 'No identifier is like "Participant 12".'
            raise sheet.error(f"is not as Moodle wrote it. {fault} Download it again.")
        self.maximum = points(cell(self.lines[0].row, maximum))

    def paired(self, results: ClassResults) -> list[StudentRow]:
        for line, student in zip(self.lines, self.senders_in(results), strict=True):
            line.student = student
        others = set(results.students) - set(results.senders(Moodle.name).values())
        pair_by_email_or_name(self.lines, others, results)
        return self.lines

    def senders_in(self, results: ClassResults) -> list[str | None]:
        """For each line, who handed in its work: the participant's group, or the participant."""
        senders = results.senders(Moodle.name)
        by_id = [senders.get(line.lms_id) for line in self.lines]
        matched = (line for line in self.lines if senders.get(line.lms_id))
        pairs = [(line, senders[line.lms_id]) for line in matched]
        same_name = any(tidy(line.name) == tidy(results.name_of(who)) for line, who in pairs)
        if same_name and not self.has_groups:
            return by_id
        names = [_as_in_download(results.name_of(student)) for student in senders.values()]
        named = zip(names, senders.values(), strict=True)
        groups = {name: student for name, student in named if names.count(name) == 1}
        for column in self.group_columns:
            in_column = [_as_in_download(cell(line.row, column)) for line in self.lines]
            if not set(names).isdisjoint(in_column):
                return [groups.get(name) for name in in_column]
        # A group's id can equal a participant's, so ids count only if some name bears them out.
        agree = any(self._may_be(line, f"{results.name_of(who)} {who}") for line, who in pairs)
        return by_id if agree else [None] * len(by_id)

    def _may_be(self, line: StudentRow, name: str) -> bool:
        """Whether the row could be that of the student with this name."""
        is_decoded = line.name.isascii() or self.sheet.encoding.startswith("utf")
        is_legible = words_of(line.name) and is_decoded
        # Under blind marking, the download calls everyone "Participant".
        shared = {*words_of(f"{line.name} {cell(line.row, self.identifier)}")} & {*words_of(name)}
        return bool(shared) or not (is_legible or self.has_groups)

    def lesson_among(self, lessons: list[ClassResults]) -> ClassResults:
        """The assignment that this worksheet is for, as its participant ids tell."""
        known = [results for results in lessons if any(self.senders_in(results))]
        possible = known or [results for results in lessons if not results.senders(Moodle.name)]
        if len(possible) == 1 and (known or len(lessons) == 1):
            return possible[0]
        names = ", ".join(results.lesson for results in possible or lessons)
        if possible:
            raise self.sheet.error(f"is for one assignment. Say which with --lesson: {names}.")
        raise self.sheet.error(
            "is the worksheet of another assignment: "
            f"none of its participants or groups handed in {names}. "
            "Download the worksheet from the assignment that the submissions came from."
        )


def _as_in_download(group: str) -> str:
    """A group's name as Moodle writes it in a file name."""
    return tidy(_NOT_IN_FILE_NAMES.sub("", group).replace("_", " "))


def _grade_column(sheet: Sheet, heading: str | None) -> int:
    """The column to fill. Raises if Moodle would not take points from this worksheet."""
    if sheet.find("Identifier") is not None and sheet.find("Last modified (grade)") is None:
        reason = "without which Moodle refuses it"
        raise sheet.error(f'has no column "Last modified (grade)", {reason}. Download it again.')
    column = sheet.find(heading or "Grade")
    if column is None:
        choices = ", ".join(f'"{text}"' for text in sheet.headings if text)
        advice = f"Name the one for grades with --column: {choices}."
        raise sheet.error(f'has no column "{heading or "Grade"}". {advice}')
    if sheet.find("Scale") is not None:
        advice = "Set it to points in Moodle."
        raise sheet.error(f"is for an assignment that is graded on a scale. {advice}")
    texts = filter(None, (cell(row, column) for row in sheet.body))
    if column != sheet.find("Grade") and None in map(points, texts):
        advice = "Give --column the heading for grades."
        raise sheet.error(f'holds text, not grades, in "{heading}". {advice}')
    return column
