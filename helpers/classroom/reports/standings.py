"""Where each student stands in one assignment, by the gradebook and the class list."""

import os

from helpers.classroom.deadlines.summary import summarise
from helpers.classroom.lms.class_list import class_list
from helpers.classroom.lms.scores import FLAGGED, HAS_UNMARKED, ClassResults
from helpers.classroom.reports.pages import as_points


class Standings:
    """One assignment's scores, deadlines and class list, in the words of the instructor's pages."""

    def __init__(self, results: ClassResults) -> None:
        self.results, self.name = results, results.lesson
        self.class_list = class_list(results)
        self.late = self.class_list.late
        self.deadline = summarise(results)

    def names(self) -> dict[str, str]:
        """Everyone's name, by their id, or by their row in the class list if they have none."""
        everyone = {*self.results.students, *self.class_list.missing, *self.class_list.exempt}
        everyone -= self.results.folders.excluded
        return {who: self.results.full_name(who) for who in everyone}

    def score(self, who: str) -> float:
        return self.results.totals[who].score if who in self.results.totals else 0

    def is_low(self, who: str) -> bool:
        is_final = who in self.results.totals and not self._awaits_marks(who)
        return is_final and self.score(who) < self.results.max_score / 2

    def cell(self, who: str) -> str:
        """The student's entry in the table of all students."""
        exemption = self.class_list.exempt.get(who)
        if who in self.results.totals:
            score = f"{as_points(self.score(who))}{'*' * self._awaits_marks(who)}"
            return f"{score} ({exemption})" if exemption else score
        return exemption or ("not graded" if who in self.results.handed_in else "–")

    def outcome(self, who: str) -> str:
        """The student's result in a few words."""
        if not (total := self.results.totals.get(who)):
            return self.cell(who).replace("–", "handed in nothing")
        words = f"{as_points(total.score)} of {as_points(self.results.max_score)} points"
        words += " so far" * self._awaits_marks(who)
        penalty = f", after a late penalty of {as_points(total.penalty)}"
        return words + penalty * bool(total.penalty)

    def submitted(self, who: str) -> str:
        folders = self.results.folders
        return os.path.join(os.path.relpath(folders.submitted(who), folders.coursedir.root), "")

    def feedback(self, who: str) -> str:
        folders = self.results.folders
        return os.path.join(os.path.relpath(folders.feedback(who), folders.coursedir.root), "")

    def _awaits_marks(self, who: str) -> bool:
        return who in self.results.remarks[HAS_UNMARKED] | self.results.remarks[FLAGGED]
