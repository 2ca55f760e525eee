"""`check`, `hint` and `solution`: the three calls that a learner makes."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from helpers import exercises
from helpers.checking import CheckFailed, Status, judge
from helpers.checking.display import show_markdown, show_verdict
from helpers.course import LESSONS, Cell, answer_cells, notebook_path, read_cells, unknown

_hints_shown: Counter[str] = Counter()


def check(exercise_id: str, answer: Any, *, fresh: bool = False) -> None:
    """Try `answer` on the exercise's cases and show the verdict. Raises unless it is right.

    `fresh=True` is the hidden test: the same check, on cases drawn from the course folder's seed.
    """
    verdict = judge(exercises.find(exercise_id), answer, fresh=fresh)
    show_verdict(verdict)
    if verdict.status is not Status.RIGHT:
        raise CheckFailed(verdict)


def hint(exercise_id: str) -> None:
    """Show an exercise's first hint. Each further call adds the next."""
    hints = exercises.find(exercise_id).hints
    _hints_shown[exercise_id] += 1
    shown = hints[: _hints_shown[exercise_id]]
    lines = [f"**Hint {number} of {len(hints)}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < len(hints):
        lines.append("*Run this cell again for the next hint.*")
    show_markdown("\n\n".join(lines))


def solution(exercise_id: str) -> None:
    """Show an exercise's worked solution or a written question's model answer, where solutions came along."""
    answers = _answers_nearby()
    if not answers:
        is_question = str(exercise_id).startswith("explain_")
        offer = "" if is_question else f' The hints go most of the way: run `hint("{exercises.find(exercise_id).id}")`.'
        show_markdown(f"This copy of the lesson comes without solutions.{offer}")
        return
    if exercise_id not in list(answers):
        raise unknown("exercise", exercise_id, answers)
    cell = answers[exercise_id]
    if cell["cell_type"] == "code":
        show_markdown(f"**One solution.** Read it, then write it from memory.\n\n```python\n{cell['source']}\n```")
    else:
        show_markdown(f"**A model answer.**\n\n{cell['source']}")


def _answers_nearby() -> dict[str, Cell]:
    # solutions/ lies beside the lessons in a learner's folder, and one level further up in a checkout.
    paths = (notebook_path(parent / "solutions", lesson) for parent in Path.cwd().parents[1::-1] for lesson in LESSONS)
    return answer_cells(cell for path in paths if os.path.isfile(path) for cell in read_cells(path))
