"""Who handed the work in, by Gradescope's metadata, and whether the typed id is theirs."""

import json
from dataclasses import dataclass
from pathlib import Path

from helpers.classroom.lms.identities import spellings

METADATA = "submission_metadata.json"


@dataclass(frozen=True)
class Submitter:
    """A student, or a group. `ids` are all that they might type as their student id."""

    ids: list[str]
    label: str
    has_student_number: bool

    @classmethod
    def read(cls, root: Path) -> "Submitter":
        """Nobody, if the metadata names no one, as when an instructor tries the autograder."""
        try:
            users = json.loads((root / METADATA).read_bytes())["users"]
            known = [[user.get(key) for key in ("name", "email", "sid")] for user in users]
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            known = []
        ids = spellings([str(value) for _, *values in known for value in values if value])
        label = "; ".join(", ".join(str(value) for value in user if value) for user in known)
        return cls(sorted({*ids}), label, any(sid for _, _, sid in known))

    def remarks(self, student_id: str) -> tuple[list[str], list[str]]:
        """What to tell the student, and the instructor, about the id that was typed."""
        if not self.ids:
            return [], [f"The metadata names no submitter, so the id {student_id} was not checked."]
        if student_id in self.ids:
            return [], []
        for_student = (
            f"The id in your notebook, {student_id}, is not one that Gradescope has for you, and "
            "your instructor is told so. Your work was graded by that id. If it is a slip, correct "
            "it, solve the problems that you then get, and submit again."
        )
        for_instructor = (
            f"The typed id {student_id} does not fit the submitter ({self.label}). "
            "The work was graded by the typed id."
        )
        if not self.has_student_number:
            for_instructor += " Gradescope gave no student number to compare it with."
        return [for_student], [for_instructor]
