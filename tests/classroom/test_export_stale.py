"""`export` gives the right score or stops, whatever changed after `grade`."""

import csv
import json
import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.classroom.courses import AUTOMATIC, Notebook, code, markdown
from tests.classroom.gradebooks import LESSON, marked_course  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

POINT_A_DAY = """
from nbgrader.plugins import BasePlugin
class PointADay(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 86400
get_config().AssignLatePenalties.plugin_class = PointADay
"""


@pytest.fixture
def late(course):
    Path("nbgrader_config.py").write_text("get_config().LateSubmissionPlugin.penalty_method = 'zero'\n")
    course.gradebook.update_or_create_assignment(LESSON, duedate=datetime(2030, 1, 1))
    course.grade("sample", 6, None, penalty=6)
    course.gradebook.update_or_create_submission(LESSON, "sample", timestamp=datetime(2030, 1, 3))
    return course


def test_a_late_penalty_follows_marks_given_after_it(late):
    assert late.column("score") == ["0"] and "anew" not in late.said
    late.grade("sample", 6, 2, extra=1, penalty=6)
    assert (late.column("score"), late.column("late_submission_penalty")) == (["0"], ["9"])
    assert "update the feedback (1): sample" in late.said


def test_a_late_penalty_follows_the_policy_an_extension_and_the_due_date(late):
    Path("nbgrader_config.py").write_text(POINT_A_DAY)
    assert late.column("score") == ["4"]
    late.gradebook.update_or_create_submission(LESSON, "sample", extension=timedelta(days=1))
    assert late.column("score") == ["5"]
    late.gradebook.update_or_create_assignment(LESSON, duedate=datetime(2030, 1, 5))
    assert late.column("score") == ["6"]
    late.gradebook.update_or_create_assignment(LESSON, duedate=None)
    assert "no due date" in late.column("note")[0]


def test_a_mark_above_points_that_were_lowered_stops_the_export(course):
    course.grade("sample1", 3, 2)
    course.grade("sample2", 3, 1)
    course.gradebook.update_or_create_grade_cell("why", LESSON, LESSON, max_score=1)
    assert "sample1 has 2 of 1 for why. Mark these again" in course.refusal()
    course.grade("sample1", 3, 1, extra=1)
    assert course.column("score") == ["5", "4"]


def test_a_flagged_mark_is_not_called_unmarked(course):
    course.grade("sample", 3, 2)
    course.gradebook.find_grade("why", LESSON, LESSON, "sample").needs_manual_grade = True
    course.gradebook.db.commit()
    assert course.column("note") == ["marked, but the work may have changed since"]


def test_files_newer_than_a_grade_by_version_1_0_are_listed(course):
    course.grade("sample", 3)
    for age, step in enumerate(("submitted", "autograded")):
        (notebook := Path(step, "sample", LESSON, f"{LESSON}.ipynb")).parent.mkdir(parents=True)
        notebook.write_text(json.dumps({"cells": [], "metadata": {"scaling_course": {"fingerprint": "0"}}}))
        for path in (notebook, notebook.parent):
            os.utime(path, (1e9 + age, 1e9 + age))
    assert course.column("note") == ["graded by another version of the course, so run `grade`"]
    Path("submitted/sample", LESSON, "again.ipynb").touch()
    assert "newer than the grade" in course.column("note")[0]


@pytest.mark.parametrize(("make", "stops"), [(code, True), (markdown, False)])
def test_a_changed_set_up_cell_stops_the_export_and_a_reworded_question_does_not(course, make, stops):
    course.grade("sample", 3)
    cell = make("first", "top", locked=True, checksum="of the first")
    course.gradebook.add_source_cell("top", LESSON, LESSON, cell_type=cell["cell_type"], checksum="of the second")
    for step in ("submitted", "autograded"):
        (notebook := Path(step, "sample", LESSON, f"{LESSON}.ipynb")).parent.mkdir(parents=True)
        notebook.write_bytes(bytes(Notebook([cell])))
    assert course.run((), None) == (2 if stops else 0)
    assert ("changed since grading" in course.said) == stops


def test_a_resubmission_or_a_regenerated_lesson_stops_the_export_until_graded(new_course, tmp_path):
    def export(status=0):
        return course.run("scaling-course", "export", "--to", "out.csv", status=status)

    def score():
        with (course.root / "out.csv").open(encoding="utf-8-sig") as file:
            return float(next(csv.DictReader(file))["score"])

    course = new_course()
    course.hand_in("sample", Notebook.blank())
    course.grade()
    course.root = shutil.copytree(course.root, tmp_path / "copy", copy_function=shutil.copyfile)
    assert "newer" not in export() and score() == 0

    # `hand_in` gives every file the same old date.
    course.hand_in("sample", Notebook.solved())
    assert f"newer than its grade in {LESSON}: sample" in export(status=2)

    source = course.root / "source" / LESSON / f"{LESSON}.ipynb"
    lesson = json.loads(source.read_bytes())
    next(cell for cell in lesson["cells"] if cell["id"] == "knn_flip_check")["metadata"]["nbgrader"]["points"] += 1
    source.write_text(json.dumps(lesson))
    course.run("nbgrader", "generate_assignment", LESSON, "-f")
    assert "points or tests changed" in export(status=2)
    course.grade()
    export()
    assert score() == AUTOMATIC + 1
