import shutil

import pytest

from helpers.cli import main
from helpers.course import BUNDLE, notebook_path

LESSON = "00_start"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ("source", "release", "solutions"):
        shutil.copytree(BUNDLE / folder / LESSON, tmp_path / folder / LESSON)
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def stale(capsys):
    capsys.readouterr()
    code = main(["build", "--check"])
    folders = [line.split()[1].split("/")[0] for line in capsys.readouterr().out.splitlines() if "stale:" in line]
    assert code == bool(folders)
    return folders


def test_an_edited_source_is_stale_until_it_is_built(checkout, capsys):
    assert stale(capsys) == []
    edit(notebook_path(checkout / "source", LESSON), "A parcel weighs", "A box weighs")
    assert stale(capsys) == stale(capsys) == ["release", "solutions"]
    assert main(["build"]) == 0
    assert stale(capsys) == []
    assert "A box weighs" in notebook_path(checkout / "solutions", LESSON).read_text("utf-8")


@pytest.mark.parametrize(("folder", "old"), [("release", "A parcel"), ("solutions", "rescale: Right")])
def test_a_generated_file_edited_by_hand_is_stale(checkout, capsys, folder, old):
    edit(notebook_path(checkout / folder, LESSON), old, "edited")
    assert stale(capsys) == [folder]


def test_a_solution_that_fails_its_check_is_not_written(checkout):
    before = notebook_path(checkout / "solutions", LESSON).read_bytes()
    edit(notebook_path(checkout / "source", LESSON), "return (x - a) / b", "return x")
    assert main(["build"]) == 2
    assert notebook_path(checkout / "solutions", LESSON).read_bytes() == before


def test_build_refuses_a_course_folder(checkout, capsys):
    (checkout / "pyproject.toml").unlink()
    assert main(["build"]) == 2
    assert "generate_assignment" in capsys.readouterr().err


def test_build_works_where_the_environment_is_not_activated(checkout, monkeypatch):
    monkeypatch.setenv("PATH", str(checkout))
    assert main(["build", "--check"]) == 0
