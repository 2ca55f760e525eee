"""Student ids, and the record of which LMS user each one was in each lesson.

The record is a file, since the gradebook has one LMS id for a student and Moodle has one for each assignment.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path
from typing import TypedDict

from nbgrader.api import Gradebook, Student
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.lms.senders import Sender
from helpers.classroom.lms.store import portable
from helpers.course import CourseError


class Record(TypedDict):
    student: str
    late: bool


def records_folder(coursedir: CourseDirectory) -> Path:
    return Path(coursedir.root, "intake")


def read_records(coursedir: CourseDirectory) -> dict[str, dict[str, Record]]:
    """By lesson, then by `Sender.key`."""
    records = {}
    for path in sorted(records_folder(coursedir).glob("*.json")):
        try:
            records[path.stem] = json.loads(path.read_bytes())
        except ValueError as error:
            raise CourseError(f"{path} is damaged. Delete it and take in that download again.") from error
    return records


def safe_id(name: str) -> str:
    """The name without accents, and with nothing that a file system, a glob or a URL treats specially."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    words = re.sub(r"[^\w.@-]+", "_", unicodedata.normalize("NFC", letters))
    return portable(words[:60].strip("._-") or "student")


def enrol(
    senders: Collection[Sender],
    late: set[Sender],
    gradebook: Gradebook,
    coursedir: CourseDirectory,
    lesson: str,
) -> dict[Sender, str]:
    """Give each sender a student id, the one they had before if any, and add newcomers to the gradebook."""
    records = read_records(coursedir)
    before = records.get(lesson, {})
    students = {student.id: student for student in gradebook.students}
    known = {f"canvas:{row.lms_user_id}": row.id for row in students.values() if row.lms_user_id}
    for name, past in records.items():
        known |= {key: past[key]["student"] for key in past if name == lesson or not key.startswith("moodle:")}

    # Compared without case, as macOS and Windows compare folder names.
    spelling = {student.casefold(): student for student in students}
    everyone = [*before, *(sender.key for sender in senders)]
    taken = {(key.partition(":")[0], known[key].casefold()) for key in everyone if key in known}
    namesakes = Counter(safe_id(name).casefold() for _, name in {(each.key, each.name) for each in senders})

    ids = {}
    # A name that needs no change has the first claim to it.
    for sender in sorted(senders, key=lambda sender: (safe_id(sender.name) != sender.name, sender)):
        if sender.key not in known:
            base = sender.name if sender.name in students else safe_id(sender.name)
            shared = namesakes[base.casefold()] > 1 or (sender.system, base.casefold()) in taken
            if sender.system == "canvas" or (sender.system == "moodle" and shared):
                base = f"{base}_{sender.id}"
            choices = chain([base], (f"{base}-{number}" for number in count(2)))
            free = next(choice for choice in choices if (sender.system, choice.casefold()) not in taken)
            known[sender.key] = spelling.get(free.casefold(), free)
            taken.add((sender.system, free.casefold()))
        ids[sender] = student = known[sender.key]
        if student not in students:
            students[student] = Student(id=student)
            gradebook.db.add(students[student])
        _describe(students[student], sender)

    after = before | {sender.key: Record(student=ids[sender], late=sender in late) for sender in senders}
    if after != before:
        path = records_folder(coursedir) / f"{lesson}.json"
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".tmp")
        draft.write_text(json.dumps(after, indent=1, ensure_ascii=False, sort_keys=True), encoding="utf-8")
        draft.replace(path)
    gradebook.db.commit()
    return ids


def _describe(student: Student, sender: Sender) -> None:
    """Fill in what the instructor has not."""
    if not (student.first_name or student.last_name):
        first_name, _, last_name = sender.name.rpartition(" ")
        student.first_name, student.last_name = first_name or None, last_name or None
    if sender.system in ("canvas", "blackboard") and not student.lms_user_id:
        student.lms_user_id = sender.id
