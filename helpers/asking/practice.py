"""Endless practice on the concept questions, for 11_review. It takes no id or salt."""

import secrets
from collections import Counter
from pathlib import Path

from helpers import catalogue
from helpers.asking.buttons import choice_buttons
from helpers.asking.reading import Unreadable, as_text, how_to_answer, read
from helpers.asking.showing import explanation, statement
from helpers.asking.unquoted import allow_unquoted
from helpers.authoring import Draw, Question
from helpers.checking.display import publish, show_markdown
from helpers.course import LESSONS, CourseError, notebook_path, read_cells, unknown
from helpers.learner.passes import kernel
from helpers.learner.practice_log import (
    Outcome,
    QuestionEntry,
    read_question_log,
    write_question_log,
)
from helpers.learner.record import digest
from helpers.questions.refutation import Refutation

ANSWER_NAME = "my_answer"
# A missed question comes back after this many others, times how often it has been met.
GAP_AFTER_MISS = 3

# The answer cell that has been asked to run again, since `question` last ran.
_awaited: list[str] = []


def question(about: str | int | None = None) -> None:
    """Show the open question, or else a fresh one. `about` is a lesson or a question's id."""
    turns, choices = read_question_log(Path.cwd()), _questions_about(about)
    is_open = bool(turns) and turns[-1].outcome is Outcome.OPEN
    if not is_open or turns[-1].question not in [choice.id for choice in choices]:
        if is_open:
            turns[-1].outcome = Outcome.SKIPPED
        turns.append(QuestionEntry(_most_needed(choices, turns).id, secrets.randbits(48)))
        write_question_log(Path.cwd(), turns)
    _awaited.clear()
    allow_unquoted(ANSWER_NAME)
    draw = _draw(turns[-1])
    show_markdown(f"### Question {len(turns)}")
    publish(statement(draw))
    if draw.choices and kernel():
        # The comment tells a click from the same letter left over from the question before.
        publish(choice_buttons(ANSWER_NAME, draw.choices, comment=f"question {len(turns)}"))


def answer(given: str | float) -> None:
    """Say whether this answers the question, and why. Only the first answer goes on record."""
    turns = read_question_log(Path.cwd())
    if not turns:
        raise CourseError("There is no question yet. Run `review.question()` first.")
    turn, draw, text = turns[-1], _draw(turns[-1]), str(given).strip()
    if not text:
        return show_markdown(f"○ {how_to_answer(draw)} Then run this cell.")
    cell = digest(kernel().history_manager.input_hist_raw[-1] + text) if kernel() else ""
    is_open = turn.outcome is Outcome.OPEN
    # Run All would give the last answer to a fresh question, and so show its key.
    earlier = [each.answer_cell for each in turns[:-1] if each.answer_cell]
    if is_open and earlier[-1:] == [cell] and _awaited != [cell]:
        _awaited[:] = [cell]
        advice = "Change it, or **to give the same answer here, run this cell again.**"
        return show_markdown(f"○ This is your answer to an earlier question. {advice}")
    try:
        response = read(text, draw)
    except Unreadable as error:
        return publish({"text/plain": f"! {error}"})
    is_right = draw.is_right(response)
    if is_open:
        turn.outcome = Outcome.SOLVED if is_right else Outcome.MISSED
    turn.answer_cell = cell
    write_question_log(Path.cwd(), turns)
    counts = Counter(each.outcome for each in turns)
    right, answered = counts[Outcome.SOLVED], counts[Outcome.SOLVED] + counts[Outcome.MISSED]
    shown = as_text(response)
    parts = (
        f"**✓ {shown} is right.**" if is_right else f"**✗ {shown} is wrong.**",
        explanation(draw, response, _link),
        f"*Right at the first try: {right} of {answered}. For the next, run the cell above again.*",
    )
    show_markdown("\n\n".join(parts))


def _draw(turn: QuestionEntry) -> Draw:
    """No number gives a homework's draw, since the two are hashed apart."""
    return catalogue.find(turn.question, Question).draw("practice", str(turn.number))


def _questions_about(about: str | int | None) -> list[Question]:
    every = list(catalogue.every(Question))
    if about is None:
        return every
    name = str(about).strip().zfill(2)
    if found := [one for one in every if name in (one.id, one.lesson, one.lesson[:2])]:
        return found
    raise unknown("lesson or question", name, [*LESSONS[1:], *(one.id for one in every)])


def _most_needed(choices: list[Question], turns: list[QuestionEntry]) -> Question:
    """A missed question whose time has come, or else the one met least often."""
    met = Counter(turn.question for turn in turns)
    latest = {turn.question: (turn, len(turns) - at) for at, turn in enumerate(turns, 1)}
    due = {
        name
        for name, (turn, others_since) in latest.items()
        if turn.outcome is Outcome.MISSED and others_since >= GAP_AFTER_MISS * met[name]
    }
    last = turns[-1].question if turns else None
    return min(choices, key=lambda one: (one.id == last, one.id not in due, met[one.id]))


def _link(place: Refutation) -> str:
    """A link to the cell in the learner's copy of the lesson. A handout has no such copy."""
    lesson = notebook_path(Path(".."), place.lesson)
    try:
        ids = {cell.get("id") for cell in read_cells(lesson)}
    except CourseError:
        return place.label
    cell = f"lab_{place.cell}" if place.is_lab and f"lab_{place.cell}" in ids else place.cell
    return f"[{place.label}]({lesson.as_posix()}#cell-id={cell})"
