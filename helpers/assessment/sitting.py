"""One class's answers to one test."""

from collections import Counter
from dataclasses import dataclass, field

from helpers.authoring import Draw, Misconception


@dataclass(frozen=True)
class Response:
    """How one student answered their draw of one question."""

    is_answered: bool
    is_right: bool
    # The belief behind the answer, if it is a known wrong one.
    belief: str | None
    # Each misconception that the draw offered, with the chance that a guess lands on it.
    offered: dict[Misconception, float]


def offered_by(draw: Draw) -> dict[Misconception, float]:
    """The chance of guessing each misconception's answer. Nobody guesses a number."""
    counts = Counter(tempting.misconception for tempting in draw.wrong)
    return {
        misconception: count / len(draw.choices) if draw.choices else 0
        for misconception, count in counts.items()
    }


@dataclass
class Sitting:
    """The responses to an assignment, by student and then by question."""

    name: str
    questions: list[str]
    responses: dict[str, dict[str, Response]] = field(default_factory=dict)
    # By reason, the students who handed something in and do not count.
    left_out: dict[str, list[str]] = field(default_factory=dict)

    def add(self, student: str, responses: dict[str, Response]) -> None:
        """Count a student. One who answered nothing did not sit the test."""
        if any(response.is_answered for response in responses.values()):
            self.responses[student] = responses
        else:
            self.leave_out(student, "answered nothing")

    def leave_out(self, student: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(student)

    def score(self, student: str, questions: list[str]) -> float:
        """The share of these questions that the student got right. A blank is not right."""
        responses = self.responses[student]
        return sum(responses[question].is_right for question in questions) / len(questions)
