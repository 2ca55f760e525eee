"""Figures with sliders: `labs.show("flip")`. A lesson's labs are in the module named after it."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from helpers import catalogue
from helpers.authoring import Lab
from helpers.checking.display import publish, show_markdown
from helpers.course import STILLS_VARIABLE, CourseError
from helpers.labs.stills import CAPTION_KEY, still_output, stored_still, widget_view
from helpers.learner.picks import next_step, read_pick, record_pick, still_pick
from helpers.learner.record import is_unattended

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


def predict(name: str, letters: str = "ABC") -> None:
    """Show a button for each choice of the prompt above, and keep the pick under `name`."""
    are_letters = isinstance(letters, str) and re.fullmatch("[A-Z]{2,8}", letters)
    if not (isinstance(name, str) and are_letters):
        example = 'labs.predict("flip", "ABCD")'
        raise CourseError(f"Give a name in quotes and 2 to 8 capital letters, as in {example}.")
    if is_unattended():
        show_markdown(f"**{next_step(letters, None)}**")
        return
    from helpers.labs.pick_buttons import pick_buttons

    picked = read_pick(Path.cwd(), name, letters)
    bundle, metadata = still_pick(name, letters, picked)
    bundle |= pick_buttons(letters, picked, partial(record_pick, Path.cwd(), name))
    publish(bundle, metadata)
