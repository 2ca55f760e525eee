"""The class report: how the class did, what to teach again, and who needs attention."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from helpers.assessment.comparison import Comparison
from helpers.checking.verdict import Status, Verdict
from helpers.classroom.deadlines.summary import (
    BEFORE_PENALTIES,
    NEAR_A_DOUBTFUL_DATE,
    DeadlineSummary,
)
from helpers.classroom.grading.pipeline import GradingOutcome
from helpers.classroom.grading.recorder import Receipt
from helpers.classroom.lms.class_list import ClassList
from helpers.classroom.lms.download import Notice
from helpers.classroom.reports.class_work import Work
from helpers.classroom.reports.links import Links
from helpers.classroom.reports.pages import render
from helpers.classroom.reports.results import MARKED, UNMARKED, Result, results
from helpers.classroom.reports.standings import Standings
from helpers.classroom.submissions.cells import Notes, notes_of

MOST_BARS = 21
MOST_MISTAKES = 10
NO_CAUSE = "no cause found"
LOW_PASS_RATE = 0.6


def _counters() -> dict[Any, Counter[str]]:
    return defaultdict(Counter)


@dataclass(frozen=True)
class Lead:
    """A sign that work may have been copied. It is shown as plain text, and changes no score."""

    kind: str
    students: tuple[str, ...]
    evidence: str


@dataclass(frozen=True)
class Subtotal:
    """A student's points on what has been marked so far, before any late penalty."""

    score: float
    points: float
    lost_on: list[str]

    @property
    def share(self) -> float:
        return self.score / self.points


