"""A course whose gradebook is filled in directly, for the tests of `export`."""

import csv
import io
from pathlib import Path

import pytest
from nbgrader.api import Base, Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import NullPool, create_engine

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.intake import collect
from helpers.cli import main

LESSON = "03_distances"


def parse(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


class Course:
    """A course in the working directory, whose lessons have 8 points of code and 2 of writing."""

    def __init__(self, capsys):
        self.capsys = capsys
        Path("nbgrader_config.py").write_text("c = get_config()\n")
        self.coursedir = CourseDirectory()
        # Left to itself, nbgrader starts alembic for each new gradebook.
        Base.metadata.create_all(create_engine(self.coursedir.db_url, poolclass=NullPool))
        self.gradebook = Gradebook(self.coursedir.db_url)
        for lesson in ("02_shape", LESSON):
            self.gradebook.add_assignment(lesson)
            self.gradebook.add_notebook(lesson, lesson)
            self.gradebook.add_grade_cell("code", lesson, lesson, max_score=8, cell_type="code")
            self.gradebook.add_grade_cell("why", lesson, lesson, max_score=2, cell_type="markdown")

    def hand_in(self, names, lesson=LESSON):
        download = Path(f"download of {lesson}")
        download.mkdir()
        for name in names:
            (download / name).write_text("work")
        collect(download, AssignmentFolders(lesson, self.coursedir))

    def grade(self, student, code, written=0, *, lesson=LESSON, extra=None, penalty=None, **details):
        self.gradebook.update_or_create_student(student, **details)
        (notebook,) = self.gradebook.update_or_create_submission(lesson, student).notebooks
        notebook.late_submission_penalty = penalty
        grades = {grade.name: grade for grade in notebook.grades}
        grades["code"].auto_score, grades["code"].needs_manual_grade = code, False
        grades["code"].extra_credit = extra
        grades["why"].manual_score, grades["why"].needs_manual_grade = written, written is None
        self.gradebook.db.commit()

    def run(self, options, into):
        if into is not None:
            Path("lms.csv").write_bytes(into.encode() if isinstance(into, str) else into)
            options = ("--into", "lms.csv", *options)
        code = main(["export", "--to", "out.csv", *options])
        self.said = "".join(self.capsys.readouterr())
        return code

    def export(self, *options, into=None):
        assert self.run(options, into) == 0, self.said
        return Path("out.csv").read_bytes()

    def column(self, heading, *options, into=None):
        headings, *rows = parse(self.export(*options, into=into).decode("utf-8-sig"))
        return [row[headings.index(heading)] for row in rows]

    def refusal(self, *options, into=None):
        Path("out.csv").unlink(missing_ok=True)
        assert self.run(options, into) == 2
        assert not Path("out.csv").exists()
        return self.said


@pytest.fixture(name="course")
def marked_course(tmp_path, monkeypatch, capsys):
    (tmp_path / "Stats [A]").mkdir()
    monkeypatch.chdir(tmp_path / "Stats [A]")
    course = Course(capsys)
    yield course
    course.gradebook.close()
