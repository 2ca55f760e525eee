"""No LMS: a folder or a notebook for each student, and the columns of `nbgrader export` with a note."""

import csv
import io
import re
from collections.abc import Collection, Iterator

from helpers.classroom.lms.download import Problem
from helpers.classroom.lms.scores import Results
from helpers.classroom.lms.sheet import number
from helpers.classroom.lms.system import Named, Sender, System, Upload

LOOSE_FILE = re.compile(r"(?P<stem>.+?)(?: ?\(\d+\)|-Copy\d+)*(?:\.ipynb(?:\.\w+)?|\.zip)", re.IGNORECASE)
HEADINGS = (
    "assignment duedate timestamp student_id last_name first_name email "
    "raw_score late_submission_penalty score max_score note"
)


class Plain(System):
    name = "plain"
    pattern = re.compile(".+")

    def __init__(self, lessons: Collection[str]) -> None:
        self._lessons = lessons

    def uploads(self, files: Named, lesson: str, students: Collection[str]) -> Iterator[Upload | Problem]:
        for entry, _ in files:
            parts = entry.parts
            if len(parts) > 2 and parts[1] != lesson and parts[1] in self._lessons:
                yield Problem(entry.path, f"Not taken: it is in the folder of {parts[1]}.")
            elif name := student_name(parts, lesson):
                yield Upload(entry, Sender(self, name, name), parts[-1])


def student_name(parts: tuple[str, ...], lesson: str) -> str:
    """The student that a top folder or a loose notebook is named after, or "" if none."""
    loose = LOOSE_FILE.fullmatch(parts[0])
    name = parts[0] if len(parts) > 1 else loose["stem"] if loose else ""
    # "<student>_<lesson>" has to give the same student in every lesson.
    return re.sub(rf"(?:^|[ _-]+){re.escape(lesson)}(?:$|[ _-]+)", " ", name, flags=re.IGNORECASE).strip()


def plain_csv(lessons: list[Results]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(HEADINGS.split())
    writer.writerows(map(_as_text, row) for results in lessons for row in _rows(results))
    # Without the byte-order mark, Excel garbles accents.
    return text.getvalue().encode("utf-8-sig")


def _rows(results: Results) -> Iterator[list[object]]:
    for student_id, student in sorted(results.students.items()):
        mark = results.marks.get(student_id)
        scores = map(number, (mark.raw_score, mark.penalty, mark.score)) if mark else ("", "", "")
        yield [
            *(results.lesson, results.duedate, mark and mark.timestamp),
            *(student_id, student.last_name, student.first_name, student.email),
            *(*scores, number(results.max_score)),
            "; ".join(reason for reason, students in results.remarks.items() if student_id in students),
        ]


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
