"""Run by `make colab-test` alone: handouts in a kernel that has Colab's versions, and no course."""

import json
import os
import re
import subprocess

import nbformat
import pytest
from playwright.sync_api import expect

from helpers import catalogue, exercises, labs, problems
from helpers.authoring import Question
from helpers.classroom.submissions.cells import KEY
from helpers.course import LESSONS, REVIEW, answer_cells, notebook_path, read_cells
from tests.classroom.courses import Course, full_marks, run
from tests.support.handouts import as_saved_by, execute, hand_out, shown, solve
from tests.support.jupyter import jupyter_lab
from tests.support.notebook_page import NotebookPage
from tests.support.running import complaints

PYTHON = os.environ["COLAB_PYTHON"]
NO_COURSE = """
import importlib.util, IPython
assert IPython.__version__ == "7.34.0" and not any(map(importlib.util.find_spec, ["helpers", "nbgrader"]))"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    run(root, "scaling-course", "init", ".")
    return Course(root)


def test_the_kernel_is_colabs_and_lacks_the_course(tmp_path):
    subprocess.run([PYTHON, "-c", NO_COURSE], cwd=tmp_path, check=True)


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_and_then_earns_full_marks(course, tmp_path, lesson):
    notebook = solve(hand_out(course, lesson, tmp_path / "drive"), course, lesson)
    names = [exercise.id for exercise in exercises.of_lesson(lesson)]
    *hints, progress = execute(
        notebook, tmp_path, python=PYTHON, after=[*map("hint({!r})".format, names), "progress()"]
    )
    assert complaints(notebook) == {}
    cells = {cell.id: cell for cell in notebook.cells}
    assert all(f"✓ {name}: Right" in shown(cells[f"{name}_check"]) for name in names)
    assert all("**Hint " in hint for hint in hints) and "solved every exercise" in progress
    for lab in labs.of_lesson(lesson):
        pictures = [
            o.data for c in notebook.cells for o in c.get("outputs", ()) if lab.id in o.get("metadata", {}).values()
        ]
        assert pictures and all(any("widget" in kind for kind in data) == bool(lab.sliders) for data in pictures)

    course.hand_in("ada", as_saved_by("colab", notebook), lesson)
    course.main("grade", lesson, "--jobs", "1")
    assert course.scores(lesson) == {"ada": full_marks(lesson)}
    notes = json.loads(notebook_path(course.root / "autograded/ada", lesson).read_bytes())["metadata"][KEY]
    assert notes["repairs"] == notes["attention"] == []


def test_the_review_sets_a_problem_and_shows_its_solution(course, tmp_path):
    notebook = hand_out(course, REVIEW, tmp_path / "drive")
    # On a first pass down the page, each only asks to be run again.
    calls = ["review.hint()"] * 2 + ["review.solution()"] * 2
    _, hint, _, solution = execute(notebook, tmp_path, python=PYTHON, after=calls)
    assert complaints(notebook) == {} and "**Hint " in hint and "def my_" in solution


def test_a_student_sees_and_passes_the_variants_that_the_grader_draws(course, tmp_path):
    notebook = hand_out(course, LESSONS[0], tmp_path / "drive")
    del notebook.cells[2:]
    cells, statements = [], []
    for problem in problems.every():
        for student in range(10):
            variant, who = problem.for_student(student, "salt"), f'student_id={student}, salt="salt"'
            statements.append(problem.text(variant))
            cells.append(
                f'{problem.as_code(variant.worked)}\nshow_problem("{problem.id}", {who})\n'
                f'check("{problem.id}", {problem.id}, {who})'
            )
    set_up = "import numpy as np\nfrom helpers import check, show_problem"
    _, *pages = execute(notebook, tmp_path, python=PYTHON, after=[set_up, *cells])
    for page, statement in zip(pages, statements, strict=True):
        assert page.startswith(statement) and ": Right" in page


def test_a_homework_runs_and_then_earns_full_marks(course, tmp_path):
    course.main("assign", "week1", "my_flip", "my_constant", "distance_shares", "explain_distances")
    course.main("key", "week1", "ada", "--to", tmp_path / "key.ipynb")
    notebook, key = hand_out(course, "week1", tmp_path / "drive"), answer_cells(read_cells(tmp_path / "key.ipynb"))
    for name, cell in answer_cells(notebook.cells).items():
        cell.source = key[name]["source"]
    (hint,) = execute(notebook, tmp_path, python=PYTHON, after=['hint("my_flip")'])
    assert complaints(notebook) == {} and "**Hint 1" in hint
    course.hand_in("ada", as_saved_by("colab", notebook), "week1")
    course.main("grade", "week1", "--jobs", "1")
    assert course.scores("week1") == {"ada": full_marks("week1", course.root)}


def test_a_homework_of_questions_shows_the_graders_draws_and_earns_full_marks(course, tmp_path):
    asked = list(catalogue.every(Question))
    course.main("assign", "questions", *(question.id for question in asked))
    course.main("key", "questions", "ada", "--to", tmp_path / "key.ipynb")
    key = {cell.id: cell for cell in nbformat.read(tmp_path / "key.ipynb", as_version=4).cells}
    notebook = hand_out(course, "questions", tmp_path / "drive")
    cells = {cell.id: cell for cell in notebook.cells}
    cells["student_id"].source = key["student_id"].source
    for question in asked:  # Typed in haste: no quotes, small letters and a decimal comma.
        answer = key[question.id].source.rpartition("=")[2].replace('"', "")
        cells[question.id].source = f"{question.id} ={re.sub(r'[.](?=..?$)', ',', answer.lower())}"
    execute(notebook, tmp_path, python=PYTHON)
    assert complaints(notebook) == {}
    for question in asked:
        statement = f"{question.id}_statement"
        assert shown(cells[statement]).strip() == shown(key[statement]).strip()
        assert all("is recorded" in shown(cells[question.id + end]) for end in ("", "_check"))
    course.hand_in("ada", as_saved_by("colab", notebook), "questions")
    course.main("grade", "questions", "--jobs", "1")
    assert course.scores("questions") == {"ada": full_marks("questions", course.root)}


def test_a_slider_moves_in_a_browser_on_ipywidgets_7(course, tmp_path, page):
    hand_out(course, "10_project", tmp_path)
    with jupyter_lab(tmp_path, command=[PYTHON, "-m", "jupyterlab"]) as url:
        notebook = NotebookPage(page, url, "10_project.ipynb")
        expect(notebook.cell("handout_files").locator(".jp-InputPlaceholder")).to_be_visible()
        expect(notebook.run("handout_files")).to_contain_text("✓ Ready")
        notebook.run("setup")
        lab = notebook.lab("lab_tuning")
        expect(lab.cell.locator(".ui-slider-handle")).to_have_count(3)  # ipywidgets 8 has another kind of handle.
        for slider, steps in enumerate([3, 2, 1]):
            for _ in range(steps):
                before = lab.pixels()
                lab.press(slider, "ArrowRight")
                assert lab.pixels() != before
        expect(lab.cell.locator(".widget-readout")).to_have_text(["1", "standardize all", "logistic"])
        expect(lab.caption).to_contain_text("0.994")
