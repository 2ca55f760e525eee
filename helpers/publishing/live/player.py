"""A lab as HTML: labelled sliders, preset buttons, the picture and its read-out.

    draw_ahead([reel])
    lab_player(reel)                       # The frames are inside the HTML.
    copy_frames(reel, site / "labs/flip")
    lab_player(reel, folder="labs/flip")   # They are files, loaded as they are needed.

Both work from disk. static/lab.js moves the picture.
"""

import base64
import shutil
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup
from PIL import Image

from helpers.publishing.live.frames import Position, Reel, frame_name

PLAYER = Environment(autoescape=True).from_string("""\
<div class="live-lab" data-lab="{{ lab.id }}" role="group" aria-label="Lab: {{ lab.id }}">
{%- if presets %}<div class="live-presets">
{%- for label, position in presets.items() -%}
<button type="button" data-position="{{ position|join(',') }}">{{ label }}</button>
{%- endfor %}</div>{% endif %}
{%- for name, slider in lab.sliders.items() if name in reel.moving %}
{%- set axis = (lab.sliders|list).index(name) %}
<label class="live-slider"><span>{{ slider.label }}</span>
<input type="range" name="{{ name }}" data-axis="{{ axis }}" autocomplete="off" min="0"
 max="{{ slider.stops|length - 1 }}" value="{{ reel.start[axis] }}">
<span class="live-value" aria-hidden="true">{{ stops[axis][reel.start[axis]] }}</span></label>
{%- endfor %}
<div class="live-picture"><img src="{{ first }}" alt="{{ lab.alt }}" loading="lazy"
 width="{{ width }}" height="{{ height }}"></div>
<div class="live-readout" role="status">{{ reel.readout(reel.start)|safe }}</div>
<script type="application/json">{{ data|tojson }}</script>
</div>""")


def lab_player(reel: Reel, folder: str | None = None) -> Markup:
    """The HTML of a drawn reel. `folder` is the address to which `copy_frames` copied it."""
    positions = reel.positions()
    stops = [[slider.show(stop) for stop in slider.stops] for slider in reel.lab.sliders.values()]
    readouts = {frame_name(each): reel.readout(each) for each in positions}
    data = {"start": reel.start, "stops": stops, "readouts": readouts, "folder": folder}
    if folder is None:
        data["pictures"] = {frame_name(each): _data_url(reel, each) for each in positions}
        first = _data_url(reel, reel.start)
    else:
        first = f"{folder}/{reel.picture(reel.start).name}"
    with Image.open(reel.picture(reel.start)) as picture:
        size = {"width": picture.width, "height": picture.height}
    parts = {"presets": _presets(reel), "stops": stops, "first": first, "data": data}
    return Markup(PLAYER.render(reel=reel, lab=reel.lab, **parts, **size))


def copy_frames(reel: Reel, to: Path) -> None:
    to.mkdir(parents=True, exist_ok=True)
    for position in reel.positions():
        shutil.copyfile(reel.picture(position), to / reel.picture(position).name)


def _presets(reel: Reel) -> dict[str, list[int | str]]:
    """Each preset that the moving sliders can reach, with "" for a slider that it leaves alone."""
    found: dict[str, list[int | str]] = {}
    for label, settings in reel.lab.presets.items():
        position = reel.position_of(reel.settings_at(reel.start) | settings)
        if position in reel.positions():
            stops = zip(reel.lab.sliders, position, strict=True)
            found[label] = [stop if name in settings else "" for name, stop in stops]
    return found


def _data_url(reel: Reel, position: Position) -> str:
    encoded = base64.b64encode(reel.picture(position).read_bytes()).decode()
    return f"data:image/webp;base64,{encoded}"
