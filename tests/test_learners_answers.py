"""Answers that were written from the released text alone get the grade that they deserve."""

import json
import warnings
from pathlib import Path

import pytest

from helpers import exercises
from helpers.checking import Status, judge_subject
from helpers.checking.local import LocalSubject
from tests.support.lessons import as_learner, cells_of

ANSWERS = json.loads((Path(__file__).parent / "answers" / "held_out.json").read_text("utf-8"))


@pytest.mark.parametrize("exercise_id", sorted({answer["exercise"] for answer in ANSWERS}))
def test_only_the_right_answers_pass(exercise_id):
    for answer in (answer for answer in ANSWERS if answer["exercise"] == exercise_id):
        names = as_learner(answer["source"], as_learner(cells_of(answer["lesson"])["setup"]["source"]))
        with warnings.catch_warnings(action="ignore"):
            verdict = judge_subject(exercises.find(exercise_id), LocalSubject(names[exercise_id]), diagnose=False)
        assert (verdict.status is Status.RIGHT) == (answer["kind"] == "right"), answer["slip"]
