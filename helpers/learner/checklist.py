"""A mark scheme as a checklist: its ticks in the record, and its look in a notebook that is not running."""

from pathlib import Path
from typing import Any

from helpers.learner.record import add_to_record, digest, read_record

# In the metadata of a checklist's output: its question, and its points with their ticks.
CHECKLIST_KEY = "scaling_course_checklist"
TICKED, UNTICKED = "ticked", "unticked"
HOW_TO_TICK = "To change the ticks, choose Run ▸ Run All Cells."


def read_ticks(folder: Path, question: str, ticks: dict[str, bool]) -> dict[str, bool]:
    """`ticks`, by the text of each point, with every change that the record holds."""
    recorded = read_record(folder).get(question, {})
    return {
        point: recorded[digest(point)] == TICKED if digest(point) in recorded else is_ticked
        for point, is_ticked in ticks.items()
    }


def record_tick(folder: Path, question: str, point: str, is_ticked: bool) -> None:
    add_to_record(folder, question, digest(point), TICKED if is_ticked else UNTICKED)


def still_checklist(question: str, ticks: dict[str, bool]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The MIME bundle and metadata of a checklist that shows its ticks and cannot be changed."""
    boxes = [
        f'- <label><input type="checkbox" disabled{" checked" * is_ticked}> {point}</label>'
        for point, is_ticked in ticks.items()
    ]
    plain = [f"- [{'x' if is_ticked else ' '}] {point}" for point, is_ticked in ticks.items()]
    bundle = {"text/markdown": "\n".join([*boxes, "", f"*{HOW_TO_TICK}*"]), "text/plain": "\n".join(plain)}
    # Pairs, because a saved notebook sorts the keys of a mapping.
    return bundle, {CHECKLIST_KEY: {"question": question, "ticks": [[*pair] for pair in ticks.items()]}}
