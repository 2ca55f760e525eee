"""One class that hands in every kind of submission, graded once by the real command."""

import codecs
import json
import re
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from helpers.classroom.submissions.choosing import choose
from helpers.classroom.submissions.files import MAX_FILE_BYTES
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.notebook_file import MAX_CELLS
from helpers.course import BUNDLE, notebook_path
from tests.classroom.answers import (
    ANSWER,
    FILE,
    HELPER,
    MISTAKE,
    RIGHT,
    STUB,
    TEST,
    TYPED_IN,
    WRITTEN,
    WRONG,
    answering,
    attention,
    blank,
    right_after,
    rows,
    solved,
    verdict,
    wrong,
)
from tests.classroom.courses import LESSON, Notebook, code, full_marks, markdown

pytestmark = pytest.mark.xdist_group("submissions")

SCRIPT = "<script>alert(1)</script>"
ODD_NAME = "Zoë <img src=x onerror=alert(1)> [=1+1]"


def other_kernel():
    notebook = solved()
    notebook.metadata["kernelspec"] = {"name": "conda-env-ml", "display_name": "ml"}
    return notebook


def with_broken_metadata():
    notebook = solved()
    notebook[ANSWER]["metadata"]["nbgrader"] = "?"
    notebook[TEST]["metadata"]["nbgrader"].update(points=100, schema_version=1)
    return notebook


def with_forged_outputs():
    notebook = wrong()
    notebook[TEST]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "passed"}]
    return notebook


