"""`scaling-course quiz`: questions as a paper exam, or as a quiz for Canvas or Moodle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers import catalogue
from helpers.authoring import Question, Written
from helpers.authoring.problem import salt_for
from helpers.classroom.authoring.item_cells import counted
from helpers.classroom.folder import (
    course_seed,
    locked,
    open_course,
    step_holding,
    write_keeping_earlier,
)
from helpers.course import CourseError
from helpers.publishing import canvas, moodle, paper
from helpers.publishing.exam import Exam, draw_exam
from helpers.publishing.markup import UNPRINTABLE
from helpers.whole_files import write_whole

LONGEST_NAME = 80


@dataclass(frozen=True)
class Format:
    name: str
    files: Callable[[Exam, Path], dict[Path, bytes]]
    usual_versions: int
    most_versions: int
    next_step: str


FORMATS = {
    ".pdf": Format("paper", paper.files, 1, len(paper.LETTERS), "Keep the key from the students."),
    ".zip": Format(
        "Canvas",
        canvas.files,
        10,
        100,
        'In Canvas, choose Settings, Import Course Content, and "QTI .zip file".',
    ),
    ".xml": Format(
        "Moodle",
        moodle.files,
        10,
        100,
        "Import it into Moodle's question bank, and add a random question from each category.",
    ),
}


def write_quiz(name: str, item_names: Sequence[str], to: Path, versions: int | None) -> int:
    layout = open_course(Path.cwd())
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or UNPRINTABLE.search(name):
        raise CourseError(f"Give the quiz a name of 1 to {LONGEST_NAME} printable characters.")
    output = _format_of(to)
    if step := step_holding(layout, to, "source", "release"):
        advice = f"Write it elsewhere, such as {to.name}."
        raise CourseError(f"A quiz in {step}/ could reach the students, with its key. {advice}")
    versions = versions or output.usual_versions
    if versions > output.most_versions:
        raise CourseError(f"A quiz for {output.name} has at most {output.most_versions} versions.")
    items = catalogue.chosen(item_names)
    if refusals := [*filter(None, map(_refusal, items))]:
        advice = "A quiz takes concept questions and your own written ones. `assign` takes all."
        raise CourseError(" ".join([*refusals, advice]))

    with locked(layout.root):
        exam = draw_exam(name, items, salt_for(course_seed(Path(layout.root)), name), versions)
        files = output.files(exam, to)
        _write_all_or_none(files)

    size = f"{counted(len(items), 'question')} in {counted(versions, 'version')}"
    written = " and ".join(map(str, files))
    print(f"Wrote {written}: {size}, about {counted(exam.minutes, 'minute')}.")
    for group in exam.groups:
        if group.has_repeats:
            print(f"{group.id} has too few different draws, so some versions share one.")
    print(output.next_step)
    return 0


def _format_of(to: Path) -> Format:
    if to.is_dir() or to.suffix.lower() not in FORMATS:
        suffixes = ", ".join(f"{suffix} for {each.name}" for suffix, each in FORMATS.items())
        fault = "is a folder" if to.is_dir() else "has no known format"
        raise CourseError(f"{to} {fault}. Give --to a file name that ends in one of: {suffixes}.")
    return FORMATS[to.suffix.lower()]


def _refusal(item: Any) -> str | None:
    if isinstance(item, Written):
        return None if item.statement else f"{item.id} is a written question that needs its lesson."
    if isinstance(item, Question):
        return None
    what = "lab" if item.kind == "lab" else f"coding {item.kind}"
    return f"{item.id} is a {what}, which needs a notebook."


def _write_all_or_none(files: dict[Path, bytes]) -> None:
    """Write the files, or put back what was there: a paper must never lie beside another's key."""
    for path in filter(Path.is_dir, files):
        raise CourseError(f"{path} is a folder. Move it, or give --to another name.")
    earlier = {path: path.read_bytes() for path in files if path.is_file()}
    try:
        for path, content in files.items():
            write_keeping_earlier(path, content)
    except BaseException:
        for path in filter(Path.is_file, files):
            if path not in earlier:
                path.unlink()
            elif path.read_bytes() != earlier[path]:
                write_whole(path, earlier[path])
        raise
