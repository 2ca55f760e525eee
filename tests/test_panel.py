"""A lab's widgets, and what it does before and after its first picture."""

import asyncio
import re
import subprocess
import sys

import pytest

from helpers import labs
from helpers.course import LESSONS
from helpers.labs import asleep, pick_buttons
from helpers.labs.idle import run_when_idle, undisturbed
from helpers.labs.panel import Panel

LABS = [lab for lesson in LESSONS for lab in labs.of_lesson(lesson)]


class Undrawn:
    """Stands in for `Frames`, and keeps the settings that it is asked to draw."""

    def __init__(self, lab):
        self.lab, self.settings = lab, None

    def draw(self, **settings):
        self.settings = settings
        return b"", ""


@pytest.mark.filterwarnings("error:Passing unrecognized arguments")
@pytest.mark.parametrize("lab", [lab for lab in LABS if lab.sliders], ids=lambda lab: lab.id)
def test_a_slider_reaches_every_stop_as_the_browser_moves_it(lab):
    panel = Panel(frames := Undrawn(lab()))
    assert frames.settings == frames.lab.start()
    for name, slider in lab.sliders.items():
        for index, stop in enumerate(slider.stops):
            panel.sliders[name].set_state({"index": index})
            assert frames.settings[name] == stop


def test_a_lab_loads_no_later_lessons_labs_and_fits_only_what_it_shows():
    code = """
import sys
from helpers import labs
labs.show("bend")
later = [name for name in ("distances", "practice", "real_data") if f"helpers.labs.{name}" in sys.modules]
labs.show("tuning")
from helpers.labs import project
print(later)
print(project._fold_accuracy.cache_info().misses)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-2:] == ["[]", "5"]


def test_work_ahead_waits_for_a_slider_and_lets_messages_in_between():
    events = []

    async def kernel():
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def pieces():
            for _ in range(2):
                loop.call_soon(events.append, "message")
                yield events.append("piece")
            done.set()

        run_when_idle(pieces())
        with undisturbed():
            await asyncio.sleep(0.1)
            events.append("slider drawn")
        await asyncio.wait_for(done.wait(), 60)

    asyncio.run(kernel())
    assert events == ["slider drawn", "piece", "message", "piece", "message"]


def test_the_next_step_is_drawn_ahead_and_a_drag_leaves_no_queue():
    frames, drawn = Undrawn(labs.find("bend")()), []
    frames.draw = lambda power: (drawn.append(power), (b"", ""))[1]

    async def kernel():
        (slider,) = Panel(frames).sliders.values()
        for _ in range(4):
            slider.value -= 1
        drawn.clear()
        await asyncio.sleep(0.5)
        return slider.value

    position, stops = asyncio.run(kernel()), frames.lab.sliders["power"].stops
    assert drawn[0] == stops[position - 1] and set(drawn) == {stops[position - 1], stops[position + 1]}


@pytest.mark.parametrize("style", [asleep.STYLE, pick_buttons.STYLE], ids=["asleep", "picks"])
def test_a_rule_that_watches_the_kernel_only_sets_variables(style):
    """Any other has the browser restyle the whole notebook at each step of a slider."""
    bodies = [body for selector, body in re.findall(r"([^{}]*){([^{}]*)}", style) if ":has(" in selector]
    properties = re.findall(r"([\w-]+):", "".join(bodies))
    assert properties and all(name.startswith("--") for name in properties)
