"""A homework from `assign` to its feedback, with one class that has a student of every kind."""

import html
import re

import pytest
from playwright.sync_api import expect

from helpers import catalogue, labs, problems
from helpers.authoring import Exercise, Question, Written
from helpers.classroom.authoring.item_cells import item_cells
from helpers.classroom.grading.variants import typed_id
from helpers.classroom.sample import write_class
from helpers.course import BUNDLE, LESSONS, answer_cells, notebook_path, read_cells
from helpers.exercises.terms import MEASUREMENTS
from tests.classroom.courses import Course, Notebook, code, full_marks
from tests.support.jupyter import jupyter_lab
from tests.support.notebook_page import NotebookPage

pytestmark = pytest.mark.xdist_group("homework")

ITEMS = ["my_flip", "my_constant", "knn_flip", "explain_distances"]
FULL = {"my_flip_check": 3, "my_constant_check": 3, "knn_flip_check": 3, "explain_distances": None}
NO_PROBLEMS = FULL | {"my_flip_check": 0, "my_constant_check": 0}
SHARED = (
    "Money is counted in such enormous numbers that it swamps how tall anybody is, and moving the zero leaves every "
    "gap as it was, so only dividing by each spread gives the two an equal voice."
)


def variant(course, problem, student_id):
    salt = problems.salt_for(int((course.root / "course_seed.txt").read_text()), "hw")
    return problems.find(problem).for_student(student_id, salt)


def key(course, student_id, written="Income does."):
    """The key, with the problems solved in another way. Without `written`, as it stands."""
    course.main("key", "hw", student_id, "--to", "key.ipynb")
    notebook = Notebook(read_cells(course.root / "key.ipynb"))
    notebook.cells = [cell for cell in notebook.cells if "mark-scheme" not in cell["id"]]
    for problem in ITEMS[:2] if written else ():
        body = variant(course, problem, student_id).another_way
        notebook.write(problem, problems.find(problem).as_code(body))
    return notebook.write("explain_distances", written) if written else notebook


@pytest.fixture(scope="module")
def new_course(new_course):
    """With one seed, since a classmate's answer does fit in a rare pair of variants."""

    def seeded():
        course = new_course()
        (course.root / "course_seed.txt").write_text(str(10**29))
        return course

    return seeded


@pytest.fixture(scope="module")
def course(new_course):
    course = new_course()
    assert "12 points, about 60 minutes" in course.main("assign", "hw", *ITEMS, "--title", "Flips and constants")
    renamed = key(course, "ann")["my_flip"]["source"].replace("steps", "moves")
    handed_in = {
        "ann": key(course, "ann"),
        "untidy": key(course, " UN tidy").strip_metadata(ids=True),
        "forgot": key(course, "forgot").write("student_id", 'student_id = ""'),
        "nameless": key(course, "ann").write("student_id", 'student_id = ""'),
        "twin": key(course, "ann"),
        "borrower": key(course, "borrower").write("my_flip", renamed),
        "wrapper": key(course, "wrapper")
        .write("my_flip", "def my_flip(*given): return theirs(*given)")
        .add(renamed.replace("my_flip", "theirs")),
        "salter": key(course, "ann").write("student_id", 'student_id = "salter"').add("student_id = 'ann'"),
        "model": key(course, "model", written=None),
        "echo1": key(course, "echo1", SHARED),
        "echo2": key(course, "echo2", f"I think {SHARED.replace('enormous', 'big')} <b>"),
    }
    for student, notebook in handed_in.items():
        course.hand_in(student, notebook, "hw")
    course.summary = course.grade("--jobs", 1, lesson="hw")
    return course


def test_each_student_is_judged_on_their_own_variant(course):
    expected = dict.fromkeys(["ann", "untidy", "forgot", "twin", "model", "echo1", "echo2"], FULL)
    expected |= {"nameless": NO_PROBLEMS, "salter": NO_PROBLEMS}
    expected |= dict.fromkeys(["borrower", "wrapper"], FULL | {"my_flip_check": 0})
    assert course.scores("hw") == expected


