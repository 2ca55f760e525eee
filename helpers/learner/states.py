"""Where each exercise and question of a lesson stands, by the saved notebook and the running kernel."""

import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from helpers.checking import Status
from helpers.checking.verdict import METADATA_KEY, verdicts_in
from helpers.course import BUNDLE, Cell, CourseError, answer_cells, notebook_path, read_cells

OPTIONAL_FROM = "going_further"
BLANK_CODE, BLANK_TEXT = "raise NotImplementedError()", "YOUR ANSWER HERE"


class State(StrEnum):
    SOLVED = "✓ solved"
    ANSWERED = "✓ answered"
    NEEDS_RUNNING = "▸ written, needs running"
    NOT_RIGHT = "✗ not right yet"
    TO_DO = "○ to do"
    UNANSWERED = "○ no answer saved yet"
    UNSEEN = "? cannot be seen from here"


@dataclass(frozen=True)
class Item:
    name: str
    is_exercise: bool
    is_core: bool
    state: State
    from_kernel: bool = False

    @property
    def done(self) -> bool:
        return self.state in (State.SOLVED, State.ANSWERED)


@dataclass(frozen=True)
class LessonProgress:
    lesson: str
    items: list[Item]
    problem: str = ""

    @property
    def exercises(self) -> list[Item]:
        return [item for item in self.items if item.is_exercise]

    def to_do(self, *, core: bool) -> list[Item]:
        return [item for item in self.items if item.is_core == core and not item.done]


def kernel() -> Any:
    """The IPython shell that this runs in, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def checked_in_kernel() -> dict[str, tuple[Status, Any]]:
    """By exercise, the last verdict in this kernel and the answer that got it."""
    return kernel().meta.get(METADATA_KEY, {}) if kernel() else {}


def outline(lesson: str) -> dict[str, tuple[bool, bool]]:
    """For each answer cell of the installed lesson: is it an exercise, and is it on the core path?"""
    cells = read_cells(notebook_path(BUNDLE / "release", lesson))
    ids = [cell["id"] for cell in cells]
    core = answer_cells(cells[: ids.index(OPTIONAL_FROM)] if OPTIONAL_FROM in ids else cells)
    return {name: (cell["cell_type"] == "code", name in core) for name, cell in answer_cells(cells).items()}


def saved_answers(cells: list[Cell]) -> dict[str, str]:
    # Some editors drop nbgrader's metadata but keep the cell ids.
    return {name: c["source"] for name, c in ({str(c.get("id")): c for c in cells} | answer_cells(cells)).items()}


def read_lesson(path: Path, lesson: str) -> LessonProgress:
    """A check that ran in this kernel overrules the saved one, if the notebook lies where the kernel runs."""
    cells, problem = [], ""
    try:
        cells = read_cells(path)
    except CourseError:
        problem = "cannot be read" if path.exists() else "not in this folder"
    # The lesson's own check cells come last, so they overrule a copy that the learner once ran elsewhere.
    ranked = sorted(cells, key=lambda cell: str(cell.get("id")).endswith("_check"))
    statuses = {verdict.exercise: verdict.status for cell in ranked for verdict in verdicts_in(cell["outputs"])}
    answers, shell = saved_answers(cells), kernel()
    checked = checked_in_kernel() if path.resolve().parent == Path.cwd().resolve() else {}

    items = []
    for name, (is_exercise, is_core) in outline(lesson).items():
        answer = answers.get(name, "")
        if not is_exercise and problem and checked:
            state = State.UNSEEN
        elif not is_exercise:
            state = State.ANSWERED if answer.replace(BLANK_TEXT, "").strip() else State.UNANSWERED
        elif name not in checked:
            state = _exercise_state(statuses.get(name), answer)
        elif _code(checked[name][1]) != _code(shell.user_ns.get(name)):
            state = State.NEEDS_RUNNING
        else:
            state = _exercise_state(checked[name][0], answer)
        items.append(Item(name, is_exercise, is_core, state, from_kernel=name in checked))
    return LessonProgress(lesson, items, problem)


def _exercise_state(status: Status | None, answer: str) -> State:
    if status is Status.RIGHT:
        return State.SOLVED
    if status in (Status.WRONG, Status.CRASHED):
        return State.NOT_RIGHT
    return State.NEEDS_RUNNING if _is_written(answer) else State.TO_DO


def _is_written(answer: str) -> bool:
    """Whether no function still stops at the blank's `raise`. One left below a `return` does no harm."""
    code = re.sub(r"#.*", "", answer)
    before_blanks = [body.partition(BLANK_CODE)[0] for body in re.split(r"\bdef ", code) if BLANK_CODE in body]
    return bool(code.strip()) and all(re.search(r"^\s*return\b", body, re.MULTILINE) for body in before_blanks)


def _code(answer: Any) -> Any:
    """What stays equal when an answer's cell is run again unchanged."""
    if isinstance(answer, type):
        return [member.__code__ for member in vars(answer).values() if hasattr(member, "__code__")]
    return getattr(answer, "__code__", id(answer))
