"""A stand-in for Gradescope's /autograder folder, and a class to try on it."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import psutil

from helpers.classroom.authoring.key import solved
from helpers.classroom.folder import open_course, open_gradebook
from helpers.classroom.grading.assignment import Assignment
from tests.classroom.courses import Notebook

HOMEWORK = "hw"
ITEMS = "my_scaler", "ask_range", "my_flip", "centre", "explain_distances"
# The instructor's own exercise draws its cases from this file.
RAIN = "".join(f"{day**1.5:.1f}\n" for day in range(1, 31))
# For sitecustomize.py: every Python that the autograder starts then finds neither guard.
NO_LANDLOCK_OR_SECCOMP = """
from helpers.classroom.runner import confine
confine.landlock_version = lambda: 0
confine._can_filter_calls = lambda: False
"""


def set_homework(course):
    """Assign problems, a written answer, and a question and an exercise of the course's own."""
    course.main("new", "question", "ask_range")
    course.main("new", "exercise", "centre")
    (course.root / "content/rain.csv").write_text(RAIN)
    path = course.root / "content/centre.py"
    text = path.read_text().replace("Rng, exercise", "Rng, data_file, exercise")
    drawn = 'rng.choice(np.loadtxt(data_file("rain.csv")), size) + rng.normal(5, 2, size)'
    text = text.replace("rng.normal(5, 2, size).round(2)", drawn)
    path.write_text(text.replace("points=1,", 'points=1, data=["rain.csv"],'))
    course.main("assign", HOMEWORK, *ITEMS)


def load(course, title=HOMEWORK):
    coursedir = open_course(course.root)
    with open_gradebook(coursedir) as gradebook:
        return Assignment.load(title, coursedir, gradebook)


def key_for(course, student_id):
    return Notebook(solved(load(course).masters[0], student_id))


@contextmanager
def open_folder():
    """A temporary folder that every user can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="gradescope-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


class Gradescope:
    """Unpacks an autograder as Gradescope does, and runs it on submissions."""

    def __init__(self, autograder, root, prefix):
        self.root, self.prefix = root, prefix
        self.source, self.results = root / "source", root / "results/results.json"
        with ZipFile(autograder) as archive:
            for entry in archive.infolist():
                os.chmod(archive.extract(entry, self.source), entry.external_attr >> 16)
        shutil.copy(self.source / "run_autograder", root)
        self.environment = {**os.environ, "AUTOGRADER_ROOT": root, "AUTOGRADER_PREFIX": prefix}

    def start(self, files, users=()):
        """`files` is a homework's notebook, or contents by file name."""
        for folder in ("submission", "results"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            (self.root / folder).mkdir()
        named = files if isinstance(files, dict) else {f"{HOMEWORK}.ipynb": files}
        for file, content in named.items():
            (self.root / "submission" / file).write_bytes(bytes(content))
        metadata = {"id": 1, "users": [*users], "previous_submissions": []}
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))
        return psutil.Popen([self.root / "run_autograder"], cwd=self.root, env=self.environment)

    def submit(self, files, users=()):
        assert self.start(files, users).wait() == 0
        return self.read()

    def measure(self, files, users=()):
        """The results, and the peak of all processes in MB, with shared pages counted once."""
        process, peak = self.start(files, users), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(_megabytes, family)))
            time.sleep(0.05)
        return self.read(), peak

    def read(self):
        return Results(json.loads(self.results.read_bytes()))

    def run(self, *command, **variables):
        subprocess.run(command, cwd=self.root, env=self.environment | variables, check=True)


def _megabytes(process):
    with suppress(psutil.Error):
        return process.memory_full_info().pss / 2**20
    return 0


def user(login, **more):
    return {"email": f"{login}@example.edu", "id": 7, "name": login.title(), **more}


class Results(dict):
    """The content of results.json, which has to fit Gradescope's specification."""

    def __init__(self, content):
        super().__init__(content)
        self.tests = {test["name"]: test for test in self["tests"]}
        assert self["score"] == sum(self.scores.values()) and self["stdout_visibility"] == "hidden"
        assert all(part["output_format"] == "text" for part in (self, *self["tests"]))
        for test in self["tests"]:
            assert test["visibility"] in ("visible", "hidden", "after_published")
            assert test.get("status", "passed") in ("passed", "failed")
            assert test["visibility"] != "hidden" or "score" not in test

    @property
    def scores(self):
        return {name: test["score"] for name, test in self.tests.items() if "score" in test}

    @property
    def seen(self):
        """All that a student can tell before the grades are published."""
        parts = (one if one["visibility"] == "visible" else one["name"] for one in self["tests"])
        return json.dumps([self["output"], *parts], ensure_ascii=False)

    @property
    def notes(self):
        (hidden,) = (test for test in self["tests"] if test["visibility"] == "hidden")
        return hidden["output"]
