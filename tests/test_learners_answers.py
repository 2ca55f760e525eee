"""Answers that were written from the released text alone get the grade that they deserve."""

import warnings

import pytest

from helpers.checking import Status, judge_subject
from helpers.checking.local import LocalRunner
from tests.answers import exercise_and_function, read_answers

ANSWERS = read_answers()


@pytest.mark.parametrize("exercise_id", sorted({answer["exercise"] for answer in ANSWERS}))
def test_only_the_right_answers_pass(exercise_id):
    for answer in (answer for answer in ANSWERS if answer["exercise"] == exercise_id):
        exercise, function = exercise_and_function(answer)
        with warnings.catch_warnings(action="ignore"):
            verdict = judge_subject(exercise, LocalRunner(function), diagnose=False)
        assert (verdict.status is Status.RIGHT) == (answer["kind"] == "right"), answer["slip"]
