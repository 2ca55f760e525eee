"""Where each exercise and question of a lesson stands, by the saved notebook, its record and the running kernel."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from helpers.checking import Status
from helpers.course import BUNDLE, CourseError, answer_cells, notebook_path, read_cells
from helpers.learner.answer_code import code_digest, is_written, saved_answers, saved_code
from helpers.learner.passes import KernelCheck, checked_in_kernel, known_statuses
from helpers.learner.record import read_record

OPTIONAL_FROM = "going_further"
BLANK_TEXT = "YOUR ANSWER HERE"


class State(StrEnum):
    SOLVED = "✓ solved"
    ANSWERED = "✓ answered"
    NEEDS_RUNNING = "▸ written, needs running"
    NOT_RIGHT = "✗ not right yet"
    TO_DO = "○ to do"
    UNANSWERED = "○ no answer saved yet"
    UNSEEN = "? cannot be seen from here"


@dataclass(frozen=True)
class ItemProgress:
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
    items: list[ItemProgress]
    problem: str = ""

    @property
    def exercises(self) -> list[ItemProgress]:
        return [item for item in self.items if item.is_exercise]

    def to_do(self, *, core: bool) -> list[ItemProgress]:
        return [item for item in self.items if item.is_core == core and not item.done]


def outline(lesson: str) -> dict[str, tuple[bool, bool]]:
    """For each answer cell of the installed lesson: is it an exercise, and is it on the core path?"""
    cells = read_cells(notebook_path(BUNDLE / "release", lesson))
    ids = [cell["id"] for cell in cells]
    core = answer_cells(cells[: ids.index(OPTIONAL_FROM)] if OPTIONAL_FROM in ids else cells)
    return {name: (cell["cell_type"] == "code", name in core) for name, cell in answer_cells(cells).items()}


def read_lesson(path: Path, lesson: str) -> LessonProgress:
    """Read the state of each exercise and question. This kernel's checks count if it runs where the notebook lies."""
    cells, problem, saved_at = [], "", 0.0
    try:
        cells, saved_at = read_cells(path), path.stat().st_mtime
    except CourseError:
        problem = "cannot be read" if path.exists() else "not in this folder"
    statuses = known_statuses(cells, read_record(path.parent))
    checked = checked_in_kernel() if path.resolve().parent == Path.cwd().resolve() else {}

    items = []
    for name, (is_exercise, is_core) in outline(lesson).items():
        if is_exercise:
            state = _exercise_state(saved_code(cells, name), saved_at, statuses.get(name, {}), checked.get(name))
        elif problem and checked:
            state = State.UNSEEN
        else:
            answer = saved_answers(cells).get(name, "")
            state = State.ANSWERED if answer.replace(BLANK_TEXT, "").strip() else State.UNANSWERED
        items.append(ItemProgress(name, is_exercise, is_core, state, from_kernel=name in checked))
    return LessonProgress(lesson, items, problem)


def _exercise_state(code: str, saved_at: float, statuses: dict[str, str], check: KernelCheck | None) -> State:
    """The state of the newest answer: the one that this kernel checked, or the one saved since."""
    key = code_digest(code)
    status = statuses.get(key)
    if check and (check.digest in (key, None) or check.first_checked_at > saved_at):
        if check.is_outdated():
            return State.NEEDS_RUNNING
        status = check.status
    if status == Status.RIGHT:
        return State.SOLVED
    if status in (Status.WRONG, Status.CRASHED):
        return State.NOT_RIGHT
    return State.NEEDS_RUNNING if is_written(code) else State.TO_DO
