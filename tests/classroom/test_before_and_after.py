"""The before-and-after report, through `assign` and `grade`."""

import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup

from helpers.asking.reading import answers_in
from helpers.assessment.comparison import Comparison
from helpers.assessment.simulation import GeneratedStudent
from helpers.assessment.sitting import Response, Sitting
from helpers.authoring import Misconception
from helpers.classroom.grading.concept_questions import draws_for
from helpers.classroom.reports.report import Report
from helpers.classroom.sample import write_class
from helpers.classroom.submissions.master import Master
from helpers.course import notebook_path, read_cells
from helpers.questions.misconceptions import CORE, MAKES_NORMAL, TREES_NEED_IT
from tests.classroom.courses import Notebook

pytestmark = pytest.mark.xdist_group("before_and_after")

# The names sort the wrong way round, and the later test is graded first.
PRE, POST = "week_one", "final"


def draws(course, name, student_id):
    return draws_for(Master.read(notebook_path(course.root / "release", name), name), student_id)


def hand_in(course, name, student, *, holds=(), blank=0, typed=None):
    """All is right, but for the misconceptions held and the first `blank` questions."""
    typed = student if typed is None else typed
    notebook = Notebook.blank(name, course.root).write("student_id", f'student_id = "{typed}"')
    for key, draw in [*draws(course, name, typed or student).items()][blank:]:
        answer = next((each.answer for each in draw.wrong if each.misconception in holds), draw.right)
        letter = next(letter for letter, text in draw.choices.items() if text == answer)
        notebook.write(key, f'{key} = "{letter}"')
    course.hand_in(student, notebook, name)


def section(page):
    return BeautifulSoup(page, "html.parser").find(id="before-after")


def words(tag):
    return " ".join(tag.get_text(" ").split())


def row(page, table, start):
    rows = ([*map(words, each("td"))] for each in page.find(id=table)("tr") if each.td)
    return next(cells for cells in rows if cells[0].startswith(start))


@pytest.fixture(scope="module")
def course(new_course):
    course, both = new_course(), (MAKES_NORMAL, TREES_NEED_IT)
    course.main("assign", PRE, "@before")
    course.main("assign", POST, "@after")
    hand_in(course, PRE, "ann", holds=both)
    hand_in(course, PRE, "bob", holds=both, blank=2)
    hand_in(course, PRE, "left", holds=[MAKES_NORMAL])
    hand_in(course, PRE, "nameless", typed="", blank=12)
    hand_in(course, POST, "ann", holds=[TREES_NEED_IT], typed="ann@another")
    hand_in(course, POST, "bob")
    hand_in(course, POST, "left", blank=12)
    course.printed = {name: course.main("grade", name, "--jobs", 1) for name in (POST, PRE)}
    course.pages = {name: section(course.report(name)) for name in (POST, PRE)}
    return course


def test_one_test_alone_shows_who_holds_what(course):
    page = course.pages[POST]
    assert "made from @before" in course.printed[POST]
    assert row(page, "shares", TREES_NEED_IT.belief)[1:] == ["50% of 2", "33%"]
    assert [*map(words, page.find(id="holders")(["dt", "dd"]))] == [TREES_NEED_IT.belief, "ann"]
    assert row(page, "items", "ask_first_split")[1] == "50%"


def test_the_gain_pairs_students_whatever_id_they_typed(course):
    # Ann goes from 10 to 11 of 12, and Bob from 9 to 12.
    assert f"compares {PRE} with {POST}.\nNormalized gain 0.80. 95% interval" in course.printed[PRE]
    gain = words(course.pages[PRE].find(id="gain"))
    assert "gain 0.80" in gain
    assert "The 2 students who sat both scored 79% before and 96% after." in gain


def test_every_core_misconception_has_its_shares_and_its_place(course):
    page = course.pages[PRE]
    assert len(page.select("#shares small:-soup-contains('Refuted by')")) == len(CORE)
    assert row(page, "shares", MAKES_NORMAL.belief) == [
        f"{MAKES_NORMAL.belief} Refuted by the lab shape in lesson 02_shape",
        "100% of 2",
        "0% of 2",
        "25%",
    ]
    assert "“How much does it leak?” in lesson 08_practice" in row(page, "shares", "Scale first")[0]


def test_the_chart_leads_with_what_is_still_held(course):
    chart = course.pages[PRE].find(id="chart")
    assert "first. Trees need scaling. 67% before, 50% after." in chart["aria-label"]
    first = chart.select(".chart-row:not(.axis)")[0]
    assert "Teach again with the lab threshold" in words(first)
    assert [float(dot["cx"][:-1]) for dot in first("circle")] == pytest.approx([200 / 3, 50])


def test_the_report_states_its_limits(course):
    text = words(course.pages[PRE])
    assert "has not been validated on people" in text
    assert f"too small to tell a good question from a poor one: 3 sat {PRE}, 2 sat {POST}" in text
    assert f"Left out of {PRE} (no student id): nameless" in text
    assert f"Left out of {POST} (answered nothing): left" in text


def test_a_regrade_repeats_the_comparison(course):
    course.main("grade", POST, "--jobs", 1)
    own_links = str(course.pages[PRE]).replace(f"#exercise/{PRE}/", f"#exercise/{POST}/")
    assert str(section(course.report(POST))) == own_links


def test_a_counterpart_that_cannot_be_read_stops_no_grading(course, tmp_path):
    release = course.root / "release" / PRE
    shutil.move(release, tmp_path / PRE)
    try:
        assert f"no comparison, since {PRE} cannot be read" in course.main("grade", POST, "--jobs", 1)
    finally:
        shutil.move(tmp_path / PRE, release)


@pytest.mark.parametrize("name", [PRE, POST])
def test_the_generated_class_answers_from_its_misconceptions(course, tmp_path, name):
    write_class(name, 8, tmp_path / "class.zip", course.root)
    zipfile.ZipFile(tmp_path / "class.zip").extractall(tmp_path)
    checked = 0
    for number, file in enumerate(sorted(tmp_path.glob("*.ipynb")), 1):
        student = GeneratedStudent(f"sample{number:02}", is_taught=name == POST)
        own = draws(course, name, student.id)
        typed = answers_in("\n".join(cell["source"] for cell in read_cells(file)), own)
        for key, draw in own.items():
            if typed[key] and any(student.holds(each.misconception) for each in draw.wrong):
                assert student.holds(draw.tempted_by(typed[key]).misconception)
                checked += 1
            elif typed[key] and student.knows(key):
                assert draw.is_right(typed[key])
    assert checked


def test_users_text_stays_text():
    own = Misconception('Is "a" <b>b</b> & `<i>` $5?')
    sitting = Sitting("pre", ["ask_mine"])
    for student in ("<u>ann</u>", "bob"):
        sitting.add(student, {"ask_mine": Response(True, False, own.belief, {own: 0})})
    page = section(Report("pre", comparison=Comparison.of({"before": sitting})).as_html())
    assert row(page, "shares", "Is")[0] == 'Is "a" <b>b</b> & <i> $5?'
    assert 'Is "a" <b>b</b> & <i> $5? 100% before.' in page.find(id="chart")["aria-label"]
    assert words(page.dd) == "<u>ann</u>, bob"


def test_a_test_that_nobody_sat_has_no_chart():
    comparison = Comparison.of({"before": Sitting("pre", ["ask_mine"])})
    page = section(Report("pre", comparison=comparison).as_html())
    assert "0 sat pre" in words(page)
    assert not page.find(id="chart")
