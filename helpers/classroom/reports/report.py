"""The class report: how the class did, what to teach again, and who needs attention or help."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from helpers.checking.verdict import Status, Verdict
from helpers.classroom.reports.pages import templates
from helpers.classroom.reports.results import MARKED, UNMARKED, Result
from helpers.classroom.submissions.cells import Notes

MOST_BARS = 21
MOST_MISTAKES = 10
NO_CAUSE = "no cause found"
LOW_PASS_RATE = 0.6


@dataclass(frozen=True)
class Lead:
    """A sign that work may have been copied. It is shown as plain text, and changes no score."""

    kind: str
    students: tuple[str, ...]
    evidence: str


@dataclass(frozen=True)
class Standing:
    """A student's points on what has been marked so far, before any late penalty."""

    score: float
    points: float
    lost_on: list[str]

    @property
    def share(self) -> float:
        return self.score / self.points


@dataclass
class Report:
    """Tallies only, so that its size does not follow the size of the notebooks."""

    lesson: str
    automatic_scores: list[float] = field(default_factory=list)
    automatic_points: float = 0
    statuses: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    written: dict[str, list[Result]] = field(default_factory=lambda: defaultdict(list))
    causes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    repairs: dict[str, dict[str, list[str]]] = field(default_factory=lambda: defaultdict(dict))
    not_graded: dict[str, str] = field(default_factory=dict)
    changes: dict[str, str] = field(default_factory=dict)
    attention: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    standings: dict[str, Standing] = field(default_factory=dict)
    late: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    class_list: str = ""  # The LMS whose sheet says who is enrolled, if any.
    leads: list[Lead] = field(default_factory=list)

    def add(self, student: str, results: list[Result], notes: list[Notes]) -> None:
        automatic = [result for result in results if result.is_automatic]
        self.automatic_scores.append(sum(result.score for result in automatic))
        self.automatic_points = sum(result.points for result in automatic)
        marked = [result for result in results if result.status != UNMARKED]
        if points := sum(result.points for result in marked):
            lost_on = [result.exercise for result in marked if result.score < result.points]
            self.standings[student] = Standing(sum(result.score for result in marked), points, lost_on)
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
        # Verdicts stored by version 1.0 have no kind, and only a known mistake gave them a diagnosis.
        kind = verdict.cause_kind or ("known mistake" if verdict.diagnosis else NO_CAUSE)
        self.causes[kind][exercise] += 1
        if verdict.diagnosis:
            # Other diagnoses quote the student's own line, so they are counted together by kind.
            self.mistakes[exercise, verdict.mistake or verdict.cause_kind or verdict.diagnosis][verdict.diagnosis] += 1

    @property
    def unmarked(self) -> int:
        return sum(result.status == UNMARKED for answers in self.written.values() for result in answers)

    def needs_attention(self) -> list[tuple[str, bool, str]]:
        """Who, whether they are left without a score, and why. Those without a score come first."""
        return [
            *((who, True, cause) for who, cause in sorted(self.not_graded.items())),
            *((who, False, remark) for who in sorted(self.attention) for remark in self.attention[who]),
        ]

    def lowest(self) -> list[tuple[str, Standing]]:
        """Everyone under half, and those of the lowest tenth, or lowest three, who are below the median."""
        ranked = sorted(self.standings.items(), key=lambda item: (item[1].share, item[0]))
        shares = [standing.share for _, standing in ranked] or [0]
        edge, median = shares[: max(3, math.ceil(len(shares) / 10))][-1], statistics.median(shares)
        return [(who, own) for who, own in ranked if own.share < 0.5 or (own.share <= edge and own.share < median)]

    def weak_exercises(self) -> list[tuple[float, str, str]]:
        """Those with a low pass rate or mean mark, the weakest first: that rate, the exercise, and what is known."""
        found = []
        for exercise, counts in self.statuses.items():
            named = sum(where[exercise] for kind, where in self.causes.items() if kind != NO_CAUSE)
            untried, passed = counts[Status.NOT_ATTEMPTED], counts[Status.RIGHT]
            kinds = {"with a cause below": named, "with no cause found": counts.total() - passed - untried - named}
            known = [f"{count} failed {kind}" for kind, count in kinds.items() if count]
            known += [f"{untried} did not attempt it"] * bool(untried)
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
        return templates.get_template("report.html").render(
            report=self,
            title=f"{self.lesson}: class report",
            graded=len(scores),
            median=statistics.median(scores or [0]),
            mean=statistics.fmean(scores or [0]),
            bars=[(bar * width, counts[bar]) for bar in range(int(self.automatic_points // width) + 1)],
            width=width,
            causes=sorted(self.causes.items(), key=lambda item: (item[0] == NO_CAUSE, -item[1].total(), item[0])),
            mistakes=sorted(self.mistakes.items(), key=lambda item: (-item[1].total(), item[0]))[:MOST_MISTAKES],
            LOW_PASS_RATE=LOW_PASS_RATE,
            Status=Status,
            UNMARKED=UNMARKED,
        )
