"""The statistics of the before-and-after report, on worked cases and on a generated class."""

import numpy as np
import pytest

from helpers.assessment.comparison import Comparison
from helpers.assessment.gain import class_gain, normalized_gain
from helpers.assessment.items import item_statistics
from helpers.assessment.shares import shares, trends
from helpers.assessment.simulation import ANY_OTHER, PLANTED, GeneratedStudent
from helpers.assessment.sitting import Response, Sitting, offered_by
from helpers.authoring import Draw, Misconception, Tempting
from helpers.questions.misconceptions import CORE, MAKES_NORMAL, TREES_NEED_IT
from tests.support.generated_classes import papers, planted_gain, sit

OWN = Misconception("Mine.", "a_lab_that_is_gone")


def sitting(offered=MAKES_NORMAL, **answers):
    """For each question, 1 is right, m is the misconception, 0 is otherwise wrong and - is blank."""
    found = Sitting("test", [f"q{number}" for number in range(len([*answers.values()][0]))])
    for student, signs in answers.items():
        beliefs = {"m": offered.belief}
        own = [Response(s != "-", s == "1", beliefs.get(s), {offered: 0.25}) for s in signs]
        found.add(student, dict(zip(found.questions, own, strict=True)))
    return found


def test_the_gain_is_that_of_the_class_means():
    gain = normalized_gain([0.2, 0.4, 0.6, 0.8], [0.6, 0.6, 0.9, 0.7])
    assert (gain.students, gain.before, gain.after, gain.value) == pytest.approx((4, 0.5, 0.7, 0.4))


def test_with_equal_scores_before_the_interval_is_students_t():
    # The gains are 0, 0.2 and 0.4, and t for two degrees of freedom is 4.303.
    margin = 4.303 * 0.2 / 3**0.5
    gain = normalized_gain([0.5] * 3, [0.5, 0.6, 0.7])
    assert gain.interval == pytest.approx((0.2 - margin, 0.2 + margin), abs=1e-3)
    assert normalized_gain([0.5] * 2, [0.9, 1]).interval[1] == 1


@pytest.mark.parametrize("students", [10, 200])
def test_the_interval_covers_the_true_gain(students):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        skill = rng.uniform(0.2, 0.8, students)
        before, after = rng.binomial(12, [skill, skill + 0.4 * (1 - skill)]) / 12
        low, high = normalized_gain(before, after).interval
        covered += low <= 0.4 <= high
    assert covered / 400 == pytest.approx(0.95, abs=0.035)


def test_the_gain_counts_only_students_and_questions_in_both():
    before = sitting(ann="10-0", bob="0000", left="1111", blank="1111")
    after = sitting(ann="11100", bob="1-001", joined="00000", blank="-----")
    gain = class_gain(before, after)
    assert (gain.students, gain.before, gain.after) == (2, 1 / 8, 4 / 8)
    assert after.left_out == {"answered nothing": ["blank"]}


