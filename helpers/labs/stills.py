"""A lab's still picture, for viewers that cannot run widgets."""

import base64
import re
from functools import cache
from typing import Any

from helpers.course import LESSONS, solved_cells

LAB_KEY = "scaling_course_lab"
CAPTION_KEY = "scaling_course_caption"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDTH = 760
Output = tuple[dict[str, Any], dict[str, Any]]


def widget_view(widget: Any) -> dict[str, Any]:
    """The part of a MIME bundle that shows a live widget."""
    return {WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def still_output(name: str, alt: str, png: bytes, caption: str = "") -> Output:
    """The MIME bundle and metadata of a picture with its text alternative."""
    text = f"{alt} {re.sub(r'<[^>]+>', '', caption.replace('<br>', ' '))}".strip()
    bundle = {"image/png": base64.b64encode(png).decode(), "text/plain": text}
    return bundle, {LAB_KEY: name, "image/png": {"width": WIDTH, "alt": text}}


@cache
def stored_still(name: str) -> Output:
    """The picture that the executed solutions hold, so that grading draws nothing."""
    try:
        for cell in solved_cells(LESSONS, mentioning=f'"{LAB_KEY}": "{name}"'):
            for output in cell["outputs"]:
                if output.get("metadata", {}).get(LAB_KEY) == name:
                    return output["data"], output["metadata"]
    except OSError:
        pass  # Confined student code may not read the solutions.
    return {"text/plain": f'The lab "{name}" is not drawn during grading.'}, {}
