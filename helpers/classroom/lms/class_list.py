"""Who is enrolled: the rows of the LMS's sheet if the instructor gave one, and otherwise the gradebook's students.

The sheet is kept and matched anew each time. Its rows stay out of the gradebook, where a guessed id could later
stand beside the one that a download gives the same student.
"""

from collections import Counter
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.names import words_of
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.senders import read_lms_sheet


def keep_class_list(file: Path, coursedir: CourseDirectory, lesson: str) -> None:
    content, kept = read_lms_sheet(file)[1].to_bytes(), kept_class_list(coursedir, lesson)
    kept.parent.mkdir(exist_ok=True)
    kept.write_bytes(content)


def absent(results: Results, coursedir: CourseDirectory) -> tuple[list[str], str]:
    """Who handed in nothing, and the LMS whose sheet says that they are enrolled, if any."""
    present = {*results.handed_in, *results.marks, *coursedir.student_id_exclude.split(",")}
    if not (kept := kept_class_list(coursedir, results.lesson)).exists():
        return sorted(set(results.students) - present), ""
    system, sheet = read_lms_sheet(kept)
    lines = system.enrolled(sheet, results)
    if results.handed_in and present.isdisjoint(line.student for line in lines):
        raise sheet.error(f"has nobody who handed in {results.lesson}. Give --roster this course's file.")
    # Canvas adds a "Test Student" to a course whose instructor has tried the student view.
    real = (line for line in lines if sorted(words_of(line.name)) != ["student", "test"])
    # An id that changes with each assignment would make one student several in the table of all students.
    plain = {name for name, count in Counter(line.name for line in lines).items() if count == 1 and not system.ids_last}
    return sorted(
        {line.student or (line.name if line.name in plain else str(line)) for line in real} - present
    ), system.name.title()


def kept_class_list(coursedir: CourseDirectory, lesson: str) -> Path:
    return Path(coursedir.root, "intake", f"{lesson}.roster.csv")
