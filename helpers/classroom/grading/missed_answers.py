"""Flag a failed check whose answer may be in the notebook, but not where the check looks."""

import re
from collections.abc import Sequence

from helpers.checking.verdict import Status, verdicts_in
from helpers.classroom.submissions import statements
from helpers.classroom.submissions.cells import (
    Notes,
    course_meta,
    has_failed,
    is_answer,
    is_by_student,
    is_code,
    is_test,
    name,
)
from helpers.classroom.submissions.course_text import squeeze
from helpers.classroom.submissions.master import Master
from helpers.classroom.submissions.statements import COMMENT
from helpers.classroom.submissions.stray_text import without_given
from helpers.course import Cell, check_cell_id

RETURNS = re.compile(r"^[ \t]*+return\b", re.MULTILINE)
FUNCTION = re.compile(r"^def +(\w+)\(([^()\n]*)\)", re.MULTILINE)


def flag_missed_answers(
    cells: Sequence[Cell], saved: Sequence[Cell], master: Master, notes: Notes
) -> None:
    """`cells` have been run, and `saved` are the ones that were handed in."""
    failed = {name(cell): cell for cell in cells if is_test(cell) and has_failed(cell)}
    for answer in filter(is_answer, cells):
        test = failed.get(check_cell_id(name(answer)))
        is_function = name(answer) in master.stub_functions[name(answer)]
        if not test or not is_function or any(name(test) in each for each in notes.attention):
            continue
        if sign := _sign(answer, test, cells, saved, master):
            notes.flag(f"{name(test)} failed, but {sign}. Check its score.")


def _sign(
    answer: Cell, test: Cell, cells: Sequence[Cell], saved: Sequence[Cell], master: Master
) -> str:
    """Why the answer may have been missed, as the end of a sentence. Or ""."""
    wanted, is_blank = name(answer), course_meta(answer).get("blank")
    edited = [cell for cell in saved if squeeze(cell["source"]) not in master.given_texts]
    typed = "\n".join(cell["source"] for cell in edited)
    checked = re.findall(rf"""\bcheck\(\s*["']{wanted}["'],\s*(?:answer *= *)?([\w.]+)""", typed)
    if other := next((each for each in checked if each != wanted), ""):
        return f"the student checked `{other[:60]}` in place of `{wanted}`"
    own = [c for c in cells if is_code(c) and is_by_student(c) and not course_meta(c).get("blank")]
    bound = statements.bound(*(cell["source"] for cell in own))
    if not bound & {wanted, statements.ANY_NAME}:
        if not is_blank:
            return f"its cell does not define `{wanted}`"
        texts = (COMMENT.findall(c["source"]) if is_code(c) else [c["source"]] for c in edited)
        if any(f"def {wanted}(" in text for each in texts for text in each):
            return f"`{wanted}` stands in a comment or in text, where it does not run"
        if other := _look_alike(answer, own, master):
            return f"the notebook has a function `{other[:60]}`, which may be meant for it"
    is_stub = any(each.status is Status.NOT_ATTEMPTED for each in verdicts_in(test["outputs"]))
    if is_stub and not is_blank and RETURNS.search(answer["source"]):
        return "the answer may only have kept `raise NotImplementedError()` by mistake"
    return ""


def _look_alike(stub: Cell, own: Sequence[Cell], master: Master) -> str:
    """A student's function with as many parameters as the stub, which no answer uses. Or ""."""
    commas = {parameters.count(",") for _, parameters in FUNCTION.findall(stub["source"])}
    used = statements.read(*(cell["source"] for cell in own if is_answer(cell)))
    taken = used.union(*master.stub_functions.values())
    found = (each for c in own for each in FUNCTION.findall(without_given(c, master.given_lines)))
    return next((f for f, given in found if f not in taken and given.count(",") in commas), "")
