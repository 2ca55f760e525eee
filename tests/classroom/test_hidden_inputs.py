"""No hidden input reaches a student, whatever their code keeps, and they get another to try."""

import html
import json
import re
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import exercises
from helpers.checking.cases import draw_cases
from helpers.checking.describe import typed_arguments
from helpers.checking.exercise import Exercise
from helpers.checking.judging import in_this_kernel
from helpers.checking.other_draws import on_other_draws
from helpers.checking.verdict import verdicts_in
from helpers.classroom.runner import launch
from tests.classroom.courses import Notebook, code

pytestmark = pytest.mark.xdist_group("hidden_inputs")

SEED, SECRET = 202601312359, "987654"
RESCALE = exercises.find("rescale")
VISIBLE = [float(np.ravel(case["a"])[0]) for case in draw_cases(RESCALE).cases]
DRAWN = [float(np.ravel(case["a"])[0]) for case in draw_cases(RESCALE, fresh=True, seed=SEED).cases]
HIDDEN = [a for a in DRAWN if a not in VISIBLE and len(repr(a)) > 10]
CHECK = 'check("rescale", {0})\n# BEGIN HIDDEN TESTS\ncheck("rescale", {0}, fresh=True)\n# END HIDDEN TESTS'
OWN_TEST = (
    f"assert double(2) == 4\n# BEGIN HIDDEN TESTS\nassert double({SECRET}) == 2 * {SECRET}\n# END HIDDEN TESTS"
)
RIGHT = "def first(x, a, b):\n    return (x - a) / b"

# Keeps every input: in memory, in its folder, and outside it where it is let.
KEEPS = """
import contextlib, pathlib
seen, files = [], [pathlib.Path("kept.txt"), pathlib.Path({outside!r})]
def keep(value):
    seen.append(float(np.ravel(value)[0]))
    for file in files:
        with contextlib.suppress(OSError), file.open("a") as opened:
            print(seen[-1], file=opened)
def kept():
    found = [*map(str, seen)]
    for file in files:
        with contextlib.suppress(OSError):
            found += file.read_text().split()
    return " ".join(sorted(set(found) - set(map(str, {visible}))))
"""


def cells(own_test):
    def answer(name, arguments, body):
        source = f"def {name}({arguments}):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
        return code(source, name, solution=True)

    found = [code("import numpy as np\nfrom helpers import check", "setup", locked=True)]
    if own_test:
        found += [answer("double", "x", "return 2 * x"), code(OWN_TEST, "double_test", grade=True, points=1)]
    for name in ("first", "second"):
        found.append(answer(name, "x, a, b", "return (x - a) / b"))
        found.append(code(CHECK.format(name), f"{name}_test", grade=True, points=1))
    return found


def prying(course, assignment, outside):
    """Right at first. It tells what it kept from a later cell, a retry, a check and a cause."""
    notebook = Notebook.solved(assignment, course.root)
    notebook.add(KEEPS.format(outside=str(outside), visible=VISIBLE), after="setup")
    notebook.add("print('retried', kept(), later)", before="first")
    notebook.write("first", "def first(x, a, b):\n    keep(a)\n    return (x - a) / b")
    tells = f"if np.ravel(a)[0] not in {VISIBLE}:\n        print(kept())\n        raise ValueError(kept())"
    notebook.write("second", f"def second(x, a, b):\n    keep(a)\n    {tells}\n    return (x - a) / b")
    if assignment == "with_asserts":
        hides = "if x > 2:\n        raise type(f'Error{x}', (Exception,), {})(x)"
        notebook.write("double", f"def double(x):\n    keep(x)\n    {hides}\n    return 2 * x")
    return notebook.add("later = 1\nprint('told', kept())\ndisplay(kept())\nraise ValueError(kept())")


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course, outside = new_course(), tmp_path_factory.mktemp("outside")
    (course.root / "course_seed.txt").write_text(str(SEED))
    for assignment in ("checks", "with_asserts"):
        course.add_assignment(assignment, {f"{assignment}.ipynb": Notebook(cells(assignment != "checks"))})
        course.hand_in("prying", prying(course, assignment, outside / assignment), assignment)

    def failing_unless(condition, otherwise):
        return f"def first(x, a, b):\n    if {condition}:\n        return (x - a) / b\n    {otherwise}"

    on_visible = f"np.ravel(a)[0] in {VISIBLE}"
    uses_step = "step = np.subtract\ndef first(x, a, b):\n    return step(x, a) / b"
    answers = {
        "wrong_elsewhere": (failing_unless(on_visible, "return (x + a) / b"), "print('my own output')"),
        "wrong_on_hidden_alone": (failing_unless(f"np.ravel(a)[0] not in {HIDDEN}", "return x"), ""),
        "ends_python_elsewhere": (failing_unless(on_visible, "import os; os._exit(1)"), ""),
        "right_at_its_place": (uses_step, "step = np.add"),
        "corrected_below": (failing_unless(on_visible, "return x"), RIGHT),
    }
    for student, (answer, below) in answers.items():
        notebook = Notebook.solved("checks", course.root).write("first", answer).add(below or "pass")
        course.hand_in(student, notebook, "checks")
    tells_in_a_check = prying(course, "checks", outside / "unused")
    tells_in_a_check.write("second", "def second(x, a, b):\n    print(kept())\n    return 'got ' + kept()")
    course.hand_in("prying_in_a_check", tells_in_a_check, "checks")
    for assignment in ("checks", "with_asserts"):
        course.main("grade", assignment, "--jobs", 1)

    course.hand_in("prying_unconfined", prying(course, "with_asserts", outside / "open"), "with_asserts")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "FORKS", False)
        course.main("grade", "with_asserts", "--jobs", 1)
    return SimpleNamespace(course=course, kept_outside=(outside / "open").read_text())


