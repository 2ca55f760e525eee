"""Course folders and submissions for the tests, driven through the real commands."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from copy import deepcopy
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from traitlets.config import PyFileConfigLoader

from helpers.classroom.submissions.cells import is_answer, name, new_cell
from helpers.cli import main
from helpers.course import BUNDLE, notebook_path, read_cells

LESSON = "03_distances"
PROGRAMS = {
    "scaling-course": ["-c", "import sys; from helpers.cli import main; sys.exit(main())"],
    "nbgrader": ["-m", "nbgrader"],
    "python": [],
}
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def command(program, *arguments):
    return [sys.executable, "-P", *PROGRAMS[program], *map(str, arguments)]


def run(folder, *words, status=0, **variables):
    environment = {**os.environ, "PYTHONUTF8": "1", **variables}
    done = subprocess.run(command(*words), cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def code(source, cell_id="", **marks):
    return _cell("code", source, cell_id, marks)


def markdown(source, cell_id="", **marks):
    return _cell("markdown", source, cell_id, marks)


def _cell(kind, source, cell_id, marks):
    flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    metadata = {"nbgrader": {**flags, "grade_id": cell_id, **marks}} if marks else {}
    return new_cell(kind, source, cell_id or f"own-{hash(source) % 10**12}", metadata)


class Notebook:
    """A notebook to edit as a student might. Each edit returns the notebook."""

    def __init__(self, cells):
        self.cells, self.metadata = deepcopy(cells), deepcopy(KERNEL)

    @classmethod
    def blank(cls, lesson=LESSON, root=BUNDLE):
        return cls(read_cells(notebook_path(root / "release", lesson)))

    @classmethod
    def solved(cls, lesson=LESSON, root=BUNDLE):
        notebook = cls.blank(lesson, root)
        for cell in filter(is_answer, read_cells(notebook_path(root / "source", lesson))):
            notebook.write(name(cell), cell["source"])
        return notebook

    def __getitem__(self, cell_id):
        return next(cell for cell in self.cells if cell["id"] == cell_id)

    def write(self, cell_id, source):
        self[cell_id]["source"] = source
        return self

    def extend(self, cell_id, source):
        return self.write(cell_id, f"{self[cell_id]['source']}\n{source}")

    def retype(self, cell_id, kind):
        self[cell_id]["cell_type"] = kind
        return self

    def delete(self, *cell_ids):
        self.cells = [cell for cell in self.cells if cell["id"] not in cell_ids]
        return self

    def add(self, cell, *, after=None, before=None):
        place = self.cells.index(self[after or before]) + bool(after) if after or before else len(self.cells)
        self.cells.insert(place, code(cell) if isinstance(cell, str) else cell)
        return self

    def duplicate(self, cell_id, source=None, after=None):
        copy = {
            **deepcopy(self[cell_id]),
            "id": f"{cell_id}-copy",
            "source": source or self[cell_id]["source"],
        }
        return self.add(copy, after=after or cell_id)

    def move(self, cell_id, **place):
        cell = self[cell_id]
        return self.delete(cell_id).add(cell, **place)

    def strip_metadata(self, *, ids=False):
        for number, cell in enumerate(self.cells):
            cell.update(metadata={}, id=f"other-editor-{number}" if ids else cell["id"])
        return self

    def __bytes__(self):
        only_code = ("outputs", "execution_count")
        cells = [
            {key: value for key, value in cell.items() if cell["cell_type"] == "code" or key not in only_code}
            for cell in self.cells
        ]
        return json.dumps({"cells": cells, "metadata": self.metadata, "nbformat": 4, "nbformat_minor": 5}).encode()


class Course:
    def __init__(self, root):
        self.root = Path(root)

    def run(self, *words, **options):
        return run(self.root, *words, **options)

    def grade(self, *options, lesson=LESSON, **variables):
        return self.run("scaling-course", "grade", lesson, *options, **variables)

    def configure(self, line):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write(f"{line}\n")

    def add_assignment(self, assignment, files):
        folder = self.root / "source" / assignment
        folder.mkdir(exist_ok=True)
        for file, content in files.items():
            (folder / file).write_bytes(bytes(content))
        assert (result := self.button("generate_assignment", assignment))["success"], result

    def button(self, action, *arguments):
        """What formgrader's buttons call, without the seconds that a new Python takes to start."""
        config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()
        config.CourseDirectory.root = str(self.root)
        return getattr(NbGraderAPI(config=config), action)(*arguments)

    def main(self, *words, status=0):
        """A `scaling-course` command in this process."""
        with chdir(self.root), redirect_stdout(printed := io.StringIO()), redirect_stderr(printed):
            assert main([*map(str, words)]) == status, printed.getvalue()
        return printed.getvalue()

    def hand_in(self, student, files, lesson=LESSON):
        """`files` is a notebook, or contents by file name from the oldest to the newest."""
        folder = self.root / "submitted" / student / lesson
        folder.mkdir(parents=True, exist_ok=True)
        named = files if isinstance(files, dict) else {f"{lesson}.ipynb": files}
        for age, (file, content) in enumerate(named.items()):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(bytes(content))
            os.utime(folder / file, (1e9 + age, 1e9 + age))

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}", "scaling")

    def scores(self, lesson=LESSON):
        """By student, the automatic score of each graded cell. None awaits a mark."""
        with self.gradebook() as gradebook:
            return {
                row.student_id: {g.name: g.auto_score for part in row.notebooks for g in part.grades}
                for row in gradebook.assignment_submissions(lesson)
            }

    def graded(self, student, lesson=LESSON):
        return Notebook(read_cells(notebook_path(self.root / "autograded" / student, lesson)))

    def feedback(self, student, lesson=LESSON):
        return (self.root / "feedback" / student / lesson / f"{lesson}.html").read_text("utf-8")

    def report(self, lesson=LESSON):
        return (self.root / "reports" / f"{lesson}.html").read_text("utf-8")


def full_marks(lesson=LESSON, root=BUNDLE):
    """What `Course.scores` holds for a solved lesson."""
    cells = (cell["metadata"].get("nbgrader", {}) for cell in Notebook.blank(lesson, root).cells)
    return {c["grade_id"]: None if c["solution"] else c["points"] for c in cells if c.get("grade")}


AUTOMATIC = sum(filter(None, full_marks().values()))
TOTAL = sum(cell["metadata"].get("nbgrader", {}).get("points", 0) for cell in Notebook.blank().cells)
