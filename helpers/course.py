"""The lessons and where their notebooks are."""

import json
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

LESSONS = (
    "00_start",
    "01_one_formula",
    "02_shape",
    "03_distances",
    "04_penalties",
    "05_gradients",
    "06_trees",
    "07_outliers",
    "08_practice",
    "09_real_data",
    "10_project",
)

# Practice without end: a notebook that is not a lesson, and has nothing to grade.
REVIEW = "11_review"

PACKAGE = Path(__file__).resolve().parent
# Holds source/, release/ and solutions/: inside the package in a wheel, beside it in a checkout.
BUNDLE = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

# The two files that make a folder a course folder.
CONFIG_FILE, SEED_FILE = "nbgrader_config.py", "course_seed.txt"

# When set, labs draw their still picture and no widgets.
STILLS_VARIABLE = "SCALING_COURSE_STILLS"

MARK_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME(?s:(.*?))END MARK SCHEME.*$", re.MULTILINE)

CHECK_SUFFIX = "_check"

Cell = dict[str, Any]


class CourseError(Exception):
    """A problem that the user can mend. It is shown as its message alone, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def require_course_folder(root: Path) -> Path:
    """Return `root`, or raise `CourseError` if `init` has not been run there."""
    if not (root / CONFIG_FILE).is_file():
        advice = "Change to one, or make one with `scaling-course init`."
        raise CourseError(f"{root} is not a course folder. {advice}")
    return root


def topic(lesson: str) -> str:
    """The name of a lesson's module in each package of content."""
    return lesson.partition("_")[2]


def notebook_path(folder: Path, lesson: str) -> Path:
    return folder / lesson / f"{lesson}.ipynb"


def read_cells(path: Path) -> list[Cell]:
    """A saved notebook's cells, each source as one string. Far quicker to import than nbformat."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [{"metadata": {}, "outputs": [], **cell, "source": "".join(cell["source"])} for cell in cells]
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is not a complete notebook. Save it again from JupyterLab.") from error


def solved_cells(lessons: Iterable[str], mentioning: str = "") -> Iterator[Cell]:
    """The cells of these lessons' executed solutions, with each stored output's text as one string.

    A notebook whose file lacks the text `mentioning` is passed over without being parsed.
    """
    for lesson in lessons:
        path = notebook_path(BUNDLE / "solutions", lesson)
        if path.is_file() and mentioning.encode() in path.read_bytes():
            for cell in read_cells(path):
                yield cell | {"outputs": [_joined(output) for output in cell["outputs"]]}


def _joined(output: dict[str, Any]) -> dict[str, Any]:
    """An output whose texts, which a saved notebook splits into lines, are whole again."""
    if "text" in output:
        return output | {"text": "".join(output["text"])}
    data = output.get("data", {}).items()
    return output | {"data": {kind: "".join(v) if isinstance(v, list) else v for kind, v in data}}


def check_cell_id(exercise_id: str) -> str:
    """The id of the test cell that checks an exercise or problem."""
    return exercise_id + CHECK_SUFFIX


def exercise_of(cell_id: str) -> str:
    """The exercise that a test cell checks. Any other cell's id comes back unchanged."""
    return cell_id.removesuffix(CHECK_SUFFIX)


def answer_cells(cells: Iterable[Cell]) -> dict[str, Cell]:
    """The cells that a learner fills in, by exercise or question id."""
    marked = ((cell["metadata"].get("nbgrader", {}), cell) for cell in cells)
    return {marks["grade_id"]: cell for marks, cell in marked if marks.get("solution")}


def mark_scheme(question: Cell) -> list[str]:
    """One entry for each point that a written answer can earn."""
    scheme = "\n".join(MARK_SCHEME.findall(question["source"]))
    return [" ".join(point.split()) for point in re.findall(r"^- (.+(?:\n +\S.*)*)", scheme, re.MULTILINE)]


def unknown(kind: str, name: object, known: Iterable[str]) -> CourseError:
    """The error for a mistyped name, suggesting the nearest known one."""
    if not isinstance(name, str):
        return CourseError(f'Give the {kind}\'s name in quotes, like "{getattr(name, "__name__", "name")}".')
    (nearest,) = get_close_matches(name, list(known), n=1, cutoff=0)
    return CourseError(f'There is no {kind} called "{name}". Did you mean "{nearest}"?')
