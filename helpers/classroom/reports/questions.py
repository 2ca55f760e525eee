"""The question above each answer, and its mark scheme."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from helpers.classroom.submissions.cells import is_added, is_answer, is_code, name, nbgrader_meta
from helpers.course import MARK_SCHEME, Cell

_DIRECTION = re.compile(r"""double[- ]click|\b(?:solution|hint)\(["']""", re.IGNORECASE)
# A whole line in italics, or else a sentence.
_PASSAGE = re.compile(r"^\*[^*\n]+\*$|\S.*?(?:[.?!](?=\s)|$)", re.MULTILINE)


def is_statement(cell: Cell) -> bool:
    """Whether this cell's output is a problem that differs for each student."""
    return is_code(cell) and "statement" in cell["metadata"].get("tags", ()) and not is_added(cell)


def questions(cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """For each answer, the text cell and statements just above it. A task is its own question."""
    given, found = [cell for cell in cells if not is_added(cell)], {}
    for position, cell in enumerate(given):
        if nbgrader_meta(cell).get("task"):
            found[name(cell)] = [cell]
        elif is_answer(cell):
            start = position - len([*takewhile(is_statement, reversed(given[:position]))])
            if start and not is_code(given[start - 1]) and not is_answer(given[start - 1]):
                start -= 1
            found[name(cell)] = given[start:position]
    return found


def scheme_text(cell: Cell) -> str:
    """A question's mark scheme as Markdown, without the two lines that enclose it."""
    schemes = (match[0].split("\n")[1:-1] for match in MARK_SCHEME.finditer(cell["source"]))
    return "\n\n".join("\n".join(lines).strip() for lines in schemes)


def wording(cell: Cell) -> str:
    """A question as Markdown, without its mark scheme or directions for use in a notebook."""
    text = MARK_SCHEME.sub("", cell["source"])
    if is_statement(cell):
        bundles = (output.get("data", {}) for output in cell["outputs"])
        text = "\n\n".join("".join(bundle.get("text/markdown", "")) for bundle in bundles)
    return _without_directions(text)


@lru_cache(256)
def _without_directions(text: str) -> str:
    return _PASSAGE.sub(lambda part: "" if _DIRECTION.search(part[0]) else part[0], text).strip()
