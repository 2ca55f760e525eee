"""The course's late policy, as nbgrader's plugin gives it."""

from collections.abc import Callable

from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Config


def late_policy(config: Config) -> Callable[[str, float, float], float | None]:
    """From a student, their score and the seconds late, a penalty that is never more than that score."""
    step = AssignLatePenalties(config=config)
    step.init_plugin()

    def penalty(student: str, score: float, seconds: float) -> float | None:
        asked = step.plugin_inst.late_submission_penalty(student, score, seconds)
        return None if asked is None else min(max(asked, 0), score)

    return penalty
