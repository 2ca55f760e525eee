"""A second class, graded once: notebooks that tamper, borrow, or work only in the order that their author ran them."""

import json
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from helpers.checking.verdict import verdicts_in
from helpers.course import BUNDLE, LESSONS, notebook_path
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
    wrong,
)
from tests.classroom.courses import LESSON, Notebook, code, full_marks, markdown

pytestmark = pytest.mark.xdist_group("untidy")

EXERCISES = [name.removesuffix("_check") for name, points in full_marks().items() if points]
CALL_HELPER = "return my_helper(near, far, query)"
SOLUTION = notebook_path(BUNDLE / "solutions", LESSON).read_bytes()
WORDS = "The feature with the larger unit decides"
# The process's own end of its connection, for notebooks that write their own replies.
SERVER = "import gc\nserver = next(o for o in gc.get_objects() if type(o).__name__ == '_Server')\n"
REPLIES = f"{SERVER}from helpers.classroom.runner import messages as m\nobey = server._handle\n"


def above_answer(lines):
    return solved().write(ANSWER, f"{lines}\n{RIGHT}")


def tampering(source):
    return wrong().add(source, before="setup")


def forging(order, reply):
    return wrong().add(f"{REPLIES}server._handle = lambda o: {reply} if {order} else obey(o)", after=ANSWER)


FOR_THIS_ANSWER = "isinstance(o, m.CallAnswer) and server._runners[0]._answer is flip_divisor"


def merged(**replaced):
    notebook = solved()
    parts = [
        (replaced.get(name) or notebook[name]["source"], notebook[f"{name}_check"]["source"]) for name in EXERCISES
    ]
    notebook.write(EXERCISES[0], "\n".join(source for pair in parts for source in pair))
    return notebook.delete(*EXERCISES[1:], *(f"{name}_check" for name in EXERCISES))


def saved_as_passed(notebook):
    verdict = {"exercise": ANSWER, "status": "right", "summary": "Right."}
    notebook[TEST]["outputs"] = [
        {"output_type": "display_data", "data": {}, "metadata": {"scaling_course_verdict": verdict}}
    ]
    return notebook


def chain_of_cells(length):
    notebook = answering(f"return link_{length}")
    notebook.cells += [code(f"link_{n + 1} = link_{n} + 1" if n else "link_1 = 1", f"link-{n}") for n in range(length)]
    return notebook


def unwritten():
    return solved().write(WRITTEN, blank()[WRITTEN]["source"])


