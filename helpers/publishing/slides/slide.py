"""Carry out a lecture's directives, to give each slide its content, notes and time."""

import base64
import mimetypes
import re
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from helpers.course import CourseError, unknown
from helpers.publishing import markup
from helpers.publishing.live import questions
from helpers.publishing.slides import lessons, votes
from helpers.publishing.slides.labs import LabView, lab_view
from helpers.publishing.slides.text import Part, located, read_lecture

DIRECTIVES = (
    *("lab", "picture", "print"),
    *("question", "predict", "answer"),
    *("quote", "output", "image"),
    *("minutes", "notes"),
)
SHORT_CHOICE = 11  # Characters.
CHOICES = Markup('<div style="--columns: {}">{}</div>')
ANSWER = Markup('<div class="asked">{}</div><p class="right"><b>{}.</b> {}</p>{}')


@dataclass
class Slide:
    heading: Markup
    # One of "title", "text", "lab", "vote" and "answer".
    kind: str
    notes: Markup
    minutes: float = 0
    body: list[Markup | LabView] = field(default_factory=list)
    vote: votes.Vote | None = None
    has_answer: bool = False  # The students' deck leaves such a slide out.

    @property
    def labs(self) -> list[LabView]:
        return [part for part in self.body if isinstance(part, LabView)]


def read_slides(path: Path) -> list[Slide]:
    """A lecture's slides. Raises `CourseError` with the file and line of a mistake."""
    slides: list[Slide] = []
    for text in read_lecture(path):
        notes = markup.blocks("\n".join(text.notes or []))
        kind = "title" if text.is_title else "text"
        slides.append(Slide(markup.phrase(text.heading), kind, notes))
        for part in text.parts:
            with located(path, part.line):
                _carry_out(part, slides, path.parent)
    return slides


def _carry_out(part: Part, slides: list[Slide], folder: Path) -> None:
    """Add one part to the last of the slides."""
    slide = slides[-1]
    first, _, rest = part.text.partition(" ")
    match part.name:
        case "":
            # The empty first line keeps the indent of a nested list.
            slide.body.append(markup.blocks(f"\n{part.text}"))
        case "lab" | "picture":
            slide.body.append(lab_view(part.text, is_live=part.name == "lab"))
            slide.kind = "lab"
        case "print":
            if not slide.labs:
                raise CourseError("@print needs a @lab above it, on the same slide.")
            slide.labs[-1].print_at(part.text)
        case "question":
            _add_vote(slides, votes.from_question(first, seed=rest.strip() or "1"))
        case "predict":
            _add_vote(slides, votes.from_prediction(part.text))
        case "answer":
            _add_answer(slides)
        case "quote":
            slide.body.append(markup.blocks(lessons.passage(first, rest.strip())))
        case "output":
            slide.body.append(markup.listing(lessons.printed(part.text)))
        case "image":
            slide.body.append(_image(folder / first, alt=rest.strip()))
        case "minutes":
            if not re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", part.text):
                raise CourseError("@minutes needs a number, such as 2 or 1.5.")
            slide.minutes = float(part.text)
        case _:
            raise unknown("directive", f"@{part.name}", (f"@{name}" for name in DIRECTIVES))


def _add_vote(slides: list[Slide], vote: votes.Vote) -> None:
    slide = slides[-1]
    if slide.vote:
        raise CourseError("A slide takes one vote. Start another slide for this one.")
    slide.kind, slide.vote = "vote", vote
    slide.body.append(Markup('<div class="statement">{}</div>').format(vote.statement))
    buttons = questions.prediction(f"vote-{len(slides)}", vote.choices)
    slide.body.append(CHOICES.format(_columns(vote.choices), buttons))
    slide.notes += vote.notes


def _columns(choices: dict[str, Markup]) -> int:
    """Short choices share a row. Longer ones are stacked, in two columns if there are many."""
    if all(len(text.striptags()) <= SHORT_CHOICE for text in choices.values()):
        return len(choices)
    return 2 if len(choices) > 3 else 1


def _add_answer(slides: list[Slide]) -> None:
    slide = slides[-1]
    vote = next((each.vote for each in reversed(slides[:-1]) if each.vote), None)
    if slide.vote or not vote:
        raise CourseError("@answer needs a @question or @predict on an earlier slide.")
    right = vote.choices[vote.right_letter]
    slide.kind, slide.has_answer = "answer", True
    slide.body.append(ANSWER.format(vote.prompt, vote.right_letter, right, vote.reason))
    slide.notes += vote.notes


def _image(path: Path, alt: str) -> Markup:
    media_type = mimetypes.guess_type(path)[0] or ""
    if not (path.is_file() and media_type.startswith("image/")):
        raise CourseError(f"There is no image at {path}.")
    if not alt:
        raise CourseError("After the file's name, say in words what the image shows.")
    image = Markup('<div class="live-picture"><img src="data:{};base64,{}" alt="{}"></div>')
    return image.format(media_type, base64.b64encode(path.read_bytes()).decode(), alt)
