"""The problems and questions that a learner was set in 11_review, in files beside that notebook."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from helpers.course import CourseError
from helpers.whole_files import write_whole

LOG_FILE = "practice.json"
QUESTION_LOG_FILE = "practice_questions.json"


class Outcome(StrEnum):
    OPEN = "open"
    SOLVED = "solved"
    SHOWN = "solution shown"
    SKIPPED = "skipped"
    MISSED = "missed"


@dataclass
class PracticeEntry:
    lesson: str
    problem: str
    number: int
    outcome: Outcome = Outcome.OPEN


@dataclass
class QuestionEntry:
    question: str
    number: int
    outcome: Outcome = Outcome.OPEN
    # A digest of the cell that last answered it.
    answer_cell: str = ""


Entry = TypeVar("Entry", PracticeEntry, QuestionEntry)


def read_log(folder: Path) -> list[PracticeEntry]:
    return _read(folder / LOG_FILE, PracticeEntry)


def write_log(folder: Path, turns: list[PracticeEntry]) -> None:
    _write(folder / LOG_FILE, turns)


def read_question_log(folder: Path) -> list[QuestionEntry]:
    return _read(folder / QUESTION_LOG_FILE, QuestionEntry)


def write_question_log(folder: Path, turns: list[QuestionEntry]) -> None:
    _write(folder / QUESTION_LOG_FILE, turns)


def _read(path: Path, kind: type[Entry]) -> list[Entry]:
    try:
        turns = json.loads(path.read_bytes()) if path.exists() else []
        return [kind(**turn | {"outcome": Outcome(turn["outcome"])}) for turn in turns]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Rename it to start your practice record anew.") from error


def _write(path: Path, turns: list[Entry]) -> None:
    write_whole(path, json.dumps([asdict(turn) for turn in turns], indent=1))
