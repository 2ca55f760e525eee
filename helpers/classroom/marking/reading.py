"""Read filled sheets into the gradebook: all of their marks, or none."""

import re
from dataclasses import replace

from nbgrader.api import Gradebook

from helpers.classroom.lms.sheet import Sheet, points, tidy
from helpers.classroom.marking.answers import Answer, Question
from helpers.classroom.marking.record import Marking, Point, Record, place_of
from helpers.classroom.marking.rows import FilledRow, Owners, doubts, filled_rows
from helpers.classroom.marking.sheets import ASKED
from helpers.classroom.reports.results import awaits_mark
from helpers.course import CourseError

MOST_NAMED = 30
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|Err:\d+")
_SORTED_APART = (
    "was probably sorted without its Key column. Undo that sort. Or, if each mark is still beside "
    "the answer that it is for, empty the cells below the heading Key: the rows then go by their "
    "Student, Question and Answer."
)
_MARKS_LEFT_BEHIND = (
    "was probably sorted without its columns on the right. Undo that sort. Or, if each mark is still "
    f'beside the answer that it is for, delete the column "{ASKED}".'
)


class _RowError(Exception):
    """What is wrong with one row."""


def read_marks(
    sheets: list[Sheet], answers: list[Answer], gradebook: Gradebook, record: Record
) -> list[str]:
    """Save the sheets' marks and comments. Returns what to tell the instructor.

    `record` holds what was read before, to tell a marker's correction from a change in formgrader.
    """
    reader = _Reader(answers, record.read())
    lines = [line for sheet in sheets for line in reader.read(sheet)]
    reader.require_no_faults()

    last_comments = {place_of(key): marking.comment for key, marking in reader.earlier.items()}
    for key, marking in reader.new.items():
        answer = reader.by_place[place_of(key)]
        if marking.mark is not None and answer.grade.manual_score not in (None, marking.mark):
            lines.append(f"Changed: {answer}: {answer.grade.manual_score:g} -> {marking.mark:g}")
        if last_comments.get(place_of(key)) and not marking.comment:
            lines.append(f"Changed: {answer}: the earlier comment is removed, as this row has none")
        _save(answer, marking, last_comments.get(place_of(key), ""))
    left = sum(awaits_mark(answer.grade) for answer in answers)
    with record.writing(reader.earlier | reader.new):
        gradebook.db.commit()
    saved = sum(marking.mark is not None for marking in reader.new.values())
    return [*lines, f"Marks saved: {saved}. Still to mark: {left}."]


class _Reader:
    """Collects from sheets the markings that are `new` by key, and the faults."""

    def __init__(self, answers: list[Answer], earlier: dict[str, Marking]) -> None:
        self.by_place = {place_of(answer.key): answer for answer in answers}
        self.earlier = earlier
        self.new: dict[str, Marking] = {}
        self._owners = Owners(answers)
        self._faults: list[str] = []
        self._advice: dict[str, None] = {}

    def read(self, sheet: Sheet) -> list[str]:
        """Take in a sheet's rows. Returns the warnings about it."""
        rows = list(filled_rows(sheet))
        for row in rows:
            key = row.key or self._owners.key_for(row)
            answer = self.by_place.get(place_of(key))
            try:
                if answer:
                    self._take(sheet, replace(row, key=key), answer)
                elif not key:
                    raise _RowError("It has no key, and its text fits no one answer.")
                elif key not in self.earlier:  # Else its student has no score, and it is held.
                    raise _RowError(f'No graded answer of this assignment has the key "{key}".')
            except _RowError as fault:
                whose = f", {answer}" if answer else ""
                self._faults.append(f"  {sheet.path}, row {row.number}{whose}: {fault}")
        warnings = [*doubts(sheet, rows)]
        odd = [row.comment for row in rows if not row.comment.isascii()]
        if odd and not sheet.encoding.startswith("utf"):
            advice = f"If this is garbled, read it again as CSV UTF-8: {odd[0][:200]}"
            warnings.append(f"{sheet.path} is read as Windows-1252. {advice}")
        return warnings

    def _take(self, sheet: Sheet, row: FilledRow, answer: Answer) -> None:
        if headings := self._owners.misplaced(row, answer):
            self._advice[f"{sheet.path} {_SORTED_APART}"] = None
            raise _RowError(f"It has the {' and '.join(headings)} of another key.")
        if row.second_key not in ("", row.key):
            self._advice[f"{sheet.path} {_MARKS_LEFT_BEHIND}"] = None
            raise _RowError(f'Its "{ASKED}" ends in another key.')
        if _SPREADSHEET_ERROR.fullmatch(row.comment):
            advice = "Start it with a letter."
            raise _RowError(f"The spreadsheet turned the comment into {row.comment}. {advice}")
        marking, old = _marking(row, answer.question, sheet), self.earlier.get(row.key)
        is_open = marking.mark is not None and awaits_mark(answer.grade)
        if old and marking == old and (row.key != answer.key or not is_open):
            # The same mark may now be made up of other points.
            self.earlier[row.key] = replace(old, points=marking.points)
            return
        _require_no_conflict(answer, row.key, marking, old)
        if (other := self.new.setdefault(row.key, marking)) != marking:
            advice = "Keep one of the two."
            raise _RowError(f"It has another mark or comment in {other.sheet}. {advice}")

    def require_no_faults(self) -> None:
        if self._faults:
            more = len(self._faults) - MOST_NAMED
            lines = ["No mark was saved. Mend or clear these rows:", *self._faults[:MOST_NAMED]]
            lines += [f"  ... and {more} more."] if more > 0 else []
            raise CourseError("\n".join([*lines, *self._advice]))


