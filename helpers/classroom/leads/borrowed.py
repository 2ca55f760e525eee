"""Leads in failed answers that solve a classmate's variant.

Running every answer on every variant would take the square of the class. So the numbers in an answer point to a few
classmates, and only their variants are tried.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import nlargest

from helpers import problems
from helpers.classroom.leads.work import StudentWork
from helpers.classroom.reports.report import Lead
from helpers.classroom.submissions import statements
from helpers.problems import Variant

MOST_TRIED = 3
LONGEST_QUOTE = 600
NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?")


@dataclass(frozen=True)
class Suspicion:
    classmate: StudentWork
    variant: Variant
    sign: str


def borrowed_answers(
    works: list[StudentWork],
    salts: dict[str, str],
    solves: Callable[[StudentWork, dict[str, Variant]], set[str]],
) -> Iterator[Lead]:
    """`solves` runs a student's notebook on the given variants, and says which it got right."""
    suspected = defaultdict[str, dict[str, list[Suspicion]]](dict)
    for problem, salt in salts.items():
        for student, suspicions in _suspicions(works, problem, salt):
            suspected[student][problem] = suspicions
    for work in works:
        left = suspected[work.student]
        while tried := {
            problem: suspicions.pop(0) for problem, suspicions in left.items() if suspicions
        }:
            for problem in sorted(
                solves(work, {problem: each.variant for problem, each in tried.items()})
            ):
                classmate = tried[problem].classmate.student
                own = "fails their own variant" if work.student_id else "has no id"
                evidence = (
                    f"{problem}: the answer of {work.student} {own}, and passes the variant of {classmate}. "
                    f"{tried[problem].sign}\n{work.code[problem][:LONGEST_QUOTE]}"
                )
                yield Lead("Solves a classmate's variant", (work.student, classmate), evidence)
                del left[problem]


def _suspicions(
    works: list[StudentWork], problem: str, salt: str
) -> Iterator[tuple[str, list[Suspicion]]]:
    failed = [
        n
        for n, work in enumerate(works)
        if problem in work.code.keys() - work.passed - work.mistaken
    ]
    if not failed:
        return
    draw = problems.find(problem).for_student
    variants = [draw(work.student_id or "no id", salt) for work in works]
    # A variant is known by its own text, and by the answer with which its student passed.
    right = [work.code.get(problem, "") * (problem in work.passed) for work in works]
    texts = [
        f"{v.statement} {v.worked} {v.another_way} {code}"
        for v, code in zip(variants, right, strict=True)
    ]
    numbers = [
        {_rounded(number / part) for number in _numbers(text) for part in (1, 100)}
        for text in texts
    ]
    forms = [_form(code) for code in right]
    holders = defaultdict[object, list[int]](list)
    for n in (n for n, work in enumerate(works) if work.student_id):
        for token in (*numbers[n], forms[n]):
            holders[token].append(n)
    names = [{*re.findall(r"[A-Za-z_]\w*", text)} for text in texts]

    for n in failed:
        code = re.sub(r"#.*", "", works[n].code[problem])
        used, called, form = (
            _numbers(code),
            {*re.findall(r"[A-Za-z_]\w*", code)},
            _form(works[n].code[problem]),
        )
        foreign = used - numbers[n]
        if len(foreign) == 1 and any(_is_near_miss(min(foreign), own) for own in numbers[n] - used):
            continue
        # The rarest numbers are enough to find the owner, and the common ones would list half the class.
        rarest = sorted(
            filter(holders.get, foreign), key=lambda number: (len(holders[number]), number)
        )[:MOST_TRIED]
        ranks = {
            other: (forms[other] == form, len(used & numbers[other]), len(called & names[other]))
            for token in (form, *rarest)
            for other in holders.get(token, ())
            if forms[other] == form or len(used & numbers[other]) > len(used - foreign)
        }
        found = []
        for other in nlargest(MOST_TRIED, ranks, key=ranks.__getitem__):
            theirs = ", ".join(f"{number:g}" for number in sorted(foreign & numbers[other]))
            sign = (
                "Their code is the same."
                if forms[other] == form
                else f"It has that variant's {theirs}."
            )
            found.append(Suspicion(works[other], variants[other], sign))
        yield works[n].student, found if form else []


def _is_near_miss(typed: float, meant: float) -> bool:
    """Miscounted, or with its digits swapped. An honest slip like that may happen to be somebody else's number."""
    return _rounded(abs(typed - meant)) in (1, 2) or sorted(f"{typed:g}") == sorted(f"{meant:g}")


def _numbers(text: str) -> set[float]:
    return {_rounded(float(number)) for number in NUMBER.findall(text)}


def _rounded(number: float) -> float:
    return float(f"{number:.5g}")


def _form(code: str) -> str:
    return "\n".join(statement.form for statement in statements.split(code))
