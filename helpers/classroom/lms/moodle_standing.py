"""Say what a Moodle worksheet's statuses mean for each student: lateness, drafts and doubts."""

from pathlib import Path

from helpers.classroom.lms.filling import StudentRow
from helpers.classroom.lms.moodle_status import (
    DRAFT,
    NOTHING,
    REOPENED,
    SUBMITTED,
    read_clock,
    read_status,
    submission_time,
)
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.submissions.files import TIMESTAMP

IN_ENGLISH = "Switch Moodle to English, and download the worksheet again."
_BOTH_AGAIN = "Download both again."
_BY_STATE = {
    DRAFT: "Moodle has this work as a draft that was never submitted. It is graded all the same.",
    REOPENED: "Moodle has reopened this work, so a new attempt may come.",
}
_NOT_IN_DOWNLOAD = f"The worksheet has work that the download lacks. {_BOTH_AGAIN}"
_NOT_IN_WORKSHEET = f"The worksheet lacks this work, which may be late. {_BOTH_AGAIN}"
_WORKSHEET_IS_OLDER = "This work changed after the worksheet was given. Give --roster a fresh one."


def add_if_outdated(line: StudentRow, worksheet: Path, results: ClassResults) -> None:
    """Add a remark if the student has handed in again since the worksheet was given."""
    if line.student and line.student in results.handed_in:
        folder = results.folders.submitted(line.student)
        has_several = len([*folder.glob("*.ipynb")]) > 1
        if has_several and folder.stat().st_mtime_ns > worksheet.stat().st_mtime_ns:
            line.remarks.append(_WORKSHEET_IS_OLDER)


def add_standing(
    line: StudentRow, text: str, modified: str, results: ClassResults, senders: set[str]
) -> None:
    """Add to a row what its status `text` and its time say. `senders` handed in on Moodle."""
    status = read_status(text)
    if line.student is None or line.student not in results.handed_in:
        if status.state == SUBMITTED and senders:
            line.remarks.append(_NOT_IN_DOWNLOAD)
        return
    if status.state == NOTHING:
        line.remarks += [_NOT_IN_WORKSHEET] if line.student in senders else []
        return
    if status.lateness:
        amount = status.lateness.removesuffix(" late")
        is_english = amount != status.lateness
        line.late = f"late by {amount}, says Moodle" if is_english else f'Moodle says "{amount}"'
    if status.state in _BY_STATE:
        line.remarks.append(_BY_STATE[status.state])
    if not status.state or status.late_by is None:
        doubt = "so check whether the work is late or a draft"
        line.remarks.append(f'Moodle\'s status "{text}" cannot be read, {doubt}. {IN_ENGLISH}')

    due, deadlines = results.entry.duedate, results.late_policy.deadlines
    if not due or (results.folders.submitted(line.student) / TIMESTAMP).exists():
        return
    own, clock = deadlines.until(line.student), read_clock(modified)
    dates = [due, own.utc] if own else [due]
    line.submitted, agrees = submission_time(status, clock, dates, deadlines.zone)
    if line.submitted and not agrees:
        taken = deadlines.as_moment(line.submitted)
        line.remarks.append(
            f'Moodle says "{text}" and "{modified}", which does not fit the due date here. '
            f"The work counts as handed in on {taken}. Check both dates and their zones."
        )
    elif status.late_by and not clock:
        line.remarks.append("Its time cannot be read, so Moodle's due date is taken for yours.")
