"""`scaling-course handout`: a released notebook, with a first cell that carries all that it needs."""

import io
import json
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from helpers import catalogue, verify
from helpers.classroom.authoring import handout_unpack
from helpers.classroom.authoring.handout_package import package_files
from helpers.classroom.folder import open_course, step_holding, write_keeping_earlier
from helpers.classroom.grading import judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.runner import confine
from helpers.classroom.submissions.cells import SOLUTION_KEY, TITLE_CELL, is_code, name
from helpers.classroom.submissions.files import MEGABYTE, files_in
from helpers.classroom.submissions.handout_cell import handout_cell
from helpers.classroom.submissions.master import Master
from helpers.course import CourseError

# An editor has to hold the files as one line of text, and send it to the kernel.
MOST_BYTES, MOST_PACKED_BYTES = 100 * MEGABYTE, 10 * MEGABYTE
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOR_INSTRUCTORS = re.compile(rb"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|" + SOLUTION_KEY.encode())
USES_REVIEW = re.compile(r"helpers(?:\.| import (?:\([^)]*|.*))\breview\b")


def write_handout(wanted: str, to: Path) -> int:
    """Write the handout of an assignment, or of one of its notebooks if `wanted` is NAME/NOTEBOOK."""
    layout = open_course(Path.cwd())
    _refuse_as_target(to, layout)
    assignment_name, _, notebook_name = wanted.partition("/")
    with Gradebook(layout.db_url, layout.course_id) as gradebook:
        assignment = Assignment.load(assignment_name, layout, gradebook)
    master, folder = (
        choose_notebook(assignment, notebook_name.removesuffix(".ipynb")),
        assignment.folder(layout.release_directory),
    )
    _try_items(assignment, master)
    released = folder / f"{master.name}.ipynb"
    beside = _read_release(assignment, master)
    notebook = json.loads(beside.pop(released.name))

    files = {"unpack.py": Path(handout_unpack.__file__).read_bytes()}
    files |= {handout_unpack.BESIDE + file: content for file, content in beside.items()}
    code = "\n".join(cell["source"] for cell in filter(is_code, master.cells))
    code += "".join(
        text.decode("utf-8", "replace") for file, text in beside.items() if file.endswith((".py", ".ipynb"))
    )
    # An instructor's own module of that name is what their notebook imports.
    if "helpers" in code and not {"helpers.py", "helpers/__init__.py"} & beside.keys():
        package = package_files(released, assignment.own_items.values(), with_review=bool(USES_REVIEW.search(code)))
        files |= {handout_unpack.PACKAGE + file: content for file, content in package.items()}
    if len(archive := _zipped(files)) > MOST_PACKED_BYTES:
        raise _too_large(folder, f"{MOST_PACKED_BYTES // MEGABYTE} MB when zipped")

    first = handout_cell(archive)
    if notebook["nbformat_minor"] < 5:
        del first["id"]
    notebook["cells"].insert(0, first)
    notebook["metadata"]["kernelspec"] = KERNEL
    write_keeping_earlier(to, f"{json.dumps(notebook, indent=1)}\n".encode())

    print(f"Wrote {to} ({to.stat().st_size / 1024:,.0f} KB). It is the only file that students need.")
    sent = {own.file for own in assignment.own_items.values()}
    for item_id, own in catalogue.own_items().items():
        if own.file in sent and item_id not in assignment.own_items:
            print(f"Warning: it also carries {item_id}, which shares {own.file.name} with one of its items.")
    if beside:
        print(f"It also carries: {', '.join(beside)}")
    for warning in sorted({*assignment.warnings()} - {confine.warning()}, key=str):
        print(f"Warning: {warning}")
    return 0


def _try_items(assignment: Assignment, master: Master) -> None:
    """Stop if a check could not work in the handout, and warn of what `verify` would."""
    if any(name(cell) == TITLE_CELL for cell in master.cells):
        judge.prepare(master, assignment.seed)
    for item_id, own in assignment.own_items.items():
        if fault := verify.first_fault(own):
            if verify.DECLARE_DATA in fault:
                raise CourseError(f"{item_id} would not work for students. {fault}")
            print(f"Warning: {item_id} does not pass `verify`. {fault}")


def _refuse_as_target(to: Path, layout: CourseDirectory) -> None:
    if to.suffix.lower() != ".ipynb" or to.is_dir():
        raise CourseError("A handout is a notebook, so give --to a file name that ends in .ipynb, and no folder.")
    if step := step_holding(layout, to, "source", "release", "solution", "submitted", "autograded"):
        raise CourseError(f"{step}/ holds nbgrader's own copies. Write the handout elsewhere, such as {to.name}.")


def choose_notebook(assignment: Assignment, wanted: str) -> Master:
    with_answers = [master for master in assignment.masters if master.provides] or assignment.masters
    found = [master for master in assignment.masters if master.name == wanted] if wanted else with_answers
    if len(found) != 1:
        names = " or ".join(f"{assignment.name}/{master.name}" for master in with_answers)
        raise CourseError(f"The file can hold one notebook of {assignment.name}. Name it as {names}.")
    if (language := found[0].metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise CourseError(f"A handout's first cell is Python, and {found[0].name}.ipynb is in {language}.")
    return found[0]


def _read_release(assignment: Assignment, master: Master) -> dict[str, bytes]:
    """The released files, but for other notebooks that are to be handed in."""
    layout = assignment.coursedir
    folder = assignment.folder(layout.release_directory)
    others = {f"{other.name}.ipynb" for other in assignment.masters if other.provides and other is not master}
    paths = {file: path for file, path in files_in(folder, layout.ignore, links=True).items() if file not in others}
    paths |= assignment.data_files
    if sum(path.stat().st_size for path in paths.values()) > MOST_BYTES:
        raise _too_large(folder, f"{MOST_BYTES // MEGABYTE} MB")
    files = {file: path.read_bytes() for file, path in paths.items()}
    for file, content in files.items():
        if FOR_INSTRUCTORS.search(content) or str(assignment.seed).encode() in content:
            raise CourseError(
                f"{folder / file} holds a solution, a hidden test, a mark scheme or the course seed, so no handout "
                f"was written. Take it out, and run `nbgrader generate_assignment {assignment.name} -f`."
            )
    return files


def _too_large(folder: Path, limit: str) -> CourseError:
    return CourseError(f"The files in {folder} pass a handout's limit of {limit}. Hand out that folder instead.")


def _zipped(files: dict[str, bytes]) -> bytes:
    """Without dates, so that the same files always give the same handout."""
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for file in sorted(files):
            archive.writestr(ZipInfo(file), files[file], ZIP_DEFLATED, 9)
    return buffer.getvalue()
