"""Questions in the learner's own kernel: reading an answer, keeping the key back, and practice."""

import re
from dataclasses import replace

import IPython
import nbformat
import pytest
from playwright.sync_api import expect

from helpers import catalogue, review
from helpers.asking import homework, unquoted
from helpers.asking.reading import Unreadable, answers_in, as_python, key_text, read
from helpers.asking.showing import explanation, statement
from helpers.authoring import Draw, Question
from helpers.course import REVIEW, CourseError, notebook_path, read_cells
from helpers.learner.practice_log import LOG_FILE, read_question_log
from helpers.learner.start import copy_lessons
from tests.support.jupyter import jupyter_lab
from tests.support.notebook_page import NotebookPage
from tests.support.shell import new_shell

ASKED = "ask_new_value"
WHOSE = 'student_id=student_id, salt="1a"'
SET_UP = f'from helpers import *\nexpect_answers("{ASKED}", salt="1a")\nstudent_id = "ada"'
SHOW, CHECK = f'show_question("{ASKED}", {WHOSE})', f'check("{ASKED}", {ASKED}, {WHOSE})'
CHOICE = catalogue.find(ASKED, Question).for_student("ada", "1a")
NUMBER = Draw(stem="What is its 90th percentile?", right=1, wrong=[], reason="", tolerance=0.1)


@pytest.fixture(autouse=True)
def new_kernel_state(monkeypatch):
    for name in ("_salts", "_shown_for", "_typed", "_answered_in"):
        monkeypatch.setattr(homework, name, {})
    monkeypatch.setattr(unquoted, "_names", set())


def meaning(typed, draw):
    compile(as_python(f"x = {typed}", ["x"]), "cell", "exec")
    return read(answers_in(f"x = {typed}", ["x"])["x"], draw)


@pytest.mark.parametrize("typed", ['"B"', "b", "' b '", '"B."', "(b)", "b)", "“B”", '""B', "B # or C", "\uff22;"])
def test_a_letter_is_forgiven_its_form(typed):
    assert meaning(typed, CHOICE) == "B"


@pytest.mark.parametrize(
    ("typed", "number"),
    {
        **dict.fromkeys(['"0.05"', "0,05", "0, 05", ".05", "1/20", "5 %", "5e-2", "0,050", "≈ .05", "~0.05"], 0.05),
        **dict.fromkeys(["\u22122,5", "- 2.5", "-5 / 2"], -2.5),
        **dict.fromkeys(["1 250 000", "1,250,000", "1\u202f250\u202f000"], 1_250_000),
    }.items(),
)
def test_a_number_is_forgiven_its_form(typed, number):
    assert meaning(typed, NUMBER) == number


def test_a_choice_is_named_by_its_letter_its_text_or_both_if_they_agree():
    draw = replace(NUMBER, tolerance=None)
    draw.choices = {"A": "0.25", "B": "Line 2"}
    assert [meaning(typed, draw) for typed in ("a) 0.25", "0.25", "B. Line 2", "line 2")] == [*"AABB"]
    with pytest.raises(Unreadable):
        meaning("b) 0.25", draw)


def test_a_percent_sign_changes_nothing_where_a_percentage_is_asked_for():
    assert meaning("80%", replace(NUMBER, prompt="What percentage is that?")) == 80


@pytest.mark.parametrize("typed", ["E", "AB", '"A" "B"', "A or B", "2", '= "B"', "B" * 99])
def test_what_is_no_choice_is_refused(typed):
    with pytest.raises(Unreadable, match="from A to D"):
        meaning(typed, CHOICE)


@pytest.mark.parametrize("typed", ["B", "nan", "1e999", "1/0", "1 2", "1 1/2", "1½", "10²", "2*3", "3 cm", "50,000"])
def test_what_is_no_single_number_is_refused(typed):
    with pytest.raises(Unreadable, match="Type"):
        meaning(typed, NUMBER)


def test_every_key_can_be_typed_and_is_explained():
    for question in catalogue.every(Question):
        draw = question.for_student("ada", "1a")
        assert draw.is_right(response := read(key_text(draw), draw))
        assert draw.reason in explanation(draw, response, str)
        assert draw.reason not in statement(replace(draw, figure=None))["text/markdown"]


