"""One class whose students change their id on the way, in every way that they can."""

import json

import pytest

from helpers import problems
from helpers.asking.reading import answer_line, key_text
from helpers.asking.showing import statement
from helpers.classroom.grading.concept_questions import draws_for
from helpers.classroom.grading.variants import drawn_for
from helpers.classroom.submissions.cells import KEY
from helpers.classroom.submissions.master import Master
from helpers.course import notebook_path
from tests.classroom.courses import Notebook, code

pytestmark = pytest.mark.xdist_group("student_ids")

FIRST, SECOND, QUESTION = "my_scaler", "my_weights", "ask_moment"
FULL = {f"{FIRST}_check": 2, f"{SECOND}_check": 2, f"{QUESTION}_check": 1}


def line(student_id):
    return f'student_id = "{student_id}"'


def solved(master, typed, first, rest=None):
    """With `typed` in the id's cell, and answers for the id `first` and then for `rest`."""
    notebook = Notebook(master.cells).write("student_id", line(typed))
    for problem, whose in ((FIRST, first), (SECOND, rest or first)):
        body = drawn_for(master, whose)[problem].another_way
        notebook.write(problem, problems.find(problem).as_code(body))
    answer = key_text(draws_for(master, rest or first)[QUESTION])
    return notebook.write(QUESTION, answer_line(QUESTION, answer))


def run_last(notebook):
    """As saved after the last cell was run, and then all but the id's cell again."""
    cells = [cell for cell in notebook.cells if cell["cell_type"] == "code"]
    for count, cell in enumerate([cells[1], cells[-1], cells[0], *cells[2:-1]], 1):
        cell["execution_count"] = count
    return notebook


def in_the_calls(notebook, student_id):
    for cell in notebook.cells:
        cell["source"] = cell["source"].replace("=student_id", f'="{student_id}"')
    return notebook


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    (course.root / "course_seed.txt").write_text(str(10**29))
    course.main("assign", "hw", FIRST, SECOND, QUESTION)
    hw = Master.read(notebook_path(course.root / "release", "hw"), "hw")
    handed_in = {
        "later": solved(hw, "latre", "later").add(line("later"), before=FIRST),
        "inside": solved(hw, "isnide", "inside").extend(FIRST, line("inside")),
        "rerun": run_last(solved(hw, "x1", "x2").add(line("x2"))),
        "cleared": solved(hw, "zzz", "cleared").add(code(line("cleared"))),
        "calls": in_the_calls(solved(hw, "", "calls"), "calls"),
        "added1": solved(hw, "added", "added1").add('student_id += "1"', before=FIRST),
        "halfway": solved(hw, "hlafway", "hlafway", "halfway").add(
            line("halfway"), after=f"{FIRST}_check"
        ),
        "deleted": solved(hw, "dleeted", "deleted"),
        "curious": solved(hw, "curious", "curious").add(line("later")),
        "borrower": solved(hw, "later", "later", "borrower").add(
            line("borrower"), after=f"{FIRST}_check"
        ),
    }
    for student, notebook in handed_in.items():
        course.hand_in(student, notebook, "hw")
    course.summary = course.main("grade", "hw", "--jobs", 1)
    return course


def notes(course, student):
    saved = notebook_path(course.root / "autograded" / student, "hw")
    return json.loads(saved.read_bytes())["metadata"][KEY]


def test_each_is_graded_by_the_id_that_their_checks_used(graded):
    scores = graded.scores("hw")
    assert scores == dict.fromkeys(scores, FULL) and len(scores) == 10
    assert notes(graded, "halfway")["other_ids"] == {FIRST: "hlafway"}
    assert notes(graded, "rerun")["student_id"] == "x2"


def test_only_two_ids_in_use_or_one_from_the_records_are_flagged(graded):
    flagged = {who for who in graded.scores("hw") if notes(graded, who)["attention"]}
    assert flagged == {"halfway", "deleted", "borrower"}


def test_a_corrected_slip_is_no_lead_and_a_classmates_id_is(graded):
    leads = graded.summary.partition("Leads")[2]
    assert "One id for several students (borrower, later)" in leads
    assert "Not the student's own id (borrower)" in leads
    for honest in ("inside", "cleared", "calls", "added1", "halfway", "deleted", "curious"):
        assert honest not in leads


def displayed(text):
    """An output as an editor saves it that keeps no metadata."""
    return [{"output_type": "display_data", "data": {"text/plain": text.splitlines(True)}, "metadata": {}}]


def test_an_id_that_was_changed_after_the_work_is_flagged_by_the_saved_outputs(new_course):
    course = new_course()
    (course.root / "course_seed.txt").write_text(str(10**29))
    course.main("assign", "hw", FIRST, SECOND, QUESTION)
    hw = Master.read(notebook_path(course.root / "release", "hw"), "hw")
    for student, solved_for in (("steady", "steady"), ("changed", "x9")):
        notebook = solved(hw, student, solved_for)
        notebook[f"{FIRST}_check"]["outputs"] = displayed(f"✓ {FIRST}: Right\nWell done.")
        shown = statement(draws_for(hw, solved_for)[QUESTION])["text/plain"]
        notebook[f"{QUESTION}_statement"]["outputs"] = displayed(shown)
        course.hand_in(student, notebook, "hw")
    course.main("grade", "hw", "--jobs", 1)
    assert notes(course, "steady")["attention"] == []
    other_draw, passed = notes(course, "changed")["attention"]
    assert other_draw.startswith(f"{QUESTION} was saved showing another draw")
    assert passed.startswith(f"{FIRST}_check fails here, but was saved as passed")
