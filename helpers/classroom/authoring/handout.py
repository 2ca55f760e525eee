"""`scaling-course handout`: a released notebook, whose first cell carries all that it needs."""

import io
import json
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import compute_checksum

from helpers import catalogue, verify
from helpers.classroom.authoring import handout_unpack
from helpers.classroom.authoring.handout_package import package_files
from helpers.classroom.folder import (
    open_course,
    open_gradebook,
    step_holding,
    write_keeping_earlier,
)
from helpers.classroom.grading import judge
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.runner import confine
from helpers.classroom.submissions.cells import (
    SOLUTION_KEY,
    TITLE_CELL,
    is_code,
    name,
    nbgrader_meta,
)
from helpers.classroom.submissions.files import MEGABYTE, files_in
from helpers.classroom.submissions.handout_cell import handout_cell
from helpers.classroom.submissions.master import Master
from helpers.course import Cell, CourseError

# An editor has to hold the files as one line of text, and send it to the kernel.
MOST_BYTES, MOST_PACKED_BYTES = 100 * MEGABYTE, 10 * MEGABYTE
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOR_INSTRUCTORS = re.compile(
    rb"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)|" + SOLUTION_KEY.encode()
)
NAME_A_NOTEBOOK = "give --to a file name that ends in .ipynb, and no folder."
USES_REVIEW = re.compile(r"helpers(?:\.| import (?:\([^)]*|.*))\breview\b")


def write_handout(wanted: str, to: Path) -> int:
    """Write the handout of an assignment, or of one of its notebooks."""
    coursedir = open_course(Path.cwd())
    _refuse_as_target(to, coursedir)
    assignment, master = find_notebook(wanted, coursedir)
    _try_items(assignment, master)
    beside = _read_release(assignment, master)
    notebook = json.loads(beside.pop(f"{master.name}.ipynb"))
    _restate_points(notebook["cells"], master)
    first = handout_cell(_archive(assignment, master, beside))
    if notebook["nbformat_minor"] < 5:
        del first["id"]
    notebook["cells"].insert(0, first)
    notebook["metadata"]["kernelspec"] = KERNEL
    write_keeping_earlier(to, f"{json.dumps(notebook, indent=1)}\n".encode())

    kilobytes = to.stat().st_size / 1024
    print(f"Wrote {to} ({kilobytes:,.0f} KB). It is the only file that students need.")
    if beside:
        print(f"It also carries: {', '.join(beside)}")
    sent = {own.file for own in assignment.own_items.values()}
    for item_id, own in catalogue.own_items().items():
        if own.file in sent and item_id not in assignment.own_items:
            print(f"Warning: it also carries {item_id}, which is in {own.file.name} too.")
    for warning in sorted({*assignment.warnings()} - {confine.warning()}, key=str):
        print(f"Warning: {warning}")
    return 0


def _restate_points(cells: list[Cell], master: Master) -> None:
    """Take the master's text, since an earlier version's release may state other points."""
    for cell, given in zip(cells, master.cells, strict=True):
        if "".join(cell["source"]) != given["source"]:
            cell["source"] = given["source"]
            if "checksum" in (marks := nbgrader_meta(cell)):
                marks["checksum"] = compute_checksum(nbformat.from_dict(cell))


