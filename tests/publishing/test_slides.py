"""The lectures' text, the decks that are made from it, and how a deck behaves in a browser."""

import io
import re

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from helpers import catalogue
from helpers.authoring import Lab, Question
from helpers.cli import main
from helpers.course import CONFIG_FILE, PACKAGE, SEED_FILE, CourseError
from helpers.labs.base import Frames
from helpers.publishing.live.frames import CACHE_VARIABLE
from helpers.publishing.slides import votes
from helpers.publishing.slides.decks import write_decks
from helpers.publishing.slides.folder import LECTURES, copy_text
from helpers.publishing.slides.slide import read_slides
from helpers.publishing.slides.text import read_lecture

TEXTS = sorted(LECTURES.glob("*.md"))
SHORT = """\
# A <b>short</b> talk
@minutes 1.5

## Vote
@minutes 2
@question ask_distance_share 3
@notes
A secret reminder.

## Lab
@lab yardstick b=3
@print b=1000

## Settled
@answer

## End
$x^2$
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path_factory.getbasetemp() / "slides_cache"))


def folder_with(folder, text):
    (folder / "slides").mkdir(exist_ok=True)
    (folder / "slides/talk.md").write_text(text, "utf-8")
    return folder


def deck_of(folder, text=SHORT, **options):
    (deck,) = write_decks(folder / "out", folder_with(folder, text), **options)
    return deck


def soup_of(deck):
    return BeautifulSoup(deck.read_text("utf-8"), "html.parser")


def readout(lab_id, **settings):
    lab = catalogue.find(lab_id, Lab)()
    return Frames(lab).draw(**lab.start() | settings)[1]


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text.stem)
def test_a_lecture_takes_50_minutes_and_answers_each_vote(text):
    slides = read_slides(text)
    assert sum(slide.minutes for slide in slides) == 50
    assert all(slide.minutes for slide in slides)
    assert len({lab.live.lab for slide in slides for lab in slide.labs if lab.live}) >= 3
    rhythm = "".join(slide.kind[0] for slide in slides)
    assert not {"v", "a"} & set(re.sub("vl?a", "", rhythm))


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text.stem)
def test_a_lab_follows_each_question_and_none_is_from_a_test(text):
    asked = re.findall(r"^@question (\w+)", text.read_text("utf-8"), re.MULTILINE)
    assert len(asked) >= 3
    assert not any(catalogue.find(each, Question).sets for each in asked)
    slides = read_slides(text)
    after = [slides[i + 1] for i, slide in enumerate(slides) if slide.vote and slide.vote.reason]
    assert [slide.kind for slide in after] == ["lab"] * len(asked)


@pytest.mark.parametrize(
    ("question_id", "asks", "right"),
    [
        ("ask_scaler_for_a_need", "add up to 0", "StandardScaler"),
        ("ask_two_scalers", "and then MinMaxScaler", "0.90"),
        ("ask_distance_share", "does feature 1 supply", "10"),
        ("ask_contour", "standard deviation", "3.00"),
        ("ask_scaler_for_step", "the quartiles of each column", "RobustScaler"),
        ("ask_new_values", "fitted on 99 values", "4"),
    ],
)
def test_each_seed_draws_the_case_that_its_lab_settles(question_id, asks, right):
    lectures = "".join(text.read_text("utf-8") for text in TEXTS)
    seed = re.search(rf"@question {question_id} (.+)", lectures)[1]
    vote = votes.from_question(question_id, seed)
    assert asks in vote.statement.striptags()
    assert vote.choices[vote.right_letter].striptags() == right


def test_the_labs_read_as_the_notes_say():
    share = float(re.search(r"([\d.]+)%", readout("swamping", factor=3))[1])
    assert share == pytest.approx(100 * 9 / 11, abs=2)
    assert "on average 2.0%" in readout("range", n=100)
    assert "by step <b>58</b>" in readout("valley", scale=5, step=95)


def test_a_number_becomes_choices_with_each_wrong_one_explained():
    draw = catalogue.find("ask_contour", Question).draw("slides", "5")
    vote = votes.from_question("ask_contour", "5")
    assert vote.choices == {"A": "0.33", "B": "1.73", "C": "3.00", "D": "9.00"}
    assert vote.right_letter == "C"
    assert all(wrong.why in vote.notes.striptags() for wrong in draw.wrong)


def test_the_students_file_holds_no_note_and_no_answer(tmp_path):
    text = SHORT + "## Again\n@predict 03_distances/flip\n## Seen\n@answer\n@picture yardstick\n"
    full = deck_of(tmp_path, text).read_text("utf-8")
    students = deck_of(tmp_path, text, for_students=True).read_text("utf-8")
    hidden = ["secret reminder", "The answer", "Settled", "Seen<", "to its variance", "tempts"]
    for words in [*hidden, "1:30 to 3:30", "<aside", 'class="right"']:
        assert words in full and words not in students, words
    assert "What percentage" in students and "Once it passes 100" in students


def test_a_deck_is_one_file_with_mathml_and_the_licence(tmp_path):
    deck = deck_of(tmp_path)
    soup = soup_of(deck)
    addresses = [tag.get("src") or tag["href"] for tag in soup.select("[src], [href]")]
    assert addresses and all(address.startswith("data:") for address in addresses)
    assert soup.select_one("math msup")
    assert soup.h1.get_text() == "A <b>short</b> talk"
    assert "Permission is hereby granted" in deck.read_text("utf-8")


def test_a_listing_may_hold_what_looks_like_a_directive(tmp_path):
    text = "## Code\n```\n@cache\n# A comment\n```\n<!-- unsaid -->\n- a\n  - b\n"
    (section,) = soup_of(deck_of(tmp_path, text)).select("section")
    assert section.pre.get_text() == "@cache\n# A comment\n"
    assert section.select_one("li li") and "unsaid" not in str(section)


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        ("@labb flip", 'Did you mean "@lab"'),
        ("@lab", "Name the lab"),
        ("@lab flop", 'Did you mean "flip"'),
        ("@lab flip divider", 'Did you mean "divisor"'),
        ("@lab flip divisor=4", "stops only at 1; 2; 3; 5"),
        ('@lab flip "divisor', "No closing quotation"),
        ("@print divisor=2", "needs a @lab"),
        ("@question ask_contours", 'Did you mean "ask_contour"'),
        ("@predict flip", "LESSON/NAME"),
        ("@predict 03_distance/flip", 'Did you mean "03_distances"'),
        ("@predict 03_distances/flop", 'Did you mean "flip"'),
        ("@answer", "on an earlier slide"),
        ("@quote 01_one_formula/explain_one_formula_question Mark scheme", "No paragraph"),
        ("@output 01_one_formula/setup", "prints nothing"),
        ("@image gone.png A map", "no image"),
        ("@minutes two", "needs a number"),
        ("### Deep", "A heading is"),
        ("```", "no closing"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, mistake, says):
    with pytest.raises(CourseError, match=r"talk\.md, line 3: ") as error:
        deck_of(tmp_path, f"## Slide\n\n{mistake}\n")
    assert says in str(error.value)
    assert not (tmp_path / "out").exists()


def test_a_heading_may_follow_any_kind_of_space(tmp_path):
    (path := tmp_path / "talk.md").write_text("#\u00a0Talk\n##\tSlide\n", "utf-8")
    assert [slide.heading for slide in read_lecture(path)] == ["Talk", "Slide"]


def test_copying_the_text_keeps_an_edited_lecture(tmp_path):
    first, second = copy_text(tmp_path)
    first.write_text("## Mine")
    second.unlink()
    assert copy_text(tmp_path) == [second]
    assert first.read_text() == "## Mine" and second.read_bytes() == TEXTS[1].read_bytes()


def test_the_command_uses_the_folders_own_text_lab_and_question(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # As if there were enough frames to share among processes.
    monkeypatch.setattr("helpers.publishing.live.frames.FRAMES_PER_JOB", 2)
    (tmp_path / CONFIG_FILE).touch()
    (tmp_path / SEED_FILE).touch()
    (tmp_path / "content").mkdir()
    for kind, item_id in [("lab", "stretch"), ("question", "ask_mine")]:
        template = (PACKAGE / f"classroom/authoring/templates/{kind}.txt").read_text("utf-8")
        code = template.replace("ITEM_ID", item_id)
        (tmp_path / f"content/{item_id}.py").write_text(code, "utf-8")
    folder_with(tmp_path, "## Vote\n@minutes 4\n@question ask_mine\n## Lab\n@lab stretch b=5\n")
    assert main(["slides", "--to", "out"]) == 0
    assert "4 minutes" in capsys.readouterr().out
    soup = soup_of(tmp_path / "out/talk.html")
    assert len(soup.select(".live-choices button")) >= 2
    assert soup.select_one(".live-lab .live-readout").get_text() == "The slope is 0.2."


@pytest.mark.browser
def test_keys_notes_and_printing_in_a_browser(tmp_path, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(deck_of(tmp_path).as_uri())
    page.wait_for_selector(".reveal.ready")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate("Reveal.getIndices().h")

    assert press("ArrowRight", "ArrowRight") == 2
    assert press("Tab", "ArrowRight", "ArrowUp", "ArrowRight", "ArrowLeft") == 2
    page.wait_for_selector(".live-lab .live-readout:has-text('ounces')")
    assert press("Escape", "ArrowLeft") == 1
    assert press("ArrowRight", "Tab", "PageDown") == 3

    pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    printed = [each.extract_text() for each in pages]
    assert len(pages) == 5 and pages[2].images
    assert "kilograms" in printed[2] and "ounces" not in printed[2]
    assert "secret" not in "".join(printed)

    press("ArrowLeft", "ArrowLeft")
    with page.expect_popup() as opened:
        press("s")
    opened.value.wait_for_selector(".speaker-controls-notes:has-text('A secret reminder')")
    assert all(url.startswith(("file:", "data:")) for url in requests)
