"""Find a lesson's column in a sheet that has one for each assignment."""

import re
from difflib import get_close_matches

from helpers.classroom.lms.sheet import Sheet, tidy
from helpers.course import CourseError


def _title(heading: str) -> str:
    """A heading without the assignment id that Canvas adds."""
    return re.sub(r" ?\(\d+\)$", "", tidy(heading))


def _words(heading: str) -> set[str]:
    return {word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", _title(heading))}


def lesson_column(assignments: dict[int, str], lesson: str, *, guess: bool) -> int | None:
    """The column with the lesson's number and topic, such as "Lesson 3: Distances (812)"."""
    words = _words(lesson)
    topic = {word for word in words if not word.isdecimal()}
    titles = {column: _words(text) for column, text in assignments.items()}
    sure = [column for column, title in titles.items() if title == words]
    likely = [column for column, title in titles.items() if guess and (title > words or title == topic)]
    if len(found := sure or likely) == 1:
        return found[0]
    numbered = words - topic
    alike = [c for c, title in titles.items() if (topic and title >= topic) or (numbered and title >= numbered)]
    if doubtful := found or (guess and alike):
        choices = " or ".join(f'"{assignments[column]}"' for column in doubtful)
        new = "" if found else f", or add a new one with --column {lesson}"
        raise CourseError(
            f"{lesson} may belong in {choices}. Name the column with --lesson {lesson} --column HEADING{new}."
        )
    return None


def named_column(sheet: Sheet, assignments: dict[int, str], heading: str) -> int | None:
    found = [column for column, text in assignments.items() if tidy(heading) in (tidy(text), _title(text))]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f'"{assignments[column]}"' for column in found or assignments)
    if found:
        raise CourseError(f'"{heading}" could be any of {choices}. Give --column the whole heading.')
    if sheet.find(heading) is not None:
        raise CourseError(f'"{heading}" is not an assignment, so Canvas would not take grades from it.')
    if get_close_matches(_title(heading), [_title(text) for text in assignments.values()], cutoff=0.8):
        raise CourseError(
            f'{sheet.path} has no column "{heading}", only {choices}. '
            "Choose one, or make the assignment in Canvas and export the file again."
        )
    return None
