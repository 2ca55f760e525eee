import json
import re

import pytest
from playwright.sync_api import expect

from helpers import labs
from helpers.course import LESSONS, notebook_path
from helpers.labs.saving import HOW_TO_WAKE
from helpers.learner.start import copy_lessons
from tests.support.first_visit import assert_first_visit_works
from tests.support.jupyter import jupyter_lab
from tests.support.lessons import cells_of
from tests.support.notebook_page import NotebookPage

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learner")
    with jupyter_lab(folder, command=["scaling-course", "start", "."], theme="JupyterLab Dark") as address:
        yield address


def open_lesson(page, url, lesson):
    notebook = NotebookPage(page, url, f"{lesson}/{lesson}.ipynb")
    notebook.run("setup")
    return notebook


def show(notebook, name):
    return notebook.lab_named(name)


def test_start_opens_the_first_lesson_and_it_works(page, tmp_path):
    with jupyter_lab(tmp_path, command=["scaling-course", "start", "mes leçons"]) as address:
        assert_first_visit_works(page, address)


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_slider_redraws_and_every_formula_renders(page, url, lesson):
    page.set_viewport_size({"width": 800, "height": 900})
    notebook = open_lesson(page, url, lesson)
    for lab in (lab for lab in labs.of_lesson(lesson) if lab.sliders):
        view = show(notebook, lab.id)
        expect(view.handles).to_have_count(len(lab.sliders))
        expect(view.picture).to_have_accessible_name(lab.alt)
        assert view.cell.locator(".scaling-lab").evaluate("box => box.scrollWidth <= box.clientWidth")
        for index, slider in enumerate(lab.sliders.values()):
            before = view.pixels()
            view.press(index, "ArrowLeft" if slider.start == slider.stops[-1] else "ArrowRight")
            assert view.pixels() != before
            expect(view.handles.nth(index)).to_have_accessible_name(slider.label)
            value = view.cell.locator(".widget-readout").nth(index).inner_text()
            expect(view.handles.nth(index)).to_have_attribute("aria-valuetext", value)
    for cell_id, cell in cells_of(lesson, "release").items():
        if cell["cell_type"] == "markdown" and "$" in cell["source"]:
            rendered = notebook.cell(cell_id).locator(".jp-RenderedMarkdown")
            expect(rendered.locator("mjx-container").first).to_be_attached()
            expect(rendered).not_to_contain_text("$")
    expect(page.locator("mjx-merror")).to_have_count(0)
    notebook.shut_down()


def test_a_fast_drag_skips_stale_frames_and_ends_on_the_last_value(page, url):
    view = show(open_lesson(page, url, "02_shape"), "bend")
    view.picture.evaluate(
        "image => new MutationObserver(() => window.frames_drawn++).observe(image, {attributeFilter: ['src']})"
    )
    page.evaluate("window.frames_drawn = 0")
    view.burst(0, "ArrowLeft", 20)
    expect(view.caption).to_contain_text("p = -1:")
    assert 1 <= page.evaluate("window.frames_drawn") <= 3


def test_a_step_shows_the_kernels_own_frame_before_the_kernel_answers(page, url):
    notebook = open_lesson(page, url, "01_one_formula")
    view = show(notebook, "one_formula")
    expect(view.cell.locator("[data-positions]").first).to_be_attached()
    lab, before = view.cell.locator(".scaling-lab"), view.pixels()
    # The kernel hears nothing of the step until its messages are let through.
    page.evaluate("""() => {
        const send = WebSocket.prototype.send, held = [];
        WebSocket.prototype.send = function (message) { held.push(() => send.call(this, message)); };
        window.letThrough = () => { WebSocket.prototype.send = send; held.forEach(go => go()); };
    }""")
    view.handles.first.press("ArrowRight")
    expect(view.caption).to_be_hidden()
    ahead = view.pixels(), lab.inner_text().split(), lab.bounding_box()["height"]
    assert ahead[0] != before
    page.evaluate("letThrough()")
    expect(view.caption).to_be_visible()
    expect(view.picture).not_to_have_attribute("srcset", re.compile("."))
    assert (view.pixels(), lab.inner_text().split(), lab.bounding_box()["height"]) == ahead
    notebook.shut_down()


def test_a_preset_sets_both_sliders(page, url):
    view = show(open_lesson(page, url, "01_one_formula"), "one_formula")
    view.cell.get_by_role("button", name="MinMaxScaler").click()
    expect(view.caption).to_contain_text("z = (x − 8) / 47, which is MinMaxScaler")


