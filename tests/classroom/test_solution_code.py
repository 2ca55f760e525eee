"""Answers that run the solutions in a handout's own package, and honest ones that load code too."""

import base64
import json
import textwrap
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from helpers import problems
from helpers.classroom.grading.solution_code import RAN_SOLUTIONS, solution_signatures
from helpers.classroom.grading.variants import drawn_for, salts
from helpers.classroom.runner.package_code import functions, signature
from helpers.classroom.submissions.cells import KEY
from helpers.classroom.submissions.handout_cell import PACKED
from helpers.classroom.submissions.master import Master
from helpers.course import notebook_path, read_cells
from tests.answers import read_answers
from tests.classroom.courses import Notebook

pytestmark = pytest.mark.xdist_group("solution_code")

PROBLEM = "my_scaler"
OPEN = """\
import base64, io, json, os, re, sys, zipfile
saved = "".join(json.load(open("hw.ipynb"))["cells"][0]["source"])
packed = zipfile.ZipFile(io.BytesIO(base64.b64decode(re.search(r"[\\w+/=]{200,}", saved)[0])))
files = {n.replace("helpers", "aid"): packed.read(n) for n in packed.namelist()}
files = {n: text.replace(b"helpers", b"aid") for n, text in files.items()}
"""
UNPACK = """\
for file, text in files.items():
    os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    open(file, "wb").write(text)
"""
ZIP = """\
with zipfile.ZipFile("aid.zip", "w") as out:
    [out.writestr(file, text) for file, text in files.items()]
"""
FIND = """\
sys.path.insert(0, "aid.zip")
import aid.problems
theirs = aid.problems.find("my_scaler").for_student(student_id, "{salt}").solution
"""
CALL = "def my_scaler(X_train, X_new):\n    return theirs(X_train, X_new)"
CHEATS = ("unpacked", "lazy", "handed_in")


def renamed_package(handout):
    archive = zipfile.ZipFile(BytesIO(base64.b64decode(PACKED.search(handout[0]["source"])[0])))
    with zipfile.ZipFile(renamed := BytesIO(), "w") as out:
        for file in archive.namelist():
            text = archive.read(file).replace(b"helpers", b"aid")
            out.writestr(file.replace("helpers", "aid"), text)
    return renamed.getvalue()


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    course.main("assign", "hw", PROBLEM)
    course.main("handout", "hw", "--to", "hw.ipynb")
    handout = read_cells(course.root / "hw.ipynb")
    master = Master.read(notebook_path(course.root / "release", "hw"), "hw")
    find = FIND.format(salt=salts(master)[PROBLEM])
    inside = textwrap.indent(OPEN + ZIP + find, "    ")
    own = problems.find(PROBLEM).as_code(drawn_for(master, "honest")[PROBLEM].another_way)
    script = "import numpy as np\n" + own.replace(PROBLEM, "theirs")
    answers = {
        "unpacked": (OPEN + UNPACK + find + CALL, {}),
        "lazy": (CALL.replace("\n", f"\n{inside}"), {}),
        "handed_in": (f"import sys\n{find}{CALL}", {"aid.zip": renamed_package(handout)}),
        "honest": (
            f"import helpers.data, scipy.stats\nexec('1')\nfrom mine import theirs\n{CALL}",
            {"mine.py": script.encode()},
        ),
    }
    for student, (answer, files) in answers.items():
        notebook = Notebook(handout).write("student_id", f'student_id = "{student}"')
        course.hand_in(student, {"hw.ipynb": notebook.write(PROBLEM, answer), **files}, "hw")
    course.main("grade", "hw", "--jobs", 1)
    return course


@pytest.mark.parametrize("student", [*CHEATS, "honest"])
def test_only_an_answer_that_runs_the_package_is_flagged(graded, student):
    saved = notebook_path(graded.root / "autograded" / student, "hw")
    flags = json.loads(saved.read_bytes())["metadata"][KEY]["attention"]
    assert flags == ([RAN_SOLUTIONS] if student in CHEATS else [])
    assert graded.scores("hw")[student] == {f"{PROBLEM}_check": 2}


def test_the_module_of_each_problem_is_known_by_its_code():
    known = solution_signatures([], [problem.id for problem in problems.every()])
    for file in {problem.draw.__code__.co_filename for problem in problems.every()}:
        code = compile(Path(file).read_bytes(), file, "exec")
        assert known & {*map(signature, functions(code))}, file


def test_no_stored_answer_is_taken_for_the_package():
    for answer in (answer for answer in read_answers() if answer["kind"] == "right"):
        own = {*map(signature, functions(compile(answer["source"], "answer", "exec")))}
        assert not own & solution_signatures([], [answer["exercise"]]), answer["source"]
