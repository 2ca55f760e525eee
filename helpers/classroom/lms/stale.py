"""Stop an export whose scores no longer follow from the work handed in and the lesson as it stands."""

import json
from pathlib import Path

from nbgrader.api import Assignment
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.scores import Results
from helpers.classroom.submissions.cells import KEY, marks
from helpers.classroom.submissions.files import files_in, folder_digest
from helpers.course import CourseError

MOST_NAMED = 10


def require_current(results: Results, assignment: Assignment, coursedir: CourseDirectory) -> None:
    lesson, regenerated, resubmitted = results.lesson, set(), set()
    checksums = {part.name: {cell.name: cell.checksum for cell in part.source_cells} for part in assignment.notebooks}
    for student in (results.handed_in & set(results.marks)) - set(coursedir.student_id_exclude.split(",")):
        submitted = Path(coursedir.format_path(coursedir.submitted_directory, student, lesson))
        for name, current in checksums.items():
            graded = Path(coursedir.format_path(coursedir.autograded_directory, student, lesson), f"{name}.ipynb")
            try:
                notebook = json.loads(graded.read_bytes())
            except (OSError, ValueError):
                results.remarks["no autograded notebook, so the score could not be checked"].add(student)
                continue
            # A graded cell's checksum covers its points and its text.
            cells = [cell for cell in map(marks, notebook["cells"]) if cell.get("grade") or cell.get("task")]
            if any(cell.get("checksum") != current.get(cell["grade_id"]) for cell in cells):
                regenerated.add(student)
            if handed_in := notebook["metadata"].get(KEY, {}).get("handed_in"):
                resubmitted |= {student} if handed_in != folder_digest(submitted) else set()
            elif (
                max(path.stat().st_mtime for path in [submitted, *files_in(submitted).values()])
                > graded.stat().st_mtime
            ):
                # Version 1.0 left no digest, and dates also change when a course folder is copied.
                results.remarks["files newer than the grade, so run `grade` to be sure"].add(student)

    regrade = f"Run `scaling-course grade {lesson}`"
    for found, cause, remedy in (
        (regenerated, "The lesson's points or tests changed after these were graded", regrade),
        (resubmitted, "The work in submitted/ is newer than its grade", regrade),
        (results.impossible, "Some points are above the maximum", "Mark these again in formgrader"),
    ):
        if found:
            more = f" and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
            who = ", ".join(sorted(found)[:MOST_NAMED]) + more
            raise CourseError(f"Nothing is exported. {cause} in {lesson}: {who}. {remedy}, then export.")
