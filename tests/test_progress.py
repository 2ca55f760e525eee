"""`progress` in a notebook: one lesson or all, from the saved file and from the running kernel."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import progress
from helpers.course import BUNDLE, LESSONS, CourseError, notebook_path
from helpers.learner import states
from helpers.learner.start import copy_lessons
from helpers.learner.states import State, read_lesson
from tests.support.lessons import cells_of
from tests.support.shell import edit, new_shell

LESSON = "03_distances"
SAVED_BY_VERSION_1 = Path(__file__).parent / "saved" / "03_distances_v1.json"
RIGHT = "def rescale(x, a, b): return (x - a) / b"
BLANK = cells_of("00_start", "release")["rescale"]["source"]


@pytest.fixture
def work(tmp_path):
    copy_lessons(tmp_path / "work")
    return tmp_path / "work"


@pytest.fixture
def run():
    """Runs cells in IPython, and returns what the last one showed."""

    def run_cells(*cells):
        outputs, error = run_in_shell("from helpers import check, progress", *cells)
        assert error is None
        return outputs[-1]["data"]["text/plain"]

    with new_shell() as run_in_shell:
        yield run_cells


def solve(work, lesson, *names):
    solved = cells_of(lesson, "solutions")
    edit(notebook_path(work, lesson), {key: solved[key] for key in solved if key.removesuffix("_check") in names})


def row(shown, name):
    return next(line for line in shown.splitlines() if line.startswith(name))


@pytest.fixture
def last_exercise_is_optional(tmp_path, monkeypatch):
    """The installed lesson, split so that `restoring_divisors` alone is optional."""
    shutil.copytree(BUNDLE / "release", tmp_path / "release")
    cells = dict(cells_of(LESSON))
    optional = [cells.pop("going_further", cells["title"] | {"id": "going_further"}), cells.pop("restoring_divisors")]
    notebook_path(tmp_path / "release", LESSON).write_text(json.dumps({"cells": [*cells.values(), *optional]}))
    monkeypatch.setattr(states, "BUNDLE", tmp_path)


@pytest.mark.parametrize("lesson", LESSONS)
def test_an_untouched_lesson_is_all_to_do_and_a_solved_one_all_done(work, lesson):
    assert {item.state for item in read_lesson(notebook_path(work, lesson), lesson).items} == {
        State.TO_DO,
        State.UNANSWERED,
    }
    assert all(item.done for item in read_lesson(notebook_path(work / "solutions", lesson), lesson).items)


def test_the_core_path_and_the_whole_lesson_each_end_with_a_sign(work, last_exercise_is_optional, monkeypatch, capsys):
    def shown(**options):
        progress(**options)
        return capsys.readouterr().out

    monkeypatch.chdir(work / LESSON)
    start = shown(lesson=LESSON)
    assert "Core path: 0 of" in start and "Next: `knn_flip`" in start and "Save the notebook" in start
    assert "Going further" in row(start, "restoring_divisors") and "Core" in row(start, "knn_flip")
    for lesson in LESSONS[:4]:
        solve(work, lesson, *states.outline(lesson).keys() - {"restoring_divisors"})
    assert "finished the core path" in shown(lesson=LESSON)
    assert "core done; going further: restoring_divisors" in shown() and f"in {LESSONS[4]}." in shown()
    solve(work, LESSON, "restoring_divisors")
    end = shown(lesson=LESSON)
    assert "finished the whole lesson" in end and 'solution("explain_distances")' in end and "Save" not in end


def test_a_folder_from_version_1_is_read_whole(work, capsys):
    for lesson in LESSONS[9:]:
        shutil.rmtree(work / lesson)
    shutil.copy(SAVED_BY_VERSION_1, notebook_path(work, LESSON))
    assert {item.name: item.state for item in read_lesson(SAVED_BY_VERSION_1, LESSON).items} == {
        "nearest_label": State.SOLVED,
        "knn_flip": State.SOLVED,
        "flip_divisor": State.NOT_RIGHT,
        "distance_shares": State.TO_DO,
        "restoring_divisors": State.TO_DO,
        "explain_distances": State.ANSWERED,
    }
    progress(work)
    shown = capsys.readouterr().out
    assert "2 of 5" in row(shown, LESSON) and "not in this folder" in row(shown, LESSONS[-1])
    assert "adds the missing lessons" in shown


@pytest.mark.parametrize(
    "outputs",
    [
        [],
        [{"output_type": "error", "ename": "NameError", "evalue": "", "traceback": []}],
        [{"metadata": {"scaling_course_verdict": {"exercise": "rescale", "status": "not attempted", "summary": ""}}}],
    ],
)
@pytest.mark.parametrize(
    ("answer", "written"),
    [
        (RIGHT, True),
        (BLANK.replace("# YOUR CODE HERE", "return (x - a) / b"), True),
        (BLANK.replace("raise", "return x  # raise"), True),
        (BLANK.replace("YOUR CODE HERE", "return something"), False),
        (f"def helper():\n    return 1\n{BLANK}", False),
        ("", False),
    ],
)
def test_an_answer_whose_check_has_not_seen_it_needs_running(work, capsys, outputs, answer, written):
    edit(notebook_path(work, "00_start"), {"rescale": {"source": answer}, "rescale_check": {"outputs": outputs}})
    progress(work)
    assert ("written, needs running" in row(capsys.readouterr().out, "00_start")) is written


def test_the_kernel_knows_better_than_the_saved_file(work, run, monkeypatch):
    monkeypatch.chdir(work / "00_start")
    check, ask = 'check("rescale", rescale)', 'progress(lesson="00_start")'
    assert "to do" in row(run(BLANK, check, BLANK, ask), "rescale")
    assert "written, needs running" in row(run(RIGHT, ask), "rescale")
    assert "✓ solved" in row(run(check, RIGHT, 'check("rescale", lambda x, a, b: x)', ask), "rescale")
    assert "1 of 1" in row(run("progress()"), "00_start")
    copy_lessons(work / "another")
    assert "0 of 1" in row(run('progress("../another")'), "00_start")
    solve(work, "00_start", "rescale")
    assert "not right yet" in row(run(RIGHT.replace("/", "*"), check, ask), "rescale")


def test_a_handed_out_notebook_is_found_alone_under_any_name(tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ask = f'progress(lesson="{LESSON}")'
    assert "only the checks that you have just run" in run(ask) and "no saved lesson" in run("progress()")
    shutil.copy(SAVED_BY_VERSION_1, "week 3 (1).ipynb")
    Path("broken.ipynb").write_text("{")
    for shown in (run(ask), run("progress()")):
        assert "✓ answered" in row(shown, "explain_distances") and "solution(" not in shown
    shutil.copy(notebook_path(BUNDLE / "release", LESSON), tmp_path)
    assert "✓ solved" in row(run("__session__ = 'class/week 3 (1).ipynb'", ask), "knn_flip")


def test_without_a_saved_notebook_as_on_colab_the_kernels_checks_count(tmp_path, run, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check = 'check("rescale", rescale)'
    assert "0 of 1 done. Next: `rescale`" in run(BLANK, check, "progress()")
    for shown in (run(RIGHT, check, 'progress(lesson="00_start")'), run("progress()")):
        assert "solved every exercise" in shown and "cannot be seen" in row(shown, "explain_yardstick")


def test_grading_shows_no_progress_and_a_mistyped_lesson_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    progress()
    progress(lesson=LESSON)
    assert capsys.readouterr() == ("Progress is not shown during grading.\n" * 2, "")
    with pytest.raises(CourseError, match=f'Did you mean "{LESSON}"'):
        progress(lesson="distances")
