"""What a roster adds: real names, and who is excused."""

from pathlib import Path

import pytest

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.class_list import apply_class_list, class_list, keep_class_list
from helpers.classroom.lms.intake import collect
from helpers.classroom.lms.names import full_name
from helpers.classroom.lms.scores import ClassResults
from tests.classroom.gradebooks import LESSON, marked_course  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

COLUMN = f"{LESSON} (77)"
CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (76),{COLUMN}
    Points Possible,,,,,5.00,10.00
"Lee, Ann",11,s1,ann,A,EX,
"van Ray, Bo Émile",12,s2,bo,A,,N/A
"Fox, Cy",13,s3,cy,B,,N/A
"Oak, Di",14,s4,di,A,,EX
"Poe, Ed",15,s5,ed,A,EX,
"Student, Test",99,,0a1b2c3d4e5f,A,,
"""
FROM_CANVAS = ["leeann_11_501_a.ipynb", "vanrayboémile_12_502_a.ipynb"]


def read(course, roster=None, lesson=LESSON):
    """What `grade` makes of a roster, or of the one that it kept."""
    folders = AssignmentFolders(lesson, course.coursedir)
    if roster:
        Path("roster.csv").write_bytes(roster.encode())
        keep_class_list(Path("roster.csv"), folders)
    course.gradebook.db.expire_all()
    apply_class_list(course.gradebook, folders, is_fresh=bool(roster))
    return class_list(ClassResults(course.gradebook, folders))


def names(course):
    course.gradebook.db.expire_all()
    return sorted(map(full_name, course.gradebook.students))


@pytest.mark.parametrize("given", ["before", "after", "for another lesson"])
def test_a_canvas_student_gets_the_rosters_name(course, given):
    if given != "after":
        read(course, CANVAS, LESSON if given == "before" else "02_shape")
    course.hand_in(FROM_CANVAS)
    read(course, CANVAS if given == "after" else None)
    assert names(course) == ["Ann Lee", "Bo Émile van Ray"]
    assert course.gradebook.find_student("vanrayboemile_12").last_name == "van Ray"
    course.hand_in(FROM_CANVAS, "02_shape")
    assert names(course) == ["Ann Lee", "Bo Émile van Ray"]


def test_a_later_roster_corrects_a_name_but_never_a_typed_one(course):
    course.hand_in(FROM_CANVAS)
    course.gradebook.update_or_create_student("leeann_11", last_name="Annie")
    read(course, CANVAS)
    read(course, CANVAS.replace("van Ray", "Ray"))
    assert names(course) == ["Annie", "Bo Émile Ray"]
    course.gradebook.update_or_create_student("vanrayboemile_12", first_name="B.")
    read(course, CANVAS)
    assert names(course) == ["Annie", "B. Ray"]


@pytest.mark.parametrize(
    "roster",
    [
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section\nLee,Ann,11,s1,ann,A\n",
        "Username,Last Name,First Name,End-of-Line Indicator\n#ann,Lee,Ann,#\n",
        "Identifier,Full name,Email address,Grade\nParticipant 1,Ann Lee,ann@example.org,\n",
    ],
)
def test_a_student_from_the_exchange_is_named_by_any_roster(course, roster):
    student = "ann@example.org" if "Identifier" in roster else "ann"
    Path("submitted", student, LESSON).mkdir(parents=True)
    read(course, roster)
    assert names(course) == ["Ann Lee"]


def test_blackboards_receipt_gives_the_name(course):
    Path("download").mkdir()
    for user, receipt in {"jdoe": "Name: Jane Doé (jdoe)\r\nAssignment: Lab\r\n", "bray": ""}.items():
        Path(f"download/Lab_{user}_attempt_2026-03-02-10-00-00.txt").write_bytes(receipt.encode())
    collect(Path("download"), AssignmentFolders(LESSON, course.coursedir))
    assert {each.id: full_name(each) for each in course.gradebook.students} == {"jdoe": "Jane Doé", "bray": "bray"}


@pytest.mark.parametrize(("excused", "unassigned"), [("EX", "N/A"), (" ex", "n/a"), ("Excused", "N/a ")])
def test_canvas_excused_and_not_assigned_are_not_missing_and_not_filled(course, excused, unassigned):
    roster = CANVAS.replace("EX", excused).replace("N/A", unassigned)
    course.hand_in(FROM_CANVAS)
    course.grade("leeann_11", 8)
    course.grade("vanrayboemile_12", 6)
    course.gradebook.add_student("di")
    found = read(course, roster)
    assert found.missing == ["Poe, Ed (15)"]
    assert found.exempt == {"vanrayboemile_12": "not assigned", "Fox, Cy (13)": "not assigned", "di": "excused"}
    assert [*found.attention] == ["vanrayboemile_12"]
    assert "Canvas will drop that grade" in found.attention["vanrayboemile_12"][0]

    assert course.column(COLUMN, into=roster)[1:5] == ["8", unassigned, unassigned, excused]
    said = " ".join(course.said.split())
    assert "Canvas will drop the grade until you assign it to them (1): van Ray, Bo Émile (12): earned 6" in said
    assert "excused, so left as it was (1): Oak, Di (14)" in said and "nothing handed in" not in said


def test_an_excuse_in_a_column_that_only_may_be_the_lessons_is_flagged(course):
    course.hand_in(FROM_CANVAS)
    found = read(course, CANVAS.replace(COLUMN, "Homework B (77)"))
    assert not found.exempt
    assert 'Excused in "Homework B (77)"' in found.attention["Oak, Di (14)"][0]


def test_brightspaces_exempt_stays(course):
    heading = f"{LESSON} Points Grade"
    roster = f"Username,{heading},End-of-Line Indicator\n#ann,,#\n#bo,Exempt,#\n#cy,exempt,#\n"
    course.grade("ann", 8)
    course.grade("bo", 6)
    found = read(course, roster)
    assert (found.missing, found.exempt) == ([], {"bo": "excused", "cy": "excused"})
    assert course.column(heading, into=roster) == ["8", "Exempt", "exempt"]
