import io
import re
import subprocess
import sys
from functools import cache
from itertools import product

import numpy as np
import pytest
from matplotlib.lines import Line2D
from PIL import Image
from pytest import approx

from helpers import labs
from helpers.course import LESSONS, CourseError
from helpers.labs.base import Frames
from helpers.labs.panel import Panel
from helpers.reference import gradients
from tests.support.lessons import answer_in, says

WITH_SLIDERS = [lab.id for lesson in LESSONS for lab in labs.of_lesson(lesson) if lab.sliders]


@cache
def frames_of(name):
    return Frames(labs.find(name)())


def read_out(name, **values):
    frames = frames_of(name)
    return re.sub("<[^>]+>", "", frames.draw(**frames.lab.start() | values)[1])


def number_after(words, text):
    return float(re.search(rf"{words} ([-+]?[\d.]*\d)", text)[1])


# The exception is matplotlib 3.10 calling pyparsing, which a notebook never shows.
@pytest.mark.filterwarnings("error", r"ignore:'\w+' (argument is )?deprecated.*use '\w+'")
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
    ("name", "exercise_id"),
    [
        ("flip", "knn_flip"),
        ("quartiles", "iqr_constant"),
        ("valley", "gradient_descent"),
        ("scorecard", "three_panels"),
    ],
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


def own_frames(name, own):
    return Frames(labs.find(name)(own))


def test_the_own_flip_is_as_strict_about_ties_as_the_check_and_uses_the_learners_labels():
    frames = own_frames("flip", lambda divisor: ([[1, 0], [0, divisor - 0.001]], [7, "<b>$x$"], [0, 0]))
    caption = frames.draw(divisor=100)[1]
    assert "predicts class &lt;b&gt;$x$" in caption and "0.99999" in caption
    assert [mark.get_label() for mark in frames.lab.marks[0]] == ["class 7", r"class <b>\$x\$"]
    assert list(frames.lab.marks[0][0].get_xdata()) == [1]


@pytest.mark.parametrize(
    ("name", "own", "words"),
    [
        ("valley", lambda X, y, step, n: np.tile([3.0, 1.0], (n + 1, 1)), "never moves"),
        ("valley", lambda X, y, step, n: gradients.gradient_descent(X, y, 2 * step, n), "is not the one"),
        ("quartiles", lambda low, high: 0.74, "it should be 1"),
        ("scorecard", lambda *args: (0.123, 0.456, 78.9), "Not right yet: A, B, C"),
    ],
)
def test_a_lab_does_not_praise_a_wrong_function(name, own, words):
    frames = own_frames(name, own)
    caption = frames.draw(**frames.lab.start())[1]
    assert words in caption and "99%" not in caption


def test_the_scorecard_shows_the_learners_numbers():
    assert "78.9" in own_frames("scorecard", lambda *args: (0.123, 0.456, 78.9)).draw(kind="robust")[1]


def test_only_the_learners_function_gives_the_constant():
    for own in (None, answer_in("release", "iqr_constant")):
        assert not re.search(r"\d\.\d", own_frames("quartiles", own).draw(low=25)[1])
    assert "0.7413" in own_frames("quartiles", answer_in("source", "iqr_constant")).draw(low=25)[1]


@pytest.mark.parametrize("name", ["swamping", "paths", "range", "weighting", "tuning"])
def test_a_curve_is_drawn_only_as_far_as_the_slider_has_gone(name):
    lab = frames_of(name).lab
    curve = lab.curves[1][0] if name == "paths" else lab.average if name == "range" else lab.trail
    lab.update(**lab.start())
    assert len(curve.get_xdata()) == 1
    lab.update(**lab.start() | lab.solution_settings)
    assert len(curve.get_xdata()) > 4


@pytest.mark.parametrize("name", ["range", "shape", "conditioning", "invariance", "scorecard", "components"])
def test_no_point_falls_off_the_axes(name):
    lab = frames_of(name).lab
    for stops in product(*(slider.stops for slider in lab.sliders.values())):
        lab.update(*stops)
        for line in (artist for artist in lab.moving_artists if isinstance(artist, Line2D)):
            places = line.get_transform().transform(line.get_xydata())
            assert all(line.axes.bbox.padded(1).contains(*place) for place in places), (stops, line)


