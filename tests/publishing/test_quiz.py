"""`scaling-course quiz`: what it writes, read back, and what it refuses."""

import errno
import io
import re
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

from helpers import catalogue
from helpers.authoring import Exercise, Lab, Problem, Question, Written
from helpers.authoring.problem import salt_for
from helpers.publishing import markup
from helpers.publishing.exam import decimal, draws, rounded
from tests.classroom.courses import Course
from tests.publishing.readers import html, pages, read_canvas, read_moodle, words

SEED = int("1" * 30)
SIGNS = r"""# $5 and $6, a<b & <i> ]]> @me // C:\new "q" it's José Ω − ~ -- &amp; [a](b)"""
NAME = r"""/#1 $5 & <é> "q" // \n ]]>/"""
READERS = pytest.mark.parametrize(
    ("file", "read"), [("q.zip", read_canvas), ("q.xml", read_moodle)]
)
OWN = """
from helpers.authoring import Draw, Misconception, Tempting, Written, question
SIGNS = {signs!r}

@question(points=2.5, intro=SIGNS + " intro")
def ask_own(rng):
    belief = Misconception(SIGNS + " belief")
    return Draw(**dict(
        stem=SIGNS + " stem", prompt=SIGNS + " prompt", listing=SIGNS + " listing",
        table=[["", SIGNS + " cell"], [3]], reason=SIGNS + " reason", right=SIGNS + " right",
        wrong=[Tempting("- 3", belief, SIGNS + " why")],
        figure=lambda figure: figure.subplots().plot([1, 2], "r"), alt=SIGNS + " alt",
    ) | {changes!r})

explain = Written(
    "explain", statement=SIGNS + " statement", mark_scheme=[SIGNS + " mark"], model_answer="So."
)
"""


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("")
    (tmp_path / "course_seed.txt").write_text(str(SEED))
    return Course(tmp_path)


def write_own(course, **changes):
    (course.root / "content").mkdir()
    source = OWN.format(signs=SIGNS, changes=changes)
    (course.root / "content" / "own.py").write_text(source, "utf-8")


def drawn(question, versions, name="mid"):
    return draws(question, salt_for(SEED, name), versions)


def squeezed(text):
    return "".join(text.split())


def has_signs(text, *places):
    return all(squeezed(f"{SIGNS} {place}") in squeezed(text) for place in places)


def test_each_version_is_whole_on_its_own_sheets_and_the_key_agrees(course):
    course.main("quiz", "mid", "@exam", "--to", "mid.pdf", "--versions", "4")
    paper, key = pages(course.root / "mid.pdf"), pages(course.root / "mid_key.pdf")
    questions = catalogue.chosen(["@exam"])
    letters = [re.search(r"Version (\w)", page)[1] for page in paper]
    assert sorted(letters) == letters and set(letters) == set("ABCD")
    for version, letter in enumerate("ABCD"):
        first = letters.index(letter)
        assert first % 2 == 0 and "Name" in paper[first] and "page 1 of" in paper[first]
        own = [page for page in paper if f"Version {letter}" in page]
        assert sum(page.count("(1 point)") for page in own) == len(questions)
        answers = " ".join(page for page in key if f"Version {letter}" in page)
        for number, question in enumerate(questions, 1):
            draw = drawn(question, 4)[version]
            given = re.search(rf"\b{number}\. Answer: \(?([^ )]+)", answers)[1]
            assert draw.is_right(given if draw.choices else float(given.replace("−", "-")))
        mistakes = sum(len(drawn(question, 4)[version].wrong) for question in questions)
        assert answers.count("Misconception:") == mistakes
    assert not re.search(r"Answer:|Misconception|ask_|\$|\\", " ".join(paper))


def test_every_family_prints_with_its_answer_box_on_its_own_page(course):
    ids = [question.id for question in catalogue.every(Question) if question.lesson]
    course.main("quiz", "mid", *ids, "--to", "all.pdf")
    number = 0
    for page in pages(course.root / "all.pdf"):
        *questions, after = re.split(r"\([\d.]+ points?\) ?(?:Choice|Number)", page)
        assert not after
        for text in questions:
            number += 1
            assert re.search(rf"(page \d+ of \d+|its box\.|^) ?{number}\.", text)
    assert number == len(ids)