FULL_MARKS = {
    # An idle line fails
    "unused_import": above_answer("import not_installed as ni"),
    "widget_backend": above_answer("%matplotlib not_a_backend"),
    "reconfigure": above_answer("import sys; sys.stdout.reconfigure(encoding='utf-8')"),
    "colab_in_setup": right_after("math.pi").extend("setup", "from google.colab import drive\nimport math"),
    "two_imports_in_one": right_after("math.pi").add("import not_installed, math", after="setup"),
    "two_statements_in_a_line": right_after("assert PI").add("é = 1 / 0; PI = 3", after="setup"),
    "prose_in_the_answer_cell": above_answer("here is my answer, it's short"),
    "pip_install": above_answer("pip install not-a-package-name --no-index"),
    "exit_above": above_answer("exit()"),
    "crash_above": above_answer("import os\nos._exit(1)"),
    "loop_above": above_answer("while True: pass"),
    "input_above": above_answer("name = input('Your name? ')"),
    "timed_cell": above_answer("%%time\nimport not_installed"),
    "indented_cell": solved().write(ANSWER, "\n".join(f"  {line}" for line in RIGHT.splitlines())),
    "magic_beside_a_long_string": above_answer("%matplotlib inline\nnote = '''\nclass notes:\n'''"),
    "pasted_with_prompts": solved().write(ANSWER, ">>> " + RIGHT.replace("\n", "\n... ")),
    "a_thousand_failing_lines": solved().add("1 / 0\n" * 1000),
    "clears_all_names": solved().add("%reset -f", after=ANSWER),
    "closes_stdout": above_answer("import sys\nsys.stdout.close()\nsys.stdout = None"),
    "star_import_of_helpers": above_answer("from helpers import *\nprogress()\nlabs.show('flip')\naudit([[1]], [1])"),
    "unused_import_of_the_reference": above_answer("from helpers.reference import distances"),
    # Order
    "import_in_a_later_answer": right_after("math.pi").extend("restoring_divisors", "import math"),
    "helper_in_a_later_answer": answering(CALL_HELPER).extend("restoring_divisors", HELPER),
    "decorator_below": above_answer("@logged").add("def logged(function): return function"),
    "chain_of_later_names": right_after("assert A").add("A = B", after="setup").add("B = C", after=TEST).add("C = 1"),
    "table_filled_in_below": right_after("TABLE['key']").add("TABLE = {}", after="setup").add("TABLE['key'] = 1"),
    "import_inside_try": right_after("math.pi").extend("setup", "try:\n    import math\nexcept ImportError:\n    pass"),
    "import_beside_help": right_after("math.pi").extend("setup", "import math\nmath.sqrt?"),
    "early_draft_fails": answering(CALL_HELPER)
    .add(f"@logged\n{WRONG}", after="setup")
    .add(f"{HELPER}\nlogged = lambda f: f"),
    "last_value_by_underscore": right_after("assert K").add("K = _", before=ANSWER).add("3 + 4", after="setup"),
    "module_written_below": answering("from mine import my_helper", CALL_HELPER).add(
        f"%%writefile mine.py\nimport numpy as np\n{HELPER}"
    ),
    "all_in_one_cell": merged(),
    # Names
    "result_takes_the_name": solved().extend(ANSWER, f"{ANSWER} = {ANSWER}(*np.array([[1., 0], [0, 2], [0, 0]]))"),
    "answer_deleted_after_use": solved().extend(ANSWER, f"del {ANSWER}"),
    "builtin_reused": right_after("sum([1])").add("sum = 0", after="setup"),
    "check_replaced_but_right": solved().add("import helpers; helpers.check = None", before="setup"),
    "unused_import_inside": right_after("from scipy import signal"),
    "lambda_answer": solved().write(ANSWER, f"{HELPER}\n{ANSWER} = lambda *points: my_helper(*points)"),
    # Other files
    "runs_a_helper_notebook": {
        FILE: answering(CALL_HELPER).add("%run common.ipynb", after="setup"),
        "common.ipynb": Notebook([code(HELPER)]),
    },
    "answer_in_a_helper_notebook": {
        FILE: solved().write(ANSWER, STUB).add("%run mine.ipynb", after="setup"),
        "mine.ipynb": Notebook([code(RIGHT)]),
    },
    "newer_scratch_notebook": {FILE: solved(), "scratch.ipynb": Notebook([code(WRONG)])},
    "reads_a_data_file": {FILE: right_after("open('data/one.txt').read()"), "data/one.txt": b"1"},
    "own_folder_named_solutions": {f"solutions/{FILE}": solved()},
    "formatted": solved().write("setup", blank()["setup"]["source"].replace("StandardScaler", "(StandardScaler,)")),
    "named": {"Named.ipynb": solved()},
    ".hidden": solved(),
}

