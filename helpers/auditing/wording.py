"""What every part of an audit uses to say what it found."""

from typing import Any

from helpers.course import CourseError


class AuditError(CourseError, ValueError):
    """The data cannot be audited as it is."""


def listed(names: Any, most: int = 8) -> str:
    names = [str(name) for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def quoted(cell: Any, longest: int = 40) -> str:
    text = str(cell)
    return repr(text if len(text) <= longest else f"{text[:longest]}…")
