"""A newcomer's first ten minutes, wherever the course is served."""

from playwright.sync_api import expect

from tests.support.notebook_page import NotebookPage


def assert_first_visit_works(page, url):
    notebook = NotebookPage(page, url)
    expect(notebook.cell("title")).to_contain_text("Start here")
    expect(page.locator(".lm-MenuBar-itemLabel", has_text="Kernel")).to_have_count(1)
    expect(page.locator(".lm-MenuBar-itemLabel", has_text="Nbgrader")).to_have_count(0)
    assert page.evaluate("window.jupyterapp.hasPlugin('@jupyterlab/apputils-extension:announcements')") is False

    notebook.run("setup")
    lab = notebook.lab(notebook.id_of('labs.show("yardstick")'))
    before = lab.pixels()
    lab.press(0, "ArrowRight")
    assert lab.pixels() != before
    expect(lab.caption).to_contain_text("units of 3 grams")

    expect(notebook.run("rescale", "rescale_check")).to_contain_text("Not attempted yet")
    notebook.type_into("rescale", "def rescale(x, a, b): return x - a / b")
    failed = notebook.run("rescale", "rescale_check")
    expect(failed).to_contain_text("Put brackets round the subtraction")
    expect(failed).not_to_contain_text("Traceback")
    expect(failed).not_to_contain_text("helpers")
    notebook.type_into("rescale", "def rescale(x, a, b): return (x - a) / b")
    expect(notebook.run("rescale", "rescale_check")).to_contain_text("✓ rescale: Right")

    notebook.type_into("try_solution", 'solution("rescale")')
    expect(notebook.run("try_solution")).to_contain_text("return (x - a) / b")
    notebook.save()
    assert "To wake the sliders" in notebook.saved_text() and "widget-view" not in notebook.saved_text()
    progress = notebook.run("my_progress")
    expect(progress).to_contain_text("1 of 1")
    progress.get_by_role("link", name="01_one_formula").click()
    expect(page.get_by_role("heading", name="01 · One formula")).to_be_visible()
