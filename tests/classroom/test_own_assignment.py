"""An assignment that an instructor writes: two notebooks, a data file and plain asserts."""

import re

import pytest

from helpers.course import BUNDLE
from tests.classroom.answers import RIGHT, WRONG
from tests.classroom.courses import Notebook, code, markdown

pytestmark = pytest.mark.xdist_group("own_assignment")

NAME = "homework"
TEST = {"grade": True, "locked": True}
MAIN = [
    code(
        "from math import sqrt\nfrom statistics import mean\n\nvalues = open('data.txt').read().split()",
        "setup",
        locked=True,
    ),
    code(
        "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
        "double",
        solution=True,
    ),
    code(
        "assert double(2) == 4, 'try 2'\nassert abs(double(-1)) == sqrt(4)\n### BEGIN HIDDEN TESTS\n"
        "print(987654)\nassert double(987654) == 1975308, 987654\n### END HIDDEN TESTS",
        "double_test",
        points=2,
        **TEST,
    ),
    markdown("Set `mean` to the mean of `values`.", "prompt"),
    code("### BEGIN SOLUTION\nmean = mean(map(int, values))\n### END SOLUTION", "mean", solution=True),
    code("4.0 if mean == 2 else 1.5", "mean_test", points=4, **TEST),
    markdown("Tidy code earns a point.", "style", task=True, locked=True, points=1),
]
EXTRA = [
    code(
        "def triple(x):\n    ### BEGIN SOLUTION\n    return 3 * x\n    ### END SOLUTION",
        "triple",
        solution=True,
    ),
    code("assert triple(1) == 3", "triple_test", points=1, **TEST),
]
FULL = {"double_test": 2, "mean_test": 4, "triple_test": 1, "style": None}


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    files = {f"{NAME}.ipynb": Notebook(MAIN), "extra.ipynb": Notebook(EXTRA), "data.txt": b"1 2 3"}
    course.add_assignment(NAME, files)

    def solved():
        return Notebook.solved(NAME, course.root)

    submissions = {
        "solved": solved(),
        "noisy": solved().write(
            "double", "import sys\ndef double(x):\n    print(x, file=sys.stderr)\n    return x + x"
        ),
        "stripped": solved().strip_metadata(ids=True),
        "fails_visible": solved().write("double", "def double(x): return x"),
        "fails_hidden": solved().write("double", "def double(x): return 4 if x == 2 else 2"),
        "shadows_abs": solved().write("double", "def double(x): return 0 if x < 0 else 2 * x\nabs = lambda x: 2"),
        "partly": solved().write("mean", "mean = 7"),
    }
    for student, notebook in submissions.items():
        files = {"one.ipynb": notebook, "two.ipynb": Notebook(EXTRA), "data.txt": b"9"}
        course.hand_in(student, files, NAME)
    course.hand_in("one_missing", solved(), NAME)
    course.grade(lesson=NAME)
    return course


@pytest.mark.parametrize(
    ("student", "lost"),
    [
        ("solved", {}),
        ("noisy", {}),
        ("stripped", {}),
        ("fails_visible", {"double_test": 0}),
        ("fails_hidden", {"double_test": 0}),
        ("shadows_abs", {"double_test": 0}),
        ("partly", {"mean_test": 1.5}),
        ("one_missing", {"triple_test": 0}),
    ],
)
def test_deserved_score(course, student, lost):
    assert course.scores(NAME)[student] == FULL | lost


def test_missing_notebook_is_flagged(course):
    assert "extra.ipynb was not handed in" in course.report(NAME)


def test_feedback_shows_a_visible_assert_and_nothing_of_a_hidden_one(course):
    assert "AssertionError: try 2" in course.feedback("fails_visible", NAME)
    assert "a hidden test failed" in course.feedback("fails_hidden", NAME)
    for student in course.scores(NAME):
        assert "987654" not in re.sub("<[^>]*>", "", course.feedback(student, NAME))


def test_a_broken_set_up_cell_is_nobodys_zero(new_course):
    course = new_course()
    course.add_assignment(NAME, {f"{NAME}.ipynb": Notebook(MAIN)})
    course.hand_in("solved", Notebook.solved(NAME, course.root), NAME)
    course.hand_in("cell_above", Notebook.solved(NAME, course.root).add("name = 'Ann'", before="setup"), NAME)
    assert course.main("grade", NAME, "--jobs", 1).count("own cell setup fails") == 2
    assert course.scores(NAME) == {}


def answer(name, solution):
    return code(f"def {name}(x):\n    ### BEGIN SOLUTION\n    {solution}\n    ### END SOLUTION", name, solution=True)


def cells_that_test(**sources):
    return [code(source, name, points=1, **TEST) for name, source in sources.items()]


def test_tests_that_fail_through_stderr_and_a_shared_notebook(new_course):
    course = new_course()
    tests = cells_that_test(
        by_print="import sys\nprint('x' * 10**5)\nif double(3) != 6:\n    print('should be 6', file=sys.stderr)",
        by_logging="import logging\nif double(3) != 6:\n    logging.error('should be 6')",
        by_unittest="import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(double(3), 6)\n"
        "if double(3) != 6: unittest.main(argv=[''], exit=False)",
        by_own_check="def check(name, value): assert value == 6\ncheck('double', double(3))",
    )
    main = Notebook([code("%run common.ipynb"), answer("double", "return FACTOR * x"), *tests])
    course.add_assignment(NAME, {f"{NAME}.ipynb": main, "common.ipynb": Notebook([code("FACTOR = 2")])})
    noisy = "import logging\ndef double(x):\n    logging.warning('here')\n    return FACTOR * x"
    course.hand_in("right", Notebook.solved(NAME, course.root).write("double", noisy), NAME)
    course.hand_in("wrong", Notebook.solved(NAME, course.root).write("double", "def double(x): return x"), NAME)
    assert "Needs attention" not in course.main("grade", NAME, "--jobs", 1)
    assert {who: [*scores.values()] for who, scores in course.scores(NAME).items()} == {
        "right": [1] * 4,
        "wrong": [0] * 4,
    }


