"""What a diagnosis finds."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum


class Kind(StrEnum):
    """The closed set by which a class report groups causes."""

    KNOWN = "known mistake"
    OPERATOR = "wrong operator or sign"
    ORDER = "brackets or order"
    VARIABLE = "wrong variable"
    FUNCTION = "wrong function or option"
    AXIS = "wrong axis"
    NUMBER = "wrong number or bound"
    MISSING = "missing step"
    EXTRA = "extra step"
    FLOW = "loop, branch or return"
    SHAPE = "wrong shape or type"
    INTEGERS = "integer array"
    ROUNDING = "rounding"
    UNUSED = "unused argument"
    RELATED = "related quantity"
    INPUTS = "some inputs only"
    PYTHON = "use of Python or a library"


@dataclass(frozen=True)
class Cause:
    kind: Kind
    text: str
    mistake: str | None = None

    def followed_by(self, other: "Cause | None") -> "Cause":
        if other is None:
            return self
        place = re.match(r"In line \d+, `[^`]*`, ", other.text)
        more = other.text.replace(place[0], "In that line, ", 1) if place and place[0] in self.text else other.text
        return replace(self, text=f"{self.text} {more}")


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
