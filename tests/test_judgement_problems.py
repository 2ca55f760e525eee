"""The problems on real tables, and the evener problems. test_problems.py covers what all must do."""

import re

import numpy as np
import pytest

from helpers import problems
from helpers.checking import Status, judge
from helpers.checking.cases import draw_cases
from helpers.checking.compare import alike
from helpers.problems import contest
from helpers.problems.pieces import MAX_ABS, MIN_MAX, STANDARD
from tests.support.lessons import as_learner


def variants(problem_id, count=6):
    return [problems.find(problem_id).for_practice(number) for number in range(count)]


def typed(problem_id, source):
    return as_learner(f"import numpy as np\n{source}")[problem_id]


def changed(variant, old, new):
    assert old in variant.worked
    source = problems.find(variant.id).as_code(variant.worked.replace(old, new))
    return judge(variant, typed(variant.id, source))


@pytest.mark.parametrize(
    ("problem_id", "faults"),
    [
        ("my_leak", {"leak_left_in"}),
        ("my_repair", {"convert_before_mark", "fill_before_convert", "weight_before_scale"}),
    ],
)
def test_the_listing_runs_as_printed_and_is_told_its_fault(problem_id, faults):
    told = set()
    for variant in variants(problem_id, 10):
        (listing,) = re.findall(r"(?s)```python\n(.*?)```", problems.find(problem_id).text(variant))
        verdict = judge(variant, typed(problem_id, listing))
        assert verdict.status is Status.WRONG
        told.add(verdict.mistake)
    assert told == faults


def test_a_mended_pipeline_learns_nothing_from_a_test_row():
    for variant in variants("my_leak"):
        X, y, fold = draw_cases(variant).cases[0].values()
        altered = X.copy()
        altered[0, 0] *= 50
        unmoved = np.isclose(variant.solution(X, y, fold), variant.solution(altered, y, fold))
        assert unmoved[1:].tolist() == (fold[1:] == fold[0]).tolist()


@pytest.mark.parametrize("problem_id", ["my_expedition", "my_typos"])
def test_the_winner_changes_with_the_table_and_not_with_the_order_of_its_rows(problem_id):
    for seed, variant in enumerate(variants(problem_id)):
        drawn = draw_cases(variant, fresh=True, seed=seed)
        assert len({winner for winner, _ in drawn.expected}) == 2
        for case, expected in zip(drawn.cases, drawn.expected, strict=True):
            assert alike(variant.solution(*(value[::-1] for value in case.values())), expected)


def test_a_table_with_tied_neighbours_is_drawn_again():
    rules, rng = (
        contest.Contest((STANDARD, MIN_MAX, MAX_ABS), k=1, power=1, p=2),
        np.random.default_rng(0),
    )
    clear = {"X": rng.lognormal(size=(20, 3)) + [0, 9, 90], "y": rng.normal(size=20)}
    tied = clear | {"X": np.vstack([clear["X"][:18], clear["X"][:2]])}

    def choose(X, y):
        return rules.choose(X, X, y, np.arange(20) % 2)

    (case,) = contest.clear_cases([iter([tied, clear]).__next__], choose)
    assert case is clear


def test_scikit_learns_own_group_folds_pass():
    source = """
        from sklearn.model_selection import GroupKFold, cross_val_predict
        predicted = cross_val_predict(model, X, y, groups={0}, cv=GroupKFold(3))"""
    for variant in variants("my_expedition", 3):
        (line,) = re.findall(r"model\.fit.*\n.*", variant.worked)
        unseen = re.search(r"np.unique\((\w+)\)", variant.worked)[1]
        lines = "; ".join(part.strip() for part in source.format(unseen).strip().splitlines())
        assert changed(variant, line, lines).status is Status.RIGHT


def test_an_answer_is_not_asked_to_use_the_grouping_that_does_not_matter():
    for variant in variants("my_expedition", 3):
        verdict = changed(variant, ".__name__, errors", ".__name__, sorted(errors)[::-1]")
        assert verdict.status is Status.WRONG and "never uses" not in (verdict.diagnosis or "")


@pytest.mark.parametrize("problem_id", ["my_luck", "my_evidence"])
def test_every_check_has_a_real_gain_a_doubtful_one_and_a_loss(problem_id):
    for seed, variant in enumerate(variants(problem_id)):
        results = draw_cases(variant, fresh=True, seed=seed).expected
        kinds = {(gain > 0, is_real) for gain, _, is_real in results}
        assert kinds == {(True, True), (True, False), (False, False)}


def test_repeating_the_same_predictions_adds_no_evidence():
    (variant,) = variants("my_evidence", 1)
    y, default, rival = draw_cases(variant).cases[0].values()
    repeated = variant.solution(y, np.tile(default, (50, 1)), np.tile(rival, (50, 1)))
    assert alike(repeated, variant.solution(y, default, rival))


def test_the_chance_of_luck_is_what_tossing_coins_gives():
    for variant in variants("my_luck", 3):
        tried = int(re.search(r"tried (\d+) scalers", variant.statement)[1])
        # Of each digit, the rival alone reads two images and the default alone one. Seven count.
        y, rival_wins = np.tile(np.arange(10), 3), np.arange(30) < 20
        _, chance, _ = variant.solution(y, (y + rival_wins) % 10, (y + ~rival_wins) % 10)
        heads = np.random.default_rng(0).binomial(21, 0.5, (40_000, tried))
        assert chance == pytest.approx(np.mean(heads.max(axis=1) >= 14), abs=0.01)


@pytest.mark.parametrize(
    ("problem_id", "limit"),
    [
        ("my_leak", lambda case: len(set(case["fold"])) == 2),
        ("my_typos", lambda case: len(set(case["fold"])) == 2),
        ("my_repair", lambda case: len(case["train"]) == 12),
        ("my_repair", lambda case: len(case["new"]) == 1),
        ("my_luck", lambda case: (case["default"] == case["rival"]).all()),
        ("my_evidence", lambda case: len(case["rival"]) == 1),
    ],
)
def test_each_stated_limit_is_tried(problem_id, limit):
    assert all(any(map(limit, draw_cases(variant).cases)) for variant in variants(problem_id, 2))


@pytest.mark.parametrize(
    ("uneven", "is_hard"),
    [
        ("my_flip", lambda variant: "3 nearest points" in variant.statement),
        ("my_price", lambda variant: "Ridge" in variant.statement),
        ("my_tail", lambda variant: "/ 2)" in variant.worked),
        ("my_constant", lambda variant: bool(re.search("Gumbel|Rayleigh", variant.statement))),
    ],
)
def test_a_successor_asks_the_same_of_everyone(uneven, is_hard):
    successor = problems.find(uneven).successor
    assert not isinstance(problems.find(successor), problems.Replaced)
    assert all(map(is_hard, variants(successor, 40)))
    assert not all(map(is_hard, variants(uneven, 40)))
