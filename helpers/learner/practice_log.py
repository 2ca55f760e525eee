"""The problems that a learner has been set in 11_review, kept in a file beside that notebook."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from helpers.course import CourseError

LOG_FILE = "practice.json"


class Outcome(StrEnum):
    OPEN = "open"
    SOLVED = "solved"
    SHOWN = "solution shown"
    SKIPPED = "skipped"


@dataclass
class PracticeEntry:
    lesson: str
    problem: str
    number: int
    outcome: Outcome = Outcome.OPEN


def read_log(folder: Path) -> list[PracticeEntry]:
    path = folder / LOG_FILE
    try:
        turns = json.loads(path.read_bytes()) if path.exists() else []
        return [PracticeEntry(**turn | {"outcome": Outcome(turn["outcome"])}) for turn in turns]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Rename it to start your practice record anew.") from error


def write_log(folder: Path, turns: list[PracticeEntry]) -> None:
    draft = folder / f".{LOG_FILE}"
    draft.write_text(json.dumps([asdict(turn) for turn in turns], indent=1), "utf-8")
    draft.replace(folder / LOG_FILE)
