"""Sheets go out to markers and come back, on an instructor's own assignment."""

import csv
import io
import json
import shutil
from contextlib import chdir
from pathlib import Path
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from helpers.classroom.folder import locked
from helpers.classroom.marking.mark import mark_lesson
from helpers.course import CourseError, read_cells
from tests.classroom.courses import Course, Notebook, markdown
from tests.classroom.test_pasted_pictures import PNG, URI

NAME = "essay"
FOLDER = Path("marking", NAME)
SCHEME = "Why?\n<!-- BEGIN MARK SCHEME -->\n- It is $b$,\n  the divisor.\n- Units cancel.\n<!-- END MARK SCHEME -->"
ANSWERS = {"007": "=1+1", "7": 'Two lines;\n"quoted", é, a<b', "1-2": "3/4", "ann": "- a list"}


def essay(why):
    return Notebook.blank(NAME, Path.cwd()).write("why", why).write("free", "Free text.")


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    cells = [
        markdown(SCHEME, "unlocked"),
        markdown("Model.", "why", grade=True, solution=True, points=2),
        markdown("Anything else?", "ask", locked=True),
        markdown("Model.", "free", grade=True, solution=True, points=5),
    ]
    course.add_assignment(NAME, {f"{NAME}.ipynb": Notebook(cells)})
    with chdir(course.root):
        for student, answer in ANSWERS.items():
            course.hand_in(student, essay(answer), NAME)
    course.hand_in("blank", Notebook.blank(NAME, course.root), NAME)
    course.main("grade", NAME, "--jobs", 1)
    return course.root


@pytest.fixture
def course(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "course"))
    return Course(Path.cwd())


def load(marker):
    with (FOLDER / f"{marker}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def save(rows, marker="marker1", *, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    (FOLDER / f"{marker}.csv").write_bytes(text.getvalue().encode(encoding))


def fill(rows, student, *marks, comment="", question="why"):
    row = next(row for row in rows if row[1].lstrip("'") == student and row[2] == question)
    start = next(column for column, text in enumerate(rows[0]) if f" of {question} (" in text)
    row[start : start + len(marks)], row[-2] = marks, comment
    return rows


def read():
    mark_lesson(NAME, markers=[], filled=[FOLDER])


def given(course, question="why"):
    """By student, each mark and comment."""
    with course.gradebook() as book:
        found = {
            who: (book.find_grade(*place, who).manual_score, book.find_comment(*place, who).manual_comment)
            for who in ANSWERS
            for place in [(question, NAME, NAME)]
        }
    return {who: both for who, both in found.items() if both != (None, None)}


def in_formgrader(course, student, mark, comment=None):
    with course.gradebook() as book:
        grade = book.find_grade("why", NAME, NAME, student)
        grade.manual_score, grade.needs_manual_grade = mark, False
        book.find_comment("why", NAME, NAME, student).manual_comment = comment
        book.db.commit()


@pytest.fixture
def rows(course):
    course.main("mark", NAME)
    return load("marker1")


def test_markers_get_whole_questions_and_answers_stay_text(course):
    course.main("mark", NAME, "--markers", "Ann", "Bo")
    assert load("Ann")[0][4:-1] == ["Point 1 of free (0 to 5): the whole mark", "Comment"]
    headings, *body = load("Bo")
    assert headings[4:6] == [
        "Point 1 of why (0 to 1): It is $b$, the divisor.",
        "Point 2 of why (0 to 1): Units cancel.",
    ]
    shown = {row[1]: row[3] for row in body}
    assert shown == {"'007": "'=1+1", "'7": ANSWERS["7"], "'1-2": "'3/4", "ann": "'- a list"}
    assert [row[-1] for row in body] == [f"Why?\n({row[0]})" for row in body]


def test_an_even_share_and_no_sheet_is_overwritten(course):
    course.main("mark", NAME, "--markers", 3)
    sheets = [load(f"marker{number}") for number in (1, 2, 3)]
    assert [len(sheet) - 1 for sheet in sheets] == [3, 3, 2]
    assert len({row[0] for sheet in sheets for row in sheet[1:]}) == 8
    (FOLDER / "marker3.csv").unlink()
    assert "already on a sheet in marking/essay: 6" in course.main("mark", NAME)
    assert (load("marker1"), load("marker1-2")) == (sheets[0], sheets[2])


@pytest.mark.parametrize("markers", [["0"], ["5000"], ["Ann", "ann"]])
def test_impossible_markers(course, markers):
    assert "markers" in course.main("mark", NAME, "--markers", *markers, status=2)
    assert not FOLDER.exists()


def test_marks_reach_the_feedback_and_the_report(course, rows):
    fill(rows, "007", "1", "0.5", comment="a<b\nand more")
    save(fill(fill(rows, "007", "4", question="free"), "7", comment="Ask about this."))
    assert "Marks saved: 2. Still to mark: 6." in course.main("mark", NAME, "--from", FOLDER)
    assert given(course) == {"007": (1.5, "a<b\nand more"), "7": (None, "Ask about this.")}
    assert "5.5 of 7 points" in course.feedback("007", NAME) and "a&lt;b" in course.feedback("007", NAME)
    assert "still to mark by hand: 6" in course.report(NAME)


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t"), ("utf-8", ";")]
)
def test_a_sheet_survives_a_spreadsheet(course, rows, encoding, delimiter):
    fill(fill(rows, "007", "0,5", "1,00", comment="Très bien; déjà vu"), "7", " .5", "0", comment="'= so")
    kept = [[row[0], "7", *row[2:]][::-1] for row in sorted(rows[1:], reverse=True) if row[2] == "why"]
    save(
        [["Marks"], [], [text.upper() for text in rows[0]][::-1], *kept, [""] * 9],
        encoding=encoding,
        delimiter=delimiter,
    )
    read()
    assert given(course) == {"007": (1.5, "Très bien; déjà vu"), "7": (0.5, "= so")}


