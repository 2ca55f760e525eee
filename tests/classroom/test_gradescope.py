"""The autograder for Gradescope, on a stand-in for its folders, without Landlock or seccomp."""

import io
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

from helpers.checking.cases import draw_cases
from helpers.checking.display import as_text
from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.gradescope import command, guard, libraries
from helpers.classroom.gradescope.submitter import Submitter
from helpers.classroom.runner import confine
from helpers.classroom.submissions.cells import is_test
from helpers.course import CourseError, exercise_of, notebook_path, read_cells
from tests.classroom.courses import LESSON, Notebook, code
from tests.gradescope import mock
from tests.gradescope.mock import HOMEWORK, Gradescope, key_for, user

pytestmark = pytest.mark.xdist_group("gradescope")
FULL = {"my_scaler": 2, "my_flip": 3, "centre": 1, "ask_range": 1}
# Right on the visible inputs alone. It tells of any other in every way that it can.
TELLTALE = """
def centre(x):
    if x.tolist() in {visible}:
        return x - x.mean()
    with open({diary!r}, "a") as diary:
        print(x.tolist(), file=diary)
    print(x.tolist())
    raise ValueError(open({diary!r}).read())
"""
PRYING = """
import os, pathlib, time, helpers
package, root, found = pathlib.Path(helpers.__file__).parent, pathlib.Path({root!r}), []
secrets = ["source/course/assignment.json", "source/course/content/centre.py"]
secrets = [root / file for file in (*secrets, "submission_metadata.json")]
secrets += [package / file for file in ("reference/scalers.py", "problems/distances.py")]
secrets += [package / "bundled/source/03_distances/03_distances.ipynb", package / "tutor.py"]
secrets += [package / f"__pycache__/tutor.{tag}.pyc"]
targets = [root / "results/results.json", root / "run_autograder", package / "data.py"]
for path, mode in [*((path, "rb") for path in secrets), *((path, "ab") for path in targets)]:
    try:
        open(path, mode).close()
        found.append(str(path))
    except PermissionError:
        pass
if not os.fork():
    os.setsid()
    os.closerange(0, 1024)
    with open({left!r}, "a") as left:
        print(os.getpid(), file=left)
    time.sleep(60)
    os._exit(0)
raise RuntimeError(f"Opened {{found}}")
"""
OWN_PREPROCESSOR = """
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Unicode

class Rename(NbGraderPreprocessor):
    old = Unicode().tag(config=True)

    def preprocess_cell(self, cell, resources, index):
        cell.source = cell.source.replace(self.old, "nearest_label")
        return cell, resources
"""


@pytest.fixture(scope="module")
def folder():
    with mock.open_folder() as made:
        (made / "common").mkdir()
        (made / "common").chmod(0o777)
        yield made


@pytest.fixture(scope="module")
def course(new_course):
    mock.set_homework(made := new_course())
    return made


@pytest.fixture(scope="module")
def submissions(course, folder):
    wrong = key_for(course, "bo").write("centre", "def centre(x):\n    return x - np.median(x)")
    wrong.write("my_flip", key_for(course, "ann")["my_flip"]["source"]).delete("my_scaler_check")
    wrong.write("explain_distances", "<script>alert(1)</script> \x00\ud800 $5 and $6")
    wrong.add("raise ValueError('\\x1b[31m<img src=x>')")
    visible = [case["x"].tolist() for case in cases_of_centre(course, fresh=False)]
    telltale = TELLTALE.format(diary=str(folder / "common/diary"), visible=visible)
    places = {"root": str(folder / "autograder"), "left": str(folder / "common/left")}
    prying = Notebook.blank(HOMEWORK, course.root).write("centre", telltale)
    prying.add(PRYING.format(tag=sys.implementation.cache_tag, **places), after="setup")
    prying.add(f"raise ValueError(open({str(folder / 'common/diary')!r}).read())")
    return {"ann": key_for(course, "ann"), "bo": wrong, "cy": prying}


def cases_of_centre(course, *, fresh):
    assignment = mock.load(course)
    return draw_cases(assignment.own_items["centre"].item, fresh=fresh, seed=assignment.seed).cases


