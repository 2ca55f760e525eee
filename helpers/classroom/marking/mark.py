"""The `mark` command, under the course's lock."""

import os
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy.exc import OperationalError

from helpers.classroom.folder import locked, open_course, open_gradebook
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.marking.answers import answers_in
from helpers.classroom.marking.reading import read_marks
from helpers.classroom.marking.sheets import open_sheet, sheets_in, write_sheets
from helpers.course import CourseError


def mark_lesson(lesson: str, *, markers: Sequence[str], filled: Sequence[Path]) -> None:
    """Read the `filled` sheets or folders. Without any, write sheets for `markers`."""
    coursedir, lesson = open_course(Path.cwd()), Path(lesson).name
    folder = Path(os.path.relpath(Path(coursedir.root, "marking", lesson)))
    sheets = [open_sheet(file) for path in filled for file in sheets_in(path)]
    if filled and not sheets:
        raise CourseError(f"There is no .csv file in {', '.join(map(str, filled))}.")
    with locked(coursedir.root), open_gradebook(coursedir) as gradebook:
        if not (answers := answers_in(Assignment.load(lesson, coursedir, gradebook), gradebook)):
            advice = "Run `scaling-course grade` first."
            raise CourseError(f"{lesson} has no graded work with a written answer. {advice}")
        try:
            if sheets:
                lines = read_marks(sheets, answers, gradebook, folder.with_name(f"{lesson}.json"))
            else:
                lines = write_sheets(answers, markers, folder)
                if folder.exists() and any(answer.grade.needs_manual_grade for answer in answers):
                    command = f"scaling-course mark {lesson} --from {folder}"
                    lines.append(f"When they are filled in: {command}")
        except OperationalError as error:
            reason = f"the gradebook cannot be written ({error.orig})"
            raise CourseError(f"No mark was saved, as {reason}.") from error
    print(*lines, sep="\n")
