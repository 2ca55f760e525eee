"""Tell the course's own lines from a student's, also in a copy of an earlier release."""

import hashlib
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from pathlib import Path

from helpers.course import Cell
from helpers.whole_files import write_whole

# A digest of each line that a released lesson once had. `build` adds to it.
EARLIER_LINES = Path(__file__).with_name("earlier_lines.txt")
# A line is another one reworded if it is this much alike, and is longer by fewer words than this.
ALIKE, FEWEST_NEW_WORDS = 0.6, 4


@lru_cache(1024)
def squeeze(source: str) -> str:
    """A text without the spacing that editors change."""
    return " ".join(source.split())


def lines_of(cells: Iterable[Cell]) -> set[str]:
    return {squeeze(line) for cell in cells for line in cell["source"].splitlines()}


def is_given(line: str, given: set[str]) -> bool:
    """Whether the line is among the `given` ones, or was in an earlier release of a lesson."""
    line = squeeze(line)
    return not line or line in given or _digest(line) in _earlier()


def typed_into(original: str, copy: str, given: set[str]) -> str:
    """The lines that a student typed into their copy of a text cell.

    The instructor may have reworded a line since it was handed out, and an editor may wrap one.
    """
    whole = squeeze(original)
    lost = {*map(squeeze, original.splitlines())} - {*map(squeeze, copy.splitlines())}
    typed = []
    for line in copy.splitlines():
        words = line.split()
        is_wrapped = bool(lost) and squeeze(line) in whole and len(words) >= FEWEST_NEW_WORDS
        is_reworded = any(_is_reworded(words, other.split()) for other in lost)
        if not (is_given(line, given) or is_wrapped or is_reworded):
            typed.append(line)
    return "\n".join(typed)


def _is_reworded(words: Sequence[str], original: Sequence[str]) -> bool:
    if len(words) >= len(original) + FEWEST_NEW_WORDS:
        return False
    matcher = SequenceMatcher(None, words, original, autojunk=False)
    kept = sum(block.size for block in matcher.get_matching_blocks())
    return kept < len(original) and matcher.ratio() >= ALIKE


def remember_lost_lines(before: Iterable[Cell], after: Iterable[Cell]) -> None:
    """Record the lines that a new release of a lesson no longer has."""
    _earlier.cache_clear()
    if lost := {*map(_digest, lines_of(before) - lines_of(after))} - _earlier():
        write_whole(EARLIER_LINES, "\n".join(sorted(lost | _earlier())) + "\n")
        _earlier.cache_clear()


@cache
def _earlier() -> frozenset[str]:
    return frozenset(EARLIER_LINES.read_text("ascii").split())


def _digest(line: str) -> str:
    return hashlib.sha256(line.encode()).hexdigest()[:12]