def test_the_kept_shape_fills_the_panel_under_every_scaler():
    lab = frames_of("shape").lab
    for kind in lab.sliders["kind"].stops:
        lab.update(kind=kind, tail=0.7)
        assert lab.scaled.get_xy()[:-1] == approx(lab.before.get_xydata()) and np.ptp(lab.scaled.get_xy()[:, 0]) > 0.99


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
    assert says("00_start", "explain_yardstick", "about 13 times")
    assert says(
        "01_one_formula", "lab_one_formula_seen", f"always {number_after('journey is', read_out('one_formula')):g}%"
    )
    assert "mean 0.00" in read_out("one_formula", **labs.find("one_formula").presets["StandardScaler"])
    kinds = labs.find("shape").sliders["kind"].stops
    (moments,) = {read_out("shape", kind=kind).partition(", from")[0] for kind in kinds}
    assert says("02_shape", "shape_intro", f"skewness is {number_after('skewness', moments)}")
    skewness = [number_after("skewness", read_out("bend", power=power)) for power in (1, 0, -1)]
    assert skewness[0] > 3 and abs(skewness[1]) < 0.1 and skewness[2] < -3
    assert [read_out("flip", divisor=d).split("model ")[1] for d in (9, 10, 11)] == [
        "predicts class 0.",
        "has a tie.",
        "predicts class 1.",
    ]
    assert says("02_shape", "lab_bend_seen", "**B.**", "until $p = 0$") and says(
        "02_shape", "bend_intro", "**B.** Well below"
    )
    assert says("03_distances", "lab_flip_seen", "At 10 there is a tie, and above 10 the prediction is class 1")
    accuracy = [number_after("sets:", read_out("swamping", factor=factor)) for factor in (1, 10, 300)]
    assert accuracy == approx([0.73, 0.705, 0.56], abs=0.01)
    assert says("03_distances", "swamping_intro", "accuracy is 0.73", "**A.** About 0.56")
    assert number_after("puts", read_out("clusters", factor=1.3)) == 100
    assert number_after("puts", read_out("clusters", factor=2)) < 60
    assert 75 <= number_after("finds", read_out("clusters", factor=0.1)) <= 80
    assert number_after("finds", read_out("clusters", factor=0.5)) > 70
    assert says("03_distances", "lab_clusters_seen", "From ×2 up", "from ×0.5 down")


def test_what_lessons_04_to_06_say_you_should_have_seen():
    assert "dropped" in read_out("paths", divisor=100, strength="weak") and "dropped" not in read_out("paths")
    assert "by step 1." in read_out("valley", step=50)
    step_sizes = labs.find("valley").sliders["step"].stops
    assert not any(re.search(r"by step 1?\d\.", read_out("valley", scale=5, step=step)) for step in step_sizes)
    assert 55 <= number_after("by step", read_out("valley", scale=5, step=95)) <= 60
    assert says("05_gradients", "valley_intro", "**B.** About 60.")
    assert 0 < number_after("ridge", read_out("paths", divisor=100)) < 0.01
    arrivals = {step: number_after("by step", read_out("valley", scale=3, step=step)) for step in (70, 80, 90, 95)}
    assert min(arrivals, key=arrivals.get) == 90
    assert "diverges" in read_out("valley", step=101)
    assert "κ = 16." in read_out("valley", offset=1.5)
    assert says("05_gradients", "offset_intro", "`offset_for(16)` is `1.5`")
    assert says("04_penalties", "lab_paths_seen", "Ridge lets feature 1 fade away, and lasso drops it outright")
    assert says("06_trees", "lab_threshold_seen", "between 4 and 5 switches sides")
    points = labs.find("threshold").sliders["new"].stops
    assert [new for new in points if "disagree" in read_out("threshold", power=0, new=new)] == [4.25, 4.75]
    assert not any("disagree" in read_out("threshold", power=1, new=new) for new in points)


def test_what_lessons_07_to_09_say_you_should_have_seen():
    assert round(number_after("Standard", read_out("outliers", place=100)), 1) == 0.1
    robust = [number_after("Robust", read_out("outliers", place=100, share=share)) for share in (0.01, 0.24, 0.26)]
    assert robust[0] > 0.7 and robust[1] > 0.3 and robust[2] < 0.02
    assert says("07_outliers", "outliers_intro", "**B.** About 0.1")
    assert says("07_outliers", "lab_outliers_seen", "**B.**", "collapses at a quarter")
    assert says("08_practice", "range_intro", "**B.** About 18%")
    assert says("08_practice", "weighting_intro", "about 0.73", "**B.** About 0.68")
    assert says("08_practice", "lab_weighting_seen", "**B.**", "supplies 80%")
    assert says("09_real_data", "lab_contest_seen", "over 20 points", "costs a little and `RobustScaler` a lot")
    assert "on average 18.2%" in read_out("range", n=10)
    assert "between 0.00 and 1.00" in read_out("range", clip=True)
    assert "supply 20%" in read_out("weighting", weight=1)
    low, equal = (number_after("sets:", read_out("weighting", weight=weight)) for weight in (0.2, 1))
    assert (low, low - equal) == approx((0.73, 0.05), abs=0.01)
    for kind in labs.find("contest").sliders["kind"].stops:
        assert number_after("lead is", read_out("contest", data_set="wine", kind=kind)) > 20
        for data_set, model in product(["wine", "breast_cancer", "digits"], ["ridge", "tree"]):
            assert "no clear difference" in read_out("contest", kind=kind, data_set=data_set, model=model)
    assert 2 < number_after("lead is", read_out("contest")) < 5
    losses = [number_after("lead is", read_out("contest", data_set="digits", kind=k)) for k in ("standard", "robust")]
    assert -3 < losses[0] < 0 and losses[1] < -5
