"""The kinds of cell in a graded notebook, and the notes that grading leaves in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from helpers.course import Cell

# Under this key, in a notebook's or a cell's metadata, is all that grading adds.
KEY = "scaling_course"
# In the metadata of the notebooks in solutions/.
SOLUTION_KEY = "scaling_course_fingerprint"
# Two cells of an assignment that `assign` made.
TITLE_CELL, ID_CELL = "assignment_title", "student_id"
# The tag of a concept question's answer cell.
ANSWER_LINE = "answer-line"
TAKEN_FROM_ELSEWHERE = "Answer taken from another cell"


class NotGraded(Exception):
    """A submission that gets no score. The message is the cause."""


@dataclass
class Notes:
    """What grading noticed. `repairs` pairs a kind of repair with its cell or file."""

    repairs: list[list[str]] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    passed_at_home: list[str] = field(default_factory=list)
    # By concept question, a digest of the draw that the saved notebook showed.
    shown_at_home: dict[str, str] = field(default_factory=dict)
    # The submission is graded again once the time limit is higher, or while a package is lacking.
    timed_out_at: int | None = None
    lacks_package: bool = False
    # The id whose problems were graded. Where none was typed, the LMS's ids were tried.
    student_id: str = ""
    # The items that were graded by another id than that, as the student changed it on the way.
    other_ids: dict[str, str] = field(default_factory=dict)
    ids_tried: list[str] | None = None
    fingerprint: str = ""
    handed_in: str = ""
    grader: str = ""
    # By id, a digest of each of the instructor's own items as it was graded.
    own_items: dict[str, str] = field(default_factory=dict)

    def repair(self, kind: str, where: str = "") -> None:
        if [kind, where] not in self.repairs:
            self.repairs.append([kind, where])

    def flag(self, remark: str) -> None:
        """Ask the instructor to have a look."""
        if remark not in self.attention:
            self.attention.append(remark)


def notes_of(notebook: dict[str, Any]) -> Notes:
    return Notes(**notebook["metadata"].get(KEY, {}))


def nbgrader_meta(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def course_meta(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get(KEY, {})


def name(cell: Cell) -> str:
    """A cell's nbgrader id, or else its own."""
    return nbgrader_meta(cell).get("grade_id") or cell.get("id", "")


def is_code(cell: Cell) -> bool:
    return cell["cell_type"] == "code"


def is_answer(cell: Cell) -> bool:
    return bool(nbgrader_meta(cell).get("solution"))


def is_test(cell: Cell) -> bool:
    return is_code(cell) and bool(nbgrader_meta(cell).get("grade")) and not is_answer(cell)


def is_locked(cell: Cell) -> bool:
    return not is_answer(cell) and any(map(nbgrader_meta(cell).get, ("locked", "grade", "task")))


def is_demo(cell: Cell) -> bool:
    is_tagged = "demo" in cell["metadata"].get("tags", ())
    return is_code(cell) and is_tagged and not nbgrader_meta(cell).get("grade")


def is_added(cell: Cell) -> bool:
    """Whether the student added this cell."""
    return bool(course_meta(cell).get("own"))


def is_by_student(cell: Cell) -> bool:
    return is_answer(cell) or is_added(cell)


def marked_answers(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Each answer that a person marks, with the cells that the student added around it."""
    found = {}
    for at, cell in enumerate(cells):
        if is_answer(cell) and nbgrader_meta(cell).get("grade"):
            above = [*takewhile(is_added, reversed(cells[:at]))]
            found[name(cell)] = [*reversed(above), cell, *takewhile(is_added, cells[at + 1 :])]
    return found


def is_failure(output: dict[str, Any]) -> bool:
    """Whether nbgrader scores 0 for this output. Only an instructor's test writes to stderr."""
    return output["output_type"] == "error" or output.get("name") == "stderr"


def has_failed(cell: Cell) -> bool:
    return any(map(is_failure, cell.get("outputs", ())))


def new_cell(cell_type: str, source: str, cell_id: str, metadata: dict[str, Any]) -> Cell:
    cell = {"cell_type": cell_type, "id": cell_id, "metadata": metadata, "source": source}
    return {**cell, "outputs": [], "execution_count": None} if cell_type == "code" else cell
