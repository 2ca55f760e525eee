"""Read filled sheets into the gradebook: all of their marks, or none."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook

from helpers.classroom.lms.sheet import Row, Sheet, cell, points, tidy
from helpers.classroom.marking.answers import Answer, Question
from helpers.classroom.marking.sheets import COMMENT, KEY, NOT_THIS_QUESTION, POINT_HEADING
from helpers.course import CourseError

MOST_NAMED = 30
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|Err:\d+")


class _RowError(Exception):
    """What is wrong with one row."""


@dataclass(frozen=True)
class _Marking:
    """What a marker gave an answer."""

    mark: float | None
    comment: str
    sheet: str = field(compare=False)


def read_marks(
    sheets: list[Sheet], answers: list[Answer], gradebook: Gradebook, record: Path
) -> list[str]:
    """Save the sheets' marks and comments. Returns what to tell the instructor.

    `record` holds what was read before, to tell a marker's correction from a change in formgrader.
    """
    earlier = _read_record(record)
    by_place, faults, lines = {_place(answer.key): answer for answer in answers}, [], []
    markings: dict[str, _Marking] = {}
    for sheet in sheets:
        rows = list(_filled_rows(sheet))
        for number, key, boxes, comment in rows:
            answer = by_place.get(_place(key))
            try:
                if answer is None:
                    if key in earlier:  # Its student has lost their score, and the mark is held.
                        continue
                    raise _RowError(f'No graded answer of this assignment has the key "{key}".')
                if _SPREADSHEET_ERROR.fullmatch(comment):
                    advice = "Start it with a letter."
                    raise _RowError(f"The spreadsheet turned the comment into {comment}. {advice}")
                marking = _Marking(_mark(boxes, answer.question), comment, sheet.path.name)
                is_open = marking.mark is not None and answer.grade.needs_manual_grade
                if marking == earlier.get(key) and (key != answer.key or not is_open):
                    continue
                _require_no_conflict(answer, key, marking, earlier.get(key))
                if (other := markings.setdefault(key, marking)) != marking:
                    advice = "Keep one of the two."
                    raise _RowError(f"It has another mark or comment in {other.sheet}. {advice}")
            except _RowError as fault:
                whose = f", {answer}" if answer else ""
                faults.append(f"  {sheet.path}, row {number}{whose}: {fault}")
        odd = [comment for *_, comment in rows if not comment.isascii()]
        if odd and not sheet.encoding.startswith("utf"):
            advice = f"If this is garbled, read it again as CSV UTF-8: {odd[0][:200]}"
            lines.append(f"{sheet.path} is read as Windows-1252. {advice}")
    if len(faults) > MOST_NAMED:
        faults[MOST_NAMED:] = [f"  ... and {len(faults) - MOST_NAMED} more."]
    if faults:
        raise CourseError("\n".join(["No mark was saved. Mend or clear these rows:", *faults]))

    last_comments = {_place(key): marking.comment for key, marking in earlier.items()}
    for key, marking in markings.items():
        answer = by_place[_place(key)]
        if marking.mark is not None and answer.grade.manual_score not in (None, marking.mark):
            lines.append(f"Changed: {answer}: {answer.grade.manual_score:g} -> {marking.mark:g}")
        _save(answer, marking, last_comments.get(_place(key), ""))
    left = sum(answer.grade.needs_manual_grade for answer in answers)
    record.parent.mkdir(exist_ok=True)
    draft = record.with_suffix(".tmp")
    draft.write_text(json.dumps(earlier | markings, indent=1, default=asdict))
    gradebook.db.commit()
    draft.replace(record)
    saved = sum(marking.mark is not None for marking in markings.values())
    return [*lines, f"Marks saved: {saved}. Still to mark: {left}."]


def _place(key: str) -> str:
    """The part of a key that stays the same when the answer changes."""
    return key.partition("-")[0]


def _read_record(record: Path) -> dict[str, _Marking]:
    try:
        stored = json.loads(record.read_bytes()) if record.exists() else {}
        return {key: _Marking(**marking) for key, marking in stored.items()}
    except (ValueError, TypeError) as error:
        advice = "Delete it: the marks are in the gradebook."
        raise CourseError(f"{record} is damaged. {advice}") from error


def _filled_rows(sheet: Sheet) -> Iterator[tuple[int, str, dict[str, list[str]], str]]:
    """Each filled row's number, key, boxes by question, and comment."""
    key, comment, columns = sheet.find(KEY), sheet.find(COMMENT), defaultdict(list)
    for column, heading in enumerate(sheet.headings):
        if match := POINT_HEADING.fullmatch(tidy(heading)):
            columns[match["question"]].append(column)
    if not columns:
        advice = "Put the headings back as they were."
        raise sheet.error(f'has no heading like "Point 1 of QUESTION (0 to 1)". {advice}')
    for number, row in enumerate(sheet.body, sheet.header + 2):
        boxes = {question: [_box(row, n) for n in own] for question, own in columns.items()}
        text = re.sub(r"^'(?=[-=+@])", "", re.sub(r"\r\n?", "\n", cell(row, comment)))
        if (text or any(map(any, boxes.values()))) and row != sheet.headings:
            yield number, tidy(cell(row, key)), boxes, text


