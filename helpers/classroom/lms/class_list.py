"""Who is enrolled: the rows of the LMS's sheet if there is one, or else the gradebook's students.

The sheet is kept and matched anew each time. Its rows stay out of the gradebook, where a guessed
id could later stand beside the one that a download gives the same student.
"""

from collections import Counter
from pathlib import Path

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.whole_files import write_whole


def keep_class_list(file: Path, folders: AssignmentFolders) -> None:
    _, sheet = read_lms_sheet(file)
    folders.class_list.parent.mkdir(exist_ok=True)
    write_whole(folders.class_list, sheet.to_bytes())


def absent(results: ClassResults) -> tuple[list[str], str]:
    """Who handed in nothing, and the LMS whose sheet says that they are enrolled, if any."""
    present = {*results.handed_in, *results.totals, *results.folders.excluded}
    if not results.folders.class_list.exists():
        return sorted(set(results.students) - present), ""
    system, sheet = read_lms_sheet(results.folders.class_list)
    lines = system.enrolled(sheet, results)
    if results.handed_in and present.isdisjoint(line.student for line in lines):
        advice = "Give --roster this course's file."
        raise sheet.error(f"has nobody who handed in {results.lesson}. {advice}")
    namesakes, enrolled = Counter(line.name for line in lines), set()
    for line in lines:
        # An id that changes with each assignment would make several students of one.
        goes_by_name = namesakes[line.name] == 1 and not system.ids_last
        # Canvas adds a "Test Student" to a course whose instructor has tried the student view.
        if sorted(words_of(line.name)) != ["student", "test"]:
            enrolled.add(line.student or (line.name if goes_by_name else str(line)))
    return sorted(enrolled - present), system.name.title()
