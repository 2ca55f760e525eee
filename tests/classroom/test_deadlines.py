"""`due` and `extend`: how a time is read, whom an extension is for, and what late work loses."""

import csv
import sys
from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

import pytest

from helpers.classroom.deadlines.times import read_time
from helpers.cli import main
from helpers.course import CourseError
from tests.classroom.courses import Notebook, code
from tests.classroom.gradebooks import LESSON, marked_course  # noqa: F401
from tests.classroom.test_handing_back import report
from tests.classroom.test_reports import rows

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

ZERO = "get_config().LateSubmissionPlugin.penalty_method = 'zero'\n"
DUE = "2026-03-02 23:59 -0800"
PLUGIN = """
from nbgrader.plugins import BasePlugin

class Mine(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return {}
"""


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-02 23:59:00 -0800",
        "2026-03-02T23:59-08:00",
        "2026-03-02 23:59 UTC-8",
        "2026-03-02 23:59 \N{MINUS SIGN}08:00",
        "2026-03-02  11:59pm america/los_angeles",
        "Monday, March 2, 2026 at 11:59 p.m. (US/Pacific)",
        "3 March 2026 08:59 CET",
        "2026-03-03 02:59 EST",
        "2026-03-03 13:29 +0530",
        "2026-03-03 08:59 GMT+1",
        "2026-03-02 19:59 AoE",
        "03/03/2026 07:59 utc",
    ],
)
def test_every_spelling_gives_the_same_moment(text):
    assert read_time(text).utc == datetime(2026, 3, 3, 7, 59)


def test_a_zone_has_the_offset_of_that_day():
    summer = read_time("2026-07-02 23:59 America/Los_Angeles")
    assert str(summer) == "Thursday 2 July 2026, 23:59:00 America/Los_Angeles (UTC-07:00)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-03-02 23:59", "no time zone"),
        ("2026-03-02 -0800", "no time of day"),
        ("2 March 23:59 UTC", "the year"),
        ("26-03-02 23:59 UTC", "the year"),
        ("03/02/2026 23:59 UTC", "2 March or 3 February"),
        ("Friday 2026-03-02 23:59 UTC", "is a Monday"),
        ("2026-03-02 23:59 CST", "UTC-06:00 or .*UTC\\+08:00"),
        ("2026-07-02 23:59 EST", "UTC-05:00 or UTC-04:00"),
        ("2026-03-02 23:59 XYZ", "no zone that"),
        ("2026-03-02 23:59 Europe/Berln", "Europe/Berlin"),
        ("2026-03-08 02:30 America/New_York", "does not exist"),
        ("2026-10-25 02:30 Europe/Berlin", "comes twice"),
        ("2026-03-02 23:59 08:00", "more than one time"),
        ("2026-03-02 23:59 +0100 Asia/Tokyo", "more than one zone"),
        ("2026-03-02 23:59 +2500", "14 hours"),
        ("2026-02-30 23:59 UTC", "cannot be read"),
    ],
)
def test_a_time_that_is_not_one_moment_is_refused(text, cause):
    with pytest.raises(CourseError, match=cause):
        read_time(text)


@pytest.fixture
def late(course):
    """Three students with 6 points, a day late. Their files are gone, so nothing is graded again."""
    Path("nbgrader_config.py").write_text(ZERO)
    people = {"doe_1": ("Jane", "Doe"), "lee_2": ("Zoé", "Lee"), "lee_3": ("Zoe", "Lee")}
    for student, (first, last) in people.items():
        course.grade(student, 6, first_name=first, last_name=last, email=f"{student[::-1]}@example.org")
        course.gradebook.update_or_create_submission(LESSON, student, timestamp=datetime(2026, 3, 4, 8))

    def say(command, *words, status=0):
        assert main([command, LESSON, *words]) == status
        course.gradebook.db.expire_all()
        return "".join(course.capsys.readouterr())

    course.say = say
    say("due", DUE)
    return course


@pytest.mark.parametrize("words", [[DUE], DUE.split(), ["2026-03-02", "23:59", "-08:00"]])
def test_the_time_may_be_several_words_and_is_said_back(late, words):
    said = late.say("due", *words)
    assert "Monday 2 March 2026, 23:59:00 UTC-08:00, which is 2026-03-03 07:59:00 UTC" in said
    assert late.gradebook.find_assignment(LESSON).duedate == datetime(2026, 3, 3, 7, 59)


