"""Endless practice on problems and questions, for 11_review. It takes no id or salt."""

import secrets
import sys
from collections import Counter
from pathlib import Path

from helpers import problems, tutor
from helpers.asking.practice import answer, question
from helpers.checking.display import show_markdown
from helpers.course import LESSONS, CourseError, notebook_path, unknown
from helpers.learner.passes import kernel
from helpers.learner.practice_log import Outcome, PracticeEntry, read_log, write_log
from helpers.learner.states import read_lesson

__all__ = ["answer", "check", "hint", "problem", "question", "solution"]

# A lesson's strength is the share of its exercises solved, plus this much for each practice problem.
STRENGTH_GAINED = {Outcome.SOLVED: 0.5, Outcome.SKIPPED: 0.25}

# The calls since `problem` last showed a problem. Run All always makes the same ones, in the page's order.
_calls: list[str] = []


def problem(about: str | int | None = None, *, skip: bool = False) -> None:
    """Show the open problem or, once that is finished or skipped, a fresh one. `about` is a lesson or a problem."""
    turns, choices = read_log(Path.cwd()), _problems_about(about)
    is_open = bool(turns) and turns[-1].outcome is Outcome.OPEN
    # A `skip=True` that was left in its cell would skip a problem on each Run All.
    may_be_left_over = kernel() and any(turn.outcome is Outcome.SKIPPED for turn in turns)
    must_ask = skip and is_open and may_be_left_over and _calls != ["skip"]
    _calls[:] = ["skip"] if must_ask else []
    if not is_open or (skip and not must_ask) or turns[-1].problem not in [choice.id for choice in choices]:
        if is_open:
            turns[-1].outcome = Outcome.SKIPPED
        chosen = _most_needed(choices, turns)
        write_log(Path.cwd(), [*turns, PracticeEntry(chosen.lesson, chosen.id, secrets.randbits(48))])
    elif must_ask:
        show_markdown("**To skip this problem, run this cell again.** To keep it, take out `skip=True`.")
    chosen, variant = _current()
    heading = f"### `{chosen.id}`, on [{chosen.lesson}](../{chosen.lesson}/{chosen.lesson}.ipynb)"
    starter = f"Start your answer like this, in the cell below:\n\n```python\n{chosen.as_code('...')}\n```"
    show_markdown(f"{heading}\n\n{chosen.text(variant)}\n\n{starter}")


def check() -> None:
    """Check the function that has the problem's name."""
    chosen, _ = _current()
    _calls.append("check")
    function = _answer_to(chosen)
    if function is None:
        show_markdown(f"○ Write `{chosen.id}({chosen.parameters})` in the cell above, run it, then run this one.")
        return
    tutor.check(chosen.id, function)
    _finish(Outcome.SOLVED)
    show_markdown("`review.solution()` shows another way to do it. For the next problem, run `review.problem()` again.")


def hint() -> None:
    """Show the next hint. Run All shows none for a problem that has no answer yet."""
    chosen, _ = _current()
    if _may_be_run_all("hint") and _answer_to(chosen) is None:
        show_markdown(f"For a hint on `{chosen.id}`, run this cell again.")
        return
    tutor.hint(chosen.id)


def solution() -> None:
    """Show a worked solution. A problem that was still open then no longer counts as solved."""
    chosen, variant = _current()
    if _may_be_run_all("solution") and read_log(Path.cwd())[-1].outcome is Outcome.OPEN:
        show_markdown(f"`{chosen.id}` is still open. **To give it up and see a solution, run this cell again.**")
        return
    _finish(Outcome.SHOWN)
    show_markdown(f"**One solution.**\n\n```python\n{chosen.as_code(variant.worked)}\n```\n\n{variant.takeaway}")


def _may_be_run_all(call: str) -> bool:
    """Note a call, and say whether it is the first of its kind on one pass down a notebook's page."""
    _calls.append(call)
    return bool(kernel()) and _calls.count("check") == 1 and _calls.count(call) == 1


def _answer_to(chosen: problems.Problem) -> object:
    return getattr(sys.modules["__main__"], chosen.id, None)


def _current() -> tuple[problems.Problem, problems.Variant]:
    turns = read_log(Path.cwd())
    if not turns:
        raise CourseError("There is no problem yet. Run `review.problem()` first.")
    chosen = problems.find(turns[-1].problem)
    variant = chosen.for_practice(turns[-1].number)
    tutor.set_variant(variant)
    return chosen, variant


def _finish(outcome: Outcome) -> None:
    turns = read_log(Path.cwd())
    if turns[-1].outcome is Outcome.OPEN:
        turns[-1].outcome = outcome
        write_log(Path.cwd(), turns)


def _problems_about(about: str | int | None) -> list[problems.Problem]:
    every = [problem for lesson in LESSONS for problem in problems.of_lesson(lesson)]
    if about is None:
        return every
    name = str(about).strip().zfill(2)
    if found := [one for one in every if name in (one.id, one.lesson, one.lesson[:2])]:
        return found
    raise unknown("lesson or problem", name, [*LESSONS[1:], *(one.id for one in every)])


def _most_needed(choices: list[problems.Problem], turns: list[PracticeEntry]) -> problems.Problem:
    """From the weakest lesson, the problem met least often. Not the same twice running, if there is a choice."""
    strength = {lesson: _share_solved(lesson) for lesson in LESSONS}
    for turn in turns:
        strength[turn.lesson] += STRENGTH_GAINED.get(turn.outcome, 0)
    met, last = Counter(turn.problem for turn in turns), turns[-1].problem if turns else None
    current = [choice for choice in choices if not isinstance(choice, problems.Replaced)] or choices
    return min(current, key=lambda choice: (choice.id == last, strength[choice.lesson], met[choice.id]))


def _share_solved(lesson: str) -> float:
    exercises = read_lesson(notebook_path(Path.cwd().parent, lesson), lesson).exercises
    return sum(item.done for item in exercises) / len(exercises)
