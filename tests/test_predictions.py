"""The lessons' Predict prompts: read as data, picked with buttons, and kept."""

import shutil
import sys
from copy import deepcopy

import ipywidgets
import pytest
from playwright.sync_api import expect

from helpers import labs
from helpers.classroom.grading.demos import skippable
from helpers.course import BUNDLE, LESSONS, STILLS_VARIABLE, CourseError, notebook_path
from helpers.labs import pick_buttons
from helpers.labs.stills import WIDGET_VIEW
from helpers.learner.picks import read_pick, record_pick, still_pick
from helpers.learner.predictions import Prediction, predictions
from helpers.learner.record import RECORD_FILE
from helpers.learner.reopening import settle_widgets
from tests.support.jupyter import jupyter_lab
from tests.support.lessons import cells_of
from tests.support.notebook_page import NotebookPage


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A learner's folder, as the working directory."""
    (tmp_path / "lesson.ipynb").touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run_predict(monkeypatch):
    """Call `labs.predict`, and return its buttons and its line of text."""
    views = []
    monkeypatch.setattr(pick_buttons, "widget_view", lambda view: views.append(view) or {})

    def run(*arguments):
        labs.predict(*arguments)
        return views[-1].children[1:]

    return run


def test_a_prediction_is_read_from_the_lessons_text():
    first = predictions(cells_of("01_one_formula").values())[0]
    assert first.prompt.startswith("Set $a = 12$") and first.prompt.endswith("journey move?")
    assert first == Prediction(
        name="one_formula",
        cell_id="lab_intro",
        prompt=first.prompt,
        choices={"A": "Right.", "B": "Left.", "C": "It stays."},
        right_letter="A",
        pick_cell_id="pick_one_formula",
        fold_cell_id="lab_one_formula_seen",
    )


@pytest.mark.parametrize(
    ("cell_id", "old", "new"),
    [
        ("lab_intro", "- **", "**"),
        ("pick_yardstick", "predict", "show"),
        ("lab_yardstick_seen", "**C.**", "**D.**"),
        ("lab_yardstick_seen", "**C.**", ""),
    ],
)
def test_a_prediction_that_lacks_a_part_is_refused_by_name(cell_id, old, new):
    cells = deepcopy(cells_of("00_start"))
    cells[cell_id]["source"] = cells[cell_id]["source"].replace(old, new)
    with pytest.raises(CourseError, match="cell lab_intro needs"):
        predictions(cells.values())


def test_the_last_pick_is_kept_for_its_own_prediction(folder, run_predict):
    buttons, status = run_predict("flip")
    assert buttons.value is None and "Pick A, B or C" in status.value
    assert not (folder / RECORD_FILE).exists()
    buttons.value = "A"
    buttons.value = "C"
    assert "You picked C" in status.value
    assert run_predict("flip")[0].value == "C"
    assert run_predict("bend")[0].value is None
    # The prompt has lost that choice since.
    assert run_predict("flip", "AB")[0].value is None


def test_a_pick_is_kept_in_colab_where_no_notebook_lies_beside_it(folder, run_predict, monkeypatch):
    (folder / "lesson.ipynb").unlink()
    monkeypatch.setitem(sys.modules, "google.colab", sys)
    run_predict("flip")[0].value = "B"
    assert run_predict("flip")[0].value == "B"


def test_picking_works_where_the_record_cannot_be_written(folder, run_predict):
    (folder / RECORD_FILE).mkdir()
    buttons, status = run_predict("flip")
    buttons.value = "B"
    assert "You picked B" in status.value


@pytest.mark.parametrize("arguments", [(3,), ("flip", 3), ("flip", "A"), ("flip", "b"), ("flip", "<b>")])
def test_a_wrong_call_is_shown_a_right_one(arguments):
    with pytest.raises(CourseError, match=r"as in labs\.predict"):
        labs.predict(*arguments)


@pytest.mark.parametrize("variable", ["NBGRADER_EXECUTION", STILLS_VARIABLE])
def test_the_grader_and_the_build_get_one_line_and_nobodys_pick(folder, monkeypatch, capsys, variable):
    record_pick(folder, "flip", "B")
    monkeypatch.setenv(variable, "1")
    monkeypatch.delattr(ipywidgets, "ToggleButtons")
    labs.predict("flip", "ABCD")
    assert capsys.readouterr().out == "**Pick A, B, C or D before you look any further.**\n"


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_grader_skips_every_pick(lesson):
    cells = list(cells_of(lesson).values())
    skipped = {cell["id"] for cell in skippable(cells)}
    assert {each.pick_cell_id for each in predictions(cells)} <= skipped


def test_a_notebook_is_saved_with_its_latest_pick_and_takes_it_to_another_folder(folder):
    data, metadata = still_pick("flip", "ABC", "A")
    output = {"data": data | {WIDGET_VIEW: {}}, "metadata": metadata}
    record_pick(folder, "flip", "B")
    (folder / "moved").mkdir()
    (folder / "moved/lesson.ipynb").touch()
    for place in (folder, folder / "moved"):
        settle_widgets([{"outputs": [output]}], place)
        assert "You picked B" in output["data"]["text/markdown"] and WIDGET_VIEW not in output["data"]
        assert read_pick(place, "flip", "ABC") == "B"


@pytest.mark.browser
@pytest.mark.xdist_group("browser")
def test_the_fold_waits_for_a_pick_that_outlasts_a_restart_and_reopening(page, tmp_path):
    path = tmp_path / "lesson.ipynb"
    shutil.copy(notebook_path(BUNDLE / "source", "00_start"), path)
    with jupyter_lab(tmp_path, command=["scaling-course", "start", "."]) as url:
        notebook = NotebookPage(page, url, path.name)
        pick, fold = notebook.cell("pick_yardstick"), notebook.cell("lab_yardstick_seen")
        answer = fold.locator("details > p")
        fold.locator("summary").click()
        expect(answer).to_be_visible()

        notebook.run_all()
        expect(notebook.cell("refresher_integers")).to_contain_text("[0 1 1]")
        expect(pick).to_contain_text("Pick A, B or C")
        expect(answer).to_be_hidden()
        notebook.restart()
        expect(answer).to_be_visible()  # Buttons that are asleep hold nothing shut.

        notebook.run("setup", "pick_yardstick")
        expect(answer).to_be_hidden()
        pick.get_by_role("button", name="A", exact=True).click()
        expect(pick).to_contain_text("You picked A")
        expect(answer).to_be_visible()
        if ipywidgets.__version__.startswith("7."):  # It draws the buttons anew, and so loses the focus.
            pick.get_by_role("button", name="A", exact=True).focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        expect(pick).to_contain_text("You picked B")
        notebook.save()
        notebook.shut_down()
        assert WIDGET_VIEW not in path.read_text("utf-8")

        notebook = NotebookPage(page, url, path.name)
        expect(notebook.cell("pick_yardstick")).to_contain_text("You picked B")
        pick = notebook.run("setup", "pick_yardstick")
        expect(pick.locator("button.mod-active")).to_have_text("B")
