"""`scaling-course assign`: an nbgrader assignment made of the catalogue's items."""

import ast
import inspect
import json
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers import catalogue, content
from helpers.authoring import Exercise, Lab, Problem, Question
from helpers.authoring.problem import EXAMPLE_ID, salt_for
from helpers.classroom.authoring.handout import KERNEL
from helpers.classroom.authoring.init import generate_release
from helpers.classroom.authoring.item_cells import counted, given_cell, item_cells, minutes, points
from helpers.classroom.folder import AssignmentFolders, course_seed, locked, open_course
from helpers.classroom.submissions.cells import ID_CELL, TITLE_CELL, is_answer, is_code
from helpers.classroom.submissions.files import fingerprint
from helpers.course import LESSONS, REVIEW, Cell, CourseError, read_cells
from helpers.exercises import editions

GOOD_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
# In a source's metadata: what its cells were when `assign` wrote them.
AS_ASSIGNED = "scaling_course_assigned"
# In a source's metadata: the named sets that `assign` was given, such as ["before"].
SETS_KEY = "scaling_course_sets"
DIRECTIONS = "Run the cells from the top. Save this notebook before you hand it in."
FOR_QUESTIONS = """\
Answer a question with a letter or a number. Type it between the quotes in the cell below the \
question, and run that cell. In JupyterLab you can also click a letter. That line, as you save it, \
is your answer. The notebook says what is recorded, and your feedback whether it is right."""
FOR_CODE = """\
Run the cells from the top. Where a cell says `raise NotImplementedError()`, put your own code in its place, and run \
the check below it. Your work is graded by the same checks, on fresh inputs too. For a nudge, run `hint("{first}")` in \
a new cell, with the name of the part that you are on. Save this notebook before you hand it in.

"NumPy only" means plain Python and NumPy, without scikit-learn or SciPy. An input that has a shape is a NumPy array, \
even where an example writes it as a list, and it may hold whole numbers."""
ASK_FOR_ID = """\
## Your student id

Each student gets their own {things}, so a classmate's answers will not fit yours. Type your id between the quotes \
below, as in `student_id = "ab123"`, and run the cell. Capitals and spaces do not matter. Check it before you start: \
another id gives other {things}."""


def list_items() -> int:
    """Print the catalogue: the course's items by lesson, and then the instructor's own."""
    content.use_course_folder(None)
    own = [each.item for each in catalogue.own_items().values()]
    print(f"{'Item':28}{'Kind':10}{'Lesson':16}{'Points':>6}{'Minutes':>9}")
    for item in [*(item for lesson in LESSONS for item in catalogue.of_lesson(lesson)), *own]:
        home = item.lesson or f"{content.FOLDER}/"
        print(f"{item.id:27} {item.kind:10}{home:16}{points(item):>6g}{minutes(item):>9}")
    print("A problem or question differs for each student.")
    print("The lessons' answers are public. Minutes are estimates.")
    return 0


def assign(name: str | None, wanted: list[str], title: str | None = None) -> int:
    """Write a homework's source and release, and enter it in the gradebook."""
    layout = open_course(Path.cwd())
    own, known = catalogue.own_items(), {item.id for item in catalogue.every()}
    if not name or not wanted or (name in known and not Path(layout.source_directory, name).is_dir()):
        raise CourseError("Give a name and then the items, as in `assign hw1 my_flip`. `assign --list` shows them all.")
    items = catalogue.chosen(wanted)
    with locked(layout.root):
        _require_good_name(name, layout)
        source, release = (
            Path(layout.format_path(step, ".", name), f"{name}.ipynb")
            for step in (layout.source_directory, layout.release_directory)
        )
        salt = salt_for(course_seed(Path(layout.root)), name)
        cells = _cells(title or name, items, salt, _edition_for(source, items))
        sets = [each.removeprefix("@") for each in wanted if each.startswith("@")]
        if source.exists() and release.exists() and _digest(read_cells(source)) == _digest(cells):
            if sets and _record_sets(source, sets):
                print(f"{name} is already there with these items. It counts as @{' @'.join(sets)}.")
                return 0
            print(f"{name} is already there with these items. Nothing was changed.")
            return 0
        _require_replaceable(name, source, release, layout)
        replaces = source.exists()
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, AS_ASSIGNED: _digest(cells)}
        metadata |= {SETS_KEY: sets}
        source.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.from_dict, cells)], metadata=metadata), source)
        generate_release(layout, name)

    print(f"{name}: {_size(items)}. Wrote {os.path.relpath(source)} and {os.path.relpath(release)}.")
    if replaces:
        print(f"This replaces the earlier {name}. If students have that one, hand this one out in its place.")
    if public := [item.id for item in items if item.lesson and item.kind in ("exercise", "written")]:
        print(f"The same for everyone, with public answers: {', '.join(public)}.")
    if own.keys() & {item.id for item in items}:
        print("It has items of your own. Students need the handout, which carries them.")
    print(f"To hand it out: scaling-course handout {name} --to {name}.ipynb")
    return 0


