"""The columns of `nbgrader export`, with a note, and with empty scores for what was not graded."""

import csv
import io
from collections.abc import Iterator

from helpers.classroom.lms.scores import Results, number

HEADINGS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score note"
)


def plain_csv(results: list[Results]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADINGS.split())
    for lesson in results:
        writer.writerows(map(_as_text, row) for row in _rows(lesson))
    # Without the byte-order mark, Excel garbles accents.
    return text.getvalue().encode("utf-8-sig")


def _rows(results: Results) -> Iterator[list[object]]:
    remarks = {reason: set(students) for reason, students in results.remarks().items()}
    for student_id, student in sorted(results.students.items()):
        mark = results.marks.get(student_id)
        scores = map(number, (mark.raw_score, mark.penalty, mark.score)) if mark else ("", "", "")
        yield [
            *(results.lesson, results.duedate, mark and mark.timestamp),
            *(student_id, student.last_name, student.first_name, student.email),
            *(*scores, number(results.max_score)),
            "; ".join(reason for reason, students in remarks.items() if student_id in students),
        ]


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
