"""A Gradescope export: whose work is which, with and without a roster."""

from datetime import datetime
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.identities import own_ids
from helpers.classroom.lms.intake import collect
from helpers.classroom.lms.names import full_name
from helpers.classroom.submissions.timestamp import read_timestamp
from helpers.course import CourseError, read_cells
from tests.classroom.courses import Notebook
from tests.classroom.gradebooks import LESSON, marked_course  # noqa: F401
from tests.classroom.test_class_list import names, read
from tests.classroom.test_intake import zipped

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

METADATA = """\
---
submission_901:
  :submitters:
  - :name: Ann Lée
    :sid: 007
    :email: ann@example.org
  :created_at: 2026-03-02 23:30:00.861687000 -08:00
  :results:
    output: |+
      ...

  :history:
  - :id: 800
    :created_at: 2026-03-01 10:00:00.000000000 Z
    :submitters:
    - :name: Former Partner
...
submission_902:
  :submitters:
  - :name: Bo Ray
    :sid:
    :email: Bo@example.org
  - :name: Cy Fox
    :sid: 's3'
    :email: cy@example.org
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2026-03-02 09:00:00.000000000 Z
    time: *1
"""
CANVAS = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,{LESSON} (77)
"Lée, Ann",11,7,alee,A,
"Ray, Bo",12,s2,bo,A,
"Fox, Cy",13,,cfox,B,
"Oak, Di",14,s4,di,A,
"""
GRADES = """\
First Name,Last Name,SID,Email,Status,Submission ID,Lateness (H:M:S)
Ann,Lée,007,ann@example.org,Graded,901,07:31:00
Bo,Ray,,bo@example.org,Graded,902,00:00:00
Cy,Fox,s3,cy@example.org,Graded,902,00:00:00
Di,Oak,s4,di@example.org,Graded,903,00:00:00
Ed,Poe,s5,ed@example.org,Missing,,
"""
STUDENTS = ["007", "Bo@example.org", "s3"]


def export(metadata=METADATA, works=None, wrapper="assignment_1_export/"):
    works = works or {901: "Ann's", 902: "the group's"}
    files = {f"submission_{number}/work.ipynb": work for number, work in works.items()}
    files |= {"submission_metadata.yml": metadata} if metadata is not None else {}
    return {wrapper + name: content for name, content in files.items()}


def take(course, files):
    Path("export.zip").write_bytes(zipped(files))
    return collect(Path("export.zip"), AssignmentFolders(LESSON, course.coursedir))


def ids(course):
    course.gradebook.db.expire_all()
    return own_ids(course.gradebook, AssignmentFolders(LESSON, course.coursedir))


@pytest.mark.parametrize("wrapper", ["", "assignment_1_export/", "downloads/assignment_1_export/"])
def test_students_names_and_times_come_from_the_metadata(course, wrapper):
    course.gradebook.update_or_create_assignment(LESSON, duedate=datetime(2026, 3, 3))
    for metadata in (METADATA, METADATA.replace("\n", "\r\n").encode("utf-8-sig").replace(b"---\r\n", b"")):
        result = take(course, export(metadata, wrapper=wrapper))
        assert (result.students, result.notices) == (STUDENTS, [])
    assert names(course) == ["Ann Lée", "Bo Ray", "Cy Fox"]
    folders = [Path("submitted", student, LESSON) for student in STUDENTS]
    assert [(each / "work.ipynb").read_text() for each in folders] == ["Ann's", "the group's", "the group's"]
    times = [read_timestamp(each / "timestamp.txt") for each in folders]
    assert times == [datetime(2026, 3, 3, 7, 30, 0, 861687), *[datetime(2026, 3, 2, 9)] * 2]
    assert {"007", "7", "ann", "ann@example.org"} == {*ids(course)["007"]}
    assert {"bo", "cy", "s3"} <= {*ids(course)["s3"]}


def test_a_folder_without_a_submitter_and_a_submitter_without_a_folder_are_listed(course):
    result = take(course, export(works={901: "Ann's", 903: "Di's"}))
    assert result.students == ["007", "submission_903"]
    causes = {notice.student or notice.file: notice.cause for notice in result.notices}
    assert "Bo Ray and Cy Fox, but it has no files" in causes.pop("submission_902")
    assert "says whose work this is" in causes.pop("submission_903") and not causes
    assert "submission_903" not in ids(course)
    found = read(course, GRADES)
    assert found.missing == ["Bo Ray (bo@example.org)", "Cy Fox (s3)", "Ed Poe (s5)"]
    assert found.late == {"007": "late by 07:31:00, says Gradescope"}
    assert "di" in ids(course)["submission_903"] and "Di Oak" in names(course)


def test_folders_taken_in_without_the_metadata_keep_their_ids_and_gain_names(course):
    result = take(course, export(None))
    assert [notice.student for notice in result.notices] == ["submission_901", "submission_902"]
    assert take(course, export()).students == ["s3", "submission_901", "submission_902"]
    assert names(course) == ["Ann Lée", "Bo Ray", "Cy Fox"]
    assert "ann" in ids(course)["submission_901"]


def test_a_student_is_followed_by_email_and_a_return_to_earlier_work_is_listed(course):
    course.gradebook.add_student("alee", email="ANN@example.org", last_name="Typed")
    later = METADATA.replace("901", "950").replace("03-02 23", "03-04 23").replace("007", "008")
    assert take(course, export(later, {950: "newer", 902: "the group's"})).students == ["Bo@example.org", "alee", "s3"]
    (notice,) = take(course, export()).notices
    assert notice.student == "alee" and "Older than the work taken in before" in notice.cause
    assert full_name(course.gradebook.find_student("alee")) == "Typed"


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ("submission_901:\n  :submitters: [", "damaged at line"),
        ("- a list", "does not list"),
        ("\n", "does not list"),
        (b"\xff\x00", "damaged"),
    ],
)
def test_damaged_metadata_takes_nothing_in(course, metadata, message):
    with pytest.raises(CourseError, match=message):
        take(course, export(metadata))
    assert not Path("submitted").exists()


def test_a_time_that_cannot_be_read_is_listed(course):
    (notice,) = take(course, export(METADATA.replace("2026-03-02 23:30:00.861687000", "03/02/2026"))).notices
    assert notice.student == "007" and "check its lateness" in notice.cause


def test_a_plain_class_may_have_a_folder_called_submission_1(course):
    assert take(course, {"ann/submission_1/a.ipynb": "", "bo/a.ipynb": ""}).students == ["ann", "bo"]


def test_the_grades_go_into_canvas_by_number_email_or_name(course):
    course.hand_in(["rayb_12_1_a.ipynb"], "02_shape")
    take(course, export())
    for student, score in zip(STUDENTS, (8, 7, 6), strict=True):
        course.grade(student, score)
    assert course.column(f"{LESSON} (77)", into=CANVAS) == ["8", "7", "6", ""]
    assert "so check (1): Fox, Cy (13): s3" in course.said
    assert "where the autograder sets the scores" in course.refusal(into=GRADES)


def test_honest_students_and_groups_raise_no_lead_and_a_borrowed_id_does(new_course):
    course = new_course()
    course.main("assign", "hw", "my_flip")

    def solved(student_id):
        course.main("key", "hw", student_id, "--to", f"{student_id}.ipynb")
        notebook = Notebook(read_cells(course.root / f"{student_id}.ipynb"))
        return bytes(notebook.write("my_flip", f"def my_flip(*given): return {student_id!r}"))

    def leads(*options):
        course.main("grade", "hw", "--jobs", 1, *options)
        page = BeautifulSoup(course.report("hw"), "html.parser")
        return page.find(id="leads") and page.find(id="leads").get_text()

    works = {901: solved("ann"), 902: solved("cy"), 903: solved("di")}
    (course.root / "export.zip").write_bytes(zipped(export(works=works)))
    (course.root / "canvas.csv").write_bytes(CANVAS.encode())
    assert not leads("--from", "export.zip")
    assert not leads("--roster", "canvas.csv")
    assert "Feedback for Ann Lée" in BeautifulSoup(course.feedback("007", "hw"), "html.parser").get_text()
    course.hand_in("007", {"work.ipynb": solved("s4")}, "hw")
    assert "belongs to Oak, Di" in leads()
