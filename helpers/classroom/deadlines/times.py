"""Read a time that an instructor typed, and refuse one that could mean several."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from dateutil import parser

from helpers.course import CourseError

EXAMPLE = "2026-03-02 23:59 America/Los_Angeles"
ZONE_ADVICE = "Give a zone such as America/Los_Angeles, or an offset such as -0800."
ZONE_NAME = re.compile(r"[A-Za-z]{2,}(?:/[A-Za-z][\w+-]*)+")
OFFSET = re.compile(r"[+-]\d\d?(?::?[0-5]\d)?$")
TIME_OF_DAY = re.compile(r"\d(?::\d\d)+(?: ?[AP]M)?|\d ?[AP]M\b")
YEAR_FIRST = re.compile(r"\d{4}[-/. ]\d\d?[-/. ]\d|\d{8}")
FIXED_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "AOE": -12}
WIDEST_OFFSET = timedelta(hours=14)
YEARS = range(1970, 2200)


class Moment(msgspec.Struct, frozen=True):
    """A time with its offset, and the name of its zone if it was given by name."""

    time: datetime
    zone: str = ""

    @property
    def utc(self) -> datetime:
        """In UTC without a zone, as the gradebook keeps it."""
        return self.time.astimezone(UTC).replace(tzinfo=None)

    @property
    def tzinfo(self) -> tzinfo:
        return ZoneInfo(self.zone) if self.zone else self.time.tzinfo or UTC

    def in_same_zone(self, utc: datetime) -> "Moment":
        """A time from the gradebook, on this one's clock."""
        return Moment(utc.replace(tzinfo=UTC).astimezone(self.tzinfo), self.zone)

    def __str__(self) -> str:
        time, offset = self.time, _offset_name(self.time.utcoffset())
        zone = f"{self.zone} ({offset})" if self.zone else offset
        return f"{time:%A} {time.day} {time:%B %Y, %H:%M:%S} {zone}"


def read_time(text: str) -> Moment:
    """The one moment that `text` can mean. Raises CourseError with the cause if there is none."""
    text = " ".join(text.split())
    try:
        return _read(text)
    except _Unclear as cause:
        raise CourseError(f'"{text[:80]}" {cause}') from None


class _Unclear(Exception):
    """The rest of a sentence that starts with what was typed."""


def _read(text: str) -> Moment:
    names = ZONE_NAME.findall(text)
    clock, abbreviation, offset = _parts(ZONE_NAME.sub(" ", text))
    if len(names) + bool(abbreviation or offset is not None) > 1 or (abbreviation and offset):
        raise _Unclear(f"has more than one zone. {ZONE_ADVICE}")
    if names:
        return _in_zone(clock, names[0])
    if offset is None:
        if not abbreviation:
            raise _Unclear(f"has no time zone. {ZONE_ADVICE}")
        offset = _offset_of(abbreviation, clock)
    if abs(offset) > WIDEST_OFFSET:
        raise _Unclear(f"has an offset of more than 14 hours. {ZONE_ADVICE}")
    return Moment(clock.replace(tzinfo=timezone(offset)))


def _parts(text: str) -> tuple[datetime, str | None, timedelta | None]:
    """The time on the clock, and the abbreviation and offset that stand with it."""
    # dateutil knows an abbreviation only in capitals, and would turn the sign of GMT+1 round.
    text = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", " ", text.upper().replace("\N{MINUS SIGN}", "-"))
    text = re.sub(r"\( *\)", " ", re.sub(r"([AP])\.M\.?", r"\1M", text))
    zones, advice = [], f"Write it like {EXAMPLE}."
    # It would also take a lone -0800 for the time of day, and the last of two times or offsets.
    rest = OFFSET.sub("", text.strip())
    if (count := len(TIME_OF_DAY.findall(rest))) != 1:
        raise _Unclear(f"has {'more than one' if count else 'no'} time of day. {advice}")
    if re.search(r" [+-]\d+$", rest.strip()):
        raise _Unclear(f"has an offset that cannot be read. {ZONE_ADVICE}")

    def note_zone(name: str | None, seconds: int | None) -> None:
        zones.append((name, None if seconds is None else timedelta(seconds=seconds)))

    def read(default: datetime, dayfirst: bool = False) -> datetime:
        return parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=note_zone)

    try:  # What is missing comes from the default, so two readings then differ.
        clock, other = read(datetime(2000, 1, 1)), read(datetime(2004, 3, 3))
        swapped = read(datetime(2000, 1, 1), dayfirst=not YEAR_FIRST.search(text))
    except (ValueError, OverflowError):
        raise _Unclear(f"cannot be read as a date, a time and a zone. {advice}") from None
    if clock != other or str(clock.year) not in text or clock.year not in YEARS:
        raise _Unclear(f"lacks the day, the month or the year in full. {advice}")
    if clock != swapped:
        days = " or ".join(f"{day.day} {day:%B}" for day in (clock, swapped))
        raise _Unclear(f"could be {days}. {advice}")
    for word in re.findall(r"[A-Z]+", text):
        if parser.parserinfo().weekday(word) not in (None, clock.weekday()):
            raise _Unclear(f"has the wrong weekday: {clock.day} {clock:%B} is a {clock:%A}.")
    return clock, *zones[0]


def _in_zone(clock: datetime, name: str) -> Moment:
    known = {zone.casefold(): zone for zone in available_timezones()}
    if name.casefold() not in known:
        (nearest,) = get_close_matches(name.casefold(), known, n=1, cutoff=0)
        raise _Unclear(f"has an unknown zone. Did you mean {known[nearest]}?")
    zone = ZoneInfo(known[name.casefold()])
    early, late = (zone.utcoffset(clock.replace(fold=fold)) or timedelta() for fold in (0, 1))
    if early < late:
        raise _Unclear("does not exist: the clocks go forward then. Give another time.")
    if early > late:
        offsets = f"{_offset_name(early)} or {_offset_name(late)}"
        raise _Unclear(f"comes twice, as the clocks go back. Give {offsets} in place of the zone.")
    return Moment(clock.replace(tzinfo=timezone(early)), zone.key)


def _offset_of(abbreviation: str, clock: datetime) -> timedelta:
    """The offset, if all places that use this abbreviation in that year agree on that day."""
    if abbreviation in FIXED_HOURS:
        return timedelta(hours=FIXED_HOURS[abbreviation])
    # Whoever writes EST in July may mean the clock in New York, or what it shows in winter.
    days = [clock, *(datetime(clock.year, month, 1) for month in (1, 7))]
    offsets = set()
    for zone in map(ZoneInfo, available_timezones()):
        for day in (day for day in days if (zone.tzname(day) or "").upper() == abbreviation):
            meant = day, clock, clock.replace(fold=1)
            offsets |= {zone.utcoffset(each) or timedelta() for each in meant}
    if len(offsets) == 1:
        return offsets.pop()
    meanings = " or ".join(map(_offset_name, sorted(offsets)))
    cause = f"could mean {meanings}" if offsets else "is no zone that this computer knows"
    raise _Unclear(f"is unclear: {abbreviation} {cause}. {ZONE_ADVICE}")


def _offset_name(offset: timedelta | None) -> str:
    """Such as "UTC-08:00"."""
    return timezone(offset or timedelta()).tzname(None)
