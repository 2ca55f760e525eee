"""The docs name only things that exist, and their examples work."""

import re

from helpers import exercises
from helpers.checking import Status, judge
from helpers.course import BUNDLE, LESSONS
from helpers.labs.base import Frames
from tests.support.lessons import as_learner

DOCS = BUNDLE / "docs"


def test_every_relative_link_leads_somewhere():
    for page in (BUNDLE / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_topic_map_holds_every_exercise_and_only_real_tests():
    page = (DOCS / "topics.md").read_text("utf-8")
    assert [e.id for lesson in LESSONS[1:] for e in exercises.of_lesson(lesson) if f"`{e.id}`" not in page] == []
    for file, name in re.findall(r"`(test_\w+\.py)::(\w+)`", page):
        assert f"def {name}(" in (BUNDLE / "tests" / file).read_text("utf-8")


def test_the_authoring_examples_work():
    imports = """
import numpy as np
from helpers.checking import *
from helpers.labs.base import Figure, Lab, Slider
from helpers.labs.style import BLUE
from helpers.problems.problem import Variant, number, problem
from helpers.reference import Array, scalers
"""
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "authoring.md").read_text("utf-8"), re.DOTALL)
    exercise_example, problem_example, lab_example = examples
    names = as_learner("\n".join([imports, exercise_example, lab_example]))
    my_unit = as_learner(imports + problem_example, {"__name__": "helpers.problems.start"})["my_unit"]
    variant = my_unit.for_practice(0)
    assert judge(variant, as_learner(my_unit.as_code(variant.worked))["my_unit"]).status is Status.RIGHT
    assert judge(names["centre"], names["by_hand"]).status is Status.RIGHT
    assert judge(names["centre"], names["median_for_mean"]).mistake == "median_for_mean"
    assert "0.2" in Frames(names["Stretch"]()).draw(b=5)[1]
