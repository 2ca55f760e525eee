"""`scaling-course assign`: an nbgrader assignment made of the catalogue's items."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.coursedir import CourseDirectory

from helpers import catalogue, content
from helpers.authoring import Exercise, Lab, Problem, Written
from helpers.authoring.problem import salt_for
from helpers.classroom.authoring.handout import KERNEL
from helpers.classroom.authoring.homework import homework_cells, size
from helpers.classroom.authoring.init import generate_release
from helpers.classroom.authoring.item_cells import minutes, points
from helpers.classroom.folder import (
    AssignmentFolders,
    course_seed,
    locked,
    open_course,
    open_gradebook,
)
from helpers.classroom.preprocessors import new_notebook
from helpers.classroom.submissions.cells import ID_CELL, TITLE_CELL, is_answer, is_code
from helpers.classroom.submissions.files import fingerprint
from helpers.course import LESSONS, REVIEW, Cell, CourseError, read_cells
from helpers.exercises import editions
from helpers.problems import Replaced
from helpers.whole_files import write_whole

GOOD_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
# In a source's metadata: what its cells were when `assign` wrote them.
AS_ASSIGNED = "scaling_course_assigned"
# In a source's metadata: the named sets that `assign` was given, such as ["before"].
SETS_KEY = "scaling_course_sets"


def list_items() -> int:
    """Print the catalogue: the course's items by lesson, and then the instructor's own."""
    content.use_course_folder(None)
    own = [each.item for each in catalogue.own_items().values()]
    print(f"{'Item':28}{'Kind':10}{'Lesson':16}{'Points':>6}{'Minutes':>9}")
    for item in [*(item for lesson in LESSONS for item in catalogue.of_lesson(lesson)), *own]:
        home = item.lesson or f"{content.FOLDER}/"
        print(f"{item.id:27} {item.kind:10}{home:16}{points(item):>6g}{minutes(item):>9}")
    _print_successors(catalogue.every(Problem))
    print("A problem or question differs for each student.")
    print("The lessons' answers are public. Minutes are estimates.")
    return 0


def assign(name: str | None, wanted: list[str], title: str | None = None) -> int:
    """Write a homework's source and release, and enter it in the gradebook."""
    coursedir = open_course(Path.cwd())
    is_new = not Path(coursedir.source_directory, name or "").is_dir()
    if not name or not wanted or (is_new and name in (item.id for item in catalogue.every())):
        example = "as in `assign hw1 my_vote`. `assign --list` shows them all."
        raise CourseError(f"Give a name and then the items, {example}")
    items, folders = catalogue.chosen(wanted), AssignmentFolders(name, coursedir)
    sets = [each.removeprefix("@") for each in wanted if each.startswith("@")]
    source, release = folders.source / f"{name}.ipynb", folders.release / f"{name}.ipynb"
    with locked(coursedir.root):
        _require_good_name(name, coursedir)
        salt = salt_for(course_seed(Path(coursedir.root)), name)
        cells = homework_cells(title or name, items, salt, _edition_for(source, items))
        replaces = source.exists()
        if replaces and release.exists() and _asks_the_same(read_cells(source), cells):
            has_new_sets = sets and _record_sets(source, sets)
            change = f"It counts as @{' @'.join(sets)}." if has_new_sets else "Nothing was changed."
            print(f"{name} is already there with these items. {change}")
            return 0
        _require_replaceable(folders, source, release)
        _write_source(source, cells, sets)
        generate_release(coursedir, name)

    print(f"{name}: {size(items)}. Wrote {os.path.relpath(source)} and {os.path.relpath(release)}.")
    if replaces:
        advice = "If students have that one, hand this one out in its place."
        print(f"This replaces the earlier {name}. {advice}")
    _print_cautions(items)
    print(f"To hand it out: scaling-course handout {name} --to {name}.ipynb")
    return 0


