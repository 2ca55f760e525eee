"""Leads in answers to problems that are the course's own worked solution."""

import keyword
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from helpers import problems
from helpers.classroom.leads.borrowed import LONGEST_QUOTE, NUMBER
from helpers.classroom.leads.work import StudentWork
from helpers.classroom.reports.report import Lead
from helpers.problems import Variant

LIKE_WORKED = "Answer like the worked solution"
# Short right answers look alike, so a match needs this many lines, and this share of the solution.
FEWEST_LINES, LEAST_SHARE = 5, 0.75
FEWEST_WORDS = 4
COMMENT = re.compile(r"#(.*)")
TOKEN = re.compile(r"\.?\w+|\S")

Line = tuple[str, ...]


def worked_solutions(works: list[StudentWork], salts: dict[str, str]) -> Iterator[Lead]:
    """A lead for each student with an answer that follows the worked solution of their variant."""
    for work in works:
        found = []
        for problem in (problem for problem in salts if problem in work.code):
            variant = problems.find(problem).for_student(work.id_for(problem), salts[problem])
            if sign := copied_from(work.code[problem], variant):
                found.append(f"{problem}: {sign}\n{work.code[problem][:LONGEST_QUOTE]}")
        if found:
            yield Lead(LIKE_WORKED, (work.student,), "\n".join(found))


def copied_from(code: str, variant: Variant) -> str:
    """What shows that the code is the worked solution, as a sentence. Or "".

    Numbers do not count, as the review shows solutions of other variants. Nor do the names of
    variables, or lines that the statement itself gives.
    """
    comments, own = _comments(code), _comments(variant.worked).keys()
    if shared := (own & comments.keys()) - _comments(variant.statement).keys():
        return f"It has the worked solution's comment “{comments[min(shared)]}”."
    given = {*_lines(variant.statement)}
    worked = [line for line in _lines(variant.worked) if line not in given]
    if len(worked) < FEWEST_LINES:
        return ""
    runs = SequenceMatcher(None, worked, _lines(code), autojunk=False).get_matching_blocks()
    same = sum(run.size for run in runs)
    if same < max(FEWEST_LINES, LEAST_SHARE * len(worked)):
        return ""
    return f"Names and numbers apart, it has {same} of the worked solution's {len(worked)} lines."


def _comments(code: str) -> dict[Line, str]:
    """The comments of several words, by those words."""
    texts = (text.strip() for text in COMMENT.findall(code))
    by_words = {tuple(re.findall(r"[^\W\d]+", text.casefold())): text for text in texts}
    return {words: text for words, text in by_words.items() if len(words) >= FEWEST_WORDS}


@lru_cache(256)
def _lines(code: str) -> list[Line]:
    """Each line of code as its tokens, with one sign for every number and one for every name."""
    lines: list[list[str]] = [[]]
    depth = 0
    for text in NUMBER.sub("0", COMMENT.sub("", code)).replace("'", '"').splitlines():
        lines[-1] += map(_shape, TOKEN.findall(text))
        # A formatter may spread one line over several, and add a comma or parentheses.
        depth = max(depth + sum(map(text.count, "([{")) - sum(map(text.count, ")]}")), 0)
        lines += [[]] if not depth else []
    return [tuple(token for token in line if token not in ",()") for line in lines if line]


def _shape(token: str) -> str:
    return "name" if token.isidentifier() and not keyword.iskeyword(token) else token
