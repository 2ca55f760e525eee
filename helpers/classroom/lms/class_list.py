"""Who is enrolled: the rows of the LMS's sheet if there is one, or else the gradebook's students.

The sheet is kept and matched anew each time. Its rows stay out of the gradebook, where a guessed
id could later stand beside the one that a download gives the same student.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.filling import NOT_ASSIGNED, StudentRow
from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.real_names import take_names
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.course import CourseError
from helpers.whole_files import write_whole

THE_FILE = "The class list"


@dataclass
class ClassList:
    """What is known of the enrolled. One whom the gradebook lacks goes by their row's name."""

    lms: str = ""  # The system whose sheet this rests on, if any.
    missing: list[str] = field(default_factory=list)  # Handed in nothing, and are not exempt.
    exempt: dict[str, str] = field(default_factory=dict)  # "excused" or "not assigned"
    late: dict[str, str] = field(default_factory=dict)  # By how much, and on whose word.
    attention: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def keep_class_list(file: Path, folders: AssignmentFolders) -> None:
    _, sheet = read_lms_sheet(file)
    folders.class_list.parent.mkdir(exist_ok=True)
    write_whole(folders.class_list, sheet.to_bytes())


def kept_rows(results: ClassResults) -> list[StudentRow]:
    """The rows of the assignment's class list, if it has one that can be read."""
    with suppress(CourseError, FileNotFoundError):  # The report says what is wrong with the file.
        system, sheet = read_lms_sheet(results.folders.class_list)
        return system.enrolled(sheet, results)
    return []


def apply_class_list(
    gradebook: Gradebook, folders: AssignmentFolders, *, is_fresh: bool = False
) -> dict[str, datetime]:
    """Put the class list's names and submission times into the gradebook.

    Returns the times by student, for those who are yet to be graded.
    `is_fresh` says that the list was given together with the latest download.
    """
    if not any(folders.class_list.parent.glob("*.roster.csv")):
        return {}
    if is_fresh:
        folders.class_list.touch()
    results = ClassResults(gradebook, folders)
    take_names(gradebook, results)
    lines = kept_rows(results)
    times = {line.student: line.submitted for line in lines if line.student and line.submitted}
    for row in results.entry.submissions if times else ():
        row.timestamp = times.get(row.student_id, row.timestamp)
    gradebook.db.commit()
    return times


def class_list(results: ClassResults) -> ClassList:
    """Who is missing, exempt, late or needs a look. Adds the sheet's word to `results.late`."""
    present = {*results.handed_in, *results.totals, *results.folders.excluded}
    if not results.folders.class_list.exists():
        return ClassList(missing=sorted(set(results.students) - present), late=results.late)
    try:
        return _from_sheet(results, present)
    except CourseError as error:
        return ClassList(late=results.late, attention={THE_FILE: [str(error)]})


def _from_sheet(results: ClassResults, present: set[str]) -> ClassList:
    system, sheet = read_lms_sheet(results.folders.class_list)
    lines = system.enrolled(sheet, results)
    if results.handed_in and present.isdisjoint(line.student for line in lines):
        advice = "Give --roster this course's file."
        raise sheet.error(f"has nobody who handed in {results.lesson}. {advice}")
    found = ClassList(system.name.title(), late=results.late)
    namesakes, enrolled = Counter(line.name for line in lines), set()
    for line in lines:
        # Canvas adds a "Test Student" to a course whose instructor has tried the student view.
        is_test_student = sorted(words_of(line.name)) == ["student", "test"]
        if is_test_student or line.student in results.folders.excluded:
            continue
        # An id that changes with each assignment would make several students of one.
        goes_by_name = namesakes[line.name] == 1 and not system.ids_last
        who = line.student or (line.name if goes_by_name else str(line))
        remarks = [*line.remarks]
        if line.exemption:
            found.exempt[who] = line.exemption
            remarks += [_unwanted(found.lms, line.exemption)] if who in present else []
        # The members of a group have a row each.
        if who not in enrolled:
            if line.late:
                found.late[who] = line.late + results.by_own_dates(who)
            for remark in remarks:
                found.attention[who].append(remark)
        enrolled.add(who)
    found.missing = sorted(enrolled - present - set(found.exempt))
    for doubt in system.doubts(sheet):
        found.attention[THE_FILE].append(doubt)
    return found


def _unwanted(lms: str, exemption: str) -> str:
    """The remark on work from a student who is exempt from it."""
    if exemption == NOT_ASSIGNED:
        result = f"{lms} will drop that grade until you assign it to them, so it is not exported."
    else:
        result = "`export` leaves that as it is."
    return f"Handed in work, but is {exemption} in {lms}. {result}"
