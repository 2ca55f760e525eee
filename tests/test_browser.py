import pytest
from playwright.sync_api import expect

from helpers import labs
from helpers.course import LESSONS
from helpers.learner.start import copy_lessons
from tests.support.first_visit import assert_first_visit_works
from tests.support.jupyter import jupyter_lab
from tests.support.lessons import cells_of
from tests.support.notebook_page import NotebookPage

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    copy_lessons(folder)
    with jupyter_lab(folder, theme="JupyterLab Dark") as address:
        yield address


def open_lesson(page, url, lesson):
    notebook = NotebookPage(page, url, f"{lesson}/{lesson}.ipynb")
    notebook.run("setup")
    return notebook


def test_start_opens_the_first_lesson_and_it_works(page, tmp_path):
    with jupyter_lab(tmp_path, command=["scaling-course", "start", "mes leçons"]) as address:
        assert_first_visit_works(page, address)


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_slider_redraws_and_every_formula_renders(page, url, lesson):
    page.set_viewport_size({"width": 800, "height": 900})
    notebook = open_lesson(page, url, lesson)
    for lab in (lab for lab in labs.of_lesson(lesson) if lab.sliders):
        view = notebook.lab(f"lab_{lab.name}")
        expect(view.handles).to_have_count(len(lab.sliders))
        expect(view.picture).to_have_accessible_name(lab.alt)
        assert view.cell.locator(".scaling-lab").evaluate("box => box.scrollWidth <= box.clientWidth")
        for index, slider in enumerate(lab.sliders.values()):
            before = view.pixels()
            view.press(index, "ArrowLeft" if slider.start == slider.stops[-1] else "ArrowRight")
            assert view.pixels() != before
    for cell_id, cell in cells_of(lesson, "release").items():
        if cell["cell_type"] == "markdown" and "$" in cell["source"]:
            rendered = notebook.cell(cell_id).locator(".jp-RenderedMarkdown")
            expect(rendered.locator("mjx-container").first).to_be_attached()
            expect(rendered).not_to_contain_text("$")
    expect(page.locator("mjx-merror")).to_have_count(0)
    notebook.shut_down()


def test_a_fast_drag_skips_stale_frames_and_ends_on_the_last_value(page, url):
    view = open_lesson(page, url, "02_shape").lab("lab_bend")
    view.picture.evaluate(
        "image => new MutationObserver(() => window.frames_drawn++).observe(image, {attributeFilter: ['src']})"
    )
    page.evaluate("window.frames_drawn = 0")
    view.burst(0, "ArrowLeft", 20)
    expect(view.caption).to_contain_text("p = -1:")
    assert 1 <= page.evaluate("window.frames_drawn") <= 3


def test_a_preset_sets_both_sliders(page, url):
    view = open_lesson(page, url, "01_one_formula").lab("lab_one_formula")
    view.cell.get_by_role("button", name="MinMaxScaler").click()
    expect(view.caption).to_contain_text("z = (x − 8) / 47, which is MinMaxScaler")
