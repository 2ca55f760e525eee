"""The files in a student's folder: which of them count, when they were handed in, and whether they changed."""

import hashlib
import os
from collections.abc import Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.utils import parse_utc

MEGABYTE = 2**20
MAX_FILE_BYTES = 100 * MEGABYTE

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")
CLUTTER = ("__MACOSX", "__pycache__", ".ipynb_checkpoints", ".git", ".DS_Store", "._*", "Thumbs.db", "desktop.ini")


def is_clutter(name: str, also: Sequence[str] = ()) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*CLUTTER, *also))


def files_in(folder: Path, ignore: Sequence[str] = (), *, links: bool = False) -> dict[str, Path]:
    """The files below `folder`, by relative name. A student's link could lead to someone else's file."""
    found: dict[str, Path] = {}
    for parent, folders, files in os.walk(folder):
        for names in (folders, files):
            names[:] = sorted(name for name in names if not is_clutter(name, ignore))
        paths = (Path(parent, file) for file in files)
        found |= {p.relative_to(folder).as_posix(): p for p in paths if p.is_file() and (links or not p.is_symlink())}
    return found


def read_timestamp(path: Path) -> datetime | None:
    """In UTC without a zone, as the gradebook keeps it. Raises ValueError if the file holds something else."""
    text = path.read_text("utf-8-sig", "replace")[:100].strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise ValueError(f"{TIMESTAMP} holds {text[:40]!r}, which is not a time.") from None


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    """Changes with any file's name or content. Dates are left out, as copying a course folder changes them."""
    contents = [(name, digest(path)) for name, path in files_in(folder).items()]
    return hashlib.sha256(ascii(contents).encode()).hexdigest()
