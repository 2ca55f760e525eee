"""What a slide takes from a lesson, each named as LESSON/NAME."""

from helpers.course import (
    BUNDLE,
    LESSONS,
    Cell,
    CourseError,
    notebook_path,
    read_cells,
    solved_cells,
    unknown,
)
from helpers.learner.predictions import Prediction, predictions


def passage(reference: str, words: str) -> str:
    """The first paragraph, formula or table of a text cell that holds these words."""
    lesson, name = _split(reference)
    cell = _cell(_released(lesson), "markdown", lesson, name)
    for paragraph in cell["source"].split("\n\n"):
        if words in paragraph:
            return str(paragraph)
    raise CourseError(f'No paragraph of {reference} holds "{words}".')


def printed(reference: str) -> str:
    """What a code cell prints."""
    lesson, name = _split(reference)
    cell = _cell(list(solved_cells([lesson])), "code", lesson, name)
    text = "".join(output.get("text", "") for output in cell["outputs"])
    if not text:
        raise CourseError(f"The cell {reference} prints nothing.")
    return text.rstrip()


def prediction(reference: str) -> tuple[Prediction, str]:
    """A Predict prompt, and the Markdown inside its fold."""
    lesson, name = _split(reference)
    cells = _released(lesson)
    known = {each.name: each for each in predictions(cells)}
    if not known:
        raise CourseError(f"{lesson} has no predictions.")
    if name not in known:
        raise unknown(f"prediction in {lesson}", name, known)
    fold = _cell(cells, "markdown", lesson, known[name].fold_cell_id)["source"]
    return known[name], fold.partition("</summary>")[2].partition("</details>")[0]


def _split(reference: str) -> tuple[str, str]:
    lesson, _, name = reference.partition("/")
    if not name:
        raise CourseError("Name it as LESSON/NAME, such as 03_distances/flip.")
    if lesson not in LESSONS:
        raise unknown("lesson", lesson, LESSONS)
    return lesson, name


def _released(lesson: str) -> list[Cell]:
    """The students' copy, so that no slide can quote a mark scheme."""
    return read_cells(notebook_path(BUNDLE / "release", lesson))


def _cell(cells: list[Cell], cell_type: str, lesson: str, name: str) -> Cell:
    known = {cell["id"]: cell for cell in cells if cell["cell_type"] == cell_type}
    if name not in known:
        raise unknown(f"{cell_type} cell in {lesson}", name, known)
    return known[name]