@READERS
def test_an_lms_reads_each_family_as_a_group_of_draws(course, file, read):
    course.main("quiz", "mid", "@exam", "--to", file, "--versions", "2")
    _, groups = read(course.root / file)
    assert list(groups) == [question.id for question in catalogue.chosen(["@exam"])]
    for question_id, imported in groups.items():
        for got, draw in zip(imported, drawn(catalogue.find(question_id), 2), strict=True):
            assert got.reason and "$" not in got.text.get_text()
            assert bool(got.text.math) == ("$" in f"{draw.stem}{draw.prompt}{draw.table}")
            if draw.figure:
                assert Image.open(io.BytesIO(got.figure)).format == "PNG"
                assert got.text.img["alt"].split() == draw.alt.split()
            for letter, (_, is_right, feedback) in zip(draw.choices, got.choices, strict=True):
                assert is_right == draw.is_right(letter) == ("misconception" not in feedback)
            if not draw.choices:
                bounds = [(low, high) for low, high, is_right in got.numbers if is_right]
                wanted = (draw.right - draw.tolerance, draw.right + draw.tolerance)
                assert bounds == [pytest.approx(wanted)]
                assert got.wrong_numbers.count("misconception") == len(draw.wrong)


@READERS
def test_text_stays_text_in_an_lms(course, file, read):
    write_own(course)
    said = course.main("quiz", NAME, "ask_own", "explain", "--to", file, "--versions", "2")
    assert "ask_own has too few different draws" in said
    name, groups = read(course.root / file)
    (got, _), (essay,) = groups.values()
    assert name == NAME and got.points == 2.5
    assert has_signs(got.text.get_text(), "intro", "stem", "cell", "listing", "prompt")
    assert has_signs(got.text.img["alt"], "alt") and has_signs(got.reason, "reason")
    (right, is_right, _), (wrong, _, feedback) = sorted(got.choices)
    assert (right, is_right, wrong) == (f"{SIGNS} right", True, "- 3")
    assert has_signs(feedback, "why", "belief")
    assert has_signs(essay.text.get_text(), "statement") and has_signs(essay.reason, "mark")


def test_text_stays_text_on_paper(course):
    write_own(course)
    course.main("quiz", NAME, "ask_own", "explain", "--to", "q.pdf")
    paper, key = (" ".join(pages(course.root / file)) for file in ("q.pdf", "q_key.pdf"))
    assert has_signs(paper, "intro", "stem", "cell", "listing", "prompt", "right", "statement")
    assert has_signs(key, "reason", "right", "belief", "why", "mark")
    assert squeezed(NAME) in squeezed(paper) and not has_signs(paper, "mark")
    (figure,) = PdfReader(course.root / "q.pdf").pages[0].images
    assert figure.image.mode == "L"


def test_common_formulas_are_set(course):
    formulas = r"""
        $\frac{x - \mu}{\sigma}$, $\bar{x} \le \hat\theta_1^2$, $\sqrt[3]{y'}$, $1{,}000\,\%$
        $$\sum_{i=1}^n \left(\log x\right) \begin{pmatrix} 1 \\ 2 \end{pmatrix} \binom{n}{2}$$"""
    write_own(course, stem=formulas, prompt="", table=(), listing="", right="Yes")
    course.main("quiz", "mid", "ask_own", "--to", "q.pdf")
    printed = pages(course.root / "q.pdf")[0].partition("intro")[2]
    assert all(sign in printed for sign in "𝜇𝜎≤𝜃√∑%") and not {*"$\\{"} & {*printed}


@pytest.mark.parametrize(
    "text",
    ["$5 and $6", "$5-$6", "5$ or 6$", "$x^$", r"$\frac{1$", "1. Fit", "> 5", "2 * 3 * 4", "a_b_c"],
)
def test_what_is_no_markup_stays_as_typed(text):
    assert words(markup.phrase(text)) == text


def test_a_price_beside_a_formula_and_an_lms_own_delimiters_stay_text():
    page = html(markup.blocks(r"$5 buys $x$ for \$\$ or \\(y\\), at @@PLUGINFILE@@"))
    assert [math.get_text() for math in page("math")] == ["x"]
    assert page.get_text().strip() == r"$5 buys x for $$ or \(y\), at @@PLUGINFILE@@"
    assert not re.search(r"\$\$|\\\(|@@", str(page) + markup.blocks("$$x$$"))


def test_numbers_have_no_exponent_and_no_noise():
    assert [*map(decimal, (0.1 + 0.2, 2e7, 1e-7, -0.0))] == ["0.3", "20000000", "0.0000001", "0"]
    assert [rounded(-0.741301, 0.02), rounded(1234567.0, 0.1)] == ["−0.7413", "1234567"]


