"""A lab's widgets: sliders above, then the picture and its read-out."""

from collections.abc import Iterator
from typing import Any

import ipywidgets
from traitlets import Unicode

from helpers.authoring import Slider
from helpers.labs.asleep import with_wake_note
from helpers.labs.base import Frames
from helpers.labs.idle import run_when_idle, undisturbed
from helpers.labs.script import STYLE_OF_FRAMES_AHEAD, frame_ahead, script_widget
from helpers.labs.stills import WIDTH

# In a narrow lab, a slider's track takes a line of its own, below its label and value.
NARROW_LAYOUT = """
.scaling-lab { container-type: inline-size; }
@container (max-width: 480px) {
    .scaling-lab .widget-slider { flex-wrap: wrap; height: auto; }
    .scaling-lab .widget-slider .widget-label { flex: 1 1 0; text-align: left; }
    .scaling-lab .widget-slider .widget-readout { flex: none; max-width: none; }
    .scaling-lab .widget-slider .slider-container { order: 1; flex: 1 0 80%; margin: 0 12px 6px; }
}
"""


class Picture(ipywidgets.Image):
    # An Image has no alt text, and takes its tooltip as its name only if it has an empty description.
    description = Unicode("").tag(sync=True)
    # ipywidgets 7 has none.
    tooltip = Unicode("").tag(sync=True)


def slider_widget(slider: Slider) -> ipywidgets.SelectionSlider:
    """Its value is a position in the stops, because a stop of None would mean "nothing chosen" to the widget."""
    return ipywidgets.SelectionSlider(
        description=slider.label,
        options=[(slider.show(stop), position) for position, stop in enumerate(slider.stops)],
        value=slider.stops.index(slider.start),
        style={"description_width": "11.5em"},
        layout={"width": "98%", "max_width": "560px"},
    )


def _styled(caption: str) -> str:
    return f'<div style="line-height:1.5;font-size:14px;min-height:3em">{caption}</div>'


class Panel:
    """Draws inside the slider's own message, which is what drops stale frames.

    The browser sends a slider's next value only once the kernel is done with the last, and keeps
    only the newest meanwhile. Drawing later, on a timer or a thread, would let a queue build up.
    Between steps, it draws the neighbouring settings into the cache, and sends the browser those
    of the slider in use.
    """

    def __init__(self, frames: Frames) -> None:
        lab = frames.lab
        self._frames = frames
        self._setting_preset = False
        self.sliders = {name: slider_widget(slider) for name, slider in lab.sliders.items()}
        self.buttons = [ipywidgets.Button(description=label, layout={"width": "auto"}) for label in lab.presets]
        self.picture = Picture(format="png", tooltip=lab.alt, layout={"width": "98%", "max_width": f"{WIDTH}px"})
        text_layout = {"max_width": f"{WIDTH}px", "margin": "0 2px"}
        self.caption = ipywidgets.HTML(layout=text_layout).add_class("scaling-read-out")
        self.frames_ahead = ipywidgets.HTML(layout=text_layout)
        for slider in self.sliders.values():
            slider.observe(self._redraw, "value")
        for button in self.buttons:
            button.on_click(self._set_preset)
        buttons = [ipywidgets.HBox(self.buttons, layout={"flex_flow": "row wrap"})] if self.buttons else []
        shown = [self.picture, self.caption, self.frames_ahead]
        parts = [*buttons, *self.sliders.values(), *shown, script_widget()]
        self.view = with_wake_note(parts, "sliders", NARROW_LAYOUT + STYLE_OF_FRAMES_AHEAD)
        self.view.add_class("scaling-lab")
        self._redraw()

    def _set_preset(self, button: ipywidgets.Button) -> None:
        self._setting_preset = True
        for name, value in self._frames.lab.presets[button.description].items():
            self.sliders[name].value = self._frames.lab.sliders[name].stops.index(value)
        self._setting_preset = False
        self._redraw()

    @undisturbed()
    def _redraw(self, change: Any = None) -> None:
        if not self._setting_preset:
            png, caption = self._frames.draw(**self._settings(self._positions()))
            self.picture.value = png
            self.caption.value = _styled(caption)
            # A learner's own function runs only when they ask for it.
            if self._frames.lab.own is None:
                run_when_idle(self._draw_neighbours(self._positions(), change))

    def _positions(self) -> dict[str, int]:
        return {name: slider.value for name, slider in self.sliders.items()}

    def _settings(self, positions: dict[str, int]) -> dict[str, Any]:
        sliders = self._frames.lab.sliders
        return {name: sliders[name].stops[position] for name, position in positions.items()}

    def _draw_neighbours(self, here: dict[str, int], change: Any) -> Iterator[None]:
        """Draw each setting that is one step away, the likeliest first, until a slider moves."""
        moved, direction = next(iter(here)), 1
        if change:
            (moved,) = (name for name, slider in self.sliders.items() if slider is change.owner)
            direction = 1 if change.new > change.old else -1
        ahead = []
        for name in sorted(here, key=lambda name: name != moved):
            for position in (here[name] + direction, here[name] - direction):
                if self._positions() == here and 0 <= position < len(self.sliders[name].options):
                    there = here | {name: position}
                    png, caption = self._frames.draw(**self._settings(there))
                    if name == moved:
                        ahead.append(frame_ahead(there.values(), png, _styled(caption)))
                    yield
            if name == moved and self._positions() == here:
                self.frames_ahead.value = "".join(ahead)
