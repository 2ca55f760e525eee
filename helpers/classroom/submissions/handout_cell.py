"""A handout's first cell, which holds its files: writing it, and leaving it out of grading."""

import base64
import re

from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import new_cell
from helpers.course import Cell

FUNCTION = "_set_up_this_handout"
# Few lines, since VS Code takes no notice of a fold in the file.
SOURCE = f"""\
# @title Run this cell first. It sets up the notebook, and installs nothing.
def {FUNCTION}(packed):
    import base64, io, zipfile
    files = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    exec(files.read("unpack.py"), {{"__name__": "handout", "FILES": files}})
{FUNCTION}("{{packed}}")"""
FOLDED = {
    "jupyter": {"source_hidden": True},
    "cellView": "form",
    "editable": False,
    "deletable": False,
}
REMINDER = "▲ **Run the cell above first,** each time that you open this notebook."
PACKED = re.compile(r"[A-Za-z0-9+/=]{200,}")
# This comes before the limit on a notebook's code, which must stay quick to apply.
LONGEST_PARSED = 10_000


def handout_cell(archive: bytes) -> Cell:
    """The folded cell that unpacks this zip when it is run."""
    source = SOURCE.replace("{packed}", base64.b64encode(archive).decode())
    reminder = {"text/markdown": REMINDER, "text/plain": REMINDER.replace("**", "")}
    output = {"output_type": "display_data", "data": reminder, "metadata": {}}
    return new_cell("code", source, "handout_files", FOLDED) | {"outputs": [output]}


def without_handout_cell(cells: list[Cell]) -> list[Cell]:
    """The cells without that one, known by its text. Code that a student added to it stays."""
    kept = []
    for cell in cells:
        if f"{FUNCTION}(" not in cell["source"]:
            kept.append(cell)
        elif added := _additions(cell["source"]):
            kept.append(cell | {"source": added})
    return kept


def _additions(source: str) -> str:
    """The statements that a student added to the cell, and their comments below its own code."""
    emptied = PACKED.sub("", source)
    if len(emptied) > LONGEST_PARSED:
        return emptied
    readable = (part.text for part in statements.split(emptied) if part.kind != "unreadable")
    comments = statements.COMMENT.findall(emptied.rpartition(FUNCTION)[2])
    return "\n".join([*(text for text in readable if FUNCTION not in text), *comments])
