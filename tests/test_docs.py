"""The docs name only things that exist, and their examples work."""

import re

from helpers import exercises
from helpers.checking import Status, judge
from helpers.course import BUNDLE, LESSONS
from tests.support.lessons import as_learner

DOCS = BUNDLE / "docs"


def test_every_relative_link_leads_somewhere():
    for page in (BUNDLE / "README.md", *DOCS.rglob("*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_topic_map_holds_every_exercise_and_only_real_tests():
    page = (DOCS / "contributor/topics.md").read_text("utf-8")
    assert [e.id for lesson in LESSONS[1:] for e in exercises.of_lesson(lesson) if f"`{e.id}`" not in page] == []
    for file, name in re.findall(r"`(test_\w+\.py)::(\w+)`", page):
        assert f"def {name}(" in (BUNDLE / "tests" / file).read_text("utf-8")


def test_the_manuals_index_has_every_page():
    index = (DOCS / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS.glob("*/*.md") if f"({page.parent.name}/{page.name})" not in index] == []


def test_the_authoring_example_works():
    imports = "import numpy as np\nfrom helpers.authoring import *\nfrom helpers.reference import Array, scalers\n"
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "contributor/authoring.md").read_text("utf-8"), re.DOTALL)
    names = as_learner(imports + example)
    assert judge(names["centre"], names["by_hand"]).status is Status.RIGHT
    assert judge(names["centre"], names["median_for_mean"]).mistake == "median_for_mean"
