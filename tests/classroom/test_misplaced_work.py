"""Where a student's words and answers end up, whichever cell or file they were typed into."""

import json
import os
import textwrap

import pytest

from helpers.checking import Status, Verdict
from helpers.classroom.grading.concept_questions import check_outputs, draws_for
from helpers.classroom.grading.judge import as_outputs
from helpers.classroom.grading.missed_answers import flag_missed_answers
from helpers.classroom.submissions import course_text
from helpers.classroom.submissions.cells import Notes, course_meta, has_failed, is_added
from helpers.classroom.submissions.choosing import choose
from helpers.classroom.submissions.handout_cell import handout_cell, without_handout_cell
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.rebuild import rebuild
from helpers.course import BUNDLE, notebook_path
from tests.classroom.courses import Notebook, code, markdown

pytestmark = pytest.mark.xdist_group("misplaced")

FIRST, SECOND, CHOICE = "explain_distances", "explain_trees", "ask_histogram"
WORDS = "Money is counted in such big numbers that it swamps the rest"
ABOUT = "At the clinic, income outweighs height in finding the neighbours."
ESSAY = "A split only ever asks which of two values is the larger. " * 4
CODE = "def my_scaler(X_train, X_new):\n    # the centre of each column\n    return X_new"


@pytest.fixture(scope="module")
def master(new_course):
    course = new_course()
    course.main("assign", "hw", "my_scaler", CHOICE, "my_flip", FIRST, SECOND)
    return Master.read(notebook_path(course.root / "release", "hw"), "hw")


def started(master):
    return Notebook(master.cells).write("student_id", 'student_id = "ann"')


def rebuilt(master, notebook):
    return Notebook(rebuild(master, notebook.cells, Notes()))


def raw(source):
    return markdown(source) | {"cell_type": "raw"}


def reworded(notebook, cell, old, new):
    assert old in notebook[cell]["source"]
    return notebook.write(cell, notebook[cell]["source"].replace(old, new))


