"""The answers that a person marks, each with its question and its place in the gradebook."""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook

from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.lms.scores import grades_by_notebook
from helpers.classroom.marking.record import key_of
from helpers.classroom.reports.pictures import text_and_pictures
from helpers.classroom.reports.questions import questions, wording
from helpers.classroom.submissions.cells import KEY, marked_answers
from helpers.classroom.submissions.files import folder_digest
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

    @property
    def shares_points(self) -> bool:
        """Whether the marker divides the points among the lines of the scheme."""
        return len(self.scheme) > 1 and self.most_in_a_column == self.points


@dataclass(frozen=True)
class Answer:
    """One student's answer, with the `cells` that hold it. A task has none."""

    key: str
    student: str
    question: Question
    asked: str
    cells: list[Cell]
    awaits_grading: bool
    grade: Grade
    comment: Comment

    def __str__(self) -> str:
        return f"{self.question.name} of {self.student}"

    @property
    def text(self) -> str:
        """What the student wrote, with "[Picture 1]" and so on in place of each picture."""
        numbers = count(1)
        texts = (
            "".join(p if isinstance(p, str) else f"[Picture {next(numbers)}]" for p in parts)
            for parts in map(text_and_pictures, self.cells)
        )
        return "\n\n".join(texts) or TASK_TEXT

    @property
    def is_more_than_text(self) -> bool:
        parts = (part for cell in self.cells for part in text_and_pictures(cell))
        has_output = any(cell["outputs"] for cell in self.cells)
        return has_output or not all(isinstance(part, str) for part in parts)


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
            answer = Answer(
                key=key_of(part, grade.name, cells),
                student=student,
                question=Question(label, grade.cell.max_score, scheme),
                asked=" ".join(" ".join(map(wording, above[grade.name])).split()),
                cells=written.get(grade.name, []),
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
