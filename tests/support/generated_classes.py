"""Generated classes that sit the tests without notebooks, and the truth planted in them."""

import math
import random
from statistics import fmean

from helpers import catalogue
from helpers.assessment import simulation
from helpers.assessment.simulation import GeneratedStudent
from helpers.assessment.sitting import Response, Sitting, offered_by


def papers(stage, count):
    """That many students' draws of @before or @after."""
    questions = catalogue.chosen([f"@{stage}"])
    return [{q.id: q.for_student(number, stage) for q in questions} for number in range(count)]


def sit(stage, students, drawn):
    """The students' sitting, each with the paper at their place in `drawn`."""
    sitting = Sitting(stage, [*drawn[0]])
    for name, paper in zip(students, drawn, strict=True):
        student, rng = GeneratedStudent(name, stage == "after"), random.Random(f"{stage}/{name}")
        typed = {key: student.answer(key, draw, rng) for key, draw in paper.items()}
        sitting.add(name, {key: _response(paper[key], typed[key]) for key in paper})
    return sitting


def _response(draw, letter):
    tempting = draw.tempted_by(letter)
    belief = tempting.misconception.belief if tempting else None
    return Response(bool(letter), draw.is_right(letter), belief, offered_by(draw))


def planted_gain(drawn):
    """The gain of an endless class, worked out from the planted shares and not by simulation."""
    draws = [draw for paper in drawn for draw in paper.values()]
    before, after = (fmean(_chance_right(draw, taught) for draw in draws) for taught in (0, 1))
    return (after - before) / (1 - before)


def _chance_right(draw, taught):
    planted = (simulation.PLANTED.get(each, simulation.ANY_OTHER) for each in offered_by(draw))
    holds_none = math.prod(1 - shares[taught] for shares in planted)
    guesses = (1 - fmean(simulation.SKILL)) * (1 - taught * simulation.LEARNED)
    return (1 - simulation.BLANK) * holds_none * (1 - guesses + guesses / len(draw.answers))
