"""The little of each graded notebook that the search for leads keeps in memory."""

from dataclasses import dataclass, field
from typing import Any

from helpers.checking.verdict import verdicts_in
from helpers.classroom.grading.variants import passed
from helpers.classroom.reports.pictures import text_and_pictures
from helpers.classroom.submissions.cells import (
    ID_CELL,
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

LONGEST_ANSWER = 20_000


@dataclass(frozen=True)
class StudentWork:
    """One student's id and answers in one notebook."""

    student: str
    notebook: str
    student_id: str
    # By question and by problem: the answers that are not blank, with the added code they use.
    written: dict[str, str]
    code: dict[str, str]
    passed: set[str]
    # Problems whose answer makes one of the mistakes that honest students are known to make.
    mistaken: set[str]
    # By item, where the student changed their id on the way.
    other_ids: dict[str, str] = field(default_factory=dict)

    def id_for(self, problem: str) -> str:
        """The id whose variant was graded. Without one, any variant will serve."""
        return self.other_ids.get(problem, self.student_id) or "no id"

    @property
    def ids(self) -> list[str]:
        return [*dict.fromkeys(filter(None, [self.student_id, *self.other_ids.values()]))]

    @classmethod
    def of(cls, student: str, title: str, notebook: Any) -> "StudentWork":
        cells = notebook.cells
        written, code, marked = {}, {}, marked_answers(cells)
        has_problems = ID_CELL in map(name, cells)
        added = [part for c in cells if is_added(c) and is_code(c) for part in split(c.source)]
        for cell in (c for c in cells if is_answer(c) and not course_meta(c).get("blank")):
            if not is_code(cell):
                own = (c for c in marked.get(name(cell), [cell]) if not is_code(c))
                texts = (p for c in own for p in text_and_pictures(c) if isinstance(p, str))
                written[name(cell)] = "\n".join(texts)[:LONGEST_ANSWER]
            elif has_problems:
                used = read(cell.source) - bound(cell.source)
                helpers = [s.text for s in added if s.binds & used and s.kind != "import"]
                code[name(cell)] = "\n".join([*helpers, cell.source])[:LONGEST_ANSWER]
        verdicts = verdicts_in(output for test in filter(is_test, cells) for output in test.outputs)
        mistaken = {verdict.exercise for verdict in verdicts if verdict.mistake}
        notes = notes_of(notebook)
        found = written, code, passed(cells), mistaken
        return cls(student, title, notes.student_id, *found, notes.other_ids)
