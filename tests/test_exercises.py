"""What every exercise must do. A new exercise is covered by adding it to `helpers.exercises`."""

import inspect
import pickle

import numpy as np
import pytest

from helpers import check, exercises, tutor
from helpers.checking import CheckFailed, Status, judge, judge_subject, seeds
from helpers.checking.describe import describe_arguments
from helpers.checking.exercise import arguments
from helpers.checking.local import LocalRunner
from helpers.exercises import editions
from tests.support.lessons import answer_in, as_learner, learner_twin

EXERCISES = list(exercises.every())
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.id)


@pytest.fixture(autouse=True)
def newest_edition(monkeypatch):
    monkeypatch.setattr(tutor, "_edition", editions.NEWEST)


def failure(exercise, answer, **options):
    with pytest.raises(CheckFailed) as raised:
        check(exercise.id, answer, **options)
    return raised.value.verdict


def grade(exercise, answer, **options):
    """The verdict without the search for a cause, which is slow where there is none to find."""
    return judge_subject(exercise, LocalRunner(answer), diagnose=False, **options)


def learner_function(body, **names):
    return as_learner(f"def answer(*args):\n    return {body}", {"__name__": "__main__", **names})["answer"]


def in_place_of(right, function):
    """For a class, `function` becomes its `transform`, so that it gets past the test of what it inherits."""
    return type(right.__name__, (right,), {"transform": function}) if isinstance(right, type) else function


def right_answers(exercise):
    others = [learner_twin(exercise.id, method) for method in exercise.other_methods]
    return [answer_in("source", exercise.id), *others]


@every_exercise
def test_has_hints_and_a_second_method(exercise):
    assert exercise.hints
    assert exercise.other_methods
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes)


@every_exercise
def test_the_solution_and_other_right_methods_pass(exercise, monkeypatch):
    for answer in right_answers(exercise):
        assert check(exercise.id, answer) is None
        for seed in range(3):
            monkeypatch.setattr(seeds, "course_seed", seed)
            assert grade(exercise, answer, fresh=True).status is Status.RIGHT


@every_exercise
def test_the_untouched_stub_is_not_attempted(exercise):
    assert failure(exercise, answer_in("release", exercise.id)).status is Status.NOT_ATTEMPTED


@pytest.mark.parametrize(
    ("exercise", "mistake"),
    [pytest.param(e, m, id=f"{e.id}-{m.name}") for e in EXERCISES for m in e.mistakes],
)
def test_each_mistake_fails_with_its_own_message(exercise, mistake, capsys):
    assert failure(exercise, learner_twin(exercise.id, mistake.answer)).mistake == mistake.name
    assert mistake.message in capsys.readouterr().out


@every_exercise
def test_a_typed_in_result_fails(exercise):
    first = next(exercise.cases(seeds.case_generator(exercise.id, fresh=False)))
    right, values = answer_in("source", exercise.id), list(arguments(first).values())
    if isinstance(right, type):
        result = exercise.driver(right, *values)
    else:
        result = right(*values[: len(inspect.signature(right).parameters)])
    typed_in = in_place_of(right, learner_function("result", result=result))
    visible = grade(exercise, typed_in)
    assert visible.status in (Status.WRONG, Status.CRASHED) and "inherit" not in visible.summary
    hidden = grade(exercise, typed_in, fresh=True)
    assert hidden.status is not Status.RIGHT and hidden.details == {}


@every_exercise
def test_fresh_cases_depend_on_the_course_seed_and_repeat(exercise, monkeypatch):
    def draw(seed, fresh=True):
        monkeypatch.setattr(seeds, "course_seed", seed)
        cases = exercise.cases(seeds.case_generator(exercise.id, fresh=fresh))
        return pickle.dumps([describe_arguments(case) for case in cases])

    assert draw(1) == draw(1)
    assert len({draw(1), draw(2), draw(1, fresh=False)}) == 3


@every_exercise
@pytest.mark.parametrize("body", ["None", "np.nan", "'0.74'", "[right(*args)]", "spoil(right(*args))"])
def test_none_nan_and_a_wrong_shape_fail(exercise, body):
    def spoil(result):
        if isinstance(result, tuple):
            return tuple(map(spoil, result))
        if isinstance(result, dict):
            return {key: spoil(value) for key, value in result.items()}
        return np.full(np.shape(result), np.nan)

    right = answer_in("source", exercise.id)
    function = learner_function(body, np=np, spoil=spoil, right=right.transform if isinstance(right, type) else right)
    verdict = grade(exercise, in_place_of(right, function))
    assert verdict.status in (Status.WRONG, Status.CRASHED) and "inherit" not in verdict.summary


@every_exercise
def test_a_call_to_the_reference_fails_and_says_why(exercise):
    for answer in (exercise.solution, learner_function("borrowed(*args)", borrowed=exercise.solution)):
        verdict = judge(exercise, answer)
        assert verdict.status is Status.WRONG
        assert "hands the work to `helpers`" in verdict.summary
