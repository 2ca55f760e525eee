"""The feedback page and the class report, from verdicts and marks that are given here."""

from types import SimpleNamespace

import nbformat
import pytest
from bs4 import BeautifulSoup

from helpers.checking.verdict import METADATA_KEY, Status, Verdict
from helpers.classroom.reports.feedback import feedback_page
from helpers.classroom.reports.report import Lead, Report
from helpers.classroom.reports.results import results
from tests.classroom.courses import code, markdown

RIGHT = Verdict("spread", Status.RIGHT, "Well done.")
LINE = "return <b>x</b> < $a$ * y"


def wrong(exercise="spread", **fields):
    return Verdict(exercise, Status.WRONG, "The result is off.", **fields)


def graded(verdict, *, by_hand=None, extra=None, comment=None):
    """A notebook with one test of 2 points and one written answer, and its row in the gradebook."""
    name, is_right = f"{verdict.exercise}_check", verdict.status is Status.RIGHT
    test = code("check()", name, grade=True, locked=True, points=2)
    test["outputs"] = [{"output_type": "display_data", "data": {}, "metadata": verdict.as_metadata()}]
    if not is_right:
        test["outputs"].append({"output_type": "error", "ename": "CheckFailed", "evalue": "", "traceback": []})
    cells = [test, markdown("Because.", "why", grade=True, solution=True, points=1)]
    student = SimpleNamespace(id="sample", first_name=None, last_name=None)
    part = SimpleNamespace(
        name="lesson",
        assignment=SimpleNamespace(student=student),
        late_submission_penalty=None,
        comments=[SimpleNamespace(name="why", manual_comment=comment)],
        grades=[
            SimpleNamespace(name=name, auto_score=2 * is_right, manual_score=by_hand, extra_credit=extra),
            SimpleNamespace(
                name="why", auto_score=None, manual_score=1, extra_credit=None, needs_manual_grade=False
            ),
        ],
    )
    return nbformat.from_dict({"cells": cells, "metadata": {}}), part


def feedback(verdict, **given):
    return BeautifulSoup(feedback_page(*graded(verdict, **given)), "html.parser").body


def rows(page, table):
    return [[" ".join(cell.get_text().split()) for cell in row("td")] for row in page.find(id=table)("tr")[1:]]


def report_of(submissions):
    report = Report("lesson")
    for position, submission in enumerate(submissions):
        report.add(f"sample{position}", results(*submission), [])
    return BeautifulSoup(report.as_html(), "html.parser")


@pytest.mark.parametrize(
    "comment",
    ["2*a*b and x<y", "<your name>", "# 1. __init__ &amp; [a](b)\n  - costs $5, not $6 \\_", "<script>go()</script>"],
)
def test_a_comment_is_shown_as_typed(comment):
    page = feedback(RIGHT, comment=comment)
    assert [shown.get_text() for shown in page.select("p.written")] == [comment] * 2
    assert not page.select("script, em, your")


@pytest.mark.parametrize(("verdict", "by_hand", "gave"), [(RIGHT, 1, 2), (RIGHT, 0, 2), (wrong(), 2, 0)])
def test_an_override_says_that_a_person_set_it(verdict, by_hand, gave):
    page = feedback(verdict, by_hand=by_hand)
    _, points, _, told = rows(page, "verdicts")[0]
    assert points == f"{by_hand} / 2"
    assert told.startswith(f"Your marker set these points by hand. The check gave {gave}.")
    assert "set by your marker" in page.find(id="spread_check").header.get_text()


def test_only_other_points_are_an_override_and_extra_credit_is_named():
    assert "marker" not in feedback(RIGHT, by_hand=2).get_text()
    assert rows(feedback(RIGHT, extra=0.5), "verdicts")[0][1::2] == [
        "2.5 / 2",
        "Includes extra credit of 0.5 from your marker.",
    ]


@pytest.mark.parametrize("fresh", [False, True])
def test_the_cause_reaches_the_page_as_text_and_a_hidden_case_does_not(fresh):
    page = feedback(wrong(diagnosis=f"Look at `{LINE}`.", details={"Input": "[4711]"}, fresh=fresh))
    assert rows(page, "verdicts")[0][3] == f"Look at {LINE}."
    assert f"Likely cause: Look at {LINE}." in page.find(id="spread_check").get_text()
    assert ("4711" in str(page)) == (not fresh)
    assert "hint" not in page.get_text()


def test_the_report_groups_causes_by_kind():
    slips = [wrong(diagnosis=f"Look at `{LINE}{n}`.", cause_kind="wrong axis") for n in (2, 1, 3)]
    named = [wrong(mistake=name, diagnosis=f"You took the {name}.", cause_kind="known mistake") for name in "aab"]
    others = [wrong("centre", diagnosis="Look.", cause_kind="wrong axis"), *[wrong()] * 5]
    untried = Verdict("spread", Status.NOT_ATTEMPTED, "Write it.")
    page = report_of(map(graded, [*named, *slips, *others, untried, RIGHT]))
    assert rows(page, "causes") == [
        ["4", "wrong axis", "centre (1), spread (3)"],
        ["3", "known mistake", "spread (3)"],
        ["5", "no cause found", "spread (5)"],
    ]
    assert rows(page, "mistakes") == [
        ["3", "spread", "Of one kind, such as: " + " ".join(f"Look at {LINE}{n}." for n in "123")],
        ["2", "spread", "You took the a."],
        ["1", "centre", "Look."],
        ["1", "spread", "You took the b."],
    ]


