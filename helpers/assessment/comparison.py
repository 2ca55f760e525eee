"""All that the class report says about the test before the teaching and the one after it."""

from dataclasses import dataclass
from typing import ClassVar

from helpers.assessment.gain import CONFIDENCE, Gain, class_gain, in_both
from helpers.assessment.items import ENOUGH_STUDENTS, ItemStatistics, item_statistics
from helpers.assessment.reteaching import where_to_teach
from helpers.assessment.shares import Trend, trends
from helpers.assessment.sitting import Sitting
from helpers.authoring import Misconception

BEFORE, AFTER = "before", "after"


@dataclass(frozen=True)
class Comparison:
    """`sittings` has `BEFORE` and then `AFTER`, or just the one that has been graded."""

    sittings: dict[str, Sitting]
    gain: Gain | None
    questions_in_both: list[str]
    trends: list[Trend]
    # Where to teach each misconception again. Empty for one that names no lab.
    places: dict[Misconception, str]
    # By question, its statistics in each sitting that asked it.
    items: dict[str, list[ItemStatistics | None]]
    # The sittings with too few students to judge a question by.
    too_small: list[Sitting]
    # Why the other test is missing here, although it is graded.
    obstacle: str = ""
    enough_students: ClassVar[int] = ENOUGH_STUDENTS

    @classmethod
    def of(cls, given: dict[str, Sitting], obstacle: str = "") -> "Comparison":
        by_stage = {stage: given[stage] for stage in (BEFORE, AFTER) if stage in given}
        sittings, is_paired = [*by_stage.values()], len(by_stage) == 2
        rows = trends(sittings)
        items = [item_statistics(sitting) for sitting in sittings]
        return cls(
            sittings=by_stage,
            gain=class_gain(*sittings) if is_paired else None,
            questions_in_both=in_both(*sittings)[1] if is_paired else [],
            trends=rows,
            places={row.misconception: where_to_teach(row.misconception) for row in rows},
            items={key: [each.get(key) for each in items] for found in items for key in found},
            too_small=[each for each in sittings if 0 < len(each.responses) < ENOUGH_STUDENTS],
            obstacle=obstacle,
        )

    @property
    def is_paired(self) -> bool:
        return len(self.sittings) == 2

    @property
    def has_other_students(self) -> bool:
        """Whether somebody sat one test and not the other."""
        return len({frozenset(sitting.responses) for sitting in self.sittings.values()}) > 1

    @property
    def beyond_guessing(self) -> list[Trend]:
        """The misconceptions that were clearly held in the latest sitting."""
        return [row for row in self.trends if row.latest and row.latest.exceeds_guessing]

    @property
    def summary(self) -> str:
        """What the gain rests on, or why there is none."""
        if self.gain:
            return _describe(self.gain)
        if self.obstacle:
            return f"There is no comparison, since {self.obstacle}"
        if not self.is_paired:
            other = AFTER if BEFORE in self.sittings else BEFORE
            return f"Grade an assignment made from @{other}, and its report will compare the two."
        if not self.questions_in_both:
            return "The two tests have no question in common, so there is no gain."
        return "Nobody sat both tests, so there is no gain. Students are matched by gradebook name."

    @property
    def announcement(self) -> str:
        """What `grade` prints."""
        if not self.is_paired:
            return f"The class report shows who holds which misconception. {self.summary}"
        names = " with ".join(sitting.name for sitting in self.sittings.values())
        value = self.gain.value if self.gain else None
        figure = "" if value is None else f"Normalized gain {value:z.2f}. "
        return f"The class report compares {names}.\n{figure}{self.summary}"


def _describe(gain: Gain) -> str:
    who = f"{gain.students} student{'s' * (gain.students > 1)} who sat both"
    scores = f"The {who} scored {gain.before:.0%} before and {gain.after:.0%} after."
    if gain.value is None:
        return f"{scores} A perfect score leaves nothing to gain, so there is no normalized gain."
    loss = " That is a loss, so the gain is negative." if round(gain.value, 2) < 0 else ""
    if not gain.interval:
        return f"{scores}{loss} An interval needs at least two students whose gains differ."
    low, high = gain.interval
    doubt = " It includes 0, so the change may be chance." if low <= 0 <= high else ""
    return f"{CONFIDENCE:.0%} interval: {low:z.2f} to {high:z.2f}.{doubt} {scores}{loss}"
