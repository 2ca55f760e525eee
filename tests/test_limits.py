"""Each check tries the limits that its text states. An answer that ignores one fails, whatever the seed or variant.

Right answers meet the same cases in test_exercises.py and test_problems.py.
"""

import numpy as np
import pytest

from helpers import exercises, problems
from helpers.checking import Status, judge, judge_subject
from helpers.checking.cases import draw_cases
from helpers.checking.describe import describe, describe_arguments
from helpers.checking.exercise import arguments
from helpers.checking.local import LocalRunner
from helpers.exercises import editions
from tests.support.lessons import answer_in, as_learner

VARIANTS = 8
# By id: the inputs that its text allows, each with a test that picks them out of a case.
LIMITS = {
    "rescale": ["b < 0", "len(x) == 1"],
    "scaler_constants": ["X.shape[1] > len(X)", "X.std(0).min() < 1e-5"],
    "standardize_test": ["X_train.std(0).min() < 1e-8", "(abs(X_test - X_train[0]) > 99 * X_train.std(0)).any()"],
    "recover_constants": ["n_features == 1", "n_features > 5"],
    "is_scaling": ["len(X) == 2", "np.ptp(Z, axis=0).min() < 1e-5", "np.ptp(Z, axis=0).max() > 1e6"],
    "standardized_moment": ["k == 2", "k > 10", "x.std() < 1e-8"],
    "moment_after": ["-1e-8 < b < 0", "k > 8"],
    "standard_but_skewed": ["target == 1", "target == 30"],
    "remove_skew": ["x.max() < 1"],
    "knn_flip": ["divisor == 1.0001", "divisor < 1 + 1e-11", "divisor > 1e8"],
    "distance_shares": ["X.shape[1] == 1", "X.std(0).max() < 1e-5", "len(np.unique(X, axis=0)) < len(X)"],
    "nearest_label": ["len(X) == 1", "X.shape[1] > 5", "y.min() < 0"],
    "flip_divisor": ["np.hypot(*(far - query)) < 1.001 * np.hypot(*(near - query))", "far[1] > 1e5"],
    "ridge": ["X.shape[1] > len(X)", "alpha == 0"],
    "lasso_drops_best": ["X.std(0).max() > 1e4", "X.std(0).min() < 2e-3"],
    "gradient_descent": ["n_steps == 0", "n_steps > 50"],
    "steps_needed": ["kappa < 1.00001", "kappa > 1e4", "shrink > 0.99999", "shrink < 1e-20"],
    "offset_for": ["kappa == 1", "1 < kappa < 1.01", "kappa > 1e9"],
    "candidate_thresholds": ["np.ptp(x) == 0", "len(set(x)) == 2"],
    "best_split": ["len(x) == 2", "np.ptp(y) == 0"],
    "switching_point": ["high == 2 * low", "low < 1e-5", "high > 1000 * low"],
    "normal_quantile": ["p == 0.0001", "p == 0.9999"],
    "robust_scale": ["0 < np.ptp(X, axis=0).min() < 1e-8", "np.ptp(X, axis=0).min() == 0"],
    "mixture_std": ["share == 0", "share == 1"],
    "inlier_spread": ["share == 0", "share > 0.2499"],
    "break_robust": ["len(x) == 8", "len(x) > 200", "x.min() == -100", "x.max() >= 98"],
    "scale_sparse": ["abs(values).min() < 1e-8", "columns.max() > 1000"],
    "choose_scaler": ["len(scores) == 1"],
    "scale_risk": ["0 < np.ptp(x) < 1e-8", "10 < x.max() < 10.0001", "-4.0001 < x.min() < -4"],
    "component_shares": ["len(X) == X.shape[1] + 1 > 5", "X.std(0).min() < 1e-5"],
    "predict_mass": ["len(X_new) == 1"],
    "my_scaler": ["X_train.std(0).min() < 1e-4", "len(X_new) == 1"],
    "my_chain": ["X.std(0).min() < 0.01", "X.min() < -300"],
    "my_moment": ["moment == 0", "spread < 0.01"],
    "my_tail": ["x.std() < 1e-5"],
    "my_flip": ["factor == 1.0001", "factor < 1 + 1e-11", "factor > 1e8"],
    "my_weights": ["X.std(0).min() < 1e-5"],
    "my_price": ["np.cov(x, y)[0, 1] < 1e-3"],
    "my_step": ["X.shape[1] > len(X)", "X.std(0).min() < 1e-5"],
    "my_strip": ["low < 1e-5", "high - low < 1"],
    "my_constant": ["high < 50.01", "high > 99.999"],
    "my_glitch": ["share < 1e-5", "share > 0.999"],
    "my_range": ["n == 100", "n >= 10**6"],
    "my_window": ["x.std() < 1e-5"],
    "my_margin": ["len(rivals) == 1", "len(default) == 2"],
    "my_columns": ["not np.isnan(train).any()", "np.ptp(train, axis=0).min() == 0"],
}


def is_right(exercise, answer, **options):
    return judge_subject(exercise, LocalRunner(answer), diagnose=False, **options).status is Status.RIGHT


def each_form(name):
    """An exercise, or some variants of a problem, each with a right answer and a course seed."""
    if not name.startswith("my_"):
        return [(exercises.find(name), answer_in("source", name), seed) for seed in range(2)]
    problem = problems.find(name)
    variants = map(problem.for_practice, range(VARIANTS))
    return [(one, typed(problem.as_code(one.worked), name), seed) for seed, one in enumerate(variants)]


