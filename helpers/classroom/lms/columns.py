"""Fill in a sheet that has a column for each assignment: find each lesson's column, or add one."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from difflib import get_close_matches

from helpers.classroom.lms.filling import StudentRow, check_maximum, write_scores
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import Sheet, cell, tidy
from helpers.classroom.lms.system import SystemWithSheet
from helpers.course import LESSONS, CourseError


@dataclass(frozen=True)
class Column:
    position: int
    title: str  # The heading, tidied, without what the LMS adds to it.
    maximum: float | None


class ColumnForEachLesson(SystemWithSheet):
    @abstractmethod
    def columns(self, sheet: Sheet) -> list[Column]:
        """Those that take points."""

    @abstractmethod
    def add_column(self, sheet: Sheet, title: str, maximum: float) -> int:
        """Returns its position."""

    @abstractmethod
    def lines(self, sheet: Sheet, column: int, results: ClassResults) -> list[StudentRow]:
        """The students' rows, paired with the gradebook's students where possible."""

    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        return self.lines(sheet, len(sheet.headings), results)

    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        if heading and len(lessons) > 1:
            names = ", ".join(results.lesson for results in lessons)
            raise CourseError(f'Say with --lesson which of {names} goes into "{heading}".')
        columns, report = self.columns(sheet), []
        filled: dict[int, str] = {}
        for results in lessons:
            if heading and heading != results.lesson:
                column = _named_column(sheet, columns, heading)
            else:
                column = _lesson_column(sheet, columns, results.lesson, guess=not heading)
            position = (
                column.position
                if column
                else self.add_column(sheet, heading or results.lesson, results.max_score)
            )
            text = cell(sheet.headings, position)
            if filled.setdefault(position, results.lesson) != results.lesson:
                raise CourseError(
                    f'"{text}" could be {filled[position]} or {results.lesson}. Give --lesson.'
                )
            factor = 1.0
            if column:
                factor, remarks = check_maximum(
                    results, text, column.maximum, chosen=bool(heading), scale=scale
                )
                report += remarks
            else:
                report.append(
                    f'"{text}" is a new column, which {self.name.title()} takes as a new assignment.'
                )
            report += write_scores(
                sheet, position, self.lines(sheet, position, results), results, factor
            )
        if any(column.position not in filled for column in columns):
            report.append(
                "An upload also sets the other columns back to what your file holds, so use a fresh one."
            )
        return report


def _words(title: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", tidy(title))]


def _lesson_column(
    sheet: Sheet, columns: list[Column], lesson: str, *, guess: bool
) -> Column | None:
    """The column with the lesson's number and topic, such as "Lesson 3: Distances"."""
    words = set(_words(lesson))
    topic = {word for word in words if not word.isdecimal()}
    titles = {column: set(_words(column.title)) for column in columns}
    sure = [column for column in columns if _words(column.title) == _words(lesson)]
    # A name such as hw1 says too little for a guess: "HW 2 part 1" and "HW1 peer review" hold its words too.
    likely = [column for column, title in titles.items() if title >= words or title == topic]
    if len(found := sure or (likely if guess and lesson in LESSONS else [])) == 1:
        return found[0]
    alike = [
        column
        for column in columns
        if any(part and titles[column] >= part for part in (topic, words - topic))
    ]
    if doubtful := found or (guess and alike):
        choices = " or ".join(f'"{sheet.headings[column.position]}"' for column in doubtful)
        new = "" if found else f", or add a new one with --column {lesson}"
        raise CourseError(
            f"{lesson} may belong in {choices}. Name the column with --lesson {lesson} --column HEADING{new}."
        )
    return None


def _named_column(sheet: Sheet, columns: list[Column], heading: str) -> Column | None:
    found = [
        column
        for column in columns
        if tidy(heading) in (tidy(sheet.headings[column.position]), column.title)
    ]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f'"{sheet.headings[column.position]}"' for column in found or columns)
    if found:
        raise CourseError(
            f'"{heading}" could be any of {choices}. Give --column the whole heading.'
        )
    if sheet.find(heading) is not None:
        raise CourseError(
            f'"{heading}" is not an assignment, so the LMS would not take grades from it.'
        )
    spellings = [
        text for column in columns for text in (column.title, tidy(sheet.headings[column.position]))
    ]
    if get_close_matches(tidy(heading), spellings, cutoff=0.8):
        raise sheet.error(
            f'has no column "{heading}", only {choices}. '
            "Choose one, or make the assignment in the LMS and export the file again."
        )
    return None
