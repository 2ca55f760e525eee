"""The course's late policy, as nbgrader's plugin gives it."""

from nbgrader.api import SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import inspect
from traitlets.config import Config


class LatePolicy:
    def __init__(self, config: Config) -> None:
        preprocessor = AssignLatePenalties(config=config)
        preprocessor.init_plugin()
        self._plugin = preprocessor.plugin_inst

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        """The plugin's penalty, but never more than the score."""
        asked = self._plugin.late_submission_penalty(student, score, seconds_late)
        return None if asked is None else min(max(asked, 0), score)

    def apply(self, row: SubmittedAssignment) -> None:
        """Set a submission's penalties anew: marks, the due date or an extension may differ."""
        late = row.total_seconds_late if row.assignment.duedate else 0
        for part in row.notebooks:
            penalty = None
            if late > 0:
                db = inspect(row).session
                db.flush()
                db.expire(part, ["score"])
                penalty = self.penalty(row.student_id, part.score, late)
            part.late_submission_penalty = penalty
