"""Skip the demonstrations that a submission does not rely on, and show their stored outputs."""

from functools import cache

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import is_code, is_demo, is_students, is_test
from helpers.course import BUNDLE, Cell, notebook_path, read_cells

LOOKS_UP_NAMES = {"eval", "exec", "globals"}


def skippable(cells: list[Cell]) -> list[Cell]:
    demos = [cell for cell in cells if is_demo(cell) and not is_students(cell)]
    made_by_demos = frozenset().union(*(statements.bound(cell["source"]) for cell in demos))
    users = [cell for cell in cells if is_code(cell) and (is_students(cell) or is_test(cell))]
    used = frozenset().union(*(statements.read(cell["source"]) for cell in users))
    needed = made_by_demos if used & LOOKS_UP_NAMES else made_by_demos & used
    skipped = []
    for cell in reversed(demos):
        # Reading counts too: `model.fit(X, y)` changes `model`.
        touched = (statements.bound(cell["source"]) | statements.read(cell["source"])) & made_by_demos
        if touched & needed and "lab" not in cell["metadata"]["tags"]:
            needed |= touched
        else:
            skipped.append(cell)
    return skipped


@cache
def stored_outputs(notebook: str) -> dict[str, list[Cell]]:
    """The outputs of a bundled lesson's demonstrations, by their source."""
    path = notebook_path(BUNDLE / "solutions", notebook)
    cells = read_cells(path) if path.is_file() else []
    return {cell["source"].strip(): [*map(_joined, cell["outputs"])] for cell in cells if is_demo(cell)}


def _joined(output: Cell) -> Cell:
    if "text" in output:
        return {**output, "text": "".join(output["text"])}
    data = {kind: "".join(value) if isinstance(value, list) else value for kind, value in output["data"].items()}
    return {**output, "data": data}
