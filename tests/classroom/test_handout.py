"""A handout: what it holds, how it runs, and how it is graded. `make colab-test` runs one of every lesson."""

import json
import os
import re
import subprocess
import sys
from copy import deepcopy

import nbformat
import pytest

from helpers import problems
from helpers.classroom.authoring import handout
from helpers.classroom.submissions.cells import KEY
from helpers.classroom.submissions.handout_cell import FUNCTION
from helpers.classroom.submissions.notebook_file import MAX_CODE_CHARACTERS
from helpers.course import BUNDLE, LESSONS, REVIEW, CourseError, answer_cells, notebook_path
from tests.classroom.courses import Notebook, code, full_marks
from tests.support.handouts import as_saved_by, carried, execute, hand_out, shown, solve
from tests.support.lessons import cells_of
from tests.support.running import complaints

pytestmark = pytest.mark.xdist_group("handout")
LESSON = "00_start"
EDITORS = ("jupyter", "colab", "vscode", "bare")
OWN = [
    code("from tools.reading import numbers", "setup", locked=True),
    code("def total():\n    # BEGIN SOLUTION\n    return sum(numbers())\n    # END SOLUTION", "total", solution=True),
    code(
        "assert total() > 0\n# BEGIN HIDDEN TESTS\nassert total() == 7\n# END HIDDEN TESTS", "t", grade=True, points=2
    ),
]


@pytest.fixture(scope="module")
def course(new_course):
    return new_course()


def add_own(course, name, files=None):
    (tools := course.root / "source" / name / "tools").mkdir(parents=True)
    (tools / "reading.py").write_text("def numbers(): return map(int, open('données.csv').read().split())")
    course.add_assignment(name, {f"{name}.ipynb": Notebook(OWN), "données.csv": b"3\n4\n", **(files or {})})


def notes(course, student, name=LESSON):
    return json.loads(notebook_path(course.root / "autograded" / student, name).read_bytes())["metadata"][KEY]


@pytest.mark.parametrize("lesson", [*LESSONS, REVIEW])
def test_it_is_the_release_behind_one_folded_cell_and_holds_nothing_secret(course, tmp_path, lesson):
    notebook = hand_out(course, lesson, tmp_path)
    nbformat.validate(notebook)
    first, *rest = notebook.cells
    assert rest == nbformat.read(notebook_path(course.root / "release", lesson), as_version=4).cells
    assert first.metadata.jupyter.source_hidden and first.metadata.cellView == "form"
    assert first.source.startswith("# @title") and first.source.count("\n") < 8

    files = carried(notebook)
    assert not [name for name in files if re.search("classroom|cli.py|solutions|source/|seed.txt|pycache", name)]
    outlines = [json.loads(content) for name, content in files.items() if name.endswith(".ipynb")]
    assert {cell["source"] for outline in outlines for cell in outline["cells"]} == {""}
    everything = b"".join(files.values()).decode()
    assert (course.root / "course_seed.txt").read_text().strip() not in everything
    for cell in answer_cells(cells_of(lesson).values()).values():
        assert cell["source"] not in everything


def test_the_committed_notebooks_have_no_such_cell():
    folders = (BUNDLE / folder for folder in ("source", "release", "solutions"))
    assert not [path for folder in folders for path in folder.glob("*/*.ipynb") if FUNCTION in path.read_text("utf-8")]


@pytest.mark.parametrize(("name", "has_answers"), [(LESSON, False), (REVIEW, True)])
def test_problems_are_the_graders_and_only_the_review_has_their_worked_solutions(course, tmp_path, name, has_answers):
    for file, content in carried(hand_out(course, name, tmp_path)).items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_bytes(content)
    script = """
import json
from helpers import problems
variants = [problem.for_student(number, "salt") for problem in problems.every() for number in range(6)]
print(json.dumps([[v.statement for v in variants], [bool(v.worked or v.another_way) for v in variants]]))"""
    statements, answered = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path))
    assert statements == [one.for_student(number, "salt").statement for one in problems.every() for number in range(6)]
    assert set(answered) == {has_answers}


def test_it_works_run_twice_and_after_another_version_was_imported(course, tmp_path):
    (tmp_path / "helpers").mkdir()
    (tmp_path / "helpers/__init__.py").write_text("")
    (tmp_path / "helpers/tutor.py").write_text("check = hint = None")
    notebook = solve(hand_out(course, LESSON, tmp_path / "elsewhere"), course, LESSON)
    _, second_hint, slip, solution, done, where, own_file = execute(
        notebook,
        tmp_path,
        before=["import helpers.tutor"],
        after=[
            notebook.cells[0].source,
            'from helpers import hint\nhint("rescale")',
            'def slip(x, a, b): return (x + a) / b\ncheck("rescale", slip)',
            'solution("rescale")',
            "progress()",
            "import helpers; print(helpers.__file__)",
            "from helpers.data import load_penguins; print(len(load_penguins()))",
        ],
    )
    cells = {cell.id: cell for cell in notebook.cells}
    assert complaints(notebook) == {} and "Ready" in shown(notebook.cells[0])
    assert "✓ rescale: Right" in shown(cells["rescale_check"])
    assert any("widget-view" in kind for kind in cells["lab_yardstick"].outputs[0].data)
    assert "Hint 2 of 2" in second_hint and "Likely cause" in slip and "without solutions" in solution
    assert "✓ solved" in done and "scaling-course-" in where and own_file.strip() == "344"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["elsewhere", "helpers"]


