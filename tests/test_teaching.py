"""The shape that every lesson keeps, so that the learner thinks first and can stop within the hour."""

import ast
import builtins
import json
import re
from pathlib import Path

import pytest

from helpers import labs
from helpers.course import LESSONS, answer_cells
from helpers.labs.base import Frames
from helpers.learner.predictions import predictions
from tests.support.lessons import as_learner, cells_of, run_cells

every_lesson = pytest.mark.parametrize("lesson", LESSONS)
FOLD = re.compile(r"<details>.*?</details>", re.DOTALL)
RELEASED_IDS = json.loads((Path(__file__).parent / "support" / "released_cell_ids.json").read_bytes())


def demos(lesson):
    return [cell for cell in cells_of(lesson).values() if "demo" in cell["metadata"].get("tags", [])]


@pytest.mark.parametrize("lesson", RELEASED_IDS)
def test_no_released_cell_id_is_lost(lesson):
    assert set(RELEASED_IDS[lesson].split()) <= set(cells_of(lesson))


@every_lesson
def test_each_prediction_is_picked_and_tried_and_then_answered_in_a_fold(lesson):
    cells, asked = cells_of(lesson), predictions(cells_of(lesson).values())
    order = list(cells)
    assert asked
    assert [each.pick_cell_id for each in asked] == [key for key in order if "labs.predict(" in cells[key]["source"]]
    for each in asked:
        pick, fold = cells[each.pick_cell_id], cells[each.fold_cell_id]
        trial = cells[order[order.index(each.fold_cell_id) - 1]]
        letters = "".join(each.choices)
        arguments = f'"{each.name}"' if letters == "ABC" else f'"{each.name}", "{letters}"'
        assert pick["source"] == f"labs.predict({arguments})"
        assert pick["metadata"] == {"tags": ["demo", "pick"]}
        assert trial["cell_type"] == "code" and FOLD.fullmatch(fold["source"]), each.cell_id
        for letter in letters:
            assert re.search(rf"\b{letter}\b", fold["source"]), f"{fold['id']} passes over {letter}"


def test_no_two_predictions_share_a_name():
    # Handouts in one folder share one record.
    names = [each.name for lesson in LESSONS for each in predictions(cells_of(lesson).values())]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("lesson", LESSONS[1:])
def test_the_core_path_is_at_most_an_hour_and_ends_with_its_progress(lesson):
    cells = cells_of(lesson)
    core, further = re.search(
        r"\*\*You will learn\*\*.*Time:\*\* (\d+) minutes, and (\d+)", cells["title"]["source"]
    ).groups()
    assert int(core) <= 60
    assert re.search(rf"{lesson}\.ipynb\) \|[^|]*\| {core} \| {further} \|", cells_of(LESSONS[0])["lessons"]["source"])
    order = list(cells)
    (question,) = (name for name in answer_cells(cells.values()) if name.startswith("explain_"))
    assert order.index(question) < order.index("lesson_progress") == order.index("going_further") - 1


@every_lesson
def test_no_demonstration_holds_a_line_of_a_solution(lesson):
    order = list(cells_of(lesson).values())
    shown = "".join("".join(cell["source"].split()) for cell in demos(lesson))
    for name, cell in answer_cells(cells_of(lesson).values()).items():
        statement = "".join(order[order.index(cell) - 1]["source"].split())
        for body in re.findall(r"BEGIN SOLUTION\n(.*?)# END", cell["source"], re.DOTALL):
            for line in body.splitlines():
                expression = "".join(re.sub(r"^ *(return|[\w, ]+ =) ", "", line).split())
                assert len(expression) < 25 or expression in statement or expression not in shown, f"{name}: {line}"


@every_lesson
def test_each_demonstration_needs_only_the_set_up_cell(lesson):
    cells = cells_of(lesson)
    given = {*as_learner(cells["setup"]["source"]), *answer_cells(cells.values()), *dir(builtins)}
    for cell in demos(lesson):
        code = ast.parse(cell["source"])
        names = [node for node in ast.walk(code) if isinstance(node, ast.Name)]
        made = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        made |= {getattr(node, "name", None) or getattr(node, "arg", None) for node in ast.walk(code)}
        assert {node.id for node in names} <= given | made, cell["id"]


@pytest.mark.parametrize("lesson", LESSONS[1:])
def test_the_recap_under_the_written_question_is_folded(lesson):
    (recap,) = (cell["source"] for cell in cells_of(lesson).values() if cell["source"].startswith("## Recap"))
    assert FOLD.search(recap) and not re.search(r"^[-|] ", FOLD.sub("", recap), re.MULTILINE)


@pytest.mark.parametrize("lesson", LESSONS[1:])
def test_the_core_path_shows_a_real_table(lesson):
    order = list(cells_of(lesson))
    core = [cell for cell in demos(lesson) if order.index(cell["id"]) < order.index("going_further")]
    assert any(re.search(r"load_(real|penguin\w*)\(", cell["source"]) for cell in core)


def test_no_page_shows_the_constant_until_the_learner_has_left_its_lesson(capsys):
    lesson, give_away = "07_outliers", re.compile(r"0\.74|1\.3[45]|0\.67")
    for earlier in LESSONS[: LESSONS.index(lesson) + 1]:
        for name, cell in cells_of(earlier, "release").items():
            assert not give_away.search(FOLD.sub("", cell["source"])), f"{earlier}: {name}"
    run_cells.__wrapped__(lesson, *(cell["id"] for cell in demos(lesson) if cell["metadata"]["tags"] == ["demo"]))
    readouts = [Frames(lab()).draw(**lab().start())[1] for lab in labs.of_lesson(lesson)]
    assert not give_away.search(" ".join([capsys.readouterr().out, *readouts]))
