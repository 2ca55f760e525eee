"""Moodle: its download of submissions, the grading worksheet of one assignment, and its upload of feedback."""

import re
from collections.abc import Collection, Iterator

from helpers.classroom.lms.filling import Line, check_maximum, pair_by_email_or_name, write_scores
from helpers.classroom.lms.names import safe_id, words_of
from helpers.classroom.lms.records import Record
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.sheet import Row, Sheet, cell, first_row_with, points, tidy
from helpers.classroom.lms.system import Named, NoWayBack, Sender, SystemWithFeedback, SystemWithSheet, Upload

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
    # The id is a participant's or a group's, and nothing here says which. The default group has none.
    pattern = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")

    def uploads(self, files: Named, lesson: str, students: Collection[str]) -> Iterator[Upload]:
        for entry, match in files:
            sender = Sender(self, match["id"] or safe_id(match["name"]), match["name"].strip())
            yield Upload(entry, sender, entry.name_or(match["file"] or entry.parts[0]))

    def find_header(self, rows: list[Row]) -> int | None:
        """The row with "Identifier", or in another language the one that only participants follow."""
        if (header := first_row_with(rows, {"identifier"})) is not None:
            return header
        full = [position for position, row in enumerate(rows) if sum(map(bool, row)) >= 4]
        return full[0] if full[1:] and all(_PARTICIPANT.fullmatch(cell(rows[n], 0)) for n in full[1:]) else None

    def fill(self, sheet: Sheet, lessons: list[Results], heading: str | None, *, scale: bool = False) -> list[str]:
        worksheet = _Worksheet(sheet, _grade_column(sheet, heading))
        results, column, maximum = worksheet.lesson_among(lessons), worksheet.grade, worksheet.maximum
        factor, report = check_maximum(results, sheet.headings[column], maximum, chosen=bool(heading), scale=scale)
        return report + write_scores(sheet, column, worksheet.paired(results), results, factor, cap=maximum)

    def enrolled(self, sheet: Sheet, results: Results) -> list[Line]:
        worksheet = _Worksheet(sheet, sheet.find("Grade") or len(sheet.headings))
        return worksheet.paired(worksheet.lesson_among([results]))

    def feedback_file(self, lms_id: str, record: Record, notebook: str) -> tuple[str, str]:
        """Moodle splits the name at "_", and takes the second part for the participant or the group."""
        if not lms_id.isdecimal():
            raise NoWayBack("Moodle's default group has no id")
        name, shown_as = safe_id(record["student"]).replace("_", " "), f"{notebook}_feedback.html"
        return f"{name}_{lms_id}_assignsubmission_file_{shown_as}", shown_as


class _Worksheet:
    """Columns are found by their English headings, and in another language by Moodle's order."""

    def __init__(self, sheet: Sheet, grade: int) -> None:
        self.sheet, self.grade = sheet, grade
        self.identifier, after = sheet.find("Identifier") or 0, self.grade + 1
        self.has_groups = sheet.find("Group") is not None

        def place(heading: str, *elsewhere: int) -> list[int | None]:
            return [*elsewhere] if sheet.find("Identifier") is None else [sheet.find(heading)]

        (name,), (maximum,) = place("Full name", 1), place("Maximum Grade", after)
        self.group_columns = place("Group", *range(2, self.grade))
        changeable = place("Grade can be changed", after + 1, after + 2)
        self.lines = [
            Line(row, match[1], cell(row, name), locked=any(_NO.fullmatch(tidy(cell(row, c))) for c in changeable))
            for row in sheet.body
            if (match := _PARTICIPANT.fullmatch(cell(row, self.identifier)))
        ]
        if not self.lines:
            raise sheet.error('is not as Moodle wrote it. No identifier is like "Participant 12". Download it again.')
        self.maximum = points(cell(self.lines[0].row, maximum))

    def paired(self, results: Results) -> list[Line]:
        for line, student in zip(self.lines, self.senders_in(results), strict=True):
            line.student = student
        pair_by_email_or_name(self.lines, set(results.students) - set(results.senders(Moodle.name).values()), results)
        return self.lines

    def senders_in(self, results: Results) -> list[str | None]:
        """For each line, who handed in its work: the participant's group, or the participant."""
        senders = results.senders(Moodle.name)
        by_id = [senders.get(line.lms_id) for line in self.lines]
        pairs = [(line, results.name_of(each), each) for line, each in zip(self.lines, by_id, strict=True) if each]
        if not self.has_groups and any(tidy(line.name) == tidy(name) for line, name, _ in pairs):
            return by_id
        names = [_as_in_download(results.name_of(student)) for student in senders.values()]
        groups = {name: each for name, each in zip(names, senders.values(), strict=True) if names.count(name) == 1}
        for column in self.group_columns:
            in_column = [_as_in_download(cell(line.row, column)) for line in self.lines]
            if not set(names).isdisjoint(in_column):
                return [groups.get(name) for name in in_column]
        # A group's id can equal a participant's, so ids count only if some name bears them out.
        agree = any(self._may_be(line, f"{name} {student}") for line, name, student in pairs)
        return by_id if agree else [None] * len(by_id)

    def _may_be(self, line: Line, name: str) -> bool:
        is_legible = words_of(line.name) and (line.name.isascii() or self.sheet.encoding.startswith("utf"))
        # Under blind marking, the download calls everyone "Participant".
        shared = set(words_of(f"{line.name} {cell(line.row, self.identifier)}")) & set(words_of(name))
        return bool(shared) or not (is_legible or self.has_groups)

    def lesson_among(self, lessons: list[Results]) -> Results:
        """Participant ids belong to one assignment, so they tell which lesson a worksheet is for."""
        known = [results for results in lessons if any(self.senders_in(results))]
        possible = known or [results for results in lessons if not results.senders(Moodle.name)]
        if len(possible) == 1 and (known or len(lessons) == 1):
            return possible[0]
        names = ", ".join(results.lesson for results in possible or lessons)
        if possible:
            raise self.sheet.error(f"is for one assignment. Say which with --lesson: {names}.")
        raise self.sheet.error(
            f"is the worksheet of another assignment: none of its participants or groups handed in {names}. "
            "Download the worksheet from the assignment that the submissions came from."
        )


def _as_in_download(group: str) -> str:
    return tidy(_NOT_IN_FILE_NAMES.sub("", group).replace("_", " "))


def _grade_column(sheet: Sheet, heading: str | None) -> int:
    if sheet.find("Identifier") is not None and sheet.find("Last modified (grade)") is None:
        raise sheet.error('has no column "Last modified (grade)", without which Moodle refuses it. Download it again.')
    column = sheet.find(heading or "Grade")
    if column is None:
        choices = ", ".join(f'"{text}"' for text in sheet.headings if text)
        raise sheet.error(f'has no column "{heading or "Grade"}". Name the one for grades with --column: {choices}.')
    if sheet.find("Scale") is not None:
        raise sheet.error("is for an assignment that is graded on a scale. Set it to points in Moodle.")
    holds_text = any(cell(row, column) and points(cell(row, column)) is None for row in sheet.body)
    if column != sheet.find("Grade") and holds_text:
        raise sheet.error(f'holds text, not grades, in "{heading}". Give --column the heading for grades.')
    return column