def _marking(row: FilledRow, question: Question, sheet: Sheet) -> Marking:
    """A row's points, their sum and its comment. A row without points has no mark."""
    own, most = row.boxes.get(tidy(question.name), []), question.most_in_a_column
    if any(any(texts) for texts in row.boxes.values() if texts is not own):
        raise _RowError("It has a mark in another question's column.")
    if not any(own):
        return Marking(None, row.comment, sheet.path.name)
    if len(own) != question.columns:
        needed = f"{question.columns} columns for points"
        raise _RowError(f"The question needs {needed}, but the sheet has {len(own)}.")
    if not all(own):
        raise _RowError("Some of its points are blank. Write 0 for a point that was not earned.")
    given = []
    for text in own:
        if (number := points(text)) is None or number > most:
            raise _RowError(f'"{text}" is not a number from 0 to {most:g}.')
        given.append(number)
    if (total := round(sum(given), 6)) > (maximum := question.points):
        raise _RowError(f"Its points add up to {total:g}, but the question has {maximum:g}.")
    worth = None if question.shares_points else most
    earned = (Point(line, each, worth) for line, each in zip(question.scheme, given, strict=False))
    return Marking(total, row.comment, sheet.path.name, tuple(earned))


def _require_no_conflict(answer: Answer, key: str, new: Marking, old: Marking | None) -> None:
    """Raise if the answer has changed, or the mark would replace one from elsewhere."""
    if key != answer.key:
        advice = "Clear the row, and write new sheets."
        raise _RowError(f"The answer has changed since the sheet was written. {advice}")
    if answer.awaits_grading:
        advice = "Run `scaling-course grade` first."
        raise _RowError(f"The student has handed in other work since. {advice}")
    saved = answer.grade.manual_score
    if new.mark in (None, saved) or saved is None or awaits_mark(answer.grade):
        return
    if old is None or old.mark != saved:
        raise _RowError(f"It has {new.mark:g} here, but was given {saved:g} in formgrader.")
    if old.sheet != new.sheet:
        advice = "Correct it in that file."
        raise _RowError(f"It has {new.mark:g} here, but had {saved:g} in {old.sheet}. {advice}")


def _save(answer: Answer, marking: Marking, last_comment: str) -> None:
    """Set the mark. The comment replaces the last from a sheet, below any from formgrader."""
    if marking.mark is not None:
        answer.grade.manual_score, answer.grade.needs_manual_grade = marking.mark, False
    typed = f"\n\n{answer.comment.manual_comment or ''}".removesuffix(f"\n\n{last_comment}").strip()
    comments = filter(None, dict.fromkeys([typed, marking.comment]))
    answer.comment.manual_comment = "\n\n".join(comments) or None
