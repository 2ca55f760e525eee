"""Tell the pictures that a student pasted into a cell from the text around them."""

import html
import re
from dataclasses import dataclass
from urllib.parse import unquote

from helpers.classroom.submissions.cells import is_code
from helpers.course import Cell

_DRAWN_BY_BROWSERS = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|avif|svg\+xml)[;,]")
_INSIDE = "(?:data|attachment):"
_DATA = r"data:[\w.+-]+/[\w.+-]+;base64,[\w+/=%]+"
# `escaping.markdown` has put a space or a word joiner after some of the "<" and "]".
_LABEL = r"\[[^\[\]\n]*\][\u2060 ]?"
_SPELLINGS = (
    rf"""!{_LABEL}\( *<? ?({_INSIDE}[^()<>"]++)>? *+(?:"[^"\n]*" *)?\)""",
    rf"""< ?img\s[^<>]{{0,500}}?\bsrc *= *["']?({_INSIDE}[^<>"']++)[^<>]*+>""",
    rf"^{_LABEL}: *<? ?({_DATA})>?",
    rf"({_DATA})",
)
_PICTURE = re.compile("|".join(_SPELLINGS), re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Picture:
    """A pasted picture. `address` holds its data, or is "" if the notebook lacks it."""

    address: str

    @property
    def can_be_shown(self) -> bool:
        return bool(_DRAWN_BY_BROWSERS.match(self.address))


def text_and_pictures(cell: Cell) -> list[str | Picture]:
    """A student's cell in reading order. An attachment that the text does not place comes last."""
    source = cell["source"] if is_code(cell) else html.unescape(cell["source"])
    attached = {
        f"attachment:{file}": Picture(f"data:{kind};base64,{''.join(''.join(data).split())}")
        for file, bundle in cell.get("attachments", {}).items()
        for kind, data in bundle.items()
    }
    parts: list[str | Picture] = []
    end = 0
    for match in _PICTURE.finditer(source):
        address = next(filter(None, match.groups())).strip()
        if address.startswith("data:"):
            picture = Picture(address)
        else:
            picture = attached.get(address) or attached.get(unquote(address), Picture(""))
        parts += [source[end : match.start()], picture]
        end = match.end()
    unplaced = [picture for picture in attached.values() if picture not in parts]
    return [part for part in [*parts, source[end:], *unplaced] if part]
