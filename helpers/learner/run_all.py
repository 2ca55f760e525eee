"""Let Run All go past an answer that raises, and explain the NameError that follows it."""

import re
from typing import Any

from helpers.checking.display import show_markdown
from helpers.course import Cell

# JupyterLab shows the error of a cell with this tag, and runs the next cell.
GOES_ON = "raises-exception"
# Practice is not graded, so its answer cell has no nbgrader metadata.
REVIEW_ANSWER = "answer"


def tag_cells(cells: list[Cell]) -> None:
    """Tag each answer, each test, and each later cell that names an answer. A failed set-up still stops Run All."""
    answers: set[str] = set()
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        marks, tags = cell["metadata"].get("nbgrader", {}), cell["metadata"].get("tags", [])
        if marks.get("solution"):
            answers.add(marks.get("grade_id"))
        is_answer = marks.get("solution") or cell.get("id") == REVIEW_ANSWER
        uses_answer = marks.get("grade") or not answers.isdisjoint(re.findall(r"\w+", cell["source"]))
        if (is_answer or uses_answer) and GOES_ON not in tags:
            cell["metadata"]["tags"] = [*tags, GOES_ON]


def tag_for_release(nb: Any, resources: Any) -> tuple[Any, Any]:
    """`tag_cells` as a preprocessor for `generate_assignment`."""
    tag_cells(nb.cells)
    return nb, resources


def explain_missing_answer(result: Any) -> None:
    """After a cell that gave an undefined name to a check or a lab, say what to do. For IPython's `post_run_cell`."""
    error = getattr(result, "error_in_exec", None)
    if not isinstance(error, NameError) or not error.name:
        return
    call = rf"^(?:check|labs\.show|show_problem|show_question)\(.*[,=] *{re.escape(error.name)}\b"
    if re.search(call, result.info.raw_cell, re.M):
        show_markdown(
            f"**`{error.name}` is not defined yet.** Run the cell above that defines it, and then this one. "
            "If that cell shows an error, mend the line that it points to first."
        )