def _box(row: Row, column: int) -> str:
    return "" if tidy(cell(row, column)) == NOT_THIS_QUESTION else cell(row, column)


def _mark(boxes: dict[str, list[str]], question: Question) -> float | None:
    """The sum of a row's points, or None if it has none."""
    own, most = boxes.get(tidy(question.name), []), question.most_in_a_column
    if any(any(texts) for texts in boxes.values() if texts is not own):
        raise _RowError("It has a mark in another question's column.")
    if not any(own):
        return None
    if len(own) != question.columns:
        needed = f"{question.columns} columns for points"
        raise _RowError(f"The question needs {needed}, but the sheet has {len(own)}.")
    if not all(own):
        raise _RowError("Some of its points are blank. Write 0 for a point that was not earned.")
    total = 0.0
    for text in own:
        if (given := points(text)) is None or given > most:
            raise _RowError(f'"{text}" is not a number from 0 to {most:g}.')
        total = round(total + given, 6)
    if total > (maximum := question.points):
        raise _RowError(f"Its points add up to {total:g}, but the question has {maximum:g}.")
    return total


def _require_no_conflict(answer: Answer, key: str, new: _Marking, old: _Marking | None) -> None:
    """Raise if the answer has changed, or the mark would replace one from elsewhere."""
    if key != answer.key:
        advice = "Clear the row, and write new sheets."
        raise _RowError(f"The answer has changed since the sheet was written. {advice}")
    if answer.awaits_grading:
        advice = "Run `scaling-course grade` first."
        raise _RowError(f"The student has handed in other work since. {advice}")
    saved = answer.grade.manual_score
    if new.mark in (None, saved) or saved is None or answer.grade.needs_manual_grade:
        return
    if old is None or old.mark != saved:
        raise _RowError(f"It has {new.mark:g} here, but was given {saved:g} in formgrader.")
    if old.sheet != new.sheet:
        advice = "Correct it in that file."
        raise _RowError(f"It has {new.mark:g} here, but had {saved:g} in {old.sheet}. {advice}")


def _save(answer: Answer, marking: _Marking, last_comment: str) -> None:
    """Set the mark. The comment replaces the last from a sheet, below any from formgrader."""
    if marking.mark is not None:
        answer.grade.manual_score, answer.grade.needs_manual_grade = marking.mark, False
    typed = f"\n\n{answer.comment.manual_comment or ''}".removesuffix(f"\n\n{last_comment}").strip()
    comments = filter(None, dict.fromkeys([typed, marking.comment]))
    answer.comment.manual_comment = "\n\n".join(comments) or None
