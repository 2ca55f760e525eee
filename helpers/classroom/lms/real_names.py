"""Put the names of a class list into the gradebook, but never over the instructor's own."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec
from nbgrader.api import Gradebook, Student

from helpers.classroom.lms.names import first_and_last, full_name, safe_id
from helpers.classroom.lms.records import read_records
from helpers.classroom.lms.scores import ClassResults
from helpers.classroom.lms.senders import read_lms_sheet
from helpers.course import CourseError
from helpers.whole_files import write_whole

# By student, the name that a class list gave, which a later list may correct.
GIVEN = "intake/roster/names.json"


def take_names(gradebook: Gradebook, results: ClassResults) -> None:
    """Name the students from the course's class lists. The caller commits."""
    coursedir = results.folders.coursedir
    path, given = Path(coursedir.root, GIVEN), {}
    with suppress(FileNotFoundError, msgspec.DecodeError):  # Then those names count as typed.
        given = msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    untyped = {(student, first_and_last(name)) for student, name in given.items()}
    for records in read_records(coursedir).values():
        untyped |= {(r["student"], first_and_last(r.get("name", ""))) for r in records.values()}

    taken = {}
    for who, name in _listed_names(results).items():
        student = results.students[who]
        is_typed = (who, (student.first_name, student.last_name)) not in untyped
        if not is_typed or _is_only_an_id(student):
            student.first_name, student.last_name = first_and_last(name)
            gradebook.db.add(student)
            taken[who] = name
    if given | taken != given:
        path.parent.mkdir(exist_ok=True)
        write_whole(path, json.dumps(given | taken, indent=1, ensure_ascii=False))


def _is_only_an_id(student: Student) -> bool:
    """Whether the name just repeats the id, as "doejane" does for doejane_9101."""
    name = full_name(student)
    ids = name, f"{safe_id(name)}_{student.lms_user_id}"
    return not student.first_name and student.id in ids


def _listed_names(results: ClassResults) -> dict[str, str]:
    """By student, their name in the newest class list that has them."""
    own, names = results.folders.class_list, {}
    for path in sorted(own.parent.glob("*.roster.csv"), key=lambda path: path.stat().st_mtime_ns):
        with suppress(CourseError):  # The report says what is wrong with the file.
            system, sheet = read_lms_sheet(path)
            lines = system.enrolled(sheet, results) if path == own or system.ids_last else []
            rows = Counter(line.student for line in lines)  # A group has several.
            namesakes = Counter(line.name for line in lines)
            for line in lines:
                if namesakes[line.name] > 1 and not system.ids_last:
                    continue  # Under Moodle's blind marking, another column takes the names' place.
                if line.student and line.name and rows[line.student] == 1 and not line.guessed:
                    # The encoding is a guess outside Unicode, so the download's name is safer.
                    is_sure = line.name.isascii() or sheet.encoding.startswith("utf")
                    if is_sure or " " not in results.name_of(line.student):
                        names[line.student] = line.name
    return {student: name for student, name in names.items() if student in results.students}
