"""Points that the instructor changes in the source, in every place that states them."""

import html
import re

import nbformat
import pytest

from helpers.course import notebook_path
from tests.classroom.courses import Notebook


def edit(path, change):
    notebook = nbformat.read(path, as_version=4)
    change({cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


def new_points(cells):
    cells["my_scaler_check"].metadata.nbgrader.points = 1
    cells["explain_distances"].metadata.nbgrader.points = 4.5


def old_text(cells):
    """As an earlier version released it."""
    cells["assignment_title"].source = cells["assignment_title"].source.replace("8.5 p", "8 p")
    cells["my_scaler_question"].source = "## 1. Problem: `my_scaler` (2 points)"


@pytest.mark.parametrize("is_old_release", [False, True])
def test_the_headings_and_the_total_follow(new_course, is_old_release):
    course = new_course()
    course.main("assign", "hw", "my_scaler", "my_flip", "explain_distances")
    edit(notebook_path(course.root / "source", "hw"), new_points)
    course.hand_in("ann", Notebook.blank("hw", course.root), "hw")
    assert course.button("generate_assignment", "hw")["success"]
    release = notebook_path(course.root / "release", "hw")
    texts = [release.read_text("utf-8")]
    if is_old_release:
        edit(release, old_text)
    course.main("handout", "hw", "--to", "handout.ipynb")
    course.main("key", "hw", "ann", "--to", "key.ipynb")
    course.main("grade", "hw", "--jobs", 1)
    texts += [(course.root / file).read_text("utf-8") for file in ("handout.ipynb", "key.ipynb")]
    texts.append(bytes(course.graded("ann", "hw")).decode())
    texts.append(html.unescape(course.feedback("ann", "hw")))
    for text in texts:
        assert re.findall(r"\(([\d.]+ points?)\)", text) == ["1 point", "3 points", "4.5 points"]
        assert "8 points, about" not in text
    assert all("**8.5 points, about 40 minutes.**" in text for text in texts[:-1])
    assert course.scores("hw")["ann"]["explain_distances"] == 0
