"""Read when work was handed in.

nbgrader's own reader takes -0600 for seconds, and a zone that it does not know for UTC.
"""

import re
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from dateutil import parser, tz

from helpers.classroom.submissions.files import TIMESTAMP

# dateutil reads no name such as Europe/Berlin, and would turn the sign of GMT+1 round.
NAMED_ZONE = re.compile(r"[A-Z][A-Za-z]+(?:/[\w+-]+)+|(?:UTC|GMT)[+-][\d:]+")


class UnclearTime(ValueError):
    """It is a time, but could be one of several."""


def read_timestamp(path: Path) -> datetime | None:
    """The time in UTC without a zone, as the gradebook keeps it. Raises ValueError if none."""
    text = path.read_text("utf-8-sig", "replace")[:100].strip() if path.is_file() else ""
    if not text:
        return None
    holds, named = f"{TIMESTAMP} holds {text[:40]!r}", NAMED_ZONE.search(text)
    advice = "Write it like 2026-03-02 18:30:00 -08:00."
    masked = NAMED_ZONE.sub("TZ", text)

    def zone(name: str | None, offset: int | None) -> tzinfo | int:
        found = offset if offset is not None else tz.gettz(named[0] if named else name or "UTC")
        if found is None:
            raise UnclearTime(f"{holds}, whose zone this computer does not know. {advice}")
        return found

    def read(default: datetime, dayfirst: bool) -> datetime:
        time = parser.parse(masked, default=default, dayfirst=dayfirst, tzinfos=zone)
        return time.astimezone(UTC).replace(tzinfo=None)

    try:  # Two readings differ if a part is missing, or the day and the month could be swapped.
        first = read(datetime(2000, 1, 1), dayfirst=False)
        second = read(datetime(2004, 3, 3), dayfirst=not text[:4].isdecimal())
    except (parser.ParserError, OverflowError):
        raise ValueError(f"{holds}, which is not a time. {advice}") from None
    if first != second:
        raise UnclearTime(f"{holds}, which could be more than one day. {advice}")
    return first
