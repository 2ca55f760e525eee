"""Search for a small edit of the learner's own code that makes it pass every case."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile, tee
from typing import Any

from helpers.checking.compare import alike, is_far
from helpers.checking.diagnosis.budget import Limit
from helpers.checking.diagnosis.cause import Cause
from helpers.checking.diagnosis.edits import Edit, Rank, Slip, small_edits
from helpers.checking.diagnosis.edits.stale import LEFT_OVER
from helpers.checking.diagnosis.failed_answer import FailedAnswer
from helpers.checking.diagnosis.known import parts
from helpers.checking.diagnosis.program import Source, read
from helpers.checking.protocol import Alternative, Attempt

# A case, and a position in its result.
Place = tuple[int, int]
MOST_PARTIAL_REPAIRS = 3
HURRY = 0.8
FIRST_BATCH = 8


def in_words(edit: Edit) -> str:
    return edit.source.say(edit.line, edit.slip.words)


class Search:
    """Tries edits on a failed answer. No edit is tried twice, however often the search goes on."""

    def __init__(self, failed: FailedAnswer) -> None:
        self._failed, self._tried = failed, set[Alternative]()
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
            for place in self._wrong_parts(index, self._failed.attempts[index].result)
        }

    def _wrong_in(self, index: int, result: Any) -> set[Place]:
        is_wrong = self._failed.tests.fault(index, Attempt(result))
        return self._wrong_parts(index, result) if is_wrong else set()

    def _wrong_parts(self, index: int, result: Any) -> set[Place]:
        """Where a result is wrong, given that it is."""
        expected = self._failed.tests.expected[index]
        pairs = enumerate(zip(parts(result, expected), parts(expected, expected), strict=True))
        return {(index, position) for position, pair in pairs if not alike(*pair)} or {(index, 0)}

    def _mending(
        self, edits: Iterable[Edit], done: dict[str, str], wrong: set[Place], until: Limit
    ) -> Iterator[tuple[Edit, set[Place]]]:
        """Yield each edit that mends something and spoils nothing, with what it leaves wrong."""
        failed, failing = self._failed, sorted({index for index, _ in wrong})
        # The worked example comes first, and its round numbers agree with many a wrong formula.
        probe = failing[1] if failing[0] == 0 and len(failing) > 1 else failing[0]
        rest = sorted(set(failed.indices) - {probe}, key=lambda index: (index in failing, index))
        to_mend = {place for place in wrong if place[0] == probe}
        expected = failed.tests.expected[probe]
        right = parts(expected, expected)
        for edit, result in self._probed(iter(edits), probe, done, until):
            mine = parts(result, expected)
            if result is None or all(is_far(mine[at], right[at]) for _, at in to_mend):
                continue
            if not (left := self._wrong_in(probe, result)) < to_mend:
                continue
            for batch in (rest[:1], rest[1:6], rest[6:]):
                failed.budget.edits += bool(batch)
                results = failed.results([edit.alternative], batch, done)
                if not (left := left.union(*map(self._wrong_in, batch, results))) < wrong:
                    break
            else:
                yield edit, left

    def _probed(
        self, edits: Iterator[Edit], probe: int, done: dict[str, str], until: Limit
    ) -> Iterator[tuple[Edit, Any]]:
        """Yield each edit with its result on one case. They are run in ever larger batches."""
        failed, size = self._failed, FIRST_BATCH
        while batch := [*islice(edits, min(size, failed.most_at_once, until.edits_left))]:
            results = failed.results([edit.alternative for edit in batch], [probe], done)
            # The size of a batch depends on timing, so an edit counts only once it is looked at.
            for edit, result in zip(batch, results, strict=True):
                if until.is_reached:
                    return
                if done or edit.alternative not in self._tried:
                    self._tried.update(() if done else [edit.alternative])
                    failed.budget.edits += 1
                    yield edit, result
            size *= 2

    def _confirmed(self, edits: dict[str, str]) -> bool:
        return self._failed.passes(self._failed.second_draw, edits)

    def one_edit(
        self, up_to: Rank, until: Limit, only: Callable[[Slip], bool] = bool
    ) -> Cause | None:
        """Try the edits up to this rank, as far as the limit."""
        if until.is_reached:
            return None
        self._edits, from_the_start = tee(self._edits)
        ranked = takewhile(lambda edit: edit.slip.rank <= up_to, from_the_start)
        return self.first_that_mends((edit for edit in ranked if only(edit.slip)), until)

    def first_that_mends(self, edits: Iterable[Edit], until: Limit) -> Cause | None:
        """The cause that the first passing edit gives. Edits that mend a part are remembered."""
        failed = self._failed
        # A copy has nothing left over from earlier calls, so it need not fail in that way.
        usable = takewhile(lambda e: e.slip.family == LEFT_OVER or failed.is_reproducible, edits)
        untried = (edit for edit in usable if edit.alternative not in self._tried)
        for edit, left in self._mending(untried, {}, self._wrong, until):
            if left:
                self._partial.append((edit, left))
                continue
            # Where time is too short for a second draw, a telling edit does without.
            hurried = edit.slip.rank <= Rank.TELLING and failed.budget.time_spent > HURRY
            if hurried or self._confirmed({edit.source.name: edit.text}):
                return Cause(edit.slip.kind, in_words(edit))
        return None

    def certain_edit(self, until: Limit) -> Cause | None:
        """Try the few edits that outrank a named mistake, without making the others."""
        return self.first_that_mends(
            small_edits(self._open_to_edits(self._failed.sources), Rank.CERTAIN), until
        )

    def two_edits(self, until: Limit) -> Cause | None:
        """Find a second edit that completes one which mends a part."""
        partial, self._partial = (
            sorted(self._partial, key=lambda p: (len(p[1]), p[0].slip.rank)),
            [],
        )
        for first, wrong in partial[:MOST_PARTIAL_REPAIRS]:
            done = {first.source.name: first.text}
            sources = self._open_to_edits(read(self._failed.answer_code, done))
            seconds = filter(self._can_be_found, small_edits(sources, up_to=Rank.USUAL))
            for second, left in self._mending(seconds, done, wrong, until):
                if not left and self._confirmed(done | {second.source.name: second.text}):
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

    def _can_be_found(self, second: Edit) -> bool:
        """Whether the learner's own text holds a second slip's line and quotes."""
        original = next(s for s in self._failed.sources if s.name == second.source.name)
        quotes, text = second.slip.words.split("`")[1::2], " ".join(original.text.split())
        has_moved = original.text.count("\n") != second.source.text.count("\n")
        return not has_moved and all("(" not in quote or quote in text for quote in quotes)

    def _mends_most(self, left: set[Place]) -> bool:
        return 2 * len({index for index, _ in left}) <= len(self._failed.failing) > 2
