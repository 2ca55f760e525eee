"""`check`, `hint`, `solution` and `show_problem`: the calls in a lesson or a homework."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from helpers import exercises, problems
from helpers.checking import CheckFailed, Exercise, Status, judge
from helpers.checking.display import as_html, as_text, publish, show_markdown
from helpers.course import (
    BUNDLE,
    LESSONS,
    Cell,
    CourseError,
    answer_cells,
    mark_scheme,
    notebook_path,
    read_cells,
    unknown,
)
from helpers.exercises import editions, questions
from helpers.learner.checklist import read_ticks, record_tick, still_checklist
from helpers.learner.passes import kernel, remember
from helpers.learner.record import is_unattended
from helpers.learner.run_all import explain_missing_answer

if kernel():
    kernel().events.register("post_run_cell", explain_missing_answer)

_hints_shown: Counter[str] = Counter()
# For each problem, the variant that this kernel last showed or checked.
_variants: dict[str, problems.Variant] = {}
_edition = editions.FIRST


def use_edition(edition: int) -> None:
    """Make `check` try the cases of this edition. A later call can raise the edition, but not lower it."""
    global _edition
    _edition = max(_edition, editions.known(edition))


def check(
    exercise_id: str, answer: Any, *, fresh: bool = False, student_id: object = None, salt: str | None = None
) -> None:
    """Try `answer` on the exercise's cases and show the verdict. Raises unless it is right.

    `fresh=True` is the hidden test: the same check, on cases drawn from the course folder's seed.
    A homework's cells pass `student_id` and `salt`, which choose that student's variant of a problem.
    """
    if salt is not None:
        set_variant(problems.find(exercise_id).for_student(student_id, salt))
    exercise = _exercise(exercise_id)
    is_practice = isinstance(exercise, problems.Variant) and exercise.is_practice
    verdict = judge(exercise if is_practice else exercise.in_edition(_edition), answer, fresh=fresh)
    metadata = verdict.as_metadata() | remember(verdict, answer)
    publish({"text/html": as_html(verdict), "text/plain": as_text(verdict)}, metadata)
    if verdict.status is not Status.RIGHT:
        raise CheckFailed(verdict)


def show_problem(problem_id: str, *, student_id: object, salt: str) -> None:
    """Show one student's own statement of a homework problem."""
    problem = problems.find(problem_id)
    variant = problem.for_student(student_id, salt)
    set_variant(variant)
    show_markdown(problem.text(variant))


def set_variant(variant: problems.Variant) -> None:
    """Make this the variant that `check` and `hint` mean by its problem's id."""
    if variant.id in _variants and _variants[variant.id].statement != variant.statement:
        del _hints_shown[variant.id]
    _variants[variant.id] = variant


def _is_problem(name: object) -> bool:
    return isinstance(name, str) and name.startswith(problems.PREFIX)


def _exercise(name: str) -> Exercise:
    if not _is_problem(name):
        return exercises.find(name)
    if problems.find(name).id not in _variants:
        raise CourseError(f"Each learner has their own {name}. Run the cell that shows yours, then this one again.")
    return _variants[name]


def hint(exercise_id: str) -> None:
    """Show the first hint for an exercise or a written question. Each further call adds the next."""
    hints = _hints(exercise_id)
    _hints_shown[exercise_id] += 1
    shown = hints[: _hints_shown[exercise_id]]
    lines = [f"**Hint {number} of {len(hints)}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < len(hints):
        lines.append("*Run this cell again for the next hint.*")
    elif _solved_cells(exercise_id):
        what = "a model answer" if exercise_id in questions.HINTS else "a worked solution"
        lines.append(f'*That was the last hint. Still stuck? `solution("{exercise_id}")` shows {what}.*')
    show_markdown("\n\n".join(lines))


def _hints(name: str) -> tuple[str, ...]:
    if isinstance(name, str) and name in questions.HINTS:
        return questions.HINTS[name]
    if _is_problem(name):
        return _exercise(name).hints
    try:
        return exercises.find(name).hints
    except CourseError:
        known = [*(exercise.id for exercise in exercises.every()), *questions.HINTS]
        raise unknown("exercise or question", name, known) from None


def solution(exercise_id: str) -> None:
    """Show an exercise's worked solution or a written question's model answer, where solutions came along."""
    if _is_problem(exercise_id):
        offer = f'For hints, run `hint("{problems.find(exercise_id).id}")`.'
        show_markdown(f"Homework comes without solutions. {offer} In 11_review, `review.solution()` shows one.")
        return
    cells = _solved_cells(exercise_id)
    if not cells:
        _hints(exercise_id)  # Names a mistyped id.
        offer = f'The hints go most of the way: run `hint("{exercise_id}")`.'
        show_markdown(f"This copy of the lesson comes without solutions. {offer}")
        return
    cell = answer_cells(cells)[exercise_id]
    if cell["cell_type"] == "code":
        show_markdown(f"**One solution.** Read it, then write it from memory.\n\n```python\n{cell['source']}\n```")
    else:
        _show_model_answer(exercise_id, cell["source"], mark_scheme(cells[cells.index(cell) - 1]))


def _show_model_answer(question: str, answer: str, points: list[str]) -> None:
    show_markdown(f"**A model answer.**\n\n{answer}")
    if not points:
        return
    show_markdown("**Mark your own.** Tick each point that your answer makes, in any words. Each is worth one.")
    ticks = read_ticks(Path.cwd(), question, dict.fromkeys(points, False))
    bundle, metadata = still_checklist(question, ticks)
    if kernel() and not is_unattended():
        from helpers.labs.tick_boxes import tick_boxes

        bundle |= tick_boxes(ticks, partial(record_tick, Path.cwd(), question))
    publish(bundle, metadata)


def _solved_cells(name: str) -> list[Cell]:
    """The solved lesson that answers `name`, if its solutions came with this copy of the lessons."""
    for lesson in LESSONS:
        # solutions/ lies beside the lessons in a learner's folder, and one level further up in a checkout.
        copies = [notebook_path(parent / "solutions", lesson) for parent in Path.cwd().parents[:2]]
        nearby = [path for path in copies if os.path.isfile(path)]
        # The installed answer comes first: a learner's copy may be older than the check.
        for path in [notebook_path(BUNDLE / "solutions", lesson), *nearby] if nearby else []:
            try:
                cells = read_cells(path)
            except CourseError:
                continue
            if name in list(answer_cells(cells)):
                return cells
    return []
