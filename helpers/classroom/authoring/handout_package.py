"""The learner's part of `helpers`, as a handout carries it."""

import ast
import json
from pathlib import Path

from helpers.course import BUNDLE, LESSONS, PACKAGE, notebook_path, read_cells

LEARNERS_PART = (
    "__init__.py",
    "course.py",
    "data.py",
    "tutor.py",
    "*.csv",
    *(f"{folder}/**/*.py" for folder in ("auditing", "checking", "exercises", "labs", "problems", "reference")),
    "learner/*.py",
)
WRITTEN_ANSWERS = ("worked", "another_way")
OUTLINED = ("grade_id", "solution")


def package_files(released: Path, *, with_review: bool) -> dict[str, bytes]:
    """By path below the package. Only the review shows worked solutions, so only it gets them."""
    patterns = [*LEARNERS_PART, *["review.py"] * with_review]
    files = {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for one in patterns for path in PACKAGE.glob(one)}
    if not with_review:
        files |= {name: _without_answers(code) for name, code in files.items() if name.startswith("problems/")}
    for lesson in LESSONS:
        # The instructor may have edited the lesson that is handed out.
        notebook = released if released.stem == lesson else notebook_path(BUNDLE / "release", lesson)
        files[f"bundled/release/{lesson}/{lesson}.ipynb"] = _outline(notebook)
    return files


def _without_answers(code: bytes) -> bytes:
    """Blank the code that solves each variant. A check judges by `solution`, and never reads it."""
    lines = code.splitlines(keepends=True)
    keywords = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.keyword))
    answers = [keyword.value for keyword in keywords if keyword.arg in WRITTEN_ANSWERS]
    for text in sorted(answers, key=lambda text: (text.lineno, text.col_offset), reverse=True):
        first, last = text.lineno - 1, (text.end_lineno or text.lineno) - 1
        lines[first : last + 1] = [lines[first][: text.col_offset] + b'""' + lines[last][text.end_col_offset :]]
    return b"".join(lines)


def _outline(notebook: Path) -> bytes:
    """What `progress` needs of a lesson: its cells' names and kinds, without their text."""
    cells = []
    for cell in read_cells(notebook):
        marks = {key: value for key, value in cell["metadata"].get("nbgrader", {}).items() if key in OUTLINED}
        cells.append({"id": cell.get("id"), "cell_type": cell["cell_type"], "metadata": {"nbgrader": marks}})
    return json.dumps({"cells": [cell | {"source": ""} for cell in cells]}).encode()