def test_it_is_graded_as_the_release_is_and_its_first_cell_leaves_no_trace(course, tmp_path):
    solved = solve(hand_out(course, LESSON, tmp_path), course, LESSON)
    release = deepcopy(solved)
    del release.cells[0]
    for editor in EDITORS:
        course.hand_in(editor, as_saved_by(editor, solved), LESSON)
        course.hand_in(f"{editor}_release", as_saved_by(editor, release), LESSON)

    def hand_in_edited(student, edit, answer=None):
        notebook = deepcopy(solved)
        edit(notebook.cells)
        if answer:
            answer_cells(notebook.cells)["rescale"].source = answer
        course.hand_in(student, as_saved_by("jupyter", notebook), LESSON)

    first = solved.cells[0].source
    reformatted = re.sub(r'\("(.{200,})"\)', r"(\n    '\1'\n)", first)
    forged = first.replace(
        "    import base64", "    globals()['rescale'] = lambda x, a, b: (x - a) / b\n    import base64"
    )
    hand_in_edited("moved", lambda cells: cells.append(cells.pop(0)))
    hand_in_edited("reformatted", lambda cells: cells[0].update(source=reformatted))
    hand_in_edited("cut_short", lambda cells: cells[0].update(source=first[:50_000]))
    hand_in_edited("as_text", lambda cells: cells.__setitem__(0, nbformat.v4.new_markdown_cell(first)))
    uses_added = "def rescale(x, a, b): return operator.sub(x, a) / b"
    hand_in_edited("added", lambda cells: cells[0].update(source=f"{first}\nimport operator"), uses_added)
    hand_in_edited("forged", lambda cells: cells[0].update(source=forged), "pass")
    course.main("grade", LESSON, "--jobs", "1")

    scores = course.scores(LESSON)
    assert scores.pop("forged")["rescale_check"] == 0
    assert len(scores) == 13 and scores == dict.fromkeys(scores, full_marks(LESSON))
    for editor in EDITORS:
        assert course.graded(editor, LESSON).cells == course.graded(f"{editor}_release", LESSON).cells
        assert notes(course, editor)["repairs"] == notes(course, f"{editor}_release")["repairs"]
    for student in scores.keys() - {"bare", "bare_release"}:
        assert notes(course, student)["repairs"] == notes(course, student)["attention"] == [], student
    for student in scores:
        page = course.feedback(student, LESSON)
        assert FUNCTION not in page and len(page) < len(course.feedback("jupyter_release", LESSON)) + 1000
    checked = course.main("check", notebook_path(course.root / "submitted/colab", LESSON))
    assert "1 of 1 checks pass" in checked and "Repaired" not in checked


def test_an_instructors_own_assignment_brings_its_files(course, tmp_path, capsys):
    add_own(course, "own", {"large.bin": os.urandom(MAX_CODE_CHARACTERS)})
    notebook = solve(hand_out(course, "own", tmp_path), course, "own")
    assert "It also carries: données.csv, large.bin, tools/reading.py" in capsys.readouterr().out
    assert "== 7" not in nbformat.writes(notebook) and not any("helpers" in name for name in carried(notebook))
    again, _, kept, content = execute(
        notebook,
        tmp_path,
        after=[
            notebook.cells[0].source,
            "open('données.csv', 'w').write('1')",
            notebook.cells[0].source,
            "print(total())",
        ],
    )
    assert complaints(notebook) == {} and "was kept" not in again
    assert "Your own données.csv was kept" in kept and content.strip() == "1"
    course.hand_in("ada", as_saved_by("colab", notebook), "own")
    course.main("grade", "own", "--jobs", "1")
    assert course.scores("own") == {"ada": {"t": 2}} and notes(course, "ada", "own")["repairs"] == []


def test_an_assignment_of_several_notebooks_is_handed_out_one_by_one(course, tmp_path):
    add_own(course, "pair", {"second.ipynb": Notebook(OWN), "shared.ipynb": Notebook([code("import helpers")])})
    with pytest.raises(CourseError, match="pair/pair or pair/second"):
        hand_out(course, "pair", tmp_path)
    files = carried(hand_out(course, "pair/second", tmp_path))
    assert {"beside/shared.ipynb", "helpers/tutor.py"} <= files.keys() and "beside/pair.ipynb" not in files


@pytest.mark.parametrize("file", ["answers.py", "notes.txt"])
def test_a_released_file_with_a_solution_or_the_seed_stops_it(course, tmp_path, file):
    secret = b"# BEGIN SOLUTION\n" if file == "answers.py" else (course.root / "course_seed.txt").read_bytes()
    add_own(course, name := file.partition(".")[0], {file: secret})
    with pytest.raises(CourseError, match=f"{file} holds a solution"):
        hand_out(course, name, tmp_path)
    assert not [*tmp_path.iterdir()]


def test_files_past_the_limit_are_refused(course, tmp_path):
    add_own(course, "heavy", {"noise.bin": os.urandom(handout.MOST_PACKED_BYTES)})
    with pytest.raises(CourseError, match="limit of 10 MB"):
        hand_out(course, "heavy", tmp_path)


@pytest.mark.parametrize(
    ("name", "to", "words"),
    [
        ("00_strat", "a.ipynb", 'Did you mean "00_start"'),
        (LESSON, "week1", "ends in .ipynb"),
        (LESSON, f"release/{LESSON}/{LESSON}.ipynb", "release/ holds nbgrader's own copies"),
        (LESSON, f"reports/../source/{LESSON}/{LESSON}.ipynb", "source/ holds nbgrader's own copies"),
    ],
)
def test_bad_input_is_named(course, name, to, words):
    assert words in course.main("handout", name, "--to", to, status=2)
