"""A Moodle grading worksheet: its columns, and whose work each row is."""

import re

from helpers.classroom.lms.filling import StudentRow, pair_by_email_or_name
from helpers.classroom.lms.moodle_standing import add_standing
from helpers.classroom.lms.moodle_status import YEAR, read_status
from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Sheet, cell, points, tidy

MOODLE = "moodle"
# "Participant 12", in any language.
PARTICIPANT = re.compile(r"[^\d,;\t|]*[^\W\d][^\d,;\t|]*(\d+)")
_NO = re.compile(
    "no|non|nein|não|nee|nej|nei|nie|ne|nem|nu|ei|hayır|tidak|không|нет|ні|не|όχι|لا|לא|否|いいえ|아니[오요]"
)
_NOT_IN_FILE_NAMES = re.compile(r"""[&<>"`|':\\/]""")


class Worksheet:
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
            if match := PARTICIPANT.fullmatch(cell(row, self.identifier)):
                locked = any(_NO.fullmatch(tidy(cell(row, column))) for column in changeable)
                self.lines.append(StudentRow(row, match[1], cell(row, name), locked=locked))
        if not self.lines:
            fault = 'No identifier is like "Participant 12".'
            raise sheet.error(f"is not as Moodle wrote it. {fault} Download it again.")
        self.maximum = points(cell(self.lines[0].row, maximum))
        self.status, self.modified, self.comments = self._other_columns()
        for line in self.lines if self.status == name else ():
            line.name = ""  # Blind marking leaves out the names.

    def _other_columns(self) -> tuple[int | None, int | None, int | None]:
        """The columns of the status, the time of submission and the feedback comments."""
        sheet = self.sheet
        if sheet.find("Identifier") is not None:
            modified = sheet.find("Last modified (submission)")
            return sheet.find("Status"), modified, sheet.find("Feedback comments")
        texts = [[cell(line.row, n) for line in self.lines] for n in range(len(sheet.headings))]
        statuses = (n for n in range(1, len(texts)) if _holds_statuses(texts[n]))
        # The times of submission and of grading. The comments, if any, follow the second.
        dated = [n for n, own in enumerate(texts) if all(map(_is_time_or_dash, own))]
        is_followed = dated and dated[-1] == len(texts) - 2 and (dated[1:] or not any(texts[-1]))
        modified = dated[0] if dated[1:] else None
        return next(statuses, None), modified, len(texts) - 1 if is_followed else None

    def paired(self, results: ClassResults) -> list[StudentRow]:
        for line, student in zip(self.lines, self.senders_in(results), strict=True):
            line.student = student
        senders = set(results.senders(MOODLE).values())
        pair_by_email_or_name(self.lines, set(results.students) - senders, results)
        for line in self.lines if self.status is not None else ():
            status, modified = cell(line.row, self.status), cell(line.row, self.modified)
            add_standing(line, status, modified, results, senders)
        return self.lines

    def senders_in(self, results: ClassResults) -> list[str | None]:
        """For each line, who handed in its work: the participant's group, or the participant."""
        senders = results.senders(MOODLE)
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
        possible = known or [results for results in lessons if not results.senders(MOODLE)]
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


def _holds_statuses(texts: list[str]) -> bool:
    """Whether half of a column reads as a status. One name could, by chance."""
    return 2 * sum(bool(read_status(text).state) for text in texts) >= len(texts)


def _is_time_or_dash(text: str) -> bool:
    return text == "-" or bool(YEAR.search(text) and re.search(r"\d[:.]\d\d", text[-16:]))


def _as_in_download(group: str) -> str:
    """A group's name as Moodle writes it in a file name."""
    return tidy(_NOT_IN_FILE_NAMES.sub("", group).replace("_", " "))


def grade_column(sheet: Sheet, heading: str | None) -> int:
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
