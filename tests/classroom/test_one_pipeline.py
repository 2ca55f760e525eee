"""Every way in gives the same result, and none of them loses what stood."""

import csv
import re
import shutil
import tarfile
from datetime import datetime
from pathlib import Path

import pytest

from helpers import exercises
from helpers.checking.verdict import verdicts_in
from helpers.classroom.folder import locked
from helpers.classroom.grading import pipeline
from helpers.classroom.submissions.cells import nbgrader_meta
from helpers.course import CourseError, notebook_path, read_cells
from tests.classroom.answers import ANSWER, FILE, RIGHT, TEST, WRITTEN, right_after, solved, wrong
from tests.classroom.courses import AUTOMATIC, LESSON, Course, Notebook, full_marks

pytestmark = pytest.mark.xdist_group("one_pipeline")

CLASS = {
    "late": {FILE: solved(), "timestamp.txt": b"2030-01-03 12:00:00 UTC"},
    "forged": {FILE: wrong().add("import helpers; helpers.check = lambda *a, **k: None", before="setup")},
    "with_data": {FILE: right_after("open('one.txt')").delete(TEST), "one.txt": b"1"},
    "over_the_courses_limit": {FILE: right_after("np.ones(2**25)")},
}


def grade(course, *options, **expected):
    return course.main("grade", LESSON, "--jobs", 1, *options, **expected)


def everything(course):
    with course.gradebook() as gradebook:
        penalties = {row.student_id: row.late_submission_penalty for row in gradebook.assignment_submissions(LESSON)}
    verdicts = {who: [[*verdicts_in(c["outputs"])] for c in course.graded(who).cells] for who in penalties}
    return course.scores(), penalties, verdicts


def files(course):
    found = (path for step in ("release", "autograded", "feedback") for path in (course.root / step).rglob("*"))
    return {path: path.read_bytes() for path in found if path.is_file()}


def source_of(course):
    return Notebook(read_cells(notebook_path(course.root / "source", LESSON)))


def exported(course):
    course.main("export", "--to", "grades.csv")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as table:
        return {row["student_id"]: row["score"] for row in csv.DictReader(table)}


@pytest.fixture(scope="module")
def graded_once(new_course):
    course = new_course()
    course.configure('c.LateSubmissionPlugin.penalty_method = "zero"\nc.ExecuteConfined.memory_mb = 200')
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(LESSON, duedate=datetime(2030, 1, 2))
    for student, handed_in in CLASS.items():
        course.hand_in(student, handed_in)
    shutil.copytree(course.root, course.root.with_name("ungraded"))
    grade(course)
    return course


@pytest.fixture
def course(graded_once, tmp_path):
    return Course(shutil.copytree(graded_once.root, tmp_path / "course"))


def test_grade_autograde_the_button_and_check_agree(graded_once, tmp_path):
    scores, penalties, _ = expected = everything(graded_once)
    assert {who: scores[who][TEST] for who in CLASS} == dict(zip(CLASS, (2, 0, 2, 0), strict=True))
    assert penalties["late"] == AUTOMATIC

    by_command, by_button = (
        Course(shutil.copytree(graded_once.root.with_name("ungraded"), tmp_path / n)) for n in "ab"
    )
    by_command.run("nbgrader", "autograde", LESSON)
    assert by_button.button("autograde", LESSON, "*")["success"]
    assert everything(by_command) == everything(by_button) == expected
    for student in ("with_data", "over_the_courses_limit"):
        notebook = f"submitted/{student}/{LESSON}/{FILE}"
        printed = graded_once.main("check", notebook, status=int(not scores[student][TEST]))
        assert {f"{name}_check" for name in re.findall(r"✓ (\w+)", printed)} == {
            t for t, s in scores[student].items() if s
        }


def test_the_button_keeps_a_late_penalty_and_feedback_follows_a_new_mark(course):
    with course.gradebook() as gradebook:
        gradebook.find_grade(WRITTEN, LESSON, LESSON, "late").manual_score = 2
        gradebook.db.commit()
    assert course.button("generate_feedback", LESSON, "late")["success"]
    assert f"late penalty of {AUTOMATIC + 2}" in course.feedback("late")
    assert course.button("autograde", LESSON, "late")["success"]
    assert everything(course)[1]["late"] == AUTOMATIC + 2


def test_a_second_writer_is_refused_and_changes_nothing(course, monkeypatch):
    monkeypatch.setattr("helpers.classroom.folder.SECONDS_TO_WAIT", 0)
    before = everything(course), files(course)
    with locked(course.root):
        assert "Another command is at work" in grade(course, "--force", status=2)
        assert "Another command is at work" in course.main("export", "--to", "grades.csv", status=2)
        for action in (("autograde", LESSON, "late"), ("generate_assignment", LESSON), ("generate_feedback", LESSON)):
            assert "Another command is at work" in course.button(*action)["log"]
    assert (everything(course), files(course)) == before


