"""The filled rows of a marking sheet, and whether each still stands beside its own key."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from helpers.classroom.lms.sheet import Row, Sheet, cell, identifier, points, tidy
from helpers.classroom.marking.answers import Answer
from helpers.classroom.marking.sheets import (
    ASKED,
    COMMENT,
    KEY,
    NOT_THIS_QUESTION,
    POINT_HEADING,
    SHOWN,
    shown_for,
)

_KEY_SHAPE = re.compile(r"k[0-9a-f]{12}-[0-9a-f]{8}")
# Marks count as sorted if chance would put them in order less often than this.
_CHANCE_OF_ORDER = 0.005


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


# From the text as it was written, to what is left of it after any spreadsheet.
_FORMS: tuple[Callable[[str], str], ...] = (
    lambda text: " ".join(text.split()),
    identifier,
    _letters,
    lambda text: _letters(text)[:60],
)


@dataclass(frozen=True)
class FilledRow:
    """A row with a mark or a comment. `boxes` are by question, and `shown` is by heading."""

    number: int
    key: str
    boxes: dict[str, list[str]]
    comment: str
    shown: dict[str, str]
    # The key again, from the last column. Sheets of version 2 have none there.
    second_key: str


def filled_rows(sheet: Sheet) -> Iterator[FilledRow]:
    key_column, comment_column, asked_column = map(sheet.find, (KEY, COMMENT, ASKED))
    shown_columns, columns = {name: sheet.find(name) for name in SHOWN}, _point_columns(sheet)
    for position, row in enumerate(sheet.rows):
        key = tidy(cell(row, key_column))
        may_be_title = position < sheet.header + (1 + sheet.header_moved if key else 0)
        if row == sheet.headings or (may_be_title and not _KEY_SHAPE.fullmatch(key)):
            continue
        boxes = {question: [_box(row, n) for n in own] for question, own in columns.items()}
        comment = re.sub(r"^'(?=[-=+@])", "", re.sub(r"\r\n?", "\n", cell(row, comment_column)))
        if comment or any(map(any, boxes.values())):
            shown = {name: text for name, n in shown_columns.items() if (text := cell(row, n))}
            *_, second_key = "", *_KEY_SHAPE.findall(cell(row, asked_column))
            yield FilledRow(sheet.row_number(position), key, boxes, comment, shown, second_key)


def _point_columns(sheet: Sheet) -> dict[str, list[int]]:
    """By question, its columns in the order of its mark scheme."""
    matches = enumerate(POINT_HEADING.fullmatch(tidy(heading)) for heading in sheet.headings)
    found = sorted((int(match["number"]), n, match["question"]) for n, match in matches if match)
    if not found:
        advice = "Put the headings back as they were."
        raise sheet.error(f'has no heading like "Point 1 of QUESTION (0 to 1)". {advice}')
    columns = defaultdict(list)
    for _, column, question in found:
        columns[question].append(column)
    return columns


def _box(row: Row, column: int) -> str:
    return "" if tidy(cell(row, column)) == NOT_THIS_QUESTION else cell(row, column)


class Owners:
    """Finds the answers that a row's Student, Question and Answer cells were written for."""

    def __init__(self, answers: list[Answer]) -> None:
        self._keys: dict[tuple[str, object, str], set[str]] = defaultdict(set)
        for answer in answers:
            for heading, text in shown_for(answer).items():
                for form in _FORMS:
                    self._keys[heading, form, form(text)].add(answer.key)

    def _of(self, heading: str, text: str) -> set[str]:
        """The keys that fit the text most closely. None fits text that is past recognising."""
        fits = (self._keys.get((heading, form, form(text))) for form in _FORMS if form(text))
        return next(filter(None, fits), set())

    def misplaced(self, row: FilledRow, answer: Answer) -> list[str]:
        """The headings under which the row has what belongs to another key, and not to its own."""
        # What a student wrote before they changed it may be a classmate's answer too.
        headings = [name for name in row.shown if name != "Answer" or row.key == answer.key]
        owners = {name: self._of(name, row.shown[name]) for name in headings}
        return [name for name, keys in owners.items() if keys and answer.key not in keys]

    def key_for(self, row: FilledRow) -> str:
        """The key of the one answer that all of a row's text fits, or else ""."""
        if "Answer" not in row.shown:
            return ""
        keys = set.intersection(*(self._of(name, text) for name, text in row.shown.items()))
        return keys.pop() if len(keys) == 1 else ""


def doubts(sheet: Sheet, rows: list[FilledRow]) -> Iterator[str]:
    """Warnings of a sort that no row can prove."""
    if rows and sheet.find("Student") is None and sheet.find("Answer") is None:
        yield (
            f"Warning: {sheet.path} has neither Student nor Answer, so nothing shows whether "
            "each mark is still beside its key."
        )
    was_sorted = False
    for question in rows[0].boxes if rows else ():
        own = [row for row in rows if any(row.boxes[question])]
        marks = [tuple(points(box) or 0 for box in row.boxes[question]) for row in own]
        # A sort by one column, by all of them in turn, or by the comments beside them.
        comments = [row.comment.casefold() for row in own if row.comment]
        orders = [*zip(*marks, strict=True), marks, comments]
        # A sheet is written in the order of its keys, which has nothing to do with the marks.
        is_as_written = [row.key for row in own] == sorted(row.key for row in own if row.key)
        was_sorted |= not is_as_written
        if is_as_written and any(_looks_sorted([*each]) for each in orders):
            yield (
                f"Warning: in {sheet.path}, the marks or comments for {question} are in order, but the rows "
                "were not sorted. If only those were, undo that and read the sheet again."
            )
    if was_sorted and not any(row.second_key for row in rows):
        yield (
            f'Warning: {sheet.path} was sorted, and has no keys under "{ASKED}" to show that the marks moved with '
            "their rows. If they stayed behind, undo the sort and read the sheet again."
        )


def _looks_sorted(marks: list[Any]) -> bool:
    ties = math.prod(map(math.factorial, Counter(marks).values()))
    is_in_order = sorted(marks) in (marks, marks[::-1])
    return is_in_order and 2 * ties / math.factorial(len(marks)) < _CHANCE_OF_ORDER
