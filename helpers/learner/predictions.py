"""A lesson's Predict prompts, read from its cells without running anything."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from helpers.course import Cell, CourseError

MARK = "**Predict.**"
CHOICE = re.compile(r"^- \*\*([A-Z])\.\*\* (.+(?:\n +\S.*)*)", re.MULTILINE)
PICK_CALL = re.compile(r'labs\.predict\("([^"]+)"')
RIGHT_LETTER = re.compile(r"<details>.*?</summary>\s*\*\*([A-Z])\.?\*\*", re.DOTALL)


@dataclass(frozen=True)
class Prediction:
    """One prompt and its four cells: the prompt, the pick, a lab or demonstration, and the fold."""

    name: str  # What `labs.predict` keeps the pick under.
    cell_id: str
    prompt: str  # Markdown, as are the choices.
    choices: dict[str, str]  # By letter.
    right_letter: str
    pick_cell_id: str
    fold_cell_id: str


def predictions(lesson_cells: Iterable[Cell]) -> list[Prediction]:
    """Each prediction among a lesson's cells, in order. Raises `CourseError` if one lacks a part."""
    cells = list(lesson_cells)
    return [
        _read_prediction(cells[index : index + 4])
        for index, cell in enumerate(cells)
        if cell["cell_type"] == "markdown" and MARK in cell["source"]
    ]


def _read_prediction(cells: list[Cell]) -> Prediction:
    asking = cells[0]
    text = asking["source"].partition(MARK)[2]
    choices = dict(CHOICE.findall(text))
    call = PICK_CALL.match(cells[1]["source"]) if len(cells) == 4 else None
    answer = RIGHT_LETTER.match(cells[-1]["source"])
    if not (call and answer and answer[1] in choices):
        raise CourseError(
            f"The prediction in cell {asking['id']} needs choices such as `- **A.** Left.`, "
            "and three cells after it: a call of `labs.predict`, a lab or demonstration, "
            "and a fold that starts with the right letter in bold."
        )
    return Prediction(
        name=call[1],
        cell_id=asking["id"],
        prompt=CHOICE.split(text)[0].strip(),
        choices=choices,
        right_letter=answer[1],
        pick_cell_id=cells[1]["id"],
        fold_cell_id=cells[3]["id"],
    )
