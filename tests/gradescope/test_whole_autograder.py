"""`make gradescope-test`: setup.sh from Python 3.10, then Gradescope's real limits.

It needs root, micromamba and the package registries.
"""

import os
import subprocess
import sys
import time

import pytest

from tests.classroom.courses import LESSON, Course, Notebook, full_marks, run
from tests.gradescope import mock
from tests.gradescope.mock import Gradescope, key_for, user

pytestmark = pytest.mark.whole_autograder
FULL = {"my_scaler": 2, "my_flip": 3, "centre": 1, "ask_range": 1}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    run(folder, "scaling-course", "init", ".")
    mock.set_homework(made := Course(folder))
    return made


@pytest.fixture(scope="module")
def gradescope(course):
    """Built by its own setup.sh, where one of the instructor's versions cannot be had."""
    course.main("gradescope", mock.HOMEWORK, "--to", "hw.zip")
    with mock.open_folder() as folder:
        old = folder / "python3.10"
        create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", old, "python=3.10", "pip"], check=True)
        made = Gradescope(course.root / "hw.zip", folder / "autograder", folder / "opt")
        pins = made.source / "requirements.txt"
        pins.write_text(pins.read_text().replace("matplotlib==", "matplotlib==99"))
        made.environment["PATH"] = f"{old / 'bin'}:{os.defpath}"
        made.run("bash", made.source / "setup.sh")
        yield made


def autograder_of(lesson, course, gradescope):
    """A lesson's autograder, on the Python that was installed for the homework's."""
    course.main("gradescope", lesson, "--to", f"{lesson}.zip")
    root = gradescope.root.with_name(lesson)
    return Gradescope(course.root / f"{lesson}.zip", root, gradescope.prefix)


def automatic_points(lesson):
    return {cell.removesuffix("_check"): most for cell, most in full_marks(lesson).items() if most}


def test_it_runs_on_the_instructors_versions_or_says_so(course, gradescope):
    results, peak = gradescope.measure(key_for(course, "ann"), [user("ann")])
    print(f"\nA solved homework: {peak:.0f} MB")
    assert results.scores == FULL and peak < 768
    assert results.notes.startswith("matplotlib is ") and results.notes.count(" here and ") == 1
    assert (gradescope.prefix / "bin" / "python{}.{}".format(*sys.version_info)).exists()


def test_an_answer_that_allocates_without_end_stays_in_the_memory(course, gradescope):
    hoard = "def my_flip(*_):\n    kept = []\n    while True:\n        kept.append(np.ones(10**5))"
    notebook = key_for(course, "ann").write("my_flip", hoard)
    notebook.add("import pandas, scipy.stats, sklearn.ensemble, matplotlib.pyplot", after="setup")
    results, peak = gradescope.measure(notebook, [user("ann")])
    print(f"\nAllocating without end: {peak:.0f} MB")
    assert results.scores == FULL | {"my_flip": 0} and peak < 768
    assert "MemoryError" in results.tests["my_flip"]["output"]


def test_the_largest_notebook_stays_in_the_memory(course, gradescope):
    notebook = key_for(course, "ann")
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 2**20}, "metadata": {}}
    notebook["setup"]["outputs"] = [picture] * 47
    # One such letter makes Python take four bytes for each of the file's.
    saved = bytes(notebook.write("explain_distances", "SMILE")).replace(b"SMILE", "😀".encode())
    results, peak = gradescope.measure({"hw.ipynb": saved}, [user("ann")])
    print(f"\nA notebook of 47 MB: {peak:.0f} MB")
    assert results.scores == FULL and peak < 768
    too_large = gradescope.submit({"hw.ipynb": saved + b" " * 2**21})
    assert "past the limit of 48 MB" in too_large["output"] and "not a grade" in too_large["output"]


def test_the_heaviest_lesson_earns_full_marks(course, gradescope):
    project = autograder_of("10_project", course, gradescope)
    results, peak = project.measure({"project.ipynb": Notebook.solved("10_project")})
    print(f"\nThe project: {peak:.0f} MB")
    assert results.scores == automatic_points("10_project") and peak < 768


def test_a_run_that_is_told_to_stop_says_so(course, gradescope):
    script = gradescope.start(key_for(course, "ann").add("__import__('time').sleep(100)"))
    while not any(child.uids().real for child in script.children(recursive=True)):
        time.sleep(0.1)
    script.children()[0].terminate()
    assert script.wait() == 0 and "ran out of time" in gradescope.read()["output"]


def test_a_lesson_of_endless_answers_is_graded_in_time(course, gradescope):
    course.configure("c.Execute.timeout = 200")  # Waiting that long for each would not fit.
    lesson, points = autograder_of(LESSON, course, gradescope), automatic_points(LESSON)
    *endless, last = points
    notebook = Notebook.solved()
    for exercise in endless:
        notebook.write(exercise, f"import time\ndef {exercise}(*_):\n    while True: time.sleep(1)")
        notebook.add("while True: time.sleep(1)", after=exercise)
    began = time.monotonic()
    results = lesson.submit({f"{LESSON}.ipynb": notebook})
    print(f"\nEndless answers: {time.monotonic() - began:.0f} s")
    assert "Time ran short" in results.notes
    assert results.scores == dict.fromkeys(endless, 0) | {last: points[last]}
