"""Make the points that a notebook's headings and title state agree with its graded cells."""

import re
from collections.abc import Sequence

from helpers.classroom.submissions.cells import TITLE_CELL, is_answer, is_code, nbgrader_meta
from helpers.course import Cell

POINTS = r"\d+(?:\.\d+)? points?"
HEADING = re.compile(r"^#{1,6} .*$", re.MULTILINE)
IN_HEADING = re.compile(rf"(?<=\(){POINTS}(?=\) *$)")
IN_TITLE = re.compile(rf"(?<=\*\*){POINTS}(?=, about |\.?\*\*)")
# How `assign` and the lessons head an item. An instructor's own headings are theirs to keep.
ITEM_HEADING = re.compile(r"#+ (?:\d+\. )?(?:Problem|Exercise|Question): `\w+`|#+ Explain it \(")


def counted(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'s' * (number != 1)}"


def show_points(cells: Sequence[Cell]) -> None:
    """Rewrite the total under the title, and each item's heading. An item ends at the next one."""
    heads = [at for at, cell in enumerate(cells) if _headings(cell)]
    for start, end in zip(heads, [*heads[1:], len(cells)], strict=False):
        cell, worth = cells[start], _worth(cells[start:end])
        for heading in [*filter(ITEM_HEADING.match, _headings(cell))][-1:] if worth else ():
            cell["source"] = cell["source"].replace(heading, IN_HEADING.sub(worth, heading), 1)
    for cell in cells:
        if nbgrader_meta(cell).get("grade_id") == TITLE_CELL and (total := _worth(cells)):
            cell["source"] = IN_TITLE.sub(total, cell["source"], count=1)


def _headings(cell: Cell) -> list[str]:
    return [] if is_code(cell) or is_answer(cell) else HEADING.findall(cell["source"])


def _worth(cells: Sequence[Cell]) -> str:
    """The cells' points in words, or "" if none of them is graded."""
    marks = [meta for meta in map(nbgrader_meta, cells) if meta.get("grade") or meta.get("task")]
    return counted(sum(float(meta.get("points") or 0) for meta in marks), "point") if marks else ""
