"""The `mark` command, under the course's lock."""

import os
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy.exc import OperationalError

from helpers.classroom.folder import locked, open_course, open_gradebook
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.marking.answers import Answer, answers_in
from helpers.classroom.marking.reading import read_marks
from helpers.classroom.marking.record import Record
from helpers.classroom.marking.sheets import open_sheet, sheets_in, write_sheets
from helpers.classroom.reports.results import awaits_mark
from helpers.course import CourseError

HIDDEN = "Feedback shows nothing of the mark scheme."


def mark_lesson(
    lesson: str, *, markers: Sequence[str], filled: Sequence[Path], show_scheme: bool | None = None
) -> None:
    """Read the `filled` sheets or folders, and set `show_scheme`. Or write sheets for `markers`."""
    coursedir, lesson = open_course(Path.cwd()), Path(lesson).name
    folder = Path(os.path.relpath(Path(coursedir.root, "marking", lesson)))
    sheets = [open_sheet(file) for path in filled for file in sheets_in(path)]
    if filled and not sheets:
        raise CourseError(f"There is no .csv file in {', '.join(map(str, filled))}.")
    with locked(coursedir.root), open_gradebook(coursedir) as gradebook:
        if not (answers := answers_in(Assignment.load(lesson, coursedir, gradebook), gradebook)):
            advice = "Run `scaling-course grade` first."
            raise CourseError(f"{lesson} has no graded work with a written answer. {advice}")
        record, lines = Record(coursedir.root, lesson), []
        if sheets:
            try:
                lines = read_marks(sheets, answers, gradebook, record)
            except OperationalError as error:
                reason = f"the gradebook cannot be written ({error.orig})"
                raise CourseError(f"No mark was saved, as {reason}.") from error
        elif show_scheme is None or markers:
            lines = write_sheets(answers, markers or ["1"], folder)
            if folder.exists() and any(awaits_mark(answer.grade) for answer in answers):
                command = f"scaling-course mark {lesson} --from {folder}"
                lines.append(f"When they are filled in: {command}")
        if show_scheme is not None:
            record.show_scheme(show_scheme)
            lines += _on_showing(answers, record) if show_scheme else [HIDDEN]
    print(*lines, sep="\n")


def _on_showing(answers: list[Answer], record: Record) -> list[str]:
    """What the students will now see, and how many of them will not."""
    known = {(key, marking.mark) for key, marking in record.read().items() if marking.points}
    marks = ((each, each.grade.manual_score) for each in answers if each.question.scheme)
    short = {(each.key, mark) for each, mark in marks if mark not in (None, each.question.points)}
    lines = ["Feedback shows each student the points of the mark scheme that they lost."]
    if unknown := len(short - known):
        advice = "If they are on a sheet, read it again with --from."
        lines.append(f"Marks whose points are not known, as from formgrader: {unknown}. {advice}")
    return lines
