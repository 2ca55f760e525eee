"""Read a notebook that a student saved, in whatever state their editor left it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from helpers.classroom.submissions import escaping, saved_outputs
from helpers.classroom.submissions.cells import SOLUTION_KEY, NotGraded, is_code, new_cell
from helpers.classroom.submissions.files import MAX_FILE_BYTES, MEGABYTE
from helpers.classroom.submissions.handout_cell import without_handout_cell
from helpers.course import Cell

MAX_CELLS = 2_000
MAX_CODE_CHARACTERS = 1_000_000
FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page"}


@dataclass(frozen=True)
class NotebookFile:
    """A submitted notebook, reduced to what grading uses, with what its saved outputs tell."""

    path: Path
    cells: list[Cell]
    passed: list[str]
    shown: dict[str, str]
    is_solution: bool
    is_unicode: bool


def read_submitted(path: Path) -> NotebookFile:
    """Read a notebook, or raise NotGraded with the end of a sentence about the file."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise NotGraded(f"is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB")
    data = path.read_bytes()
    if not data.strip():
        raise NotGraded("is empty")
    decoded = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    try:
        notebook = json.loads(decoded.unicode_markup or "", strict=False)
        found = notebook["cells"]
        if len(found) > MAX_CELLS:
            raise NotGraded(f"has more than {MAX_CELLS:,} cells")
        cells = without_handout_cell([_reduce(cell) for cell in found])
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        kind = next((FORMATS[start] for start in FORMATS if data.lstrip().startswith(start)), None)
        if kind is None and b'"cells"' in data:
            raise NotGraded("is cut short or damaged") from None
        raise NotGraded(f"is {kind}, not a notebook" if kind else "is not a notebook") from None
    if sum(len(cell["source"]) for cell in cells if is_code(cell)) > MAX_CODE_CHARACTERS:
        raise NotGraded(f"has more than {MAX_CODE_CHARACTERS:,} characters of code")
    _make_ids_unique(cells)
    passed, shown = saved_outputs.passed_checks(found), saved_outputs.shown_questions(found)
    is_solution = SOLUTION_KEY in str(notebook.get("metadata"))
    is_unicode = "utf" in str(decoded.original_encoding)
    return NotebookFile(path, cells, passed[:MAX_CELLS], shown, is_solution, is_unicode)


def _make_ids_unique(cells: list[Cell]) -> None:
    seen = set()
    for number, cell in enumerate(cells):
        if cell["id"] in seen:  # It still says which cell was copied.
            cell["metadata"].setdefault("nbgrader", {"grade_id": cell["id"]})
        if cell["id"] in seen or not re.fullmatch(r"[\w-]{1,64}", cell["id"], re.ASCII):
            cell["id"] = f"submitted-cell-{number}"
        seen.add(cell["id"])


def _reduce(cell: dict[str, Any]) -> Cell:
    """A cell with only its type, text, ids, pictures and place in the order of running."""
    try:
        grade_id = escaping.text(cell["metadata"]["nbgrader"]["grade_id"])
        metadata = {"nbgrader": {"grade_id": grade_id}}
    except (KeyError, TypeError):
        metadata = {}
    source = re.sub(r"\r\n?", "\n", escaping.text("".join(cell.get("source") or "")))
    kind = cell["cell_type"] if cell.get("cell_type") in ("code", "raw") else "markdown"
    reduced = new_cell(kind, source, str(cell.get("id") or ""), metadata)
    if kind != "code":
        reduced["attachments"] = escaping.attachments(cell.get("attachments"))
    elif type(count := cell.get("execution_count")) is int:
        reduced["execution_count"] = count
    return reduced
