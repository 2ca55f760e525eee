"""marking/LESSON.json: what was read from the sheets, by the key of each answer."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import msgspec
from nbgrader.api import SubmittedNotebook

from helpers.classroom.submissions.cells import is_by_student, marked_answers
from helpers.classroom.submissions.files import fingerprint
from helpers.course import Cell, CourseError
from helpers.whole_files import write_whole


@dataclass(frozen=True)
class Point:
    """A line of a mark scheme, and what an answer got for it. `most` is None if lines share."""

    line: str
    given: float
    most: float | None


@dataclass(frozen=True)
class Marking:
    """What a marker gave an answer. Version 2 did not keep the `points`."""

    mark: float | None
    comment: str
    sheet: str = field(compare=False)
    points: tuple[Point, ...] = field(default=(), compare=False)


def key_of(part: SubmittedNotebook, question: str, cells: Sequence[Cell]) -> str:
    """A hash of an answer's place, "-" and a hash of its content."""
    place = part.assignment.assignment.name, part.name, question, part.assignment.student_id
    # A task has no answer cell, and is about the whole of the student's work.
    content = marked_answers(cells).get(question) or filter(is_by_student, cells)
    work = [(cell["source"], cell.get("attachments")) for cell in content]
    # It starts with a letter, so that no spreadsheet takes it for a number or a date.
    return f"k{fingerprint(place)[:12]}-{fingerprint(work)[:8]}"


def place_of(key: str) -> str:
    """The part of a key that stays the same when the answer changes."""
    return key.partition("-")[0]


class Record:
    """One assignment's record, and whether its feedback shows the mark scheme."""

    def __init__(self, root: str | Path, assignment: str) -> None:
        self._path = Path(root, "marking", f"{assignment}.json")
        self._switch = self._path.with_suffix(".show_scheme")

    def read(self) -> dict[str, Marking]:
        if not self._path.exists():
            return {}
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, Marking])
        except (ValueError, msgspec.DecodeError) as error:
            advice = "Delete it: the marks are in the gradebook."
            raise CourseError(f"{self._path} is damaged. {advice}") from error

    @contextmanager
    def writing(self, markings: dict[str, Marking]) -> Iterator[None]:
        """Write a draft first, which becomes the record only if the block succeeds."""
        self._path.parent.mkdir(exist_ok=True)
        draft = self._path.with_suffix(".tmp")
        try:
            write_whole(draft, json.dumps(markings, indent=1, default=asdict))
            yield
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)

    def show_scheme(self, shown: bool) -> None:
        if shown:
            self._path.parent.mkdir(exist_ok=True)
            self._switch.touch()
        else:
            self._switch.unlink(missing_ok=True)

    def points_to_show(
        self, part: SubmittedNotebook, cells: Sequence[Cell]
    ) -> dict[str, list[Point]]:
        """By question, the lines of the scheme on which a student may have lost points."""
        if not self._switch.exists():
            return {}
        markings, found = self.read(), {}
        for grade in (grade for grade in part.grades if grade.manual_score is not None):
            marking = markings.get(key_of(part, grade.name, cells))
            # A mark that was changed in formgrader no longer adds up from the sheet's points.
            if marking and marking.mark == grade.manual_score < grade.cell.max_score:
                found[grade.name] = [point for point in marking.points if point.given != point.most]
        return found
