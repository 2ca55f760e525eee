"""Where in the lessons a misconception is refuted."""

from dataclasses import dataclass

from helpers import catalogue
from helpers.authoring import Lab, Misconception


@dataclass(frozen=True)
class Refutation:
    """A lab or a demonstration. An instructor's own lab has no lesson."""

    lesson: str
    cell: str
    is_lab: bool

    @property
    def label(self) -> str:
        """Its name in a sentence, for a page that cannot link to it."""
        what = f"the lab `{self.cell}`" if self.is_lab else "a demonstration"
        return f"{what} in lesson {self.lesson}" if self.lesson else what


def refutation(misconception: Misconception) -> Refutation | None:
    if misconception.demonstration:
        lesson, _, cell = misconception.demonstration.partition("/")
        return Refutation(lesson, cell, is_lab=False)
    if misconception.lab:
        return Refutation(catalogue.find(misconception.lab, Lab).lesson, misconception.lab, is_lab=True)
    return None
