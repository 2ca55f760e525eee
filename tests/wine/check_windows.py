"""The installed course on Windows's Python. `make wine-test` runs this under Wine."""

import csv
import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import runaways

from helpers.whole_files import write_whole

NAME = "small"


def scaling_course(folder, *words):
    done = subprocess.run(["scaling-course", *words], cwd=folder, capture_output=True)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, printed
    return printed


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    assert sys.platform == "win32" and sys.prefix != sys.base_prefix
    root = tmp_path_factory.mktemp("class") / "Zoë's course"
    scaling_course(root.parent, "init", root.name)
    scaling_course(root, "assign", NAME, "rescale")
    return root


def hand_in(course, student, body):
    notebook = json.loads((course / "release" / NAME / f"{NAME}.ipynb").read_bytes())
    (answer,) = (cell for cell in notebook["cells"] if cell["id"] == "rescale")
    answer["source"] = f"def rescale(x, a, b):\n    {body}"
    (folder := course / "submitted" / student / NAME).mkdir(parents=True)
    (folder / f"{NAME}.ipynb").write_text(json.dumps(notebook))


def test_a_class_with_runaways_is_graded_and_nothing_is_left_running(course, tmp_path):
    answers = runaways.answers(tmp_path) | {"wrong": "return (x + a) / b"}
    for student, body in answers.items():
        hand_in(course, student, body)
    printed = scaling_course(course, "grade", NAME, "--timeout", "10")
    assert runaways.children_left(tmp_path) == []
    assert printed.count("not fully confined") == 1

    scaling_course(course, "export", "--lesson", NAME, "--to", "grades.csv")
    rows = [*csv.DictReader((course / "grades.csv").read_text("utf-8-sig").splitlines())]
    scores = {row["student_id"]: float(row["score"]) for row in rows}
    assert scores == dict.fromkeys(answers, 0) | {"right": float(rows[0]["max_score"])}
    pages = {path.parts[-3]: path.read_text("utf-8") for path in course.glob("feedback/*/*/*.html")}
    assert all("ran past the time limit" in pages[student] for student in ("loops", "swallows_interrupt"))
    assert "Likely cause" in pages["wrong"]


def test_a_due_date_is_read_in_a_named_zone(course):
    printed = scaling_course(course, "due", NAME, "2026-07-01 23:59 America/Los_Angeles")
    assert "23:59" in printed and "06:59" in printed


def test_a_file_is_replaced_whole_or_left_as_it_was(tmp_path):
    path = tmp_path / "marks.csv"
    write_whole(path, "first")
    write_whole(path, "(x−a)÷b\n")
    with path.open(), pytest.raises(PermissionError, match="marks.csv"):  # As in a spreadsheet.
        write_whole(path, "lost")
    os.chmod(path, stat.S_IREAD)
    with pytest.raises(PermissionError, match="marks.csv"):
        write_whole(path, "lost")
    assert path.read_bytes() == "(x−a)÷b\n".encode() and os.listdir(tmp_path) == [path.name]
    write_whole(Path(os.devnull), "nothing")
