"""People's and files' names, made fit for folders and for comparing."""

import re
import unicodedata

from pathvalidate import sanitize_filename
from pathvalidate.handler import ReservedNameHandler


def portable(name: str) -> str:
    """A file name that Linux, macOS and Windows all accept. A long one keeps its end, which tells its kind."""
    end = name.rstrip(". ").encode()[-200:].decode(errors="ignore")
    return (
        sanitize_filename(
            end, "_", reserved_name_handler=ReservedNameHandler.add_leading_underscore
        )
        or "file"
    )


def safe_id(name: str, *, vowel_signs: bool = True) -> str:
    """The name without accents, and with nothing that a file system, a glob or a URL treats specially."""
    letters = unicodedata.normalize(
        "NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    )
    signs = "".join(
        sign for sign in letters if vowel_signs and unicodedata.category(sign).startswith("M")
    )
    return portable(re.sub(rf"[^\w{signs}.@-]+", "_", letters)[:60].strip("._-") or "student")


def words_of(name: str) -> list[str]:
    """Without case, accents, digits and punctuation."""
    return re.findall(
        r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    )
