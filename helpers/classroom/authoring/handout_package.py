"""The part of `helpers` that a handout carries, with the instructor's own items."""

import ast
import json
from collections.abc import Iterable
from pathlib import Path

from helpers import content
from helpers.course import BUNDLE, LESSONS, PACKAGE, notebook_path, read_cells
from helpers.layout import notebook_files

# The arguments that only a key, the review or a marker needs. A check judges by `solution`.
ANSWERS = ("worked", "another_way", "model_answer", "mark_scheme")
OUTLINED = ("grade_id", "solution")


def package_files(
    released: Path, own: Iterable[content.OwnItem], *, with_review: bool
) -> dict[str, bytes]:
    """By path below the package. Only the review shows worked solutions, so only it gets them."""
    files = {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for path in notebook_files()}
    if not with_review:
        files |= {
            name: _without_answers(code)
            for name, code in files.items()
            if name.startswith("problems/")
        }
    for each in own:
        carried = {name: path.read_bytes() for name, path in each.data_files.items()}
        carried[each.file.name] = _without_answers(each.file.read_bytes())
        _require_no_model_answer(each, carried[each.file.name])
        files |= {f"bundled/{content.FOLDER}/{name}": data for name, data in carried.items()}
    for lesson in LESSONS:
        # The instructor may have edited the lesson that is handed out.
        notebook = (
            released if released.stem == lesson else notebook_path(BUNDLE / "release", lesson)
        )
        files[f"bundled/release/{lesson}/{lesson}.ipynb"] = _outline(notebook)
    return files


def _without_answers(code: bytes) -> bytes:
    """The code with its written-out answers blanked, and without its comments."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg in ANSWERS:
            node.value = ast.List([]) if node.arg == "mark_scheme" else ast.Constant("")
    return ast.unparse(tree).encode()


def _require_no_model_answer(own: content.OwnItem, blanked: bytes) -> None:
    """Refuse an answer that stands in a variable, where blanking the argument does not reach it."""
    texts = {node.value for node in ast.walk(ast.parse(blanked)) if isinstance(node, ast.Constant)}
    secrets = {getattr(own.item, name, "") for name in ("worked", "model_answer")}
    if texts & ({*secrets, *getattr(own.item, "mark_scheme", ())} - {""}):
        advice = (
            "Write `worked`, `model_answer` and `mark_scheme` in their arguments, not in variables."
        )
        raise content.refusal(own, f"Students could read the answer to {own.item.id}. {advice}")


def _outline(notebook: Path) -> bytes:
    """What `progress` needs of a lesson: its cells' names and kinds, without their text."""
    cells = []
    for cell in read_cells(notebook):
        marks = {
            key: value
            for key, value in cell["metadata"].get("nbgrader", {}).items()
            if key in OUTLINED
        }
        cells.append(
            {"id": cell.get("id"), "cell_type": cell["cell_type"], "metadata": {"nbgrader": marks}}
        )
    return json.dumps({"cells": [cell | {"source": ""} for cell in cells]}).encode()
