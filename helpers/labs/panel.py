"""A lab's widgets: sliders above, then the picture and its read-out."""

from collections.abc import Iterator
from typing import Any

import ipywidgets
from traitlets import Unicode

from helpers.authoring import Slider
from helpers.labs.asleep import with_wake_note
from helpers.labs.base import Frames
from helpers.labs.idle import run_when_idle, undisturbed
from helpers.labs.stills import WIDTH

# ipywidgets gives a handle no name, and has it announce its position in the list of stops, not its value.
NAME_HANDLES = """
const describe = lab => lab.querySelectorAll(".widget-slider").forEach(slider => {
    const handle = slider.querySelector("[role=slider]");
    for (const [attribute, source] of [["aria-label", ".widget-label"], ["aria-valuetext", ".widget-readout"]]) {
        const text = slider.querySelector(source)?.textContent;
        if (handle && text && handle.getAttribute(attribute) !== text) handle.setAttribute(attribute, text);
    }
});
(function start(tries) {
    if (typeof element === "undefined" || !(element instanceof Element)) return;  // Only some editors give it.
    const lab = element.closest(".scaling-lab");
    if (!lab) return tries && setTimeout(start, 100, tries - 1);
    const changes = {subtree: true, childList: true, attributeFilter: ["aria-valuetext"]};
    new MutationObserver(() => describe(lab)).observe(lab, changes);
    describe(lab);
})(300);
"""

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


def handle_namer() -> ipywidgets.Output:
    """An unseen widget that runs the script each time that the lab is shown, and is not saved as an output."""
    script = {"output_type": "display_data", "data": {"application/javascript": NAME_HANDLES}, "metadata": {}}
    return ipywidgets.Output(outputs=(script,), layout={"display": "none"})


class Panel:
    """Draws inside the slider's own message, which is what drops stale frames.

    The browser sends a slider's next value only once the kernel is done with the last, and keeps
    only the newest meanwhile. Drawing later, on a timer or a thread, would let a queue build up.
    Between steps, it draws the neighbouring settings into the cache.
    """

    def __init__(self, frames: Frames) -> None:
        lab = frames.lab
        self._frames = frames
        self._setting_preset = False
        self.sliders = {name: slider_widget(slider) for name, slider in lab.sliders.items()}
        self.buttons = [ipywidgets.Button(description=label, layout={"width": "auto"}) for label in lab.presets]
        self.picture = Picture(format="png", tooltip=lab.alt, layout={"width": "98%", "max_width": f"{WIDTH}px"})
        self.caption = ipywidgets.HTML(layout={"max_width": f"{WIDTH}px"})
        for slider in self.sliders.values():
            slider.observe(self._redraw, "value")
        for button in self.buttons:
            button.on_click(self._set_preset)
        buttons = [ipywidgets.HBox(self.buttons, layout={"flex_flow": "row wrap"})] if self.buttons else []
        parts = [*buttons, *self.sliders.values(), self.picture, self.caption, handle_namer()]
        self.view = with_wake_note(parts, "sliders", NARROW_LAYOUT)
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
            self.caption.value = f'<div style="line-height:1.5;font-size:14px;min-height:3em">{caption}</div>'
            # A learner's own function runs only when they ask for it.
            if self._frames.lab.own is None:
                run_when_idle(self._draw_neighbours(self._positions(), change))

    def _positions(self) -> dict[str, int]:
        return {name: slider.value for name, slider in self.sliders.items()}

    def _settings(self, positions: dict[str, int]) -> dict[str, Any]:
        sliders = self._frames.lab.sliders
        return {name: sliders[name].stops[position] for name, position in positions.items()}

    def _draw_neighbours(self, here: dict[str, int], change: Any) -> Iterator[object]:
        """Draw each setting that is one step away, the likeliest first, until a slider moves."""
        steps = [(name, step) for name in here for step in (1, -1)]
        if change:
            (moved,) = (name for name, slider in self.sliders.items() if slider is change.owner)
            steps.insert(0, (moved, 1 if change.new > change.old else -1))
        for name, step in steps:
            if self._positions() == here and 0 <= here[name] + step < len(self.sliders[name].options):
                yield self._frames.draw(**self._settings(here | {name: here[name] + step}))
