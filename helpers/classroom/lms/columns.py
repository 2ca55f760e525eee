"""Fill in a sheet that has a column for each assignment: find each lesson's column, or add one."""

import re
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, product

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
    """A system whose sheet holds all assignments, each in its own column."""

    exemptions: tuple[tuple[str, str], ...]  # What a cell may hold in place of a grade, and why.

    @abstractmethod
    def columns(self, sheet: Sheet) -> list[Column]:
        """The columns that take points."""

    @abstractmethod
    def add_column(self, sheet: Sheet, title: str, maximum: float) -> int:
        """Add a column for points. Returns its position."""

    @abstractmethod
    def lines(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        """The students' rows, paired with the gradebook's students where possible."""

    def enrolled(self, sheet: Sheet, results: ClassResults) -> list[StudentRow]:
        columns, column = self.columns(sheet), None
        with suppress(CourseError):
            column = _lesson_column(sheet, columns, results.lesson, guess=True)
        if column:
            return self._lines_for(sheet, column.position, results)
        lines, exemptions = self.lines(sheet, results), dict(self.exemptions)
        for line, other in product(lines, columns):
            is_absent = line.student not in results.handed_in
            if is_absent and (why := exemptions.get(tidy(cell(line.row, other.position)))):
                doubt = f"No column is clearly that of {results.lesson}, so check this one."
                heading = sheet.headings[other.position]
                line.remarks.append(f'{why.capitalize()} in "{heading}". {doubt}')
        return lines

    def _lines_for(self, sheet: Sheet, column: int, results: ClassResults) -> list[StudentRow]:
        """The students' rows, with the exemptions in one column."""
        lines = self.lines(sheet, results)
        for line in lines:
            line.exemption = dict(self.exemptions).get(tidy(cell(line.row, column)), "")
        return lines

    def fill(
        self, sheet: Sheet, lessons: list[ClassResults], heading: str | None, *, scale: bool = False
    ) -> list[str]:
        if heading and len(lessons) > 1:
            names = ", ".join(results.lesson for results in lessons)
            raise CourseError(f'Say with --lesson which of {names} goes into "{heading}".')
        columns, report = self.columns(sheet), []
        filled: dict[int, str] = {}
        for results in lessons:
            lesson, factor = results.lesson, 1.0
            if heading and heading != lesson:
                column = _named_column(sheet, columns, heading)
            else:
                column = _lesson_column(sheet, columns, lesson, guess=not heading)
            title = heading or lesson
            place = column.position if column else self.add_column(sheet, title, results.max_score)
            text = cell(sheet.headings, place)
            if filled.setdefault(place, lesson) != lesson:
                raise CourseError(f'"{text}" could be {filled[place]} or {lesson}. Give --lesson.')
            if column:
                factor, remarks = check_maximum(results, text, column.maximum, bool(heading), scale)
                report += remarks
            else:
                lms = self.name.title()
                report.append(f'"{text}" is a new column, which {lms} takes as a new assignment.')
            lines = self._lines_for(sheet, place, results)
            report += write_scores(sheet, place, lines, results, factor)
        if any(column.position not in filled for column in columns):
            warning = "An upload also sets the other columns back to what your file holds"
            report.append(f"{warning}, so use a fresh one.")
        return report


def _words(title: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", tidy(title))]


def _lesson_column(sheet: Sheet, columns: list[Column], lesson: str, guess: bool) -> Column | None:
    """The column with the lesson's number and topic, such as "Lesson 3: Distances"."""
    words = set(_words(lesson))
    topic = {word for word in words if not word.isdecimal()}
    titles = {column: set(_words(column.title)) for column in columns}
    found = [column for column in columns if _words(column.title) == _words(lesson)]
    # A name such as hw1 is too little for a guess: "HW 2 part 1" holds its words too.
    if guess and lesson in LESSONS and not found:
        found = [column for column, title in titles.items() if title >= words or title == topic]
    if len(found) == 1:
        return found[0]
    parts = [part for part in (topic, words - topic) if part and guess]
    alike = [column for column in columns if any(titles[column] >= part for part in parts)]
    if found or alike:
        choices = " or ".join(f'"{sheet.headings[column.position]}"' for column in found or alike)
        advice = f"Name the column with --lesson {lesson} --column HEADING"
        advice += "" if found else f", or add a new one with --column {lesson}"
        raise CourseError(f"{lesson} may belong in {choices}. {advice}.")
    return None


def _named_column(sheet: Sheet, columns: list[Column], heading: str) -> Column | None:
    """The column with this heading, or None if a new one is clearly meant."""
    spellings = {each: (each.title, tidy(sheet.headings[each.position])) for each in columns}
    found = [column for column in columns if tidy(heading) in spellings[column]]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f'"{sheet.headings[column.position]}"' for column in found or columns)
    if found:
        advice = "Give --column the whole heading."
        raise CourseError(f'"{heading}" could be any of {choices}. {advice}')
    if sheet.find(heading) is not None:
        result = "the LMS would not take grades from it"
        raise CourseError(f'"{heading}" is not an assignment, so {result}.')
    if get_close_matches(tidy(heading), chain(*spellings.values()), cutoff=0.8):
        advice = "Choose one, or make the assignment in the LMS and export the file again."
        raise sheet.error(f'has no column "{heading}", only {choices}. {advice}')
    return None
