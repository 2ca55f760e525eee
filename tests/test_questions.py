"""What every concept question must do. A new one is covered by adding it to `helpers.questions`."""

import itertools

import numpy as np
import pytest

from helpers import catalogue, verify
from helpers.authoring import Draw, Misconception, Question, Tempting, question
from helpers.course import LESSONS, CourseError
from helpers.questions.misconceptions import CORE
from helpers.questions.refutation import refutation
from tests.support.lessons import cells_of

QUESTIONS = list(catalogue.every(Question))
BELIEF = Misconception("A belief.", "flip")


def on_offer(family, draws=40):
    return [{each.misconception for each in family.draw("offer", str(n)).wrong} for n in range(draws)]


@pytest.mark.parametrize("family", QUESTIONS, ids=lambda family: family.id)
def test_it_passes_the_stress_test_and_links_to_what_refutes_each_belief(family):
    assert family.id.startswith("ask_") and family.minutes <= 3
    assert list(verify.faults(family)) == []
    for place in map(refutation, set().union(*on_offer(family))):
        assert place.is_lab or place.cell in cells_of(place.lesson)


def test_every_lesson_has_questions():
    assert {family.lesson for family in QUESTIONS} == set(LESSONS[1:])


def test_before_and_after_are_parallel_and_probe_every_core_misconception():
    before, after = catalogue.chosen(["@before"]), catalogue.chosen(["@after"])
    assert before == after and sum(family.minutes for family in before) <= 15
    offers = [on_offer(family) for family in before]
    for belief in CORE:
        assert max(np.mean([belief in draw for draw in draws]) for draws in offers) >= 0.7, belief


def test_the_exam_fits_half_an_hour_and_covers_the_lessons_with_other_questions():
    exam = catalogue.chosen(["@exam"])
    assert sum(family.minutes for family in exam) <= 30
    assert {family.lesson for family in exam} == set(LESSONS[1:])
    assert not set(exam) & set(catalogue.chosen(["@before"]))


def family_of(right, wrong, **fields):
    def ask_it(rng):
        n = int(rng.integers(10, 1000))
        tempting = [Tempting(answer, BELIEF, "It tempts.") for answer in wrong(n)]
        return Draw(stem=f"Case {-n - 0.5}.", right=right(n), wrong=tempting, reason="Because.", **fields)

    return question()(ask_it)


@pytest.mark.parametrize(
    ("family", "fault"),
    [
        (family_of(lambda n: f"Stays at {n}", lambda n: [f"Rises to {n}", f"Falls to {n}"]), "claim that is usually"),
        (family_of(lambda n: f"{n + 1}", lambda n: [f"{n}", f"{n + 2}"]), "middle value"),
        (family_of(lambda n: "ab"[n % 2] * 9, lambda n: ["c", "d"]), "longest"),
        (family_of(lambda n: "It may", lambda n: ["It must", "It is"]), "most hedged"),
        (family_of(lambda n: 1.0, lambda n: [n], tolerance=0.1), "Typing 1 every time"),
        (family_of(lambda n: n, lambda n: [n + 1]), "Choices are text"),
    ],
)
def test_the_stress_test_names_a_give_away(family, fault):
    assert any(fault in found for found in itertools.islice(verify.faults(family), 20))


@pytest.mark.parametrize(
    "family", [family_of(str, lambda n: [str(n)]), family_of(float, lambda n: [n + 0.15], tolerance=0.1)]
)
def test_a_repeated_choice_or_a_near_tie_is_never_drawn(family):
    with pytest.raises(CourseError, match="cannot be told apart"):
        family.draw("any")
