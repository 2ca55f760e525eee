"""Show what is solved and what is next, in one lesson or in the whole course. No answer is run."""

import os
from collections import Counter
from pathlib import Path

from helpers.checking.display import publish, show_markdown
from helpers.course import LESSONS, REVIEW, CourseError, notebook_path, unknown
from helpers.learner.finding import find_folder, find_notebook, has_solutions, lesson_here
from helpers.learner.passes import kernel, record_saved_verdicts
from helpers.learner.practice_log import LOG_FILE, Outcome, PracticeEntry, read_log
from helpers.learner.states import ItemProgress, LessonProgress, State, read_lesson

HOW_TO_RUN = "Where an answer is written and needs running, run its cell and then its check, or Run ▸ Run All Cells."


def progress(folder: str | Path | None = None, *, lesson: str | None = None) -> None:
    """Show every lesson in `folder` (by default `work/`, or the one that you are in), or one `lesson` in full."""
    if lesson is not None and lesson not in (*LESSONS, REVIEW):
        raise unknown("lesson", lesson, (*LESSONS, REVIEW))
    if os.environ.get("NBGRADER_EXECUTION"):
        show_markdown("Progress is not shown during grading.")
        return
    root = find_folder(Path(folder) if folder else None)
    if root is None and (folder or not (lesson or kernel())):
        raise CourseError(
            f"There are no lessons in {folder or Path.cwd()}. `scaling-course start` makes a folder of them."
        )
    if root and not lesson:
        _show_course(root)
    elif lesson == REVIEW:
        is_here = not folder and (Path.cwd() / LOG_FILE).exists()
        _show_review(read_log(root / REVIEW if root and not is_here else Path.cwd()))
    elif lesson := lesson or lesson_here():
        path = notebook_path(root, lesson) if root and folder else find_notebook(lesson)
        _show_lesson(_read(path, lesson))
    else:
        show_markdown("There is no saved lesson here yet. Run a check or save this notebook, then run this cell again.")


def _read(path: Path, lesson: str) -> LessonProgress:
    record_saved_verdicts(path)
    return read_lesson(path, lesson)


def _show_review(turns: list[PracticeEntry]) -> None:
    rows = []
    for lesson in LESSONS[1:]:
        counts = Counter(turn.outcome for turn in turns if turn.lesson == lesson)
        solved = counts.pop(Outcome.SOLVED, 0)
        rows.append([lesson, str(solved), ", ".join(f"{count} {outcome}" for outcome, count in counts.items())])
    solved = sum(turn.outcome is Outcome.SOLVED for turn in turns)
    if turns and turns[-1].outcome is Outcome.OPEN:
        next_step = f"Next: `{turns[-1].problem}`, which is open."
    else:
        next_step = f"For a problem, run `review.problem()` in {REVIEW}."
    _show(["Lesson", "Solved", "Others"], rows, [f"**Practice problems solved: {solved}.** {next_step}"])


def _show_lesson(state: LessonProgress) -> None:
    rows = [[item.name, "Core" if item.is_core else "Going further", item.state.value] for item in state.items]
    core, further = state.to_do(core=True), state.to_do(core=False)
    unseen = [item.name for item in state.items if item.state is State.UNSEEN]
    core, further = ([item for item in items if item.name not in unseen] for items in (core, further))
    if unseen and not core:
        exercises = "core exercise" if further else "exercise"
        lines = [f"**✓ You have solved every {exercises}.** See for yourself that `{unseen[0]}` has your answer."]
    elif core:
        count = sum(item.is_core for item in state.items) - len(unseen)
        lines = [f"**Core path: {count - len(core)} of {count} done.** Next: `{core[0].name}`."]
    elif further:
        lines = [f"**✓ You have finished the core path.** Move on, or go further with `{further[0].name}`."]
    else:
        lines = ["**✓ You have finished the whole lesson.**"]
    if any(item.state is State.NEEDS_RUNNING for item in state.items):
        lines.append(HOW_TO_RUN)
    if state.problem:
        cause = f"The saved notebook {_is(state.problem)}{' (on Colab it never is)' * state.problem.startswith('not')}"
        lines.append(f"{cause}, so this counts only the checks that you have just run.")
    elif any(not item.from_kernel for item in core or further):
        lines.append("Written something that is not counted? Save the notebook (Ctrl+S or ⌘S) and run this cell again.")
    for question in (item for item in state.items if not item.is_exercise and has_solutions(state.lesson)):
        when = "Now mark your answer" if question.done else "Once you have answered the question"
        lines.append(f'{when}: `solution("{question.name}")` shows a model answer and a checklist.')
    _show(["Task", "Part", "State"], rows, lines)


