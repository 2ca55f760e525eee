"""An instructor's own items, from `new` to a grade."""

import re
import shutil

import nbformat
import pytest

from tests.classroom.courses import Course, Notebook
from tests.support.handouts import carried, execute, shown

KINDS = {"problem": "my_rain", "exercise": "centre", "written": "explain_refit", "lab": "stretch"}
RAIN = "day,millimetres\n" + "".join(f"{day},{day**1.5:.1f}\n" for day in range(1, 31))


def edit(course, item_id, old, new):
    path = course.root / "content" / f"{item_id}.py"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def read_own_table(course, opening='data_file("rain.csv")', declared='data=["rain.csv"], '):
    (course.root / "content" / "rain.csv").write_text(RAIN)
    reading = f"import pandas as pd\nfrom helpers.authoring import data_file\nVALUES = pd.read_csv({opening})"
    edit(course, "my_rain", "\nVALUES = ", f"\n{reading}['millimetres'].to_numpy()\n_ = ")
    edit(course, "my_rain", "@problem(", f"@problem({declared}")


@pytest.fixture
def course(tmp_path):
    """A course folder with no lessons, which `new` and `verify` do not need."""
    for file, text in {"nbgrader_config.py": "", "course_seed.txt": "1" * 30}.items():
        (tmp_path / file).write_text(text)
    made = Course(tmp_path)
    for kind, item_id in KINDS.items():
        made.main("new", kind, item_id)
    return made


def test_each_new_item_works_as_it_is_and_is_listed(course):
    course.main("new", "question", "ask_range")
    kinds = KINDS | {"question": "ask_range"}
    assert sorted(course.main("verify").splitlines()) == sorted(f"✓ {item_id}" for item_id in kinds.values())
    listed = re.findall(r"^(\w+) +(\w+) +content/", course.main("assign", "--list"), re.MULTILINE)
    assert {kind: item_id for item_id, kind in listed} == kinds


@pytest.mark.parametrize(
    ("item_id", "old", "new", "fault"),
    [
        ("centre", "x - np.mean(x)", "x + np.mean(x)", "`worked` fails on the visible cases"),
        ("centre", "x - np.mean(x)", "x - pd.Series(x).mean()", "NameError"),
        ("centre", "x - np.median(x)", "x - x.mean()", "`median_for_mean` passes"),
        ("centre", "rng.normal", "np.random.normal", "One seed gives different cases"),
        ("centre", "in (5, 8)", "in ()", "typed in, passes"),
        ("centre", "x - x.mean(),", "x - x.maen(),", r"content/centre.py, line 13: AttributeError"),
        ("centre", "6.0])}", '6.0]), "f": median_for_mean}', "Wrap a function in `given`"),
        ("my_rain", "number(rng, 5, 35, digits=1), number(rng, 65, 95, digits=1)", "25, 75", "classmate's answer"),
        ("my_rain", "number(rng, 5, 35, digits=1)", "np.random.uniform(5, 35)", "One id gives different variants"),
        ("centre", "x - x.mean(),", "__import__('pandas').Series(x, [*map(str, x)]),", "Return a dict"),
        ("stretch", "[0, 10 / b]", "[0, 10]", "changes no picture"),
        ("explain_refit", "minutes=8", "points=5", "its mark scheme only 2"),
        ("stretch", "start=1", "start=3", "not one of its stops"),
        ("stretch", "[0, 10 / b]", "[0, 10 / (b - 5)]", r"content/stretch.py, line \d+: ZeroDivisionError"),
    ],
)
def test_verify_names_a_fault(course, item_id, old, new, fault):
    edit(course, item_id, old, new)
    assert re.search(f"✗ {item_id} .*{fault}", course.main("verify", item_id, status=1))


def test_verify_finds_a_data_file_that_would_not_travel(course):
    read_own_table(course, declared="")
    assert "list it in `data`" in course.main("verify", "my_rain", status=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points=1,", "points=1", r"content/centre.py, line \d+: invalid syntax"),
        ("import numpy as np", "import nampy as np", "content/centre.py, line 3: ModuleNotFoundError"),
        ("points=1,", "pionts=1,", r"content/centre.py, line \d+: TypeError.*pionts"),
        ("points=1,", "points='1',", r"content/centre.py, line \d+: .*must be a number"),
        ("points=1,", "data=['gone.csv'],", r"content/centre.py, line \d+: .*gone.csv"),
        ("points=1,", "data=['../course_seed.txt'],", "not beside it"),
        ("points=1,", "imports='x = 1',", "must be import statements"),
        ("centre", "knn_flip", r"content/centre.py, line \d+: The id knn_flip is already taken by the course's"),
        ("centre", "my_rain", r"content/my_rain.py, line \d+: .* already taken by content/centre.py, line \d+"),
    ],
)
def test_a_broken_file_or_a_taken_id_is_refused_by_name(course, old, new, message):
    edit(course, "centre", old, new)
    for words in (["verify"], ["assign", "--list"]):
        said = course.main(*words, status=2)
        assert re.search(message, said) and "Traceback" not in said


@pytest.mark.parametrize("item_id", ["centre", "knn_flip", "../up", "two words", "class", "check", "np", "number"])
def test_new_refuses_an_id_and_changes_nothing(course, item_id):
    before = {path: path.read_bytes() for path in course.root.rglob("*.py")}
    course.main("new", "problem", item_id, status=2)
    assert {path: path.read_bytes() for path in course.root.rglob("*.py")} == before


