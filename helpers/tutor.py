"""`check`, `hint`, `solution` and `show_problem`: the calls in a lesson or a homework."""

import os
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from helpers import catalogue
from helpers.asking import homework
from helpers.authoring import Problem, Question, Variant, Written
from helpers.checking import CheckFailed, Exercise, Status, Verdict, judge, judge_subject
from helpers.checking.display import as_html, as_text, publish, show_markdown
from helpers.checking.judging import in_this_kernel
from helpers.course import (
    BUNDLE,
    Cell,
    CourseError,
    answer_cells,
    mark_scheme,
    notebook_path,
    read_cells,
)
from helpers.exercises import editions
from helpers.learner.checklist import read_ticks, record_tick, still_checklist
from helpers.learner.passes import kernel, remember
from helpers.learner.record import is_unattended
from helpers.learner.run_all import explain_missing_answer

if kernel():
    kernel().events.register("post_run_cell", explain_missing_answer)

NO_HELP = (
    "A question has no hints and no solution. In a homework, the feedback explains its answer. "
    "To practise with explanations, run `review.question()` in 11_review."
)

_hints_shown: Counter[str] = Counter()
# For each problem, the variant that this kernel last showed or checked.
_variants: dict[str, Variant] = {}
_edition = editions.FIRST
_last_pass: list[Any] = []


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
    Of a question it says only whether an answer is recorded.
    """
    own = None if salt is None else catalogue.find(exercise_id, Problem, Question)
    if isinstance(own, Question) or homework.is_expected(exercise_id):
        return homework.check_recorded(exercise_id, answer, student_id, salt)
    if own:
        set_variant(own.for_student(student_id, salt))
    exercise = _find(exercise_id, Exercise)
    if not (isinstance(exercise, Variant) and exercise.is_practice):
        exercise = exercise.in_edition(_edition)
    verdict = _judged_once(exercise, answer, fresh)
    metadata = verdict.as_metadata() | remember(verdict, answer)
    publish({"text/html": as_html(verdict), "text/plain": as_text(verdict)}, metadata)
    if verdict.status is not Status.RIGHT:
        raise CheckFailed(verdict)


def _judged_once(exercise: Exercise, answer: Any, fresh: bool) -> Verdict:
    """The verdict. A hidden test does not repeat the visible one that passed just above it."""
    attempt = [getattr(kernel(), "execution_count", None), exercise.id, exercise.statement, id(answer)]
    if fresh and _last_pass[:-1] == attempt:
        verdict = judge_subject(exercise, in_this_kernel(answer), fresh=True)
    else:
        verdict = judge(exercise, answer, fresh=fresh)
    # The answer is kept too, so that no other object takes its id.
    _last_pass[:] = [*attempt, answer] if verdict.status is Status.RIGHT and not fresh else []
    return verdict


def show_problem(problem_id: str, *, student_id: object, salt: str) -> None:
    """Show one student's own statement of a homework problem."""
    problem = catalogue.find(problem_id, Problem)
    variant = problem.for_student(student_id, salt)
    set_variant(variant)
    show_markdown(problem.text(variant))


def set_variant(variant: Variant) -> None:
    """Make this the variant that `check` and `hint` mean by its problem's id."""
    if variant.id in _variants and _variants[variant.id].statement != variant.statement:
        del _hints_shown[variant.id]
    _variants[variant.id] = variant


def _find(name: str, *kinds: Any) -> Any:
    """The item of this name. For a problem, the variant that the learner was shown."""
    if isinstance(name, str) and name in _variants:
        return _variants[name]
    if isinstance(item := catalogue.find(name, *kinds, Problem), Problem):
        raise CourseError(f"Each learner has their own {name}. Run the cell that shows yours, then this one again.")
    return item


def hint(exercise_id: str) -> None:
    """Show the first hint for an exercise or a written question. Each further call adds the next."""
    item = _find(exercise_id, Exercise, Written, Question)
    if isinstance(item, Question):
        return show_markdown(NO_HELP)
    _hints_shown[exercise_id] += 1
    shown = item.hints[: _hints_shown[exercise_id]]
    lines = [f"**Hint {number} of {len(item.hints)}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < len(item.hints):
        lines.append("*Run this cell again for the next hint.*")
    elif _solved_cells(item):
        what = "a model answer" if isinstance(item, Written) else "a worked solution"
        lines.append(f'*That was the last hint. Still stuck? `solution("{exercise_id}")` shows {what}.*')
    show_markdown("\n\n".join(lines) or f"`{exercise_id}` has no hints.")


def solution(exercise_id: str) -> None:
    """Show an exercise's worked solution or a written question's model answer, where solutions came along."""
    item = catalogue.find(exercise_id, Exercise, Written, Problem, Question)
    if isinstance(item, Question):
        return show_markdown(NO_HELP)
    if isinstance(item, Problem):
        offer = f'For hints, run `hint("{exercise_id}")`.'
        show_markdown(f"Homework comes without solutions. {offer} In 11_review, `review.solution()` shows one.")
        return
    cells = _solved_cells(item)
    if not cells:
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


def _solved_cells(item: Exercise | Written) -> list[Cell]:
    """The solved lesson that answers an item, if its solutions came with this copy of the lessons."""
    # solutions/ lies beside the lessons in a learner's folder, and one level further up in a checkout.
    copies = [notebook_path(parent / "solutions", item.lesson) for parent in Path.cwd().parents[:2]]
    nearby = [path for path in copies if os.path.isfile(path)]
    # The installed answer comes first: a learner's copy may be older than the check.
    for path in [notebook_path(BUNDLE / "solutions", item.lesson), *nearby] if nearby else []:
        with suppress(CourseError):
            if item.id in answer_cells(cells := read_cells(path)):
                return cells
    return []
