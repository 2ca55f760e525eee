"""Edited code runs as a private copy: it cannot hang, grow without bound or change anything."""

import random
import threading

import numpy as np
import pytest

from helpers import exercises
from helpers.checking import Status, judge, judge_subject, judging
from helpers.checking.local import LocalRunner
from helpers.checking.protocol import OUT_OF_TIME, AnswerCode, Attempt, Request
from tests.support.lessons import as_learner


def trial_of(body, **names):
    names = as_learner("import numpy as np\ndef f(x):\n    return x", {"__name__": "__main__", **names})
    edit = "def f(x):\n" + "".join(f"    {line}\n" for line in body.replace("np.", "_numpy_.").split("\n"))
    return LocalRunner(names["f"]).run(Request([[3]], seconds=0.05, edits={"f": edit}))[0]


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n    try: x += 1\n    except BaseException: pass",
        "import itertools\nreturn [n for n in itertools.count() if n < 0]",
        "import itertools\nreturn next(filter(lambda n: n < 0, itertools.count()))",
        "values = [1]\nfor v in values: values.append(v)",
    ],
)
def test_an_endless_edit_is_stopped_even_off_the_main_thread(body):
    found = []
    (thread := threading.Thread(target=lambda: found.append(trial_of(body)))).start()
    thread.join()
    assert found[0].error == OUT_OF_TIME


@pytest.mark.parametrize(
    "body",
    [
        "return 10 ** 10 ** 10",
        "return [0] * 10**9",
        "return np.ones((10**5, 10**5))",
        "return np.arange(0, 1, 1e-10)",
        "return np.linspace(0, 1, 10**9)",
        "return np.eye(10**5)",
        "return sum(range(10**12))",
        "v = np.ones(10**5)\nreturn v[:, None] - v",
        "while True: x *= x",
        "path = []\nfor _ in range(9): path.append(path)\nreturn np.array(path)",
        "for _ in range(60): x = [x, x]\nreturn np.array(x)",
    ],
)
def test_an_edit_cannot_allocate_without_bound(body):
    assert trial_of(body).error == "MemoryError"


def test_an_edit_changes_no_file(tmp_path):
    (kept := tmp_path / "kept.txt").write_text("mine")
    assert trial_of(f"open({str(kept)!r}, 'w').write('x')").error == ""
    for body in (f"np.savetxt({str(kept)!r}, [1])", f"import os\nos.remove({str(kept)!r})"):
        assert trial_of(body).error == "PermissionError"
    assert kept.read_text() == "mine"


def test_a_diagnosis_leaves_the_learners_variables_and_random_numbers_alone():
    code = """
import random, numpy as np
log, count = [], 0
def rescale(x, a, b):
    global count
    count += 1
    log.append(np.random.rand() + random.random())
    return (x + a) / b"""

    def state_after(diagnose):
        random.seed(0), np.random.seed(0)
        names = as_learner(code)
        verdict = judge_subject(exercises.find("rescale"), LocalRunner(names["rescale"]), diagnose=diagnose)
        assert bool(verdict.diagnosis) is diagnose
        return names["log"], names["count"], np.random.rand(), random.random()

    assert state_after(True) == state_after(False)


def test_an_answer_that_never_ends_gets_a_verdict_and_a_cause(monkeypatch):
    monkeypatch.setattr(judging, "TIME_LIMIT_SECONDS", 0.1)
    code = """
def rescale(x, a, b):
    done, i = [], 0
    while i < len(x):
        done = [*done[:i], (x[i] - a) / b]
    i += 1
    return done"""
    verdict = judge(exercises.find("rescale"), as_learner(code)["rescale"])
    assert verdict.status is Status.CRASHED and "inside the loop" in verdict.diagnosis


def test_an_answer_without_source_text_is_still_diagnosed():
    exec("def rescale(x, a, b): return (a - x) / b", names := {"__name__": "__main__"})
    assert "wrong sign" in judge(exercises.find("rescale"), names["rescale"]).diagnosis


def test_forged_code_cost_the_diagnosis_and_not_the_verdict():
    class Forger:
        def run(self, request):
            return [Attempt(error="ValueError", trace={"source": "f", "span": "nonsense"})]

        def answer_code(self):
            return AnswerCode({"f": "(" * 4000}, {"f": None})

    assert judge_subject(exercises.find("rescale"), Forger()).status is Status.CRASHED
    with pytest.raises(TypeError):
        Attempt.from_plain({"error": 3})
