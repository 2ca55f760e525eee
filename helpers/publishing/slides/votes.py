"""A vote by show of hands, from a drawn question or a lesson's prediction."""

import math
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from helpers import catalogue
from helpers.authoring import Draw, Question
from helpers.publishing import markup
from helpers.publishing.live import questions
from helpers.publishing.slides import lessons


@dataclass(frozen=True, kw_only=True)
class Vote:
    statement: Markup
    prompt: Markup  # Repeated above the answer.
    choices: dict[str, Markup]  # By letter.
    right_letter: str
    reason: Markup = Markup()
    notes: Markup  # The answer, and why each wrong one tempts.


def from_prediction(reference: str) -> Vote:
    prediction, fold = lessons.prediction(reference)
    prompt = markup.blocks(prediction.prompt)
    return Vote(
        statement=prompt,
        prompt=prompt,
        choices={letter: markup.phrase(text) for letter, text in prediction.choices.items()},
        right_letter=prediction.right_letter,
        notes=markup.blocks("**The answer, and the likely wrong ones:**") + markup.blocks(fold),
    )


def from_question(question_id: str, seed: str) -> Vote:
    question = catalogue.find(question_id, Question)
    draw = question.draw("slides", seed)
    # A number cannot be shown by hands, so the right and the tempting ones become the choices.
    answers: dict[str, Any] = draw.choices or dict(
        zip(ascii_uppercase, sorted(draw.answers), strict=False)
    )
    letters = {answer: letter for letter, answer in answers.items()}
    likely = sorted(
        f"- **{letters[wrong.answer]}.** “{wrong.misconception.belief}” {wrong.why}"
        for wrong in draw.wrong
    )
    notes = [f"**The answer is {letters[draw.right]}.** Likely wrong answers:", "", *likely]
    return Vote(
        statement=markup.blocks(question.intro) + questions.statement(draw),
        prompt=markup.blocks(draw.prompt),
        choices={letter: markup.phrase(_shown(draw, each)) for letter, each in answers.items()},
        right_letter=letters[draw.right],
        reason=markup.blocks(draw.reason),
        notes=markup.blocks("\n".join(notes)),
    )


def _shown(draw: Draw, answer: Any) -> str:
    """A choice. Numbers all get the same decimals, so that a round one does not stand out."""
    if draw.choices:
        return str(answer)
    if not draw.tolerance:
        return f"{answer:zg}".replace("-", "−")
    decimals = max(0, math.ceil(-math.log10(2 * draw.tolerance)))
    return f"{answer:z,.{decimals}f}".replace("-", "−")
