"""What every problem must do, over many variants. A new problem is covered by adding it to `helpers.problems`."""

import re
import zlib
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from helpers import check, hint, problems, show_problem, solution, verify
from helpers.checking import CheckFailed, Status, judge, judge_subject
from helpers.checking.cases import draw_cases
from helpers.checking.local import LocalRunner
from helpers.course import LESSONS, CourseError
from tests.support.lessons import LESSON_OF, answer_in, as_learner

PROBLEMS = list(problems.every())
every_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.id)
SALT = problems.salt_for(10**29, "homework")
CLASS_SIZE = 24
FINGERPRINTS = {
    "my_scaler": 2843731219,
    "my_chain": 1830404628,
    "my_moment": 2202579504,
    "my_tail": 27392223,
    "my_flip": 415728818,
    "my_weights": 1003989667,
    "my_units": 3598110980,
    "my_price": 4117928405,
    "my_step": 398724224,
    "my_strip": 1612090502,
    "my_constant": 3391676433,
    "my_glitch": 3459498275,
    "my_range": 1687990843,
    "my_window": 1958744273,
    "my_margin": 2978497728,
    "my_columns": 3886670525,
    "my_exponent": 1370288212,
    "my_vote": 532205955,
    "my_shrinkage": 362360804,
    "my_quantiles": 3947328209,
    "my_typos": 3584898471,
    "my_leak": 2371801987,
    "my_luck": 3789483173,
    "my_evidence": 2273306257,
    "my_repair": 3199208908,
    "my_expedition": 3183909102,
}


@cache
def variants_of(problem, size=CLASS_SIZE):
    return [problem.for_student(f"s{number}", SALT) for number in range(size)]


def typed(problem, body):
    return as_learner(f"import numpy as np\n{problem.as_code(body)}")[problem.id]


def passes(variant, answer, **options):
    return judge_subject(variant, LocalRunner(answer), diagnose=False, **options).status is Status.RIGHT


def test_there_are_problems_on_every_lesson():
    assert {problem.lesson for problem in PROBLEMS} == set(LESSONS[1:])
    assert all(problem.id.startswith("my_") and LESSON_OF[problem.like] == problem.lesson for problem in PROBLEMS)


@every_problem
def test_verify_finds_no_fault(problem):
    """Both right answers pass, each mistake gets its message, and a classmate's answer fails."""
    assert list(verify.faults(problem)) == []
    assert all(variant.another_way and variant.mistakes and variant.hints for variant in variants_of(problem))


@every_problem
def test_the_lessons_public_solution_never_passes(problem):
    assert not any(passes(variant, answer_in("source", problem.like)) for variant in variants_of(problem))


@every_problem
def test_the_statement_stands_alone(problem):
    for variant in variants_of(problem):
        text = problem.text(variant)
        assert f"`{problem.id}({problem.parameters})`" in text and re.search(r"NumPy\s+only|Any\s+library", text)
        prose = re.sub(r"(?s)```python\n.*?```", "", text)
        assert text.count("$") % 2 == 0 and "np.float" not in text and not re.search(r"^    ", prose, re.MULTILINE)
        assert "*Example.*" in text


@pytest.mark.parametrize(
    ("problem_id", "right", "slip"),
    [
        ("my_scaler", "np.abs(X_train - a)", "X_train - a"),
        ("my_window", "[-", "[-99"),
        ("my_step", "curvatures.max() / curvatures.min()", "curvatures.max()"),
    ],
)
def test_a_slip_that_tame_inputs_would_hide_fails_in_every_variant(problem_id, right, slip):
    problem = problems.find(problem_id)
    assert not any(passes(one, typed(problem, one.worked.replace(right, slip))) for one in variants_of(problem))


def test_a_classmates_points_are_not_taken_for_a_known_mistake():
    """That would hide them from the leads on copying."""
    problem = problems.find("my_flip")
    for mine, theirs in permutations(variants_of(problem), 2):
        tests = draw_cases(mine)
        indices = range(len(tests.cases))
        faults = map(tests.fault, indices, LocalRunner(typed(problem, theirs.worked)).run(tests.request(indices)))
        # A few factors may flip such points by chance. The diagnosis names a mistake only if most cases do.
        assert np.mean([fault.mistake is not None for fault in faults]) < 2 / 3


def test_a_slip_that_nobody_listed_is_diagnosed():
    problem = problems.find("my_scaler")
    variant = variants_of(problem)[0]
    verdict = judge(variant, typed(problem, variant.worked.replace("(X_new - a) / b", "(X_new + a) / b")))
    assert verdict.mistake is None and "X_new + a" in verdict.diagnosis


def statement(student_id, salt=SALT):
    return problems.find("my_flip").for_student(student_id, salt).statement


def test_case_and_stray_spaces_do_not_change_the_variant():
    assert {statement(spelling) for spelling in ("ab12", " AB12\t", "Ab 12", "ａｂ１２", "ab12\u200b")} == {
        statement("ab12")
    }
    assert statement(9001) == statement("9001") != statement("9002")


def test_another_year_or_assignment_gives_another_variant():
    salts = [SALT, problems.salt_for(10**29 + 1, "homework"), problems.salt_for(10**29, "other")]
    assert len({statement("ab12", salt) for salt in salts}) == 3


def fingerprint(problem):
    """Of the right results on each variant's first case, so that a statement may still be reworded."""
    results = [draw_cases(variant).attempt_of(variant.solution, 0).result for variant in variants_of(problem)[:6]]
    parts = [part for result in results for part in (result if isinstance(result, tuple) else [result])]
    numbers = (number for part in parts if not isinstance(part, str) for number in np.ravel(part))
    return zlib.crc32(" ".join(f"{number:z.3f}" for number in numbers).encode())


def test_variants_stay_as_they_were_handed_out():
    """A change here gives students in the middle of a homework another problem than the one that they solved."""
    assert {problem.id: fingerprint(problem) for problem in PROBLEMS}.items() >= FINGERPRINTS.items()


@pytest.mark.parametrize("student_id", ["", "  ", None, ...])
def test_a_missing_id_gets_a_clear_message(student_id):
    with pytest.raises(CourseError, match="Type it between the quotes"):
        show_problem("my_flip", student_id=student_id, salt=SALT)


def test_a_homeworks_cells_show_check_and_hint_but_never_solve(capsys):
    problem, who = problems.find("my_constant"), {"student_id": "s0", "salt": SALT}
    mine, theirs = variants_of(problem)[:2]
    show_problem("my_constant", **who)
    hint("my_constant")
    solution("my_constant")
    shown = capsys.readouterr().out
    assert problem.text(mine) in shown and mine.hints[0] in shown and "def " not in shown
    assert check("my_constant", typed(problem, mine.worked), **who) is None
    with pytest.raises(CheckFailed):
        check("my_constant", typed(problem, theirs.worked), **who)
