"""An assignment that an instructor writes: two notebooks, a data file and plain asserts."""

import re

import pytest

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
    assert "own cell setup fails" in course.grade(lesson=NAME)
    assert course.scores(NAME) == {}