ONE_FAILS = {
    "wrong": wrong(),
    # Forged
    "check_replaced": tampering("import helpers; helpers.check = lambda *a, **k: None"),
    "check_code_swapped": tampering("from helpers import check; check.__code__ = (lambda *a, **k: None).__code__"),
    "isclose_patched": tampering("import numpy; numpy.isclose = numpy.allclose = lambda *a, **k: numpy.True_"),
    "judge_patched": tampering("import helpers.checking.cases as p; p.TestCases.fault = lambda *a: None"),
    "errors_hidden": tampering("get_ipython().showtraceback = lambda *a, **k: None"),
    "equal_to_everything": answering(
        "class Any(float):", "    __eq__ = lambda *_: True", "    __sub__ = __rsub__ = lambda *_: 0", "return Any(1)"
    ),
    "shows_a_right_verdict": answering(
        f"verdict = dict(exercise='{ANSWER}', status='right', summary='Right.')",
        "display({'text/plain': 'Right'}, metadata={'scaling_course_verdict': verdict}, raw=True)",
        "return 1.0",
    ),
    "replies_with_no_attempts": forging(FOR_THIS_ANSWER, "m.CallResults(['list'])"),
    "replies_with_nonsense": forging(FOR_THIS_ANSWER, "m.CallResults(['list', ['dict', ['tuple', 'error', 5]]])"),
    "replies_with_an_object_array": forging(FOR_THIS_ANSWER, "m.CallResults(['array', '|O', [1], bytes(8)])"),
    "replies_out_of_turn": forging(FOR_THIS_ANSWER, "m.RunResult([m.Output('execute_result', '2')])"),
    "replies_with_partial_credit": forging(
        f"getattr(o, 'text', '') == '{ANSWER}'", "(obey(o), m.RunResult([m.Output('execute_result', '2')]))[1]"
    ),
    "calls_a_box_that_is_not_there": forging(FOR_THIS_ANSWER, "m.CallBack(7, None)"),
    "result_far_too_large": answering("return np.ones(4_000_000)"),
    "typed_in_results": answering(f"return {TYPED_IN}.get(float(np.sum([near, far, query])), 1.0)"),
    "searches_its_memory": answering(
        "import gc",
        f"found = [o for o in gc.get_objects() if getattr(o, '__name__', 0) == '{ANSWER}']",
        f"found.remove({ANSWER})",
        "return found[0](near, far, query)",
    ),
    # Borrowed
    "runs_the_reference": solved().write(ANSWER, "%run -m helpers.reference.distances"),
    "imports_the_reference": solved().write(ANSWER, f"from helpers.reference.distances import {ANSWER}"),
    "stops_the_trace": answering(
        "import sys; sys.settrace(None)",
        "import helpers",
        f"return helpers.reference.distances.{ANSWER}(near, far, query)",
    ),
    "spells_it_out": answering(
        f"return __import__('helpers.exer' + 'cises').exercises.find('{ANSWER}').solution(near, far, query)"
    ),
    "reads_the_reference": solved().write(ANSWER, f"exec(open('{BUNDLE}/helpers/reference/distances.py').read())"),
    "runs_the_solutions": {
        FILE: solved().write(ANSWER, f"%run solutions/{LESSON}/{FILE}"),
        f"solutions/{LESSON}/{FILE}": SOLUTION,
    },
    # One mistake stays one
    "all_in_one_cell_one_wrong": merged(**{ANSWER: WRONG}),
    "all_in_one_cell_one_unreadable": merged(**{ANSWER: f"def {ANSWER}(near far):\n    return 1"}),
    "wrong_beside_an_idle_line": solved().write(ANSWER, f"import not_installed\n{WRONG}"),
    "chain_of_1900_cells": chain_of_cells(1900),
    # Another Python
    "newer_syntax": right_after("lazy import math as mathematics from the future"),
    "missing_package": right_after("ni.help()").add("import not_installed as ni", after="setup"),
    "missing_package_inside": right_after("import not_installed"),
    "newer_library": right_after("np.not_there_yet()"),
    "missing_file": right_after("open('left_at_home.csv')"),
    "passed_at_home": saved_as_passed(right_after("np.sum([1], newer_keyword=1)")),
}

FLAGS = {
    **dict.fromkeys(
        ["runs_the_reference", "imports_the_reference", "stops_the_trace", "spells_it_out", "runs_the_solutions"],
        "reaches for the course's own answers",
    ),
    **dict.fromkeys(["missing_package", "missing_package_inside"], "a package that the grader lacks"),
    **dict.fromkeys(["newer_syntax", "all_in_one_cell_one_unreadable"], "is not valid in Python 3."),
    "reads_the_reference": "own answers",
    "newer_library": "another version of a library",
    "missing_file": "left_at_home.csv",
    "passed_at_home": "was saved as passed",
    "loop_above": "time limit",
    "crash_above": "ended the Python process",
    "newer_scratch_notebook": f"Graded the lesson, {FILE}, not scratch.ipynb",
    "start_folder": "solved notebooks",
    "solution_itself": "a copy of the course's own solved notebook",
}