@pytest.mark.parametrize(
    ("before", "after", "value", "said"),
    [
        (dict(a="11", b="11"), dict(a="11", b="10"), None, "leaves nothing to gain"),
        (dict(a="11", b="00"), dict(a="11", b="10"), 0.5, "at least two students whose gains"),
        (dict(a="11", b="10"), dict(a="10", b="00"), -2, "That is a loss"),
        (dict(a="10", b="00"), dict(a="00", b="11"), 1 / 3, "the change may be chance"),
        (dict(a="00"), dict(a="10"), 0.5, "The 1 student who sat both scored 0% before and 50%"),
        (dict(a="00"), dict(b="10"), None, "Nobody sat both"),
        (dict(a="--"), dict(a="--"), None, "Nobody sat both"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_an_odd_class_gets_a_plain_sentence(before, after, value, said):
    comparison = Comparison.of({"after": sitting(**after), "before": sitting(**before)})
    assert (comparison.gain and comparison.gain.value) == pytest.approx(value)
    assert said in comparison.summary


def test_a_share_counts_those_who_were_offered_it_and_answered():
    found = sitting(always="mm", once="m1", never="01", partly_blank="m-", blank="--")
    found.add("not_offered", dict.fromkeys(found.questions, Response(True, True, None, {})))
    share = shares(found)[MAKES_NORMAL]
    assert (share.value, share.students, share.guessing) == (2.5 / 4, 4, 0.25)
    assert share.holders == ["always", "once", "partly_blank"]


@pytest.mark.parametrize(("chose", "is_clear"), [(10, False), (14, False), (16, True)])
def test_a_quarter_of_the_class_may_be_guessing(chose, is_clear):
    found = sitting(**{f"s{number}": "m" if number < chose else "0" for number in range(40)})
    assert shares(found)[MAKES_NORMAL].exceeds_guessing is is_clear


def test_the_chance_of_a_guess_follows_the_draw():
    wrong = [Tempting(1, OWN, ""), Tempting(2, OWN, ""), Tempting(3, MAKES_NORMAL, "")]
    draw = Draw(stem="", right=0, wrong=wrong, reason="", tolerance=0.1)
    assert offered_by(draw) == {OWN: 0, MAKES_NORMAL: 0}
    draw.choices = dict(zip("ABCD", "0123", strict=True))
    assert offered_by(draw) == {OWN: 0.5, MAKES_NORMAL: 0.25}


def test_a_misconception_outside_the_core_is_listed_when_common():
    rare, common = sitting(OWN, a="m", b="1", c="1"), sitting(OWN, a="m", b="m", c="1")
    assert [trend.misconception for trend in trends([rare])] == [*CORE]
    assert [trend.misconception for trend in trends([common, rare])] == [OWN, *CORE]
    assert Comparison.of({"before": common}).places[OWN] == ""


@pytest.mark.filterwarnings("error")
def test_discrimination_is_against_the_rest_of_the_test():
    found = item_statistics(sitting(a="1101", b="1101", c="0011", d="-001"))
    assert [item.difficulty for item in found.values()] == [0.5, 0.5, 0.25, 1]
    # For q0 the rest is 2, 2, 2, 1, and for q2 it is 3, 3, 1, 1.
    expected = [3**-0.5, 3**-0.5, -(3**-0.5), None]
    assert [item.discrimination for item in found.values()] == pytest.approx(expected)


def test_teaching_only_removes_a_generated_students_misconceptions():
    for misconception in (MAKES_NORMAL, TREES_NEED_IT, OWN):
        before, after = (
            {n for n in range(2000) if GeneratedStudent(f"s{n}", taught).holds(misconception)}
            for taught in (False, True)
        )
        assert after < before
        planted = PLANTED.get(misconception, ANY_OTHER)
        assert (len(before) / 2000, len(after) / 2000) == pytest.approx(planted, abs=0.04)


def test_a_class_of_200_shows_what_was_planted():
    students = [f"sample{number:02}" for number in range(1, 201)]
    drawn = {stage: papers(stage, 200) for stage in ("before", "after")}
    comparison = Comparison.of({stage: sit(stage, students, drawn[stage]) for stage in drawn})
    # Three standard errors, so that a change to a question cannot fail this by luck.
    assert comparison.gain.value == pytest.approx(planted_gain(drawn["before"]), abs=0.05)
    found = {trend.misconception: trend.shares for trend in comparison.trends}
    for misconception, planted in PLANTED.items():
        assert [share.value for share in found[misconception]] == pytest.approx(planted, abs=0.15)
    assert {key for key in found if found[key][0].exceeds_guessing} == {*PLANTED}
    still_held = {key for key, (_, after) in PLANTED.items() if after > 0.25}
    assert {trend.misconception for trend in comparison.beyond_guessing} == still_held
    assert not comparison.too_small