def typed(source, name, **names):
    return as_learner(source, {"__name__": "__main__", "np": np, **names})[name]


@pytest.mark.parametrize(("name", "limit"), [(name, limit) for name in LIMITS for limit in LIMITS[name]])
def test_an_answer_that_gives_up_at_a_stated_limit_fails(name, limit):
    for exercise, right, seed in each_form(name):
        given = ", ".join(arguments(draw_cases(exercise).cases[0]))
        answer = typed(f"def answer({given}): return None if {limit} else right({given})", "answer", right=right)
        for options in ({}, {"fresh": True, "seed": seed}):
            verdict = judge_subject(exercise, LocalRunner(answer), diagnose=False, **options)
            assert verdict.status is Status.WRONG
            assert verdict.fresh or "returned `None`" in verdict.summary


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("iqr_constant", "low=25, high=75: right(*(100 * p if high < 1 else p for p in (low, high)))"),
        ("iqr_constant", "low=25, high=75: right(low, min(high, 99.9))"),
        ("switching_point", "low, high, f: (low + high) / 2 + 1e-6 * np.sign(right(low, high, f) - (low + high) / 2)"),
        ("name_failure", "prepare: right(prepare) if prepare([[0], [1]], [[0]])[0][1, 0] > 0 else 'zero'"),
        ("standardize_test", "X, new: np.clip(right(X, new), -900, 900)"),
    ],
)
def test_a_slip_at_a_limit_fails_from_the_second_edition_on(name, body):
    exercise = exercises.find(name)
    answer = typed(f"answer = lambda {body}", "answer", right=answer_in("source", name))
    assert is_right(exercise.in_edition(editions.FIRST), answer)
    assert not is_right(exercise, answer)


@pytest.mark.parametrize("gap", [1e-3 / 6, *10.0 ** -np.arange(4, 17)])
def test_no_fixed_rival_passes_for_any_factor(gap):
    fixed = typed(f"def answer(divisor): return [[6, 0], [0, 6 * (1 + {gap})]], [0, 1], [0, 0]", "answer")
    assert not is_right(exercises.find("knn_flip"), fixed)
    problem = problems.find("my_flip")
    for variant in map(problem.for_practice, range(VARIANTS)):
        source = problem.as_code(variant.worked.replace("(1 + factor) / 2", f"(1 + {gap})"))
        assert not is_right(variant, typed(source, "my_flip"))


@pytest.mark.parametrize(
    "ratio", ["factor**0.5", "factor**0.1", "1 + 0.9 * (factor - 1)", "min(1.5, (1 + factor) / 2)"]
)
def test_a_rival_that_follows_the_factor_passes(ratio):
    source = f"def answer(factor): return [[101, 100], [100, 100 + ({ratio})]], [0, 1], [100, 100]"
    assert is_right(exercises.find("knn_flip"), typed(source, "answer"))
    problem = problems.find("my_flip")
    for variant in map(problem.for_practice, range(60)):
        source = problem.as_code(variant.worked.replace("(1 + factor) / 2", f"({ratio})"))
        assert is_right(variant, typed(source, "my_flip"))


def test_added_cases_leave_the_earlier_ones_as_they_were():
    for exercise in [*exercises.every(), *(problem.for_practice(0) for problem in problems.every())]:
        assert all(editions.FIRST < edition <= editions.NEWEST for edition, _ in exercise.later_cases)
        first, newest = (
            [*map(describe_arguments, draw_cases(exercise.in_edition(edition), fresh=True, seed=3).cases)]
            for edition in (editions.FIRST, editions.NEWEST)
        )
        assert first == newest[: len(first)] and (first != newest) == bool(exercise.later_cases)


def test_a_failing_input_is_shown_exactly():
    answer = typed("def answer(divisor): return [[1, 0], [0, 1.00001]], [0, 1], [0, 0]", "answer")
    verdict = judge(exercises.find("knn_flip"), answer)
    assert verdict.details["Input"] == "divisor = 1.000000001"
    assert "divided by 1.000000001." in verdict.summary


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (100.0, "100"),
        (np.float64(1 / 3), "0.3333333333333333"),
        (np.array([3, 3.0000001, 1e-10]), "[3, 3.0000001, 1e-10]"),
        (np.array([[0.1 + 0.2, -20], [1000.001, np.nan]]), "[[     0.3,      -20],\n     [1000.001,      nan]]"),
        (np.array([1 / 3, 2.0]), "[0.333333, 2]  (rounded to 6 digits)"),
    ],
)
def test_an_input_is_exact_or_says_that_it_is_rounded(value, text):
    assert describe_arguments({"x": value}) == f"x = {text}"


def test_a_result_is_not_rounded_to_a_round_number():
    assert describe(np.array([6 * (1 + 1e-9) ** 0.5, 2 / 3, 1 - 1e-16])) == "[6.000000003, 0.666667, 1]"
    assert describe(1 + 5e-13) == "1.0000000000005"


def test_a_typed_in_example_is_not_shown_the_constant_of_the_quartiles():
    exercise = exercises.find("inlier_spread")
    for result in (0, exercise.solution(0.1)):
        verdict = judge(exercise, typed(f"def answer(share): return {result}", "answer"))
        assert "0.741" not in f"{verdict} {exercise.hints}"
