"""Skip the demonstrations that a submission does not rely on, and show their stored outputs."""

from functools import cache

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import is_by_student, is_code, is_demo, is_test
from helpers.course import Cell, solved_cells

LOOKS_UP_NAMES = {"eval", "exec", "globals"}


def skippable(cells: list[Cell]) -> list[Cell]:
    """The demonstrations whose names neither the student's code nor a test uses."""
    demos = [cell for cell in cells if is_demo(cell) and not is_by_student(cell)]
    made_by_demos = statements.bound(*(cell["source"] for cell in demos))
    users = [cell for cell in cells if is_code(cell) and (is_by_student(cell) or is_test(cell))]
    used = statements.read(*(cell["source"] for cell in users))
    needed = made_by_demos if used & LOOKS_UP_NAMES else made_by_demos & used
    skipped = []
    for cell in reversed(demos):
        # Reading counts too: `model.fit(X, y)` changes `model`.
        names = statements.bound(cell["source"]) | statements.read(cell["source"])
        touched = names & made_by_demos
        if touched & needed and "lab" not in cell["metadata"]["tags"]:
            needed |= touched
        else:
            skipped.append(cell)
    return skipped


@cache
def stored_outputs(notebook: str) -> dict[str, list[Cell]]:
    """The outputs of a bundled lesson's demonstrations, by their source."""
    demos = filter(is_demo, solved_cells([notebook]))
    return {cell["source"].strip(): cell["outputs"] for cell in demos}
