"""A command that runs out of room says so, leaves no half file, and works once there is room."""

import sqlite3
import sys
from contextlib import closing, contextmanager
from zipfile import ZipFile

import pytest

from tests.classroom.courses import Course, Notebook

resource = pytest.importorskip("resource")
KILOBYTE = 1024


@contextmanager
def files_limited_to(size):
    """What `ulimit -f` does."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    writes_no_bytecode = sys.dont_write_bytecode
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
        sys.dont_write_bytecode = writes_no_bytecode


def files_in(course):
    """Each file's content. The gradebook's is what SQLite reads, after it has rolled back."""
    tables = {}
    if (gradebook := course.root / "gradebook.db").exists():
        with closing(sqlite3.connect(gradebook)) as connection:
            tables[gradebook.name] = "".join(connection.iterdump())
    files = (path for path in course.root.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(course.root).as_posix(): path.read_bytes() for path in files} | tables


def changed_without_room(course, size, command):
    """The files that the failing command made or changed."""
    before = files_in(course)
    with files_limited_to(size):
        said = course.main(*command.split(), status=2)
        assert sys.dont_write_bytecode  # Half a .pyc file would block every later command.
    assert "The disk may be full" in said.splitlines()[-1] and "Traceback" not in said
    return {file for file, _ in files_in(course).items() ^ before.items()}


def test_no_half_gradebook_is_left(tmp_path):
    changed = changed_without_room(Course(tmp_path), 20 * KILOBYTE, "init .")
    assert changed == {"nbgrader_config.py", "course_seed.txt"}


def test_from_setting_a_homework_to_its_grades(new_course, capfd, caplog):
    course = new_course()
    assign = "assign hw explain_distances"
    assert not changed_without_room(course, 100, assign)
    assert changed_without_room(course, 20 * KILOBYTE, assign) == {"source/hw/hw.ipynb"}
    assert "Traceback" not in capfd.readouterr().err + caplog.text
    course.main(*assign.split())

    with ZipFile(course.root / "work.zip", "w") as download:
        for student, answer in {"ann": "Short.", "bo": "Long. " * 500}.items():
            notebook = Notebook.blank("hw", course.root).write("explain_distances", answer)
            download.writestr(f"{student}/hw.ipynb", bytes(notebook))
        download.writestr("bo/data.csv", "1,2\n" * 1_000_000)
    grade = "grade hw --from work.zip --jobs 1"
    assert not any("bo/" in file for file in changed_without_room(course, 2000 * KILOBYTE, grade))
    assert "2 graded" in course.main(*grade.split())
    changed = changed_without_room(course, 2000 * KILOBYTE, "grade hw --force --jobs 1")
    assert not any("bo/" in file for file in changed)

    for command in ("handout hw", "key hw ann"):
        assert not changed_without_room(course, 100, f"{command} --to new.ipynb")
    for command in ("export --to a.csv", "export --to a.zip", "quiz q @exam --versions 1 --to a.xml"):
        assert not changed_without_room(course, 10, command)
    assert not changed_without_room(course, 10, "new problem my_rain")

    # One of the two sheets would fit.
    assert not changed_without_room(course, 2 * KILOBYTE, "mark hw --markers 2")
    course.main("mark", "hw", "--markers", 2)
    sheets = sorted(course.root.glob("marking/hw/*"))
    assert [sheet.name for sheet in sheets] == ["marker1.csv", "marker2.csv"]
    for sheet in sheets:
        sheet.write_bytes(sheet.read_bytes().replace(b",,,,,", b",1,0,1,,"))
    for size in (100, 4 * KILOBYTE):  # Too little for the record, and for the gradebook.
        assert not changed_without_room(course, size, "mark hw --from marking/hw")
    assert "Marks saved: 2." in course.main("mark", "hw", "--from", "marking/hw")
    assert "2 of 3 points" in course.feedback("bo", "hw")
