"""Predictions and questions that a reader answers in the page. static/questions.js runs them.

prediction("flip", {"A": Markup("Left."), "B": Markup("Right.")})   # Takes a pick.
after_pick("flip", html)           # Stays hidden until that pick is made.
question(family.draw("words"))     # Says at once whether the answer is right, and why.
statement(draw)                    # The question alone, with no choices and nothing of the key.
"""

import base64
import io
from collections.abc import Callable, Mapping

from jinja2 import Environment
from markupsafe import Markup
from matplotlib.figure import Figure

from helpers.asking.reading import Response
from helpers.asking.showing import FIGURE_DPI, FIGURE_INCHES, explanation
from helpers.authoring import Draw
from helpers.publishing import markup
from helpers.questions.refutation import Refutation, refutation

WIDGETS = (
    Environment(autoescape=True)
    .from_string("""
{% macro buttons(choices) -%}
<div class="live-choices" role="group" aria-label="Choices">
{%- for letter, text in choices.items() %}
<button type="button" value="{{ letter }}" aria-pressed="false"><b>{{ letter }}.</b>
<span>{{ text }}</span></button>
{%- endfor %}</div>
{%- endmacro %}

{% macro prediction(name, choices) -%}
<div class="live-prediction" data-prediction="{{ name }}">{{ buttons(choices) }}
<p class="live-status" role="status">Pick a letter.</p></div>
{%- endmacro %}

{% macro question(statement, choices, tolerance, replies) -%}
<form class="live-question"{% if not choices %} data-tolerance="{{ tolerance }}"{% endif %}>
{{ statement }}
{%- if choices %}{{ buttons(choices) }}{% else %}
<p><label>Your answer <input type="number" step="any" required></label>
<button type="submit">Check</button></p>
{%- endif %}
<div class="live-reply" role="status"></div>
{%- for answer, is_right, text in replies %}
<template data-answer="{{ answer }}"><p><b>{{ "✓ Right." if is_right else "✗ Not right." }}</b></p>
{{ text }}</template>
{%- endfor %}
</form>
{%- endmacro %}
""")
    .module.__dict__
)

# Gives the address of the lab or demonstration that refutes a misconception.
Locate = Callable[[Refutation], str]


def prediction(name: str, choices: Mapping[str, Markup]) -> Markup:
    """A button for each choice, by its letter. It holds nothing of the answer."""
    return Markup(WIDGETS["prediction"](name, choices))


def after_pick(name: str, html: Markup) -> Markup:
    """HTML that appears once the prediction of this name has a pick."""
    return Markup('<div data-after-pick="{}" hidden>{}</div>').format(name, html)


def statement(draw: Draw) -> Markup:
    """A draw's stem, table, listing, figure and prompt."""
    parts = [markup.blocks(draw.stem)]
    if draw.table:
        parts.append(markup.table(draw.table))
    if draw.listing:
        parts.append(markup.listing(draw.listing))
    if draw.figure:
        figure = Figure(figsize=FIGURE_INCHES, layout="constrained")
        draw.figure(figure)
        figure.savefig(png := io.BytesIO(), format="png", dpi=FIGURE_DPI, facecolor="white")
        picture = Markup('<p><img src="data:image/png;base64,{}" alt="{}"></p>')
        parts.append(picture.format(base64.b64encode(png.getvalue()).decode(), draw.alt))
    return Markup().join([*parts, markup.blocks(draw.prompt)])


def question(draw: Draw, locate: Locate | None = None) -> Markup:
    """A draw that answers at once. With `locate`, a wrong answer links to where it is refuted."""
    answers: list[Response] = list(draw.choices) or draw.answers
    replies = [(each, draw.is_right(each), _reply(draw, each, locate)) for each in answers]
    if not draw.choices:
        replies.append(("other", False, _reply(draw, None, locate)))
    choices = {letter: markup.phrase(text) for letter, text in draw.choices.items()}
    return Markup(WIDGETS["question"](statement(draw), choices, draw.tolerance, replies))


def _reply(draw: Draw, response: Response | None, locate: Locate | None) -> Markup:
    html = markup.blocks(explanation(draw, response, lambda place: place.label))
    tempting = None if response is None else draw.tempted_by(response)
    if locate and tempting and (place := refutation(tempting.misconception)):
        label = markup.phrase(place.label)
        return html.replace(label, Markup('<a href="{}">{}</a>').format(locate(place), label))
    return html
