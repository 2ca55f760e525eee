"""What every piece of content declares, whatever its kind."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar


@dataclass(eq=False)
class Item:
    """An exercise, problem, question or lab, with all that it needs to stand alone."""

    kind: ClassVar[str]

    id: str
    _: KW_ONLY
    # Markdown that goes above the item in a homework, where no lesson leads up to it.
    intro: str = ""
    # The import statements that a homework's set-up cell needs for it, beside NumPy's.
    imports: str = ""
    # The names of the files in `content/` that travel with it.
    data: Sequence[str] = ()
    # A lesson's item takes its points from its notebook. Minutes default to an estimate from them.
    points: float | None = None
    minutes: int | None = None
    # The named sets that it belongs to: "exam" for the ITEM @exam.
    sets: Sequence[str] = ()
    # Set by the catalogue. An instructor's own item has no lesson.
    lesson: str = ""
