"""What a diagnosis finds."""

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
    STATE = "left over from an earlier call"
    INPUTS = "some inputs only"
    PYTHON = "use of Python or a library"


@dataclass(frozen=True)
class Cause:
    kind: Kind
    text: str
    mistake: str | None = None

    def followed_by(self, other: "Cause | None") -> "Cause":
        return replace(self, text=f"{self.text} {other.text}") if other else self


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
