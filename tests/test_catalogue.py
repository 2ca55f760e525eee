"""Every item is found by its id, and declares what it needs."""

import inspect
import re
import subprocess
import sys
from collections import Counter

import pytest

from helpers import catalogue, check, exercises, layout
from helpers.authoring import Exercise, Lab, Problem, Written
from helpers.checking import Status, judge_subject
from helpers.checking.cases import draw_cases
from helpers.checking.local import LocalRunner
from helpers.course import LESSONS, CourseError, answer_cells
from tests.support.lessons import as_learner, cells_of


def test_no_id_names_two_items_of_any_kind():
    assert [name for name, count in Counter(item.id for item in catalogue.every()).items() if count > 1] == []


@pytest.mark.parametrize(
    ("item_id", "kind", "lesson"),
    [
        ("knn_flip", Exercise, "03_distances"),
        ("my_strip", Problem, "06_trees"),
        ("explain_shape", Written, "02_shape"),
        ("valley", Lab, "05_gradients"),
    ],
)
def test_an_item_is_found_by_its_id(item_id, kind, lesson):
    item = catalogue.find(item_id)
    assert (item.id, item.kind, item.lesson) == (item_id, kind.kind, lesson)
    assert catalogue.find(item_id, kind) is item
    with pytest.raises(CourseError, match=f'Did you mean "{item_id}"'):
        catalogue.find(item_id[:-1], kind)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_answer_cells_are_its_exercises_and_written_questions(lesson):
    items = catalogue.of_lesson(lesson, Exercise, Written)
    assert {item.id for item in items} == set(answer_cells(cells_of(lesson).values()))


@pytest.mark.parametrize("exercise", [*exercises.every()], ids=lambda exercise: exercise.id)
def test_an_exercises_solution_needs_only_its_declared_imports(exercise):
    solved = cells_of(exercise.lesson)[exercise.id]["source"]
    answer = as_learner(f"import numpy as np\n{inspect.cleandoc(exercise.imports)}\n{solved}")[exercise.id]
    assert judge_subject(exercise, LocalRunner(answer), diagnose=False).status is Status.RIGHT


def test_the_first_lesson_loads_no_later_one():
    code = """
import sys
from helpers import check, hint, labs
check("rescale", lambda x, a, b: (x - a) / b), hint("rescale")
print([name for name in sys.modules if name.endswith((".one_formula", "sklearn", "matplotlib"))])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("[]\n")


def test_a_test_cell_judges_each_set_of_cases_once():
    calls = []
    answer = as_learner("def f(x, a, b):\n    calls.append(0)\n    return (x - a) / b", {"calls": calls})["f"]
    check("rescale", answer)
    visible = len(calls)
    check("rescale", answer, fresh=True)
    assert len(calls) == 2 * visible >= 2 * len(draw_cases(exercises.find("rescale").in_edition(1)).cases)
    check("rescale", answer, fresh=True)
    assert len(calls) == 4 * visible, "on its own, a hidden test tries both sets"


def test_a_part_that_is_not_named_open_is_closed():
    assert all(map(layout.is_closed, ["helpers.reference.scalers", "helpers.content.my_rain", "helpers.anything"]))
    assert not any(map(layout.is_closed, ["helpers", "helpers.data", "helpers.checking.local", "helpers_of_mine"]))
    assert all(map(layout.mentions_answers, ["from helpers import check, reference", "import helpers.problems"]))
    assert not any(map(layout.mentions_answers, ["from helpers import check, labs", "from helpers.data import x"]))
    assert not re.search("classroom|bundled", " ".join(path.parent.name for path in layout.notebook_files()))