def test_a_missing_id_is_flagged_and_explained(course):
    assert re.search(r"forgot: No student id.*graded by it", course.summary)
    assert re.search(r"nameless: No student id.*score 0", course.summary)
    assert "Your problems depend on your student id" in course.feedback("nameless", "hw")


@pytest.mark.parametrize("student", ["ann", "forgot", "borrower"])
def test_the_graded_notebook_and_the_feedback_show_that_students_statement(course, student):
    own = variant(course, "my_flip", student)
    (shown,) = course.graded(student, "hw")["my_flip_statement"]["outputs"]
    assert shown["data"]["text/markdown"] == problems.find("my_flip").text(own)
    assert re.search(r"query is `(.*?)`", own.statement)[1] in course.feedback(student, "hw")


def test_each_planted_copy_is_a_lead_and_nobody_else_is(course):
    table = html.unescape(course.report("hw").partition('id="leads"')[2].partition("</table>")[0])
    leads = set(re.findall(r"<tr><td>(.*?)</td><td>(.*?)</td>", re.sub("</?a.*?>", "", table)))
    assert leads == {
        ("One id for several students", "ann, twin"),
        ("Not the student's own id", "twin"),
        ("Solves a classmate's variant", "borrower, ann"),
        ("Solves a classmate's variant", "salter, ann"),
        ("Solves a classmate's variant", "nameless, ann"),
        ("Solves a classmate's variant", "wrapper, ann"),
        ("Answer like the worked solution", "model"),
        ("Written answer like the model answer", "model"),
        ("Written answer like a classmate's", "echo1, echo2"),
    }
    assert all(f"{kind} ({who})" in course.summary for kind, who in leads)
    assert "def my_flip" in table and "swamps how tall" in table and "&lt;b&gt;" in course.report("hw")


def test_a_notebook_from_another_course_folder_is_named(course, new_course):
    other = new_course()
    (other.root / "course_seed.txt").write_text(str(10**28))
    other.main("assign", "hw", *ITEMS)
    other.hand_in("ann", key(course, "ann"), "hw")
    assert "another course folder" in other.main("grade", "hw", "--jobs", 1)
    assert "another course folder" not in course.summary
    assert "notebooks of another course folder" in other.main(
        "grade", "hw", "--from", course.root / "submitted", status=2
    )


def test_another_assignments_download_or_the_feedback_is_not_taken_in(course, tmp_path):
    for student in ("al", "bo", "cy"):
        (tmp_path / f"{student}.ipynb").write_bytes(bytes(Notebook.solved()))
    assert "3 notebooks of 03_distances, and none of hw" in course.main("grade", "hw", "--from", tmp_path, status=2)
    course.main("export", "--to", tmp_path / "back.zip", "--lesson", "hw")
    assert "is the feedback" in course.main("grade", "hw", "--from", tmp_path / "back.zip", status=2)
    assert "the course's own files" in course.main("grade", "hw", "--from", "autograded", status=2)
    assert not (course.root / "submitted/al").exists() and not (course.root / "intake/hw.json").exists()


def test_a_class_list_brings_the_id_that_a_student_forgot(new_course):
    course = new_course()
    course.main("assign", "hw", *ITEMS)
    (course.root / "download").mkdir()
    (course.root / "download/leeann_41_7_hw.ipynb").write_bytes(bytes(key(course, "al77").delete("student_id")))
    (course.root / "list.csv").write_text('Student,ID,SIS Login ID\n"Lee, Ann",41,AL77@example.org\n')
    course.main("grade", "hw", "--from", "download")
    assert [*course.scores("hw").values()] == [NO_PROBLEMS]
    course.main("grade", "hw", "--roster", "list.csv")
    assert [*course.scores("hw").values()] == [FULL]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("student_id = ' AB 1'  # mine", "ab1"),
        ("student_id = 17", "17"),
        ("student_id: str = str(17)", "17"),
        ("student_id = 'AB1'.strip().lower()", "ab1"),
        ('student_id = ""\nstudent_id = "ab1"', "ab1"),
        ("name, student_id = 'Ann', 'ab1'", "ab1"),
        ("me = 'ab1'\nstudent_id = f'{me}'", "ab1"),
        ("student_id = ab1", ""),
        ("student_id = input()", ""),
        ("student_id = 'ab1", ""),
        (f"student_id = '{'a' * 200}'", ""),
    ],
)
def test_the_id_is_read_without_running_anything(source, found):
    assert typed_id([code(source, "student_id", solution=True)]) == found


