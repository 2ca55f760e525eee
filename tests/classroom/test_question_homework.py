"""Concept questions in a homework, from `assign` to the feedback."""

import html
import json
import re
import shutil

import pytest

from helpers import catalogue
from helpers.asking.reading import answer_line, key_text
from helpers.authoring import Question
from helpers.classroom.grading.concept_questions import check_outputs, draws_for
from helpers.classroom.submissions.cells import KEY, Notes, has_failed
from helpers.classroom.submissions.master import Master
from helpers.course import notebook_path, read_cells
from tests.classroom.courses import Notebook, run

CHOICE, NUMBER, OWN = "ask_histogram", "ask_moment", "range_question"
ASKED = (CHOICE, NUMBER, OWN)


def master_of(course, name="hw"):
    return Master.read(notebook_path(course.root / "release", name), name)


def answered(course, student, answers, name="hw"):
    notebook = Notebook.blank(name, course.root).write("student_id", f'student_id = "{student}"')
    for question, text in answers.items():
        notebook.write(question, f"{question} = {text}")
    return notebook


def keys(course, student):
    return {key: key_text(draw) for key, draw in draws_for(master_of(course), student).items()}


def tempting(course, student):
    """The first known wrong answer to each question."""
    found = {}
    for key, draw in draws_for(master_of(course), student).items():
        letters = {text: letter for letter, text in draw.choices.items()}
        found[key] = letters.get(draw.wrong[0].answer, draw.wrong[0].answer)
    return found


def notes(course, student):
    graded = notebook_path(course.root / "autograded" / student, "hw")
    return json.loads(graded.read_bytes())["metadata"][KEY]


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    course.main("new", "question", OWN)
    course.main("assign", "hw", *ASKED, "my_flip")
    course.main("key", "hw", "ada", "--to", course.root / "key.ipynb")
    right = keys(course, "bare")
    bare = {CHOICE: f"({right[CHOICE].lower()})  # a guess", NUMBER: right[NUMBER].replace(".", ",")}
    bare[OWN] = f"{float(right[OWN]) * 100:g} %"
    moved = answered(course, "moved", {}).add(answer_line(NUMBER, keys(course, "moved")[NUMBER]))
    twice = answered(course, "twice", keys(course, "twice")).add(answer_line(CHOICE, "Z"))
    handed_in = {
        "ada": (course.root / "key.ipynb").read_bytes(),
        "bare": answered(course, "bare", bare).strip_metadata(ids=True),
        "misled": answered(course, "misled", tempting(course, "misled")),
        "odd": answered(course, "odd", {CHOICE: "<b>Q</b>", NUMBER: "np.sqrt(2)"}).write(OWN, "0.5"),
        "moved": moved,
        "twice": twice,
        "nameless": answered(course, "", {CHOICE: tempting(course, "nameless")[CHOICE]}),
    }
    for student, notebook in handed_in.items():
        course.hand_in(student, notebook, "hw")
    course.main("grade", "hw", "--jobs", "1")
    return course


@pytest.fixture
def course(graded, monkeypatch):
    monkeypatch.chdir(graded.root)
    return graded


def test_each_answer_earns_what_it_deserves(course):
    scores = course.scores("hw")
    assert {who: [row[f"{key}_check"] for key in ASKED] for who, row in scores.items()} == {
        "ada": [1, 1, 1],
        "bare": [1, 1, 1],
        "misled": [0, 0, 0],
        "odd": [0, 0, 0],
        "moved": [0, 1, 0],
        "twice": [1, 1, 1],
        "nameless": [0, 0, 0],
    }
    assert scores["ada"]["my_flip_check"] > 0


def test_no_zero_for_an_unread_answer_is_silent(course):
    flags = {who: notes(course, who)["attention"] for who in course.scores("hw")}
    assert [flag.split()[0] for flag in flags["odd"]] == [*ASKED]
    assert "different answers" in flags["twice"][0] and "No student id" in flags["nameless"][0]
    assert flags["ada"] == flags["bare"] == flags["misled"] == flags["moved"] == []
    assert notes(course, "misled")["repairs"] == []
    assert "<b>Q" not in course.report("hw") + course.feedback("odd", "hw")