ASKED = f"{FIRST}_question"
MISPLACED = {
    "above_the_question": lambda n: n.add(markdown(WORDS), before=ASKED),
    "at_the_top": lambda n: n.add(markdown(WORDS), before="assignment_title"),
    "in_the_title": lambda n: n.extend("assignment_title", WORDS),
    "on_top_of_the_question": lambda n: n.write(ASKED, f"{WORDS}\n{n[ASKED]['source']}"),
    "inside_the_question": lambda n: reworded(n, ASKED, "and why?", f"and why? {WORDS}"),
    "over_the_question": lambda n: n.write(ASKED, WORDS),
    "raw": lambda n: n.add(raw(WORDS), before=ASKED),
    "comment_above": lambda n: n.add(f"# {WORDS}", before=ASKED),
    "comment_in_a_check": lambda n: n.extend("my_flip_check", f"# {WORDS}"),
    "comment_in_another_answer": lambda n: n.write("my_scaler", f"{CODE}\n# {WORDS}"),
    "comment_in_a_blank_answer": lambda n: n.extend("my_flip", f"# {WORDS}"),
    "comment_among_code": lambda n: n.add(f"x = np.ones(3)\n# {WORDS}\nprint(x)", after="setup"),
    "string_among_code": lambda n: n.add(f"{CODE}\nanswer = '{WORDS}'", after="setup"),
    "see_above": lambda n: n.write(FIRST, "See the top.").add(markdown(WORDS), after="setup"),
    "fresh_notebook": lambda n: Notebook([code(CODE), markdown(WORDS)]),
    "fresh_single_cell": lambda n: Notebook([code(f"{CODE}\n\n# {WORDS}")]),
    "bare_below_code": lambda n: n.write("my_scaler", f"{CODE}\n{WORDS}"),
    "magic": lambda n: n.add(f"%%markdown\n{WORDS}", after="setup"),
    "displayed": lambda n: n.add(f"display(Markdown('{WORDS}'))", after="setup"),
    "docstring": lambda n: n.write("my_scaler", f'{CODE}\n    """{ABOUT} {WORDS}"""'),
    "second_try": lambda n: n.write(FIRST, "A draft that I will come back to.").add(
        markdown(f"{ABOUT} {WORDS}"), after="setup"
    ),
    "others_cell_pasted": lambda n: n.write(SECOND, "Trees only ever compare two values.")
    .duplicate(SECOND, WORDS, after=ASKED)
    .delete(FIRST),
    "both_in_the_other": lambda n: n.write(SECOND, f"Q4: {WORDS}\n\nQ5: Only the order counts."),
    "long_pointer": lambda n: n.write(FIRST, "I wrote my answer to this one at the top.").add(
        markdown(WORDS), after="setup"
    ),
    "each_above_its_question": lambda n: n.add(markdown(WORDS), before=ASKED).add(
        markdown(ESSAY), before=f"{SECOND}_question"
    ),
    "pointer_beside_another_answer": lambda n: n.write(FIRST, "I put this one before the question, sorry.")
    .add(markdown(WORDS), before=ASKED)
    .add(markdown(ESSAY), after=FIRST),
    "short_pointer_to_the_other": lambda n: n.write(FIRST, "(below)").write(SECOND, f"{WORDS}. {ESSAY}"),
    "long_pointer_to_the_other": lambda n: n.write(SECOND, f"{WORDS}. {ESSAY}").write(
        FIRST, "I answered this one along with the next question, so please read my text in that cell for both of them."
    ),
    "below_the_other": lambda n: n.write(SECOND, ESSAY).add(markdown(WORDS), after=SECOND),
    "comment_below_the_other": lambda n: n.write(SECOND, ESSAY).add(f"# Q4: {WORDS}", after=SECOND),
    "few_words_and_more_below_the_other": lambda n: n.write(FIRST, "Done, but in a silly place, sorry.")
    .write(SECOND, ESSAY)
    .add(markdown(WORDS), after=SECOND),
    "addition_below_the_other": lambda n: n.write(FIRST, ESSAY)
    .write(SECOND, ESSAY)
    .add(markdown(f"{ABOUT} {WORDS}"), after=SECOND),
    "stripped": lambda n: n.add(markdown(WORDS), before=ASKED).strip_metadata(ids=True),
}
UNANSWERED = {
    "untouched": lambda n: n,
    "name": lambda n: n.add(markdown("# Homework 1\nAnn Lee"), before="assignment_title"),
    "remark_on_code": lambda n: n.write("my_scaler", CODE),
    "code_commented_out": lambda n: n.extend("my_flip", "# a = np.mean(X_train, axis=0) + b * c"),
    "other_points": lambda n: reworded(n, ASKED, "(3 points)", "(4 points)"),
    "reworded_since": lambda n: reworded(n, ASKED, "A clinic uses", "One hospital has"),
    "wrapped": lambda n: reworded(n, ASKED, "unscaled. ", "unscaled.\n"),
    "question_copied": lambda n: n.add(markdown(n[ASKED]["source"].splitlines()[2]), after=ASKED),
    "only_the_other": lambda n: n.write(SECOND, WORDS).add(markdown("Thanks, Ann"), after=SECOND),
}


@pytest.mark.parametrize("how", MISPLACED)
def test_a_misplaced_written_answer_reaches_the_marker(master, how):
    assert WORDS in rebuilt(master, MISPLACED[how](started(master)))[FIRST]["source"]


@pytest.mark.parametrize("how", UNANSWERED)
def test_nothing_else_is_taken_for_a_written_answer(master, how):
    assert course_meta(rebuilt(master, UNANSWERED[how](started(master)))[FIRST])["blank"]


def test_text_between_two_blank_questions_goes_to_both(master):
    graded = rebuilt(master, started(master).add(markdown(WORDS), after=FIRST))
    assert graded[FIRST]["source"] == graded[SECOND]["source"] == WORDS


def test_text_from_elsewhere_is_set_apart_from_a_short_answer(master):
    notebook, notes = started(master).write(FIRST, ABOUT).add(markdown(WORDS), after="setup"), Notes()
    graded = Notebook(rebuild(master, notebook.cells, notes))
    assert graded[FIRST]["source"] == f"{ABOUT}\n\n[Also, from elsewhere in the notebook:]\n\n{WORDS}"
    assert ["Answer taken from another cell", FIRST] not in notes.repairs


@pytest.mark.parametrize(
    "answer", [WORDS, ABOUT, "0.74", "The same as before.", "We see that income is far above the other."]
)
def test_an_answer_in_its_own_cell_is_not_mixed_with_the_next(master, answer):
    assert rebuilt(master, started(master).write(FIRST, answer).write(SECOND, ESSAY))[FIRST]["source"] == answer


