"""Copy one student's uploads to a scratch folder, opening their own zips, within the limits."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from zipfile import ZipFile

from helpers.classroom.lms.download import (
    DAMAGE,
    MAX_STUDENT_BYTES,
    MAX_STUDENT_FILES,
    Notice,
    is_notebook,
    zip_entries,
)
from helpers.classroom.lms.system import Upload
from helpers.classroom.submissions.files import MEGABYTE
from helpers.whole_files import lack_of_room


@dataclass(frozen=True)
class Unpacked:
    upload: Upload
    copy: Path
    from_own_zip: bool


def _with_subfolders(uploads: list[Upload]) -> Iterator[Upload]:
    """Notebooks go to the top, and the files below one keep their place relative to it."""
    homes = {upload.entry.parts[:-1] for upload in uploads if is_notebook(upload.name)}
    for upload in uploads:
        parts = upload.entry.parts
        depth = max((n for n in range(len(parts)) if parts[:n] in homes), default=len(parts))
        below = parts[depth:] if not is_notebook(upload.name) else ()
        yield replace(upload, name="/".join(below)) if len(below) > 1 else upload


class Unpacker:
    """Collects one student's `files` in a scratch folder, and `notices` on those refused."""

    def __init__(self, student: str, scratch: Path) -> None:
        self.student = student
        self.files: list[Unpacked] = []
        self.notices: list[Notice] = []
        self.size = 0
        self._copies = (scratch / str(number) for number in count())

    def take(self, uploads: list[Upload], *, within: str = "") -> None:
        """Copy the uploads. `within` is the path of the student's own zip that they are in."""
        left_out = []
        # Notebooks first, so that a zipped virtual environment cannot crowd them out.
        for upload in sorted(_with_subfolders(uploads), key=lambda u: not is_notebook(u.name)):
            entry, is_full = upload.entry, len(self.files) >= MAX_STUDENT_FILES
            if entry.refusal:
                self._note(within + entry.path, f"Refused: {entry.refusal}.")
            elif is_full or self.size + entry.size > MAX_STUDENT_BYTES:
                left_out.append(within + entry.path)
            else:
                self._copy(upload, within)
        if left_out:
            limit = f"{MAX_STUDENT_FILES:,} files or {MAX_STUDENT_BYTES // MEGABYTE} MB"
            others = f", with {len(left_out) - 1} more" if left_out[1:] else ""
            self._note(left_out[0], f"Refused{others}: past the limit of {limit} for one student.")

    def _copy(self, upload: Upload, within: str) -> None:
        copy = next(self._copies)
        self.size += upload.entry.size
        with copy.open("wb") as target:
            try:
                with upload.entry.open() as source:
                    shutil.copyfileobj(source, target)
            except (*DAMAGE, OSError) as error:
                if lack_of_room(error):
                    raise  # Not the student's fault, and the next file would fare no better.
                self._note(within + upload.entry.path, f"Refused: it cannot be read ({error}).")
                return
        is_own_zip = not within and upload.name.lower().endswith(".zip")
        if not (is_own_zip and self._open_own_zip(upload, copy)):
            self.files.append(Unpacked(upload, copy, from_own_zip=bool(within)))

    def _open_own_zip(self, upload: Upload, copy: Path) -> bool:
        """Take the files in a student's zip. Returns False if it cannot be opened."""
        try:
            archive = ZipFile(copy)
        except (*DAMAGE, OSError):
            self._note(upload.entry.path, "Kept unopened: it is not a complete zip.")
            return False
        with archive:
            entries = zip_entries(archive)
            inner = [replace(upload, entry=e, name=e.path.rpartition("/")[2]) for e in entries]
            self.take(inner, within=f"{upload.entry.path}/")
        return True

    def _note(self, file: str, cause: str) -> None:
        self.notices.append(Notice(file, cause, self.student))
