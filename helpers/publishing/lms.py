"""What the files for Canvas and Moodle share: their templates, and a task's text and feedback."""

import hashlib
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from helpers.publishing.exam import Answer, Task, decimal

FIGURE_PIXELS = 600


def figure_name(task: Task) -> str:
    return f"{hashlib.sha256(task.png).hexdigest()[:16]}.png"


def question_html(task: Task, figure_folder: str) -> Markup:
    if not task.png:
        return task.stem + task.prompt
    image = Markup('<p><img src="{}/{}" alt="{}" width="{}" style="max-width: 100%" /></p>')
    figure = image.format(figure_folder, figure_name(task), task.alt, FIGURE_PIXELS)
    return task.stem + figure + task.prompt


def feedback_html(answer: Answer) -> Markup:
    if answer.is_right:
        return Markup("<p>Right.</p>")
    see = Markup(" See {}.").format(answer.refuted_by) if answer.refuted_by else ""
    text = Markup("<p>{} The misconception: “{}”{}</p>")
    return text.format(answer.why, answer.belief, see)


def fill(template: str, **values: Any) -> bytes:
    """An XML file from templates/. HTML goes into it escaped, with `forceescape`."""
    environment = Environment(
        loader=PackageLoader("helpers.publishing"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["decimal"] = decimal
    environment.globals.update(
        figure_name=figure_name, question_html=question_html, feedback_html=feedback_html
    )
    return environment.get_template(template).render(values).encode()
