"""Figures with sliders: `labs.show("flip")`. A lesson's labs are in the module named after it."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.checking.display import publish
from helpers.course import LESSONS, STILLS_VARIABLE, topic, unknown
from helpers.labs.stills import CAPTION_KEY, still_output, stored_still, widget_view

if TYPE_CHECKING:
    from helpers.labs.base import Lab


def of_lesson(lesson: str) -> "list[type[Lab]]":
    from helpers.labs.base import Lab

    module = import_module(f"{__name__}.{topic(lesson)}")
    return [lab for lab in Lab.__subclasses__() if lab.__module__ == module.__name__]


def _seems_to_define(lesson: str, name: str) -> bool:
    """Read from the module's text, since importing it would load its lesson's libraries."""
    text = Path(__file__).with_name(f"{topic(lesson)}.py").read_text("utf-8")
    return f"class {str(name).title().replace('_', '')}(" in text


def find(name: str) -> "type[Lab]":
    for lesson in sorted(LESSONS, key=lambda lesson: not _seems_to_define(lesson, name)):
        for lab in of_lesson(lesson):
            if lab.name == name:
                return lab
    raise unknown("lab", name, (lab.name for lesson in LESSONS for lab in of_lesson(lesson)))


def show(name: str, own: Callable[..., Any] | None = None) -> None:
    """Show a lab. Some can draw `own`, the learner's function, in place of the course's."""
    if os.environ.get("NBGRADER_EXECUTION"):
        publish(*stored_still(name))
        return
    from helpers.labs.base import Frames

    frames = Frames(find(name)(own))
    still_only = os.environ.get(STILLS_VARIABLE)
    settings = frames.lab.start() | (frames.lab.telling if still_only else {})
    png, caption = frames.draw(**settings)
    bundle, metadata = still_output(name, frames.lab.alt, png, caption)
    if frames.lab.sliders and not still_only:
        from helpers.labs.idle import run_when_idle
        from helpers.labs.panel import Panel

        # JupyterLab prefers the widgets; every other viewer falls back to the picture.
        bundle = widget_view(Panel(frames).view) | bundle
        metadata[CAPTION_KEY] = caption
        run_when_idle(frames.lab.work_ahead())
    publish(bundle, metadata)
