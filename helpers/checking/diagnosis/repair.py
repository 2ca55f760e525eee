"""Search for a small edit of the learner's own code that makes it pass every case."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile, tee

from helpers.checking.compare import alike
from helpers.checking.diagnosis.cause import Cause
from helpers.checking.diagnosis.edits import Edit, Rank, Slip, small_edits
from helpers.checking.diagnosis.edits.stale import LEFT_OVER
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.known import parts
from helpers.checking.diagnosis.program import Source, read
from helpers.checking.protocol import Attempt

# A case, and a position in its result.
Place = tuple[int, int]
MOST_PARTIAL_REPAIRS = 3
HURRY = 0.8


def in_words(edit: Edit) -> str:
    return edit.source.say(edit.line, edit.slip.words)


class Search:
    """Tries edits on a failed answer. No edit is tried twice, however often the search goes on."""

    def __init__(self, failed: FailedAnswer) -> None:
        self._failed, self._tried = failed, set[str]()
        # Edits that mend some of what is wrong and spoil nothing, each with what it leaves wrong.
        self._partial: list[tuple[Edit, set[Place]]] = []

    @cached_property
    def _edits(self) -> Iterator[Edit]:
        return small_edits(self._open_to_edits(self._failed.sources))

    def _open_to_edits(self, sources: list[Source]) -> list[Source]:
        """The sources without other exercises' answers, whose own checks an edit could break."""
        return sources[:1] + [
            source for source in sources[1:] if source.name not in self._failed.exercise.neighbours
        ]

    @cached_property
    def _wrong(self) -> set[Place]:
        return {
            place
            for index in self._failed.failing
            for place in self._wrong_in(index, self._failed.attempts[index])
        }

    def _wrong_in(self, index: int, tried: Attempt) -> set[Place]:
        expected = self._failed.tests.expected[index]
        if not self._failed.tests.fault(index, tried):
            return set()
        pairs = enumerate(
            zip(parts(tried.result, expected), parts(expected, expected), strict=True)
        )
        return {(index, position) for position, pair in pairs if not alike(*pair)} or {(index, 0)}

    def _left_wrong(self, edits: dict[str, str], wrong: set[Place]) -> set[Place] | None:
        """What stays wrong after these edits. None if they mend nothing, or spoil something."""
        failed, failing = self._failed, sorted({index for index, _ in wrong})
        # The worked example comes first, and its round numbers agree with many a wrong formula.
        probe = failing[1] if failing[0] == 0 and len(failing) > 1 else failing[0]
        left = self._wrong_in(probe, failed.run([probe], edits)[0])
        if not left < {place for place in wrong if place[0] == probe}:
            return None
        rest = sorted(set(failed.indices) - {probe}, key=lambda index: (index in failing, index))
        for batch in (rest[:1], rest[1:6], rest[6:]):
            left = left.union(*map(self._wrong_in, batch, failed.run(batch, edits)))
            if not left < wrong:
                return None
        return left

    def _confirmed(self, edits: dict[str, str]) -> bool:
        return self._failed.passes(self._failed.second_draw, edits)

    def one_edit(
        self, up_to: Rank, until: float, only: Callable[[Slip], bool] = bool
    ) -> Cause | None:
        """Try the edits up to this rank, until that share of the budget is spent."""
        if self._failed.spent > until:
            return None
        self._edits, from_the_start = tee(self._edits)
        ranked = takewhile(lambda edit: edit.slip.rank <= up_to, from_the_start)
        return self.first_that_mends((edit for edit in ranked if only(edit.slip)), until)

    def first_that_mends(self, edits: Iterable[Edit], until: float) -> Cause | None:
        """The cause that the first passing edit gives. Edits that mend a part are remembered."""
        is_reproducible = cache(lambda: self._failed.is_reproducible)
        for edit in edits:
            # A copy has nothing left over from earlier calls, so it need not fail in that way.
            if self._failed.spent > until or not (
                edit.slip.family == LEFT_OVER or is_reproducible()
            ):
                break
            if (text := edit.text) in self._tried or text == edit.source.text:
                continue
            self._tried.add(text)
            left = self._left_wrong({edit.source.name: text}, self._wrong)
            if left:
                self._partial.append((edit, left))
            elif left is not None:
                # Where time is too short for a second draw, a telling edit does without.
                hurried = edit.slip.rank <= Rank.TELLING and self._failed.spent > HURRY
                if hurried or self._confirmed({edit.source.name: text}):
                    return Cause(edit.slip.kind, in_words(edit))
        return None

    def certain_edit(self, until: float) -> Cause | None:
        """Try the few edits that outrank a named mistake, without making the others."""
        return self.first_that_mends(
            small_edits(self._open_to_edits(self._failed.sources), Rank.CERTAIN), until
        )

    def two_edits(self, until: float) -> Cause | None:
        """Find a second edit that completes one which mends a part."""
        partial, self._partial = (
            sorted(self._partial, key=lambda p: (len(p[1]), p[0].slip.rank)),
            [],
        )
        for first, wrong in partial[:MOST_PARTIAL_REPAIRS]:
            done = {first.source.name: first.text}
            for second in small_edits(
                self._open_to_edits(read(self._failed.answer_code, done)), up_to=Rank.USUAL
            ):
                if self._failed.spent > until:
                    break
                both = done | {second.source.name: second.text}
                original = next(s for s in self._failed.sources if s.name == second.source.name)
                # The learner must be able to find the second slip's line and quotes in their text.
                quotes = second.slip.words.split("`")[1::2]
                text = " ".join(original.text.split())
                has_moved = original.text.count("\n") != second.source.text.count("\n")
                if has_moved or any("(" in quote and quote not in text for quote in quotes):
                    continue
                if self._left_wrong(both, wrong) == set() and self._confirmed(both):
                    return Cause(
                        first.slip.kind,
                        f"There are two slips. {in_words(first)} {in_words(second)}",
                    )
        telling = [
            edit
            for edit, left in partial
            if edit.slip.rank <= Rank.TELLING and self._mends_most(left)
        ]
        if telling:
            return Cause(
                telling[0].slip.kind,
                f"{in_words(telling[0])} That explains most of the failures, but not all.",
            )
        return None

    def _mends_most(self, left: set[Place]) -> bool:
        return 2 * len({index for index, _ in left}) <= len(self._failed.failing) > 2
