"""The cells of a homework: its directions and set-up, and then its items."""

import ast
import inspect
from collections import defaultdict
from typing import Any

from helpers.authoring import Exercise, Lab, Problem, Question
from helpers.authoring.problem import EXAMPLE_ID
from helpers.classroom.authoring.item_cells import given_cell, item_cells, minutes, points
from helpers.classroom.submissions.cells import ID_CELL, TITLE_CELL
from helpers.classroom.submissions.shown_points import counted
from helpers.course import Cell
from helpers.exercises import editions

DIRECTIONS = "Run the cells from the top. Save this notebook, and hand in its `.ipynb` file."
FOR_QUESTIONS = """\
Answer a question with a letter or a number. Type it between the quotes in the cell below the \
question, and run that cell. In JupyterLab you can also click a letter. That line, as you save it, \
is your answer. The notebook only says what is recorded. You learn whether it is right from your \
feedback."""
FOR_CODE = """\
Run the cells from the top. Where a cell says `raise NotImplementedError()`, put your own code in \
its place, and run the check below it. Your code is graded by the same checks, on fresh inputs \
too. For a nudge, run `hint("{first}")` in a new cell, with the name of the part that you are on. \
Save this notebook, and hand in its `.ipynb` file.

"NumPy only" means plain Python and NumPy, without scikit-learn or SciPy. An input that has a \
shape is a NumPy array, even where an example writes it as a list, and it may hold whole numbers."""
ASK_FOR_ID = """\
## Your student id

Each student gets their own {things}, so a classmate's answers will not fit yours. Type the id \
that your instructor asked for between the quotes below, as in `student_id = "ab123"`, and run the \
cell. Capitals and spaces do not matter. Check it before you start: another id gives other {things}."""


def size(items: list[Any]) -> str:
    """The items' points and minutes, in words."""
    return f"{counted(sum(map(points, items)), 'point')}, about {sum(map(minutes, items))} minutes"


def homework_cells(title: str, items: list[Any], salt: str, edition: int) -> list[Cell]:
    """The source notebook: a title, the set-up, the student's id if needed, and each item."""
    opening = f"# {' '.join(title.split())}\n\n**{size(items)}.** {_directions(items)}"
    set_up = _set_up(items, salt, edition)
    cells = [given_cell("markdown", opening, TITLE_CELL), given_cell("code", set_up, "setup")]
    if personal := {f"{item.kind}s" for item in items if isinstance(item, Problem | Question)}:
        ask_for_id = ASK_FOR_ID.format(things=" and ".join(sorted(personal)))
        cells.append(given_cell("markdown", ask_for_id, f"{ID_CELL}_question"))
        cells.append(given_cell("code", f'student_id = "{EXAMPLE_ID}"', ID_CELL, solution=True))
    return cells + [
        cell for number, item in enumerate(items, 1) for cell in item_cells(item, number, salt)
    ]


def _directions(items: list[Any]) -> str:
    """How to answer the kinds of item that are there."""
    answered = [item for item in items if item.kind not in (Lab.kind, Question.kind)]
    has_code = any(isinstance(item, Exercise | Problem) for item in items)
    parts = [FOR_CODE.format(first=answered[0].id) if has_code else DIRECTIONS]
    if any(isinstance(item, Question) for item in items):
        parts.append(FOR_QUESTIONS)
    return "\n\n".join(parts)


def _set_up(items: list[Any], salt: str, edition: int) -> str:
    """The items' imports, each once, the edition of the checks, and the questions' names."""
    whole, parts = {"import numpy as np"}, defaultdict[str, set[str]](set)
    for node in (node for item in items for node in ast.parse(inspect.cleandoc(item.imports)).body):
        if isinstance(node, ast.Import):
            whole.add(ast.unparse(node))
        elif isinstance(node, ast.ImportFrom):
            parts[str(node.module)].update(map(ast.unparse, node.names))
    shows = {f"show_{item.kind}" for item in items if isinstance(item, Problem | Question)}
    parts["helpers"] |= {"check", "hint", *shows}
    closing = []
    if edition != editions.FIRST:
        parts["helpers"].add("use_edition")
        closing = ["", editions.set_up_line(edition)]
    if asked := [f'    "{item.id}",' for item in items if isinstance(item, Question)]:
        parts["helpers"].add("expect_answers")
        closing += ["", "expect_answers(", *asked, f'    salt="{salt}",', ")"]
    modules = sorted(parts, key=lambda module: (module.startswith("helpers"), module))
    imports = [f"from {each} import {', '.join(sorted(parts[each]))}" for each in modules]
    return "\n".join([*sorted(whole), *imports, *closing])
