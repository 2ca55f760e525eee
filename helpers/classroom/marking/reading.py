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


class _Fault(Exception):
    """What is wrong with one row."""


@dataclass(frozen=True)
class _Entry:
    """What a marker gave an answer."""

    mark: float | None
    comment: str
    sheet: str = field(compare=False)


def read_marks(
    sheets: list[Sheet], answers: list[Answer], gradebook: Gradebook, record: Path
) -> list[str]:
    """`record` holds what was read before, which tells a marker's correction from a change in formgrader."""
    earlier = _read_record(record)
    by_place, faults, told = {answer.place: answer for answer in answers}, [], []
    entries: dict[str, tuple[Answer, _Entry]] = {}
    for sheet in sheets:
        for number, key, boxes, comment in _filled_rows(sheet):
            answer = by_place.get(key.partition("-")[0])
            try:
                if answer is None:
                    if (
                        key in earlier
                    ):  # Its student has lost their score since, and the mark is held.
                        continue
                    raise _Fault(f'No graded answer of this assignment has the key "{key}".')
                if _SPREADSHEET_ERROR.fullmatch(comment):
                    raise _Fault(
                        f"The spreadsheet turned the comment into {comment}. Start it with a letter."
                    )
                entry = _Entry(_mark(boxes, answer.question), comment, sheet.path.name)
                if entry == earlier.get(key) and (key != answer.key or not _is_open(answer, entry)):
                    continue
                _require_no_conflict(answer, key, entry, earlier.get(key))
                if (other := entries.setdefault(key, (answer, entry))[1]) != entry:
                    raise _Fault(
                        f"It has another mark or comment in {other.sheet}. Keep one of the two."
                    )
            except _Fault as fault:
                faults.append(
                    f"  {sheet.path}, row {number}{f', {answer}' * bool(answer)}: {fault}"
                )
        odd = [text for *_, text in _filled_rows(sheet) if not text.isascii()]
        if odd and not sheet.encoding.startswith("utf"):
            told.append(
                f"{sheet.path} is read as Windows-1252. If this is garbled, read it again as CSV UTF-8: {odd[0][:200]}"
            )
    if faults:
        more = [f"  ... and {len(faults) - MOST_NAMED} more."] * (len(faults) > MOST_NAMED)
        raise CourseError(
            "\n".join(["No mark was saved. Mend or clear these rows:", *faults[:MOST_NAMED], *more])
        )

    last_comments = {key.partition("-")[0]: entry.comment for key, entry in earlier.items()}
    for key, (answer, entry) in entries.items():
        if entry.mark is not None and answer.grade.manual_score not in (None, entry.mark):
            told.append(f"Changed: {answer}: {answer.grade.manual_score:g} -> {entry.mark:g}")
        _save(answer, entry, last_comments.get(answer.place, ""))
        earlier[key] = entry
    left = sum(answer.grade.needs_manual_grade for answer in answers)
    record.parent.mkdir(exist_ok=True)
    (draft := record.with_suffix(".tmp")).write_text(
        json.dumps({k: asdict(e) for k, e in earlier.items()}, indent=1)
    )
    gradebook.db.commit()
    draft.replace(record)
    saved = sum(entry.mark is not None for _, entry in entries.values())
    return [*told, f"Marks saved: {saved}. Still to mark: {left}."]


def _read_record(record: Path) -> dict[str, _Entry]:
    try:
        return (
            {k: _Entry(**entry) for k, entry in json.loads(record.read_bytes()).items()}
            if record.exists()
            else {}
        )
    except (ValueError, TypeError) as error:
        raise CourseError(
            f"{record} is damaged. Delete it: the marks are in the gradebook."
        ) from error


def _filled_rows(sheet: Sheet) -> Iterator[tuple[int, str, dict[str, list[str]], str]]:
    """Each row's number, key, boxes by question, and comment."""
    key, comment, columns = sheet.find(KEY), sheet.find(COMMENT), defaultdict(list)
    for column, heading in enumerate(sheet.headings):
        if match := POINT_HEADING.fullmatch(tidy(heading)):
            columns[match["question"]].append(column)
    if not columns:
        raise sheet.error(
            'has no heading like "Point 1 of QUESTION (0 to 1)". Put the headings back as they were.'
        )
    for number, row in enumerate(sheet.body, sheet.header + 2):
        boxes = {
            question: [_box(row, column) for column in own] for question, own in columns.items()
        }
        text = re.sub(r"^'(?=[-=+@])", "", re.sub(r"\r\n?", "\n", cell(row, comment)))
        if (text or any(map(any, boxes.values()))) and row != sheet.headings:
            yield number, tidy(cell(row, key)), boxes, text


def _box(row: Row, column: int) -> str:
    return "" if tidy(cell(row, column)) == NOT_THIS_QUESTION else cell(row, column)


def _mark(boxes: dict[str, list[str]], question: Question) -> float | None:
    own, most = boxes.get(tidy(question.name), []), question.most_in_a_column
    if any(any(texts) for texts in boxes.values() if texts is not own):
        raise _Fault("It has a mark in another question's column.")
    if not any(own):
        return None
    if len(own) != question.columns:
        raise _Fault(
            f"The question needs {question.columns} columns for points, but the sheet has {len(own)}."
        )
    if not all(own):
        raise _Fault("Some of its points are blank. Write 0 for a point that was not earned.")
    total = 0.0
    for text in own:
        if (given := points(text)) is None or given > most:
            raise _Fault(f'"{text}" is not a number from 0 to {most:g}.')
        total = round(total + given, 6)
    if total > question.points:
        raise _Fault(f"Its points add up to {total:g}, but the question has {question.points:g}.")
    return total


def _is_open(answer: Answer, entry: _Entry) -> bool:
    return entry.mark is not None and answer.grade.needs_manual_grade


def _require_no_conflict(answer: Answer, key: str, entry: _Entry, earlier: _Entry | None) -> None:
    if key != answer.key:
        raise _Fault(
            "The answer has changed since the sheet was written. Clear the row, and write new sheets."
        )
    if answer.awaits_grading:
        raise _Fault(
            "The student has handed in other work since. Run `scaling-course grade` first."
        )
    standing = answer.grade.manual_score
    if entry.mark in (None, standing) or standing is None or answer.grade.needs_manual_grade:
        return
    if earlier is None or earlier.mark != standing:
        raise _Fault(f"It has {entry.mark:g} here, but was given {standing:g} in formgrader.")
    if earlier.sheet != entry.sheet:
        raise _Fault(
            f"It has {entry.mark:g} here, but had {standing:g} in {earlier.sheet}. Correct it in that file."
        )


def _save(answer: Answer, entry: _Entry, last_comment: str) -> None:
    """A comment replaces the last one from a sheet, and goes below one that was typed in formgrader."""
    if entry.mark is not None:
        answer.grade.manual_score, answer.grade.needs_manual_grade = entry.mark, False
    typed = f"\n\n{answer.comment.manual_comment or ''}".removesuffix(f"\n\n{last_comment}").strip()
    answer.comment.manual_comment = (
        "\n\n".join(filter(None, dict.fromkeys([typed, entry.comment]))) or None
    )
