"""A course folder: its settings, its seed, its lock and the files that commands write for the instructor."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError, OperationalError
from traitlets import TraitError
from traitlets.config import Config, PyFileConfigLoader

from helpers.course import CourseError

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "course_seed.txt"
LOCK_FILE = ".course.lock"
SECONDS_TO_WAIT = 2


def open_course(root: Path) -> CourseDirectory:
    """The folder's layout, with all the configuration that nbgrader's own commands would find there."""
    if not (root / CONFIG_FILE).is_file():
        raise CourseError(f"{root} is not a course folder. Change to one, or make one with `scaling-course init`.")
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        try:
            if Path(folder, CONFIG_FILE).is_file():
                config.merge(PyFileConfigLoader(CONFIG_FILE, folder).load_config())
        except Exception as error:
            raise CourseError(f"{Path(folder, CONFIG_FILE)} has an error: {error!r}") from error
    config.CourseDirectory.setdefault("root", str(root.resolve()))
    return CourseDirectory(config=config)


def who_handed_in(coursedir: CourseDirectory, assignment: str) -> set[str]:
    """Everyone who has a folder for this assignment in submitted/."""
    start, _, end = coursedir.format_path(coursedir.submitted_directory, "\0", assignment).partition("\0")
    folders = filter(os.path.isdir, glob.iglob(f"{glob.escape(start)}*{glob.escape(end)}", include_hidden=True))
    return {path.removeprefix(start).removesuffix(end) for path in folders}


def step_holding(coursedir: CourseDirectory, path: Path, *steps: str) -> str | None:
    """The name of the folder in which `path` lies, among those of some of nbgrader's steps, such as "source"."""
    folders = (getattr(coursedir, f"{step}_directory") for step in steps)
    return next((name for name in folders if path.resolve().is_relative_to(Path(coursedir.root, name).resolve())), None)


def course_seed(root: Path) -> int:
    """The secret that the hidden cases are drawn from, made on first use."""
    path = root / SEED_FILE
    if not path.exists():
        path.write_text(f"{secrets.randbelow(9 * 10**29) + 10**29}\n")
    text = path.read_text("utf-8-sig").strip()
    if not text.isdecimal() or len(text) < 12:
        raise CourseError(f"{path} should hold one number of 12 digits or more. Delete it to get a new one.")
    return int(text)


def damage_behind(error: Exception) -> str | None:
    """nbgrader reads the gradebook and the settings only as it needs them, so these can come from anywhere."""
    if isinstance(error, DatabaseError) and type(error) in (DatabaseError, OperationalError):
        return f"The gradebook cannot be used ({error.orig}). If gradebook.db is damaged, restore it from a backup."
    return f"A setting in {CONFIG_FILE} does not fit. {error}" if isinstance(error, TraitError) else None


def write_keeping_earlier(path: Path, content: bytes) -> None:
    """The name may be a slip, and the file under it somebody's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file() and path.read_bytes() != content:
        spares = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        spare = shutil.copy2(path, next(spare for spare in spares if not spare.exists()))
        print(f"{path} was already there. What it held is now in {spare}.")
    path.write_bytes(content)


@contextmanager
def locked(root: str | Path) -> Iterator[None]:
    """Only one writer works in a course folder at a time. The lock goes with its process, even a killed one."""
    lock = FileLock(Path(root, LOCK_FILE), mode=0o664)
    try:
        lock.acquire(SECONDS_TO_WAIT)
    except Timeout:
        raise CourseError(f"Another command is at work in {root}. Try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()