def _record_sets(source: Path, sets: list[str]) -> bool:
    """Put the sets into a source's metadata. Returns whether it had others."""
    notebook, before = nbformat.read(source, as_version=4), source.stat()
    if notebook.metadata.get(SETS_KEY) == sets:
        return False
    notebook.metadata[SETS_KEY] = sets
    nbformat.write(notebook, source)
    # Its cells are unchanged, so the release must not look stale.
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True


def _edition_for(source: Path, items: list[Any]) -> int:
    """The newest edition of the checks, unless the homework is already there with these items."""
    cells = read_cells(source) if source.exists() else []
    answers = {cell["metadata"]["nbgrader"].get("grade_id") for cell in cells if is_answer(cell)}
    if answers - {ID_CELL} != {item.id for item in items if item.kind != Lab.kind}:
        return editions.NEWEST
    return editions.recorded_in(cell["source"] for cell in cells if is_code(cell) and not is_answer(cell))


def _require_good_name(name: str, layout: CourseDirectory) -> None:
    if not GOOD_NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use up to 50 of A to Z, digits, _ and -, and start with a letter or "
            "a digit, as in hw1. --title takes any text."
        )
    others = {path.name for path in Path(layout.root, layout.source_directory).glob("*/")} - {name}
    for taken in (*LESSONS, REVIEW, "all_students", *others):
        if taken.casefold() == name.casefold():
            raise CourseError(f"The name {taken} is taken. Choose another.")


def _require_replaceable(name: str, source: Path, release: Path, layout: CourseDirectory) -> None:
    with Gradebook(layout.db_url, layout.course_id) as gradebook:
        is_graded = any(entry.name == name and entry.num_submissions for entry in gradebook.assignments)
    if is_graded or (release.exists() and AssignmentFolders(name, layout).handed_in()):
        raise CourseError(f"Students have handed in {name}, so it was not changed. Choose another name.")
    if any(path != source or _is_edited(path) for path in source.parent.glob("*.ipynb")):
        folder = os.path.relpath(source.parent)
        raise CourseError(f"{folder} holds your own work, so it was not changed. Choose another name, or delete it.")


def _is_edited(source: Path) -> bool:
    return _digest(read_cells(source)) != json.loads(source.read_bytes()).get("metadata", {}).get(AS_ASSIGNED)


def _digest(cells: list[Cell]) -> str:
    return fingerprint(
        json.dumps([(cell["source"], cell["metadata"].get("nbgrader")) for cell in cells], sort_keys=True)
    )


def _size(items: list[Any]) -> str:
    return f"{counted(sum(map(points, items)), 'point')}, about {sum(map(minutes, items))} minutes"


def _cells(title: str, items: list[Any], salt: str, edition: int) -> list[Cell]:
    opening = f"# {' '.join(title.split())}\n\n**{_size(items)}.** {_directions(items)}"
    set_up = _set_up(items, salt, edition)
    cells = [given_cell("markdown", opening, TITLE_CELL), given_cell("code", set_up, "setup")]
    if personal := {f"{item.kind}s" for item in items if isinstance(item, Problem | Question)}:
        ask_for_id = ASK_FOR_ID.format(things=" and ".join(sorted(personal)))
        cells.append(given_cell("markdown", ask_for_id, f"{ID_CELL}_question"))
        cells.append(given_cell("code", f'student_id = "{EXAMPLE_ID}"', ID_CELL, solution=True))
    return cells + [cell for number, item in enumerate(items, 1) for cell in item_cells(item, number, salt)]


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
