"""The files in a zip or a folder, and the reasons to refuse one."""

import io
import os
import re
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from helpers.classroom.submissions.files import MAX_FILE_BYTES, MEGABYTE, is_clutter
from helpers.course import CourseError

MAX_STUDENT_BYTES = 500 * MEGABYTE
MAX_STUDENT_FILES = 1000
MAX_ZIP_BYTES = 20_000 * MEGABYTE

SECOND = 10**9
# What zipfile raises for a damaged archive or member.
DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800


@dataclass(frozen=True)
class Notice:
    """Something in a download that the instructor should know of."""

    file: str
    cause: str
    student: str | None = None


@dataclass(frozen=True)
class Entry:
    """One file, not yet read."""

    path: str
    size: int
    modified_ns: int
    open: Callable[[], IO[bytes]]
    fault: str | None = None
    wrappers: int = 0  # How many folders around the whole class to look past.

    @property
    def parts(self) -> tuple[str, ...]:
        parts = tuple(part for part in self.path.split("/") if part not in ("", "."))
        return parts[self.wrappers :] or parts[-1:]

    def name_or(self, loose_name: str) -> str:
        """The student's name for this file: its own in a folder, or else `loose_name`."""
        return self.parts[-1] if len(self.parts) > 1 else loose_name

    @property
    def leaves_folder(self) -> bool:
        return ".." in self.parts or not self.parts or bool(re.match(r"/|[A-Za-z]:/", self.path))

    @property
    def refusal(self) -> str | None:
        """Why this file is not taken in, if it is not."""
        if self.leaves_folder:
            return "its path leaves the folder"
        if self.size > MAX_FILE_BYTES:
            return f"it is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB"
        return self.fault


def is_notebook(name: str) -> bool:
    return ".ipynb" in name.lower()


@contextmanager
def open_download(download: Path) -> Iterator[list[Entry]]:
    """The files in a zip or a folder, readable inside the `with` block."""
    if download.is_dir():
        yield _without_clutter(_folder_entries(download))
        return
    if not download.exists():
        raise CourseError(f"There is no zip or folder at {download}.")
    if download.stat().st_size > MAX_ZIP_BYTES:
        limit = f"{MAX_ZIP_BYTES // MEGABYTE:,} MB"
        raise CourseError(f"{download} is larger than the limit of {limit}.")
    try:
        archive = ZipFile(download)
    except DAMAGE as error:
        advice = "Download it again, or give a folder of submissions."
        raise CourseError(f"{download} is not a complete zip. {advice}") from error
    with archive:
        yield zip_entries(archive)


def zip_entries(archive: ZipFile) -> list[Entry]:
    return _without_clutter(
        Entry(
            path=path,
            size=member.file_size,
            modified_ns=int(time.mktime((*member.date_time, 0, 0, -1))) * SECOND,
            open=partial(archive.open, member),
            fault=_member_fault(member),
        )
        for member in archive.infolist()
        if not (path := _member_path(member)).endswith("/")
    )


def _member_path(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        # macOS and Linux write UTF-8 without saying so, and zipfile then reads it as cp437.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _member_fault(member: ZipInfo) -> str | None:
    if member.flag_bits & _ENCRYPTED_FLAG:
        return "it needs a password"
    # With any other method, zipfile unpacks without a bound on memory, or not at all.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "it is packed with an unusual method; unzip it yourself and give the folder"
    return None


def _folder_entries(folder: Path) -> Iterator[Entry]:
    for path in sorted(folder.rglob("*")):
        if path.is_dir() and not path.is_symlink():
            continue
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
        status = path.lstat()
        yield Entry(
            path=unicodedata.normalize("NFC", name),
            size=status.st_size,
            modified_ns=status.st_mtime_ns,
            open=partial(io.FileIO, path),
            fault=None if path.is_file() and not path.is_symlink() else "it is a link, not a file",
        )


def _without_clutter(entries: Iterator[Entry]) -> list[Entry]:
    return [entry for entry in entries if not any(map(is_clutter, entry.parts))]
