"""An exam as Moodle XML: a category of draws for each question."""

from base64 import b64encode
from html import escape
from pathlib import Path

from helpers.publishing.exam import Exam
from helpers.publishing.lms import fill


def files(exam: Exam, to: Path) -> dict[Path, bytes]:
    return {to: fill("moodle.xml", exam=exam, category=_category, base64=_base64)}


def _category(*names: str) -> str:
    """A category's path. Moodle strips tags from each name, and reads // as a slash in it."""
    escaped = (escape(name, quote=False).replace("/", "//") for name in names)
    # Moodle trims each name. The spaces keep a name's own slash apart from those between names.
    return "$course$/top/ " + " / ".join(escaped)


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
