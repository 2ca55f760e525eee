"""Generated students with planted misconceptions, to rehearse the report and to test it.

What a student believes and knows follows from their id alone, so it is the same in both sittings,
apart from what the teaching changes.
"""

import random
from dataclasses import dataclass

from helpers.authoring import Draw, Misconception
from helpers.questions import misconceptions

# The share of students who hold a misconception, before and after the teaching.
PLANTED = {
    misconceptions.MAKES_NORMAL: (0.7, 0.1),
    misconceptions.TREES_NEED_IT: (0.6, 0.55),
    misconceptions.REMOVES_OUTLIERS: (0.55, 0.4),
    misconceptions.PENALTY_IGNORES_UNITS: (0.5, 0.05),
    misconceptions.ALWAYS_HELPS: (0.45, 0.15),
}
ANY_OTHER = (0.04, 0.02)
# Each student knows a share of the questions from this range, and guesses at the rest.
SKILL = (0.2, 1.0)
# The share of those guesses that the teaching turns into knowledge.
LEARNED = 0.5
BLANK = 0.03


def describe_planted() -> str:
    """The planted shares, to hold against a report."""
    lines = ["Planted, before and after the teaching. Guesses add to these in the report."]
    named = {misconception.belief: shares for misconception, shares in PLANTED.items()}
    for belief, (before, after) in {**named, "Each other misconception.": ANY_OTHER}.items():
        lines.append(f"  {before:4.0%} {after:4.0%}  {belief}")
    return "\n".join(lines)


@dataclass(frozen=True)
class GeneratedStudent:
    """A student before the teaching, or after it."""

    id: str
    is_taught: bool

    def holds(self, misconception: Misconception) -> bool:
        before, after = PLANTED.get(misconception, ANY_OTHER)
        return self._trait(misconception.belief) < (after if self.is_taught else before)

    def knows(self, question_id: str) -> bool:
        least, most = SKILL
        skill = least + (most - least) * self._trait("skill")
        if self.is_taught:
            skill += LEARNED * (1 - skill)
        return self._trait(question_id) < skill

    def answer(self, question_id: str, draw: Draw, rng: random.Random) -> str:
        """What they type: a held misconception's answer, else the key if known, else a guess."""
        if rng.random() < BLANK:
            return ""
        held = [each.answer for each in draw.wrong if self.holds(each.misconception)]
        answer = rng.choice(held or ([draw.right] if self.knows(question_id) else draw.answers))
        letters = {text: letter for letter, text in draw.choices.items()}
        return letters[str(answer)] if letters else f"{answer:.10g}"

    def _trait(self, name: str) -> float:
        """A number from 0 to 1 that stays with this student."""
        return random.Random(f"{self.id}/{name}").random()