@dataclass
class Report:
    """Tallies of a class's results. Of a notebook it keeps only the answers' text."""

    lesson: str
    automatic_scores: list[float] = field(default_factory=list)
    automatic_points: float = 0
    statuses: dict[str, Counter[str]] = field(default_factory=_counters)
    written: dict[str, list[Result]] = field(default_factory=lambda: defaultdict(list))
    causes: dict[str, Counter[str]] = field(default_factory=_counters)
    mistakes: dict[tuple[str, str], Counter[str]] = field(default_factory=_counters)
    repairs: dict[str, dict[str, list[str]]] = field(default_factory=lambda: defaultdict(dict))
    not_graded: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    changes: dict[str, str] = field(default_factory=dict)
    attention: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    subtotals: dict[str, Subtotal] = field(default_factory=dict)
    works: dict[str, Work] = field(default_factory=lambda: defaultdict(Work))
    class_list: ClassList = field(default_factory=ClassList)
    deadline: DeadlineSummary = field(default_factory=DeadlineSummary)
    # Every assignment that has begun, this one among them.
    lessons: list[Standings] = field(default_factory=list)
    links: Links = field(default_factory=lambda: Links({}, {}))
    leads: list[Lead] = field(default_factory=list)
    unchanged: int = 0
    # By edited item of the instructor's own, how many submissions were regraded.
    regraded_for: Counter[str] = field(default_factory=Counter)
    # Only for a test made from @before or @after.
    comparison: Comparison | None = None

    def add_outcome(self, outcome: GradingOutcome, receipt: Receipt) -> None:
        """Count a submission that has just been recorded."""
        student, row = outcome.student, receipt.row
        if receipt.changes:
            self.changes[student] = receipt.changes
        if outcome.cause or not row:
            reasons = self.not_graded[student] = (outcome.cause or "").splitlines()
            reasons += ["The earlier score stands."] if row else []
            reasons += ["Your marks are held for a regrade."] if receipt.marks_held else []
            return
        self.unchanged += not outcome.scores
        self.regraded_for.update(outcome.items_edited)
        parts = sorted(row.notebooks, key=lambda part: part.name)
        found = []
        for part in parts:
            found += (own := results(outcome.notebooks[part.name], part))
            self.works[student].add(outcome.notebooks[part.name], own)
        self.add(student, found, [*map(notes_of, outcome.notebooks.values())])
        points = {result.cell: result.points for result in found}
        for grade in (g for part in parts for g in part.grades if g.manual_score is not None):
            mark, cell = grade.manual_score, grade.name
            if mark > points.get(cell, mark):
                remark = f"Your mark of {mark:g} is above the {points[cell]:g} for {cell}."
                self.attention[student].append(remark)
            elif grade.needs_manual_grade:
                remark = f"{cell} may have changed since you marked it. Your mark stands until you mark it again."
                self.attention[student].append(remark)

    def add_notices(self, notices: list[Notice], students: list[str]) -> None:
        """List what was amiss in the download, under its student where there is one."""
        for notice in notices:
            if notice.student and notice.student in students:
                self.attention[notice.student].append(f"{notice.file}: {notice.cause}")
            else:
                self.not_graded[notice.file].append(notice.cause)

    def add_standings(self, own: Standings, lessons: list[Standings], names: dict[str, str]) -> None:
        """Add what the gradebook and the class list know. This comes last."""
        self.class_list, self.deadline, self.lessons = own.class_list, own.deadline, lessons
        for who, remarks in own.class_list.attention.items():
            self.attention[who] += remarks
        for who in own.deadline.doubtful:
            self.attention[who].append(NEAR_A_DOUBTFUL_DATE)
        for who in names.keys() & {*self.not_graded, *self.attention}:
            self.works[who].not_graded = self.not_graded.get(who, [])
            self.works[who].attention = self.attention.get(who, [])
        self.links = Links(names, {self.lesson: dict(self.works)})

    def add(self, student: str, results: list[Result], notes: list[Notes]) -> None:
        """Count one student's results, repairs and flags."""
        automatic = [result for result in results if result.is_automatic]
        self.automatic_scores.append(sum(result.score for result in automatic))
        self.automatic_points = sum(result.points for result in automatic)
        marked = [result for result in results if result.status != UNMARKED]
        if points := sum(result.points for result in marked):
            lost_on = [result.exercise for result in marked if result.score < result.points]
            score = sum(result.score for result in marked)
            self.subtotals[student] = Subtotal(score, points, lost_on)
        for result in results:
            if not result.is_automatic:
                self.written[result.exercise].append(result)
                continue
            self.statuses[result.exercise][result.status] += 1
            if result.verdict and result.status in (Status.WRONG, Status.CRASHED):
                self._count_cause(result.exercise, result.verdict)
        for note in notes:
            for kind, where in note.repairs:
                self.repairs[kind].setdefault(student, []).append(where)
            for remark in note.attention:
                self.attention[student].append(remark)

    def _count_cause(self, exercise: str, verdict: Verdict) -> None:
        # Verdicts stored by version 1.0 have no kind, and only a known mistake had a diagnosis.
        kind = verdict.cause_kind or ("known mistake" if verdict.diagnosis else NO_CAUSE)
        self.causes[kind][exercise] += 1
        if verdict.diagnosis:
            # Other diagnoses quote the student's own line, so they are counted together by kind.
            group = verdict.mistake or verdict.cause_kind or verdict.diagnosis
            self.mistakes[exercise, group][verdict.diagnosis] += 1

    @property
    def unmarked(self) -> int:
        return sum(result.awaits_mark for result in chain(*self.written.values()))

    def needs_attention(self) -> list[tuple[str, bool, list[str]]]:
        """Who, whether they are left without a score, and why. Those without one come first."""
        everyone = self.links.in_order({*self.not_graded, *self.attention})
        return [
            (who, who in self.not_graded, self.not_graded.get(who, []) + self.attention.get(who, []))
            for who in sorted(everyone, key=lambda who: who not in self.not_graded)
        ]

    def lowest(self) -> list[tuple[str, Subtotal]]:
        """Everyone under half, and those of the lowest tenth, or three, who are below median."""
        ranked = sorted(self.subtotals.items(), key=lambda item: (item[1].share, item[0]))
        shares = [subtotal.share for _, subtotal in ranked] or [0]
        edge = shares[: max(3, math.ceil(len(shares) / 10))][-1]
        median = statistics.median(shares)
        low = {share for share in shares if share < 0.5 or (share <= edge and share < median)}
        return [(who, subtotal) for who, subtotal in ranked if subtotal.share in low]

    def weak_exercises(self) -> list[tuple[float, str, str]]:
        """The rate, name and known facts of each weak exercise, the weakest first."""
        found = []
        for exercise, counts in self.statuses.items():
            named = sum(where[exercise] for kind, where in self.causes.items() if kind != NO_CAUSE)
            untried, passed = counts[Status.NOT_ATTEMPTED], counts[Status.RIGHT]
            kinds = {
                "failed with a cause below": named,
                "failed with no cause found": counts.total() - passed - untried - named,
                "did not attempt it": untried,
            }
            known = [f"{count} {kind}" for kind, count in kinds.items() if count]
            found.append((passed / counts.total(), exercise, ", ".join(known)))
        for question, answers in self.written.items():
            marked = [answer for answer in answers if answer.status == MARKED and answer.points]
            if marked:
                mean = statistics.fmean(answer.score / answer.points for answer in marked)
                found.append((mean, question, f"the mean mark of the {len(marked)} marked"))
        return sorted(each for each in found if each[0] < LOW_PASS_RATE)

    def as_html(self) -> str:
        scores = self.automatic_scores
        width = math.ceil((self.automatic_points + 1) / MOST_BARS)
        counts = Counter(int(min(score, self.automatic_points) // width) for score in scores)
        bars = range(int(self.automatic_points // width) + 1)
        causes = sorted(self.causes.items(), key=_commonest_first)
        return render(
            "report.html",
            f"{self.lesson}: class report",
            report=self,
            links=self.links,
            own=[each for each in self.lessons if each.name == self.lesson],
            BEFORE_PENALTIES=BEFORE_PENALTIES,
            graded=len(scores),
            median=statistics.median(scores or [0]),
            mean=statistics.fmean(scores or [0]),
            bars=[(bar * width, counts[bar]) for bar in bars],
            width=width,
            causes=sorted(causes, key=lambda item: item[0] == NO_CAUSE),
            mistakes=sorted(self.mistakes.items(), key=_commonest_first)[:MOST_MISTAKES],
            LOW_PASS_RATE=LOW_PASS_RATE,
            Status=Status,
        )


def _commonest_first(item: tuple[object, Counter[str]]) -> tuple[int, Any]:
    return -item[1].total(), item[0]
