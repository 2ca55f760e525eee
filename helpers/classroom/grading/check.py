"""`scaling-course check`: a notebook's visible checks, through the grader's own pipeline."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import compute_checksum
from traitlets.config import Config

from helpers.asking.marking import RECORDED, UNREADABLE
from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.config import configure
from helpers.classroom.folder import AssignmentFolders, open_course
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.runner.launch import warm_parent
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    TITLE_CELL,
    NotGraded,
    course_meta,
    has_failed,
    is_answer,
    is_by_student,
    is_code,
    is_demo,
    is_test,
    name,
    nbgrader_meta,
    notes_of,
)
from helpers.classroom.submissions.choosing import ChosenFile
from helpers.classroom.submissions.files import MEGABYTE, walk
from helpers.classroom.submissions.master import Master, Similarity, match_cells
from helpers.classroom.submissions.notebook_file import NotebookFile, read_submitted
from helpers.course import BUNDLE, SEED_FILE, Cell, CourseError, exercise_of

# The notebook may lie in a folder such as Downloads.
MOST_FILES, MOST_BYTES = 1000, 500 * MEGABYTE


def check_notebook(path: Path) -> int:
    """Grade one notebook on its visible tests, and print the verdicts. Returns the exit status."""
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Give the path of a saved notebook.")
    try:
        notebook = read_submitted(path)
    except NotGraded as cause:
        raise CourseError(f"{path} {cause}.") from None
    with TemporaryDirectory() as scratch, warm_parent():
        assignment = _in_course_folder(notebook) or _on_its_own(notebook, scratch)
        assignment = replace(assignment, reveals_keys=False)
        files = _files_beside(path, assignment.coursedir.ignore)
        chosen, pipeline = [ChosenFile(notebook.cells, path)], Pipeline(assignment)
        try:
            graded, scores = pipeline.run("", chosen, files, Path(scratch, "work"))
        except NotGraded as cause:
            raise CourseError(str(cause)) from None
    title = assignment.masters[0].name
    return _show(graded[title], scores[title][0], title)


def _in_course_folder(notebook: NotebookFile) -> Assignment | None:
    """The notebook's assignment in the current course folder, if there is one."""
    if not Path(SEED_FILE).is_file():
        return None
    coursedir = open_course(Path.cwd())
    releases = AssignmentFolders("", coursedir).release.glob("*/*.ipynb")
    masters = [Master.read(path, path.parent.name) for path in sorted(releases)]
    master = Similarity(notebook.cells).recognise(notebook.path.name, masters)
    if master is None:
        return None
    siblings = (m for m in masters if m.assignment == master.assignment and m is not master)
    shared = [other for other in siblings if not other.provides]
    return Assignment(master.assignment, coursedir, [master, *shared])


def _on_its_own(notebook: NotebookFile, scratch: str) -> Assignment:
    """An assignment made from the notebook itself, and from the bundled lesson that it copies."""
    lessons = [Master.read(path, path.stem) for path in sorted(BUNDLE.glob("release/*/*.ipynb"))]
    if any(name(cell) == TITLE_CELL for cell in notebook.cells):
        lessons = []  # A homework may borrow a lesson's exercises, and is no copy of it.
    lesson = Similarity(notebook.cells).recognise(notebook.path.name, lessons)
    if not (master := _as_handed_out(notebook, lesson)):
        fault = "is not one of this course's lessons, and has no nbgrader test cells"
        raise CourseError(f"{notebook.path} {fault}.")
    configure(config := Config())
    return Assignment(master.assignment, CourseDirectory(config=config, root=scratch), [master])