@pytest.mark.parametrize("file", ["q.pdf", "q.zip", "q.xml"])
def test_a_rerun_gives_the_same_bytes_and_another_name_keeps_the_earlier_file(course, file):
    course.main("quiz", "mid", "ask_box_plot", "--to", file, "--versions", "1")
    first = (course.root / file).read_bytes()
    course.main("quiz", "mid", "ask_box_plot", "--to", file, "--versions", "1")
    assert (course.root / file).read_bytes() == first and not [*course.root.glob("*.bak")]
    course.main("quiz", "final", "ask_box_plot", "--to", file, "--versions", "1")
    assert (course.root / f"{file}.1.bak").read_bytes() == first
    assert (course.root / file).read_bytes() != first


def test_draws_follow_the_seed_and_the_name_but_not_the_other_items_or_versions(course):
    def texts(name, *arguments):
        course.main("quiz", name, *arguments, "--to", "q.xml")
        return [str(one.text) for one in read_moodle(course.root / "q.xml")[1]["ask_moment"]]

    two = texts("mid", "ask_moment", "--versions", "2")
    assert texts("mid", "ask_flip_divisor", "ask_moment", "--versions", "5")[:2] == two
    assert texts("final", "ask_moment", "--versions", "2") != two
    (course.root / "course_seed.txt").write_text("2" * 30)
    assert texts("mid", "ask_moment", "--versions", "2") != two


def test_versions_differ_and_a_neighbours_number_fails():
    for question in catalogue.chosen(["@exam"]):
        made = drawn(question, 12)
        cases = [(d.stem, d.table, d.listing, d.alt, d.prompt, {*d.choices.values()}) for d in made]
        assert all(cases.count(case) == 1 for case in cases), question.id
        if not made[0].choices:
            assert all(sum(a.is_right(b.right) for b in made[:4]) == 1 for a in made[:4])


def files_in(course):
    paths = (path for path in course.root.rglob("*") if path.suffix not in (".lock", ".pyc"))
    return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.parametrize("kind", [Problem, Exercise, Lab, Written])
def test_an_item_that_needs_a_notebook_is_refused_by_name(course, kind):
    item = next(catalogue.every(kind))
    said = course.main("quiz", "mid", "ask_moment", item.id, "--to", "q.pdf", status=2)
    assert f"{item.id} is a" in said and not [*course.root.glob("q*")]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("mid", "--to q.docx", ".pdf for paper"),
        ("mid", "--to taken_key.pdf", "is a folder"),
        ("mid", "--to taken.pdf", "taken_key.pdf is a folder"),
        ("mid", "--to release/hw/q.zip", "could reach the students"),
        ("mid", "--to source/q.pdf", "could reach the students"),
        ("mid", "--to q.pdf --versions 27", "at most 26"),
        ("mid", "--to q.xml --versions 101", "at most 100"),
        ("mid", "ask_momnet --to q.xml", "ask_moment"),
        (" ", "--to q.pdf", "1 to 80"),
        ("x" * 81, "--to q.pdf", "1 to 80"),
    ],
)
def test_bad_arguments_are_refused_and_nothing_is_written(course, name, arguments, message):
    (course.root / "taken_key.pdf").mkdir()
    before = files_in(course)
    assert message in course.main("quiz", name, "ask_moment", *arguments.split(), status=2)
    assert files_in(course) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"listing": "x = 1\n" * 70}, "ask_own is too long for one page"),
        ({"stem": "$\alpha$"}, "ask_own holds the unprintable"),
        ({"alt": ""}, "figure of ask_own needs `alt`"),
        ({"stem": "\U0010fffd"}, "could not be displayed"),
    ],
)
def test_a_question_that_cannot_be_printed_whole_is_refused(course, changes, message):
    write_own(course, **changes)
    assert message in course.main("quiz", "mid", "ask_own", "--to", "q.pdf", status=2)
    assert not [*course.root.glob("q*")]


def test_a_failed_write_leaves_what_was_there(course, monkeypatch):
    (course.root / "q.pdf").write_bytes(b"earlier")
    write_bytes = Path.write_bytes

    def disk_fills(path, content):
        has_room = (course.root / "q.pdf").read_bytes() == b"earlier" or content == b"earlier"
        if has_room:
            return write_bytes(path, content)
        write_bytes(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(Path, "write_bytes", disk_fills)
    assert "No space left" in course.main("quiz", "mid", "ask_moment", "--to", "q.pdf", status=2)
    assert (course.root / "q.pdf").read_bytes() == b"earlier"
    assert not (course.root / "q_key.pdf").exists()
