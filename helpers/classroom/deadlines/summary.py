"""An assignment's deadlines in words, for the commands and the class report."""

from dataclasses import dataclass, field
from datetime import timedelta

from helpers.classroom.deadlines.times import WIDEST_OFFSET
from helpers.classroom.lms.scores import ClassResults

NO_DUE_DATE = "No due date is set."
SET_ELSEWHERE = (
    "It was not set with `scaling-course due`. Check it: nbgrader's `--duedate` takes an offset "
    "such as -0800 for seconds, and PST for UTC."
)
NEAR_A_DOUBTFUL_DATE = (
    "Has a late penalty, by a due date that may be hours off. Set it with `scaling-course due`."
)
BEFORE_PENALTIES = (
    "Formgrader lists scores before the late penalty. The feedback and `export` take it off."
)


@dataclass
class DeadlineSummary:
    """`extensions` and `penalties` are by student, and `doubtful` names whose penalty to check."""

    due: str = ""
    remarks: list[str] = field(default_factory=list)
    extensions: dict[str, str] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)

    @property
    def headline(self) -> str:
        return f"Due {self.due}." if self.due else NO_DUE_DATE


def summarise(results: ClassResults) -> DeadlineSummary:
    deadlines, due = results.late_policy.deadlines, results.entry.duedate
    found = DeadlineSummary()
    found.penalties = {who: total.penalty for who, total in results.totals.items() if total.penalty}
    for row in results.entry.submissions if due else ():
        if row.extension:
            found.extensions[row.student_id] = str(deadlines.as_moment(due + row.extension))
    for extension in deadlines.extensions:
        is_idle = not due or extension.until.utc <= due
        idle = ", which changes nothing unless the due date is before it" if is_idle else ""
        found.extensions[extension.student or extension.typed] = f"{extension.until}{idle}"
    if not due:
        return found

    found.due = str(deadlines.as_moment(due))
    if not deadlines.due or deadlines.due.utc != due:
        found.remarks.append(SET_ELSEWHERE)
        for row in (row for row in results.entry.submissions if row.student_id in found.penalties):
            if timedelta(seconds=deadlines.seconds_late(row)) <= WIDEST_OFFSET:
                found.doubtful.append(row.student_id)
    found.remarks.append(results.late_policy.description)
    if timeless := sum(not total.timestamp for total in results.totals.values()):
        count = f"{timeless} of the {len(results.totals)} graded"
        found.remarks.append(f"No time of handing in is known for {count}, so they lose nothing.")
    return found