@pytest.mark.parametrize(
    ("marks", "question", "comment", "cause"),
    [
        (["2", "0"], "why", "", 'why of 7: "2" is not a number from 0 to 1'),
        (["-1", "0"], "why", "", '"-1" is not a number'),
        (["01-Feb", "nan"], "why", "", '"01-Feb" is not a number'),
        (["1", ""], "why", "", "Some of its points are blank"),
        (["5.5"], "free", "", "from 0 to 5"),
        (["5", "1"], "free", "", "another question's column"),
        (["1", "1"], "why", "#NAME?", "turned the comment into"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_saved(course, rows, marks, question, comment, cause):
    save(fill(fill(rows, "007", "1", "1"), "7", *marks, question=question, comment=comment))
    assert cause in course.main("mark", NAME, "--from", FOLDER, status=2)
    assert given(course) == given(course, "free") == {}


def test_reading_again_is_harmless_and_a_correction_counts(course, rows, capsys):
    in_formgrader(course, "ann", 1, "Typed.")
    save(fill(fill(fill(rows, "007", "1", "1"), "7", "0", "0", comment="No."), "ann", "1", "0", comment="Fair."))
    read()
    in_formgrader(course, "007", 0.5)
    read()
    assert given(course) == {"007": (0.5, None), "7": (0, "No."), "ann": (1, "Typed.\n\nFair.")}
    save(fill(fill(rows, "7", "1", "0"), "ann", "1", "0", comment="Good."))
    read()
    assert given(course) == {"007": (0.5, None), "7": (1, None), "ann": (1, "Typed.\n\nGood.")}
    assert "Changed: why of 7: 0 -> 1" in capsys.readouterr().out


def test_conflicts_are_named(course, rows):
    save(fill(rows, "7", "1", "1"))
    save(fill(rows, "7", "1", "0"), "second")
    with pytest.raises(CourseError, match="second.csv, row .*why of 7: It has another mark .* in marker1.csv"):
        read()
    mark_lesson(NAME, markers=[], filled=[FOLDER / "marker1.csv"])
    with pytest.raises(CourseError, match="1 here, but had 2 in marker1.csv"):
        read()
    in_formgrader(course, "7", 0)
    with pytest.raises(CourseError, match="1 here, but was given 0 in formgrader"):
        read()
    assert given(course) == {"7": (0, None)}


def test_a_changed_answer_is_named_and_goes_out_again(course, rows):
    save(fill(rows, "ann", "0", "0", comment="Old."))
    read()
    save(fill(rows, "7", "1", "1"))
    for student in ("7", "ann"):
        course.hand_in(student, essay("New."), NAME)
    with pytest.raises(CourseError, match="why of 7: The student has handed in other work"):
        read()
    course.main("grade", NAME, "--jobs", 1)
    with pytest.raises(CourseError, match="why of 7: The answer has changed"):
        read()
    save(fill(rows, "7", "", ""))
    course.main("mark", NAME, "--markers", "late")
    assert [row[3] for row in load("late")[1:]] == ["New."] * 2
    save(fill(load("late"), "ann", "1", "1"), "late")
    read()
    read()
    assert given(course) == {"ann": (2, None)}


MARKS = {"007": ("0", "0"), "7": ("0", "0.5"), "1-2": ("1", "0"), "ann": ("1", "1")}
DESERVED = {"007": (0, None), "7": (0.5, None), "1-2": (1, None), "ann": (2, None)}


@pytest.fixture
def marked(rows):
    """The headings, and a filled row for each answer to `why`."""
    for student, marks in MARKS.items():
        fill(rows, student, *marks)
    return [row for row in rows if row[2] != "free"]


def without(rows, *headings):
    return [[text for n, text in enumerate(row) if rows[0][n] not in headings] for row in rows]


def with_keys_left_behind(rows, one, other):
    first, second = (next(row for row in rows if row[1].lstrip("'") == who) for who in (one, other))
    first[0], second[0] = second[0], first[0]
    return rows


@pytest.mark.parametrize("deleted", [(), ("Student",), ("Answer", "Question")])
@pytest.mark.parametrize("pair", [("ann", "1-2"), ("007", "7")])
def test_a_sheet_sorted_without_its_keys_is_refused(course, marked, deleted, pair):
    save(without(with_keys_left_behind(marked, *pair), *deleted))
    with pytest.raises(CourseError, match="(?s)row .* of another key.*sorted without its Key"):
        read()
    assert given(course) == {}


def test_a_sort_that_leaves_the_marks_behind_is_refused(course, marked):
    headings, *body = marked
    left = [row[:4] for row in reversed(body)]
    save([headings, *(start + row[4:] for start, row in zip(left, body, strict=True))])
    with pytest.raises(CourseError, match="(?s)ends in another key.*sorted without its columns on the right"):
        read()
    assert given(course) == {}


def test_altered_text_still_shows_a_sort_and_is_no_fault_without_one(course, marked):
    for row in marked[1:]:
        row[3] = row[3].lstrip("'").upper().replace("\n", " ").replace("É", "?")
        row[3] = {"=1+1": "2", "- A LIST": "#NAME?", "3/4": "04-Mar"}.get(row[3], row[3])
    blind = without(marked, "Student")
    save(without(with_keys_left_behind(marked, "7", "ann"), "Student"))
    with pytest.raises(CourseError, match="why of ann: It has the Answer of another key"):
        read()
    save(blind)
    read()
    assert given(course) == DESERVED


def test_identical_answers_are_told_apart_by_student(course, rows):
    free = [row for row in fill(rows, "ann", "5", question="free") if row[2] != "why"]
    blind = without(free, "Student")
    save(with_keys_left_behind(free, "ann", "7"))
    with pytest.raises(CourseError, match="free of 7: It has the Student of another key"):
        read()
    save([blind[0], *(["", *row[1:]] for row in blind[1:])])
    with pytest.raises(CourseError, match="no key, and its text fits no one answer"):
        read()
    save(blind)
    read()
    assert given(course, "free") == {"ann": (5, None)}


def test_emptying_the_keys_rescues_a_sorted_sheet(course, marked):
    save([marked[0], *(["", *row[1:]] for row in reversed(marked[1:]))])
    read()
    assert given(course) == DESERVED


def test_a_sheet_without_its_comments_reads(course, marked):
    save(without(marked, "Comment"))
    read()
    assert given(course) == DESERVED


def test_a_sheet_of_only_keys_and_marks_reads_with_a_warning(course, marked, capsys):
    save(without(marked, "Student", "Question", "Answer", "What was asked"))
    read()
    assert given(course) == DESERVED
    assert "has neither Student nor Answer" in capsys.readouterr().out


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_sorted_sheet_without_its_second_keys_reads_with_a_warning(course, marked, capsys, is_sorted):
    headings, *body = without(marked, "What was asked")
    save([headings, *(reversed(body) if is_sorted else body)])
    read()
    assert given(course) == DESERVED
    assert ("to show that the marks moved" in capsys.readouterr().out) == is_sorted


def test_headings_sorted_away_from_the_keys_are_refused_with_the_cause(course, marked):
    moved = [marked[1], marked[0], *marked[2:]]
    save([[row[0], *other[1:]] for row, other in zip(marked, moved, strict=True)])
    with pytest.raises(CourseError, match="undo any sort"):
        read()


@pytest.mark.parametrize("above", [1, 4])
def test_headings_sorted_among_the_rows(course, marked, above):
    headings, *body = marked
    body[0][-3], right = "9", body[0][-3]
    save([["Marks"], *body[:above], headings, *body[above:]])
    with pytest.raises(CourseError, match='row 2, .*"9" is not a number'):
        read()
    body[0][-3] = right
    save([["Marks"], *body[:above], headings, *body[above:]])
    read()
    assert given(course) == DESERVED


def test_pictures_and_a_long_answer_reach_marker_and_student_whole(course):
    pasted = essay(f'See ![a]({URI}), <img width="9" src="{URI}"> and ![b](attachment:b.png). END')
    pasted["why"]["attachments"] = {"b.png": {"image/png": PNG}}
    long = "😀 word " * 6000 + "LAST"
    course.hand_in("ann", pasted.write("free", long), NAME)
    course.main("grade", NAME, "--jobs", 1)
    assert "marker1.html: 2 of them" in course.main("mark", NAME)
    rows = load("marker1")
    (free_key, cut), (why_key, text) = ((row[0], row[3]) for row in rows if row[1] == "ann")
    assert text.startswith("See [Picture 1], [Picture 2] and [Picture 3]. END") and why_key in text
    assert cut.startswith("'[Too long") and len(cut.encode("utf-16-le")) // 2 < 32_767
    pages = (FOLDER / "marker1.html").read_text("utf-8"), course.feedback("ann", NAME)
    for page, why, free in zip(pages, (why_key, "why"), (free_key, "free"), strict=True):
        page = BeautifulSoup(page, "html.parser")
        assert [image["src"] for image in page.find(id=why)("img")] == [URI] * 3
        assert page.find(id=why).find(class_="written").get_text() == "See ,  and . END"
        assert long in page.find(id=free).get_text()
    assert ">ann<" not in pages[0]

    # Another picture under the same name is another answer.
    save(fill(rows, "ann", "1", "0"))
    course.main("mark", NAME, "--from", FOLDER, "--show-scheme")
    assert "Units cancel" in course.feedback("ann", NAME)
    pasted["why"]["attachments"] = {"b.png": {"image/png": PNG[4:]}}
    course.hand_in("ann", pasted, NAME)
    assert "why may have changed since you marked it" in course.main("grade", NAME, "--jobs", 1)
    assert "Units cancel" not in course.feedback("ann", NAME)


def test_feedback_names_the_lost_points_only_when_asked_to(course, marked):
    def lost(page):
        points = BeautifulSoup(page, "html.parser").select("#why .scheme li")
        return [" ".join(point.get_text().split()) for point in points]

    save([row[::-1] for row in marked])
    course.main("mark", NAME, "--from", FOLDER)
    assert "Units cancel" not in course.feedback("1-2", NAME)

    in_formgrader(course, "007", 1)
    assert "as from formgrader: 1" in course.main("mark", NAME, "--show-scheme")
    assert {who: lost(course.feedback(who, NAME)) for who in ANSWERS} == {
        "007": [],
        "7": ["0 of 1: It is b, the divisor.", "0.5 of 1: Units cancel."],
        "1-2": ["0 of 1: Units cancel."],
        "ann": [],
    }
    assert course.button("generate_feedback", NAME, "1-2")["success"]
    assert lost(course.feedback("1-2", NAME)) == ["0 of 1: Units cancel."]

    # A record of version 2 gains the points when its sheet is read again.
    record = FOLDER.with_suffix(".json")
    markings = json.loads(record.read_text())
    for marking in markings.values():
        del marking["points"]
    record.write_text(json.dumps(markings))
    save(fill(marked, "1-2", "0", "1"))
    read()
    course.main("export", "--to", "back.zip")
    with ZipFile("back.zip") as archive:
        assert lost(archive.read(f"1-2/{NAME}.html")) == ["0 of 1: It is b, the divisor."]

    course.main("mark", NAME, "--no-show-scheme")
    assert "divisor" not in course.feedback("1-2", NAME)


def test_a_key_has_the_mark_scheme_and_warns_of_an_unused_id(course):
    course.main("key", NAME, "ann", "--to", "key.ipynb")
    texts = [cell["source"] for cell in read_cells(Path("key.ipynb"))]
    assert texts[1:3] == ["Model.", "**Mark scheme**\n\n- It is $b$,\n  the divisor.\n- Units cancel."]

    course.main("assign", "hw", "my_scaler", "explain_distances")
    assert "Nothing is handed in yet" in course.main("key", "hw", "ab123", "--to", "key.ipynb")
    assert "**Mark scheme**, one point each" in read_cells(Path("key.ipynb"))[-1]["source"]
    course.hand_in("bo", Path("key.ipynb").read_bytes(), "hw")
    course.main("grade", "hw", "--jobs", 1)
    assert "Warning" not in course.main("key", "hw", " AB123", "--to", "key.ipynb")
    assert "typed the id ab123" in course.main("key", "hw", "bo", "--to", "key.ipynb")
    said = course.main("key", "hw", "ab132", "--to", "slip.ipynb")
    assert "Nobody used the id ab132" in said and "Did you mean ab123?" in said
    assert 'student_id = "ab132"' in [cell["source"] for cell in read_cells(Path("slip.ipynb"))]


def test_other_files_and_a_busy_course_are_refused(course, rows):
    save([["Name", "Mark"]], "other")
    assert "not a marking sheet" in course.main("mark", NAME, "--from", FOLDER, status=2)
    (FOLDER / "other.csv").rename(FOLDER / "other.xlsx")
    assert "is a workbook" in course.main("mark", NAME, "--from", FOLDER, status=2)
    assert "no graded work" in course.main("mark", "03_distances", status=2)
    with locked(course.root):
        assert "Another command" in course.main("mark", NAME, "--from", FOLDER / "marker1.csv", status=2)


def test_an_answer_that_goes_on_in_another_cell_is_whole_and_its_change_is_noticed(course):
    in_formgrader(course, "ann", 1)
    longer = essay(ANSWERS["ann"]).add(markdown("First."), before="why").add(markdown("And so on."), after="why")
    course.hand_in("ann", longer, NAME)
    said = course.main("grade", NAME, "--jobs", 1)
    assert "why may have changed since you marked it" in said and "to mark by hand: 8." in said
    assert "an earlier version of your answer" in course.feedback("ann", NAME)
    assert "8 to mark" in course.main("mark", NAME)
    assert ["ann", "why", "First.\n\n- a list\n\nAnd so on."] in [row[1:4] for row in load("marker1")]


@pytest.mark.parametrize(
    ("file", "content", "words", "cause"),
    [
        ("gradebook.db", "not a database" * 99, ["mark", NAME], "restore it from a backup"),
        (f"intake/{NAME}.json", '{"canvas:1": {"late": false}}', ["export", "--to", "out.csv"], "is damaged"),
        (f"autograded/ann/{NAME}/{NAME}.ipynb", '{"cells', ["export", "--to", "out.zip"], "is damaged"),
        ("nbgrader_config.py", 'c.CourseDirectory.ignore = {"a": 1}', ["grade", NAME], "does not fit"),
    ],
)
def test_a_damaged_file_in_the_course_folder_is_named(course, file, content, words, cause):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).unlink(missing_ok=True)
    Path(file).write_text(content)
    assert cause in course.main(*words, status=2)


def test_a_score_whose_work_was_deleted_is_listed(course):
    shutil.rmtree("submitted/ann")
    assert "no longer in submitted/" in course.main("export", "--to", "out.csv")
