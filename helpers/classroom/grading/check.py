"""`scaling-course check`: a notebook's visible checks, through the grader's own pipeline."""

from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import compute_checksum
from traitlets.config import Config

from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.config import configure
from helpers.classroom.folder import SEED_FILE, open_course
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.runner.launch import warm_parent
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    TITLE_CELL,
    NotGraded,
    extras,
    has_failed,
    is_answer,
    is_code,
    is_demo,
    is_students,
    is_test,
    marks,
    name,
    notes_of,
)
from helpers.classroom.submissions.choosing import Choice
from helpers.classroom.submissions.files import MEGABYTE, walk
from helpers.classroom.submissions.master import Likeness, Master
from helpers.classroom.submissions.notebook_file import NotebookFile, read_submitted
from helpers.course import BUNDLE, Cell, CourseError

# The notebook may lie in a folder such as Downloads.
MOST_FILES, MOST_BYTES = 1000, 500 * MEGABYTE


def check_notebook(path: Path) -> int:
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Give the path of a saved notebook.")
    try:
        notebook = read_submitted(path)
    except NotGraded as cause:
        raise CourseError(f"{path} {cause}.") from None
    with TemporaryDirectory() as scratch, warm_parent():
        assignment = _in_course_folder(notebook) or _on_its_own(notebook, scratch)
        layout, master = assignment.coursedir, assignment.masters[0]
        pipeline = Pipeline(assignment, Autograde(coursedir=layout, config=layout.config))
        files = _files_beside(path, layout.ignore)
        try:
            graded, scores = pipeline.run("", [Choice(notebook.cells, path)], files, Path(scratch, "work"))
        except NotGraded as cause:
            raise CourseError(str(cause)) from None
    return _show(graded[master.name], scores[master.name][0], master.name)


def _in_course_folder(notebook: NotebookFile) -> Assignment | None:
    if not Path(SEED_FILE).is_file():
        return None
    layout = open_course(Path.cwd())
    releases = Path(layout.format_path(layout.release_directory, ".", "")).glob("*/*.ipynb")
    masters = [Master.read(path, path.parent.name) for path in sorted(releases)]
    master = Likeness(notebook.cells).recognise(notebook.path.name, masters)
    if master is None:
        return None
    shared = [other for other in masters if other.assignment == master.assignment and not other.provides]
    return Assignment(master.assignment, layout, [master, *(other for other in shared if other is not master)])


def _on_its_own(notebook: NotebookFile, scratch: str) -> Assignment:
    lessons = [Master.read(path, path.stem) for path in sorted(BUNDLE.glob("release/*/*.ipynb"))]
    if any(name(cell) == TITLE_CELL for cell in notebook.cells):
        lessons = []  # A homework may borrow a lesson's exercises, and is no copy of it.
    master = _as_handed_out(notebook, Likeness(notebook.cells).recognise(notebook.path.name, lessons))
    if not master:
        raise CourseError(f"{notebook.path} is not one of this course's lessons, and has no nbgrader test cells.")
    configure(config := Config())
    return Assignment(master.assignment, CourseDirectory(config=config, root=scratch), [master])


def _as_handed_out(notebook: NotebookFile, lesson: Master | None) -> Master | None:
    """An instructor may have edited the lesson. A cell that fits its checksum is theirs; `lesson` mends the rest."""
    given = {name(cell): cell for cell in lesson.cells} if lesson else {}
    cells: dict[str, Cell] = {}
    try:
        own = Master.read(notebook.path, notebook.path.stem)
        for cell in own.cells:
            if marks(cell) and marks(cell).get("checksum") == compute_checksum(nbformat.from_dict(cell)):
                cells.setdefault(name(cell), cell)
            elif name(cell) in given and (marks(cell) or marks(given[name(cell)])):
                cells.setdefault(name(cell), given[name(cell)])
            elif marks(cell) or is_demo(cell) or not (is_code(cell) or statements.defined(cell["source"])):
                cells.setdefault(name(cell), {**cell, "source": ""} if is_answer(cell) else cell)
    except (CourseError, KeyError, TypeError, AttributeError):
        return lesson
    if not any(map(is_test, cells.values())):
        return lesson

    present = {key.removesuffix("_check") for key in cells}
    present = present.union(*(statements.defined(cell["source"]) for cell in notebook.cells))
    order, place = list(cells), 0
    for key, cell in given.items():
        if key in cells:
            place = order.index(key) + 1
        elif is_test(cell) and key.removesuffix("_check") not in present:
            print(f"{key.removesuffix('_check')} is not in this notebook. If it was handed out with it, it scores 0.")
        elif is_code(cell) and marks(cell) and (key in present or not is_answer(cell)):
            order.insert(place, key)
            place += 1
    title, solutions = (lesson or own).name, {name(cell): cell["source"] for cell in own.cells}
    return Master(title, title, [(given | cells)[key] for key in order], {}, solutions=solutions)


def _files_beside(notebook: Path, ignore: list[str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    size = 0
    for file, path in walk(notebook.parent, [*ignore, ".venv"], links=True):
        if len(files) == MOST_FILES or (size := size + path.stat().st_size) > MOST_BYTES:
            print(f"The folder is large, so the notebook runs beside only its first {len(files)} files.")
            break
        files[file] = path
    return files


def _show(notebook: nbformat.NotebookNode, points: dict[str, float | None], title: str) -> int:
    for cell in filter(is_students, notebook.cells):
        for error in (o for o in cell.get("outputs", ()) if o.get("ename") not in (None, "NotImplementedError")):
            where = f"The answer cell {name(cell)}" if is_answer(cell) else "A cell that you added"
            print(f"! {where} raised an error:", *error["traceback"], sep="\n  ")
    tests = [cell for cell in notebook.cells if is_test(cell)]
    passed = [test for test in tests if not has_failed(test) and points[name(test)] == marks(test)["points"]]
    for test in tests:
        exercise, verdicts = name(test).removesuffix("_check"), list(verdicts_in(test.outputs))
        if test in passed:
            print(f"✓ {exercise}")
        elif verdicts and verdicts[-1].status is not Status.RIGHT:
            print(as_text(verdicts[-1]).replace("\n", "\n  "))
        elif has_failed(test):
            print(f"! {exercise}: {test.outputs[-1].get('traceback', [test.outputs[-1].get('text', '')])[-1].strip()}")
        else:
            print(f"! {exercise}: {points[name(test)]:g} of {marks(test)['points']:g} points")
    for cell in notebook.cells:
        if extras(cell).get("blank") and not is_code(cell):
            print(f"○ {name(cell)}: this written answer is still blank")
    for kind, where in notes_of(notebook).repairs:
        print(f"Repaired for this run, as the grader would: {kind.lower()}{f' ({where})' if where else ''}")
    print(f"{title}: {len(passed)} of {len(tests)} checks pass.")
    return 0 if len(passed) == len(tests) else 1