def test_two_answers_in_one_cell_reach_both_markers(master):
    both = f"{WORDS}. {ABOUT}"
    assert rebuilt(master, started(master).write(SECOND, both))[FIRST]["source"] == both


def test_a_comment_below_the_handouts_own_code_is_kept():
    cell = handout_cell(bytes(500))
    assert without_handout_cell([cell]) == []
    (kept,) = without_handout_cell([cell | {"source": f"{cell['source']}\n# {WORDS}"}])
    assert kept["source"] == f"# {WORDS}"


def test_code_typed_into_its_heading_is_the_answer(master):
    notebook = started(master).extend("my_scaler_question", f"```python\n{CODE}\n```")
    assert CODE in rebuilt(master, notebook)["my_scaler"]["source"]


RENAMED = CODE.replace("my_scaler", "mine")


@pytest.mark.parametrize(
    ("place", "sign"),
    [
        (lambda n: n.write("my_scaler", RENAMED), "does not define"),
        (lambda n: n.add(RENAMED), "a function `mine`"),
        (lambda n: n.write("my_scaler", textwrap.indent(CODE, "# ")), "in a comment"),
        (lambda n: n.write(FIRST, f"{WORDS}\n{CODE}"), "in text"),
        (lambda n: n.extend("my_scaler", "    return X_new"), "by mistake"),
        (
            lambda n: n.write("my_scaler", CODE).write("my_scaler_check", 'check("my_scaler", v2)'),
            "checked `v2`",
        ),
        (lambda n: n, ""),
        (lambda n: n.extend("my_scaler", "    # no idea"), ""),
    ],
)
def test_an_answer_that_the_check_misses_is_flagged(master, place, sign):
    saved = place(started(master))
    graded, notes = rebuilt(master, saved), Notes()
    verdict = Verdict("my_scaler", Status.NOT_ATTEMPTED, "")
    graded["my_scaler_check"]["outputs"] = as_outputs(verdict)
    flag_missed_answers(graded.cells, saved.cells, master, notes)
    assert [sign in flag for flag in notes.attention] == [True] * bool(sign)


def test_the_prose_of_an_earlier_release_is_nobodys_answer():
    master = Master.read(notebook_path(BUNDLE / "release", "03_distances"), "03_distances")
    saved = json.loads((BUNDLE / "tests/saved/03_distances_v1.json").read_bytes())["cells"]
    given = [cell | {"source": "".join(cell["source"])} for cell in saved]
    earlier = Notebook(given).write(FIRST, "YOUR ANSWER HERE")
    assert course_text.lines_of(earlier.cells) - master.given_lines
    graded = rebuilt(master, earlier)
    assert course_meta(graded[FIRST])["blank"]
    assert not [cell for cell in graded.cells if is_added(cell) and cell["cell_type"] != "code"]


def test_a_line_that_a_release_loses_is_remembered(tmp_path, monkeypatch):
    (tmp_path / "lines").write_text("")
    monkeypatch.setattr(course_text, "EARLIER_LINES", tmp_path / "lines")
    try:
        course_text.remember_lost_lines([markdown("Stays.\nGoes  away.")], [markdown("Stays.")])
        known = [course_text.is_given(line, set()) for line in ("Goes away.", "Stays.")]
    finally:
        course_text._earlier.cache_clear()
    assert known == [True, False]


def marked(master, notebook):
    """Whether the concept question passes, and the flags."""
    notes = Notes()
    outputs = check_outputs(rebuild(master, notebook.cells, notes), master, "ann", notes)[CHOICE]
    return not has_failed({"outputs": outputs}), notes.attention


@pytest.mark.parametrize(
    "place",
    [
        lambda n, line: n.add(line, after="setup"),
        lambda n, line: n.add(markdown(f"**{line}**")),
        lambda n, line: n.add(raw(line), after=CHOICE),
        lambda n, line: n.extend(f"{CHOICE}_question", f"`{line}`"),
        lambda n, line: n.extend(f"{CHOICE}_statement", line),
        lambda n, line: n.write(f"{CHOICE}_check", f"{line}\n{n[f'{CHOICE}_check']['source']}"),
        lambda n, line: n.write(CHOICE, f"# {line}"),
        lambda n, line: n.write(CHOICE, f"{line}\n{n[CHOICE]['source']}"),
        lambda n, line: n.write(CHOICE, line).retype(CHOICE, "markdown"),
    ],
)
def test_an_answer_line_counts_wherever_it_stands(master, place):
    line = f'{CHOICE} = "{draws_for(master, "ann")[CHOICE].key}"'
    assert marked(master, place(started(master), line)) == (True, [])


