"""The files in a student's folder: which of them count, and whether they changed."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from helpers.course import PACKAGE

MEGABYTE = 2**20
MAX_FILE_BYTES = 100 * MEGABYTE

TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
EXCHANGE_FILES = (TIMESTAMP, SECRET)
HIDDEN_CLUTTER = (".ipynb_checkpoints", ".git", ".DS_Store", "._*")
CLUTTER = (*HIDDEN_CLUTTER, "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def is_clutter(name: str, also: Sequence[str] = ()) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*CLUTTER, *also))


def walk(
    folder: Path, ignore: Sequence[str] = (), *, links: bool = False
) -> Iterator[tuple[str, Path]]:
    """The files below `folder`, by relative name. A student's link could lead to others' work."""
    for parent, folders, files in os.walk(folder):
        for names in (folders, files):
            names[:] = sorted(name for name in names if not is_clutter(name, ignore))
        for path in (Path(parent, file) for file in files):
            if path.is_file() and (links or not path.is_symlink()):
                yield path.relative_to(folder).as_posix(), path


def files_in(folder: Path, ignore: Sequence[str] = (), *, links: bool = False) -> dict[str, Path]:
    return dict(walk(folder, ignore, links=links))


def copy_files(files: dict[str, Path], folder: Path) -> None:
    """Copy each file to its relative name in `folder`."""
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    """SHA-256 of the value's ASCII repr."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def folder_digest(folder: Path, ignore: Sequence[str] = ()) -> str:
    """A hash of the files' names and contents. Dates are left out, as copying changes them."""
    return fingerprint([(name, digest(path)) for name, path in files_in(folder, ignore).items()])


@cache
def grader_digest() -> str:
    """A hash of this package, so that another version grades anew."""
    return folder_digest(PACKAGE, ignore=["bundled"])