def _write_source(source: Path, cells: list[Cell], sets: list[str]) -> None:
    metadata: dict[str, Any] = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    metadata |= {AS_ASSIGNED: _digest(cells), SETS_KEY: sets}
    source.parent.mkdir(parents=True, exist_ok=True)
    write_whole(source, nbformat.writes(new_notebook(cells, metadata)) + "\n")


def _print_cautions(items: list[Any]) -> None:
    """Say which items have public answers, and whether students need the handout."""
    in_lessons = [item for item in items if item.lesson]
    if public := [item.id for item in in_lessons if isinstance(item, Exercise | Written)]:
        print(f"The same for everyone, with public answers: {', '.join(public)}.")
    _print_successors(items)
    if in_lessons != items:
        print("It has items of your own. Students need the handout, which carries them.")


def _print_successors(items: Iterable[Any]) -> None:
    for item in items:
        if isinstance(item, Replaced):
            print(f"Prefer {item.successor} to {item.id}, whose variants are not equally hard.")


def _record_sets(source: Path, sets: list[str]) -> bool:
    """Put the sets into a source's metadata. Returns whether it had others."""
    notebook, before = nbformat.read(source, as_version=4), source.stat()
    if notebook.metadata.get(SETS_KEY) == sets:
        return False
    notebook.metadata[SETS_KEY] = sets
    write_whole(source, nbformat.writes(notebook) + "\n")
    # Its cells are unchanged, so the release must not look stale.
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True


def _edition_for(source: Path, items: list[Any]) -> int:
    """The newest edition of the checks, unless the homework is already there with these items."""
    cells = read_cells(source) if source.exists() else []
    answers = {cell["metadata"]["nbgrader"].get("grade_id") for cell in cells if is_answer(cell)}
    if answers - {ID_CELL} != {item.id for item in items if item.kind != Lab.kind}:
        return editions.NEWEST
    return editions.recorded_in(
        cell["source"] for cell in cells if is_code(cell) and not is_answer(cell)
    )


def _require_good_name(name: str, coursedir: CourseDirectory) -> None:
    if not GOOD_NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use up to 50 of A to Z, digits, _ and -, and "
            "start with a letter or a digit, as in hw1. --title takes any text."
        )
    sources = Path(coursedir.root, coursedir.source_directory).glob("*/")
    for taken in (*LESSONS, REVIEW, "all_students", *({path.name for path in sources} - {name})):
        if taken.casefold() == name.casefold():
            raise CourseError(f"The name {taken} is taken. Choose another.")


def _require_replaceable(folders: AssignmentFolders, source: Path, release: Path) -> None:
    """Refuse to replace a homework that has been handed in, or that its instructor has edited."""
    with open_gradebook(folders.coursedir) as gradebook:
        graded = {entry.name for entry in gradebook.assignments if entry.num_submissions}
    advice = "so it was not changed. Choose another name"
    if folders.name in graded or (release.exists() and folders.handed_in()):
        raise CourseError(f"Students have handed in {folders.name}, {advice}.")
    if any(path != source or _is_edited(path) for path in source.parent.glob("*.ipynb")):
        folder = os.path.relpath(source.parent)
        raise CourseError(f"{folder} holds your own work, {advice}, or delete it.")


def _is_edited(source: Path) -> bool:
    as_assigned = json.loads(source.read_bytes()).get("metadata", {}).get(AS_ASSIGNED)
    return _digest(read_cells(source)) != as_assigned


def _asks_the_same(old: list[Cell], new: list[Cell]) -> bool:
    """Whether two homeworks differ at most in their directions, which a later version may reword."""

    def short(cell: Cell) -> Cell:
        is_directions = cell.get("id") in (TITLE_CELL, f"{ID_CELL}_question")
        return cell | {"source": cell["source"].partition("\n")[0]} if is_directions else cell

    return _digest([*map(short, old)]) == _digest([*map(short, new)])


def _digest(cells: list[Cell]) -> str:
    """A hash of the cells' text and nbgrader metadata."""
    parts = [(cell["source"], cell["metadata"].get("nbgrader")) for cell in cells]
    return fingerprint(json.dumps(parts, sort_keys=True))
