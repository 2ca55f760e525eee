"""Read a notebook that a student saved, in whatever state their editor left it."""

import json
import re
from pathlib import Path
from typing import Any

from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import NotGraded, is_code, new_cell
from helpers.course import Cell

MAX_CELLS = 2_000
MAX_CODE_CHARACTERS = 1_000_000
FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page"}


def read_submitted(path: Path) -> list[Cell]:
    """A notebook's cells, reduced to what grading uses."""
    data = path.read_bytes()
    if not data.strip():
        raise NotGraded("is empty")
    try:
        found = json.loads(data.decode(json.detect_encoding(data), "replace"), strict=False)["cells"]
        if len(found) > MAX_CELLS:
            raise NotGraded(f"has more than {MAX_CELLS:,} cells")
        cells = [_reduce(cell) for cell in found]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        kind = next((kind for start, kind in FORMATS.items() if data.lstrip().startswith(start)), None)
        if kind is None and b'"cells"' in data:
            raise NotGraded("is cut short or damaged") from None
        raise NotGraded(f"is {kind}, not a notebook" if kind else "is not a notebook") from None
    if sum(len(cell["source"]) for cell in cells if is_code(cell)) > MAX_CODE_CHARACTERS:
        raise NotGraded(f"has more than {MAX_CODE_CHARACTERS:,} characters of code")
    seen = set()
    for number, cell in enumerate(cells):
        if cell["id"] in seen:
            # Ids must be unique, but this one still says which cell was copied.
            cell["metadata"].setdefault("nbgrader", {"grade_id": cell["id"]})
        if cell["id"] in seen or not re.fullmatch(r"[\w-]{1,64}", cell["id"], re.ASCII):
            cell["id"] = f"submitted-cell-{number}"
        seen.add(cell["id"])
    return cells


def _reduce(cell: dict[str, Any]) -> Cell:
    try:
        metadata = {"nbgrader": {"grade_id": escaping.text(cell["metadata"]["nbgrader"]["grade_id"])}}
    except (KeyError, TypeError):
        metadata = {}
    source = escaping.text("".join(cell.get("source") or "")).replace("\r\n", "\n")
    kind = cell["cell_type"] if cell.get("cell_type") in ("code", "raw") else "markdown"
    reduced = new_cell(kind, source, str(cell.get("id") or ""), metadata)
    if kind != "code":
        reduced["attachments"] = escaping.attachments(cell.get("attachments"))
    return reduced
