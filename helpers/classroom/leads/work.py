"""The little of each graded notebook that the search for leads keeps in memory."""

import html
from dataclasses import dataclass
from typing import Any

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading.variants import passed
from helpers.classroom.submissions.cells import extras, is_answer, is_code, is_test, name, notes_of
from helpers.problems import PREFIX

LONGEST_ANSWER = 20_000


@dataclass(frozen=True)
class Work:
    student: str
    notebook: str
    student_id: str
    # By question and by problem, the answers that are not blank.
    written: dict[str, str]
    code: dict[str, str]
    passed: set[str]
    # Problems whose answer makes one of the mistakes that honest students are known to make.
    mistaken: set[str]

    @classmethod
    def of(cls, student: str, notebook_name: str, notebook: Any) -> "Work":
        written, code = {}, {}
        for cell in (cell for cell in notebook.cells if is_answer(cell) and not extras(cell).get("blank")):
            if not is_code(cell):
                written[name(cell)] = html.unescape(cell.source[:LONGEST_ANSWER])
            elif name(cell).startswith(PREFIX):
                code[name(cell)] = cell.source[:LONGEST_ANSWER]
        verdicts = (verdict for cell in filter(is_test, notebook.cells) for verdict in verdicts_in(cell.outputs))
        mistaken = {verdict.exercise for verdict in verdicts if verdict.mistake}
        return cls(
            student, notebook_name, notes_of(notebook).student_id, written, code, passed(notebook.cells), mistaken
        )
