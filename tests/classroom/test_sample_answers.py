"""What the generated students write."""

import ast
import random

import pytest

from helpers import problems
from helpers.checking import Status, judge
from helpers.classroom.sample_answers import attempt
from helpers.classroom.submissions.cells import is_answer, is_code
from helpers.course import BUNDLE
from tests.benchmarks.classes import distinct
from tests.classroom.courses import LESSON
from tests.support.lessons import as_learner


@pytest.mark.parametrize("problem", list(problems.every()), ids=lambda problem: problem.id)
def test_a_right_answer_in_a_students_own_style_is_still_right(problem):
    rng = random.Random(0)
    for variant in map(problem.for_practice, (1, 2)):
        code = attempt(problem, variant, True, rng)
        assert judge(variant, as_learner(f"import numpy as np\n{code}")[problem.id]).status is Status.RIGHT, code
        assert code != ast.unparse(ast.parse(problem.as_code(variant.worked)))


def test_the_benchmarks_class_has_no_two_answers_alike():
    notebooks = distinct(LESSON, BUNDLE, [f"student{number}" for number in range(30)])
    answers = [cell["source"] for cells in notebooks.values() for cell in cells if is_answer(cell) and is_code(cell)]
    assert len({ast.dump(ast.parse(answer)) for answer in answers}) == len(answers) == 150
