"""A plan as its TOML file states it: the work to set, and what happens on each day."""

import re
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from helpers.course import LESSONS, CourseError

BUNDLED_PLANS = Path(__file__).parent
MOST_BYTES = 100_000

Text = Annotated[str, Meta(min_length=1)]
Items = Annotated[list[str], Meta(min_length=1)]


class Table(Struct, forbid_unknown_fields=True):
    """A table of the file. A mistyped key is an error."""


class Homework(Table):
    """An assignment of the catalogue's items, as `assign` makes it."""

    name: str
    items: Items
    title: str = ""


class Link(Table):
    """A few sentences of the lab's own, between the lessons' cells."""

    text: Text


class Part(Table):
    """A stretch of a lab, drawn from one lesson."""

    heading: Text
    minutes: Annotated[int, Meta(ge=1)]
    lesson: str
    cells: Annotated[list[str | Link], Meta(min_length=1)]


class LabSession(Table):
    """One notebook of the lessons' own cells."""

    name: str
    title: Text
    parts: Annotated[list[Part], Meta(min_length=1)]
    opening: str = ""


class Exam(Table):
    """A paper exam, as `quiz` makes it."""

    name: str
    title: Text
    items: Items
    versions: Annotated[int, Meta(ge=1)] = 1


class Day(Table):
    """What happens on one day, in the order of these fields. The lists hold names."""

    name: Text
    note: str = ""
    post: list[str] = []
    exams: list[str] = []
    grade: list[str] = []
    hand_back: list[str] = []


class Plan(Table):
    """The whole file."""

    title: Text
    days: Annotated[list[Day], Meta(min_length=1)]
    markers: Annotated[int, Meta(ge=1, le=100)] = 1
    assignments: list[Homework] = []
    labs: list[LabSession] = []
    exams: list[Exam] = []

    @property
    def posted(self) -> list[str]:
        """The names of all that students get, in the order of posting."""
        return [name for day in self.days for name in day.post]

    @property
    def own_work(self) -> list[Homework | LabSession]:
        """The assignments that the plan adds to a course folder."""
        return [*self.assignments, *self.labs]

    @property
    def notebooks(self) -> list[str]:
        """The names of the posted assignments, labs and lessons."""
        known = {*LESSONS, *(work.name for work in self.own_work)}
        return [name for name in self.posted if name in known]

    @property
    def lectures(self) -> list[str]:
        return [name for name in self.posted if name not in self.notebooks]


def find_plan(wanted: str) -> Path:
    """The file of the course's plan with this name, or else the file at this path."""
    bundled = {path.stem: path for path in sorted(BUNDLED_PLANS.glob("*.toml"))}
    path = bundled.get(wanted, Path(wanted))
    if not path.is_file():
        advice = f"Give {' or '.join(bundled)}, or the path of a .toml file."
        raise CourseError(f'There is no plan called "{wanted}". {advice}')
    return path


def read_plan(path: Path) -> Plan:
    """Read a plan's file. Raises `CourseError` with the place of a mistake in its form."""
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is too large for a plan, which has up to {MOST_BYTES:,} bytes.")
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Plan)
    except msgspec.ValidationError as error:
        fault, _, place = str(error).partition(" - at `$.")
        raise CourseError(f"{path}{_in_words(place)}: {fault}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path} is not a TOML file in UTF-8: {error}.") from error


def _in_words(place: str) -> str:
    """msgspec's "days[0].post`" as ", days number 1, post"."""
    counted = re.sub(r"\[(\d+)\]", lambda index: f" number {int(index[1]) + 1}", place.rstrip("`"))
    return "".join(f", {step}" for step in counted.split(".") if step)
