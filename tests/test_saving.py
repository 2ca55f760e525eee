"""What the server extension writes to disk."""

from copy import deepcopy

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from helpers.labs.saving import HOW_TO_WAKE, WIDGET_VIEW, keep_pictures
from helpers.labs.stills import LAB_KEY


def widget(text, data=None, metadata=None):
    bundle = {WIDGET_VIEW: {"model_id": "1"}, "text/plain": text, **(data or {})}
    return new_output("display_data", bundle, metadata=metadata or {})


def test_only_the_courses_widgets_are_replaced_and_only_once():
    theirs = widget("IntSlider(value=0)")
    outputs = [widget("A lab", {"image/png": "AAAA"}, {LAB_KEY: "flip"}), widget("audit:  40%"), theirs]
    model = {"type": "notebook", "content": new_notebook(cells=[new_markdown_cell(), new_code_cell(outputs=outputs)])}
    keep_pictures(model)
    once = deepcopy(model)
    picture, line, kept = model["content"]["cells"][1]["outputs"]
    assert picture["data"] == {"text/plain": "A lab", "image/png": "AAAA"}
    assert HOW_TO_WAKE in line["data"]["text/html"] and kept == theirs
    nbformat.validate(model["content"])
    keep_pictures(model)
    assert model == once


def test_other_files_are_left_alone():
    model = {"type": "file", "content": "text"}
    keep_pictures(model, path="notes.txt")
    assert model == {"type": "file", "content": "text"}
