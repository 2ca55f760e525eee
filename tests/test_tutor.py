"""`hint` and `solution` for a learner who has nobody to ask."""

import json
import shutil
from collections import Counter

import pytest

from helpers import catalogue, hint, solution, tutor
from helpers.course import LESSONS, CourseError, answer_cells, notebook_path
from helpers.learner.start import copy_lessons
from tests.support.lessons import cells_of

QUESTIONS = {
    name: cell
    for lesson in LESSONS
    for name, cell in answer_cells(cells_of(lesson, "solutions").values()).items()
    if cell["cell_type"] == "markdown"
}


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    copy_lessons(tmp_path)
    monkeypatch.chdir(tmp_path / "00_start")
    monkeypatch.setattr(tutor, "_hints_shown", Counter())
    return tmp_path


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_has_hints_then_a_model_answer_and_a_box_for_each_point(name, capsys):
    hints = catalogue.find(name).hints
    assert hints
    for text in hints:
        hint(name)
        shown = capsys.readouterr().out
        assert text in shown and (f'solution("{name}")' in shown) is (text == hints[-1])
    solution(name)
    shown = capsys.readouterr().out
    assert QUESTIONS[name]["source"] in shown and "MARK SCHEME" not in shown
    assert shown.count("- [ ] ") == QUESTIONS[name]["metadata"]["nbgrader"]["points"]


def test_solution_is_offered_only_for_lessons_whose_solutions_came_along(work, capsys):
    shutil.rmtree(work / "solutions" / "03_distances")
    for name, offered in {"rescale": True, "knn_flip": False, "explain_distances": False}.items():
        for _ in range(5):
            hint(name)
        assert (f'solution("{name}")' in capsys.readouterr().out) is offered
        solution(name)
        assert (f'hint("{name}")' in capsys.readouterr().out) is not offered


@pytest.mark.parametrize("name", ["MeanDeviationScaler", "explain_practice"])
def test_an_older_solutions_folder_does_not_supply_the_answer(work, capsys, name):
    path = notebook_path(work / "solutions", "08_practice")
    notebook = json.loads(path.read_bytes())
    next(cell for cell in notebook["cells"] if cell["id"] == name)["source"] = "an old answer"
    path.write_text(json.dumps(notebook))
    solution(name)
    shown = capsys.readouterr().out
    assert cells_of("08_practice", "solutions")[name]["source"] in shown and "an old answer" not in shown


@pytest.mark.parametrize("call", [hint, solution])
def test_a_mistyped_question_suggests_the_nearest(call):
    with pytest.raises(CourseError, match='Did you mean "explain_trees"'):
        call("explain_tree")
