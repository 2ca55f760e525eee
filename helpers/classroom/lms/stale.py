"""Stop an export whose scores do not follow from the current work and the current tests."""

from collections.abc import Collection
from datetime import timedelta
from pathlib import Path

from helpers import content
from helpers.classroom.folder import read_graded
from helpers.classroom.lms.filling import StudentRow
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.submissions.cells import KEY, is_code, is_locked, name, nbgrader_meta
from helpers.classroom.submissions.files import files_in, folder_digest, grader_digest
from helpers.course import Cell, CourseError

MOST_NAMED = 10


def require_current(results: ClassResults) -> None:
    """Raise if a score is known to be out of date, and add a remark where it may be."""
    folders, lesson, remarks = results.folders, results.lesson, results.remarks
    regenerated, resubmitted = set(), set()
    for part in results.entry.notebooks:
        checksums = {cell.name: cell.checksum for cell in part.source_cells}
        for student in (results.handed_in & set(results.totals)) - folders.excluded:
            submitted, graded = folders.submitted(student), folders.autograded(student)
            if (notebook := read_graded(graded, part.name)) is None:
                remarks["no autograded notebook, so the score could not be checked"].add(student)
                continue
            for cell in filter(_decides_score, notebook.cells):
                if nbgrader_meta(cell).get("checksum") != checksums.get(name(cell)):
                    regenerated.add(student)
            notes = notebook.metadata.get(KEY, {})
            if content.edited_since(notes.get("own_items", {})):
                regenerated.add(student)
            if notes.get("grader") != grader_digest():
                remarks["graded by another version of the course, so run `grade`"].add(student)
            if notes.get("handed_in"):
                if notes["handed_in"] != folder_digest(submitted):
                    resubmitted.add(student)
            elif _last_change(submitted) > (graded / f"{part.name}.ipynb").stat().st_mtime:
                # Version 1.0 left no digest, and dates also change when a course folder is copied.
                remarks["files newer than the grade, so run `grade` to be sure"].add(student)

    regrade = f"Run `scaling-course grade {lesson}`"
    mark_again = "Mark these again in formgrader"
    for found, cause, remedy in (
        (regenerated, "The points or tests changed since grading", regrade),
        (resubmitted, "The work in submitted/ is newer than its grade", regrade),
        (results.above_maximum, "Some points are above the maximum", mark_again),
    ):
        if found:
            _stop(results, found, cause, remedy)


def require_same_penalties(results: ClassResults, lines: list[StudentRow], option: str) -> None:
    """Raise if a sheet's times would change a late penalty. `option` gives `grade` that sheet."""
    policy, changed = results.late_policy, set()
    for line in lines:
        if line.student and line.student in results.totals and line.submitted:
            row, score = results.parts[line.student][0].assignment, results.totals[line.student]
            due = results.entry.duedate + (policy.deadlines.extension(row) or timedelta())
            late = (line.submitted - due).total_seconds(), policy.deadlines.seconds_late(row)
            costs = (policy.penalty(line.student, score.raw_score, s) if s > 0 else 0 for s in late)
            if len({cost or 0 for cost in costs}) > 1:
                changed.add(line.student)
    if changed:
        cause = "The times in Moodle's worksheet change a late penalty"
        _stop(results, changed, cause, f"Run `scaling-course grade {results.lesson}{option}`")


def _stop(results: ClassResults, found: Collection[str], cause: str, remedy: str) -> None:
    more = f" and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
    who = ", ".join(sorted(found)[:MOST_NAMED]) + more
    advice = f"{remedy}, then export."
    raise CourseError(f"Nothing is exported. {cause} in {results.lesson}: {who}. {advice}")


def _decides_score(cell: Cell) -> bool:
    """Whether a cell has points or is the course's code. The wording of a question is neither."""
    return bool(nbgrader_meta(cell).get("points")) or (is_code(cell) and is_locked(cell))


def _last_change(folder: Path) -> float:
    return max(path.stat().st_mtime for path in [folder, *files_in(folder).values()])