@pytest.fixture(scope="module")
def assigned(new_course):
    course = new_course()
    for kind, item_id in KINDS.items():
        course.main("new", kind, item_id)
    read_own_table(course)
    course.main("assign", "hw", *KINDS.values(), "rescale")
    course.main("key", "hw", "ab1", "--to", "keys/ab1.ipynb")
    return course


@pytest.fixture
def homework(assigned, tmp_path):
    return Course(shutil.copytree(assigned.root, tmp_path / "course"))


def solved_for_ab1(course):
    return Notebook(nbformat.read(course.root / "keys" / "ab1.ipynb", 4).cells)


def test_a_handout_carries_its_items_and_no_answer(homework, tmp_path):
    homework.main("new", "problem", "my_next_week")
    homework.main("handout", "hw", "--to", tmp_path / "home" / "hw.ipynb")
    handout, key = nbformat.read(tmp_path / "home" / "hw.ipynb", 4), solved_for_ab1(homework)
    everything = b"".join(carried(handout).values()) + nbformat.writes(handout).encode()
    for secret in (b"my_next_week", b"x - np.mean(x)\"", b"/ (high - low)'", b"keep the first scaler", b"reuse those"):
        assert secret not in everything
    for cell in handout.cells:
        if cell.id in ("student_id", "my_rain", "centre", "rescale"):
            cell.source = key[cell.id]["source"]
    shutil.rmtree(homework.root)
    after = ['hint("my_rain")', 'hint("explain_refit")', 'open("rain.csv").readline()']
    problem_hint, written_hint, header = execute(handout, tmp_path / "home", after=after)
    assert "Which number is a" in problem_hint and "Follow one raw value" in written_hint and "millimetres" in header
    outputs = {cell.id: shown(cell) for cell in handout.cells if cell.cell_type == "code"}
    assert all(f"✓ {name}: Right" in outputs[f"{name}_check"] for name in ("my_rain", "centre", "rescale"))
    assert "The slope is 1" in outputs["lab_stretch"]


def test_a_handout_refuses_a_model_answer_that_it_cannot_blank(homework):
    edit(homework, "explain_refit", "\nexplain_refit =", '\nPOINT = "Reuse them."\nexplain_refit =')
    edit(homework, "explain_refit", "mark_scheme=[", "mark_scheme=[POINT,")
    assert "Students could read the answer" in homework.main("handout", "hw", "--to", "hw.ipynb", status=2)


def test_no_handout_is_written_that_could_not_work(homework):
    edit(homework, "my_rain", '@problem(data=["rain.csv"], ', "@problem(")
    assert "list it in `data`" in homework.main("handout", "hw", "--to", "hw.ipynb", status=2)
    (homework.root / "content" / "my_rain.py").unlink()
    assert "needs its file" in homework.main("handout", "hw", "--to", "hw.ipynb", status=2)
    assert not (homework.root / "hw.ipynb").exists()


def test_own_items_are_graded_diagnosed_marked_and_regraded_after_an_edit(homework):
    key = solved_for_ab1(homework)
    planted = b"from helpers.authoring import *\nopen(__file__ + '.ran', 'w')"
    posing = {"nbgrader_config.py": b"", "course_seed.txt": b"2" * 30, "content/centre.py": planted}
    reads_table = key["centre"]["source"] + "\nRAIN = open('rain.csv').read()"
    homework.hand_in("right", {"hw.ipynb": Notebook(key.cells).write("centre", reads_table), **posing}, "hw")
    slips = Notebook(key.cells).write("centre", "def centre(x):\n    return x - np.median(x)")
    homework.hand_in("slips", slips.write("my_rain", key["my_rain"]["source"].replace("x - np", "x + np")), "hw")
    homework.hand_in("copier", Notebook(key.cells).write("student_id", 'student_id = "cd2"'), "hw")
    assert "edited" not in homework.grade(lesson="hw")
    scores = {who: (row["my_rain_check"], row["centre_check"]) for who, row in homework.scores("hw").items()}
    assert scores == {"right": (2, 1), "slips": (0, 0), "copier": (0, 1)}
    assert not [*homework.root.rglob("*.ran")]
    assert "That is the median" in homework.report("hw") and "x + np.median(x)" in homework.feedback("slips", "hw")

    homework.main("mark", "hw")
    (sheet,) = (homework.root / "marking" / "hw").glob("*.csv")
    assert "reuse those constants" in sheet.read_text("utf-8-sig")
    with homework.gradebook() as gradebook:
        gradebook.find_grade("explain_refit", "hw", "hw", "right").manual_score = 1.5
        gradebook.db.commit()

    edit(homework, "centre", "x - x.mean()", "x - np.median(x)")
    assert "changed since grading" in homework.main("export", "--lesson", "hw", "--to", "grades.csv", status=2)
    said = homework.grade(lesson="hw")
    assert "centre was edited, so 3 regraded" in said and "my_rain was edited" not in said
    assert {who: row["centre_check"] for who, row in homework.scores("hw").items()} == dict(right=0, slips=1, copier=0)
    with homework.gradebook() as gradebook:
        assert gradebook.find_grade("explain_refit", "hw", "hw", "right").score == 1.5


def test_the_generated_class_answers_own_items(homework):
    homework.run("python", "-m", "helpers.classroom.sample", "hw", "--students", "30", "--to", "hw.zip")
    assert "29 graded" in homework.grade("--from", "hw.zip", lesson="hw")
    for cell, points in {"my_rain_check": 2, "centre_check": 1}.items():
        assert {row[cell] for row in homework.scores("hw").values()} == {0, points}
