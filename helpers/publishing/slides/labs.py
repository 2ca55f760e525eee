"""A lab on a slide: live on the screen, and at one telling setting on paper."""

import base64
import shlex
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from helpers import catalogue
from helpers.authoring import Lab
from helpers.course import CourseError, unknown
from helpers.publishing.live.frames import Reel
from helpers.publishing.live.player import lab_player

STILL = Markup(
    '<figure class="still"><p class="settings">{settings}</p>'
    '<div class="live-picture"><img src="data:image/webp;base64,{picture}" alt="{alt}"></div>'
    '<figcaption class="live-readout">{readout}</figcaption></figure>'
)


@dataclass
class LabView:
    """`live` is None for a picture, which has no sliders on the screen either."""

    live: Reel | None
    still: Reel

    @property
    def reels(self) -> list[Reel]:
        return [self.live, self.still] if self.live else [self.still]

    def print_at(self, arguments: str) -> None:
        """Print the lab with these sliders moved from their start."""
        lab, start = self.still.lab, self.live or self.still
        without_stop, settings = _sliders(lab, _words(arguments))
        if without_stop:
            raise CourseError(f"Say where to print it, as {without_stop[0]}=STOP.")
        self.still = Reel(lab, [], start.settings_at(start.start) | settings)

    def __html__(self) -> Markup:
        lab, position = self.still.lab, self.still.start
        settings = (
            Markup("{} <b>{}</b>").format(lab.sliders[name].label, lab.sliders[name].show(value))
            for name, value in self.still.settings_at(position).items()
        )
        still = STILL.format(
            settings=Markup(" · ").join(settings) if self.live else "",
            picture=base64.b64encode(self.still.picture(position).read_bytes()).decode(),
            alt=lab.alt,
            readout=Markup(self.still.readout(position)),
        )
        return lab_player(self.live) + still if self.live else still


def lab_view(arguments: str, *, is_live: bool) -> LabView:
    """From `ID [SLIDER ...] [SLIDER=START ...]`. The listed sliders move, or else all do."""
    lab_id, *words = _words(arguments) or [""]
    if not lab_id:
        raise CourseError("Name the lab, such as flip.")
    lab = catalogue.find(lab_id, Lab)
    names, start = _sliders(lab, words)
    if not is_live:
        return LabView(None, Reel(lab, [], start))
    live = Reel(lab, names or None, start)
    telling = {name: stop for name, stop in lab.solution_settings.items() if name in live.moving}
    return LabView(live, Reel(lab, [], start | telling))


def _words(arguments: str) -> list[str]:
    try:
        return shlex.split(arguments)
    except ValueError as error:
        raise CourseError(f"{error}.") from error


def _sliders(lab: type[Lab], words: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The sliders that stand alone in these words, and the stop of each SLIDER=STOP."""
    names, settings = [], {}
    for word in words:
        name, has_value, typed = word.partition("=")
        if not lab.sliders:
            raise CourseError(f"The lab {lab.id} has no sliders.")
        if name not in lab.sliders:
            raise unknown(f"slider of {lab.id}", name, lab.sliders)
        if not has_value:
            names.append(name)
        else:
            slider = lab.sliders[name]
            shown = {slider.show(stop): stop for stop in slider.stops}
            stops = {str(stop): stop for stop in slider.stops} | shown
            if typed not in stops:
                raise CourseError(f"The slider {name} stops only at {'; '.join(shown)}.")
            settings[name] = stops[typed]
    return names, settings
