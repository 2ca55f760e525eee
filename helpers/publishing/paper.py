"""An exam on paper, and its key, set by typst.

The exam reaches the templates as JSON and never as typst's own markup, so its text stays text.
"""

import io
import json
import shutil
from dataclasses import asdict
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from typing import Any

import typst
from PIL import Image

from helpers.classroom.authoring.item_cells import counted
from helpers.course import CourseError
from helpers.publishing.exam import Exam, Group, rounded

LETTERS = ascii_uppercase
TEMPLATES = Path(__file__).with_name("templates")


def key_path(to: Path) -> Path:
    return to.with_name(f"{to.stem}_key.pdf")


def files(exam: Exam, to: Path) -> dict[Path, bytes]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for template in TEMPLATES.glob("*.typ"):
            shutil.copyfile(template, folder / template.name)
        versions = [
            {"letter": letter, "tasks": [_task(group, index, folder) for group in exam.groups]}
            for index, letter in enumerate(LETTERS[: exam.versions])
        ]
        sizes = ((len(exam.groups), "question"), (exam.points, "point"), (exam.minutes, "minute"))
        size = ", ".join(counted(*each) for each in sizes)
        content = {"name": exam.name, "size": size, "versions": versions}
        (folder / "exam.json").write_text(json.dumps(content), "utf-8")
        return {to: _set(folder / "paper.typ"), key_path(to): _set(folder / "key.typ")}


def _task(group: Group, version: int, folder: Path) -> dict[str, Any]:
    """A task as the templates read it. Its figure goes into `folder`, in grey."""
    task = group.tasks[version % len(group.tasks)]
    png = None
    if task.png:
        png = f"{len([*folder.iterdir()])}.png"
        Image.open(io.BytesIO(task.png)).convert("L").save(folder / png)
    return asdict(task) | {
        "id": group.id,
        "worth": counted(group.points, "point"),
        "minutes": group.minutes,
        "tolerance": rounded(task.tolerance, task.tolerance),
        "png": png,
    }


def _set(template: Path) -> bytes:
    try:
        # PDF/A refuses a character that no font has, which plain PDF would print as a box.
        return typst.compile(str(template), pdf_standards=["a-2b"], timestamp=0)
    except typst.TypstError as error:
        reason = error.message.removeprefix("assertion failed: ")
        raise CourseError(f"The paper cannot be set: {reason}") from error
