"""Where an instructor finds the lab or demonstration that refutes a misconception."""

import re

from helpers.authoring import Misconception
from helpers.course import BUNDLE, LESSONS, CourseError, notebook_path, read_cells
from helpers.questions.refutation import Refutation, refutation

HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)


def where_to_teach(misconception: Misconception) -> str:
    """The place in words, or "" if the misconception names none."""
    try:
        place = refutation(misconception)
    except CourseError:
        # An instructor's misconception may name a lab that has been deleted since.
        return ""
    if not place:
        return ""
    if not place.is_lab and (section := _section(place)):
        return f"the demonstration under “{section}” in lesson {place.lesson}"
    return place.label


def _section(place: Refutation) -> str:
    """The heading above a demonstration, since a reader cannot see a cell's id."""
    if place.lesson not in LESSONS:
        return ""
    heading = ""
    for cell in read_cells(notebook_path(BUNDLE / "source", place.lesson)):
        if cell["id"] == place.cell:
            return heading
        if cell["cell_type"] == "markdown" and (found := HEADING.findall(cell["source"])):
            heading = found[-1]
    return ""
