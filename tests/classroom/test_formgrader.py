"""The guide's path in a browser: a sample class, a mark given in formgrader, and that mark in the export."""

import csv

import pytest
from playwright.sync_api import expect

from tests.classroom.courses import LESSON, Notebook, full_marks
from tests.support.jupyter import jupyter_lab

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("formgrader")]

WRITTEN = "explain_distances"
MARKUP = "<img src=x onerror='window.ran = true'>"


def test_a_mark_given_in_formgrader_reaches_the_export(new_course, page):
    course = new_course()
    course.run("scaling-course", "sample", LESSON, "--students", 9, "--to", "sample.zip")
    assert "8 graded" in course.grade("--from", "sample.zip")
    student = min(course.scores())
    automatic = sum(filter(None, course.scores()[student].values()))
    course.hand_in("latecomer", Notebook.solved().write(WRITTEN, MARKUP).delete("knn_flip_check"))
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("latecomer", first_name="Sample", last_name=MARKUP)

    def open_marking_page(who):
        with course.gradebook() as gradebook:
            submission = gradebook.find_submission_notebook(LESSON, LESSON, who).id
        page.goto(f"{address}/formgrader/submissions/{submission}/")

    with jupyter_lab(course.root) as address:
        # The marking page fetches MathJax from the internet.
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        open_marking_page(student)
        expect(page.get_by_text("Mark scheme")).to_be_visible()
        expect(page.locator(".output_png img").first).to_be_visible()
        page.wait_for_function("formgrader.grades?.loaded")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.fill(f"input#{WRITTEN}", "2.5")
            page.locator(f"input#{WRITTEN}").blur()

        page.goto(f"{address}/formgrader/manage_submissions/{LESSON}")
        page.locator("tr", has_text="latecomer").locator("td.autograde a").click()
        expect(page.locator("#success-modal")).to_be_visible(timeout=90_000)
        assert course.scores()["latecomer"] == full_marks()
        open_marking_page("latecomer")
        expect(page.locator(".nbgrader_cell", has_text="onerror")).to_be_visible()
        assert page.locator("img[onerror]").count() == 0

    course.run("scaling-course", "export", "--into", "sample_canvas.csv", "--to", "upload.csv")
    with (course.root / "upload.csv").open(encoding="utf-8-sig") as table:
        grades = {row["Student"]: row[LESSON] for row in csv.DictReader(table)}
    assert float(grades["Sample Student 01"]) == automatic + 2.5
    assert grades["Sample Student 09"] == ""
