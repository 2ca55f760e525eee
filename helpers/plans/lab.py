"""A lab session's notebook, drawn from the lessons' own cells by their ids."""

import ast
import builtins
import re

from helpers.classroom.authoring.item_cells import FOR_SELF_STUDY, counted, given_cell
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    TITLE_CELL,
    is_answer,
    is_code,
    name,
    nbgrader_meta,
    new_cell,
)
from helpers.course import (
    BUNDLE,
    LESSONS,
    Cell,
    CourseError,
    check_cell_id,
    notebook_path,
    read_cells,
    unknown,
)
from helpers.learner.predictions import predictions
from helpers.plans.plan import LabSession, Link, Part

SET_UP_CELL = "setup"
SUBHEADING = re.compile(r"^(?=#{2,5} )", re.MULTILINE)
DIRECTIONS = """\
Run the cells from the top, with **Shift + Enter**. At each **Predict**, pick a letter before you \
look: it costs no points. Where a cell says `raise NotImplementedError()`, put your own code in \
its place, and run it and the check below it. For a nudge, run `hint("{first}")` in a new cell, \
with the name of your exercise. Your work is graded by the same checks, on fresh inputs too."""
CLOSING = "That is the end. **Save this notebook, and hand it in.**"


def lab_cells(lab: LabSession) -> list[Cell]:
    """The cells of the lab's source. Raises `CourseError` if they do not make a whole."""
    body: list[Cell] = []
    for number, part in enumerate(lab.parts, 1):
        try:
            body += _part_cells(part, number)
        except CourseError as error:
            raise CourseError(f'part "{part.heading}": {error}') from error
    cells = [
        given_cell("markdown", _opening(lab, body), TITLE_CELL),
        given_cell("code", _set_up([part.lesson for part in lab.parts], body), SET_UP_CELL),
        *body,
        given_cell("markdown", CLOSING, "hand_in"),
    ]
    _require_whole(cells)
    return cells


def total_points(cells: list[Cell]) -> float:
    return sum(nbgrader_meta(cell).get("points", 0) for cell in cells)


def _lesson_cells(lesson: str) -> dict[str, Cell]:
    if lesson not in LESSONS:
        raise unknown("lesson", lesson, LESSONS)
    return {cell["id"]: cell for cell in read_cells(notebook_path(BUNDLE / "source", lesson))}


def _part_cells(part: Part, number: int) -> list[Cell]:
    lesson = _lesson_cells(part.lesson)
    heading = f"## {number}. {' '.join(part.heading.split())} ({counted(part.minutes, 'minute')})"
    cells = [given_cell("markdown", heading, f"part_{number}")]
    for position, entry in enumerate(part.cells, 1):
        if isinstance(entry, Link):
            cells.append(given_cell("markdown", entry.text, f"link_{number}_{position}"))
        elif entry in lesson:
            cells.append(_borrowed(lesson[entry]))
        else:
            raise unknown(f"cell of {part.lesson}", entry, lesson)
    return cells


def _borrowed(cell: Cell) -> Cell:
    """A lesson's cell, with its headings one level down."""
    if cell["id"] == SET_UP_CELL or "personal" in cell["metadata"].get("tags", ()):
        raise CourseError(f'The cell "{cell["id"]}" serves only its whole lesson. Take it out.')
    source = cell["source"]
    if not is_code(cell):
        source = FOR_SELF_STUDY.sub("", SUBHEADING.sub("#", source))
    return new_cell(cell["cell_type"], source, cell["id"], cell["metadata"])


def _opening(lab: LabSession, body: list[Cell]) -> str:
    answers = [name(cell) for cell in body if is_answer(cell)]
    if not answers:
        raise CourseError("It has nothing to grade. Add an exercise or a written question.")
    minutes = sum(part.minutes for part in lab.parts)
    size = f"**{counted(total_points(body), 'point')}, about {counted(minutes, 'minute')}.**"
    paragraphs = [
        f"# {' '.join(lab.title.split())}",
        lab.opening.strip(),
        f"{size} {DIRECTIONS.format(first=answers[0])}",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _set_up(lessons: list[str], body: list[Cell]) -> str:
    """The lessons' set-up cells as one, importing only the names that the lab mentions."""
    nodes = [
        node
        for lesson in lessons
        for node in ast.parse(_lesson_cells(lesson)[SET_UP_CELL]["source"]).body
    ]
    calls = [ast.unparse(n) for n in nodes if not isinstance(n, ast.Import | ast.ImportFrom)]
    code = [cell["source"] for cell in body if is_code(cell)]
    quoted = [span for cell in body for span in re.findall(r"`([^`]+)`", cell["source"])]
    # `progress` and `solution` are everyday words too, so prose does not count.
    mentioned = {"hint", *statements.read(*code), *re.findall(r"\w+", " ".join(quoted + calls))}

    whole = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import)}
    parts: dict[str, set[str]] = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            used = (alias for alias in node.names if (alias.asname or alias.name) in mentioned)
            parts.setdefault(str(node.module), set()).update(map(ast.unparse, used))
    modules = sorted(filter(parts.get, parts), key=lambda each: (each.startswith("helpers"), each))
    imports = [f"from {each} import {', '.join(sorted(parts[each]))}" for each in modules]
    return "\n".join([*sorted(whole), *imports, "", *dict.fromkeys(calls)])


def _require_whole(cells: list[Cell]) -> None:
    """Refuse a repeated cell, an exercise or prediction in pieces, and a name that nothing sets."""
    ids = [cell["id"] for cell in cells]
    known = {*dir(builtins), "display"}
    for cell in cells:
        place = f'The cell "{cell["id"]}"'
        if ids.count(cell["id"]) > 1:
            raise CourseError(f"{place} is there twice, and a notebook can hold each id once.")
        if not is_code(cell):
            continue
        if is_answer(cell) and check_cell_id(cell["id"]) not in ids:
            raise CourseError(f'{place} needs "{check_cell_id(cell["id"])}" after it.')
        known |= statements.bound(cell["source"])
        if missing := sorted(statements.read(cell["source"]) - known):
            raise CourseError(f"{place} uses {', '.join(missing)}, which no earlier cell sets.")
    predictions(cells)