def test_check_passes_a_key_anywhere_and_asks_for_a_missing_id(course, tmp_path):
    (tmp_path / "mine.ipynb").write_bytes(bytes(key(course, "zed")))
    printed = Course(tmp_path).main("check", "mine.ipynb")
    assert "3 of 3 checks pass" in printed and "not in this notebook" not in printed
    assert "3 of 3 checks pass" in course.main("check", tmp_path / "mine.ipynb")
    assert "between the quotes" in course.main("check", "release/hw/hw.ipynb", status=1)


def test_stock_nbgrader_grades_a_homework(new_course):
    course = new_course()
    course.main("assign", "hw", *ITEMS)
    release = (course.root / "release/hw/hw.ipynb").read_bytes()
    assert course.button("generate_assignment", "hw")["success"]
    assert (course.root / "release/hw/hw.ipynb").read_bytes() == release
    course.hand_in("ann", key(course, "ann").write("my_flip", key(course, "bob")["my_flip"]["source"]), "hw")
    (course.root / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "scaling"')
    course.run("nbgrader", "autograde", "hw")
    assert course.scores("hw") == {"ann": FULL | {"my_flip_check": 0}}


def test_the_release_asks_for_the_id_first_and_gives_nothing_away(course):
    cells = Notebook.blank("hw", course.root).cells
    assert [*answer_cells(cells)] == ["student_id", *ITEMS]
    assert answer_cells(cells)["student_id"]["source"] == 'student_id = ""'
    assert cells[0]["source"].startswith("# Flips and constants")
    assert all("raises-exception" in cell["metadata"]["tags"] for cell in cells if cell["id"].endswith("_check"))
    text = (course.root / "release/hw/hw.ipynb").read_text("utf-8")
    seed = (course.root / "course_seed.txt").read_text().strip()
    assert not re.search(rf"{seed}|fresh=True|Mark scheme|solution\(|near, far", text)


def test_exercises_alone_need_no_id_and_their_key_earns_full_marks(new_course):
    course = new_course()
    course.main("assign", "hw", "iqr_constant", "honest_scores", "save_pipeline", "explain_distances")
    assert "student_id" not in (course.root / "release/hw/hw.ipynb").read_text("utf-8")
    course.main("key", "hw", "ann", "--to", "submitted/ann/hw/hw.ipynb")
    course.main("grade", "hw")
    assert course.scores("hw") == {"ann": full_marks("hw", course.root)}


def test_a_sample_class_types_the_ids_of_its_class_list_and_raises_no_lead(new_course):
    course = new_course()
    course.main("assign", "hw", *ITEMS)
    roster = write_class("hw", 6, course.root / "sample.zip", course.root)
    summary = course.main("grade", "hw", "--from", "sample.zip", "--roster", roster, "--jobs", 1)
    assert "6 graded" in summary and "Leads" not in summary and "student id" not in summary
    assert {scores["my_flip_check"] for scores in course.scores("hw").values()} >= {3}


def test_the_list_has_every_item(tmp_path):
    rows = re.findall(r"^(\w+) +\w+ +(\d\d_\w+) +\d+ +\d+$", Course(tmp_path).main("assign", "--list"), re.MULTILINE)
    sources = {lesson: read_cells(notebook_path(BUNDLE / "source", lesson)) for lesson in LESSONS}
    in_lessons = [(item, lesson) for lesson, cells in sources.items() for item in answer_cells(cells)]
    others = [(item.id, item.lesson) for item in (*problems.every(), *labs.every(), *catalogue.every(Question))]
    assert sorted(rows) == sorted([*in_lessons, *others])


def test_no_item_points_back_into_its_lesson():
    items = {item.id: item_cells(item, 1, "")[0]["source"] for item in catalogue.every(Exercise, Written)}
    pointer = r"\blab\b|lesson|opening|(cell|one|argument) above|figure|those numbers|solution\("
    assert [item for item, text in items.items() if re.search(pointer, text)] == []
    solved = read_cells(notebook_path(BUNDLE / "solutions", "09_real_data"))
    printed = "".join("".join(output.get("text", "")) for cell in solved for output in cell["outputs"])
    assert all(figure in printed for figure in re.findall(r"[\d.]+ ± \d\.\d+|[\d.]+%", MEASUREMENTS))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["assign", "new", "my_flp"], 'Did you mean "my_flip"'),
        (["assign", "new", "my_flip", "my_flip"], "listed 2 times"),
        (["assign", "my_flip", "knn_flip"], "Give a name"),
        (["assign", "new"], "Give a name"),
        (["assign", "../new", "my_flip"], "cannot name"),
        (["assign", "week [1]", "my_flip"], "cannot name"),
        (["assign", "03_distances", "my_flip"], "is taken"),
        (["assign", "HW", "my_flip"], "is taken"),
        (["assign", "hw", "my_flip"], "have handed in"),
        (["key", "hw", " ", "--to", "new.ipynb"], "Give the id"),
        (["key", "wh", "ann", "--to", "new.ipynb"], "no lesson called"),
        (["key", "hw", "ann", "--to", "release/hw/new.ipynb"], "could reach the students"),
        (["key", "hw", "ann", "--to", "autograded/ann/hw/hw.ipynb"], "is not a key"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(course, words, message):
    before = {path: path.stat().st_mtime_ns for path in course.root.rglob("*.ipynb")}
    assert message in course.main(*words, status=2)
    assert {path: path.stat().st_mtime_ns for path in course.root.rglob("*.ipynb")} == before


def test_assigning_again_replaces_only_what_nobody_edited(new_course):
    course = new_course()
    course.main("assign", "hw", "my_flip")
    assert "Nothing was changed" in course.main("assign", "hw", "my_flip")
    assert "replaces the earlier hw" in course.main("assign", "hw", "my_tail")
    with course.gradebook() as gradebook:
        assert [cell.name for cell in gradebook.find_notebook("hw", "hw").grade_cells] == ["my_tail_check"]
    source = course.root / "source/hw/hw.ipynb"
    source.write_text(edited := source.read_text("utf-8").replace('"points": 2', '"points": 5'), "utf-8")
    assert "your own work" in course.main("assign", "hw", "my_tail", status=2)
    assert source.read_text("utf-8") == edited


@pytest.mark.browser
def test_a_student_types_an_id_sees_their_problem_and_solves_it(course, page):
    course.main("handout", "hw", "--to", "home/hw.ipynb")
    own = variant(course, "my_flip", "ann")
    query = re.search(r"query is `(.*?)`", own.statement)[1]
    with jupyter_lab(course.root) as address:
        notebook = NotebookPage(page, address, "home/hw.ipynb")
        notebook.run_all()
        expect(notebook.cell("my_flip_statement")).to_contain_text("Type it between the quotes")
        notebook.type_into("student_id", 'student_id = " Ann "')
        expect(notebook.run("student_id", "my_flip_statement").locator(".jp-RenderedMarkdown")).to_contain_text(query)
        notebook.type_into("my_flip", problems.find("my_flip").as_code(own.worked))
        expect(notebook.run("my_flip", "my_flip_check")).to_contain_text("✓ my_flip: Right")
        notebook.shut_down()

        with course.gradebook() as gradebook:
            submission = gradebook.find_submission_notebook("hw", "hw", "ann").id
        # The marking page fetches MathJax from the internet.
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{address}/formgrader/submissions/{submission}/")
        expect(page.locator(".output_markdown").first).to_contain_text(query)
