"""Figures with sliders: `labs.show("flip")`. A lesson's labs are in the module named after it."""

import os
from collections.abc import Callable
from typing import Any

from helpers import catalogue
from helpers.authoring import Lab
from helpers.checking.display import publish
from helpers.course import STILLS_VARIABLE
from helpers.labs.stills import CAPTION_KEY, still_output, stored_still, widget_view

find, every, of_lesson = catalogue.view(Lab)


def show(name: str, own: Callable[..., Any] | None = None) -> None:
    """Show a lab. Some can draw `own`, the learner's function, in place of the course's."""
    if os.environ.get("NBGRADER_EXECUTION"):
        publish(*stored_still(name))
        return
    from helpers.labs.base import Frames

    frames = Frames(find(name)(own))
    still_only = os.environ.get(STILLS_VARIABLE)
    settings = frames.lab.start() | (frames.lab.solution_settings if still_only else {})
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
