"""A Moodle worksheet's statuses, what lateness costs, and its feedback comments."""

import csv
import html
import os
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from bs4 import BeautifulSoup

from helpers.classroom.lms.moodle_status import read_clock, read_status, submission_time
from helpers.course import read_cells
from tests.classroom.courses import Notebook
from tests.classroom.gradebooks import LESSON, marked_course, parse  # noqa: F401
from tests.classroom.test_class_list import names, read
from tests.classroom.test_export_systems import in_moodle
from tests.classroom.test_intake import zipped

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ann Lee,Submitted for grading,,10.00,"Monday, 2 March 2026, 9:00 AM",-,
Participant 12,Bo Ray,Submitted for grading - 3 days 2 hours late,,10.00,"Friday, 6 March 2026, 2:00 AM",-,
Participant 13,Cy Fox,Draft (not submitted),,10.00,"Monday, 2 March 2026, 9:00 AM",-,
Participant 14,Di Oak,No submission - Assignment is overdue by: 9 days 1 hour,,10.00,-,-,
"""
GERMAN = """\
ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Kommentar
Teilnehmer/in11,Ann Lee,Zur Bewertung abgegeben - Bewertet,,"10,00","Montag, 2. März 2026, 09:00",-,Gut
Teilnehmer/in12,Bo Ray,Zur Bewertung abgegeben - 3 Tage 2 Stunden später,,"10,00","Freitag, 6. März 2026, 02:00",-,
Teilnehmer/in13,Cy Fox,Entwurf (nicht abgegeben),,"10,00","Montag, 2. März 2026, 09:00",-,
"""
PACIFIC = ZoneInfo("America/Los_Angeles")
DUE = datetime(2026, 3, 3, 7, 59)  # 23:59 on 2 March there.
LATE = "Submitted for grading - 3 days 2 hours late"


@pytest.fixture
def moodle(course):
    in_moodle(course, {"Ann Lee_11": 8, "Bo Ray_12": 7, "Cy Fox_13": 6})
    return course


def punish_lateness(course):
    course.gradebook.update_or_create_assignment(LESSON, duedate=DUE)
    Path("nbgrader_config.py").write_text("get_config().LateSubmissionPlugin.penalty_method = 'zero'\n")


def test_late_work_and_drafts_are_reported_and_cost_nothing(moodle):
    assert moodle.column("Grade", into=WORKSHEET) == ["8", "7", "6", ""]
    said = " ".join(moodle.said.split())
    assert "late, with no penalty here (1): Bo Ray (12): late by 3 days 2 hours, says Moodle" in said
    assert "never submitted. It is graded all the same (1): Cy Fox (13)" in said
    found = read(moodle, WORKSHEET)
    assert (found.late, found.missing) == ({"Bo_Ray": "late by 3 days 2 hours, says Moodle"}, ["Di Oak"])
    assert [*found.attention] == ["Cy_Fox"] and "draft" in found.attention["Cy_Fox"][0]
    assert moodle.column("score") == ["8", "7", "6"]
    assert "says Moodle" in moodle.column("note")[1]


def test_export_stops_until_the_worksheets_times_are_behind_the_penalties(moodle):
    punish_lateness(moodle)
    assert f"Bo_Ray. Run `scaling-course grade {LESSON} --roster lms.csv`" in moodle.refusal(into=WORKSHEET)
    read(moodle, WORKSHEET)
    assert moodle.column("Grade", into=WORKSHEET) == ["8", "0", "6", ""]
    moodle.gradebook.update_or_create_assignment(LESSON, duedate=DUE + timedelta(days=7))
    assert moodle.column("score") == ["8", "7", "6"]
    assert "does not fit the due date here" in read(moodle).attention["Bo_Ray"][0]


def test_a_time_that_the_instructor_wrote_beats_the_worksheets(moodle):
    punish_lateness(moodle)
    Path("submitted/Bo_Ray", LESSON, "timestamp.txt").write_text("2026-03-01 10:00 UTC")
    read(moodle, WORKSHEET)
    assert moodle.column("Grade", into=WORKSHEET) == ["8", "7", "6", ""]


def test_a_german_worksheet_is_read_also_when_sorted(moodle):
    punish_lateness(moodle)
    headings, *rows = GERMAN.splitlines(keepends=True)
    found = read(moodle, "".join([*rows, headings]))
    assert 'Moodle says "3 Tage 2 Stunden später"' in found.late["Bo_Ray"]
    assert "draft" in found.attention["Cy_Fox"][0] and "Ann_Lee" not in found.attention
    assert "Moodle's due date is taken for yours" in found.attention["Bo_Ray"][0]
    assert moodle.column("Bewertung", "--column", "Bewertung", into=GERMAN) == ["8", "0", "6"]
    assert "Feedback comments" not in moodle.said


@pytest.mark.parametrize(
    ("worksheet", "who"),
    [
        (WORKSHEET.replace(LATE, "Handed over"), "Bo_Ray"),
        (WORKSHEET.replace(LATE, ""), "Bo_Ray"),
        (WORKSHEET.replace(" - 3 days", "; 3 days"), "Bo_Ray"),
        (WORKSHEET.replace("3 days 2 hours late", "3 päivää myöhässä"), "Bo_Ray"),
        (WORKSHEET.replace("Status", "Notes"), "The class list"),
        (GERMAN.replace("Zur Bewertung abgegeben", "Lähetetty").replace("Entwurf", "Luonnos"), "The class list"),
    ],
)
def test_a_status_that_cannot_be_read_is_never_on_time_in_silence(moodle, worksheet, who):
    assert "cannot be read" in read(moodle, worksheet).attention[who][0]
    moodle.export("--column", "Grade" if "Identifier" in worksheet else "Bewertung", into=worksheet)
    assert "cannot be read" in " ".join(moodle.said.split())


def test_a_worksheet_and_a_download_of_different_ages_are_flagged(moodle):
    worksheet = WORKSHEET.replace(LATE, "No submission").replace("Oak,No submission", "Oak,Submitted for grading")
    attention = read(moodle, worksheet).attention
    assert "worksheet lacks" in attention["Bo_Ray"][0] and "download lacks" in attention["Di Oak"][0]
    os.utime(f"intake/{LESSON}.roster.csv", (1e9, 1e9))
    Path("submitted/Ann_Lee", LESSON, "again.ipynb").write_text("newer")
    assert "Give --roster a fresh one" in read(moodle).attention["Ann_Lee"][0]
    assert "Ann_Lee" not in read(moodle, worksheet).attention


@pytest.mark.parametrize(
    ("status", "clock", "zone", "late_by", "agrees"),
    [
        (LATE, "Friday, 6 March 2026, 2:00 AM", PACIFIC, timedelta(days=3, hours=2, minutes=1), True),
        (LATE, "Friday, March 6, 2026, 2:00 AM", None, timedelta(days=3, hours=2), True),
        (f"{LATE} - Graded", "06/03/2026 02:00", PACIFIC, timedelta(days=3, hours=2), True),
        ("Submitted - 30 secs late", "2 March 2026, 11:59 PM", PACIFIC, timedelta(seconds=30), True),
        ("Draft (not submitted) - 1 hour 1 min late", "3 March 2026, 01:00", None, timedelta(minutes=61), True),
        ("Submitted for grading", "2 March 2026, 11:59 PM", PACIFIC, timedelta(), True),
        # On time on a clock that is ahead of UTC.
        ("Submitted for grading", "3 March 2026, 4:00 PM", None, timedelta(), True),
        # The due date here allows an hour more than Moodle's.
        ("Submitted - 31 mins late", "2 March 2026, 11:30 PM", PACIFIC, timedelta(minutes=-29), False),
        # Moodle's clock may be in another zone.
        ("Submitted for grading", "3 March 2026, 2:00 AM", PACIFIC, timedelta(), False),
        # Moodle has no due date, and this is late in every zone.
        ("Submitted for grading", "5 March 2026, 11:59 PM", PACIFIC, timedelta(days=3), False),
        ("Submitted - Extension granted until: 9 March 2026, 9:00", "5 March 2026, 9:00", PACIFIC, timedelta(), True),
    ],
)
def test_the_time_follows_moodles_word_and_its_clock(status, clock, zone, late_by, agrees):
    assert submission_time(read_status(status), read_clock(clock), [DUE], zone) == (DUE + late_by, agrees)


def test_from_download_to_penalty_and_feedback_comments(new_course):
    course = new_course()
    course.main("assign", "hw", "my_flip", "explain_distances")
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    files = {}
    for name, number in (("Ann Lee", 11), ("Bo Ray", 12), ("Cy Fox", 13)):
        course.main("key", "hw", name, "--to", f"{number}.ipynb")
        notebook = Notebook(read_cells(course.root / f"{number}.ipynb")).write("explain_distances", name)
        if number == 13:
            notebook.write("my_flip", "def my_flip(*given): return missing_name")
        files[f"{name}_{number}_assignsubmission_file/hw.ipynb"] = bytes(notebook)
    (course.root / "download.zip").write_bytes(zipped(files))
    with course.gradebook() as gradebook:
        maximum = gradebook.find_assignment("hw").max_score
    worksheet = WORKSHEET.replace("10.00", f"{maximum:g}").replace(",-,\n", ",-,<p>See me.</p>\n", 1)
    (course.root / "worksheet.csv").write_text(worksheet)

    def export(into="worksheet.csv", to="upload.csv"):
        course.main("export", "--into", into, "--to", to)
        with (course.root / to).open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return [row["Grade"] for row in rows], [row["Feedback comments"] for row in rows]

    said = course.main("grade", "hw", "--from", "download.zip", "--roster", "worksheet.csv", "--jobs", 1)
    assert "draft" in said and "late by 3 days 2 hours, says Moodle" in course.report("hw")
    assert export()[0] == ["3", "3", "0", ""]

    course.main("due", "hw", "2026-03-02 23:59 America/Los_Angeles")
    assert "late penalty of 3" in course.feedback("Bo_Ray", "hw")
    comment = "Is a<b & <script>é</script>?\nNo."
    with course.gradebook() as gradebook:
        gradebook.find_grade("explain_distances", "hw", "hw", "Ann_Lee").manual_score = 1.5
        gradebook.find_comment("explain_distances", "hw", "hw", "Ann_Lee").manual_comment = comment
        gradebook.db.commit()
    grades, (ann, bo, cy, di) = export()
    assert grades == ["4.5", "0", "0", ""] and di == ""
    lines = BeautifulSoup(ann.replace("<br>\n", "\n").replace("<br>", " "), "html.parser").get_text().splitlines()
    assert lines[:3] == ["See me.", "Scores by item:", "my_flip: 3 of 3, right."]
    assert lines[3].startswith("explain_distances: 1.5 of") and lines[3].endswith(comment.replace("\n", " "))
    assert "explain_distances: not marked yet" in bo and "after a late penalty of 3" in bo
    assert "my_flip: 0 of 3, crashed." in cy and "missing_name" in cy

    assert export("upload.csv", "again.csv")[1] == [ann, bo, cy, di]
    without_tags = html.unescape(ann.replace("<br>", "").replace("<p>", "").replace("</p>", ""))
    (course.root / "later.csv").write_text(worksheet.replace("<p>See me.</p>", f'"{without_tags} Mine too."'))
    again = export("later.csv", "again.csv")[1][0]
    assert again.count("my_flip") == 1 and again.startswith("See me.") and again.endswith("</p> Mine too.")

    course.main("extend", "hw", "Bo_Ray", "2026-03-06 12:00 America/Los_Angeles")
    assert export()[0] == ["4.5", "3", "0", ""]


def test_under_blind_marking_a_status_is_read_and_is_nobodys_name(course):
    course.hand_in(f"Teilnehmer_{number}_assignsubmission_file_a.ipynb" for number in (11, 12, 13))
    blind = GERMAN
    for name in ("Vollständiger Name", "Ann Lee", "Bo Ray", "Cy Fox"):
        blind = blind.replace(f"{name},", "")
    assert [*read(course, blind).late] == ["Teilnehmer_12"]
    assert names(course) == ["Teilnehmer"] * 3
    read(course, GERMAN)
    assert names(course) == ["Ann Lee", "Bo Ray", "Cy Fox"]


def test_work_that_is_early_is_not_late():
    status = read_status("Submitted for grading - 5 hours 3 mins early")
    assert not status.lateness and not status.late_by