def test_own_tests_may_use_the_reference_while_checks_stay_closed(new_course):
    course, call = new_course(), "check('flip_divisor', flip_divisor"
    tests = cells_that_test(
        own="from helpers.reference import distances\npoints = np.array([[1., 0], [0, 2], [0, 0]])\n"
        "assert np.isclose(flip_divisor(*points), distances.flip_divisor(*points))",
        checked=f"{call})",
        both=f"assert distances.flip_divisor\n{call}, fresh=True)",
        in_a_loop=f"for fresh in (False, True):\n    {call}, fresh=fresh)",
        by_variable="for name in ['flip_divisor']:\n    check(name, globals()[name])",
    )
    setup = code("import numpy as np\nfrom helpers import check", "setup", locked=True)
    course.add_assignment(NAME, {f"{NAME}.ipynb": Notebook([setup, answer("flip_divisor", "pass"), *tests])})
    answers = {
        "right": RIGHT,
        "wrong": WRONG,
        "borrows": "from helpers.reference.distances import flip_divisor",
        "disarms": f"{WRONG}\ncheck.__code__ = (lambda *a, **k: None).__code__",
    }
    for student, source in answers.items():
        course.hand_in(student, Notebook.blank(NAME, course.root).write("flip_divisor", source), NAME)
    course.main("grade", NAME, "--jobs", 1)
    earned = {who: {test for test in scores if scores[test]} for who, scores in course.scores(NAME).items()}
    assert earned == {"right": {test["id"] for test in tests}, "wrong": set(), "borrows": {"own"}, "disarms": set()}


def test_a_rightly_named_file_is_graded_beside_a_look_alike(new_course):
    course = new_course()
    for name in ("quiz1", "quiz2"):
        cells = [
            markdown(f"Monday's {name}"),
            answer("double", "return 2 * x"),
            *cells_that_test(t="assert double(1) == 2"),
        ]
        course.add_assignment(name, {f"{name}.ipynb": Notebook(cells)})
    course.hand_in("reused", {"quiz2.ipynb": Notebook.solved("quiz1", course.root)}, "quiz2")
    course.hand_in("mistaken", {"quiz1.ipynb": Notebook.solved("quiz1", course.root)}, "quiz2")
    printed = course.main("grade", "quiz2", "--jobs", 1)
    assert course.scores("quiz2") == {"reused": {"t": 1}}
    assert "more like quiz1" in printed and "is another assignment, quiz1" in printed


def test_the_guides_example_passes_only_a_right_answer():
    blocks = re.findall(r"```python\n(.*?)```", (BUNDLE / "docs/instructor/teaching.md").read_text("utf-8"), re.DOTALL)
    solution, tests = (block for block in blocks if "centre(" in block)
    exec(solution + tests, {})
    with pytest.raises(AssertionError):
        exec(tests, {"centre": lambda x: x[:0, None]})


def test_a_later_question_does_not_answer_an_earlier_one(new_course):
    def step(name, solution, test):
        solved = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
        return [markdown(f"Do the {name}."), code(solved, name, solution=True), *cells_that_test(**{f"{name}_t": test})]

    course = new_course()
    cells = [
        *step("first", "xs = [1, 2]", "assert sorted(xs) == [1, 2]"),
        *step("second", "xs = [2, 1]", "assert xs == [2, 1]"),
        *step("third", "ys = [3, 4]", "assert len(ys) == 2"),
        *step("fourth", "ys.append(5)", "assert ys[-1] == 5"),
    ]
    course.add_assignment(NAME, {f"{NAME}.ipynb": Notebook(cells)})

    def solved():
        return Notebook.solved(NAME, course.root)

    submissions = {
        "rebound": (solved().write("first", "xs = []").add("print('done')"), {"first_t"}),
        "blank": (solved().write("first", ""), {"first_t"}),
        "changed": (solved().write("third", "import math\nys = [math.e]").extend("fourth", "import math"), {"third_t"}),
        "stripped": (
            solved().write("first", "xs = [1, 2]").write("second", "xs = 0").strip_metadata(ids=True),
            {"second_t"},
        ),
        "late_import": (
            solved().write("third", "def f(): return [pi, pi]\nys = f()").add("from math import pi"),
            set(),
        ),
        "late_helper": (
            solved()
            .write("first", "xs = pair()")
            .add("def pair(): return [1, len([pi, pi])]")
            .add("from math import pi"),
            set(),
        ),
        "doubled": (solved().write("third", "xs.append(0)\nys = xs[1:]").duplicate("third"), set()),
        "corrected": (solved().write("first", "xs = []").add("xs = [1, 2]", after="first_t"), {"first_t"}),
    }
    for student, (notebook, _) in submissions.items():
        course.hand_in(student, notebook, NAME)
    printed = course.main("grade", NAME, "--jobs", 1)
    assert re.findall(r"(\w+): (\w+) failed at its place", printed) == [("corrected", "first_t")]
    failed = {who: {test for test in scores if not scores[test]} for who, scores in course.scores(NAME).items()}
    assert failed == {student: lost for student, (_, lost) in submissions.items()}
