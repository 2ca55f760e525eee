"""The frames, the lab player and the question widgets that the site and the slides share."""

import io

import pytest
from markupsafe import Markup
from PIL import Image

from helpers import catalogue, labs
from helpers.authoring import Question
from helpers.course import CourseError
from helpers.labs.base import Frames
from helpers.publishing import live
from helpers.publishing.live import frames, questions
from helpers.publishing.live.frames import Reel, draw_ahead
from helpers.publishing.live.player import copy_frames, lab_player


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(frames.CACHE_VARIABLE, str(tmp_path / "cache"))


def open_with(page, folder, body):
    head = f"<meta charset=utf-8><script>{live.script()}</script><style>{live.stylesheet()}</style>"
    (folder / "page.html").write_text(f"<!doctype html>{head}{body}", "utf-8")
    page.goto((folder / "page.html").as_uri())


def test_a_frame_is_the_labs_own_picture_and_is_drawn_once(monkeypatch):
    reel = Reel(labs.find("yardstick"))
    draw_ahead([reel])
    png, readout = Frames(reel.lab()).draw(**reel.settings_at((3,)))
    assert Image.open(reel.picture((3,))).tobytes() == Image.open(io.BytesIO(png)).tobytes()
    assert reel.readout((3,)) == readout
    monkeypatch.setattr(frames, "Frames", lambda lab: pytest.fail("drawn again"))
    draw_ahead([Reel(labs.find("yardstick"))])


def test_a_change_to_a_labs_code_gives_it_new_frames(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    digests = set()
    for name, code in [("lab_as_it_was", "size = 1"), ("lab_as_it_is", "size = 2")]:
        (tmp_path / f"{name}.py").write_text(code)
        digests.add(frames.drawing_digest(__import__(name).__name__))
    assert len(digests) == 2


@pytest.mark.parametrize("wrong", [{"only": ["c"]}, {"start": {"c": 1}}, {"start": {"b": 0.123}}])
def test_a_slider_or_stop_that_the_lab_lacks_is_refused(wrong):
    with pytest.raises(CourseError):
        Reel(labs.find("yardstick"), **wrong)


@pytest.mark.browser
@pytest.mark.parametrize("folder", [None, "frames"])
def test_the_player_follows_keys_and_presets_with_some_sliders(page, tmp_path, folder):
    lab = labs.find("one_formula")
    reel = Reel(lab, only=["a"], start={"b": lab.presets["MinMaxScaler"]["b"]})
    draw_ahead([reel])
    copy_frames(reel, tmp_path / "frames")
    open_with(page, tmp_path, lab_player(reel, folder))
    assert page.locator("input").count() == 1
    assert page.locator("button").all_inner_texts() == ["MinMaxScaler"]

    page.get_by_role("slider", name="centre a").press("ArrowRight")
    page.wait_for_selector(f"[data-frame=frame-{reel.start[0] + 1}-{reel.start[1]}]")
    page.click("button")
    preset = reel.position_of(lab.presets["MinMaxScaler"])
    page.wait_for_selector(f"[data-frame={frames.frame_name(preset)}]")
    assert page.inner_html(".live-readout") == reel.readout(preset)
    assert page.get_attribute("input", "aria-valuetext") == "8"


@pytest.mark.browser
def test_a_pick_shows_only_what_waits_for_it(page, tmp_path):
    parts = [questions.after_pick(name, Markup(f"<p>after {name}</p>")) for name in ("one", "two")]
    open_with(
        page,
        tmp_path,
        questions.prediction("one", {"A": "<up>", "B": "down"}) + Markup().join(parts),
    )
    assert "after" not in page.inner_text("body")
    page.get_by_role("button", name="A. <up>").press("Enter")
    assert "after one" in page.inner_text("body") and "after two" not in page.inner_text("body")


@pytest.mark.browser
@pytest.mark.parametrize("question_id", ["ask_new_value", "ask_flip_divisor"])
def test_a_question_judges_as_its_draw_does(page, tmp_path, question_id):
    draw = catalogue.find(question_id, Question).draw("test")
    open_with(page, tmp_path, questions.question(draw, lambda place: place.lesson))
    assert "The answer" not in page.inner_text("body")
    near = [] if draw.choices else [draw.right + share * draw.tolerance for share in (-1, 1, 1.1)]
    for response in list(draw.choices) or [*draw.answers, *near]:
        if draw.choices:
            page.click(f"button[value={response}]")
        else:
            page.fill("input", str(response))
            page.press("input", "Enter")
        reply = page.inner_text(".live-reply")
        assert reply.startswith("✓") == draw.is_right(response)
        assert ("tempts" in reply) == bool(draw.tempted_by(response))