def test_a_verdict_stored_without_a_kind_is_counted():
    notebook, part = graded(wrong(mistake="a", diagnosis="You took the a."))
    del notebook.cells[0].outputs[0].metadata[METADATA_KEY]["cause_kind"]
    assert rows(report_of([(notebook, part)]), "causes") == [["1", "known mistake", "spread (1)"]]


def test_a_test_that_failed_through_stderr_is_wrong():
    notebook, part = graded(wrong())
    notebook.cells[0].outputs = [nbformat.v4.new_output("stream", name="stderr", text="FAILED")]
    assert results(notebook, part)[0].status == Status.WRONG


def test_the_report_lists_changed_scores():
    page = BeautifulSoup(Report("lesson", changes={"<b>": "why 3 -> 0"}).as_html(), "html.parser")
    assert rows(page, "changes") == [["<b>", "why 3 -> 0"]]


def page_with(*cells, answer="Because."):
    notebook, part = graded(RIGHT)
    notebook.cells[1].source = answer
    notebook.cells[1:1] = map(nbformat.from_dict, cells)
    return BeautifulSoup(feedback_page(notebook, part), "html.parser")


def test_formulas_need_no_script_and_nothing_is_fetched():
    question = markdown("Why is $x<\\frac{a}{b}$? ![a plot](https://example.org/a.png)\n\n$$b^2$$\n\nAnd $\\frac{$?")
    page = page_with(question, answer="As $\\sqrt{2} > 1$, it costs $5, not $6.")
    assert [part.get_text() for part in page.select("mfrac > *, math[display=block] msup, msqrt")] == [*"ab", "b2", "2"]
    assert page.math.get_text() == "x<ab"
    assert all(text in page.get_text() for text in ("costs $5, not $6", "And $\\frac{$?", "[Picture: a plot]"))
    assert not page.select("script, link, [src]")


def test_a_students_formula_stays_text():
    page = page_with(answer="$\\text{<script>go()</script>}$ $\\href{javascript:go()}{x}$ <b>$\\def\\a{\\a\\a}\\a$")
    assert "<script>go()</script>" in page.math.get_text()
    assert not page.select("script, math [href], .written b")


@pytest.mark.parametrize(
    "direction",
    [
        '\n\n*Double-click the cell below, answer. On your own? Afterwards, `solution("why")` shows a model answer.*',
        " Double click the next cell to answer.",
        ' Stuck? Run `hint("why")`.',
    ],
)
def test_directions_for_the_notebook_are_left_out(direction):
    shown = page_with(markdown(f"Is 0.5 a solution? Say why.{direction}")).body.get_text()
    assert "Is 0.5 a solution? Say why." in shown
    assert not any(words in shown for words in ("click", "solution(", "hint(", "On your own"))


def test_a_students_own_statement_is_the_question():
    statement = code('problem("my_flip")', "statement", locked=True)
    statement["metadata"]["tags"] = ["statement"]
    shown = {"text/markdown": "Divide **column 2** by $\\frac{7}{3}$. <script>go()</script>", "text/plain": "plain"}
    statement["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {}}]
    page = page_with(markdown("Not a question."), markdown("## Problem 1"), statement).body
    assert (page("h2")[-1].get_text(), page.strong.get_text(), page.mfrac.get_text()) == ("Problem 1", "column 2", "73")
    assert not page.script and not any(text in page.get_text() for text in ("problem(", "plain", "Not a question"))


def test_a_low_pass_rate_is_listed_without_any_cause():
    untried = Verdict("spread", Status.NOT_ATTEMPTED, "Write it.")
    easy = [Verdict("centre", Status.RIGHT, "")] * 3 + [wrong("centre")]
    page = report_of(map(graded, [wrong(), wrong(), untried, RIGHT, *easy]))
    assert rows(page, "weak") == [["25%", "spread", "2 failed with no cause found, 1 did not attempt it"]]


def test_the_lowest_scores_are_named():
    page = report_of([graded(RIGHT), graded(RIGHT, by_hand=1), graded(wrong()), graded(RIGHT), graded(RIGHT)])
    assert rows(page, "lowest") == [["sample2", "1 / 3", "spread"], ["sample1", "2 / 3", "spread"]]
    assert len(rows(report_of([graded(wrong())] * 5), "lowest")) == 5
    assert not report_of([graded(RIGHT, by_hand=1.5)] * 5).find(id="lowest")


def test_a_lead_is_text_and_is_called_no_proof():
    report = Report("lesson", leads=[Lead("same id", ("a", "<b>"), "Both typed <i>x</i>.")])
    page = BeautifulSoup(report.as_html(), "html.parser")
    assert rows(page, "leads") == [["same id", "a, <b>", "Both typed <i>x</i>."]]
    assert "not proof, and it changes no score" in page.get_text()
    assert "copying" not in Report("lesson").as_html()
