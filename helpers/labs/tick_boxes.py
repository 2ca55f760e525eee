"""The live boxes under "Mark your own"."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets
from traitlets import Bool

from helpers.checking.display import with_code_spans
from helpers.labs.asleep import with_wake_note
from helpers.labs.stills import widget_view

WRAPPING = """
.scaling-tick { width: auto; height: auto; }
.scaling-tick label { white-space: normal; line-height: 1.5; font-size: 14px; }
"""


class TickBox(ipywidgets.Checkbox):
    # ipywidgets 7 has no such trait, and always allows HTML.
    description_allow_html = Bool(True).tag(sync=True)


def tick_boxes(ticks: dict[str, bool], on_tick: Callable[[str, bool], None]) -> dict[str, Any]:
    """The MIME bundle of a box for each point. `on_tick` gets the point and its new state."""
    boxes = []
    for point, is_ticked in ticks.items():
        box = TickBox(value=is_ticked, description=with_code_spans(html.escape(point)), indent=False)
        box.observe(lambda change, point=point: on_tick(point, change["new"]), "value")
        boxes.append(box.add_class("scaling-tick"))
    return widget_view(with_wake_note(boxes, "boxes", WRAPPING))
