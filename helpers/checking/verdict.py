"""The outcome of a check, and how it is kept in a saved notebook."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

METADATA_KEY = "scaling_course_verdict"


class Status(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    CRASHED = "crashed"
    WRONG = "wrong"
    RIGHT = "right"


@dataclass(frozen=True)
class Verdict:
    """The outcome of one check. `diagnosis` is the cause, and `mistake` names a known one."""

    exercise: str
    status: Status
    summary: str
    details: dict[str, str] = field(default_factory=dict)
    mistake: str | None = None
    diagnosis: str | None = None
    fresh: bool = False
    # A value of `diagnosis.Kind`, by which a report counts causes.
    cause_kind: str | None = None
    # Advice that costs no points.
    remark: str | None = None
    # For a failure on hidden cases: the details of a failure on a public draw.
    other_draw: dict[str, str] = field(default_factory=dict)

    @property
    def shown_details(self) -> dict[str, str]:
        """The input, results and prints that a student may see."""
        return self.other_draw if self.fresh else self.details

    def as_metadata(self) -> dict[str, Any]:
        return {METADATA_KEY: {**asdict(self), "status": self.status.value}}


def verdicts_in(outputs: Iterable[Mapping[str, Any]]) -> Iterator[Verdict]:
    """The verdicts that checks left in a cell's outputs, in order."""
    for output in outputs:
        try:
            stored = output["metadata"][METADATA_KEY]
            verdict = Verdict(**{**stored, "status": Status(stored["status"])})
        except (KeyError, TypeError, ValueError):
            continue
        yield verdict


class CheckFailed(AssertionError):
    """A real error for nbgrader, which IPython shows as one line in place of a traceback."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(
            f"{verdict.exercise}: {verdict.status}. {verdict.diagnosis or verdict.summary}"
        )
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        return [f"{self.verdict.exercise} does not pass yet."]
