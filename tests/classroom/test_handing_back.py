"""The zip of feedback, and who the reports name. File names are read here by each LMS's own rule."""

import json
import tarfile
from datetime import datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup

from tests.classroom.courses import LESSON, Course, Notebook, markdown
from tests.classroom.test_reports import rows

NAME = "link_7"
PDF = b"%PDF-1.7"


@pytest.fixture
def course(new_course):
    course = new_course()
    cells = [markdown("Why $a<b$?", "ask", locked=True), markdown("Model.", "why", grade=True, solution=True, points=4)]
    course.add_assignment(NAME, {f"{NAME}.ipynb": Notebook(cells)})
    return course


def take_in(course, files, *options):
    """A text stands for a notebook with that answer."""
    with ZipFile(course.root / "download.zip", "w") as download:
        for file, work in files.items():
            content = Notebook.blank(NAME, course.root).write("why", work) if isinstance(work, str) else work
            download.writestr(file, bytes(content))
    return course.main("grade", NAME, "--from", "download.zip", "--jobs", 1, *options)


def handed_back(course):
    said = " ".join(course.main("export", "--to", "feedback.zip").split())
    with ZipFile(course.root / "feedback.zip") as archive:
        return {file: archive.read(file).decode() for file in archive.namelist()}, said


def report(course, name=NAME):
    return BeautifulSoup(course.report(name), "html.parser")


def test_canvas(course):
    files = {
        "ann_LATE_11_500_a.ipynb": "Ann's $5.\n\nMore.",
        "ann_LATE_11_501_data.csv": b"1",
        "2024_12_502_a.ipynb": "Digits.",
    }
    take_in(course, files | {"bo_13_503_a.pdf": PDF, "cy_14_text.html": b"text", "anon_aB3x9_504_a.ipynb": "Who?"})
    course.hand_in("by_hand", PDF, NAME)
    course.main("grade", NAME, "--jobs", 1)
    pages, said = handed_back(course)
    by_ids = {}
    for file, page in pages.items():
        parts = file.split("_")
        assert not parts[-1].startswith("link") and "/" not in file
        by_ids[tuple(parts[1:3] if parts[0] == "anon" else [part for part in parts if part.isdigit()][:2])] = page
    assert set(by_ids) == {("11", "500"), ("12", "502"), ("13", "503"), ("aB3x9", "504")}
    # Canvas gives the file the name of the student's own, so it has to open as a notebook.
    notebook = nbformat.reads(by_ids["11", "500"], 4)
    nbformat.validate(notebook)
    (cell,) = notebook.cells
    assert "$a<b$" in cell.source and "\n" not in cell.source
    assert "Ann's <span>&#36;</span>5.<br/><br/>More." in cell.source
    assert "a.pdf is a PDF" in by_ids["13", "503"]
    assert all(text in said for text in ("rename it to .html (1): bo_13", "a file (1): cy_14", "download (1): by_hand"))
    assert rows(report(course), "late") == [["ann_11", "marked late by Canvas"]]
    assert "may be your download" in course.main("export", "--to", "download.zip", status=2)


def test_moodle_with_a_mark_given_since_grading(course):
    worksheet = (
        "Identifier,Full name,Grade\nParticipant 21,Zoé O_Neil,\nParticipant 22,Bo,\nParticipant 23,Cy Absent,\n"
    )
    (course.root / "worksheet.csv").write_text(worksheet, "utf-8")
    files = {"Zoé O_Neil_21_assignsubmission_file/a.ipynb": "Mine.", "Bo_22_assignsubmission_file/a.ipynb": b""}
    take_in(course, files, "--roster", "worksheet.csv")
    assert report(course).find(id="missing").get_text() == "Cy Absent"
    with course.gradebook() as gradebook:
        gradebook.find_grade("why", NAME, NAME, "Zoe_O_Neil").manual_score = 3
        gradebook.db.commit()
    for record in (
        None,
        {"moodle:21": {"student": "Zoe_O_Neil", "late": False}, "moodle:22": {"student": "Bo", "late": False}},
    ):
        if record:  # As version 1.0 kept it.
            (course.root / f"intake/{NAME}.json").write_text(json.dumps(record))
        pages = {tuple(file.split("_", 4)[1:]): page for file, page in handed_back(course)[0].items()}
        rest = ("assignsubmission", "file", f"{NAME}_feedback.html")
        assert len(pages) == 2 and "3 of 4 points" in pages["21", *rest]
        assert "could not be graded" in pages["22", *rest] and "a.ipynb is empty" in pages["22", *rest]


