"""The classes that the grading benchmark hands in. Each gives a student's cells, the same on every run."""

import ast
import random

from helpers import problems
from helpers.classroom.grading.variants import drawn_for
from helpers.classroom.sample import answered
from helpers.classroom.sample_styles import in_own_style
from helpers.classroom.submissions.cells import name
from helpers.classroom.submissions.master import Master
from helpers.course import notebook_path
from tests.answers import read_answers

WRONG_SHARE = 1 / 3


def generated(lesson, root, students):
    """The class of `scaling-course sample`. In a lesson, right answers are alike and mistakes are named ones."""
    rng = random.Random(0)
    return {student: answered(lesson, rng.uniform(0.4, 1), rng, root, student) for student in students}


def distinct(lesson, root, students):
    """No two answers have the same syntax tree, none is blank, and a third are wrong.

    Each is one of the model-written answers in tests/answers, rewritten in other steps and with other names.
    So the wrong ones are named mistakes, slips that take a search, and crashes.
    """
    rng, stored, seen = random.Random(0), [a for a in read_answers() if "variant" not in a], set()
    notebooks = {student: answered(lesson, 1, rng, root, student) for student in students}
    exercises = {answer["exercise"] for answer in stored}
    answers = [cell for cells in notebooks.values() for cell in cells if name(cell) in exercises]
    wrong = set(rng.sample(range(len(answers)), round(WRONG_SHARE * len(answers))))
    for position, cell in enumerate(answers):
        wanted = name(cell), "wrong" if position in wrong else "right"
        forms = [answer["source"] for answer in stored if (answer["exercise"], answer["kind"]) == wanted]
        forms += [] if position in wrong else [cell["source"]]
        while (code := in_own_style(rng.choice(forms), rng)) in seen:
            pass
        seen.add(code)
        cell["source"] = code
    return notebooks


def unexplained(homework, root, students):
    """The worst case: every problem returns `right ** 2 * 1.37 + 0.61`, which no mistake or small edit explains."""
    notebooks = generated(homework, root, students)
    master = Master.read(notebook_path(root / "release", homework), homework)
    for student, cells in notebooks.items():
        variants = drawn_for(master, student)
        for cell in (cell for cell in cells if name(cell) in variants):
            tree = ast.parse(problems.find(name(cell)).as_code(variants[name(cell)].worked))
            last = tree.body[-1].body[-1]
            parts = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
            spoilt = ", ".join(f"np.asarray({ast.unparse(part)}) ** 2 * 1.37 + 0.61" for part in parts)
            last.value = ast.parse(spoilt, mode="eval").body
            cell["source"] = ast.unparse(tree)
    return notebooks
