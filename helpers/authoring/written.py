"""A question that is answered in words and marked by a person."""

from collections.abc import Sequence
from dataclasses import dataclass

from helpers.checking.item import Item


@dataclass(eq=False, kw_only=True)
class Written(Item):
    """A written question. Each entry of `mark_scheme` is worth one point.

    A lesson's question gives only its hints here, since its text stands in its notebook.
    """

    kind = "written"

    hints: Sequence[str] = ()
    statement: str = ""
    mark_scheme: Sequence[str] = ()
    model_answer: str = ""
