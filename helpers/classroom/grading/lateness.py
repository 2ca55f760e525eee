"""The course's late policy, as nbgrader's plugin gives it."""

import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader.api import SubmittedAssignment
from nbgrader.plugins import BasePlugin, LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import inspect
from traitlets import TraitError
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from helpers.classroom.deadlines.schedule import Deadlines
from helpers.classroom.folder import AssignmentFolders, allow_imports_from
from helpers.course import CONFIG_FILE, CourseError


class LatePolicy:
    """One assignment's deadlines, and what missing them costs."""

    def __init__(self, folders: AssignmentFolders, config: Config | None = None) -> None:
        self.deadlines = Deadlines.read(folders)
        self._root, config = Path(folders.coursedir.root), config or folders.coursedir.config
        allow_imports_from(self._root)
        named = config.AssignLatePenalties.get("plugin_class", LateSubmissionPlugin)
        self._name = getattr(named, "__name__", str(named))
        with self._explaining("cannot be loaded"):
            # nbgrader's own import would not say why it failed.
            plugin = import_item(named) if isinstance(named, str) else named
            if not (isinstance(plugin, type) and issubclass(plugin, BasePlugin)):
                raise TypeError("it is no subclass of nbgrader.plugins.BasePlugin")
            self._plugin = plugin(parent=AssignLatePenalties(config=config))
            self._ask = self._plugin.late_submission_penalty

    @property
    def description(self) -> str:
        """What late work loses, in a sentence."""
        if type(self._plugin) is not LateSubmissionPlugin:
            return f"The plugin {self._name} decides what late work loses."
        if self._plugin.penalty_method == "zero":
            return "Late work scores 0."
        return f"Late work loses nothing, as {CONFIG_FILE} sets no penalty."

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        """The plugin's penalty, but never more than the score."""
        with self._explaining(f"failed for {student}"):
            if (asked := self._ask(student, score, seconds_late)) is None:
                return None
            if not hasattr(asked, "__float__") or math.isnan(asked):
                raise ValueError(f"it returned {asked!r}, not the points to take off")
        return min(max(float(asked), 0), score)

    def apply(self, row: SubmittedAssignment) -> None:
        """Set a submission's penalties anew: marks, the due date or an extension may differ."""
        _set(row, "extension", self.deadlines.extension(row))
        late = self.deadlines.seconds_late(row)
        for part in row.notebooks:
            penalty = None
            if late > 0:
                db = inspect(row).session
                db.flush()
                db.expire(part, ["score"])
                penalty = self.penalty(row.student_id, part.score, late)
            _set(part, "late_submission_penalty", penalty)

    @contextmanager
    def _explaining(self, what: str) -> Iterator[None]:
        """Turn an error of the instructor's plugin into a message that names its line."""
        try:
            yield
        except TraitError as error:
            raise CourseError(f"A setting in {CONFIG_FILE} does not fit. {error}") from error
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if Path(frame.filename).parent == self._root]
            where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
            cause = f"{type(error).__name__}: {error}{where}"
            advice = f"Mend it, or change c.AssignLatePenalties.plugin_class in {CONFIG_FILE}."
            raise CourseError(f"The late plugin {self._name} {what}. {cause}. {advice}") from error


def _set(row: object, column: str, value: object) -> None:
    """Set a column if it differs. Even an equal value would cost another pass through the session."""
    if getattr(row, column) != value:
        setattr(row, column, value)
