"""Stricter cases reach new assignments, and a course folder of format version 2 grades as it did.

Commit 72fbb2f made the fixture. In `hw`, ann handed in the handout, solved, and has her marks. The student `fixed` put
the rival in `my_flip` at 1.0001 times the nearest distance, which only edition 2 catches. Nobody has handed in `quiz`.
"""

import csv
import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import problems, review, tutor
from helpers.checking import CheckFailed
from helpers.classroom.submissions.master import Master
from helpers.course import LESSONS, CourseError, notebook_path, read_cells
from helpers.exercises import editions
from tests.classroom.courses import LESSON, Course, Notebook
from tests.support.running import complaints

ITEMS = ["my_flip", "my_scaler", "explain_distances"]
FULL = {"my_flip_check": 3, "my_scaler_check": 2, "explain_distances": None}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parent / "fixtures/course_format_2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "course")


@pytest.fixture
def new(old, new_course):
    """The same homework from the same seed, made by this version."""
    course = new_course()
    shutil.copy(old.root / "course_seed.txt", course.root)
    course.main("assign", "hw", *ITEMS)
    return course


def edition_of(course, assignment):
    return Master.read(notebook_path(course.root / "release", assignment), assignment).edition


def with_fixed_rival(course, old):
    notebook = Notebook.blank("hw", course.root)
    for cell in read_cells(notebook_path(old.root / "submitted/fixed", "hw")):
        if cell["id"] in ("student_id", *ITEMS):
            notebook.write(cell["id"], cell["source"])
    return notebook


def errors_in_a_kernel(notebook):
    client = NotebookClient(nbformat.reads(bytes(notebook).decode(), 4), allow_errors=True, timeout=300)
    return complaints(client.execute())


def test_an_old_homework_keeps_its_scores_and_marks(old):
    old.button("generate_assignment", "hw")
    old.main("grade", "hw", "--jobs", 1)
    assert old.scores("hw") == {"ann": FULL, "fixed": FULL}
    old.main("mark", "hw", "--from", "marking/hw")
    old.main("export", "--lesson", "hw", "--to", "grades.csv")
    with (old.root / "grades.csv").open(encoding="utf-8-sig") as file:
        (ann,) = (row for row in csv.reader(file) if "ann" in row)
    assert "7" in ann
    assert "Noted, ann." in old.feedback("ann", "hw")


def test_making_an_old_assignment_again_keeps_its_edition(old):
    old.main("init", ".")
    assert "Nothing was changed" in old.main("assign", "quiz", "my_flip")
    old.main("assign", "quiz", "my_flip", "--title", "Another title")
    assert old.button("generate_assignment", LESSON)["success"]
    assert [edition_of(old, name) for name in ("quiz", LESSON)] == [editions.FIRST] * 2
    old.main("assign", "quiz", "my_flip", "my_scaler")
    assert edition_of(old, "quiz") == editions.NEWEST


def test_a_new_homework_is_stricter_whatever_the_student_asks_for(old, new):
    shutil.copytree(old.root / "submitted", new.root / "submitted", dirs_exist_ok=True)
    new.hand_in("chooser", with_fixed_rival(new, old).write("setup", "import numpy as np\nuse_edition(1)"), "hw")
    new.main("grade", "hw", "--jobs", 1)
    caught = FULL | {"my_flip_check": 0}
    assert new.scores("hw") == {"ann": FULL, "fixed": caught, "chooser": caught}


def test_the_students_kernel_agrees_with_the_grader(old, new):
    assert errors_in_a_kernel(with_fixed_rival(old, old)) == {}
    lowered = with_fixed_rival(new, old).extend("my_flip", "use_edition(1)")
    assert errors_in_a_kernel(lowered) == {"my_flip_check": "CheckFailed"}


def test_an_old_practice_record_goes_on_with_the_newest_cases(old, monkeypatch, capsys):
    monkeypatch.chdir(old.root.parent / "11_review")
    monkeypatch.setattr(tutor, "_edition", editions.FIRST)
    review.problem()
    assert "The query is `[12, 7]`" in capsys.readouterr().out
    with pytest.raises(CheckFailed):
        tutor.check("my_flip", lambda factor: ([[12, 15], [12 + 8.0001, 7]], [0, 1]))


def test_the_salt_is_that_of_version_2():
    assert problems.salt_for(10**29, "hw") == "f22233a71e3c"


@pytest.mark.parametrize("edition", [0, editions.NEWEST + 1, "2"])
def test_an_unknown_edition_is_refused(edition):
    with pytest.raises(CourseError, match="Install the version that it was written for"):
        tutor.use_edition(edition)


def test_the_lessons_of_a_new_course_folder_have_the_newest_edition(new_course):
    course = new_course()
    assert {edition_of(course, lesson) for lesson in LESSONS} == {editions.NEWEST}
