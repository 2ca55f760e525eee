"""A pass belongs to the answer's code, and outlives the check's output and the kernel."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import progress
from helpers.course import BUNDLE, LESSONS, REVIEW, STILLS_VARIABLE, answer_cells, notebook_path, read_cells
from helpers.learner.checklist import record_tick, still_checklist
from helpers.learner.record import RECORD_FILE, add_to_record, read_record
from helpers.learner.reopening import prepare, settle_widgets
from helpers.learner.run_all import GOES_ON
from helpers.learner.start import copy_lessons
from helpers.learner.states import State, read_lesson
from tests.support.lessons import cells_of
from tests.support.shell import edit, new_shell

LESSON = "00_start"
SET_UP, CHECK = "import numpy as np\nfrom helpers import check", 'check("rescale", rescale)'
RIGHT = "def rescale(x, a, b):\n    return (np.array(x) - a) / b"
WRONG = RIGHT.replace("/", "*")


@pytest.fixture
def path(tmp_path, monkeypatch):
    copy_lessons(tmp_path)
    monkeypatch.chdir(tmp_path / LESSON)
    return notebook_path(tmp_path, LESSON)


def save(path, answer, outputs=()):
    edit(path, {"rescale": {"source": answer}, "rescale_check": {"outputs": [*outputs]}})


def check_and_save(path, answer, set_up=SET_UP):
    with new_shell() as run:
        outputs, error = run(set_up, answer, CHECK)
    save(path, answer, outputs)
    return outputs, error


def state(path):
    return read_lesson(path, LESSON).items[0].state


@pytest.mark.parametrize(
    "answer",
    [
        RIGHT,
        "rescale = lambda x, a, b: (x - a) / b",
        "from functools import partial\nrescale = partial(lambda k, x, a, b: k * (x - a) / b, 1)",
        f"%time 1\n{RIGHT}",
        f"%%time\n{RIGHT}",
    ],
)
def test_a_pass_survives_a_cleared_output_and_not_an_edit(path, answer):
    check_and_save(path, answer)
    save(path, answer)
    assert state(path) is State.SOLVED
    save(path, answer.replace("/", "*"))
    assert state(path) is State.NEEDS_RUNNING


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (f"# Mine\n\n{RIGHT.replace(' / ', '/')}  # at last\n", State.SOLVED),
        (WRONG, State.NEEDS_RUNNING),
        (f"{RIGHT} *", State.NEEDS_RUNNING),
        (cells_of(LESSON, "release")["rescale"]["source"], State.TO_DO),
    ],
)
def test_an_edit_below_a_shown_pass(path, has_record, edited, expected):
    outputs, _ = check_and_save(path, RIGHT)
    if not has_record:
        Path(RECORD_FILE).unlink()
    save(path, edited, outputs)
    assert state(path) is expected


def test_a_changed_answer_fails_and_the_earlier_one_still_counts(path):
    check_and_save(path, RIGHT)
    outputs, _ = check_and_save(path, WRONG)
    assert state(path) is State.NOT_RIGHT
    save(path, WRONG)
    assert state(path) is State.NOT_RIGHT
    save(path, RIGHT, outputs)
    assert state(path) is State.SOLVED


def test_a_pass_survives_a_cell_that_was_not_run_but_not_a_broken_helper(path):
    check_and_save(path, RIGHT)
    _, error = check_and_save(path, RIGHT, set_up="from helpers import check")
    assert error.verdict.status == "crashed" and state(path) is State.SOLVED
    check_and_save(path, RIGHT, set_up="from helpers import check\nnp = None")
    assert state(path) is State.NOT_RIGHT


def test_a_check_of_the_old_function_does_not_pass_a_half_typed_edit(path):
    with new_shell() as run:
        run(SET_UP, RIGHT, CHECK)
        assert state(path) is State.SOLVED
        save(path, f"{RIGHT} *")
        outputs, error = run(f"{RIGHT} *", CHECK)
        assert error is None and state(path) is State.NEEDS_RUNNING
    save(path, f"{RIGHT} *", outputs)
    assert state(path) is State.NEEDS_RUNNING


def test_an_answer_in_a_cell_of_the_learners_own_counts(path):
    check_and_save(path, RIGHT)
    shutil.copy(notebook_path(BUNDLE / "release", LESSON), path)
    assert state(path) is State.TO_DO
    edit(path, {"try_hint": {"source": RIGHT}})
    assert state(path) is State.SOLVED


@pytest.mark.parametrize("damage", [Path.mkdir, lambda file: file.write_bytes(b"\xff\x00{\n\t\t\t\nrescale\t12")])
def test_a_damaged_or_unwritable_record_costs_no_pass(path, damage):
    damage(Path(RECORD_FILE))
    _, error = check_and_save(path, RIGHT)
    assert error is None and state(path) is State.SOLVED


@pytest.mark.parametrize("variable", ["NBGRADER_EXECUTION", STILLS_VARIABLE])
def test_nothing_is_written_during_grading_or_the_build(path, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    check_and_save(path, RIGHT)
    assert not Path(RECORD_FILE).exists()


def test_nothing_is_written_where_nbgrader_would_hand_it_out(path, tmp_path):
    source = shutil.copytree(path.parent, tmp_path / "source" / LESSON)
    (tmp_path / "nbgrader_config.py").touch()
    for folder in (source, path.parent):
        add_to_record(folder, "rescale", "0", "right")
    assert not read_record(source) and read_record(path.parent)


def test_writers_at_the_same_time_lose_nothing(path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: add_to_record(path.parent, "rescale", str(number), "right"), range(200)))
    assert read_record(path.parent) == {"rescale": dict.fromkeys(map(str, range(200)), "right")}


@pytest.mark.parametrize("see", [lambda path: prepare(read_cells(path), path), lambda path: progress(path.parents[1])])
def test_a_pass_from_an_earlier_release_is_tied_to_its_answer_once_seen(path, see):
    shown = [{"metadata": {"scaling_course_verdict": {"exercise": "rescale", "status": "right", "summary": ""}}}]
    save(path, RIGHT, shown)
    see(path)
    save(path, RIGHT)
    assert state(path) is State.SOLVED
    save(path, WRONG, shown)
    see(path)
    assert state(path) is State.NEEDS_RUNNING


@pytest.mark.parametrize("lesson", [*LESSONS, REVIEW])
def test_run_all_goes_past_each_answer_and_check_in_new_and_in_old_notebooks(tmp_path, lesson):
    new, old = (read_cells(notebook_path(BUNDLE / "release", lesson)) for _ in range(2))
    for cell in old:
        cell["metadata"].pop("tags", None)
    prepare(old, tmp_path / "old.ipynb")
    answers = {name for name, cell in answer_cells(new).items() if cell["cell_type"] == "code"}
    expected = answers | {f"{name}_check" for name in answers} or {"answer"}
    for cells in (new, old):
        tagged = {cell["id"] for cell in cells if GOES_ON in cell["metadata"].get("tags", [])}
        assert expected <= tagged and "setup" not in tagged


def test_a_master_and_another_courses_notebook_open_unchanged(tmp_path):
    foreign = [cell for cell in read_cells(notebook_path(BUNDLE / "release", LESSON)) if cell["id"] == "rescale"]
    foreign[0]["metadata"].pop("tags")
    for cells in (read_cells(notebook_path(BUNDLE / "source", LESSON)), foreign):
        before = json.dumps(cells)
        prepare(cells, tmp_path / "other.ipynb")
        assert json.dumps(cells) == before


def test_a_checklist_is_saved_with_its_latest_ticks_and_takes_them_to_another_folder(path):
    data, metadata = still_checklist("explain", {"Zebra": False, "Ant": True})
    output = {"data": data | {"application/vnd.jupyter.widget-view+json": {}}, "metadata": metadata}
    record_tick(path.parent, "explain", "Zebra", True)
    record_tick(path.parent, "explain", "Ant", False)
    for folder in (path.parent, path.parents[1] / "02_shape"):
        settle_widgets([{"outputs": [output]}], folder)
        assert output["data"]["text/plain"] == "- [x] Zebra\n- [ ] Ant" and "widget" not in str(output)
        assert "ticked" in read_record(folder)["explain"].values()
