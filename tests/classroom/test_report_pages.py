"""The class report and the table of all students, opened from disk and in JupyterLab."""

from urllib.parse import unquote
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.classroom.courses import Notebook, code
from tests.classroom.test_handing_back import report
from tests.classroom.test_reports import rows
from tests.support.jupyter import LAB, jupyter_lab

pytestmark = pytest.mark.xdist_group("report_pages")

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2
EXERCISE = "an_exercise_with_a_long_name_of_the_instructors_own"
ROSTER = f"""Student,ID,hw (1),other (2)
Points Possible,,4,4
"Doe, Jane",1,,
"<i>Lee</i>, Zoé",2,,
"{LONG}, Al",3,,
"Ray, Bo",4,EX,
"Doe, Jane",5,,
"""


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    (course.root / "canvas.csv").write_text(ROSTER, "utf-8")
    test = code("assert x == 1", f"{EXERCISE}_check", grade=True, locked=True, points=4)
    for name in ("other", "hw"):
        course.add_assignment(name, {f"{name}.ipynb": Notebook([code("x = 1", EXERCISE, solution=True), test])})
        with ZipFile(course.root / f"{name}.zip", "w") as download:
            for file, answer in {"doejane_1_10": "1  # Jane's", "leezoe_2_20": f"2  # <b>Zoé's {LONG}"}.items():
                work = Notebook.blank(name, course.root).write(EXERCISE, f"x = {answer} {name}")
                download.writestr(f"{file}_{name}.ipynb", bytes(work))
            download.writestr("al_3_30_a.ipynb", b"")
            download.writestr("al_3_31_b.ipynb", b"%PDF-1.7")
        course.said = course.main("grade", name, "--from", f"{name}.zip", "--roster", "canvas.csv", "--jobs", 1)
    return course


def test_students_go_by_name_and_each_reason_stands_apart(course):
    page = report(course, "hw")
    assert rows(page, "students") == [
        [f"Al {LONG}", "not graded", "not graded", "0"],
        ["Doe, Jane (5)", "–", "–", "0"],
        ["Jane Doe", "4", "4", "8"],
        ["Ray, Bo (4)", "excused", "–", "0"],
        ["Zoé <i>Lee</i>", "0", "0", "0"],
    ]
    assert rows(page, "exempt") == [["Ray, Bo (4)", "excused"]] and "not assigned: 1" in course.said
    assert page.find(id="due").get_text().strip() == "No due date is set."
    reasons = ["a.ipynb is empty.", "b.ipynb is a PDF, not a notebook."]
    assert [item.get_text() for item in page.select("#attention li")] == reasons
    assert f"Al {LONG} (al_3): {reasons[1]}" in course.said
    assert f"Feedback for Al {LONG}" in course.feedback("al_3", "hw")
    assert f"<p>{reasons[1]}</p>" in course.feedback("al_3", "hw")


@pytest.mark.parametrize("name", ["hw", "all_students"])
def test_every_link_has_its_target_in_the_page(course, name):
    page = report(course, name)
    ids = [tag["id"] for tag in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"] for link in page("a")} <= {"#top", *(f"#{each}" for each in ids)}
    assert all(row.td.a for row in page.select("#students tr:has(td), #attention tr:has(td)"))
    assert not page.select("script, i, pre b")


def follow(view, link, text):
    view.get_by_role("link", name=link, exact=True).first.click()
    expect(view.get_by_text(text).locator("visible=true").first).to_be_in_viewport(timeout=60_000)


def walk_the_report(view):
    follow(view, "Zoé <i>Lee</i>", "<b>Zoé's")
    follow(view, EXERCISE, "Jane's hw")
    follow(view, "← Back", "Needs attention")
    follow(view, "all students across all assignments", "Ray, Bo (4)")
    follow(view, "Jane Doe", "Jane's hw")


def walk_the_table(view):
    follow(view, "Jane Doe", "Jane's other")
    follow(view, "← Back", "Ray, Bo (4)")
    follow(view, "other", "other: points on each exercise")
    follow(view, "4", "Jane's other")


WALKS = {"hw.html": walk_the_report, "all_students.html": walk_the_table}


@pytest.mark.browser
def test_from_disk_the_links_lead_to_the_work_and_every_view_fits_a_phone(course, page):
    for file, walk in WALKS.items():
        page.set_viewport_size({"width": 1200, "height": 900})
        page.goto(address := (course.root / "reports" / file).as_uri())
        walk(page)
        page.set_viewport_size({"width": 390, "height": 800})
        for view in ["top", *page.locator(".view").evaluate_all("views => views.map(view => view.id)")]:
            page.goto(f"{address}#{view}")
            assert page.evaluate("document.documentElement.scrollWidth") == 390, unquote(view)


@pytest.mark.browser
def test_in_jupyterlab_the_links_lead_to_the_work(course, page):
    def command(name, file):
        page.evaluate("([name, path]) => void jupyterapp.commands.execute(name, {path})", [name, f"reports/{file}"])

    # With a token, as `jupyter lab` has by default.
    with jupyter_lab(course.root, (*LAB, "--IdentityProvider.token=secret")) as address:
        page.goto(f"{address}/lab?token=secret")
        page.wait_for_selector(".jp-Launcher")
        for file, walk in WALKS.items():
            command("docmanager:open", file)
            walk(page.frame_locator(".jp-HTMLViewer iframe"))
            with page.expect_popup() as opened:
                command("docmanager:open-browser-tab", file)
            walk(opened.value)
            opened.value.close()
            command("application:close-all", file)
            page.wait_for_selector(".jp-HTMLViewer", state="detached")
