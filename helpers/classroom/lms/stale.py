"""Stop an export whose scores no longer follow from the work handed in and the lesson as it stands."""

import json
from pathlib import Path

from nbgrader.api import Assignment
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.scores import Results
from helpers.classroom.submissions.cells import KEY, is_code, is_locked, marks
from helpers.classroom.submissions.files import files_in, folder_digest, grader_digest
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
            # A checksum covers a cell's points and its text. The wording of a question decides no score.
            cells = [marks(c) for c in notebook["cells"] if marks(c).get("points") or (is_code(c) and is_locked(c))]
            if any(cell.get("checksum") != current.get(cell["grade_id"]) for cell in cells):
                regenerated.add(student)
            if notebook["metadata"].get(KEY, {}).get("grader") != grader_digest():
                results.remarks["graded by another version of the course, so run `grade`"].add(student)
            if handed_in := notebook["metadata"].get(KEY, {}).get("handed_in"):
                resubmitted |= {student} if handed_in != folder_digest(submitted) else set()
            elif _last_change(submitted) > graded.stat().st_mtime:
                # Version 1.0 left no digest, and dates also change when a course folder is copied.
                results.remarks["files newer than the grade, so run `grade` to be sure"].add(student)

    regrade = f"Run `scaling-course grade {lesson}`"
    for found, cause, remedy in (
        (regenerated, "The points or tests changed since grading", regrade),
        (resubmitted, "The work in submitted/ is newer than its grade", regrade),
        (results.impossible, "Some points are above the maximum", "Mark these again in formgrader"),
    ):
        if found:
            more = f" and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
            who = ", ".join(sorted(found)[:MOST_NAMED]) + more
            raise CourseError(f"Nothing is exported. {cause} in {lesson}: {who}. {remedy}, then export.")


def _last_change(folder: Path) -> float:
    return max(path.stat().st_mtime for path in [folder, *files_in(folder).values()])
