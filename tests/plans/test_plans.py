"""Plans: their mistakes, the lab's notebook, and a small plan that is set up twice."""

import re
import shutil

import pytest

from helpers import catalogue
from helpers.classroom.authoring.item_cells import minutes
from helpers.classroom.submissions.cells import is_code
from helpers.course import BUNDLE, answer_cells, notebook_path, read_cells
from helpers.plans.lab import lab_cells
from helpers.plans.mistakes import require_sound
from helpers.plans.plan import BUNDLED_PLANS, find_plan, read_plan
from helpers.problems.replaced import Replaced
from tests.classroom.courses import Course

ONE_WEEK = find_plan("one_week")
SMALL = """
title = "<b>Short</b>"

[[days]]
name = "Day & night"
post = ["quiz1", "flips"]

[[days]]
name = "Later"
exams = ["paper"]
grade = ["quiz1", "flips"]
hand_back = ["flips"]

[[assignments]]
name = "quiz1"
items = ["my_scaler"]

[[exams]]
name = "paper"
title = "Paper"
items = ["ask_moment"]

[[labs]]
name = "flips"
title = "Flips"

[[labs.parts]]
heading = "Flip"
minutes = 25
lesson = "03_distances"
cells = [
    "knn_flip_intro", "knn_flip", "knn_flip_check",
    "explain_distances_question", "explain_distances",
]
"""


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize("path", sorted(BUNDLED_PLANS.glob("*.toml")), ids=lambda path: path.stem)
def test_the_courses_plans_are_sound_and_set_no_uneven_problem(path, tmp_path):
    require_sound(plan := read_plan(path), tmp_path)
    for homework in plan.assignments:
        items = catalogue.chosen(homework.items)
        assert not any(isinstance(item, Replaced) for item in items)
        assert sum(map(minutes, items)) <= 90
    handed_back = {name for day in plan.days for name in day.hand_back}
    assert handed_back == {work.name for work in plan.own_work}


def test_the_manuals_plan_is_sound(tmp_path):
    page = (BUNDLE / "docs/instructor/plans.md").read_text("utf-8")
    (tmp_path / "plan.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    require_sound(plan := read_plan(tmp_path / "plan.toml"), tmp_path)
    assert plan.posted == ["03_distances", "quiz1"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('name = "Tuesday"', "name = Tuesday", "at line 12"),
        ('post = ["lecture_2"]', 'posts = ["lecture_2"]', "days number 2: .*unknown field `posts`"),
        ("minutes = 17", 'minutes = "17"', "labs number 1, parts number 3, minutes: Expected"),
        ('"lecture_2"', '"lecture_3"', 'day "Tuesday", post: .*Did you mean "lecture_2"'),
        ('"lecture_2"', '"lecture_1"', 'day "Tuesday", post: .*posted already'),
        ('post = ["after"]', 'post = ["exam"]', 'day "Friday", post: "exam" is an exam'),
        ('exams = ["exam"]', 'exams = ["final"]', 'day "Friday", exams: .*"final"'),
        ('exams = ["exam"]', "", 'name "exam": No day has it'),
        ('grade = ["before"]', 'grade = ["lab"]', 'day "Monday", grade: .*posted by then'),
        ('grade = ["lab"]', "", 'day "Thursday", hand_back: .*graded by then'),
        ('"my_leak"', '"my_leek"', 'assignment "homework": .*Did you mean "my_leak"'),
        ('name = "homework"', 'name = "../hw"', 'name "../hw": Use up to 50'),
        ('name = "homework"', 'name = "Before"', 'name "Before": It is taken'),
        ('["@exam"]', '["my_vote"]', 'exam "exam": my_vote needs a notebook'),
        ("versions = 4", "versions = 27", 'exam "exam": .*at most 26'),
        ('"08_practice"', '"8_practice"', 'lab "lab": part "Mend a leak": .*"08_practice"'),
        ('"folds",', '"fold",', 'part "Mend a leak": .*Did you mean "folds"'),
        ('"folds",', '"lesson_progress",', 'part "Mend a leak": .*only its whole lesson'),
        ('"folds",', '"folds", "folds",', 'lab "lab": .*"folds" is there twice'),
        ('"knn_flip_check",', "", 'lab "lab": .*needs "knn_flip_check"'),
        ('"knn_flip",', "", '"knn_flip_check" uses knn_flip, which no earlier cell sets'),
        ('"pick_flip",', "", 'lab "lab": The prediction in cell flip_intro'),
    ],
)
def test_a_mistake_is_named_with_its_place_and_nothing_is_written(tmp_path, right, wrong, message):
    text = ONE_WEEK.read_text("utf-8")
    assert text.count(right) == 1
    (tmp_path / "mine.toml").write_text(text.replace(right, wrong), "utf-8")
    printed = Course(tmp_path).main("init", "course", "--plan", "mine.toml", status=2)
    assert "mine.toml" in printed and re.search(message, printed)
    assert not (tmp_path / "course").exists()


