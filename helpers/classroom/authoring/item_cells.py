"""An item of the catalogue as the cells of a homework, with its points and minutes."""

import inspect
import re
from functools import cache
from typing import Any

from helpers.asking.reading import answer_line, key_text
from helpers.authoring import Exercise, Problem, Question, Written
from helpers.authoring.problem import EXAMPLE_ID
from helpers.authoring.statement import answer_code, with_example
from helpers.classroom.submissions.cells import ANSWER_LINE, is_test, name, nbgrader_meta, new_cell
from helpers.classroom.submissions.shown_points import counted
from helpers.course import BUNDLE, Cell, check_cell_id, notebook_path, read_cells

MINUTES_FOR_A_POINT, MINUTES_FOR_WRITING = 5, 10
HEADING = re.compile(r"^#{2,} .*\n", re.MULTILINE)
FOR_SELF_STUDY = re.compile(r" On your own\?.*(?=\*$)", re.MULTILINE)
GOES_ON = "raises-exception"


def given_cell(kind: str, source: str, cell_id: str, *tags: str, **flags: Any) -> Cell:
    """A cell with nbgrader's metadata, locked unless it is an answer."""
    defaults = {"grade": False, "solution": False, "task": False, "locked": "solution" not in flags}
    metadata = {"nbgrader": {**defaults, "grade_id": cell_id, "schema_version": 3, **flags}}
    return new_cell(kind, source, cell_id, metadata | ({"tags": [*tags]} if tags else {}))


def points(item: Any) -> float:
    """What an item is worth: as it declares, as its lesson has it, or else by its kind."""
    if item.points is not None:
        return item.points
    if _stands_in_lesson(item):
        return sum(nbgrader_meta(cell).get("points", 0) for cell in _lesson_cells(item))
    return len(item.mark_scheme) if isinstance(item, Written) else 1


def minutes(item: Any) -> int:
    estimate = (
        MINUTES_FOR_WRITING
        if isinstance(item, Written)
        else MINUTES_FOR_A_POINT * max(points(item), 1)
    )
    return item.minutes or round(estimate)


def item_cells(item: Any, number: int, salt: str) -> list[Cell]:
    """A heading with the item's text, and then the cells in which it is answered and checked."""
    title = "Question" if isinstance(item, Written) else item.kind.title()
    worth = f" ({counted(points(item), 'point')})" if points(item) else ""
    text, cells = _text_and_cells(item, salt)
    parts = (
        f"## {number}. {title}: `{item.id}`{worth}",
        inspect.cleandoc(item.intro),
        text.strip(),
    )
    opening = re.sub(r"\n{3,}", "\n\n", "\n\n".join(filter(None, parts)))
    return [given_cell("markdown", opening, f"{item.id}_question"), *cells]


def _text_and_cells(item: Any, salt: str) -> tuple[str, list[Cell]]:
    if _stands_in_lesson(item):
        statement, *cells = _lesson_cells(item)
        return FOR_SELF_STUDY.sub("", HEADING.sub("", statement["source"])), cells
    if isinstance(item, Problem | Question):
        whose = f', student_id=student_id, salt="{salt}"'
        show = f'show_{item.kind}("{item.id}"{whose})'
        statement = given_cell("code", show, f"{item.id}_statement", "statement", GOES_ON)
        if isinstance(item, Question):
            line = answer_line(item.id, key_text(item.for_student(EXAMPLE_ID, salt)))
            answer = given_cell("code", line, item.id, ANSWER_LINE, solution=True)
            return "", [statement, answer, _test(item, f'check("{item.id}", {item.id}{whose})')]
        worked = item.as_code(item.for_student(EXAMPLE_ID, salt).worked)
        return "", [statement, *_answer_and_test(item, worked, whose)]
    if isinstance(item, Exercise):
        return with_example(item), _answer_and_test(item, answer_code(item, item.worked))
    if isinstance(item, Written):
        flags = {"solution": True, "grade": True, "points": points(item)}
        return _with_mark_scheme(item), [
            given_cell("markdown", inspect.cleandoc(item.model_answer), item.id, **flags)
        ]
    lab = given_cell("code", f'labs.show("{item.id}")', f"lab_{item.id}", "demo", "lab")
    return "" if item.intro else item.alt, [lab]


def _answer_and_test(item: Exercise | Problem, worked: str, whose: str = "") -> list[Cell]:
    signature, _, body = worked.partition("\n")
    answer = f"{signature}\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION"
    call = f'check("{item.id}", {item.id}{whose}'
    test = f"{call})\n# BEGIN HIDDEN TESTS\n{call}, fresh=True)\n# END HIDDEN TESTS"
    return [given_cell("code", answer, item.id, solution=True), _test(item, test)]


def _test(item: Any, code: str) -> Cell:
    cell_id = check_cell_id(item.id)
    return given_cell("code", code, cell_id, GOES_ON, grade=True, points=points(item))


def _with_mark_scheme(question: Written) -> str:
    scheme = "\n".join(f"- {' '.join(point.split())}" for point in question.mark_scheme)
    return (
        f"{inspect.cleandoc(question.statement)}\n\n*Double-click the cell below to answer.*\n"
        f"<!-- BEGIN MARK SCHEME -->\n\n**Mark scheme**, one point each:\n\n"
        f"{scheme}\n\n<!-- END MARK SCHEME -->"
    )


def _stands_in_lesson(item: Any) -> bool:
    return isinstance(item, Exercise | Written) and bool(item.lesson)


def _lesson_cells(item: Exercise | Written) -> list[Cell]:
    """The cell above the item's answer in its lesson, the answer, and any test."""
    cells = _source_cells(item.lesson)
    position = [*map(name, cells)].index(item.id)
    statement, answer, below = cells[position - 1 : position + 2]
    return [statement, answer, below] if is_test(below) else [statement, answer]


@cache
def _source_cells(lesson: str) -> list[Cell]:
    cells = read_cells(notebook_path(BUNDLE / "source", lesson))
    return [
        new_cell(cell["cell_type"], cell["source"], name(cell), cell["metadata"]) for cell in cells
    ]