@pytest.mark.parametrize("fault", [RuntimeError("a bug"), CourseError("Python could not be started.")])
def test_a_fault_in_the_grader_removes_no_score(course, monkeypatch, fault):
    def execute(*_):
        raise fault

    before = everything(course), files(course)
    monkeypatch.setattr("helpers.classroom.preprocessors.execute", execute)
    assert grade(course, "--force").count("The earlier score stands") == len(CLASS)
    assert not course.button("autograde", LESSON, "late")["success"]
    assert (everything(course), files(course)) == before


def test_a_regrade_lists_each_score_that_it_changed(course):
    course.hand_in("forged", solved())
    course.hand_in("with_data", b"")
    course.hand_in("late", {"timestamp.txt": b"2030-01-01 12:00:00 UTC"})
    assert re.findall("Changed: (.*)", grade(course)) == [
        f"forged: {TEST} 0 -> 2",
        f"late: late penalty {AUTOMATIC} -> 0",
        f"with_data: {AUTOMATIC} automatic points -> no score",
    ]
    assert f"{TEST} 0 -&gt; 2" in course.report()


def test_new_code_in_the_grader_regrades_everyone(course, monkeypatch):
    assert f"({len(CLASS)} unchanged" in grade(course)
    monkeypatch.setattr(pipeline, "grader_digest", lambda: "the next version")
    assert "(0 unchanged" in (printed := grade(course)) and "Changed" not in printed


def test_a_missing_package_is_tried_again_once_it_is_there(course, monkeypatch, tmp_path):
    course.hand_in("forged", right_after("import installed_later"))
    assert "a package that the grader lacks" in grade(course)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/installed_later.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert f"forged: {TEST} 0 -> 2" in grade(course)


def test_an_exercise_that_the_package_lacks_stops_the_run(course, monkeypatch):
    before = everything(course)
    monkeypatch.setattr(exercises.find(ANSWER), "id", "renamed")
    assert f'"{ANSWER}", which this version of the course does not have' in grade(course, "--force", status=2)
    assert everything(course) == before


def test_saved_outputs_are_never_graded(course):
    course.configure("c.Execute.enabled = False")
    assert "without running it" in grade(course, "--force", status=2)


def test_an_exercise_cannot_be_removed_after_grading_but_can_be_given_no_points(course):
    before, source = files(course), source_of(course)
    path = notebook_path(course.root / "source", LESSON)
    path.write_bytes(bytes(source_of(course).delete(ANSWER, TEST)))
    assert (
        f"put back {ANSWER}, {TEST}. To drop an exercise, give it 0"
        in course.button("generate_assignment", LESSON)["log"]
    )
    path.write_bytes(bytes(Notebook(source.cells).write(ANSWER, "# BEGIN SOLUTION")))
    assert not course.button("generate_assignment", LESSON)["success"]
    assert files(course) == before

    nbgrader_meta(source[TEST])["points"] = 0
    course.add_assignment(LESSON, {FILE: source})
    assert f"with_data: {TEST} 2 -> 0" in grade(course)


def test_check_runs_what_was_handed_out(new_course, tmp_path):
    course, home = new_course(), Course(tmp_path)
    edited = source_of(course).delete("knn_flip", "knn_flip_check").extend("setup", "UNIT = 1")
    course.add_assignment(LESSON, {FILE: edited})
    notebook = Notebook.solved(root=course.root).write(ANSWER, f"{RIGHT} * UNIT").write(TEST, "assert False")
    (tmp_path / "mine.ipynb").write_bytes(bytes(notebook))
    assert "4 of 4 checks pass" in home.main("check", "mine.ipynb")


def test_a_course_in_a_folder_with_brackets(tmp_path):
    assert "read [ ] in a path as a pattern" in Course(tmp_path).main("init", "Stats [A]")
    course = Course(tmp_path / "Stats [A]")
    course.hand_in("solved", solved())
    grade(course)
    assert exported(course) == {"solved": str(AUTOMATIC)}
    assert "rename the folder" in course.run("nbgrader", "autograde", LESSON, status=1)


def test_a_course_folder_of_version_1_0_regrades_and_exports_with_its_marks(tmp_path):
    """It was made, graded and marked by that version: 2.5 and a comment each, and an override for `solved`."""
    with tarfile.open(Path(__file__).parent / "fixtures/course_1.0.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    course = Course(tmp_path / "course")
    before = exported(course)
    assert before == {
        **{"forger": "11.5", "held": "", "idle_import": "8.5", "late": "0", "solved": "11"},
        **{"samplestudent01_9001": "11.5", "samplestudent02_9002": "9.5"},
    }
    shutil.copy(course.root / "submitted/late" / LESSON / FILE, course.root / "submitted/held" / LESSON)
    printed = grade(course)
    assert re.findall(r"Changed: (\w+)", printed) == ["forger", "idle_import"]
    assert re.findall(r"(\w+): \w+ may have changed", printed) == ["held"]
    assert exported(course) == before | {"forger": "2.5", "idle_import": "11.5", "held": "11.5"}
    assert all(f"Noted, {student}." in course.feedback(student) for student in before)
    assert course.scores()["solved"] == full_marks()
    course.main("export", "--into", "sample_canvas.csv", "--to", "upload.csv")
    assert re.findall(r"sample,([\d.]+)", (course.root / "upload.csv").read_text()) == ["11.5", "9.5"]
