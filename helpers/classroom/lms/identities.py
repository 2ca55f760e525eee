"""The ids that the LMS has for each student, any of which they might type into a homework."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from nbgrader.api import Gradebook

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.gradescope import FOLDER
from helpers.classroom.lms.records import groups, read_records
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.classroom.lms.sheet import cell, identifier
from helpers.course import CourseError
from helpers.problems import normalized

ID_HEADING = re.compile(r"(?:\bs?|defined)id\b|user ?name|e-?mail", re.IGNORECASE)


def own_ids(gradebook: Gradebook, folders: AssignmentFolders) -> dict[str, list[str]]:
    """By student: their ids and email address in the gradebook, the download and the class list.

    The members of a group share theirs. One of whom nothing is known is left out.
    """
    known: dict[str, list[str]] = defaultdict(list)
    results = ClassResults(gradebook, folders)
    for student, row in results.students.items():
        known[student] += [student, *filter(None, (row.lms_user_id, row.email))]
    for record in results.records.values():
        known[record["student"]] += record.get("ids", [])
    if folders.class_list.exists():
        with suppress(CourseError):  # The report says what is wrong with the file.
            system, sheet = read_lms_sheet(folders.class_list)
            columns = [n for n, heading in enumerate(sheet.headings) if ID_HEADING.search(heading)]
            for line in system.enrolled(sheet, results):
                known[line.student or str(line)] += [cell(line.row, n) for n in columns]
    for members in groups(results.records):
        known |= dict.fromkeys(members, [text for member in members for text in known[member]])
    named = {who: texts for who, texts in known.items() if not all(map(FOLDER.fullmatch, texts))}
    return {student: spellings(texts) for student, texts in named.items()}


def group_copies(folders: AssignmentFolders) -> set[str]:
    """The students whose work is a copy of their group's: all its members but the first."""
    records = read_records(folders.coursedir).get(folders.name, {})
    return {student for members in groups(records) for student in members[1:]}


def spellings(texts: Iterable[str | None]) -> list[str]:
    """The ids in normal form. An email address also gives the part before the @."""
    found = set()
    for text in (text.lstrip("#") for text in texts if text):
        for spelling in (text, identifier(text), text.partition("@")[0]):
            with suppress(CourseError):
                found.add(normalized(spelling))
    return sorted(found)