def test_the_feedback_explains_the_students_own_draw(course):
    page = html.unescape(course.feedback("misled", "hw"))
    assert page.count("data:image/png") == 1 and page.count(" tempts.") == len(ASKED)
    for key, draw in draws_for(master_of(course), "misled").items():
        assert f"The answer is {key_text(draw)}" in page
        assert draw.wrong[0].misconception.belief in page
        assert draw.wrong[0].misconception.belief in html.unescape(course.report("hw")), key
    assert "the lab <code>one_formula</code> in lesson 01_one_formula" in page


def test_the_check_command_says_the_same_of_right_and_wrong_answers(course, tmp_path):
    said = []
    for answers in (keys(course, "eve"), tempting(course, "eve")):
        (path := tmp_path / "hw.ipynb").write_bytes(bytes(answered(course, "eve", answers)))
        said.append(re.sub(r"answer \S+ is", "answer is", course.main("check", path, status=1)))
    assert said[0] == said[1] and said[0].count("Your answer is recorded") == len(ASKED)


def test_nbgrader_grades_with_and_without_the_courses_configuration(course, tmp_path):
    before = course.scores("hw")
    assert course.button("autograde", "hw", "misled")["success"] and course.scores("hw") == before

    for folder in ("source/hw", "content"):
        shutil.copytree(course.root / folder, tmp_path / folder)
    shutil.copy(course.root / "course_seed.txt", tmp_path)
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'scaling'")
    plain = type(course)(tmp_path)
    assert plain.button("generate_assignment", "hw")["success"]
    answers = keys(course, "eve") | {NUMBER: tempting(course, "eve")[NUMBER]}
    plain.hand_in("eve", answered(plain, "eve", answers), "hw")
    run(tmp_path, "nbgrader", "autograde", "hw")
    assert [plain.scores("hw")["eve"][f"{key}_check"] for key in ASKED] == [1, 0, 1]


def test_a_set_is_recorded_and_its_directions_fit(course):
    course.main("assign", "pre", "@before")
    source = notebook_path(course.root / "source", "pre")
    assert json.loads(source.read_bytes())["metadata"]["scaling_course_sets"] == ["before"]
    assert "Nothing was changed" in course.main("assign", "pre", "@before")
    cells = {cell["id"]: cell["source"] for cell in read_cells(notebook_path(course.root / "release", "pre"))}
    assert not re.search("NotImplementedError|hint|NumPy", cells["assignment_title"])
    assert all(cells[item.id] == answer_line(item.id) for item in catalogue.chosen(["@before"]))
    both = master_of(course).cells[0]["source"]
    assert 'hint("my_flip")' in both and "a letter or a number" in both


def test_copying_a_classmates_answers_scores_near_chance(course):
    course.main("assign", "all", "@before", "@exam")
    master, students = master_of(course, "all"), [f"s{number}" for number in range(21)]
    asked = catalogue.chosen(["@before", "@exam"])
    right = chance = 0
    for copier, classmate in zip(students[1:], students, strict=False):
        theirs = draws_for(master, classmate)
        cells = answered(course, copier, {key: key_text(theirs[key]) for key in theirs}, "all").cells
        marked = check_outputs(cells, master, copier, Notes())
        right += sum(not has_failed({"outputs": outputs}) for outputs in marked.values())
        chance += sum(1 / len(draw.answers) for draw in theirs.values())
    tries = len(asked) * (len(students) - 1)
    assert all(isinstance(item, Question) for item in asked)
    # Three standard errors of 500 guesses are about 0.06.
    assert 0.05 < right / tries < chance / tries + 0.06


def test_alike_short_answers_are_no_lead(course):
    course.main("assign", "alike", CHOICE, NUMBER)
    for student in ("ann", "ben", "cyd"):
        course.hand_in(student, answered(course, student, {CHOICE: '"A"', NUMBER: "77"}, "alike"), "alike")
    course.main("grade", "alike", "--jobs", "1")
    assert len(course.scores("alike")) == 3 and 'id="leads"' not in course.report("alike")
