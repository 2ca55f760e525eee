"""A Jupyter server extension: a lab is saved as its picture, because its widgets die with the kernel.

JupyterLab's own `saveState` would bring back sliders that look alive and do nothing, and would keep
the widgets of every earlier run in the file, pictures and all.
"""

import html
from collections.abc import Iterator
from typing import Any

from helpers.labs.stills import CAPTION_KEY, LAB_KEY, WIDGET_VIEW

HOW_TO_WAKE = "This is a saved picture. To wake the sliders, choose Run ▸ Run All Cells."


def _note(metadata: dict[str, Any]) -> dict[str, Any]:
    # JupyterLab gives a saved picture no alt text, so it stands here for screen readers alone.
    alt = html.escape(metadata.get("image/png", {}).get("alt", ""))
    unseen = f'<span style="display:block;height:1px;width:1px;overflow:hidden">{alt}</span>'
    note = f"{unseen}<p>{metadata.get(CAPTION_KEY, '')}</p><p><i>{HOW_TO_WAKE}</i></p>"
    return {"output_type": "display_data", "data": {"text/html": note, "text/plain": HOW_TO_WAKE}, "metadata": {}}


def _at_rest(outputs: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for output in outputs:
        data, metadata = output.get("data", {}), output.get("metadata", {})
        if WIDGET_VIEW in data and LAB_KEY in metadata:
            yield output | {"data": {kind: value for kind, value in data.items() if kind != WIDGET_VIEW}}
            yield _note(metadata)
        # Notebooks from version 1.0 hold audit's progress bar as a widget.
        elif not (WIDGET_VIEW in data and "".join(data.get("text/plain", "")).startswith("audit:")):
            yield output


def keep_pictures(model: dict[str, Any], **_: Any) -> None:
    """Change the copy that goes to disk. The open notebook keeps its live sliders."""
    if model.get("type") == "notebook":
        for cell in model["content"]["cells"]:
            if "outputs" in cell:
                cell["outputs"] = list(_at_rest(cell["outputs"]))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_pictures)
