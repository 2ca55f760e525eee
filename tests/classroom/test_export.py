import codecs
import csv
import io
from datetime import datetime
from pathlib import Path

import pytest

from tests.classroom.gradebooks import LESSON, marked_course, parse  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Object of type <Submitted")  # nbgrader's add_submission

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (70),Lesson 3: Distances (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,10.00,(read only)
"One, Sample",101,007,sample1,A,17.50,,87.50
"Two, Sample Élève",102,008,sample2,A,EX,,
"Three, Sample",103,009,sample3,"B; ""late"" group",,,
=1+1,104,010,sample4,B,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Sample One,one@example.org,Submitted,,10.00,-,"Two
lines"
Participant 12,Sample Élève Two,two@example.org,Submitted,,10.00,-,
Participant 13,Sample Three,three@example.org,Submitted,,10.00,-,
Participant 14,Sample Four,four@example.org,No submission,,10.00,-,
"""


@pytest.fixture
def canvas(course):
    course.hand_in(["one_101_1_a.ipynb", "two_LATE_102_2_a.ipynb", "three_103_3_a.pdf", "left_199_4_a.ipynb"])
    course.grade("one_101", 6, 1.5)
    course.grade("two_102", 0, None)
    course.grade("left_199", 8)
    return course


@pytest.fixture
def moodle(course):
    names = {11: "Sample One", 12: "Sample Élève Two", 13: "Sample Three"}
    course.hand_in(f"{name}_{number}_assignsubmission_file_a.ipynb" for number, name in names.items())
    course.grade("Sample_One", 6, 1.5)
    course.grade("Sample_Eleve_Two", 0, None)
    return course


def test_plain_scores_are_nbgraders_own(course):
    course.grade("sample1", 8, 2, extra=1.25)
    course.grade("sample2", 6, 1, penalty=2.5)
    course.grade("sample3", 1, penalty=4)
    assert course.column("score") == ["11.25", "4.5", "0"]
    submissions = sorted(course.gradebook.assignment_submissions(LESSON), key=lambda each: each.student_id)
    assert list(map(float, course.column("raw_score"))) == [each.score for each in submissions]
    assert course.column("late_submission_penalty") == ["0", "2.5", "4"]
    assert course.column("max_score") == ["10"] * 3


def test_a_lesson_of_two_notebooks_adds_up_both(course):
    course.gradebook.add_notebook("more", LESSON)
    course.gradebook.add_task_cell("task", "more", LESSON, max_score=5, cell_type="markdown")
    course.gradebook.add_student("sample1")
    submission = course.gradebook.add_submission(LESSON, "sample1", timestamp=datetime(2026, 3, 2))
    for notebook in submission.notebooks:
        notebook.late_submission_penalty = 0.5
        for grade in notebook.grades:
            grade.manual_score = 2
    course.gradebook.db.commit()
    assert (course.column("score"), course.column("max_score")) == (["5"], ["15"])
    assert course.column("timestamp") == ["2026-03-02 00:00:00"]


def test_not_graded_is_empty_and_listed(course):
    course.gradebook.add_student("absent")
    course.gradebook.add_student("interrupted")
    course.gradebook.add_submission(LESSON, "interrupted")
    for student in ("interrupted", "unreadable"):
        Path("submitted", student, LESSON).mkdir(parents=True)
    course.grade("wrong", 0, None)
    assert course.column("score") == ["", "", "", "0"]
    assert "not graded (2): interrupted, unreadable" in course.said
    assert "nothing handed in (1): absent" in course.said
    assert "still unmarked (1): wrong" in course.said
    notes = ["written answers still unmarked", "the score stands, but the work is no longer in submitted/"]
    assert course.column("note")[3].split("; ") == notes


def test_names_stay_text(course):
    names = ["=1+1", "@SUM(A1)", "\t-1+1", 'Sample, "Élève"\nTwo']
    for position, name in enumerate(names):
        course.grade(f"sample{position}", 8, last_name=name)
    assert course.column("last_name") == ["'=1+1", "'@SUM(A1)", "'\t-1+1", names[3]]


def test_lesson_narrows_the_export(course):
    course.grade("sample1", 8)
    course.grade("sample1", 3, lesson="02_shape")
    assert course.column("score") == ["3", "8"]
    assert course.column("score", "--lesson", "02_shape") == ["3"]
    assert f'Did you mean "{LESSON}"' in course.refusal("--lesson", "distances")


def test_the_courses_config_is_followed(course):
    course.grade("sample1", 8)
    Path("inbox", "sample2", LESSON).mkdir(parents=True)
    Path("nbgrader_config.py").write_text("get_config().CourseDirectory.submitted_directory = 'inbox'\n")
    assert course.column("student_id") == ["sample1", "sample2"]


def test_canvas_is_filled_and_what_needs_a_look_is_listed(canvas):
    assert canvas.export(into=CANVAS).decode() == CANVAS.replace("17.50,,", "17.50,7.5,").replace("EX,,", "EX,0,")
    assert Path("lms.csv").read_bytes() == CANVAS.encode()
    for remark in (
        "not graded (1): three_103",
        "still unmarked (1): two_102",
        "no penalty here (1): two_102",
        "matched to no row (1): left_199",
        "matched to no student (1): =1+1 (104)",
    ):
        assert remark in canvas.said


@pytest.mark.parametrize(
    ("mark", "encoding", "delimiter", "decimal", "newline", "above"),
    [
        (codecs.BOM_UTF8, "utf-8", ",", ".", "\r\n", []),
        (b"", "cp1252", ";", ",", "\r\n", []),
        (b"", "mac_roman", ",", ",", "\r", []),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\t", ".", "\r\n", []),
        (b"", "utf-8", ";", ".", "\n", [["Sample course", ""], []]),
    ],
)
@pytest.mark.parametrize(("system", "text", "first", "column"), [("canvas", CANVAS, 3, 6), ("moodle", MOODLE, 1, 4)])
def test_a_file_is_written_back_as_the_spreadsheet_saved_it(
    request, system, text, first, column, mark, encoding, delimiter, decimal, newline, above
):
    def saved(rows):
        text = io.StringIO()
        for row in [*above, *rows[:-1], [], [""] * 8, rows[-1]]:
            cells = [cell.replace(".", decimal) if cell[:1].isdigit() else cell for cell in row]
            csv.writer(text, delimiter=delimiter).writerow(cells)
        return mark + text.getvalue().replace("\r\n", newline).encode(encoding)

    rows = parse(text)
    written = request.getfixturevalue(system).export(into=saved(rows))
    rows[first][column], rows[first + 1][column] = "7.5", "0"
    assert written == saved(rows)


@pytest.mark.parametrize("spelling", ["1101.0", '"1,101"', " 1101 ", "'1101", "001101"])
def test_an_id_that_a_spreadsheet_took_for_a_number_still_matches(course, spelling):
    course.grade("sample1", 8, lms_user_id="1101")
    assert course.column(LESSON, into=f"Student,ID,Section\nSample,{spelling},A\n") == ["8"]


def test_canvas_keeps_an_excuse_and_a_grade_given_there(canvas):
    sheet = f"Student,ID,Section,{LESSON} (71)\nOne,101,A,3.00\nTwo,102,A,EX\nThree,103,A,9.00\n"
    assert canvas.column(f"{LESSON} (71)", into=sheet) == ["7.5", "EX", "9.00"]
    assert "replaced (1): One (101): 3.00 to 7.5" in canvas.said
    assert "excused, so left as it was (1): Two (102): earned 0" in canvas.said
    assert "not graded here, so left as it was (1): Three (103): 9.00" in canvas.said


def test_canvas_gains_a_column_for_a_lesson_that_has_none(canvas):
    canvas.grade("one_101", 4, lesson="02_shape")
    assert canvas.column("02_shape", into=CANVAS) == ["", "10", "4", "", "", ""]
    assert "new assignment" in canvas.said
    assert canvas.column("Lesson 3: Distances (71)", into=CANVAS)[2] == "7.5"
    assert "--lesson" in canvas.refusal("--column", "Essay", into=CANVAS)


def test_canvas_matches_exchange_students_by_login_or_student_number(course):
    course.grade("Sample1", 1)
    course.grade("8", 2)
    course.grade("sample3", 3, lms_user_id="555")
    assert course.column("Lesson 3: Distances (71)", into=CANVAS)[2:] == ["1", "2", "", ""]


@pytest.mark.parametrize("heading", ["Homework 3", "Distances quiz"])
def test_canvas_column_that_only_might_be_the_lesson_must_be_named(canvas, heading):
    sheet = CANVAS.replace("Lesson 3: Distances", heading)
    assert f'"{heading} (71)"' in canvas.refusal(into=sheet)
    assert canvas.column(f"{heading} (71)", "--column", heading.lower(), into=sheet)[2] == "7.5"
    assert canvas.column(LESSON, "--column", LESSON, into=sheet)[2] == "7.5"


@pytest.mark.parametrize(
    ("old", "new", "options", "cause"),
    [
        ("Essay", "Lab 3 Distances", (), "may belong in"),
        ("Essay", "Lesson 3: Distances", ("--column", "Lesson 3: Distances"), "whole heading"),
        ("", "", ("--column", "Esay"), 'no column "Esay"'),
        ("", "", ("--column", "Current Score"), "not an assignment"),
        ("10.00", "100.00", (), "is out of 100"),
        (",101,", ",1.01E+11,", (), "rounded the ID"),
        ("SIS User ID", "ID", (), '2 columns called "ID"'),
        ('",10', '",50', (), "No student graded"),
        ("=1+1", '"Four', (), "line 7"),
        ("Student,", "Name,", (), "neither a Canvas"),
        ("Student,", "PK\x03\x04", (), "workbook"),
    ],
)
def test_a_canvas_file_that_cannot_be_filled_names_the_cause(canvas, old, new, options, cause):
    assert cause in canvas.refusal(*options, into=CANVAS.replace(old, new))


def test_moodle_worksheet_tells_its_lesson(moodle):
    moodle.hand_in(["Sample One_21_assignsubmission_file_a.ipynb"], lesson="02_shape")
    moodle.grade("Sample_One", 4, lesson="02_shape")
    assert moodle.column("Grade", into=MOODLE) == ["7.5", "0", "", ""]
    assert moodle.column("Grade", into=MOODLE.replace("Participant 1", "Participant 2")) == ["4", "", "", ""]
    assert "another assignment" in moodle.refusal("--lesson", "02_shape", into=MOODLE)


def test_moodle_namesakes_get_their_own_grades(course):
    course.hand_in(f"Sample Twin_{number}_assignsubmission_file_a.ipynb" for number in (11, 12))
    course.grade("Sample_Twin_11", 1)
    course.grade("Sample_Twin_12", 2)
    sheet = MOODLE.replace("Sample One", "Sample Twin").replace("Sample Élève Two", "Sample Twin")
    assert course.column("Grade", into=sheet) == ["1", "2", "", ""]


def test_moodle_matches_exchange_students_by_email_or_a_name_of_their_own(course):
    course.grade("sample1", 1, email="One@example.org")
    course.grade("sample2", 2, first_name="Sample", last_name="Élève Two")
    course.grade("sample3", 3, first_name="Sample", last_name="Three")
    assert course.column("Grade", into=MOODLE.replace("Sample Four", "Sample Three")) == ["1", "2", "", ""]
    course.grade("sample1", 4, lesson="02_shape")
    assert "--lesson" in course.refusal(into=MOODLE)


def test_moodle_in_another_language_needs_the_column_named(moodle):
    sheet = "Identifiant,Nom,Courriel,Statut,Note,Note maximale,Modification,Commentaire\n"
    sheet += MOODLE.partition("\n")[2].replace("Participant ", "Participant·e")
    assert "--column" in moodle.refusal(into=sheet)
    assert "holds text" in moodle.refusal("--column", "Nom", into=sheet)
    assert moodle.column("Note", "--column", "Note", into=sheet) == ["7.5", "0", "", ""]


def test_moodle_extra_credit_is_cut_to_what_moodle_accepts(moodle):
    moodle.grade("Sample_One", 8, 2, extra=1)
    assert moodle.column("Grade", into=MOODLE)[0] == "10"
    assert "Sample One (11): 11" in moodle.said


def test_another_maximum_takes_the_instructors_word(moodle):
    sheet = MOODLE.replace("10.00", "100.00")
    assert '--column "Grade"' in moodle.refusal(into=sheet)
    assert moodle.column("Grade", "--column", "Grade", into=sheet)[0] == "7.5"
    assert "not scaled" in moodle.said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Last modified (grade)", "Changed", "Last modified (grade)"),
        ("Maximum Grade", "Scale", "on a scale"),
        ("Participant ", "", "No identifier"),
    ],
)
def test_a_worksheet_that_moodle_would_not_take_names_the_cause(moodle, old, new, cause):
    assert cause in moodle.refusal(into=MOODLE.replace(old, new))


def test_the_instructors_files_are_never_written_over(canvas):
    assert "another name" in canvas.refusal("--to", "./lms.csv", into=CANVAS)
    assert Path("lms.csv").read_bytes() == CANVAS.encode()
    assert ".csv" in canvas.refusal("--to", "gradebook.db")


def test_mistaken_commands_name_the_cause(course, monkeypatch, tmp_path_factory):
    assert "no grades to export" in course.refusal()
    assert "--into" in course.refusal("--column", "Grade")
    assert "no file at" in course.refusal("--into", "missing.csv")
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert "course folder" in course.refusal()
    assert not list(Path().iterdir())


def test_scaling_to_the_columns_maximum(canvas):
    sheet = CANVAS.replace("10.00", "25.00")
    assert "--scale" in canvas.refusal(into=sheet)
    assert canvas.column("Lesson 3: Distances (71)", "--scale", into=sheet)[1:5] == ["25.00", "18.75", "0", ""]
    assert "no maximum" in canvas.refusal("--scale", into=CANVAS.replace("10.00", ""))
    assert "--into" in canvas.refusal("--scale")


def test_scaling_comes_before_moodles_cap(moodle):
    moodle.grade("Sample_Eleve_Two", 8, 2, extra=1)
    assert moodle.column("Grade", "--scale", into=MOODLE.replace("10.00", "4.00")) == ["3", "4", "", ""]
    assert "(12): 4.4" in moodle.said


@pytest.mark.parametrize("heading", ["HW 2 part 1", "HW1 peer review", "HW 1.1", "HW"])
def test_a_short_name_is_never_guessed_into_a_column(course, heading):
    course.gradebook.add_assignment("hw1")
    course.gradebook.add_notebook("hw1", "hw1")
    for cell in ("code", "why"):
        course.gradebook.add_grade_cell(cell, "hw1", "hw1", max_score=5, cell_type="code")
    course.grade("sample1", 4, lesson="hw1", lms_user_id="101")
    sheet = "Student,ID,{} (71)\nSample,101,\n"
    assert f'may belong in "{heading} (71)"' in course.refusal(into=sheet.format(heading))
    assert course.column("HW 01 (71)", into=sheet.format("HW 01")) == ["4"]


def test_a_file_that_an_export_replaces_is_kept(canvas):
    for number, content in enumerate(["mine", "mine too"], 1):
        Path("out.csv").write_text(content)
        canvas.export()
        assert f"out.csv.{number}.bak" in canvas.said
    canvas.export()
    assert [path.read_text() for path in sorted(Path().glob("*.bak"))] == ["mine", "mine too"]