@pytest.mark.parametrize(
    "place",
    [
        lambda n: n.write(CHOICE, "B"),
        lambda n: n.write(CHOICE, f'{CHOICE} = ""  # B'),
        lambda n: n.write(CHOICE, 'ask_moment = "B"'),
        lambda n: n.add(markdown("the second one"), after=f"{CHOICE}_check"),
        lambda n: n.add(markdown("B"), before=f"{CHOICE}_question"),
        lambda n: n.add(markdown("Question 2: B")),
        lambda n: n.add('answer2 = "B"'),
        lambda n: n.add(f'{CHOICE.upper()} = "b"'),
        lambda n: n.extend(f"{CHOICE}_statement", "# B"),
        lambda n: reworded(n, f"{CHOICE}_check", f", {CHOICE},", ', "B",'),
    ],
)
def test_an_answer_without_its_line_is_flagged(master, place):
    passed, (flag,) = marked(master, place(started(master)))
    assert not passed and flag.startswith(f"{CHOICE} scores 0")


def test_a_skipped_concept_question_is_not_flagged(master):
    notebook = started(master).write("my_scaler", CODE).write(FIRST, "A clinic, B or C.")
    assert marked(master, notebook.add(markdown("Ann Lee"), after="setup")) == (False, [])


def chosen(master, folder, files):
    """The choice among these files, which go from the oldest to the newest."""
    for age, (file, content) in enumerate(files.items()):
        (folder / file).write_bytes(bytes(content))
        os.utime(folder / file, (1e9 + age, 1e9 + age))
    (choice,) = choose(folder, "ann", [master], [])
    return choice.file.name, " ".join(choice.notes.attention)


def test_the_copy_with_answers_beats_a_newer_one_with_less(master, tmp_path):
    files = {"hw.ipynb": started(master).write("my_scaler", CODE).write(FIRST, WORDS)}
    files["hw (1).ipynb"] = started(master)
    assert chosen(master, tmp_path, files) == ("hw.ipynb", "")
    files["hw (2).ipynb"] = started(master).write("my_scaler", CODE)
    file, flags = chosen(master, tmp_path, files)
    assert file == "hw.ipynb" and "Graded the fuller" in flags


def test_a_copy_of_another_version_is_flagged(master, tmp_path):
    earlier = started(master).write("my_scaler", CODE)
    earlier.cells = [cell for cell in earlier.cells if not cell["id"].startswith("my_flip")]
    assert "it lacks my_flip." in chosen(master, tmp_path, {"hw.ipynb": earlier})[1]


def test_an_id_alone_is_no_answer(master, tmp_path):
    assert "without any answer" in chosen(master, tmp_path, {"hw.ipynb": started(master)})[1]


@pytest.mark.parametrize("file", ["essay.docx", "answer.txt", "IMG_1.JPG", "mine.py", "written.ipynb"])
def test_a_blank_answer_beside_a_file_that_may_hold_it_is_flagged(master, tmp_path, file):
    files = {"hw.ipynb": started(master).write("my_flip", "def my_flip(factor): return 1")}
    assert f"Look in {file}," in chosen(master, tmp_path, files | {file: CODE.encode()})[1]


@pytest.mark.parametrize(("text", "is_flagged"), [("See the attached document.", True), (f"{WORDS}. {ABOUT}", False)])
def test_a_written_answer_that_may_only_point_to_a_document_is_flagged(master, tmp_path, text, is_flagged):
    notebook = started(master).write("my_scaler", CODE).write("my_flip", "def my_flip(factor): return 1")
    notebook.write(CHOICE, f'{CHOICE} = "A"').write(FIRST, text).write(SECOND, "Trees only compare values. " * 6)
    remarks = chosen(master, tmp_path, {"hw.ipynb": notebook, "essay.docx": b"PK"})[1]
    assert (f"Very short in the notebook: {FIRST}. Look in essay.docx" in remarks) == is_flagged