def _is(problem: str) -> str:
    return f"is {problem}" if problem.startswith("not") else problem


def _show_course(root: Path) -> None:
    lessons = [_read(notebook_path(root, lesson), lesson) for lesson in LESSONS]
    exercises = [item for state in lessons for item in state.exercises]
    core, further = (
        [f"{item.name} in {state.lesson}" for state in lessons for item in state.to_do(core=is_core)]
        for is_core in (True, False)
    )
    closing = f"{sum(item.done for item in exercises)} of {len(exercises)} exercises solved. "
    if core:
        closing += f"Next: {core[0]}."
    elif further:
        closing += f"You have finished every core path. To go further: {further[0]}."
    else:
        closing += "You have finished the course."
    lines = [closing]
    if any(item.state is State.NEEDS_RUNNING for item in exercises):
        lines.append(HOW_TO_RUN)
    present = [lesson for lesson in (*LESSONS, REVIEW) if notebook_path(root, lesson).exists()]
    if len(present) <= len(LESSONS):
        lines.append("`scaling-course start` on this folder adds the missing lessons, and leaves yours alone.")
    rows = [[s.lesson, f"{sum(item.done for item in s.exercises)} of {len(s.exercises)}", _next(s)] for s in lessons]
    rows.append(_review_row(root))
    beside = root.resolve() == Path.cwd().resolve().parent
    _show(["Lesson", "Solved", "Next"], rows, lines, {name: f"../{name}/{name}.ipynb" for name in present if beside})


def _review_row(root: Path) -> list[str]:
    try:
        solved = [turn.lesson for turn in read_log(root / REVIEW) if turn.outcome is Outcome.SOLVED]
    except CourseError as error:
        return [REVIEW, "?", str(error)]
    covered = f"practice problems, from {len(set(solved))} of {len(LESSONS) - 1} lessons"
    return [REVIEW, str(len(solved)), covered if solved else "optional: fresh problems, without end"]


def _next(state: LessonProgress) -> str:
    core, further = state.to_do(core=True), state.to_do(core=False)
    if state.problem or not (core or further):
        return state.problem or "✓ done"
    text = _named(core[0]) if core else f"✓ core done; going further: {_named(further[0])}"
    waiting = [item.name for item in [*core, *further][1:] if item.state is State.NEEDS_RUNNING]
    return text + (f"; written, needs running: {', '.join(waiting)}" if waiting else "")


def _named(item: ItemProgress) -> str:
    return f"{item.name} (written, needs running)" if item.state is State.NEEDS_RUNNING else item.name


def _show(header: list[str], rows: list[list[str]], lines: list[str], links: dict[str, str] | None = None) -> None:
    first, second = (max(len(row[column]) for row in [header, *rows]) + 2 for column in (0, 1))
    text = [f"{name:<{first}}{middle:<{second}}{last}" for name, middle, last in [header, *rows]]
    linked = [[f"[{name}]({links[name]})" if links and name in links else name, *rest] for name, *rest in rows]
    table = [f"| {' | '.join(row)} |" for row in [header, [":--"] * len(header), *linked]]
    publish(
        {
            "text/plain": "\n".join([*text, "", *lines]).replace("**", ""),
            "text/markdown": "\n\n".join(["\n".join(table), *lines]),
        }
    )