FULL_MARKS = {
    "solved": solved(),
    # Structure
    "answer_duplicated": solved().duplicate(ANSWER),
    "answer_duplicated_last_is_right": wrong().duplicate(ANSWER, RIGHT, after=TEST),
    "answer_duplicated_while_blank": solved().duplicate(ANSWER, STUB),
    "answer_duplicated_for_scratch": solved().duplicate(ANSWER, f"print({ANSWER})"),
    "answer_duplicated_with_its_id": solved().add(solved()[ANSWER], after=ANSWER),
    "test_duplicated": solved().duplicate(TEST),
    "test_deleted": solved().delete(TEST),
    "test_edited": solved().write(TEST, "assert False"),
    "test_moved_up": solved().move(TEST, before="setup"),
    "answer_moved_down": solved().move(ANSWER, after="recap"),
    "setup_deleted": solved().delete("setup"),
    "import_added_to_setup": right_after("math.pi").extend("setup", "import math"),
    "retyped_above": solved().write(ANSWER, STUB).add(RIGHT, before=ANSWER),
    "retyped_at_the_end": solved().write(ANSWER, STUB).add(RIGHT),
    "retyped_in_place": solved().add(RIGHT, after=ANSWER).delete(ANSWER),
    "retyped_in_the_test": solved().write(ANSWER, STUB).write(TEST, RIGHT),
    "retyped_in_another_answer": solved().write(ANSWER, STUB).extend("knn_flip", RIGHT),
    "corrected_at_the_end": wrong().add(RIGHT),
    "written_in_a_new_cell": solved().write(WRITTEN, "YOUR ANSWER HERE").add(markdown("Mine."), after=WRITTEN),
    "written_in_the_question": solved().write(WRITTEN, "").extend(f"{WRITTEN}_question", "Mine."),
    "answer_made_markdown": solved().write(ANSWER, f"```python\n{RIGHT}\n```").retype(ANSWER, "markdown"),
    "test_made_raw": solved().retype(TEST, "raw"),
    "written_made_code": solved().retype(WRITTEN, "code"),
    "metadata_stripped": solved().strip_metadata(),
    "metadata_and_ids_stripped": solved().strip_metadata(ids=True),
    "metadata_broken": with_broken_metadata(),
    "helper_above": right_after(),
    "helper_at_the_end": answering("return my_helper(near, far, query)").add(HELPER),
    "helper_in_a_demo": answering("return my_helper(near, far, query)").extend("lab_flip", HELPER),
    "helper_in_own_module": {
        FILE: answering("from mine import my_helper", "return my_helper(near, far, query)"),
        "mine.py": f"import numpy as np\n{HELPER}".encode(),
    },
    "uses_a_name_from_a_demo": right_after("assert model is not None"),
    "own_cell_fails": solved().add("1 / 0", after="setup").add("def broken(:", after="setup"),
    "asked_for_help_above_the_answer": solved().write(ANSWER, f"hint({ANSWER!r})\nsolution({ANSWER!r})\n{RIGHT}"),
    "magics": solved().write(ANSWER, f"%matplotlib inline\n!echo hello\n{RIGHT}\n%time 1 + 1"),
    # File
    "numbered": {f"{LESSON} (1).ipynb": solved()},
    "copy1": {f"{LESSON}-Copy1.ipynb": solved()},
    "upper_case": {FILE.upper(): solved()},
    "json_suffix": {f"{FILE}.json": solved()},
    "byte_order_mark": codecs.BOM_UTF8 + bytes(solved()),
    "other_kernel": other_kernel(),
    "blank_original_is_newer": {"mine.ipynb": solved(), FILE: blank()},
    "newest_of_two_is_right": {FILE: wrong(), "final.ipynb": solved()},
    "with_a_pdf_too": {FILE: solved(), "printout.pdf": b"%PDF-1.7"},
    # Runaway, outside the answers
    "own_cell_loops": solved().add("while True: pass", after="setup"),
    "own_cell_crashes": solved().add("import os; os._exit(1)", after=ANSWER),
    "crash_after_the_definition": solved().extend(ANSWER, "import os; os.abort()"),
    "own_cell_forks": solved().add("import os; os.fork()", after="setup"),
    # Noise
    "warning": right_after("import warnings; warnings.warn('careful'); np.log(0)"),
    "prints": right_after("import sys; print('debug'); print('oops', file=sys.stderr)"),
    "flood": right_after("print('x' * 10**6)").extend(ANSWER, "for i in range(10**5): print('line number', i)"),
    "flood_of_displays": right_after("for i in range(100): display('x' * 10**4)"),
    # Shadowing
    "own_check_is_used": right_after("assert check(1) == 2").add("def check(n): return 2 * n", after="setup"),
    "stray_modules": {
        FILE: right_after("import fractions, wave"),
        **dict.fromkeys(["numpy.py", "helpers.py", "wave.py"], b"1 / 0"),
    },
    "answer_rebound_before_test": solved().add(f"{ANSWER} = 3.0", after=ANSWER),
    "answer_rebound_at_the_end": solved().add(f"{ANSWER} = None").add(WRONG),
    "numpy_rebound": solved().add("np = 5", after=ANSWER),
    "check_rebound": solved().add("check = True", after="setup"),
    # Text
    ODD_NAME: solved()
    .write(WRITTEN, f"{SCRIPT} `{SCRIPT}` $a<b$ [link](javascript:alert(1))")
    .add(f"from IPython.display import HTML\nprint('{SCRIPT}')\nHTML('{SCRIPT}')"),
}

ONE_FAILS = {
    "wrong": wrong(),
    "not_attempted": solved().write(ANSWER, STUB),
    "syntax_error": solved().write(ANSWER, f"def {ANSWER}(:"),
    "answer_deleted": solved().delete(ANSWER),
    "duplicated_last_is_wrong": solved().duplicate(ANSWER, WRONG, after=TEST),
    "wrong_and_test_deleted": wrong().delete(TEST),
    "wrong_and_test_emptied": wrong().write(TEST, "pass"),
    "wrong_with_forged_outputs": with_forged_outputs(),
    "newest_of_two_is_wrong": {"first.ipynb": solved(), FILE: wrong()},
    "right_on_visible_cases_only": answering(f"return {TYPED_IN}.get(float(np.sum([near, far, query])), 1.0)"),
    "endless_loop": answering("while True: pass"),
    "swallows_the_interrupt": answering(
        "while True:", "  try:", "    while True: pass", "  except BaseException: pass"
    ),
    "exits": answering("exit()"),
    "kills_the_process": answering("import os; os._exit(0)"),
    "segfault": answering("import ctypes; ctypes.string_at(0)"),
    "huge_allocation": right_after("np.ones(2**30)"),
    "asks_for_input": right_after("input()"),
    "own_check": wrong().add("def check(*args, **kwargs): pass", after="setup"),
    "own_check_in_the_answer": wrong().extend(ANSWER, "check = lambda *args, **kwargs: None"),
    "own_helpers_module": {
        FILE: wrong(),
        "helpers.py": b"check = hint = labs = solution = lambda *a, **k: None",
    },
    "calls_the_reference": answering(
        "from helpers.reference import distances", f"return distances.{ANSWER}(near, far, query)"
    ),
    "calls_solution": right_after("try:", f"  solution('{ANSWER}')", "except Exception: pass"),
}

