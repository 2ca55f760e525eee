import io
import re
import subprocess
import sys
from functools import cache
from itertools import product

import numpy as np
import pytest
from PIL import Image

from helpers import labs
from helpers.course import LESSONS, CourseError
from helpers.labs.base import Frames
from helpers.labs.panel import Panel
from tests.support.lessons import answer_in

WITH_SLIDERS = [lab.name for lesson in LESSONS for lab in labs.of_lesson(lesson) if lab.sliders]


@cache
def frames_of(name):
    return Frames(labs.find(name)())


def read_out(name, **values):
    frames = frames_of(name)
    return re.sub("<[^>]+>", "", frames.draw(**frames.lab.start() | values)[1])


def number_after(words, text):
    return float(re.search(rf"{words} ([-+]?[\d.]*\d)", text)[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_every_stop_and_every_corner_draws_cleanly(name):
    frames = frames_of(name)
    sliders, start = frames.lab.sliders, frames.lab.start()
    first = frames.draw(**start)
    corners = product(*((slider.stops[0], slider.stops[-1]) for slider in sliders.values()))
    settings = [start | {key: stop} for key, slider in sliders.items() for stop in slider.stops]
    for values in [*settings, *(dict(zip(sliders, corner, strict=True)) for corner in corners)]:
        png, caption = frames.draw(**values)
        assert not re.search(r"\b(nan|inf)\b", caption)
        assert np.std(Image.open(io.BytesIO(png))) > 10
    frames.draw.cache_clear()
    assert frames.draw(**start) == first, "an earlier frame left something behind"


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_axes_are_labelled(name):
    for axes in frames_of(name).lab.moving_artists[0].figure.axes:
        assert axes.get_xlabel()
        assert axes.get_ylabel() or not axes.get_yticklabels() or not axes.get_yticklabels()[0].get_text()[-1].isdigit()


def test_a_preset_draws_one_frame():
    frames = Frames(labs.find("one_formula")())
    panel = Panel(frames)
    panel.buttons[0].click()
    assert frames.draw.cache_info().misses == 2
    assert "mean 0.00, standard deviation 1.00" in panel.caption.value


@pytest.mark.parametrize(
    ("name", "exercise_id"), [("flip", "knn_flip"), ("quartiles", "iqr_constant"), ("valley", "gradient_descent")]
)
def test_a_lab_draws_the_learners_function_or_says_why_not(name, exercise_id):
    for own, note in [
        (answer_in("source", exercise_id), "Drawn from <b>your</b> function"),
        (answer_in("release", exercise_id), "not written yet"),
        (lambda *args: None, "could not be drawn"),
        (lambda *args: 1 / 0, "division by zero"),
    ]:
        frames = Frames(labs.find(name)(own))
        assert note in frames.draw(**frames.lab.start())[1]


def test_a_mistyped_lab_suggests_the_nearest():
    with pytest.raises(CourseError, match='"valley"'):
        labs.show("vally")


def test_during_grading_a_lab_shows_its_stored_picture_and_draws_nothing(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    code = (
        "import sys; from helpers import labs; labs.show('swamping');"
        "assert 'image/png' in labs.stored_still('swamping')[0];"
        "assert not {'matplotlib', 'ipywidgets', 'sklearn'} & set(sys.modules)"
    )
    assert "15-NN" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


def test_what_lessons_00_to_03_say_you_should_have_seen():
    assert "12.7 times" in read_out("yardstick", b=1000)
    assert "mean 0.00" in read_out("one_formula", **labs.find("one_formula").presets["StandardScaler"])
    assert len({read_out("shape", kind=kind) for kind in labs.find("shape").sliders["kind"].stops}) == 1
    skewness = [number_after("skewness", read_out("bend", power=power)) for power in (1, 0, -1)]
    assert skewness[0] > 3 and abs(skewness[1]) < 0.1 and skewness[2] < -3
    assert [read_out("flip", divisor=d).split("model ")[1] for d in (9, 10, 11)] == [
        "predicts class 0.",
        "has a tie.",
        "predicts class 1.",
    ]
    accuracy = [number_after("accuracy:", read_out("swamping", factor=factor)) for factor in (1, 300, 10)]
    assert round(accuracy[0], 2) == 0.73 and accuracy[1] < 0.58 and accuracy[2] > 0.72
    assert number_after("puts", read_out("clusters", factor=1.3)) == 100
    assert number_after("puts", read_out("clusters", factor=2)) < 60
    assert 75 <= number_after("finds", read_out("clusters", factor=0.1)) <= 80


def test_what_lessons_04_to_06_say_you_should_have_seen():
    assert "dropped" in read_out("paths", divisor=100, strength="weak") and "dropped" not in read_out("paths")
    assert "by step 1." in read_out("valley", step=50)
    step_sizes = labs.find("valley").sliders["step"].stops
    assert not any(re.search(r"by step 1?\d\.", read_out("valley", scale=5, step=step)) for step in step_sizes)
    arrivals = {step: number_after("by step", read_out("valley", scale=3, step=step)) for step in (70, 80, 90, 95)}
    assert min(arrivals, key=arrivals.get) == 90
    assert "diverges" in read_out("valley", step=101)
    assert "κ = 16." in read_out("valley", offset=1.5)
    points = labs.find("threshold").sliders["new"].stops
    assert [new for new in points if "disagree" in read_out("threshold", power=0, new=new)] == [4.25, 4.75]
    assert not any("disagree" in read_out("threshold", power=1, new=new) for new in points)


def test_what_lessons_07_to_09_say_you_should_have_seen():
    assert round(number_after("Standard", read_out("outliers", place=100)), 1) == 0.1
    robust = [number_after("Robust", read_out("outliers", place=100, share=share)) for share in (0.01, 0.24, 0.26)]
    assert robust[0] > 0.7 and robust[1] > 0.3 and robust[2] < 0.02
    assert "on average 18.2%" in read_out("range", n=10)
    assert "between 0.00 and 1.00" in read_out("range", clip=True)
    assert "supply 20%" in read_out("weighting")
    low, equal = (number_after("sets:", read_out("weighting", weight=weight)) for weight in (0.2, 1))
    assert (low, low - equal) == pytest.approx((0.73, 0.05), abs=0.01)
    for kind in labs.find("contest").sliders["kind"].stops:
        assert number_after("lead is", read_out("contest", kind=kind)) > 20
        for data_set, model in product(["wine", "breast_cancer", "digits"], ["ridge", "tree"]):
            assert "no clear difference" in read_out("contest", kind=kind, data_set=data_set, model=model)
    losses = [number_after("lead is", read_out("contest", data_set="digits", kind=k)) for k in ("standard", "robust")]
    assert -3 < losses[0] < 0 and losses[1] < -5