@pytest.mark.parametrize("typed", ["doe_1", "DOE_1", "Jane Doe", "doe, jane", "1_eod@example.org"])
def test_a_student_goes_by_id_name_or_email(late, typed):
    assert "Jane Doe (doe_1)" in late.say("extend", typed, "2026-03-05 00:00 UTC")
    assert late.column("score") == ["6", "0", "0"]


def test_an_extension_stays_where_it_is_when_the_due_date_moves(late):
    late.say("extend", "doe_1", "2026-03-04 08:00 UTC")
    late.gradebook.grant_extension(LESSON, "lee_2", days=2)
    assert "extension for Jane Doe (doe_1) stays" in late.say("due", "2026-02-01 00:00 UTC")
    assert late.column("score") == ["6", "6", "0"]
    assert late.gradebook.find_submission(LESSON, "doe_1").total_seconds_late == 0
    late.gradebook.update_or_create_assignment(LESSON, duedate=datetime(2026, 1, 1))  # As formgrader does.
    assert late.column("score") == ["6", "6", "0"]
    late.say("extend", "doe_1", "2026-03-01 00:00 UTC")
    assert "changes nothing" in late.say("due", "2026-04-01 00:00 UTC")
    assert late.column("score") == ["6", "6", "6"]


def test_either_can_be_shown_and_removed(late):
    late.say("extend", "Jane Doe", "2026-03-05 00:00 Europe/Berlin")
    late.gradebook.grant_extension(LESSON, "lee_2", days=2)
    shown = late.say("due")
    assert shown == late.say("extend") and "Late work scores 0" in shown
    assert "(doe_1): until Thursday 5 March 2026, 00:00:00 Europe/Berlin" in shown
    assert "(lee_2): until Wednesday 4 March 2026, 23:59:00 UTC-08:00" in shown
    for student in ("doe_1", "lee_2"):
        late.say("extend", student, "--remove")
    assert late.column("score") == ["0", "0", "0"]
    late.grade("doe_1", 6, penalty=6)
    late.say("due", "--remove")
    assert late.column("score") == ["6", "6", "6"] and "No due date" in late.say("due")
    assert "Set one first" in late.say("extend", "doe_1", DUE, status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["extend", "Zoe Lee", "2027-01-01 00:00 UTC"], "Zoé Lee (lee_2); Zoe Lee (lee_3). Give the id"),
        (["extend", "doe_1", "2026-03-03 07:00 UTC"], "is not after the due date"),
        (["extend", "Jane", "Doe", "2027-01-01 00:00 UTC"], "in quotes"),
        (["extend", "doe_1"], "their own due date"),
        (["extend", "doe_1", "--remove"], "has no extension"),
        (["due", "2027-01-01 00:00"], "no time zone"),
        (["due", DUE, "--remove"], "not both"),
    ],
)
def test_a_refusal_changes_nothing(late, words, message):
    before = late.say("due")
    assert message in late.say(*words, status=2)
    assert late.say("due") == before


def test_a_slip_in_a_name_is_pointed_out_until_it_is_removed(late):
    assert "Did you mean Jane Doe (doe_1)?" in late.say("extend", "Jane Deo", "2027-01-01 00:00 UTC")
    assert "no known student" in late.say("due") and late.column("score") == ["0", "0", "0"]
    late.say("extend", "jane deo", "--remove")
    assert "Deo" not in late.say("due")


def test_a_namesake_who_comes_later_is_pointed_out(late):
    late.say("extend", "Jane Doe", "2027-01-01 00:00 UTC")
    late.gradebook.add_student("doe_9", first_name="Jane", last_name="Doe")
    assert "Jane Doe (doe_1); Jane Doe (doe_9). It counts for doe_1." in late.say("due")


def test_a_damaged_file_stops_the_export(late):
    Path(f"deadlines/{LESSON}.json").write_text('{"due": ')
    assert f"{LESSON}.json is damaged" in late.refusal()


def with_plugin(root, source):
    """The setting for a plugin with this source. Each has a new name, as Python keeps a module."""
    module = f"late_{uuid4().hex}"
    Path(root, f"{module}.py").write_text(source)
    return f"get_config().AssignLatePenalties.plugin_class = '{module}.Mine'"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import nothing_of_the_kind", "No module named 'nothing_of_the_kind'"),
        ("def (", "SyntaxError"),
        ("class Other: pass", "cannot be loaded"),
        ("class Mine: pass", "no subclass of nbgrader.plugins.BasePlugin"),
        (PLUGIN.format("score / 0"), ".py, line 6)"),
        (PLUGIN.format("'half'"), "failed for doe_1. ValueError: it returned 'half'"),
        (PLUGIN.format("float('nan')"), "it returned nan"),
    ],
)
def test_a_broken_plugin_is_named(late, source, message):
    Path("nbgrader_config.py").write_text(with_plugin(".", source))
    assert message in late.refusal() and "The late plugin late_" in late.said


