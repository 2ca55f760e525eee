"""The released notebooks with their demonstrations run, and their handouts. Both are cached."""

import hashlib
import io
import re
from collections.abc import Iterable
from contextlib import chdir, redirect_stdout
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from joblib import Parallel, delayed
from nbconvert.preprocessors import CellExecutionError, ExecutePreprocessor

from helpers.classroom.authoring.handout import write_handout
from helpers.classroom.authoring.init import init_course
from helpers.course import BUNDLE, PACKAGE, Cell, CourseError, notebook_path, read_cells
from helpers.publishing.live.frames import LIBRARIES, cache_folder
from helpers.whole_files import write_whole

SECONDS_PER_CELL = 600
LAB_CALL = re.compile(r'labs\.show\("(\w+)"\)')


def tags(cell: Cell) -> list[str]:
    return cell["metadata"].get("tags", [])


def needs_learner(cell: Cell) -> bool:
    """Whether a code cell holds the learner's work, or does nothing without it."""
    is_blank = all(line.startswith("#") for line in cell["source"].splitlines())
    return is_blank or bool({"raises-exception", "personal"} & {*tags(cell)})


def lab_shown(cell: Cell) -> str | None:
    """The id of the lab that a cell shows, unless it draws the learner's function."""
    call = LAB_CALL.fullmatch(cell["source"].strip())
    return call[1] if call else None


def is_run_ahead(cell: Cell) -> bool:
    is_widget = "pick" in tags(cell) or lab_shown(cell)
    return cell["cell_type"] == "code" and not (needs_learner(cell) or is_widget)


def released_cells(lesson: str) -> list[Cell]:
    return read_cells(notebook_path(BUNDLE / "release", lesson))


def run_lessons(lessons: Iterable[str]) -> dict[str, list[Cell]]:
    """Each released lesson's cells, with the outputs of those that need no learner."""
    files = {lesson: _cached(f"{lesson}_run.ipynb") for lesson in lessons}
    missing = [(lesson, file) for lesson, file in files.items() if not file.is_file()]
    # Each thread only waits for its own kernel.
    Parallel(-1, prefer="threads")(delayed(_run)(*each) for each in missing)
    return {lesson: nbformat.read(file, as_version=4).cells for lesson, file in files.items()}


def _run(lesson: str, to: Path) -> None:
    notebook = nbformat.read(notebook_path(BUNDLE / "release", lesson), as_version=4)
    runner = ExecutePreprocessor(
        timeout=SECONDS_PER_CELL,
        coalesce_streams=True,
        extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
    )
    # It shares its cells with the notebook, which so gets their outputs.
    part = nbformat.v4.new_notebook()
    part.cells = list(filter(is_run_ahead, notebook.cells))
    with TemporaryDirectory() as folder:
        try:
            runner.preprocess(part, {"metadata": {"path": folder}})
        except CellExecutionError as error:
            raise CourseError(f"A cell of {lesson} failed.\n{error}") from error
    write_whole(to, nbformat.writes(notebook).encode())


def handouts(lessons: Iterable[str]) -> dict[str, Path]:
    """Each lesson's handout, as `scaling-course handout` writes it in a new course folder."""
    files = {lesson: _cached(f"{lesson}.ipynb") for lesson in lessons}
    if missing := [lesson for lesson, file in files.items() if not file.is_file()]:
        with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
            init_course(Path.cwd())
            for lesson in missing:
                write_handout(lesson, written := Path(f"{lesson}.ipynb"))
                write_whole(files[lesson], written.read_bytes())
    return files


def _cached(name: str) -> Path:
    folder = cache_folder().resolve() / "notebooks" / _course_digest()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


@cache
def _course_digest() -> str:
    """A hash of the lessons, and of the code and libraries that run them or make handouts."""
    code = {path for suffix in ("py", "csv") for path in PACKAGE.rglob(f"*.{suffix}")}
    code -= {*PACKAGE.glob("publishing/**/*.py"), PACKAGE / "cli.py"}
    lessons = [path for step in ("source", "release") for path in BUNDLE.glob(f"{step}/*/*.ipynb")]
    parts = [path.read_bytes() for path in sorted([*code, *lessons, Path(__file__)])]
    parts += (version(library).encode() for library in LIBRARIES)
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
