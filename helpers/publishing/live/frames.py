"""Draw labs' frames ahead, as lossless WebP with their read-outs, and keep them in a cache.

    valley = Reel(labs.find("valley"), only=["step"], start={"scale": 3})
    draw_ahead([valley, Reel(labs.find("flip"))])
    for position in valley.positions():
        valley.picture(position), valley.readout(position)

Only frames that the cache lacks are drawn, on all cores.
"""

import ast
import hashlib
import io
import itertools
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from PIL import Image
from platformdirs import user_cache_path
from tqdm import tqdm

from helpers.authoring import Lab
from helpers.course import PACKAGE, CourseError, unknown
from helpers.labs.base import Frames
from helpers.whole_files import write_whole

CACHE_VARIABLE = "SCALING_COURSE_CACHE"
LIBRARIES = ("contourpy", "matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
# The parts of this package whose code can change a picture.
DRAWING_PARTS = ("helpers.data", "helpers.labs.", "helpers.reference")
FRAMES_PER_JOB = 200
# More effort takes several times as long, and saves little.
WEBP = {"lossless": True, "method": 1, "quality": 20}

# For each of a lab's sliders, the index of its stop.
Position = tuple[int, ...]


class Reel:
    """The frames of one lab that a page needs.

    `only` names the sliders that move, by default all. `start` gives other starting values, at
    which the remaining sliders stay.
    """

    def __init__(
        self,
        lab: type[Lab],
        only: Sequence[str] | None = None,
        start: Mapping[str, Any] | None = None,
    ) -> None:
        self.lab = lab
        self.moving = list(lab.sliders if only is None else only)
        for name in [*self.moving, *(start or {})]:
            if not lab.sliders:
                raise CourseError(f"The lab {lab.id} has no sliders.")
            if name not in lab.sliders:
                raise unknown(f"slider of {lab.id}", name, lab.sliders)
        self.start = self.position_of(lab().start() | dict(start or {}))
        self.folder = cache_folder() / "frames" / f"{lab.id}-{drawing_digest(lab.__module__)}"

    def position_of(self, settings: Mapping[str, Any]) -> Position:
        for name, slider in self.lab.sliders.items():
            if settings[name] not in slider.stops:
                stops = ", ".join(map(str, slider.stops))
                raise CourseError(f"{name} of {self.lab.id} stops only at {stops}.")
        return tuple(
            slider.stops.index(settings[name]) for name, slider in self.lab.sliders.items()
        )

    def settings_at(self, position: Position) -> dict[str, Any]:
        sliders = self.lab.sliders.items()
        return {
            name: each.stops[stop] for (name, each), stop in zip(sliders, position, strict=True)
        }

    def positions(self) -> list[Position]:
        """Every position that the moving sliders reach."""
        reach = (
            range(len(slider.stops)) if name in self.moving else [stop]
            for (name, slider), stop in zip(self.lab.sliders.items(), self.start, strict=True)
        )
        return list(itertools.product(*reach))

    def picture(self, position: Position) -> Path:
        """The WebP file in the cache."""
        return self.folder / f"{frame_name(position)}.webp"

    def readout(self, position: Position) -> str:
        """The read-out, as HTML."""
        return self.picture(position).with_suffix(".html").read_text("utf-8")


def frame_name(position: Position) -> str:
    return "-".join(["frame", *map(str, position)])


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("scaling-course"))


def draw_ahead(reels: Iterable[Reel]) -> None:
    """Draw each frame of these reels that the cache lacks."""
    jobs = []
    for reel in reels:
        missing = [each for each in reel.positions() if not reel.picture(each).is_file()]
        for first in range(0, len(missing), FRAMES_PER_JOB):
            jobs.append((reel, missing[first : first + FRAMES_PER_JOB]))
    if not jobs:
        return
    total = sum(len(positions) for _, positions in jobs)
    # Starting workers would take longer than a few frames do.
    pool = Parallel(-1 if total > FRAMES_PER_JOB else 1, return_as="generator_unordered")
    with tqdm(total=total, desc="Drawing labs", unit=" frames", disable=None) as bar:
        for count in pool(delayed(_draw)(*job) for job in jobs):
            bar.update(count)


def _draw(reel: Reel, positions: list[Position]) -> int:
    reel.folder.mkdir(parents=True, exist_ok=True)
    frames = Frames(reel.lab())
    for position in positions:
        png, readout = frames.draw(**reel.settings_at(position))
        Image.open(io.BytesIO(png)).save(webp := io.BytesIO(), "WEBP", **WEBP)
        # The picture comes last, as it marks the frame as drawn.
        write_whole(reel.picture(position).with_suffix(".html"), readout.encode())
        write_whole(reel.picture(position), webp.getvalue())
    return len(positions)


@cache
def drawing_digest(module: str) -> str:
    """A hash of the code, data and library versions that draw this module's labs."""
    own_file = Path(sys.modules[module].__file__ or "")
    files = {PACKAGE / "authoring/lab.py", *PACKAGE.glob("*.csv")}
    waiting = {own_file, PACKAGE / "labs/base.py"}
    while waiting:
        files.add(file := waiting.pop())
        waiting |= _drawing_imports(file) - files
    parts = sorted(file.read_bytes() for file in files)
    parts += (version(library).encode() for library in LIBRARIES)
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


@cache
def _drawing_imports(file: Path) -> set[Path]:
    names = set()
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            names |= {str(node.module), *(f"{node.module}.{each.name}" for each in node.names)}
        elif isinstance(node, ast.Import):
            names |= {each.name for each in node.names}
    drawing = (name for name in names if name.startswith(DRAWING_PARTS))
    stems = [PACKAGE.parent.joinpath(*name.split(".")) for name in drawing]
    paths = (path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py"))
    return set(filter(Path.is_file, paths))
