"""Editions of the checks. Each adds stricter cases, and an assignment keeps the edition that it was made with."""

import re
from collections.abc import Iterable

from helpers.course import CourseError

# A notebook that names no edition has the first.
FIRST, NEWEST = 1, 2
CALL = re.compile(r"^(?:helpers\.)?use_edition\( *(\d{1,9}) *\)", re.MULTILINE)


def set_up_line(edition: int) -> str:
    """The line of a notebook's set-up cell that records its edition."""
    return f"use_edition({edition})  # which cases the checks try"


def recorded_in(sources: Iterable[str]) -> int:
    """The edition that the code of a notebook's given cells asks for."""
    return max((known(int(number)) for source in sources for number in CALL.findall(source)), default=FIRST)


def known(edition: int) -> int:
    """Return `edition`, or raise `CourseError` if this version of the course does not have it."""
    if edition not in range(FIRST, NEWEST + 1):
        raise CourseError(
            f"This notebook asks for edition {edition!r} of the checks, and this version of the course has "
            f"{FIRST} to {NEWEST}. Install the version that it was written for."
        )
    return edition