def test_plain_folders_and_who_needs_help(course):
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(NAME, duedate=datetime(2030, 1, 1))
        gradebook.add_student("absent")
    stamp = b"2030-01-02 03:00:00 UTC"
    files = {"ann/a.ipynb": "A.", "ann/timestamp.txt": stamp, "bo/a.ipynb": "B.", "bo/timestamp.txt": stamp}
    course.hand_in("cy", PDF)
    take_in(course, files | {"cy/a.pdf": PDF})
    with course.gradebook() as gradebook:
        gradebook.find_submission(NAME, "bo").extension = timedelta(days=2)
        gradebook.find_grade("why", NAME, NAME, "bo").manual_score = 1
        gradebook.find_grade("why", NAME, NAME, "bo").needs_manual_grade = False
        gradebook.db.commit()
    course.main("grade", NAME, "--jobs", 1)
    page = report(course)
    assert page.find(id="missing").get_text() == "absent"
    assert (rows(page, "late"), rows(page, "lowest")) == ([["ann", "late by 1 day, 3:00:00"]], [["bo", "1 / 4", "why"]])
    assert rows(report(course, "all_students"), "students") == [
        ["absent", "–", "–", "0"],
        ["ann", "–", "0* late", "0"],
        ["bo", "–", "1", "1"],
        ["cy", "not graded", "not graded", "0"],
    ]
    assert "--lesson" in course.main("export", "--to", "feedback.zip", status=2)
    course.main("export", "--to", "feedback.zip", "--lesson", NAME)
    with ZipFile(course.root / "feedback.zip") as archive:
        assert archive.namelist() == [f"{student}/{NAME}.html" for student in ("ann", "bo", "cy")]


def test_the_class_list_is_matched_anew_and_a_wrong_one_is_named(course):
    sheet = course.root / "canvas.csv"
    sheet.write_text('Student,ID\nPoints Possible,\n"One, Ann",11\n"Two, Bo",12\n"Three, Cy",13\n"Student, Test",99\n')
    assert "Handed in nothing: 2." in take_in(course, {"ann_11_1_a.ipynb": "A."}, "--roster", sheet)
    take_in(course, {"bo_12_2_a.ipynb": "B."})
    assert report(course).find(id="missing").get_text() == "Three, Cy (13)"
    everyone = rows(report(course, "all_students"), "students")
    assert [row[0] for row in everyone] == ["Ann One", "Bo Two", "Three, Cy (13)"]
    sheet.write_text("Student,ID\nOther,77\n")
    assert "has nobody who handed in" in course.main("grade", NAME, "--roster", sheet, "--jobs", 1)


def test_a_canvas_class_of_version_1_0_is_told_how_to_get_its_file_ids(tmp_path):
    with tarfile.open(Path(__file__).parent / "fixtures/course_1.0.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    course = Course(tmp_path / "course")
    assert "`grade --from` again (2)" in course.main("export", "--to", "feedback.zip", status=2)
    with ZipFile(course.root / "download.zip", "w") as download:
        (work,) = (course.root / "submitted/samplestudent01_9001" / LESSON).glob("*.ipynb")
        download.write(work, f"samplestudent01_9001_70001_{work.name}")
    course.main("grade", LESSON, "--from", "download.zip")
    (page,) = handed_back(course)[0].values()
    assert "Noted, samplestudent01_9001." in page
