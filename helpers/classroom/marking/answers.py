"""The answers of an assignment that a person marks, each with its question and its place in the gradebook."""

import html
import json
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.lms.scores import grades_by_notebook
from helpers.classroom.reports.questions import questions, wording
from helpers.classroom.submissions.cells import KEY, is_by_student, is_code, marked_answers
from helpers.classroom.submissions.files import fingerprint, folder_digest
from helpers.course import Cell, mark_scheme, read_cells


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    scheme: tuple[str, ...]

    @property
    def columns(self) -> int:
        return len(self.scheme) or 1

    @property
    def most_in_a_column(self) -> float:
        """Unless there is a point for each line of the scheme, only the marker can tell what each is worth."""
        return 1 if len(self.scheme) == self.points else self.points


@dataclass(frozen=True)
class Answer:
    """A `key` is `place`, "-" and a digest of the answer. No spreadsheet takes it for a number or a date."""

    place: str
    key: str
    student: str
    question: Question
    asked: str
    text: str
    awaits_grading: bool
    grade: Grade
    comment: Comment

    def __str__(self) -> str:
        return f"{self.question.name} of {self.student}"


def answers_in(lesson: str, gradebook: Gradebook, coursedir: CourseDirectory) -> list[Answer]:
    assignment, found = Assignment.load(lesson, coursedir, gradebook), []
    # Grading keeps a mark scheme only if its cell is locked.
    sources = assignment.folder(coursedir.source_directory).glob("*.ipynb")
    in_source = {path.stem: questions(read_cells(path)) for path in sources}
    excluded = coursedir.student_id_exclude.split(",")
    for part, grades in grades_by_notebook(gradebook, gradebook.find_assignment(lesson)).items():
        if (student := part.assignment.student_id) in excluded:
            continue
        graded = assignment.folder(coursedir.autograded_directory, student) / f"{part.name}.ipynb"
        cells, comments = read_cells(graded), {comment.name: comment for comment in part.comments}
        asked, written = questions(cells), marked_answers(cells)
        is_behind = _is_behind(graded, assignment.folder(coursedir.submitted_directory, student))
        for grade in (grade for grade in grades if grade.name in comments):
            above = in_source.get(part.name, {}).get(grade.name, asked[grade.name])
            label = f"{part.name}/{grade.name}" if len(assignment.masters) > 1 else grade.name
            question = Question(
                label, grade.cell.max_score, tuple(p for cell in above for p in mark_scheme(cell))
            )
            own = written.get(grade.name, [])
            place = f"k{fingerprint((lesson, part.name, grade.name, student))[:12]}"
            # A task has no answer cell, and is about the whole of the student's work.
            work = [
                (c["source"], c.get("attachments")) for c in own or filter(is_by_student, cells)
            ]
            found.append(
                Answer(
                    place,
                    f"{place}-{fingerprint(work)[:8]}",
                    student,
                    question,
                    asked=" ".join(" ".join(map(wording, asked[grade.name])).split()),
                    text="\n\n".join(map(_text, own))
                    or "A task: see the whole notebook in formgrader.",
                    awaits_grading=is_behind,
                    grade=grade,
                    comment=comments[grade.name],
                )
            )
    return found


def _is_behind(graded: Path, submitted: Path) -> bool:
    handed_in = json.loads(graded.read_bytes())["metadata"].get(KEY, {}).get("handed_in")
    return bool(handed_in) and submitted.is_dir() and handed_in != folder_digest(submitted)


def _text(cell: Cell) -> str:
    text = cell["source"] if is_code(cell) else html.unescape(cell["source"])
    has_more = cell.get("attachments") or cell.get("outputs")
    return f"{text}\n[See its pictures or output in formgrader.]" if has_more else text
