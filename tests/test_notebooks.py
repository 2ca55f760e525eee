import re

import pytest

from helpers import exercises, labs
from helpers.course import BUNDLE, LESSONS, REVIEW, answer_cells
from helpers.labs.stills import LAB_KEY
from helpers.learner.start import copy_lessons
from tests.support.lessons import cells_of
from tests.support.running import client_for, complaints

every_lesson = pytest.mark.parametrize("lesson", LESSONS)


@pytest.fixture
def folder(tmp_path):
    copy_lessons(tmp_path)
    return tmp_path


def text_of(lesson, folder):
    return "\n".join(cell["source"] for cell in cells_of(lesson, folder).values())


@every_lesson
def test_the_solution_runs_without_error_or_warning(folder, lesson):
    assert complaints(client_for(folder / "solutions", lesson).execute()) == {}


@every_lesson
def test_the_untouched_release_fails_only_at_its_checks(folder, lesson):
    expected = {f"{exercise.id}_check": "CheckFailed" for exercise in exercises.of_lesson(lesson)}
    assert complaints(client_for(folder, lesson).execute()) == expected


@every_lesson
def test_each_exercise_has_its_cells_and_states_its_points(lesson):
    cells, answers = cells_of(lesson), answer_cells(cells_of(lesson).values())
    names = [exercise.id for exercise in exercises.of_lesson(lesson)]
    assert [name for name, cell in answers.items() if cell["cell_type"] == "code"] == names
    order = list(cells)
    for name in names:
        statement, _, test = (cells[other] for other in order[order.index(name) - 1 :][:3])
        assert f'check("{name}", {name})\n' in test["source"]
        assert f'check("{name}", {name}, fresh=True)' in test["source"]
        assert f"`{name}` ({test['metadata']['nbgrader']['points']} point" in statement["source"]
        assert "*Example.*" in statement["source"]
    (question,) = (name for name, cell in answers.items() if cell["cell_type"] == "markdown")
    assert "BEGIN MARK SCHEME" in cells[f"{question}_question"]["source"]
    assert not any(cell["outputs"] for cell in cells.values())


@every_lesson
def test_the_release_holds_no_solution_mark_scheme_or_hidden_test(lesson):
    released = text_of(lesson, "release")
    assert not re.search("SOLUTION|HIDDEN|fresh=|MARK SCHEME|Mark scheme", released)
    for name, cell in answer_cells(cells_of(lesson).values()).items():
        secrets = re.findall(r"BEGIN SOLUTION\n(.*?)\n *# END", cell["source"], re.DOTALL) or [cell["source"]]
        assert not any(secret in released for secret in secrets), name
    assert "fresh=" not in text_of(lesson, "solutions")


@every_lesson
def test_the_solution_shows_every_lab_as_a_picture_with_a_text_alternative(lesson):
    outputs = [output for cell in cells_of(lesson, "solutions").values() for output in cell["outputs"]]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert {picture["metadata"][LAB_KEY] for picture in pictures} == {lab.id for lab in labs.of_lesson(lesson)}
    assert all(len(picture["metadata"]["image/png"]["alt"]) > 40 for picture in pictures)
    assert not any("widget" in kind for output in outputs for kind in output.get("data", {}))


@every_lesson
def test_links_work_in_every_folder_and_lead_on(folder, lesson):
    links = re.findall(
        r"\]\(([^)]+)\)",
        "\n".join(cell["source"] for cell in cells_of(lesson).values() if cell["cell_type"] == "markdown"),
    )
    following = (*LESSONS, REVIEW)[LESSONS.index(lesson) + 1]
    assert f"../{following}/{following}.ipynb" in links
    for root in (BUNDLE / "release", BUNDLE / "solutions", folder, folder / "solutions"):
        assert all((root / lesson / link).is_file() for link in links)


def test_the_course_is_whole():
    assert sorted(path.name for path in (BUNDLE / "source").iterdir()) == [*LESSONS, REVIEW]
