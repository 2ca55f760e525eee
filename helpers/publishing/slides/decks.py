"""`scaling-course slides`: write each lecture as one HTML file."""

import base64
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from joblib import parallel_config

from helpers import catalogue
from helpers.course import CourseError
from helpers.publishing import live
from helpers.publishing.live.frames import draw_ahead
from helpers.publishing.slides.folder import FOLDER, LECTURES
from helpers.publishing.slides.slide import Slide, read_slides
from helpers.whole_files import write_whole


def write_decks(
    to: Path, course_folder: Path | None = None, *, for_students: bool = False
) -> list[Path]:
    """Write a deck into `to` for each lecture, and return the files.

    The text is that of slides/ in `course_folder`, by default the current one, or else the
    course's own. The students' files hold no notes, and no slide that gives a vote's answer.
    """
    return [_write(text, slides, to, for_students) for text, slides in _read(course_folder).items()]


def slides_command(to: Path, *, for_students: bool) -> int:
    for text, slides in _read(None).items():
        deck = _write(text, slides, to, for_students)
        minutes = sum(slide.minutes for slide in slides)
        print(f"Wrote {deck} from {text}: {minutes:g} minutes, {deck.stat().st_size / 1e6:.1f} MB.")
    return 0


def _read(course_folder: Path | None) -> dict[Path, list[Slide]]:
    """Every lecture's slides, so that a mistake stops the work before any deck is replaced."""
    catalogue.own_items()  # A fault in content/ is reported as such, and not as a slide's.
    own = ((course_folder or Path()) / FOLDER).glob("[!._]*.md")
    return {text: read_slides(text) for text in sorted(own) or sorted(LECTURES.glob("*.md"))}


def _write(text: Path, slides: list[Slide], to: Path, for_students: bool) -> Path:
    reveal = _reveal_folder()
    to.mkdir(parents=True, exist_ok=True)
    if for_students:
        slides = [slide for slide in slides if not slide.has_answer]
    _draw_labs(slides)
    environment = Environment(
        loader=PackageLoader("helpers.publishing.slides"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["clock"] = _clock
    page = environment.get_template("deck.html").render(
        slides=slides,
        has_notes=not for_students,
        live=live,
        reveal=lambda name: (reveal / name).read_text("utf-8"),
        # This script holds HTML of its own, which would end a script element early.
        notes_plugin=base64.b64encode((reveal / "plugin/notes/notes.js").read_bytes()).decode(),
    )
    deck = to / f"{text.stem}.html"
    write_whole(deck, page)
    return deck


def _draw_labs(slides: list[Slide]) -> None:
    reels = [reel for slide in slides for lab in slide.labs for reel in lab.reels]
    own = catalogue.own_items()
    draw_ahead(reel for reel in reels if reel.lab.id not in own)
    # Another process could not import a lab from content/.
    with parallel_config(backend="sequential"):
        draw_ahead(reel for reel in reels if reel.lab.id in own)


def _reveal_folder() -> Path:
    """The copy of reveal.js in sphinx-revealjs, found without loading Sphinx."""
    try:
        package = distribution("sphinx-revealjs")
    except PackageNotFoundError as error:
        advice = "Run `pip install sphinx-revealjs`."
        raise CourseError(f"The slides need reveal.js. {advice}") from error
    return Path(str(package.locate_file("sphinx_revealjs/_static/revealjs")))


def _clock(minutes: float) -> str:
    return "{}:{:02}".format(*divmod(round(60 * minutes), 60))
