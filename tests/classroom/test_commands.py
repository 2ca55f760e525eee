"""`init` and `check`, and what the commands say to bad input."""

import pytest

from helpers.cli import main
from helpers.course import BUNDLE, notebook_path
from tests.classroom.courses import LESSON, Notebook

pytestmark = pytest.mark.xdist_group("commands")


def test_init_makes_the_bundled_release_and_no_solutions(new_course):
    course = new_course()
    released = sorted(BUNDLE.glob("release/*/*.ipynb"))
    for path in released:
        assert (course.root / path.relative_to(BUNDLE)).read_text("utf-8") == path.read_text("utf-8")
    with course.gradebook() as gradebook:
        assert sorted(entry.name for entry in gradebook.assignments) == [path.stem for path in released]
    assert not (course.root / "solutions").exists()


def test_init_again_restores_what_is_missing_and_overwrites_nothing(new_course, capsys):
    root = new_course().root
    edited = [root / "nbgrader_config.py", *(notebook_path(root / s, LESSON) for s in ("source", "release"))]
    for path in edited:
        path.write_bytes(path.read_bytes() + b"\n\n")
    lost = notebook_path(root / "release", "00_start")
    before = {path: path.read_bytes() for path in (*edited, lost, root / "course_seed.txt")}
    lost.unlink()
    lost.parent.rmdir()
    assert main(["init", str(root)]) == 0
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["03_distance"], 'Did you mean "03_distances"?'),
        ([LESSON], "Nothing is handed in"),
        ([LESSON, "--from", "missing.zip"], "missing.zip"),
    ],
)
def test_grade_explains_bad_input(new_course, monkeypatch, capsys, words, message):
    monkeypatch.chdir(new_course().root)
    assert main(["grade", *words]) == 2
    assert message in capsys.readouterr().err


def test_grade_outside_a_course_folder_leaves_it_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["grade", LESSON]) == 2
    assert "not a course folder" in capsys.readouterr().err and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        (Notebook.solved(), 0, "5 of 5 checks pass"),
        (Notebook.blank(), 1, "this written answer is still blank\n03_distances: 0 of 5 checks pass"),
        (Notebook.solved().write("knn_flip", "def knn_flip(d): 1 / 0").delete("knn_flip_check"), 1, "1 / 0"),
        (b"%PDF-1.7", 2, "is a PDF"),
        (Notebook([]), 2, "not one of this course's lessons"),
    ],
    ids=["solved", "blank", "test deleted", "pdf", "unrelated"],
)
def test_check(tmp_path, capsys, content, status, message):
    (tmp_path / "mine.ipynb").write_bytes(bytes(content))
    assert main(["check", str(tmp_path / "mine.ipynb")]) == status
    assert message in "".join(capsys.readouterr())


def test_check_knows_a_test_cell_by_its_text_as_the_grader_does(tmp_path, capsys):
    notebook = Notebook.solved().delete("knn_flip")
    notebook["knn_flip_check"].update(id="other-editor", metadata={})
    (tmp_path / "mine.ipynb").write_bytes(bytes(notebook))
    assert main(["check", str(tmp_path / "mine.ipynb")]) == 1
    printed = capsys.readouterr().out
    assert "4 of 5 checks pass" in printed and "not in this notebook" not in printed