def test_an_unknown_plan_gets_the_names_of_the_courses_own(tmp_path):
    printed = Course(tmp_path).main("init", "course", "--plan", "oneweek", status=2)
    assert "one_week or two_weeks" in printed and not (tmp_path / "course").exists()


def test_the_lab_is_the_lessons_own_cells_and_points_to_nothing_outside_itself():
    (lab,) = read_plan(ONE_WEEK).labs
    cells = lab_cells(lab)
    exercises = ["knn_flip", "normal_quantile", "iqr_constant", "honest_scores"]
    assert [*answer_cells(cells)] == exercises
    assert sum(part.minutes for part in lab.parts) <= 80
    by_id = {cell["id"]: cell["source"] for cell in cells}
    for part in lab.parts:
        for cell in read_cells(notebook_path(BUNDLE / "source", part.lesson)):
            if cell["id"] in part.cells:
                assert by_id[cell["id"]].replace("#", "") == cell["source"].replace("#", "")
    text = "\n".join(by_id.values())
    outside = r"lesson|going further|as before,|\.ipynb|progress\(|solution\(|\bT1\b|15-NN"
    assert re.findall(outside, text, re.IGNORECASE) == []
    importing = [cell["id"] for cell in cells if is_code(cell) and "import " in cell["source"]]
    assert importing == ["setup"] and by_id["setup"].count("use_edition(") == 1


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    home = tmp_path_factory.mktemp("plan")
    (home / "small.toml").write_text(SMALL)
    Course(home).main("init", "course", "--plan", "small.toml")
    return home / "course"


@pytest.fixture
def course(planned, tmp_path):
    return Course(shutil.copytree(planned, tmp_path / "course"))


def again(course, old="", new="", status=0):
    (course.root / "small.toml").write_text(SMALL.replace(old, new))
    before = contents(course.root)
    printed = course.main("init", ".", "--plan", "small.toml", status=status)
    assert contents(course.root) == before
    return printed


@pytest.mark.xdist_group("plans")
class TestASmallPlan:
    def test_each_file_is_in_its_place(self, planned):
        assert sorted(path.name for path in planned.glob("to_post/*")) == [
            "01_quiz1.ipynb",
            "02_flips.ipynb",
        ]
        private = {path.name for path in planned.glob("private/*")}
        assert private == {"paper.pdf", "paper_key.pdf", "quiz1_key.ipynb", "flips_key.ipynb"}
        assert (planned / "small.toml").read_text() == SMALL

    def test_the_page_keeps_text_as_text_and_has_sheets_only_for_written_answers(self, planned):
        page = (planned / "small.html").read_text("utf-8")
        assert "&lt;b&gt;Short" in page and "Day &amp; night" in page and "with 6 points" in page
        assert re.findall(r"scaling-course mark (\w+ --\w+)", page) == [
            "flips --markers",
            "flips --from",
        ]

    def test_running_it_again_changes_nothing_and_names_what_differs(self, course):
        assert "Warning" not in again(course)
        assert "quiz1 was kept as it is" in again(course, "my_scaler", "my_vote")
        assert "small.html was kept as it is" in again(course, "Later", "Friday")
        swapped = again(course, 'post = ["quiz1", "flips"]', 'post = ["flips", "quiz1"]', status=2)
        assert "would be 01_flips.ipynb" in swapped

    def test_a_deleted_file_comes_back_as_it_was(self, course):
        for path in (course.root / "to_post/02_flips.ipynb", course.root / "private/paper_key.pdf"):
            content = path.read_bytes()
            path.unlink()
            course.main("init", ".", "--plan", "small.toml")
            assert path.read_bytes() == content
        assert not [*course.root.rglob("*.bak")]

    @pytest.mark.parametrize("name", ["quiz1", "flips"])
    def test_work_that_students_have_is_not_replaced(self, course, name):
        shutil.rmtree(course.root / "source" / name)
        assert f"from an earlier {name}" in again(course, status=2)
        course.hand_in("ann", b"{}", name)
        assert f"Students have handed in {name}" in again(course, status=2)