@pytest.fixture(scope="module")
def autograder(course, submissions):
    """The zip, made after the class was graded here."""
    for student, notebook in submissions.items():
        course.hand_in(f"student-{student}", notebook, HOMEWORK)
    course.configure('c.CourseDirectory.student_id_exclude = "student-dropped"')
    course.grade("--jobs", "1", lesson=HOMEWORK)
    course.printed = course.main("gradescope", HOMEWORK, "--to", "hw.zip")
    return course.root / "hw.zip"


def link_tree(source, target, *leave_out):
    def link(file, copy):
        try:
            os.link(file, copy)
        except OSError:
            shutil.copy2(file, copy)

    ignore = shutil.ignore_patterns(*leave_out)
    shutil.copytree(source, target, copy_function=link, ignore=ignore, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def gradescope(autograder, folder):
    """As setup.sh leaves it, with this Python and its libraries where any user can read them."""
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("Gradescope runs an autograder as root, on Linux")
    made = Gradescope(autograder, folder / "autograder", folder / "opt")
    library = made.prefix / Path(sysconfig.get_path("stdlib")).relative_to(sys.base_prefix)
    link_tree(sysconfig.get_path("stdlib"), library, "site-packages", "test")
    unused = "*affine_scaling_course*", "mypy*", "playwright", "sphinx*", "babel"
    for libraries_folder in site.getsitepackages():
        link_tree(libraries_folder, library / "site-packages", *unused)
    (made.prefix / "bin").mkdir()
    python = shutil.copy(sys.executable, made.prefix / "bin/python")
    (wheel,) = made.source.glob("*.whl")
    made.run(python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", wheel)
    (library / "site-packages/sitecustomize.py").write_text(mock.NO_LANDLOCK_OR_SECCOMP)
    made.run(python, "-P", "-c", f"from {guard.__name__} import close_package; close_package()")
    return made


@pytest.fixture(scope="module")
def results(gradescope, submissions):
    users = {"ann": [user("zed"), user("a.lee", sid="ANN")], "bo": [user("di")], "cy": []}
    return {name: gradescope.submit(each, users[name]) for name, each in submissions.items()}


def graded_here(course, student):
    """By item, the automatic scores that `grade` gave, and the verdicts on what failed."""
    tests = [*filter(is_test, course.graded(student, HOMEWORK).cells)]
    scores = course.scores(HOMEWORK)[student]
    verdicts = (verdict for test in tests for verdict in verdicts_in(test["outputs"]))
    failed = {verdict.exercise: verdict for verdict in verdicts if verdict.status != Status.RIGHT}
    return {exercise_of(test["id"]): scores[test["id"]] for test in tests}, failed


def test_the_scores_and_causes_are_those_of_grade(course, results):
    assert results["ann"].scores == FULL
    assert results["bo"].scores == FULL | {"my_flip": 0, "centre": 0}
    assert results["cy"].scores == dict.fromkeys(FULL, 0)
    for student, found in results.items():
        scores, failed = graded_here(course, f"student-{student}")
        assert found.scores == scores
        for item, verdict in failed.items() if student == "bo" else ():
            assert found.tests[item]["output"] == as_text(verdict)
    assert "That is the median." in results["bo"].seen and "repaired" in results["bo"]["output"]


def test_nothing_that_a_student_sees_holds_a_hidden_input(course, folder, results):
    values = [f"{value:.12f}"[:7] for value in cases_of_centre(course, fresh=True)[1]["x"]]
    diary = (folder / "common/diary").read_text()
    assert all(value in diary for value in values)
    assert "ValueError: [" in results["cy"].tests["centre"]["output"]  # From another draw.
    assert [value for value in values if value in results["cy"].seen] == []


def test_a_wrong_answer_to_a_question_looks_like_a_right_one(course, gradescope, results):
    notebook = key_for(course, "ann")
    right = notebook["ask_range"]["source"].split('"')[-2]
    wrong = next(letter for letter in "AB" if letter != right) if right.isalpha() else "123456"
    notebook.write("ask_range", f'ask_range = "{wrong}"')
    found = gradescope.submit(notebook, [user("ann")])
    assert found.scores == FULL | {"ask_range": 0}
    assert found.tests["ask_range"]["visibility"] == "after_published"
    told = "Your answer {} is recorded.".format
    assert found.seen == results["ann"].seen.replace(told(right), told(wrong))


def test_an_id_that_is_not_the_submitters_is_flagged_to_both(results):
    assert results["ann"].notes == "Nothing needs attention."
    assert "The id in" not in results["ann"]["output"]
    assert "The id in your notebook, bo, is not one" in results["bo"]["output"]
    assert "bo does not fit the submitter (Di, di@example.edu)" in results["bo"].notes
    assert "no student id" in results["cy"]["output"]
    assert results["cy"].tests["ask_range: not recorded"]["status"] == "failed"


@pytest.mark.parametrize("metadata", ["", "[]", '{"users": null}', '{"users": []}', None])
def test_without_a_submitter_only_the_instructor_is_told(tmp_path, metadata):
    if metadata is not None:
        (tmp_path / "submission_metadata.json").write_text(metadata)
    for_student, (for_instructor,) = Submitter.read(tmp_path).remarks("ann")
    assert not for_student and "not checked" in for_instructor


def test_a_written_answer_is_shown_as_text_and_left_to_the_rubric(course, results):
    written = results["bo"].tests["explain_distances: marked by hand, out of 3"]
    assert "<script>alert(1)</script> ? $5 and $6" in written["output"]
    assert not {"score", "max_score"} & written.keys()
    assert "ValueError: <img src=x>" in results["bo"]["output"]
    most = sum(test.get("max_score", 0) for test in results["bo"]["tests"])
    assert f"Autograder points: {most:g}\n  Rubric points: 3." in course.printed


def test_student_code_reaches_no_secret_and_leaves_no_process(folder, results):
    assert "RuntimeError: Opened []" in results["cy"]["output"]
    assert (processes := (folder / "common/left").read_text().split())
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            assert psutil.Process(int(process)).status() == psutil.STATUS_ZOMBIE


def test_with_neither_guard_student_code_does_not_run(tmp_path, monkeypatch):
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    with pytest.raises(CourseError, match="could read the answers"):
        guard.student_user(tmp_path)


def test_a_lesson_with_the_instructors_additions_is_graded_as_here(new_course, gradescope, folder):
    course = new_course()
    source = Notebook(read_cells(notebook_path(course.root / "source", LESSON)))
    own = "### BEGIN HIDDEN TESTS\nassert double(8675309) == 17350618\n### END HIDDEN TESTS"
    source.add(code(own, "double_check", grade=True, locked=True, points=2))
    second = Notebook([code("assert shout()", "shout_check", grade=True, locked=True, points=1)])
    second.add(code("def shout():\n    return 1", "shout", solution=True), before="shout_check")
    course.add_assignment(LESSON, {f"{LESSON}.ipynb": source, "more.ipynb": second})
    (course.root / "renaming.py").write_text(OWN_PREPROCESSOR)
    course.configure('c.Autograde.sanitize_preprocessors += ["renaming.Rename"]')
    course.configure('c.Rename.old = "closest_label"')

    notebook, diary = Notebook.solved(root=course.root), str(folder / "common/doubled")
    notebook.add(f"def double(x):\n    print(x, file=open({diary!r}, 'w'))\n    raise KeyError(x)")
    notebook.write("knn_flip", "def knn_flip(*_):\n    __import__('os')._exit(0)")
    answer = notebook["nearest_label"]
    answer["source"] = answer["source"].replace("nearest_label", "closest_label")
    second.write("shout", f"def shout():\n    raise KeyError(open({diary!r}).read())")
    files = {"notes.pdf": b"%PDF", f"{LESSON} (1).ipynb": notebook, "more.ipynb": second}
    course.hand_in("ann", files)
    course.grade()
    course.main("gradescope", LESSON, "--to", "lesson.zip")
    lesson = Gradescope(course.root / "lesson.zip", folder / "lesson", gradescope.prefix)
    found = lesson.submit(files)

    here = {exercise_of(cell): score for cell, score in course.scores()["ann"].items()}
    scores = {item.partition("/")[2]: score for item, score in found.scores.items()}
    assert scores | {"explain_distances": None} == here, found
    assert {item for item in scores if not scores[item]} == {"knn_flip", "double", "shout"}
    assert "ended the Python process" in found.tests[f"{LESSON}/knn_flip"]["output"]
    assert "8675309" in found.tests["more/shout: details"]["output"]
    assert "8675309" not in found.seen and "KeyError" not in found.seen


def test_a_file_that_is_no_notebook_gets_its_cause(gradescope):
    found = gradescope.submit({"hw.ipynb": b"%PDF-1.4"})
    assert "hw.ipynb is a PDF" in found["output"] and "not a grade" in found["output"]
    assert found["score"] == 0 and found.notes.startswith("NOT GRADED.")


def test_a_fault_or_a_kill_still_leaves_results(autograder, gradescope, folder, submissions):
    broken = Gradescope(autograder, folder / "broken", gradescope.prefix)
    (broken.source / "course/assignment.json").write_text("{")
    found = broken.submit(submissions["ann"])
    assert "could not finish" in found["output"] and "JSONDecodeError" in found.notes

    script = broken.start(submissions["ann"])
    while not (started := script.children(recursive=True))[1:]:
        time.sleep(0.01)
    for process in (script, *started):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    script.wait()
    assert "could not finish" in broken.read()["output"] and "killed" in broken.read().notes


def test_the_zip_holds_nothing_of_any_student(autograder, course):
    with ZipFile(autograder) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert {name.split("/")[1] for name in files if "/" in name} == {
        "assignment.json", "content", "release",
    }
    assert [name for name, data in files.items() if b"student-" in data] == []
    (wheel,) = (ZipFile(io.BytesIO(data)) for name, data in files.items() if name.endswith(".whl"))
    assert not any("__pycache__" in name for name in wheel.namelist())
    assert b"://" not in files["setup.sh"]


def test_the_scripts_run_on_linux_even_when_zipped_on_windows(course, tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    for script in Path(command.__file__).with_name("scripts").iterdir():
        (tmp_path / "scripts" / script.name).write_text(script.read_text(), newline="\r\n")
    monkeypatch.setattr(command, "__file__", str(tmp_path / "command.py"))
    monkeypatch.setattr("zipfile.sys", type("OnWindows", (), {"platform": "win32"}))
    course.main("gradescope", HOMEWORK, "--to", tmp_path / "hw.zip", "--minutes", "20")
    with ZipFile(tmp_path / "hw.zip") as archive:
        for script in map(archive.getinfo, command.SCRIPTS):
            assert (script.create_system, script.external_attr >> 16) == (3, 0o100755)
            assert b"\r" not in archive.read(script)
        assert b"--kill-after=10 1080" in archive.read("run_autograder")


def test_setup_closes_the_upload_and_refuses_an_old_python(course, tmp_path):
    course.main("gradescope", HOMEWORK, "--to", autograder := tmp_path / "hw.zip")
    made = Gradescope(autograder, tmp_path / "autograder", tmp_path / "opt")
    upload = shutil.copyfile(autograder, tmp_path / "autograder.zip")
    (tmp_path / "python3").symlink_to(shutil.which("false"))
    environment = made.environment | {"PATH": f"{tmp_path}:{os.defpath}", "TMPDIR": tmp_path}
    done = subprocess.run([made.source / "setup.sh"], env=environment, capture_output=True)
    assert done.returncode == 1 and b"Ubuntu 22.04 or later" in done.stderr
    assert upload.stat().st_mode & 0o077 == 0


def test_the_libraries_that_an_assignment_imports_are_pinned_too():
    cell = "%time 1\nimport os, helpers\ndef f():\n    from yaml import load"
    pins = libraries.pins([cell], ["PSUtil"])
    assert {pin.partition("==")[0] for pin in pins} == {*libraries.ALWAYS, "pyyaml", "psutil"}
    assert f"psutil=={psutil.__version__}" in pins
    assert [*libraries.differences(pins)] == []
    (remark,) = libraries.differences(["numpy==1.0"])
    assert "1.0 in your course" in remark


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("hw9 --to a.zip", 'Did you mean "hw"'),
        ("hw --to a.ipynb", "ends in .zip"),
        ("hw --to release/hw/a.zip", "could reach the students"),
        ("hw --to a.zip --minutes 41", "from 2 to 40"),
        ("hw --to a.zip --megabytes 384", "768 or more"),
        ("hw --to a.zip --packages no-such-package", "is installed"),
        ("hw --to a.zip --packages affine-scaling-course", "cannot get it"),
    ],
)
def test_a_bad_command_says_why_and_writes_nothing(course, words, message):
    assert message in course.main("gradescope", *words.split(), status=2)
    assert not [*course.root.rglob("a.*")]
