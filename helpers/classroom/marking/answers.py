"""The answers that a person marks, each with its question and its place in the gradebook."""

import html
import json
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.lms.scores import grades_by_notebook
from helpers.classroom.reports.questions import questions, wording
from helpers.classroom.submissions.cells import KEY, is_by_student, is_code, marked_answers
from helpers.classroom.submissions.files import fingerprint, folder_digest
from helpers.course import Cell, mark_scheme, read_cells

TASK_TEXT = "A task: see the whole notebook in formgrader."


@dataclass(frozen=True)
class Question:
    """A written question. `scheme` has a line for each thing that earns points."""

    name: str
    points: float
    scheme: tuple[str, ...]

    @property
    def columns(self) -> int:
        return len(self.scheme) or 1

    @property
    def most_in_a_column(self) -> float:
        """1 if each line of the scheme is worth a point. Otherwise only the marker can tell."""
        return 1 if len(self.scheme) == self.points else self.points


@dataclass(frozen=True)
class Answer:
    """One student's answer. Its `key` is a hash of its place, "-" and a hash of its content."""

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


def answers_in(assignment: Assignment, gradebook: Gradebook) -> list[Answer]:
    """Every graded answer that a person marks."""
    entry, found = gradebook.find_assignment(assignment.name), []
    # Grading keeps a mark scheme only if its cell is locked.
    sources = {path.stem: questions(read_cells(path)) for path in assignment.source.glob("*.ipynb")}
    for part, grades in grades_by_notebook(gradebook, entry).items():
        if (student := part.assignment.student_id) in assignment.excluded:
            continue
        graded = assignment.autograded(student) / f"{part.name}.ipynb"
        cells, comments = read_cells(graded), {comment.name: comment for comment in part.comments}
        above, written = questions(cells), marked_answers(cells)
        is_behind = _is_behind(graded, assignment.submitted(student))
        for grade in (grade for grade in grades if grade.name in comments):
            in_source = sources.get(part.name, {}).get(grade.name, above[grade.name])
            scheme = tuple(point for cell in in_source for point in mark_scheme(cell))
            label = f"{part.name}/{grade.name}" if len(assignment.masters) > 1 else grade.name
            own = written.get(grade.name, [])
            # It starts with a letter, so that no spreadsheet takes it for a number or a date.
            place = f"k{fingerprint((assignment.name, part.name, grade.name, student))[:12]}"
            # A task has no answer cell, and is about the whole of the student's work.
            content = own or filter(is_by_student, cells)
            work = [(cell["source"], cell.get("attachments")) for cell in content]
            answer = Answer(
                key=f"{place}-{fingerprint(work)[:8]}",
                student=student,
                question=Question(label, grade.cell.max_score, scheme),
                asked=" ".join(" ".join(map(wording, above[grade.name])).split()),
                text="\n\n".join(map(_text, own)) or TASK_TEXT,
                awaits_grading=is_behind,
                grade=grade,
                comment=comments[grade.name],
            )
            found.append(answer)
    return found


def _is_behind(graded: Path, submitted: Path) -> bool:
    """Whether the student has handed in other work since this notebook was graded."""
    handed_in = json.loads(graded.read_bytes())["metadata"].get(KEY, {}).get("handed_in")
    return bool(handed_in) and submitted.is_dir() and handed_in != folder_digest(submitted)


def _text(cell: Cell) -> str:
    text = cell["source"] if is_code(cell) else html.unescape(cell["source"])
    has_more = cell.get("attachments") or cell.get("outputs")
    return f"{text}\n[See its pictures or output in formgrader.]" if has_more else text
