"""Read the Status of a Moodle worksheet, and work out when the work was handed in.

A status is parts joined by " - ", as in "Submitted for grading - 3 days 2 hours late - Graded".
The first is the state. Of the rest, only lateness and an extension hold digits, in any language.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

import dateutil.parser

from helpers.classroom.lms.sheet import tidy

SUBMITTED, DRAFT, NOTHING, REOPENED = "submitted", "draft", "nothing", "reopened"
# As the language packs for English, German, French, Spanish, Dutch, Japanese, Chinese (Taiwan)
# and Arabic begin each state.
_STATES = {
    SUBMITTED: "submitted|zur bewertung abgegeben|remis pour évaluation|enviado para calificar|"
    "opdracht ingestuurd om|評定のため提出|已經繳交|مسلمة للتقييم",
    DRAFT: "draft|entwurf|brouillon|borrador|kladwerk|下書き|草稿|مسودة",
    NOTHING: "no submission|new submission|keine abgabe|pas de travail remis|sin entrega|"
    "geen ingestuurde|提出なし|尚未繳交|لا تسليم",
    REOPENED: "reopened|erneut geöffnet|reabierto|heropend|已經重新開啟|أُعيد فتحه",
}
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
_UNITS = {
    "year|jahr|an|año|jaar|jaren|年": 365 * DAY,
    "day|tag|jour|día|dag|日|天": DAY,
    "h|stunde|uur|uren|時間|小時": HOUR,
    "min|分": MINUTE,
    "s$|sec|sek|seg|秒": timedelta(seconds=1),
}
YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
# No clock on Earth is further ahead of UTC, or behind it.
_MOST_AHEAD, _MOST_BEHIND = 14 * HOUR, 12 * HOUR


@dataclass(frozen=True)
class Status:
    state: str  # "" if it cannot be read.
    lateness: str  # In Moodle's words, or "" if it is not late.
    late_by: timedelta | None  # Zero if it is on time, and None if that cannot be read.
    has_extension: bool


def read_status(text: str) -> Status:
    first, *parts = (part.strip() for part in re.split(r"\s[-–]\s", text))
    state = next((each for each, words in _STATES.items() if re.match(words, tidy(first))), "")
    if re.search(r"\d", first):  # Not as Moodle joins the parts, so lateness could hide in it.
        state = ""
    counted = [part for part in parts if re.search(r"\d", part) and state != NOTHING]
    lateness = next((part for part in counted if not YEAR.search(part) and "early" not in part), "")
    late_by = _duration(lateness) if lateness or state else None
    return Status(state, lateness, late_by, any(map(YEAR.search, counted)))


def _duration(text: str) -> timedelta | None:
    total = timedelta()
    for count, word in re.findall(r"(\d+) ?([^\W\d]*)", tidy(text)):
        unit = next((unit for words, unit in _UNITS.items() if re.match(words, word)), None)
        if unit is None or len(count) > 3:
            return None
        total += int(count) * unit
    return total


def read_clock(text: str) -> datetime | None:
    """Read "Friday, 6 March 2026, 2:00 AM". A date in digits alone could be two days."""
    if YEAR.search(text) and re.search(r"[a-z]{3}|^\d{4}", text) and ":" in text:
        with suppress(ValueError, OverflowError):
            clock = dateutil.parser.parse(text, ignoretz=True)
            return clock if 1970 < clock.year < 3000 else None
    return None


def submission_time(
    status: Status, clock: datetime | None, deadlines: list[datetime], zone: tzinfo | None
) -> tuple[datetime | None, bool]:
    """The time in UTC, and whether Moodle's word and its clock agree on it.

    `deadlines` are the due date here, and then the student's own if they have one. Moodle counts
    lateness from a date that the worksheet does not give, and its clock has no zone. Where they
    disagree, the student gets the earliest time that could be true.
    """
    if status.has_extension:
        deadlines = deadlines[-1:]
    stated = None if status.late_by is None else deadlines[0] + status.late_by
    if clock is None:
        return stated, True
    earliest, latest = clock - _MOST_AHEAD, clock + _MOST_BEHIND
    first, last = earliest, latest
    if zone:
        first = last = clock.replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
    if stated is None or status.late_by is None:
        return first, True
    # Moodle gives the two largest units only, and its clock no seconds.
    step = DAY if status.late_by >= 365 * DAY else HOUR if status.late_by >= DAY else MINUTE
    for deadline in deadlines:
        time = deadline + status.late_by
        if not status.late_by and first <= deadline:
            return min(first if zone else clock, deadline), True
        if status.late_by and first - step < time < last + MINUTE:
            return max(time, first), True
    if status.has_extension and first > stated:
        return stated, True
    return first if earliest > stated else min(first, stated), False