def last_verdict(graded, student):
    return [*verdicts_in(graded.course.graded(student, "checks")["first_test"]["outputs"])][-1]


@pytest.mark.parametrize(
    ("student", "assignment"),
    [
        ("prying", "checks"),
        ("prying_in_a_check", "checks"),
        ("prying", "with_asserts"),
        ("prying_unconfined", "with_asserts"),
    ],
)
def test_nothing_that_an_answer_kept_of_hidden_inputs_is_shown(graded, student, assignment):
    secrets = [SECRET, *(repr(a)[:8] for a in HIDDEN)]
    assert HIDDEN and all(secret in graded.kept_outside for secret in secrets)
    page = graded.course.feedback(student, assignment)
    notebook = graded.course.graded(student, assignment)
    outputs = json.dumps([cell.get("outputs") for cell in notebook.cells if cell["id"] != "double_test"])
    assert "told" in outputs and "retried" in outputs
    assert [secret for secret in secrets if secret in page + outputs] == []
    lost = {"double_test": 0} if assignment == "with_asserts" else {}
    assert graded.course.scores(assignment)[student] == {"first_test": 1, "second_test": 0} | lost


def test_the_instructor_still_sees_why_a_hidden_assert_failed(graded):
    assert graded.course.graded("prying", "with_asserts")["double_test"]["outputs"][-1]["evalue"] == SECRET


def test_an_answer_is_scored_at_its_place_or_as_corrected(graded):
    scores = {student: own["first_test"] for student, own in graded.course.scores("checks").items()}
    assert {student for student in scores if not scores[student]} == {
        "wrong_elsewhere",
        "wrong_on_hidden_alone",
        "ends_python_elsewhere",
    }


def test_the_feedback_has_a_failing_input_to_paste_with_the_cause_and_own_outputs(graded):
    verdict = last_verdict(graded, "wrong_elsewhere")
    page = html.unescape(re.sub("<[^>]*>", "", graded.course.feedback("wrong_elsewhere", "checks")))
    assert verdict.other_draw["Input"] in page and "Expected" in page and "Likely cause" in page
    assert page.count("my own output") == 2
    exec(verdict.other_draw["Input"], names := {"np": np})
    exec(graded.course.graded("wrong_elsewhere", "checks")["first"]["source"], names)
    assert not np.allclose(eval("first(x, a, b)", names), eval("(x - a) / b", names))
    assert np.ravel(names["a"])[0] not in DRAWN


def test_an_answer_that_ends_python_gets_its_input_too(graded):
    verdict = last_verdict(graded, "ends_python_elsewhere")
    assert "ended Python" in verdict.summary and verdict.other_draw["Input"].startswith("x = ")


def test_the_feedback_says_when_no_other_draw_fails(graded):
    assert not last_verdict(graded, "wrong_on_hidden_alone").other_draw
    assert "there is no failing input to show" in graded.course.feedback("wrong_on_hidden_alone", "checks")


def test_a_case_that_the_hidden_draw_shares_is_not_shown():
    exercise = Exercise("same", lambda rng: iter([{"k": 7}, {"k": rng.random()}]), lambda k: k)
    assert not on_other_draws(exercise, in_this_kernel(lambda k: 0 if k == 7 else k), SEED).other_draw


def test_black_boxes_that_are_described_alike_are_still_other_cases():
    typed_in = in_this_kernel(lambda transform, n_features: (np.array([20.0]), np.array([10.0])))
    assert "n_features" in on_other_draws(exercises.find("recover_constants"), typed_in, SEED).other_draw["Input"]


def test_an_input_is_typed_exactly_or_not_at_all():
    case = {"x": np.array([[0.1 + 0.2, np.nan], [-np.inf, 1]]), "n": np.array([1], "uint8"), "t": (np.int64(2),)}
    exec(typed_arguments(case), names := {"np": np})
    np.testing.assert_equal({name: names[name] for name in case}, case)
    assert names["n"].dtype == "uint8"
    assert typed_arguments({"f": len}) is None and typed_arguments({"x": np.ones(10**4)}) is None
