"""A learner's pick for a prediction: its place in the record, and its look without a kernel."""

from pathlib import Path
from typing import Any

from helpers.learner.record import add_to_record, digest, read_record

# In the metadata of a pick's output: the prediction's name, its letters, and the one picked.
PICK_KEY = "scaling_course_pick"
# The record's name for all picks. With its space, it is no exercise's id.
PICKS = "picked letter"
HOW_TO_PICK = "To get the buttons, choose Run ▸ Run All Cells."


def read_pick(folder: Path, name: str, letters: str) -> str | None:
    """The letter that was last picked, if it is one of `letters`."""
    picked = read_record(folder).get(PICKS, {}).get(digest(name))
    return picked if picked in list(letters) else None


def record_pick(folder: Path, name: str, letter: str) -> None:
    add_to_record(folder, PICKS, digest(name), letter)


def next_step(letters: str, picked: str | None) -> str:
    """What to do before or after picking. It never tells whether the pick is right."""
    if picked:
        return f"You picked {picked}. Try the next cell, and then open the answer below it."
    return f"Pick {', '.join(letters[:-1])} or {letters[-1]} before you look any further."


def still_pick(
    name: str, letters: str, picked: str | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The MIME bundle and metadata of a pick that is shown as a line of text."""
    text = next_step(letters, picked)
    metadata = {PICK_KEY: {"name": name, "letters": letters, "picked": picked}}
    return {"text/markdown": f"**{text}** *{HOW_TO_PICK}*", "text/plain": text}, metadata
