"""nbgrader's own commands in a folder made by `init`."""

import pytest

from helpers.course import LESSONS
from tests.classroom.courses import AUTOMATIC, LESSON, TOTAL, Notebook, full_marks

pytestmark = pytest.mark.xdist_group("nbgrader")


@pytest.fixture(scope="module")
def autograded(new_course):
    course = new_course()
    for lesson in LESSONS:
        course.hand_in("solved", Notebook.solved(lesson), lesson)
        course.hand_in("untouched", Notebook.blank(lesson), lesson)
    course.run("nbgrader", "autograde", "*")
    return course


@pytest.mark.parametrize("lesson", LESSONS)
def test_solved_copy_gets_every_automatic_point_and_the_release_none(autograded, lesson):
    assert any(full_marks(lesson).values())
    assert autograded.scores(lesson) == {
        "solved": full_marks(lesson),
        "untouched": dict.fromkeys(full_marks(lesson), 0),
    }


def test_autograde_gains_the_repairs_and_feedback_hides_the_tests(new_course):
    course = new_course()
    damaged = Notebook.solved().duplicate("knn_flip").delete("nearest_label_check").strip_metadata()
    course.hand_in("damaged", b"\xef\xbb\xbf" + bytes(damaged))
    course.hand_in("renamed", {"mine (1).ipynb": Notebook.solved()})
    course.hand_in("crashes", Notebook.solved().write("knn_flip", "import os; os._exit(1)"))
    course.hand_in("truncated", bytes(Notebook.solved())[:500])
    printed = course.run("nbgrader", "autograde", LESSON, status=1)
    assert "not recognized" not in printed
    assert f"truncated was not graded. {LESSON}.ipynb is cut short" in printed
    crashed = {**full_marks(), "knn_flip_check": 0}
    assert course.scores() == {"damaged": full_marks(), "renamed": full_marks(), "crashes": crashed}

    course.run("nbgrader", "generate_feedback", LESSON)
    pages = {student: course.feedback(student) for student in course.scores()}
    assert (
        f"{AUTOMATIC - full_marks()['knn_flip_check']} of {TOTAL} points" in pages["crashes"]
        and "fresh" not in pages["renamed"]
    )
    course.grade()
    assert pages == {student: course.feedback(student) for student in course.scores()}


def test_exchange_from_release_to_feedback(new_course, tmp_path):
    course, exchange, home = new_course(), tmp_path / "exchange", tmp_path / "student"
    exchange.mkdir()
    home.mkdir()
    settings = f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    course.configure(settings)
    (home / "nbgrader_config.py").write_text(f"{settings}c.CourseDirectory.course_id = 'scaling'")
    student = type(course)(home)

    course.run("nbgrader", "release_assignment", LESSON)
    student.run("nbgrader", "fetch_assignment", LESSON)
    (home / LESSON / f"{LESSON}.ipynb").unlink()
    (home / LESSON / f"{LESSON}-Copy1.ipynb").write_bytes(bytes(Notebook.solved()))
    student.run("nbgrader", "submit", LESSON)
    course.run("nbgrader", "collect", LESSON)
    course.grade()
    (page,) = course.root.glob(f"feedback/*/{LESSON}/*-Copy1.html")
    page.unlink()
    course.run("nbgrader", "generate_feedback", LESSON, "--force")
    course.run("nbgrader", "release_feedback", LESSON)
    student.run("nbgrader", "fetch_feedback", LESSON)

    assert list(course.scores().values()) == [full_marks()]
    (page,) = home.glob(f"{LESSON}/feedback/*/{LESSON}-Copy1.html")
    assert f"{AUTOMATIC} of {TOTAL} points" in page.read_text("utf-8")