def _archive(assignment: Assignment, master: Master, beside: dict[str, bytes]) -> bytes:
    """A zip of the files that go beside the notebook, and of `helpers` if any code uses it."""
    files = {"unpack.py": Path(handout_unpack.__file__).read_bytes()}
    files |= {handout_unpack.BESIDE + file: content for file, content in beside.items()}
    scripts = (text for file, text in beside.items() if file.endswith((".py", ".ipynb")))
    code = "\n".join(cell["source"] for cell in filter(is_code, master.cells))
    code += b"".join(scripts).decode("utf-8", "replace")
    # An instructor's own module of that name is what their notebook imports.
    if "helpers" in code and not {"helpers.py", "helpers/__init__.py"} & beside.keys():
        released, own = assignment.release / f"{master.name}.ipynb", assignment.own_items.values()
        package = package_files(released, own, with_review=bool(USES_REVIEW.search(code)))
        files |= {handout_unpack.PACKAGE + file: content for file, content in package.items()}
    # Without dates, so that the same files always give the same handout.
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for file in sorted(files):
            archive.writestr(ZipInfo(file), files[file], ZIP_DEFLATED, 9)
    if len(buffer.getvalue()) > MOST_PACKED_BYTES:
        raise _too_large(assignment.release, f"{MOST_PACKED_BYTES // MEGABYTE} MB when zipped")
    return buffer.getvalue()


def _try_items(assignment: Assignment, master: Master) -> None:
    """Stop if a check could not work in the handout, and warn of what `verify` would."""
    if any(name(cell) == TITLE_CELL for cell in master.cells):
        judge.prepare(master, assignment.seed)
    for item_id, own in assignment.own_items.items():
        if fault := verify.first_fault(own):
            if verify.DECLARE_DATA in fault:
                raise CourseError(f"{item_id} would not work for students. {fault}")
            print(f"Warning: {item_id} does not pass `verify`. {fault}")


def _refuse_as_target(to: Path, coursedir: CourseDirectory) -> None:
    if to.suffix.lower() != ".ipynb" or to.is_dir():
        raise CourseError(f"A handout is a notebook, so {NAME_A_NOTEBOOK}")
    steps = ("source", "release", "solution", "submitted", "autograded")
    if step := step_holding(coursedir, to, *steps):
        advice = f"Write the handout elsewhere, such as {to.name}."
        raise CourseError(f"{step}/ holds nbgrader's own copies. {advice}")


def find_notebook(wanted: str, coursedir: CourseDirectory) -> tuple[Assignment, Master]:
    """The assignment and the notebook that NAME or NAME/NOTEBOOK stands for."""
    title, _, notebook = wanted.partition("/")
    with open_gradebook(coursedir) as gradebook:
        assignment = Assignment.load(title, coursedir, gradebook)
    masters = assignment.masters
    with_answers = [master for master in masters if master.provides] or masters
    named = [master for master in masters if master.name == notebook.removesuffix(".ipynb")]
    if len(found := named if notebook else with_answers) != 1:
        names = " or ".join(f"{title}/{master.name}" for master in with_answers)
        raise CourseError(f"The file can hold one notebook of {title}. Name it as {names}.")
    (master,) = found
    language = master.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        fault = f"{master.name}.ipynb is in {language}"
        raise CourseError(f"A handout's first cell is Python, and {fault}.")
    return assignment, master


def _read_release(assignment: Assignment, master: Master) -> dict[str, bytes]:
    """The released files and the items' data, without other notebooks that are to be handed in."""
    folder = assignment.release
    paths = files_in(folder, assignment.coursedir.ignore, links=True) | assignment.data_files
    for other in assignment.masters:
        if other.provides and other is not master:
            paths.pop(f"{other.name}.ipynb", None)
    if sum(path.stat().st_size for path in paths.values()) > MOST_BYTES:
        raise _too_large(folder, f"{MOST_BYTES // MEGABYTE} MB")
    files = {file: path.read_bytes() for file, path in paths.items()}
    for file, content in files.items():
        if FOR_INSTRUCTORS.search(content) or str(assignment.seed).encode() in content:
            raise CourseError(
                f"{paths[file]} holds a solution, a hidden test, a mark scheme or the course "
                "seed, so no handout was written. Take it out, and run "
                f"`nbgrader generate_assignment {assignment.name} -f`."
            )
    return files


def _too_large(folder: Path, limit: str) -> CourseError:
    advice = "Hand out that folder instead."
    return CourseError(f"The files in {folder} pass a handout's limit of {limit}. {advice}")