@pytest.fixture
def graded(new_course):
    """A course with an assignment `hw` of 4 points."""
    course = new_course()
    cells = [code("x = 1", "x", solution=True), code("assert x", "x_check", grade=True, locked=True, points=4)]
    course.add_assignment("hw", {"hw.ipynb": Notebook(cells)})

    def hand_in(student, time, work=None):
        work = work or Notebook.blank("hw", course.root).write("x", f"x = 1  # {time}")
        course.hand_in(student, {"hw.ipynb": work, "timestamp.txt": time.encode()}, "hw")

    def exported():
        course.main("export", "--to", "grades.csv")
        with (course.root / "grades.csv").open(encoding="utf-8-sig") as table:
            return {row["student_id"]: row["score"] for row in csv.DictReader(table)}

    course.hand_in_at, course.exported = hand_in, exported
    return course


def test_from_a_misread_offset_to_an_extension_that_outlasts_a_lost_score(graded):
    graded.configure(ZERO)
    with graded.gradebook() as gradebook:  # What `nbgrader db assignment add --duedate` calls.
        gradebook.update_or_create_assignment("hw", duedate="2026-03-02 23:59:00 -0800")
    graded.main("extend", "hw", "Jane Doe", "2026-03-05 12:00 -0800")
    graded.hand_in_at("early", "2026-03-02 20:00:00 -0800")
    graded.hand_in_at("DoeJane", "2026-03-04 20:00:00 -0800")
    said = graded.main("grade", "hw", "--jobs", 1)
    page = report(graded, "hw")
    assert "Due Tuesday 3 March 2026, 00:12:20 UTC. It was not set with" in page.find(id="due").get_text()
    assert "early: Has a late penalty, by a due date that may be hours off" in said
    assert rows(page, "penalties") == [["early", "4", "4", "0"]]
    assert "Formgrader lists scores before" in said and "Formgrader lists" in page.find(id="due").get_text()

    graded.hand_in_at("DoeJane", "2026-03-05 10:00:00 -0800", b"%PDF")
    assert "early: late penalty 4 -> 0" in graded.main("due", "hw", "2026-03-02 23:59 America/Los_Angeles")
    assert "4 of 4 points" in graded.feedback("early", "hw")
    due = report(graded, "hw").find(id="due").get_text()
    assert "23:59:00 America/Los_Angeles (UTC-08:00). Late work scores 0." in due

    graded.hand_in_at("DoeJane", "2026-03-05 11:00:00 -0800")
    graded.main("grade", "hw", "--jobs", 1)
    assert graded.exported() == {"early": "4", "DoeJane": "4"}

    # An extension that is removed while its student has no score does not come back with one.
    graded.hand_in_at("DoeJane", "2026-03-05 10:00:00 -0800", b"%PDF")
    graded.main("grade", "hw", "--jobs", 1)
    graded.hand_in_at("DoeJane", "2026-03-05 11:00:00 -0800")
    graded.main("extend", "hw", "DoeJane", "--remove")
    assert graded.exported() == {"early": "4", "DoeJane": "0"}


def test_a_plugin_in_the_course_folder_loads_wherever_work_is_graded(graded, monkeypatch):
    graded.configure(with_plugin(graded.root, PLUGIN.format("total_seconds_late / 86400")))
    with graded.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw", duedate=datetime(2026, 3, 1))

    def penalties():
        with graded.gradebook() as gradebook:
            return {
                row.student_id: row.notebooks[0].late_submission_penalty
                for row in gradebook.assignment_submissions("hw")
            }

    for days, student in enumerate(["button", "ann", "bo"], 1):
        graded.hand_in_at(student, f"{datetime(2026, 3, 1) + timedelta(days)} UTC")
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder != str(graded.root)])
    assert graded.button("autograde", "hw", "button")["success"] and penalties() == {"button": 1}
    assert "The plugin late_" in graded.grade("--jobs", 2, lesson="hw")
    assert penalties() == {"button": 1, "ann": 2, "bo": 3}
