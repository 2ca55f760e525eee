"""No LMS: a folder or a notebook for each student, and a CSV like `nbgrader export`'s."""

import re
from collections.abc import Iterator

from helpers.classroom.lms import gradescope
from helpers.classroom.lms.download import Notice
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.sheet import csv_for_excel, number
from helpers.classroom.lms.system import KnownNames, Named, Sender, System, Upload

LOOSE_FILE = re.compile(
    r"(?P<stem>.+?)(?: ?\(\d+\)|-Copy\d+)*(?:\.ipynb(?:\.\w+)?|\.zip)", re.IGNORECASE
)
HEADINGS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score note"
)


class Plain(System):
    name = "plain"
    pattern = re.compile(".+")

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload | Notice]:
        for entry, _ in files:
            parts = entry.parts
            if len(parts) > 2 and parts[1] != known.assignment and parts[1] in known.assignments:
                yield Notice(entry.path, f"Not taken: it is in the folder of {parts[1]}.")
            elif name := student_name(parts, known.assignment):
                warning = gradescope.UNNAMED if gradescope.FOLDER.fullmatch(name) else ""
                yield Upload(entry, Sender(self, name, name), parts[-1], warning=warning)


def student_name(parts: tuple[str, ...], lesson: str) -> str:
    """The student that a top folder or a loose notebook is named after, or "" if none."""
    loose = LOOSE_FILE.fullmatch(parts[0])
    name = parts[0] if len(parts) > 1 else loose["stem"] if loose else ""
    # "<student>_<lesson>" has to give the same student in every lesson.
    title = rf"(?:^|[ _-]+){re.escape(lesson)}(?:$|[ _-]+)"
    return re.sub(title, " ", name, flags=re.IGNORECASE).strip()


def plain_csv(lessons: list[ClassResults]) -> bytes:
    rows = (map(_as_text, row) for results in lessons for row in _rows(results))
    return csv_for_excel([HEADINGS.split(), *rows])


def _rows(results: ClassResults) -> Iterator[list[object]]:
    for student_id, student in sorted(results.students.items()):
        total = results.totals.get(student_id)
        scores = map(number, (total.raw_score, total.penalty, total.score)) if total else [""] * 3
        remarks = (reason for reason, students in results.remarks.items() if student_id in students)
        yield [
            *(results.lesson, results.entry.duedate, total and total.timestamp),
            *(student_id, student.last_name, student.first_name, student.email),
            *(*scores, number(results.max_score), "; ".join(remarks)),
        ]


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
