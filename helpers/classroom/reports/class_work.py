"""Each student's answers and verdicts, in the short form that the instructor's pages carry.

JupyterLab refuses a link from one HTML file to another, so a page has to hold what it links to.
reports/NAME.work.json keeps them for the table of all students, which spans the assignments.
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from helpers.checking.verdict import Status
from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.reports.pages import question_html
from helpers.classroom.reports.pictures import text_and_pictures
from helpers.classroom.reports.questions import is_statement, questions
from helpers.classroom.reports.results import MARKED, UNMARKED, Result
from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import ID_CELL, is_by_student, is_code, name, notes_of
from helpers.course import Cell
from helpers.whole_files import write_whole

MOST_CHARACTERS = 6000
CUT_SHORT = "\n[Cut short. The feedback page has all of it.]"
MARKED_EARLIER = "changed since it was marked"
PICTURE = "[A picture. The feedback page shows it.]"


class Answer(msgspec.Struct):
    """What one student wrote for one graded cell. `score` is None while it awaits its first mark."""

    exercise: str
    score: float | None
    points: float
    status: str
    cause: str
    text: str
    is_code: bool
    # The student's own version of the question, as HTML. It is not kept in the file.
    statement: str = ""

    @property
    def share(self) -> float:
        return (self.score or 0) / self.points if self.points else 1


class Work(msgspec.Struct):
    """One student's submission. `other_cells` is what they wrote below the last graded cell."""

    answers: list[Answer] = []
    other_cells: str = ""
    not_graded: list[str] = []
    attention: list[str] = []
    student_id: str = ""

    def add(self, notebook: Any, results: list[Result]) -> None:
        """Give each graded cell what the student wrote since the one before it."""
        by_cell, asked = {result.cell: result for result in results}, questions(notebook.cells)
        self.student_id = notes_of(notebook).student_id or self.student_id
        own: list[Cell] = []
        for cell in notebook.cells:
            own += [cell] if is_by_student(cell) and name(cell) != ID_CELL else []
            if result := by_cell.get(name(cell)):
                above = (question for each in own for question in asked.get(name(each), ()))
                statement = "".join(map(question_html, filter(is_statement, above)))
                self.answers.append(_answer(result, own, statement))
                own = []
        self.other_cells = "\n\n".join(filter(None, [self.other_cells, _text(own)]))


def _answer(result: Result, cells: list[Cell], statement: str) -> Answer:
    cause = result.verdict and (result.verdict.diagnosis or result.verdict.summary)
    if result.stopped:
        cause = f"The test {result.stopped}."
    return Answer(
        result.exercise,
        None if result.status == UNMARKED else result.score,
        result.points,
        MARKED_EARLIER if result.status == MARKED and result.awaits_mark else str(result.status),
        escaping.text(cause or "") if result.status != Status.NOT_ATTEMPTED else "",
        _text(cells),
        any(map(is_code, cells)),
        statement,
    )


def _text(cells: list[Cell]) -> str:
    parts = ([p if isinstance(p, str) else PICTURE for p in text_and_pictures(c)] for c in cells)
    text = escaping.text("\n\n".join(map("".join, parts)).strip("\n"))
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + CUT_SHORT


def keep_work(folders: AssignmentFolders, works: dict[str, Work]) -> None:
    plain = msgspec.to_builtins(works)
    for answer in (answer for work in plain.values() for answer in work["answers"]):
        del answer["statement"]
    write_whole(_path(folders), json.dumps(plain))


def kept_work(folders: AssignmentFolders) -> dict[str, Work]:
    """The work as of that assignment's last `grade`, which writes a missing or damaged file anew."""
    try:
        return msgspec.convert(json.loads(_path(folders).read_bytes()), dict[str, Work])
    except (OSError, ValueError, msgspec.ValidationError):
        return {}


def _path(folders: AssignmentFolders) -> Path:
    return Path(folders.coursedir.root, "reports", f"{folders.name}.work.json")
