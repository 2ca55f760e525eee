"""Tie each verdict to the code that earned it, and keep it in the check's output, the record and the kernel."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.checking import Status, Verdict
from helpers.checking.verdict import verdicts_in
from helpers.course import CHECK_SUFFIX, Cell, CourseError, read_cells
from helpers.learner.answer_code import code_digest, is_written, running_code, saved_code
from helpers.learner.record import Record, add_to_record, read_record

# In the metadata of a check's output: the digest of the answer's code.
ANSWER_KEY = "scaling_course_answer"
# In place of a digest, where the check was given something other than the answer.
NOT_THE_ANSWER = "other"


@dataclass(frozen=True)
class KernelCheck:
    """An exercise's last check in this kernel."""

    name: str
    status: Status
    answer: Any
    digest: str | None
    first_checked_at: float

    def is_outdated(self) -> bool:
        """Whether another answer has been run since. Running the same cell again changes nothing."""
        current = kernel().user_ns.get(self.name)
        if current is self.answer:
            return False
        return current is None or self.digest is None or _running_digest(self.name) != self.digest


def kernel() -> Any:
    """The IPython shell that this runs in, or None."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def checked_in_kernel() -> dict[str, KernelCheck]:
    return kernel().meta.setdefault(ANSWER_KEY, {}) if kernel() else {}


def remember(verdict: Verdict, answer: Any) -> dict[str, str]:
    """Keep a verdict for `progress`. Returns the metadata that ties the check's output to the answer."""
    name, status = verdict.exercise, verdict.status
    if verdict.fresh or not kernel():
        return {}
    if kernel().user_ns.get(name) is not answer:
        return {ANSWER_KEY: NOT_THE_ANSWER}
    key, earlier = _running_digest(name), checked_in_kernel().get(name)
    if key and status is not Status.NOT_ATTEMPTED:
        if _lacks_a_name(verdict) and read_record(Path.cwd()).get(name, {}).get(key) == Status.RIGHT:
            status = Status.RIGHT
        add_to_record(Path.cwd(), name, key, status)
    since = earlier.first_checked_at if earlier and earlier.answer is answer else time.time()
    checked_in_kernel()[name] = KernelCheck(name, status, answer, key, since)
    return {ANSWER_KEY: key} if key else {}


def _running_digest(name: str) -> str | None:
    code = running_code(kernel(), name)
    return code_digest(code) if code else None


def _lacks_a_name(verdict: Verdict) -> bool:
    """Code that has passed does so only because another cell has not been run yet, so its pass stays."""
    return verdict.status is Status.CRASHED and verdict.summary.startswith("NameError")


def known_statuses(cells: list[Cell], record: Record) -> Record:
    """The record, with the verdicts that only the notebook holds. A failure in the lesson's own check cell wins."""
    known = {name: dict(statuses) for name, statuses in record.items()}
    # The lesson's own check cells come first, so they overrule a copy that the learner once ran elsewhere.
    for cell in sorted(reversed(cells), key=lambda cell: not _is_check_cell(cell)):
        for verdict, key in _shown_verdicts(cell):
            name, has_failed = verdict.exercise, verdict.status in (Status.WRONG, Status.CRASHED)
            overrules = has_failed and _is_check_cell(cell) and not _lacks_a_name(verdict)
            if key is None and (overrules or name not in record):
                # An earlier release's output names no code. It stands for the answer beside it until that is recorded.
                key = code_digest(saved_code(cells, name))
            if key not in (None, NOT_THE_ANSWER) and (overrules or key not in known.get(name, {})):
                known.setdefault(name, {})[str(key)] = verdict.status
    return known


def _is_check_cell(cell: Cell) -> bool:
    return str(cell.get("id")).endswith(CHECK_SUFFIX)


def _shown_verdicts(cell: Cell) -> Iterator[tuple[Verdict, str | None]]:
    """Each verdict in a cell's outputs, the last first, with the digest of the code that got it."""
    for output in reversed(cell["outputs"]):
        for verdict in verdicts_in([output]):
            key = output["metadata"].get(ANSWER_KEY)
            yield verdict, key if isinstance(key, str) else None


def record_saved_verdicts(path: Path) -> None:
    """Copy to the record the verdicts that a notebook brings from another folder or an earlier release."""
    try:
        cells = read_cells(path)
    except CourseError:
        return
    record = read_record(path.parent)
    for name, statuses in known_statuses(cells, record).items():
        answer = saved_code(cells, name)
        # A pass that was recorded for a blank would count for every fresh copy of the lesson.
        blank = None if is_written(answer) else code_digest(answer)
        for key in statuses.keys() - record.get(name, {}).keys() - {blank}:
            if statuses[key] != Status.NOT_ATTEMPTED:
                add_to_record(path.parent, name, key, statuses[key])
