"""All that an assignment can hold: the lessons' exercises and written questions, and the problems."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from helpers import problems
from helpers.classroom.authoring.assign_context import CONTEXT, Context
from helpers.classroom.submissions.cells import is_answer, is_code, name, nbgrader_meta, new_cell
from helpers.course import BUNDLE, LESSONS, Cell, check_cell_id, notebook_path, read_cells

MINUTES_FOR_A_POINT, MINUTES_FOR_A_QUESTION = 5, 10
# Whose variants the instructor's own copy solves.
EXAMPLE_ID = "example"
HEADING = re.compile(r"^#{2,} .*\n", re.MULTILINE)
FOR_SELF_STUDY = re.compile(r" On your own\?.*(?=\*$)", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    """`cells` holds a lesson's statement, answer and any test. A problem's cells depend on the assignment."""

    id: str
    kind: str
    lesson: str
    points: float
    minutes: int
    cells: tuple[Cell, ...] = ()
    set_up: str = ""

    def as_cells(self, number: int, salt: str) -> list[Cell]:
        heading = f"## {number}. {self.kind.title()}: `{self.id}` ({self.points:g} point{'s' * (self.points != 1)})"
        text, rest = (_standing_alone(self), [*self.cells[1:]]) if self.cells else ("", _problem_cells(self, salt))
        return [graded_cell("markdown", f"{heading}\n\n{text}".strip(), f"{self.id}_question"), *rest]


def graded_cell(kind: str, source: str, cell_id: str, tags: tuple[str, ...] = (), **given: Any) -> Cell:
    """A cell with nbgrader's metadata, locked unless it is an answer."""
    flags = {"grade": False, "solution": False, "task": False, "locked": "solution" not in given}
    metadata = {"nbgrader": {**flags, "grade_id": cell_id, "schema_version": 3, **given}}
    return new_cell(kind, source, cell_id, metadata | ({"tags": [*tags]} if tags else {}))


def every_item() -> Iterator[Item]:
    for lesson in LESSONS:
        cells = read_cells(notebook_path(BUNDLE / "source", lesson))
        cells = [new_cell(cell["cell_type"], cell["source"], name(cell), cell["metadata"]) for cell in cells]
        named = {name(cell): cell for cell in cells}
        for above, answer in zip(cells, cells[1:], strict=False):
            if not is_answer(answer):
                continue
            item, minutes = name(answer), CONTEXT.get(name(answer), Context()).minutes
            if is_code(answer):
                points = nbgrader_meta(test := named[check_cell_id(item)])["points"]
                minutes = minutes or round(MINUTES_FOR_A_POINT * points)
                yield Item(item, "exercise", lesson, points, minutes, (above, answer, test), named["setup"]["source"])
            else:
                minutes = minutes or MINUTES_FOR_A_QUESTION
                yield Item(item, "question", lesson, nbgrader_meta(answer)["points"], minutes, (above, answer))
        for problem in problems.of_lesson(lesson):
            yield Item(problem.id, "problem", lesson, problem.points, problem.minutes)


def _standing_alone(item: Item) -> str:
    context = CONTEXT.get(item.id, Context())
    text = FOR_SELF_STUDY.sub("", HEADING.sub("", item.cells[0]["source"]))
    return re.sub(r"\n{3,}", "\n\n", f"{context.before}\n\n{text}").strip()


def _problem_cells(item: Item, salt: str) -> list[Cell]:
    problem, whose = problems.find(item.id), f'student_id=student_id, salt="{salt}"'
    signature, _, body = problem.as_code(problem.for_student(EXAMPLE_ID, salt).worked).partition("\n")
    answer = f"{signature}\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION"
    test = f"""\
        check("{item.id}", {item.id}, {whose})
        # BEGIN HIDDEN TESTS
        check("{item.id}", {item.id}, {whose}, fresh=True)
        # END HIDDEN TESTS"""
    goes_on = ("raises-exception",)
    return [
        graded_cell("code", f'show_problem("{item.id}", {whose})', f"{item.id}_statement", ("statement", *goes_on)),
        graded_cell("code", answer, item.id, solution=True),
        graded_cell("code", textwrap.dedent(test), check_cell_id(item.id), goes_on, grade=True, points=item.points),
    ]
