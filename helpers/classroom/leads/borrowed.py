"""Leads in failed answers that solve a classmate's variant.

Running every answer on every variant would take the square of the class. So the numbers in an
answer point to a few classmates, and only their variants are tried.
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
NAME = re.compile(r"[A-Za-z_]\w*")
# Runs a student's notebook on the given variants, and says which it got right.
Solves = Callable[[StudentWork, dict[str, Variant]], set[str]]


@dataclass(frozen=True)
class Suspicion:
    classmate: str
    variant: Variant
    sign: str


def borrowed_answers(
    works: list[StudentWork], salts: dict[str, str], solves: Solves
) -> Iterator[Lead]:
    """A lead for each answer that fails its own variant and passes a classmate's."""
    suspected = defaultdict[str, dict[str, list[Suspicion]]](dict)
    for problem, salt in salts.items():
        for student, suspicions in _suspicions(works, problem, salt):
            suspected[student][problem] = suspicions
    for work in works:
        left = suspected[work.student]
        while tried := {problem: left[problem].pop(0) for problem in left if left[problem]}:
            variants = {problem: suspicion.variant for problem, suspicion in tried.items()}
            for problem in sorted(solves(work, variants)):
                classmate = tried[problem].classmate
                own = "fails their own variant" if work.student_id else "has no id"
                evidence = (
                    f"{problem}: the answer of {work.student} {own}, and passes the variant of "
                    f"{classmate}. {tried[problem].sign}\n{work.code[problem][:LONGEST_QUOTE]}"
                )
                yield Lead("Solves a classmate's variant", (work.student, classmate), evidence)
                del left[problem]


def _suspicions(
    works: list[StudentWork], problem: str, salt: str
) -> Iterator[tuple[str, list[Suspicion]]]:
    """Each student who failed the problem, with the classmates whose variants they may have."""
    unexplained = (work.code.keys() - work.passed - work.mistaken for work in works)
    failed = [n for n, failures in enumerate(unexplained) if problem in failures]
    if not failed:
        return
    draw = problems.find(problem).for_student
    variants = [draw(work.id_for(problem), salt) for work in works]
    numbers, names, forms = [], [], []
    holders = defaultdict[object, list[int]](list)
    for n, (work, variant) in enumerate(zip(works, variants, strict=True)):
        # A variant is known by its own text, and by the answer with which its student passed.
        right = work.code.get(problem, "") if problem in work.passed else ""
        text = f"{variant.statement} {variant.worked} {variant.another_way} {right}"
        numbers.append({_rounded(number / part) for number in _numbers(text) for part in (1, 100)})
        names.append({*NAME.findall(text)})
        forms.append(_form(right))
        for token in (*numbers[n], forms[n]) if work.student_id else ():
            holders[token].append(n)

    for n in failed:
        code = re.sub(r"#.*", "", works[n].code[problem])
        used, called, form = _numbers(code), {*NAME.findall(code)}, _form(works[n].code[problem])
        foreign, unused = used - numbers[n], numbers[n] - used
        if len(foreign) == 1 and any(_is_near_miss(min(foreign), own) for own in unused):
            continue
        # The rarest numbers find the owner, and the common ones would list half the class.
        rarest = sorted(filter(holders.get, foreign), key=lambda x: (len(holders[x]), x))
        ranks = {
            other: (forms[other] == form, len(used & numbers[other]), len(called & names[other]))
            for token in (form, *rarest[:MOST_TRIED])
            for other in holders.get(token, ())
            if forms[other] == form or len(used & numbers[other]) > len(used - foreign)
        }
        found = []
        for other in nlargest(MOST_TRIED, ranks, key=ranks.__getitem__):
            theirs = ", ".join(f"{number:g}" for number in sorted(foreign & numbers[other]))
            is_same = forms[other] == form
            sign = "Their code is the same." if is_same else f"It has that variant's {theirs}."
            found.append(Suspicion(works[other].student, variants[other], sign))
        yield works[n].student, found if form else []


def _is_near_miss(typed: float, meant: float) -> bool:
    """Whether it is off by one or two, or has its digits swapped, as in an honest slip."""
    is_miscounted = _rounded(abs(typed - meant)) in (1, 2)
    return is_miscounted or sorted(f"{typed:g}") == sorted(f"{meant:g}")


def _numbers(text: str) -> set[float]:
    return {_rounded(float(number)) for number in NUMBER.findall(text)}


def _rounded(number: float) -> float:
    return float(f"{number:.5g}")


def _form(code: str) -> str:
    return "\n".join(statement.form for statement in statements.split(code))