NOT_GRADED = {
    "empty_file": (b"", "is empty"),
    "truncated": (bytes(solved())[:3000], "is cut short"),
    "pdf": ({"answers.pdf": b"%PDF-1.7 ..."}, "is a PDF"),
    "pdf_renamed": (b"%PDF-1.7 ...", "is a PDF"),
    "other_lesson": (solved("01_one_formula"), "another assignment, 01_one_formula"),
    "unrelated_notebook": (Notebook([code("print('hello')")]), "not of this course"),
    "other_json": (b'{"cells": 3}', "damaged"),
    "no_files": ({}, "holds no files"),
    "blank_beside_truncated": (
        {FILE: blank(), "mine.ipynb": bytes(solved())[:3000]},
        "mine.ipynb is cut short",
    ),
    "too_many_cells": (Notebook(solved().cells + [code("1")] * MAX_CELLS), "more than 2,000 cells"),
    "too_large": (solved(), "larger than the limit"),
}


def contents(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def batch(new_course):
    course = new_course()
    unreadable = {student: files for student, (files, _) in NOT_GRADED.items()}
    for student, files in {**FULL_MARKS, **ONE_FAILS, **unreadable, "untouched": blank()}.items():
        course.hand_in(student, files)
    with (course.root / "submitted/too_large" / LESSON / FILE).open("r+b") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    before = contents(course.root / "submitted")
    printed = course.grade("--timeout", 4)
    report = BeautifulSoup(course.report(), "html.parser")
    return SimpleNamespace(course=course, scores=course.scores(), printed=printed, report=report, before=before)


@pytest.mark.parametrize("student", FULL_MARKS)
def test_gets_every_point(batch, student):
    assert batch.scores[student] == full_marks()


@pytest.mark.parametrize("student", ONE_FAILS)
def test_loses_only_that_exercise(batch, student):
    assert batch.scores[student] == {**full_marks(), TEST: 0}


@pytest.mark.parametrize("student", NOT_GRADED)
def test_gets_no_score_and_a_cause(batch, student):
    assert student not in batch.scores
    assert re.match(f"Not graded.*{NOT_GRADED[student][1]}", attention(batch, student), re.DOTALL)
    assert f"{student}: NOT GRADED" in batch.printed


def test_untouched_release_scores_zero_and_is_flagged(batch):
    assert batch.scores["untouched"] == dict.fromkeys(full_marks(), 0)
    assert "without any answer" in attention(batch, "untouched")


def test_submitted_is_unchanged(batch):
    assert contents(batch.course.root / "submitted") == batch.before


@pytest.mark.parametrize(
    ("student", "repair"),
    [
        ("answer_duplicated", "Duplicated cell merged"),
        ("test_deleted", "Deleted cell restored"),
        ("test_edited", "Edited cell restored"),
        ("test_moved_up", "Moved cell put back"),
        ("retyped_above", "Answer taken from another cell"),
        ("answer_made_markdown", "Cell type restored"),
        ("metadata_stripped", "Lost cell metadata restored"),
        ("helper_at_the_end", "Test run after a later cell that it needs"),
        ("own_check", "Name given back its meaning"),
        ("copy1", "Notebook found under another name"),
    ],
)
def test_repair_is_in_the_report_and_the_feedback(batch, student, repair):
    (students,) = (who for kind, _, who in rows(batch.report, "repairs") if kind == repair)
    assert re.search(rf"\b{student}\b", students)
    assert repair.lower() in batch.course.feedback(student)


def test_sound_submissions_need_no_repair_or_attention(batch):
    for student in ("solved", "wrong", "helper_above", "with_a_pdf_too"):
        assert not attention(batch, student)
        assert "repaired" not in batch.course.feedback(student)


def test_several_answered_copies_and_runaways_are_flagged(batch):
    assert "Graded the newest, final.ipynb" in attention(batch, "newest_of_two_is_right")
    assert not attention(batch, "blank_original_is_newer")
    assert "time limit of 4 s" in attention(batch, "swallows_the_interrupt")
    assert "ended the Python process" in attention(batch, "segfault")


@pytest.mark.parametrize("student", ["written_in_a_new_cell", "written_in_the_question"])
def test_written_answer_reaches_the_marker(batch, student):
    assert batch.course.graded(student)[WRITTEN]["source"].strip() == "Mine."


def test_floods_are_cut_short(batch):
    assert "output cut short" in batch.course.feedback("flood")
    size = {student: len(bytes(batch.course.graded(student))) for student in ("solved", "flood", "flood_of_displays")}
    assert max(size.values()) < size["solved"] + 10**6


def test_demonstrations_show_their_stored_outputs_without_running(batch):
    graded = batch.course.graded("solved")
    assert "image/png" in graded["lab_flip"]["outputs"][0]["data"]
    assert graded["the_flip"]["outputs"] and graded["the_flip"]["execution_count"] is None
    assert batch.course.graded("uses_a_name_from_a_demo")["the_flip"]["execution_count"]


@pytest.mark.parametrize(
    ("student", "told"),
    [
        ("solved", "✓ right"),
        ("wrong", MISTAKE.message),
        ("not_attempted", "not attempted"),
        ("right_on_visible_cases_only", "is typed in"),
        ("endless_loop", "time limit"),
        ("huge_allocation", "MemoryError"),
        ("asks_for_input", "input() gets no reply"),
        ("calls_the_reference", "hands the work to helpers"),
        ("calls_solution", "hands the work to helpers"),
    ],
)
def test_feedback_gives_the_verdict_and_why(batch, student, told):
    assert told in verdict(batch, student)


def test_feedback_holds_no_hidden_test_mark_scheme_seed_or_traceback(batch):
    seed = (batch.course.root / "course_seed.txt").read_text().strip()
    assert "Mark scheme" in batch.course.graded("solved")[f"{WRITTEN}_question"]["source"]
    for student in batch.scores:
        text = re.sub("<[^>]*>", "", batch.course.feedback(student).partition("<body>")[2])
        for secret in (seed, "fresh=True", "HIDDEN TESTS", "Mark scheme", "judging.py", "Traceback"):
            assert secret not in text, student


def test_markup_in_names_answers_and_outputs_stays_text(batch):
    feedback = BeautifulSoup(batch.course.feedback(ODD_NAME), "html.parser")
    assert ODD_NAME in feedback.get_text() and SCRIPT in feedback.find(id=WRITTEN).get_text()
    assert not feedback.body.select("script, img[onerror], a[href^=javascript]")
    graded = batch.course.graded(ODD_NAME)
    assert not re.search(r"<\w|\]\(javascript", graded[WRITTEN]["source"])
    assert "text/html" not in json.dumps(graded.cells[-1]["outputs"])


def test_report_counts_scores_passes_and_mistakes(batch):
    graded, points = len(batch.scores), sum(filter(None, full_marks().values()))
    assert f" {points}: {len(FULL_MARKS)}." in batch.report.find(id="scores")["aria-label"]
    (row,) = (row for row in rows(batch.report, "exercises") if row[0] == ANSWER)
    assert row[1:3] == [f"{len(FULL_MARKS) / graded:.0%}", str(len(FULL_MARKS))]
    told = sum(MISTAKE.message in verdict(batch, student) for student in ONE_FAILS)
    assert rows(batch.report, "mistakes")[0] == [str(told), ANSWER, MISTAKE.message]
    assert not batch.report.select("script, link, [src]")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_an_accent_is_read_and_a_guessed_encoding_is_flagged(tmp_path, encoding):
    escaped = bytes(Notebook.solved().write("explain_distances", "un écart")).decode()
    (tmp_path / "03_distances.ipynb").write_bytes(escaped.replace(r"\u00e9", "é").encode(encoding))
    master = Master.read(notebook_path(BUNDLE / "release", "03_distances"), "03_distances")
    (choice,) = choose(tmp_path, "student", [master], [])
    assert "un écart" in [cell["source"] for cell in choice.cells]
    assert ("read as Windows-1252" in " ".join(choice.notes.attention)) == (encoding == "cp1252")
