import shutil
import sys

import pytest

from helpers import problems, progress, review
from helpers.checking import CheckFailed
from helpers.course import LESSONS, REVIEW, CourseError, notebook_path
from helpers.learner.practice_log import LOG_FILE, read_log
from helpers.learner.start import copy_lessons
from tests.support.lessons import as_learner, cells_of
from tests.support.running import client_for, complaints
from tests.support.shell import new_shell


@pytest.fixture
def work(tmp_path, monkeypatch):
    copy_lessons(tmp_path)
    monkeypatch.chdir(tmp_path / REVIEW)
    return tmp_path


def turns(work):
    return read_log(work / REVIEW)


def answer(work, monkeypatch, body=None):
    turn = turns(work)[-1]
    problem = problems.find(turn.problem)
    code = problem.as_code(body or problem.for_practice(turn.number).worked)
    function = as_learner(f"import numpy as np\n{code}")[problem.id]
    monkeypatch.setattr(sys.modules["__main__"], problem.id, function, raising=False)
    review.check()


def test_the_untouched_page_runs_cleanly(work):
    assert complaints(client_for(work, REVIEW).execute()) == {}
    assert len(turns(work)) == 1


def test_the_page_imports_the_hint_that_a_verdict_offers(work, capsys):
    names = as_learner(cells_of(REVIEW)["setup"]["source"])
    review.problem()
    names["hint"](turns(work)[-1].problem)
    assert "Hint 1" in capsys.readouterr().out


def test_the_weakest_lesson_comes_first_and_practice_moves_on(work, monkeypatch, capsys):
    for lesson in set(LESSONS) - {"06_trees"}:
        shutil.copy(notebook_path(work / "solutions", lesson), notebook_path(work, lesson))
    for _ in range(12):
        review.problem()
        answer(work, monkeypatch)
    lessons = [turn.lesson for turn in turns(work)]
    assert lessons[0] == "06_trees" and set(lessons) == set(LESSONS[1:])
    progress()
    assert "12" in capsys.readouterr().out.split(REVIEW)[-1].split()


def test_a_problem_stays_until_it_is_finished(work, monkeypatch, capsys):
    review.problem()
    first = capsys.readouterr().out
    review.check()
    with pytest.raises(CheckFailed):
        answer(work, monkeypatch, "return 0")
    review.hint()
    assert "Hint 1" in capsys.readouterr().out
    review.problem()
    assert capsys.readouterr().out == first
    review.problem(skip=True)
    assert capsys.readouterr().out != first


def test_a_solution_seen_first_does_not_count_and_one_seen_afterwards_does(work, monkeypatch, capsys):
    review.problem(5)
    review.solution()
    assert "def my_step(X):" in capsys.readouterr().out
    answer(work, monkeypatch)
    review.problem("my_step")
    answer(work, monkeypatch)
    review.solution()
    assert [turn.outcome for turn in turns(work)] == ["solution shown", "solved"]
    assert len({turn.number for turn in turns(work)}) == 2


def test_bad_input_is_named_and_loses_nothing(work):
    with pytest.raises(CourseError, match="no problem yet"):
        review.check()
    with pytest.raises(CourseError, match='"my_flip"'):
        review.problem("my_flop")
    (work / REVIEW / LOG_FILE).write_text("[{")
    with pytest.raises(CourseError, match="damaged"):
        review.problem()
    assert (work / REVIEW / LOG_FILE).read_text() == "[{"


@pytest.mark.parametrize("first_cell", ["review.problem()", "review.problem(skip=True)"])
def test_run_all_neither_gives_up_nor_skips_nor_hints_and_a_second_run_of_the_cell_does(work, first_cell):
    review.problem()
    review.problem(skip=True)
    before = turns(work)
    page = ["from helpers import review", first_cell, "review.check()", "review.hint()", "review.solution()"]
    with new_shell() as run:
        for _ in range(3):
            shown = str([run(cell) for cell in page])
            assert turns(work) == before and "Hint 1" not in shown and "One solution" not in shown
        run("review.problem(skip=True)", "review.problem(skip=True)", "review.check()", "review.hint()")
        assert "Hint 1" in str(run("review.hint()"))
        assert "One solution" in str(run("review.solution()", "review.solution()"))
    assert [turn.outcome for turn in turns(work)] == ["skipped", "skipped", "solution shown"]


def test_progress_shows_the_practice_record(work, monkeypatch, capsys):
    progress(lesson=REVIEW)
    assert "solved: 0. For a problem" in capsys.readouterr().out
    review.problem(5)
    answer(work, monkeypatch)
    review.problem("my_step")
    monkeypatch.chdir(work / "00_start")
    capsys.readouterr()
    progress(lesson=REVIEW)
    shown = " ".join(capsys.readouterr().out.split())
    assert "05_gradients 1 1 open" in shown and "solved: 1. Next: `my_step`" in shown
