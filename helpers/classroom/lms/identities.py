"""The ids that the LMS has for each student, any of which they might type into a homework."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from nbgrader.api import Gradebook

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.classroom.lms.sheet import cell, identifier
from helpers.course import CourseError
from helpers.problems import normalized

ID_HEADING = re.compile(r"(?:\b|defined)id\b|user ?name|e-?mail", re.IGNORECASE)


def own_ids(gradebook: Gradebook, folders: AssignmentFolders) -> dict[str, list[str]]:
    """By student: their gradebook id, LMS id and email, and the ids in the class list."""
    known: dict[str, list[str]] = defaultdict(list)
    results = ClassResults(gradebook, folders)
    for student, row in results.students.items():
        known[student] += [student, *filter(None, (row.lms_user_id, row.email))]
    if folders.class_list.exists():
        with suppress(CourseError):  # The report says what is wrong with the file.
            system, sheet = read_lms_sheet(folders.class_list)
            columns = [n for n, heading in enumerate(sheet.headings) if ID_HEADING.search(heading)]
            for line in system.enrolled(sheet, results):
                known[line.student or str(line)] += [cell(line.row, n) for n in columns]
    return {student: spellings(texts) for student, texts in known.items()}


def spellings(texts: Iterable[str | None]) -> list[str]:
    """The ids in normal form. An email address also gives the part before the @."""
    found = set()
    for text in (text.lstrip("#") for text in texts if text):
        for spelling in (text, identifier(text), text.partition("@")[0]):
            with suppress(CourseError):
                found.add(normalized(spelling))
    return sorted(found)