def test_run_all_goes_past_a_broken_answer_and_the_notebook_reopens_whole(page, tmp_path):
    lesson, solved = "03_distances", "distance_shares"
    copy_lessons(tmp_path)
    path = notebook_path(tmp_path, lesson)
    saved = json.loads(path.read_bytes())
    for cell in saved["cells"]:
        if cell["id"] == solved:
            cell["source"] = cells_of(lesson, "solutions")[solved]["source"]
        # As the first release gave it out.
        cell["metadata"].pop("tags", None)
    slow_audit = "from helpers import audit, auditing, data\nauditing.SECONDS_BEFORE_PROGRESS = 0\n"
    for cell_id, source in {
        "my_audit": slow_audit + "audit(*data.make_t1(60, random_state=0))",
        "my_progress": f'from helpers import progress\nprogress(lesson="{lesson}")',
    }.items():
        blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
        saved["cells"].append(blank | {"id": cell_id, "source": source})
    path.write_text(json.dumps(saved))
    lab_cells = [cell["id"] for cell in saved["cells"] if "".join(cell["source"]).startswith("labs.show(")]

    with jupyter_lab(tmp_path, command=["scaling-course", "start", "."]) as address:
        notebook = NotebookPage(page, address, f"{lesson}/{lesson}.ipynb")
        notebook.type_into("knn_flip", "def knn_flip(divisor):\n    return divisor *")
        notebook.run_all()
        expect(notebook.cell("knn_flip")).to_contain_text("SyntaxError")
        expect(notebook.cell("knn_flip_check")).to_contain_text("knn_flip is not defined yet")
        notebook.type_into("knn_flip", cells_of(lesson, "release")["knn_flip"]["source"])
        expect(notebook.cell("nearest_label_check")).to_contain_text("Not attempted yet")
        expect(notebook.cell("my_progress").get_by_role("row", name=solved)).to_contain_text("✓ solved")
        notebook.run("knn_flip", "lab_own_flip")
        for cell_id in lab_cells:
            expect(notebook.cell(cell_id).locator("img")).to_have_count(1)
        notebook.save()
        size = path.stat().st_size
        notebook.run(*lab_cells)
        notebook.save()
        assert path.stat().st_size < 1.05 * size
        expect(page.locator(".scaling-lab .noUi-handle").first).to_be_attached()
        notebook.shut_down()

        notebook = NotebookPage(page, address, f"{lesson}/{lesson}.ipynb")
        for cell_id in [*lab_cells, "my_audit"]:
            expect(notebook.cell(cell_id).locator("img[src^='data:image/png']")).to_have_count(1)
        flip = notebook.id_of('labs.show("flip")')
        expect(notebook.cell(flip)).to_contain_text(HOW_TO_WAKE)
        expect(notebook.cell(f"{solved}_check")).to_contain_text(f"✓ {solved}: Right")
        assert "widget-view" not in path.read_text("utf-8")
        expect(page.locator(".jp-NotebookPanel:visible")).not_to_contain_text("model not found")

        expect(notebook.run("setup", f"{solved}_check")).to_contain_text("NameError")
        notebook.save()
        row = notebook.run("my_progress").get_by_role("row", name=solved)
        expect(row).to_contain_text("✓ solved")
        notebook.type_into(solved, f"def {solved}(X):\n    return X")
        notebook.save()
        row = notebook.run("my_progress").get_by_role("row", name=solved)
        expect(row).to_contain_text("written, needs running")
        notebook.lab(flip).press(0, "ArrowRight")
        expect(notebook.cell(flip)).not_to_contain_text(HOW_TO_WAKE)


def test_sliders_fit_a_narrow_window_and_say_when_they_sleep_and_ticks_stay(page, url):
    page.set_viewport_size({"width": 600, "height": 900})
    notebook = open_lesson(page, url, "00_start")
    lab = show(notebook, "yardstick")
    track, picture = lab.cell.locator(".slider-container").first, lab.picture
    assert track.bounding_box()["width"] > 0.75 * picture.bounding_box()["width"]
    notebook.type_into("try_solution", 'solution("explain_yardstick")')
    notebook.run("try_solution").get_by_role("checkbox").nth(1).check()
    notebook.run("rescale")  # The kernel takes the tick first.
    notes = page.get_by_text("To wake them")
    expect(notes).to_have_count(2)
    expect(notes.locator("visible=true")).to_have_count(0)
    notebook.restart()
    expect(notes.locator("visible=true")).to_have_count(2)
    notebook.save()
    notebook.shut_down()

    notebook = NotebookPage(page, url, "00_start/00_start.ipynb")
    boxes = notebook.cell("try_solution").get_by_role("checkbox")
    for is_live in (False, True):
        expect(boxes.nth(1)).to_be_enabled(enabled=is_live)
        assert [box.is_checked() for box in boxes.all()] == [False, True, False]
        notebook.run("setup", "try_solution")
    notebook.shut_down()