def _as_handed_out(notebook: NotebookFile, lesson: Master | None) -> Master | None:
    """The master behind a notebook. An instructor may have edited the lesson, or written it."""
    originals = lesson.cells if lesson else []
    cells: dict[str, Cell] = {}
    try:
        own = Master.read(notebook.path, notebook.path.stem)
        for cell, origin in zip(own.cells, match_cells(originals, own.cells), strict=True):
            if given := _as_given(cell, None if origin is None else originals[origin]):
                cells.setdefault(name(given), given)
    except (CourseError, KeyError, TypeError, AttributeError):
        return lesson
    if not any(map(is_test, cells.values())):
        return lesson

    defined = statements.defined(*(cell["source"] for cell in notebook.cells))
    present = defined.union(map(exercise_of, cells))
    order, place = list(cells), 0
    for cell in originals:  # Put back the lesson's code cells that are missing.
        key, exercise = name(cell), exercise_of(name(cell))
        if key in cells:
            place = order.index(key) + 1
        elif is_test(cell) and exercise not in present:
            print(f"{exercise} is not in this notebook. If it was handed out with it, it scores 0.")
        elif is_code(cell) and nbgrader_meta(cell) and (key in present or not is_answer(cell)):
            cells[key] = cell
            order.insert(place, key)
            place += 1
    title, solutions = (lesson or own).name, {name(cell): cell["source"] for cell in own.cells}
    return Master(title, title, [cells[key] for key in order], {}, solutions=solutions)


def _as_given(cell: Cell, original: Cell | None) -> Cell | None:
    """A cell as it was handed out, or None if the student added it."""
    meta = nbgrader_meta(cell)
    if meta and meta.get("checksum") == compute_checksum(nbformat.from_dict(cell)):
        return cell
    if original and (name(cell) == name(original) if meta else nbgrader_meta(original)):
        return original
    if meta or is_demo(cell) or not (is_code(cell) or statements.defined(cell["source"])):
        return {**cell, "source": ""} if is_answer(cell) else cell
    return None


def _files_beside(notebook: Path, ignore: list[str]) -> dict[str, Path]:
    """The files in the notebook's folder, up to the limits."""
    files: dict[str, Path] = {}
    size = 0
    for file, path in walk(notebook.parent, [*ignore, ".venv"], links=True):
        if len(files) == MOST_FILES or (size := size + path.stat().st_size) > MOST_BYTES:
            limit = f"only its first {len(files)} files"
            print(f"The folder is large, so the notebook runs beside {limit}.")
            break
        files[file] = path
    return files


def _show(notebook: nbformat.NotebookNode, points: dict[str, float | None], title: str) -> int:
    """Print the errors, verdicts, blank answers and repairs. Returns the exit status."""
    for cell in filter(is_by_student, notebook.cells):
        where = f"The answer cell {name(cell)}" if is_answer(cell) else "A cell that you added"
        for output in cell.get("outputs", ()):
            if output.get("ename") not in (None, "NotImplementedError"):
                print(f"! {where} raised an error:", *output["traceback"], sep="\n  ")
    tests, passed = [*filter(is_test, notebook.cells)], 0
    for test in tests:
        exercise, verdicts = exercise_of(name(test)), list(verdicts_in(test.outputs))
        score, maximum = points[name(test)], nbgrader_meta(test)["points"]
        if score == maximum and not has_failed(test):
            passed += 1
            is_receipt = verdicts and verdicts[0].cause_kind == RECORDED
            print(f"● {exercise}: {verdicts[0].summary}" if is_receipt else f"✓ {exercise}")
        elif verdicts and verdicts[-1].cause_kind == UNREADABLE:
            print(f"! {exercise}: {verdicts[-1].summary}")
        elif verdicts and verdicts[-1].status is not Status.RIGHT:
            print(as_text(verdicts[-1]).replace("\n", "\n  "))
        elif has_failed(test):
            lines = test.outputs[-1].get("traceback", [test.outputs[-1].get("text", "")])
            print(f"! {exercise}: {lines[-1].strip()}")
        else:
            print(f"! {exercise}: {score:g} of {maximum:g} points")
    for cell in notebook.cells:
        if course_meta(cell).get("blank") and not is_code(cell):
            print(f"○ {name(cell)}: this written answer is still blank")
    for kind, where in notes_of(notebook).repairs:
        repair = f"{kind.lower()} ({where})" if where else kind.lower()
        print(f"Repaired for this run, as the grader would: {repair}")
    print(f"{title}: {passed} of {len(tests)} checks pass.")
    if any(each.cause_kind == RECORDED for test in tests for each in verdicts_in(test.outputs)):
        print("A question passes here once an answer is recorded, whether it is right or wrong.")
    return 0 if passed == len(tests) else 1
