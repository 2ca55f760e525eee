"""Model-written answers to the exercises and problems, as JSON lists.

An entry has `exercise` (an id), `kind` ("right" or "wrong"), `slip` and `source`. An answer to an exercise also has
`lesson`, and one to a problem has `variant`, its number for `for_practice`. `says` and `not_the_cause` are words
that its diagnosis must and must not hold.
"""

import json
from pathlib import Path

from helpers import exercises, problems
from tests.support.lessons import as_learner, cells_of

FILES = sorted(Path(__file__).parent.glob("*.json"))


def read_answers(files=FILES):
    return [answer for file in files for answer in json.loads(file.read_text("utf-8"))]


def exercise_and_function(answer):
    """The exercise or variant that an entry answers, and the function or class that its source defines."""
    if "variant" in answer:
        exercise, setup = problems.find(answer["exercise"]).for_practice(answer["variant"]), "import numpy as np"
    else:
        exercise, setup = exercises.find(answer["exercise"]), cells_of(answer["lesson"])["setup"]["source"]
    return exercise, as_learner(answer["source"], as_learner(setup))[exercise.id]
