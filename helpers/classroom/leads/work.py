"""The little of each graded notebook that the search for leads keeps in memory."""

import html
from dataclasses import dataclass
from typing import Any

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading.variants import passed
from helpers.classroom.submissions.cells import (
    course_meta,
    is_added,
    is_answer,
    is_code,
    is_test,
    marked_answers,
    name,
    notes_of,
)
from helpers.classroom.submissions.statements import bound, read, split
from helpers.problems import PREFIX

LONGEST_ANSWER = 20_000


@dataclass(frozen=True)
class StudentWork:
    student: str
    notebook: str
    student_id: str
    # By question and by problem, the answers that are not blank, with what they use from added cells.
    written: dict[str, str]
    code: dict[str, str]
    passed: set[str]
    # Problems whose answer makes one of the mistakes that honest students are known to make.
    mistaken: set[str]

    @classmethod
    def of(cls, student: str, notebook_name: str, notebook: Any) -> "StudentWork":
        written, code, marked = {}, {}, marked_answers(notebook.cells)
        added = [
            part
            for cell in notebook.cells
            if is_added(cell) and is_code(cell)
            for part in split(cell.source)
        ]
        for cell in (
            cell
            for cell in notebook.cells
            if is_answer(cell) and not course_meta(cell).get("blank")
        ):
            if not is_code(cell):
                text = "\n".join(
                    part["source"] for part in marked.get(name(cell), [cell]) if not is_code(part)
                )
                written[name(cell)] = html.unescape(text[:LONGEST_ANSWER])
            elif name(cell).startswith(PREFIX):
                used = read(cell.source) - bound(cell.source)
                helpers = [
                    part.text for part in added if part.binds & used and part.kind != "import"
                ]
                code[name(cell)] = "\n".join([*helpers, cell.source])[:LONGEST_ANSWER]
        verdicts = (
            verdict
            for cell in filter(is_test, notebook.cells)
            for verdict in verdicts_in(cell.outputs)
        )
        mistaken = {verdict.exercise for verdict in verdicts if verdict.mistake}
        return cls(
            student,
            notebook_name,
            notes_of(notebook).student_id,
            written,
            code,
            passed(notebook.cells),
            mistaken,
        )
