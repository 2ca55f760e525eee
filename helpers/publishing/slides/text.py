"""Read a lecture's Markdown into slides: a heading, then text and directives, then notes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from helpers.course import CourseError

HEADING = re.compile(r"(#{1,2})\s+(\S.*)")
DIRECTIVE = re.compile(r"@(\S*)\s*(.*)")
COMMENT = re.compile(r"<!--.*-->")


@dataclass
class Part:
    """A directive with its arguments, or, with no name, a run of Markdown."""

    line: int
    name: str
    text: str


@dataclass
class SlideText:
    heading: str
    is_title: bool
    parts: list[Part] = field(default_factory=list)
    notes: list[str] | None = None


@contextmanager
def located(path: Path, line: int) -> Iterator[None]:
    """Put the file and the line in front of any `CourseError` raised inside."""
    try:
        yield
    except CourseError as error:
        raise CourseError(f"{path}, line {line}: {error}") from error


def read_lecture(path: Path) -> list[SlideText]:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise CourseError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    slides: list[SlideText] = []
    open_listing = 0  # The line on which it starts.
    for number, line in enumerate(lines, 1):
        with located(path, number):
            if open_listing:
                _add_text(slides, number, line)
            else:
                _read_line(slides, number, line.rstrip())
        if line.lstrip().startswith("```"):
            open_listing = 0 if open_listing else number
    with located(path, open_listing or 1):
        if open_listing:
            raise CourseError("This listing has no closing ```.")
        if not slides:
            raise CourseError("There are no slides. Start one with `## Its heading`.")
    return slides


def _read_line(slides: list[SlideText], number: int, line: str) -> None:
    if heading := HEADING.fullmatch(line):
        slides.append(SlideText(heading[2], is_title=heading[1] == "#"))
    elif re.match(r"#+( |$)|#{2,}", line):
        raise CourseError("A heading is `# Title` or `## Heading`, and starts a slide.")
    elif COMMENT.fullmatch(line):
        return
    elif slides and (directive := DIRECTIVE.fullmatch(line.lstrip())):
        slide, (name, arguments) = slides[-1], directive.groups()
        if slide.notes is not None:
            raise CourseError(f"Put @{name} above @notes: the notes run to the end of the slide.")
        if name == "notes":
            slide.notes = [arguments]
        else:
            slide.parts.append(Part(number, name or "@", arguments))
    elif line or slides:
        _add_text(slides, number, line)


def _add_text(slides: list[SlideText], number: int, line: str) -> None:
    if not slides:
        raise CourseError("This is on no slide. Start one above it, with `## Its heading`.")
    slide = slides[-1]
    if slide.notes is not None:
        slide.notes.append(line)
    elif slide.parts and not slide.parts[-1].name:
        slide.parts[-1].text += f"\n{line}"
    elif line:
        slide.parts.append(Part(number, "", line))
