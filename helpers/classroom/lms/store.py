"""Put a student's files in their folder, so the newest work is dated last and nothing is lost."""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count, groupby
from pathlib import Path

from helpers.classroom.lms.download import SECOND, is_notebook
from helpers.classroom.lms.names import portable
from helpers.classroom.lms.plain import Plain
from helpers.classroom.lms.unpack import Unpacked
from helpers.classroom.submissions.dates import REPLACED
from helpers.classroom.submissions.files import TIMESTAMP, digest
from helpers.classroom.submissions.timestamp import read_timestamp
from helpers.whole_files import write_whole


def store(files: list[Unpacked], folder: Path) -> Iterator[tuple[str, str]]:
    """Store each attempt in turn. Yields a file and a remark where the instructor should look."""
    folder.mkdir(parents=True, exist_ok=True)
    in_order = sorted(files, key=lambda file: file.upload.age)
    for attempted, group in groupby(in_order, key=lambda file: file.upload.attempted):
        attempt = list(group)
        # A plain folder may come from nbgrader's exchange. In an LMS, the student wrote the file.
        stamps, submitted = [], attempted
        for file in filter(_is_exchange_stamp, attempt):
            try:
                if time := read_timestamp(file.copy):
                    stamps.append(file)
                    submitted = time.replace(tzinfo=UTC)
            except ValueError as error:
                yield file.upload.name, f"It counts as no time. {error}"
        work = [file for file in attempt if file not in stamps]
        yield from _store_attempt(work, folder, submitted)


def time_in(path: Path) -> datetime | None:
    """The time in a timestamp file, if it is there and readable."""
    try:
        time = read_timestamp(path)
    except ValueError:
        return None
    return time and time.replace(tzinfo=UTC)


def _is_exchange_stamp(file: Unpacked) -> bool:
    from_folder = isinstance(file.upload.sender.system, Plain) and not file.from_own_zip
    return from_folder and file.upload.name == TIMESTAMP


def _store_attempt(
    files: list[Unpacked], folder: Path, submitted: datetime | None
) -> Iterator[tuple[str, str]]:
    """Store the files that are new, and the time at which they were submitted."""
    stored = {path: _version(path, path) for path in folder.rglob("*") if path.is_file()}
    versions = {file.copy: _version(file.copy, _target(file, folder)) for file in files}
    notebooks = (path for path in stored if is_notebook(path.name))
    replaced = [path for path in notebooks if stored[path] not in versions.values()]
    replaced_ns = max(map(_modified_ns, replaced), default=0)
    dates = {stored[path]: _modified_ns(path) for path in sorted(stored, key=_modified_ns)}

    def is_new(file: Unpacked) -> bool:
        if versions[file.copy] not in dates:
            return True
        date = dates[versions[file.copy]]
        # The student has gone back to an earlier version.
        return is_notebook(file.upload.name) and date <= replaced_ns < _dated_ns(file)

    new = list(filter(is_new, files))
    stamped = time_in(folder / TIMESTAMP)
    # A later attempt that only adds a PDF does not make the notebook late.
    has_work = any(is_notebook(file.upload.name) for file in new)
    if submitted and (stamped is None or (has_work and submitted > stamped)):
        stamp = f"{submitted.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
        write_whole(folder / TIMESTAMP, stamp)

    latest_ns = replaced_ns
    for position, file in enumerate(new):
        dated_ns = _dated_ns(file)
        if file.upload.attempted:
            dated_ns += position * SECOND // 1000
        elif is_notebook(file.upload.name) and (replaced or file.upload.attachment):
            if dated_ns < replaced_ns - 60 * SECOND:
                remark = "Taken as the newest, though dated before the notebook it replaces."
                yield file.upload.name, remark
            # The dates in a download need not show the order in which work was handed in.
            dated_ns = latest_ns = max(dated_ns, latest_ns + SECOND)
        os.utime(file.copy, ns=(dated_ns, dated_ns))
        _place(file, folder)


def _target(file: Unpacked, folder: Path) -> Path:
    top, *below = map(portable, file.upload.name.split("/"))
    return folder.joinpath(f"handed in {top}" if top.lower() == TIMESTAMP else top, *below)


def _place(file: Unpacked, folder: Path) -> None:
    """Move a file into the folder. Of two with one name, the older is kept beside the newer."""
    target = _target(file, folder)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        # A file has the subfolder's name, or the path is too long.
        target = folder / target.name
    if target.exists():
        spares = (target.with_stem(f"{target.stem} (earlier {number})") for number in count(1))
        spare = next(path for path in spares if not path.exists())
        # Only a download with a time for each attempt reaches back to older ones.
        if file.upload.attempted and _modified_ns(target) > _modified_ns(file.copy):
            target = spare
        else:
            target.rename(spare)
    shutil.move(file.copy, target)


def _dated_ns(file: Unpacked) -> int:
    attempted = file.upload.attempted
    return int(attempted.timestamp()) * SECOND if attempted else file.upload.entry.modified_ns


def _modified_ns(path: Path) -> int:
    return path.stat().st_mtime_ns


def _version(content: Path, place: Path) -> tuple[str, str]:
    """What identifies a file: a notebook's content, or another file's content and name."""
    name = "" if is_notebook(place.name) else REPLACED.sub("", str(place))
    return digest(content), name
