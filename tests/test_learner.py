"""The `start` and `progress` commands."""

import json
import shutil

import pytest

from helpers import exercises
from helpers.cli import main
from helpers.course import LESSONS, notebook_path


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["start", "--no-launch"]) == 0
    return tmp_path / "work"


def progress(capsys, *arguments):
    capsys.readouterr()
    assert main(["progress", *arguments]) == 0
    return capsys.readouterr().out


def solve(work, *lessons):
    for lesson in lessons:
        shutil.copy(notebook_path(work / "solutions", lesson), notebook_path(work, lesson))


def test_start_restores_what_is_missing_and_overwrites_nothing(work):
    mine, lost = notebook_path(work, "01_one_formula"), notebook_path(work, "02_shape")
    mine.write_text("my work")
    lost.unlink()
    assert main(["start", "--no-launch"]) == 0
    assert mine.read_text() == "my work" and lost.is_file()


def test_start_names_solutions_from_another_version_and_keeps_them(work, capsys):
    path = notebook_path(work / "solutions", "00_start")
    assert main(["start", "--no-launch"]) == 0 and "differ" not in capsys.readouterr().out
    path.write_text(old := path.read_text("utf-8").replace("return (x - a) / b", "return x"), "utf-8")
    assert main(["start", "--no-launch"]) == 0
    assert "this version's answers: 00_start." in capsys.readouterr().out and path.read_text("utf-8") == old


def test_progress_names_what_is_next(work, capsys):
    total = len(list(exercises.every()))
    assert f"0 of {total} exercises solved. Next: rescale in 00_start." in progress(capsys)
    solve(work, "00_start", "03_distances")
    solved = len(exercises.of_lesson("00_start") + exercises.of_lesson("03_distances"))
    closing = f"{solved} of {total} exercises solved. Next: scaler_constants in 01_one_formula."
    assert closing in progress(capsys, str(work))
    solve(work, *LESSONS)
    assert "finished the course" in progress(capsys)


def test_the_lessons_own_check_cell_decides(work, capsys):
    solve(work, "00_start")
    path = notebook_path(work, "00_start")
    notebook = json.loads(path.read_bytes())
    passed = next(cell for cell in notebook["cells"] if cell["id"] == "rescale_check")
    failed = json.loads(json.dumps(passed).replace('"status": "right"', '"status": "wrong"'))
    notebook["cells"].append(failed | {"id": "mine", "metadata": {}, "execution_count": 99})
    path.write_text(json.dumps(notebook))
    assert "Next: scaler_constants" in progress(capsys)
    passed["outputs"] = failed["outputs"]
    path.write_text(json.dumps(notebook))
    assert "Next: rescale" in progress(capsys)


def test_progress_survives_other_editors_and_damaged_files(work, capsys):
    solve(work, "00_start")
    path = notebook_path(work, "00_start")
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
    path.write_text(json.dumps(notebook, ensure_ascii=False), encoding="utf-8-sig")
    notebook_path(work, "01_one_formula").write_text('{"cells": [')
    notebook_path(work, "02_shape").unlink()
    rows = progress(capsys).splitlines()
    assert "✓ done" in rows[1] and "cannot be read" in rows[2] and "not in this folder" in rows[3]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["progress", "nowhere"], "no lessons"), (["start", "file"], "a file")]
)
def test_a_bad_folder_is_named(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert main(arguments) == 2
    assert cause in capsys.readouterr().err