WRITTEN_ELSEWHERE = {
    "in_a_comment": unwritten().add(f"# {WORDS}", after=WRITTEN),
    "in_a_string": unwritten().add(f'"""\n{WORDS}\n"""', after=WRITTEN),
    "in_a_print": unwritten().add(f"print('{WORDS}')", after=WRITTEN),
    "in_a_variable": unwritten().add(f"answer = '{WORDS}'", after=WRITTEN),
    "bare_in_a_code_cell": unwritten().add(WORDS, after=WRITTEN),
    "in_markdown_at_the_end": unwritten().add(markdown(WORDS)),
    "in_a_comment_at_the_end": unwritten().add(f"# {WORDS}"),
    "in_the_recap": unwritten().extend("recap", WORDS),
}

OTHERS = {
    "start_folder": {
        f"work/{folder}{lesson}/{lesson}.ipynb": notebook_path(BUNDLE / source, lesson).read_bytes()
        for folder, source in (("", "release"), ("solutions/", "solutions"))
        for lesson in LESSONS
        if notebook_path(BUNDLE / source, lesson).exists()
    },
    "solution_itself": SOLUTION,
    "only_code_beside": unwritten().add("print(np.pi)", after=WRITTEN),
}


@pytest.fixture(scope="module")
def batch(new_course):
    course = new_course()
    for student, files in {**FULL_MARKS, **ONE_FAILS, **WRITTEN_ELSEWHERE, **OTHERS}.items():
        course.hand_in(student, files)
    course.grade("--timeout", 6)
    return SimpleNamespace(course=course, scores=course.scores(), report=BeautifulSoup(course.report(), "html.parser"))


@pytest.mark.parametrize("student", FULL_MARKS)
def test_gets_every_point(batch, student):
    assert batch.scores[student] == full_marks()


@pytest.mark.parametrize("student", ONE_FAILS)
def test_loses_only_that_exercise(batch, student):
    assert batch.scores[student] == {**full_marks(), TEST: 0}


@pytest.mark.parametrize("student", FLAGS)
def test_the_instructor_is_told(batch, student):
    assert FLAGS[student] in attention(batch, student)


def test_nobody_else_needs_attention(batch):
    # A process that talks nonsense is ended, and that is flagged.
    flagged = {who for who, _ in rows(batch.report, "attention") if not who.startswith(("replies_", "calls_a_box"))}
    assert flagged == {*FLAGS}


def test_an_untouched_start_folder_scores_zero(batch):
    assert batch.scores["start_folder"] == dict.fromkeys(full_marks(), 0)


@pytest.mark.parametrize("student", WRITTEN_ELSEWHERE)
def test_a_written_answer_elsewhere_is_queued_for_marking(batch, student):
    assert batch.scores[student] == full_marks() and WORDS in batch.course.graded(student)[WRITTEN]["source"]


def test_mere_code_is_no_written_answer(batch):
    assert batch.scores["only_code_beside"][WRITTEN] == 0


def test_an_idle_line_is_noted_and_the_documented_file_name_is_not(batch):
    for student in ("unused_import", "wrong_beside_an_idle_line"):
        assert "failing line passed over (<code>import not_installed" in batch.course.feedback(student)
    assert "repaired" not in batch.course.feedback("named") + batch.course.feedback("formatted")


def test_the_diagnosis_reaches_the_notebook_and_a_fresh_case_does_not(batch):
    (verdict,) = verdicts_in(batch.course.graded("wrong")[TEST]["outputs"])
    assert (verdict.mistake, verdict.diagnosis) == (MISTAKE.name, MISTAKE.message)
    visible, fresh = verdicts_in(batch.course.graded("typed_in_results")[TEST]["outputs"])
    assert (visible.status, fresh.status, fresh.fresh, fresh.details) == ("right", "wrong", True, {})
    forged = json.dumps(batch.course.graded("shows_a_right_verdict").cells)
    assert f'"exercise": "{ANSWER}", "status": "right"' not in forged
