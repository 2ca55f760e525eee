"""How `check`, `hint` and `solution` behave, whatever the exercise."""

from copy import copy

import numpy as np
import pytest

from helpers import check, exercises, hint, solution
from helpers.checking import CheckFailed, Status, judge
from helpers.checking.compare import require_equal
from helpers.checking.display import as_html
from helpers.checking.exercise import Wrong
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import Request
from helpers.course import CourseError
from helpers.learner.start import copy_lessons
from tests.support.lessons import as_learner


def verdict_of(code, exercise_id="rescale", **options):
    answer = as_learner(f"import numpy as np, sys, warnings\n{code}")[exercise_id]
    return judge(exercises.find(exercise_id), answer, **options)


def test_a_crash_shows_the_learners_own_line():
    verdict = verdict_of("def rescale(x, a, b):\n    return np.reshape(x, (99, 99))")
    assert verdict.status is Status.CRASHED
    assert verdict.details["Your code"] == "line 3, in rescale: return np.reshape(x, (99, 99))"


def test_a_wrong_answer_shows_input_result_and_prints():
    verdict = verdict_of("def rescale(x, a, b):\n    print('debug' * 10**6)\n    return x")
    assert verdict.status is Status.WRONG and verdict.mistake is None
    assert "a = 32" in verdict.details["Input"] and "212" in verdict.details["You returned"]
    assert verdict.details["You printed"] == "debug" * 200


def test_each_call_has_its_own_prints_and_its_own_breach_of_the_rules():
    code = "from statistics import fmean\ndef f(x):\n    print(x)\n    return fmean([x]) if x % 2 else x"
    attempts = LocalRunner(as_learner(code)["f"]).run(Request([[0], [1], [2], [3]], rules_out=("statistics",)))
    assert [each.printed for each in attempts] == ["0\n", "1\n", "2\n", "3\n"]
    assert [each.forbidden for each in attempts] == ["", "statistics", "", "statistics"]


@pytest.mark.parametrize("rows", [3, 300])
def test_the_first_wrong_entry_is_named_in_small_and_large_results(rows):
    right = np.ones((rows, 2))
    right[0, 1] = np.nan
    wrong = np.asfortranarray(right)
    wrong[1, 1], wrong[2, 0] = 5, 7
    require_equal(right.copy(), right)
    with pytest.raises(Wrong, match=r"at index \[1, 1\] is 5, and should be 1"):
        require_equal(wrong, right)


def test_a_failure_is_a_real_error_with_a_one_line_traceback():
    with pytest.raises(CheckFailed) as raised:
        check("rescale", lambda x, a, b: x)
    assert raised.value._render_traceback_() == ["rescale does not pass yet."]


def test_noise_and_changed_inputs_cost_a_right_answer_nothing(capsys):
    code = """
def rescale(values, centre, scale):
    print("noise", file=sys.stderr); warnings.warn("careful"); np.log(-1.0)
    values -= centre
    return [np.float64(value) for value in values / scale]"""
    assert check("rescale", as_learner(f"import numpy as np, sys, warnings\n{code}")["rescale"]) is None
    printed = capsys.readouterr()
    assert printed.err == "" and "noise" not in printed.out


def test_exit_in_an_answer_is_a_crash():
    assert verdict_of("def rescale(x, a, b): sys.exit()").status is Status.CRASHED


def test_a_value_in_place_of_the_function_is_explained():
    assert "without brackets" in verdict_of("rescale = 3").summary


def test_a_table_of_the_visible_results_fails_on_fresh_cases():
    remembered = {}
    learner = {"__name__": "__main__", "remembered": remembered}
    recorder = as_learner("def f(x, a, b): return remembered.setdefault(a, (x - a) / b)", learner)["f"]
    judge(exercises.find("rescale"), recorder)
    table = as_learner("def f(x, a, b): return remembered.get(a, x)", learner)["f"]
    assert judge(exercises.find("rescale"), table).status is Status.RIGHT
    verdict = judge(exercises.find("rescale"), table, fresh=True)
    assert verdict.status is Status.WRONG and verdict.details == {}


@pytest.mark.parametrize(
    ("code", "culprit"),
    [
        ("from scipy.stats import norm\nnormal_quantile = lambda p: norm.ppf(p)", "scipy"),
        ("from scipy.special import ndtri as q\ndef normal_quantile(p): return q(p)", "ndtri"),
        ("from scipy.special import ndtri as normal_quantile", "ndtri"),
        ("from statistics import NormalDist\nnormal_quantile = NormalDist().inv_cdf", "statistics"),
        ("from helpers import solution\ndef normal_quantile(p): return solution('normal_quantile')", "helpers"),
        (
            "def normal_quantile(p):\n    from helpers.reference import outliers as o\n    return o.normal_quantile(p)",
            "helpers",
        ),
    ],
)
def test_handing_the_work_on_fails_and_says_to_whom(code, culprit):
    verdict = verdict_of(code, "normal_quantile")
    assert verdict.status is Status.WRONG and f"`{culprit}`" in verdict.summary


def test_rules_given_as_a_list_hold_for_that_exercise_and_not_for_a_copy_with_others():
    code = "from statistics import fmean\ndef rescale(x, a, b):\n    return (np.asarray(x) - a) / b * fmean([1])"
    answer, free = as_learner(f"import numpy as np\n{code}")["rescale"], exercises.find("rescale")
    strict = copy(free)
    strict.rules_out = ["statistics"]
    assert judge(free, answer).status is Status.RIGHT
    assert "`statistics`" in judge(strict, answer).summary


def test_a_learners_text_stays_text_in_the_verdict():
    html = as_html(verdict_of("def rescale(x, a, b): raise ValueError('<script>')"))
    assert "<script>" not in html and "&lt;script&gt;" in html


@pytest.mark.parametrize("call", [lambda name: check(name, np.sum), hint, solution])
def test_a_mistyped_id_suggests_the_nearest(call):
    with pytest.raises(CourseError, match='Did you mean "knn_flip"'):
        call("knn_flop")
    with pytest.raises(CourseError, match="in quotes"):
        call(np.sum)


def test_hints_come_one_at_a_time(capsys):
    hints = exercises.find("flip_divisor").hints
    for count in (1, 2, 3, 3):
        hint("flip_divisor")
        shown = capsys.readouterr().out
        assert [text in shown for text in hints] == [index < count for index in range(3)]


def test_solution_reads_the_learners_solutions_folder(tmp_path, monkeypatch, capsys):
    copy_lessons(tmp_path)
    monkeypatch.chdir(tmp_path / "03_distances")
    solution("knn_flip")
    solution("explain_distances")
    shown = capsys.readouterr().out
    assert "def knn_flip(divisor)" in shown and "Income chooses" in shown and "SOLUTION" not in shown


def test_without_solutions_it_offers_the_hints(tmp_path, monkeypatch, capsys):
    (handout := tmp_path / "course" / "03_distances").mkdir(parents=True)
    monkeypatch.chdir(handout)
    solution("knn_flip")
    shown = capsys.readouterr().out
    assert 'hint("knn_flip")' in shown and "def " not in shown


@pytest.mark.parametrize(("imaginary", "status"), [("0j", Status.RIGHT), ("1j", Status.WRONG)])
@pytest.mark.parametrize("form", ["np.asarray", "list"])
def test_complex_numbers_count_as_real_ones_if_they_are(form, imaginary, status):
    answer = as_learner(f"import numpy as np\ndef rescale(x, a, b): return {form}((x - a) / b + {imaginary})")
    assert judge(exercises.find("rescale"), answer["rescale"]).status is status
