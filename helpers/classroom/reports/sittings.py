"""Read the graded tests from before and after the teaching out of a course folder."""

from pathlib import Path

from nbgrader.api import Gradebook

from helpers.asking.marking import UNREADABLE
from helpers.assessment.comparison import AFTER, BEFORE, Comparison
from helpers.assessment.sitting import Response, Sitting, offered_by
from helpers.authoring import Draw, Question
from helpers.checking.verdict import Status, Verdict, verdicts_in
from helpers.classroom.authoring.assign import SETS_KEY
from helpers.classroom.folder import AssignmentFolders, read_graded
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.concept_questions import draws_for
from helpers.classroom.grading.variants import salts
from helpers.classroom.submissions.cells import is_test, notes_of
from helpers.course import CourseError


def stage_of(folder: Path) -> str | None:
    """Whether the assignment in this source folder was made from @before, @after or neither."""
    source = read_graded(folder, folder.name)
    sets = source.metadata.get(SETS_KEY, ()) if source else ()
    return next((stage for stage in (BEFORE, AFTER) if stage in sets), None)


def comparison_for(assignment: Assignment, gradebook: Gradebook) -> Comparison | None:
    """This test, with its counterpart if that is graded. None for any other assignment."""
    if not (stage := stage_of(assignment.source)):
        return None
    other_stage = AFTER if stage == BEFORE else BEFORE
    sittings = {stage: _sitting(assignment, gradebook)}
    if title := _counterpart(assignment, other_stage, gradebook):
        try:
            other = Assignment.load(title, assignment.coursedir, gradebook)
            sittings[other_stage] = _sitting(other, gradebook)
        except CourseError as error:
            return Comparison.of(sittings, obstacle=f"{title} cannot be read. {error}")
    return Comparison.of(sittings)


def _counterpart(assignment: Assignment, stage: str, gradebook: Gradebook) -> str | None:
    """The graded test of that stage with most students in common, and then the last by name."""
    own, found = _graded(assignment, gradebook), []
    for entry in gradebook.assignments:
        folders = AssignmentFolders(entry.name, assignment.coursedir)
        if (students := _graded(folders, gradebook)) and stage_of(folders.source) == stage:
            found.append((len(students & own), entry.name))
    return max(found)[1] if found else None


def _graded(folders: AssignmentFolders, gradebook: Gradebook) -> set[str]:
    rows = gradebook.assignment_submissions(folders.name)
    return {row.student_id for row in rows if row.notebooks} - folders.excluded


def _sitting(assignment: Assignment, gradebook: Gradebook) -> Sitting:
    """Students go by their name in the gradebook. The id that they typed decides only the draws."""
    master = max(assignment.masters, key=lambda master: master.name == assignment.name)
    sitting = Sitting(assignment.name, [*salts(master, Question)])
    handed_in = assignment.handed_in() - assignment.excluded
    graded = _graded(assignment, gradebook)
    for student in sorted(handed_in | graded):
        notebook = read_graded(assignment.autograded(student), master.name)
        if student not in graded or not notebook:
            sitting.leave_out(student, "not graded")
        elif not (student_id := notes_of(notebook).student_id):
            sitting.leave_out(student, "no student id")
        else:
            tests = filter(is_test, notebook.cells)
            outputs = (output for cell in tests for output in cell.outputs)
            verdicts = {verdict.exercise: verdict for verdict in verdicts_in(outputs)}
            draws = draws_for(master, student_id, notes_of(notebook).other_ids)
            sitting.add(student, {key: _response(draws[key], verdicts.get(key)) for key in draws})
    return sitting


def _response(draw: Draw, verdict: Verdict | None) -> Response:
    if not verdict or verdict.status is Status.NOT_ATTEMPTED or verdict.cause_kind == UNREADABLE:
        return Response(False, False, None, offered_by(draw))
    return Response(True, verdict.status is Status.RIGHT, verdict.mistake, offered_by(draw))
