"""People's and files' names, made fit for folders and for comparing."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, count

from nbgrader.api import Student
from pathvalidate import sanitize_filename
from pathvalidate.handler import ReservedNameHandler


def full_name(student: Student) -> str:
    """The name to show for a student, such as "Jane Doe". Without one, their id."""
    return " ".join(filter(None, [student.first_name, student.last_name])) or student.id


def with_id(name: str, student: str) -> str:
    """A name with the id that commands and folders use, such as "Jane Doe (doejane_9101)"."""
    return student if name == student or student.startswith(f"{name}_") else f"{name} ({student})"


def first_and_last(name: str) -> tuple[str | None, str | None]:
    """Split "Doe, Jane" or "Jane Doe" into the gradebook's two fields."""
    last, comma, first = name.partition(",")
    if not comma:
        first, _, last = name.strip().rpartition(" ")
    return first.strip() or None, last.strip() or None


def portable(name: str) -> str:
    """A file name that Linux, macOS and Windows all accept. A long one keeps its end."""
    end = name.rstrip(". ").encode()[-200:].decode(errors="ignore")
    handler = ReservedNameHandler.add_leading_underscore
    return sanitize_filename(end, "_", reserved_name_handler=handler) or "file"


def safe_id(name: str, *, vowel_signs: bool = True) -> str:
    """The name without accents, or anything that a file system, glob or URL treats specially."""
    letters = unicodedata.normalize("NFC", _without_accents(name))
    signs = "".join(s for s in letters if vowel_signs and unicodedata.category(s).startswith("M"))
    return portable(re.sub(rf"[^\w{signs}.@-]+", "_", letters)[:60].strip("._-") or "student")


def words_of(name: str) -> list[str]:
    """The name's words, without case, accents, digits and punctuation."""
    return re.findall(r"[^\W\d_]+", _without_accents(name.casefold()))


def numbered(name: str) -> Iterator[str]:
    """The name, then name-2, name-3 and so on, from which to pick one that is free."""
    return chain([name], (f"{name}-{number}" for number in count(2)))


def _without_accents(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
