"""The ids that the LMS has for each student, any of which they might type into a homework."""

import re
from collections import defaultdict
from contextlib import suppress

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.class_list import kept_class_list
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.classroom.lms.sheet import cell, identifier
from helpers.course import CourseError
from helpers.problems import normalized

ID_HEADING = re.compile(r"(?:\b|defined)id\b|user ?name|e-?mail", re.IGNORECASE)


def own_ids(gradebook: Gradebook, coursedir: CourseDirectory, lesson: str) -> dict[str, list[str]]:
    """By student: their name in the gradebook, their LMS id, and the ids in their row of the class list."""
    known: dict[str, list[str]] = defaultdict(list)
    results = Results(gradebook, coursedir, gradebook.find_assignment(lesson))
    for student in {*results.handed_in, *results.students}:
        row = results.students.get(student)
        known[student] += [student, *filter(None, (row.lms_user_id, row.email) if row else ())]
    if (kept := kept_class_list(coursedir, lesson)).exists():
        with suppress(CourseError):  # The report says what is wrong with the file.
            system, sheet = read_lms_sheet(kept)
            columns = [column for column, heading in enumerate(sheet.headings) if ID_HEADING.search(heading)]
            for line in system.enrolled(sheet, results):
                texts = [cell(line.row, column) for column in columns]
                known[line.student or str(line)] += [*texts, *map(identifier, texts)]
    return {student: sorted({*_spellings(texts)}) for student, texts in known.items()}


def _spellings(texts: list[str]) -> list[str]:
    found = []
    for text in texts:
        with suppress(CourseError):
            found += [normalized(text.lstrip("#")), normalized(text.lstrip("#").partition("@")[0])]
    return found