@pytest.mark.parametrize("nbgrader_step", ["", "validate"])
def test_nothing_in_the_kernel_tells_one_choice_from_another(nbgrader_step, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NBGRADER_EXECUTION", nbgrader_step)
    (tmp_path / "hw.ipynb").write_text('{"cells": []}')
    probes = [CHECK, CHECK.replace(")", ", fresh=True)"), f'check("{ASKED}", {ASKED}, fresh=True)']
    probes += [f'hint("{ASKED}")', f'solution("{ASKED}")', "progress()"]
    seen = set()
    with new_shell() as run:
        run(SET_UP, SHOW)
        for letter in CHOICE.choices:
            results = [run(cell) for cell in (f"{ASKED} = {letter.lower()}", *probes)]
            assert not any(error for _, error in results)
            seen.add(str(results).replace(f"answer {letter} is recorded", "ACKNOWLEDGED"))
    assert len(seen) == 1 and "ACKNOWLEDGED" in seen.pop()
    assert [path.name for path in tmp_path.iterdir()] == ["hw.ipynb"]


def test_the_notebook_claims_no_answer_that_the_grader_would_not_read():
    with new_shell() as run:
        run(SET_UP, SHOW)
        assert "No answer yet" in str(run(f'globals()["{ASKED}"] = "B"', CHECK))
        assert "from A to D" in str(run(f"{ASKED} = <b>"))
        assert "No answer is recorded" in str(run(CHECK))
        assert "id has changed" in str(run('student_id = "ben"', f"{ASKED} = B"))
        assert "B is recorded" in str(run(SHOW, f"{ASKED} = B"))
        assert run("ask_price = 3 + 4", "assert ask_price == 7")[1] is None


def test_a_click_types_into_the_answer_line_and_nowhere_else(tmp_path, page):
    sources = {"setup": SET_UP, "show": SHOW, "notes": 'notes = "mine"', "answer": f'x = 1\n{ASKED} = ""  # hm'}
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in sources.items()]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "hw.ipynb")
    with jupyter_lab(tmp_path) as url:
        notebook = NotebookPage(page, url, "hw.ipynb")
        shown = notebook.run("setup", "show")
        for letter in "CB":
            shown.get_by_role("button", name=letter, exact=True).click()
            expect(notebook.cell("answer")).to_contain_text(f"answer {letter} is recorded")
        notebook.type_into("notes", rival := f'{ASKED} = "D"')
        if IPython.version_info >= (8, 3):  # An earlier one is not told which cell runs.
            expect(notebook.run("notes")).to_contain_text("Another cell gave a different answer")
        shown.get_by_role("button", name="A", exact=True).click()
        expect(shown).to_contain_text("Nothing was changed")
        notebook.save()
    saved = {cell["id"]: cell["source"] for cell in read_cells(tmp_path / "hw.ipynb")}
    assert saved == sources | {"notes": rival, "answer": f'x = 1\n{ASKED} = "B"  # hm'}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    copy_lessons(tmp_path)
    monkeypatch.chdir(tmp_path / REVIEW)
    monkeypatch.setattr("helpers.asking.showing._data_url", lambda _: "")
    return tmp_path / REVIEW


def open_draw(folder):
    turn = read_question_log(folder)[-1]
    return catalogue.find(turn.question, Question).draw("practice", str(turn.number))


def response_to(draw, tempting):
    return {text: letter for letter, text in draw.choices.items()}.get(tempting.answer, tempting.answer)


def test_each_wrong_answer_says_why_it_tempts_and_links_to_the_cell_that_refutes_it(folder, capsys):
    for question in catalogue.every(Question):
        review.question(question.id)
        for tempting in (draw := open_draw(folder)).wrong:
            capsys.readouterr()
            review.answer(response_to(draw, tempting))
            said = capsys.readouterr().out
            path, cell_id = re.search(r"\]\((\S+)#cell-id=(\w+)\)", said).groups()
            (cell,) = (cell for cell in read_cells(folder / path) if cell["id"] == cell_id)
            belief = tempting.misconception
            assert "is wrong" in said and tempting.why in said
            assert belief.demonstration.endswith(cell_id) or f'labs.show("{belief.lab}")' in cell["source"]


def test_a_missed_question_comes_back_and_the_problems_record_is_untouched(folder):
    older = '[{"lesson": "05_gradients", "problem": "my_step", "number": 7, "outcome": "solved"}]'
    (folder / LOG_FILE).write_text(older)
    for number in range(6):
        review.question()
        draw = open_draw(folder)
        review.answer("nonsense")
        review.answer(draw.key if number else response_to(draw, draw.wrong[0]))
        review.answer(draw.key)
    turns = read_question_log(folder)
    assert [turn.outcome for turn in turns] == ["missed", *["solved"] * 5]
    assert turns[4].question == turns[0].question and len({turn.question for turn in turns}) == 5
    assert (folder / LOG_FILE).read_text() == older
    with pytest.raises(CourseError, match='"ask_moment"'):
        review.question("ask_momment")


def test_run_all_does_not_spend_a_fresh_question_on_the_last_answer(folder):
    page = [f'review.question("{ASKED}")', "my_answer = a\nreview.answer(my_answer)"]
    with new_shell() as run:
        assert "The answer is" in str(run("from helpers import review", *page))
        for _ in range(2):
            assert "The answer is" not in str(run(*page))
        assert "The answer is" in str(run(page[1]))
    assert len(read_question_log(folder)) == 2


def test_without_the_lessons_the_place_is_named_and_not_linked(folder, capsys):
    review.question(ASKED)
    for lesson in folder.parent.glob("[01]*_*"):
        notebook_path(folder.parent, lesson.name).unlink()
    review.answer(response_to(draw := open_draw(folder), draw.wrong[0]))
    said = capsys.readouterr().out
    assert "in lesson " in said and "cell-id" not in said
