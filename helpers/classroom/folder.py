"""A course folder: its settings, gradebook, seed and lock, and each assignment's place in it."""

import glob
import json
import os
import secrets
import shutil
import sys
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import rmtree
from sqlalchemy.exc import DatabaseError, OperationalError
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from helpers import content
from helpers.course import CONFIG_FILE, SEED_FILE, CourseError, require_course_folder
from helpers.whole_files import write_whole

LOCK_FILE = ".course.lock"
SECONDS_TO_WAIT = 2


@dataclass(frozen=True)
class AssignmentFolders:
    """Where one assignment's files lie in a course folder."""

    name: str
    coursedir: CourseDirectory

    def folder(self, step: str, student: str = ".") -> Path:
        """The folder for one of nbgrader's steps, such as "release"."""
        return Path(self.coursedir.format_path(step, student, self.name))

    @property
    def source(self) -> Path:
        return self.folder(self.coursedir.source_directory)

    @property
    def release(self) -> Path:
        return self.folder(self.coursedir.release_directory)

    def submitted(self, student: str) -> Path:
        return self.folder(self.coursedir.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self.folder(self.coursedir.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self.folder(self.coursedir.feedback_directory, student)

    def dates(self, student: str) -> Path:
        """The record of when each of a student's notebooks was handed in."""
        return Path(self.coursedir.root, "intake", "dates", self.name, f"{student}.json")

    @property
    def class_list(self) -> Path:
        """The copy of the LMS's sheet that `grade --roster` keeps."""
        return Path(self.coursedir.root, "intake", f"{self.name}.roster.csv")

    @property
    def excluded(self) -> set[str]:
        """The students whom the settings leave out."""
        return set(self.coursedir.student_id_exclude.split(","))

    def handed_in(self) -> set[str]:
        """Everyone who has a folder in submitted/."""
        start, _, end = str(self.submitted("\0")).partition("\0")
        paths = glob.iglob(f"{glob.escape(start)}*{glob.escape(end)}", include_hidden=True)
        return {path.removeprefix(start).removesuffix(end) for path in paths if os.path.isdir(path)}


def open_course(root: Path) -> CourseDirectory:
    """The folder's layout, with the settings that nbgrader's own commands would find there."""
    content.use_course_folder(require_course_folder(root))
    allow_imports_from(root)
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        try:
            if Path(folder, CONFIG_FILE).is_file():
                config.merge(PyFileConfigLoader(CONFIG_FILE, folder).load_config())
        except Exception as error:
            raise CourseError(f"{Path(folder, CONFIG_FILE)} has an error: {error!r}") from error
    config.CourseDirectory.setdefault("root", str(root.resolve()))
    return CourseDirectory(config=config)


def allow_imports_from(root: Path) -> None:
    """Let the settings name a plugin in the course folder. Installed modules still come first."""
    if (folder := str(root.resolve())) not in sys.path:
        sys.path.append(folder)


def open_gradebook(coursedir: CourseDirectory) -> Gradebook:
    """The gradebook. A new one is made whole or not at all, as nbgrader never finishes one."""
    file = Path(coursedir.db_url.removeprefix("sqlite:///"))
    is_new = coursedir.db_url.startswith("sqlite:///") and not file.exists()
    try:
        return Gradebook(coursedir.db_url, coursedir.course_id)
    except BaseException:
        if is_new:
            with suppress(OSError):
                file.unlink()
        raise


def step_holding(coursedir: CourseDirectory, path: Path, *steps: str) -> str | None:
    """The name of the folder that holds `path`, among those of nbgrader's `steps`."""
    for step in steps:
        folder = getattr(coursedir, f"{step}_directory")
        if path.resolve().is_relative_to(Path(coursedir.root, folder).resolve()):
            return folder
    return None


def course_seed(root: Path) -> int:
    """The secret that the hidden cases are drawn from, made on first use."""
    path = root / SEED_FILE
    if not path.exists():
        write_whole(path, f"{secrets.randbelow(9 * 10**29) + 10**29}\n")
    text = path.read_text("utf-8-sig").strip()
    if not text.isdecimal() or len(text) < 12:
        advice = "Delete it to get a new one."
        raise CourseError(f"{path} should hold one number of 12 digits or more. {advice}")
    return int(text)


def damage_behind(error: Exception) -> str | None:
    """The message for an error from a damaged gradebook or setting, which can strike anywhere."""
    if isinstance(error, DatabaseError) and type(error) in (DatabaseError, OperationalError):
        advice = "If gradebook.db is damaged, restore it from a backup."
        return f"The gradebook cannot be used ({error.orig}). {advice}"
    if isinstance(error, TraitError):
        return f"A setting in {CONFIG_FILE} does not fit. {error}"
    return None


def read_graded(folder: Path, notebook: str) -> Any:
    """A notebook in a student's autograded folder, or None if it is missing or damaged."""
    try:
        return nbformat.v4.to_notebook(json.loads((folder / f"{notebook}.ipynb").read_bytes()))
    except (OSError, ValueError):
        return None


def remove_folder(folder: Path) -> None:
    """Delete a folder if it is there, even with read-only files in it."""
    if folder.exists():
        rmtree(str(folder))


def write_keeping_earlier(path: Path, content: bytes) -> None:
    """Write a file. What it held before goes to a backup, as the name may be a slip."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and path.read_bytes() != content:
        spares = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        spare = next(spare for spare in spares if not spare.exists())
        write_whole(spare, path.read_bytes())
        shutil.copystat(path, spare)
        print(f"{path} was already there. What it held is now in {spare}.")
    write_whole(path, content)


def locked(root: str | Path) -> AbstractContextManager[object]:
    """Take the course folder's lock, which is released even if its process is killed."""
    try:
        return FileLock(Path(root, LOCK_FILE), mode=0o664).acquire(SECONDS_TO_WAIT)
    except Timeout:
        advice = "Try again when it has finished."
        raise CourseError(f"Another command is at work in {root}. {advice}") from None
