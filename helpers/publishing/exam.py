"""An exam's draws, in the form that every format reads: all text is XHTML."""

import hashlib
import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure

from helpers.asking.showing import FIGURE_INCHES
from helpers.authoring import Draw, Question, Tempting, Written
from helpers.classroom.authoring.item_cells import minutes, points
from helpers.course import CourseError
from helpers.publishing import markup
from helpers.questions.refutation import refutation

FIGURE_DPI = 240
MOST_REDRAWS = 40
# A version's number is not the answer to any of this many versions before it.
NEIGHBOURS = 3


@dataclass(frozen=True)
class Answer:
    """A choice with its letter, or a number with its value. A wrong one has a belief behind it."""

    text: Markup
    letter: str = ""
    value: float = 0
    is_right: bool = False
    belief: Markup = Markup()
    why: Markup = Markup()
    refuted_by: Markup = Markup()


@dataclass(frozen=True, kw_only=True)
class Task:
    """One draw of a question, or a written question. The figure goes between stem and prompt."""

    form: Literal["choice", "number", "essay"]
    stem: Markup
    png: bytes = field(default=b"", repr=False)
    alt: str = ""
    prompt: Markup = Markup()
    answers: Sequence[Answer] = ()
    tolerance: float = 0
    reason: Markup

    @property
    def right(self) -> Answer:
        return next(answer for answer in self.answers if answer.is_right)

    @property
    def wrong(self) -> list[Answer]:
        return [answer for answer in self.answers if not answer.is_right]


@dataclass(frozen=True)
class Group:
    """An item's task for each version. A written question has one, which all versions share."""

    id: str
    points: float
    minutes: int
    tasks: Sequence[Task]
    has_repeats: bool = False


@dataclass(frozen=True)
class Exam:
    name: str
    # Differs between course folders and names, and gives nothing away.
    id: str
    versions: int
    groups: Sequence[Group]

    @property
    def points(self) -> float:
        return sum(group.points for group in self.groups)

    @property
    def minutes(self) -> int:
        return sum(group.minutes for group in self.groups)


def draw_exam(name: str, items: Sequence[Question | Written], salt: str, versions: int) -> Exam:
    exam_id = hashlib.sha256(f"quiz {salt}".encode()).hexdigest()[:16]
    return Exam(name, exam_id, versions, [_group(item, salt, versions) for item in items])


def draws(question: Question, salt: str, versions: int) -> list[Draw]:
    """A draw for each version. Each depends only on those before it, so more can be added."""
    made: list[Draw] = []
    for version in range(versions):
        tried = []
        for attempt in range(MOST_REDRAWS):
            tried.append(question.draw("quiz", salt, str(version), str(attempt)))
            if not any(_likeness(tried[-1], made)):
                break
        made.append(min(tried, key=lambda draw: _likeness(draw, made)))
    return made


def decimal(value: float) -> str:
    """The number without an exponent, and without the noise of floating point."""
    return np.format_float_positional(float(f"{value:.14g}") + 0.0, trim="-")


def rounded(value: float, tolerance: float) -> str:
    """The number for a reader, to two places past its tolerance's first digit."""
    if tolerance:
        value = round(value, 2 - math.floor(math.log10(abs(tolerance))))
    return decimal(value).replace("-", "−")


def _likeness(draw: Draw, earlier: Sequence[Draw]) -> tuple[bool, bool]:
    """Whether it repeats an earlier draw, and whether a neighbour's number would pass."""
    neighbours = [] if draw.choices else [one for one in earlier[-NEIGHBOURS:] if not one.choices]
    return _case(draw) in map(_case, earlier), any(draw.is_right(one.right) for one in neighbours)


def _case(draw: Draw) -> str:
    choices = sorted(map(str, draw.choices.values()))
    return repr((draw.stem, draw.table, draw.listing, draw.alt, draw.prompt, choices))


def _group(item: Question | Written, salt: str, versions: int) -> Group:
    if isinstance(item, Written):
        group = Group(item.id, points(item), minutes(item), [_essay(item)])
    else:
        made = draws(item, salt, versions)
        tasks = [_task(item, draw) for draw in made]
        has_repeats = len({*map(_case, made)}) < versions
        group = Group(item.id, points(item), minutes(item), tasks, has_repeats)
    for task in group.tasks:
        _require_printable(item.id, task)
    return group


def _require_printable(item_id: str, task: Task) -> None:
    texts = [task.stem, task.alt, task.prompt, task.reason]
    texts += [text for one in task.answers for text in (one.text, one.belief, one.why)]
    if found := markup.UNPRINTABLE.search("".join(texts)):
        advice = r'For a formula, use a raw string: r"$\alpha$".'
        raise CourseError(f"{item_id} holds the unprintable character {found[0]!r}. {advice}")
    if task.png and not task.alt.strip():
        raise CourseError(f"The figure of {item_id} needs `alt`: what it shows, in words.")


def _essay(item: Written) -> Task:
    marks = Markup().join(Markup("<li>{}</li>").format(markup.phrase(m)) for m in item.mark_scheme)
    scheme = Markup("<p>One point for each:</p><ul>{}</ul>").format(marks) if marks else Markup()
    return Task(
        form="essay",
        stem=markup.blocks(item.intro) + markup.blocks(item.statement),
        reason=markup.blocks(item.model_answer) + scheme,
    )


def _task(question: Question, draw: Draw) -> Task:
    stem = markup.blocks(question.intro) + markup.blocks(draw.stem)
    if len(draw.table):
        stem += markup.table(draw.table)
    if draw.listing:
        stem += markup.listing(draw.listing)
    return Task(
        form="choice" if draw.choices else "number",
        stem=stem,
        png=_png(draw.figure) if draw.figure else b"",
        alt=" ".join(draw.alt.split()),
        prompt=markup.blocks(draw.prompt),
        answers=_answers(draw),
        tolerance=float(draw.tolerance or 0),
        reason=markup.blocks(draw.reason),
    )


def _answers(draw: Draw) -> list[Answer]:
    tempting = {each.answer: each for each in draw.wrong}
    if draw.choices:
        return [
            _answer(markup.phrase(text), tempting.get(text), letter=letter)
            for letter, text in draw.choices.items()
        ]
    return [
        _answer(Markup(rounded(value, draw.tolerance or 0)), tempting.get(value), value=value)
        for value in map(float, draw.answers)
    ]


def _answer(text: Markup, tempting: Tempting | None, letter: str = "", value: float = 0) -> Answer:
    if tempting is None:
        return Answer(text, letter, value, is_right=True)
    where = refutation(tempting.misconception)
    return Answer(
        text,
        letter,
        value,
        belief=markup.phrase(tempting.misconception.belief),
        why=markup.phrase(tempting.why),
        refuted_by=markup.phrase(where.label if where else ""),
    )


def _png(draw_on: Callable[[Figure], None]) -> bytes:
    # The default style, so that a user's matplotlibrc does not change the paper.
    with style.context("default"):
        figure = Figure(figsize=FIGURE_INCHES, layout="constrained")
        draw_on(figure)
        figure.savefig(png := io.BytesIO(), format="png", dpi=FIGURE_DPI)
    return png.getvalue()
