"""When each of a student's notebooks was handed in. A copy of the course folder loses files' dates."""

import json
import re
from pathlib import Path

import msgspec

from helpers.classroom.submissions.files import digest
from helpers.whole_files import write_whole

REPLACED = re.compile(r" \(earlier \d+\)")
# In nanoseconds, by the digest of a notebook.
Dates = dict[str, int]


def dates_in(folder: Path) -> Dates:
    """The dates that the notebooks in a folder have now."""
    dated = sorted((path.stat().st_mtime_ns, digest(path)) for path in folder.rglob("*.ipynb*") if path.is_file())
    return {content: date for date, content in dated}


def read_dates(record: Path) -> Dates:
    """What the record holds. Without one, as in a folder of version 1 or 2, the files' dates count."""
    try:
        return msgspec.json.decode(record.read_bytes(), type=Dates)
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def record_dates(record: Path, before: Dates, after: Dates) -> None:
    """Keep the dates of the notebooks that were taken in between `before` and `after`."""
    if new := dict(after.items() - before.items()):
        record.parent.mkdir(parents=True, exist_ok=True)
        write_whole(record, json.dumps(before | read_dates(record) | new, indent=1, sort_keys=True))


def oldest_first(files: dict[str, Path], dates: Dates) -> list[str]:
    def age(file: str) -> tuple[bool, int]:
        recorded = dates.get(digest(files[file])) if dates and len(files) > 1 else None
        return not REPLACED.search(file), recorded or files[file].stat().st_mtime_ns

    return sorted(files, key=age)
