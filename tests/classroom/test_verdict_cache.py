"""The grader shares a verdict between students only if they gave the same replies."""

import pytest
from msgspec import msgpack

from helpers import exercises
from helpers.checking import diagnosis
from helpers.checking.local import LocalRunner
from helpers.classroom.grading import judge
from helpers.classroom.runner.messages import CallResults, pack
from tests.support.lessons import as_learner


class StudentsProcess:
    def __init__(self, source):
        self.runner = LocalRunner(as_learner(source, as_learner("import numpy as np"))["rescale"])

    def ask(self, order, reply_type, seconds):
        if order.request:
            found = [attempt.as_plain() for attempt in self.runner.run(order.request)]
        else:
            found = self.runner.answer_code().as_plain()
        return CallResults(msgpack.decode(msgpack.encode(pack(found))))


def cause_of(*lines):
    source = "\n    ".join(["def rescale(x, a, b):", *lines])
    runner = judge.RemoteRunner(StudentsProcess(source), 0)
    return runner.verdict(exercises.find("rescale"), fresh=False, seed=0, seconds=10).diagnosis


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(judge, "_verdict_cache", {})
    monkeypatch.setattr(judge, "_needs_code", set())


def test_the_same_wrong_answer_is_diagnosed_once(monkeypatch):
    cause = cause_of("return x - a / b")
    monkeypatch.setattr(diagnosis, "diagnose", lambda *_, **__: pytest.fail("diagnosed again"))
    assert cause and cause_of("return x - a / b") == cause


def test_the_same_results_from_other_code_get_their_own_cause():
    assert "brackets" in cause_of("return x - a / b")
    assert "overwritten" in cause_of("a, b = a / b, 1", "return (x - a) / b")
