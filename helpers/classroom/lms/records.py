"""intake/LESSON.json: which LMS user each student was in that lesson.

It is a file, since the gradebook has one LMS id for a student and Moodle has one for each assignment.
"""

import json
from pathlib import Path
from typing import NotRequired, TypedDict

import msgspec
from nbgrader.coursedir import CourseDirectory

from helpers.course import CourseError


class Record(TypedDict):
    student: str
    late: bool
    name: NotRequired[str]  # As the LMS spells it. Version 1.0 did not keep it.
    attachment: NotRequired[tuple[int, str]]  # Canvas's id and name of one file. Nor did it keep these.


def read_records(coursedir: CourseDirectory) -> dict[str, dict[str, Record]]:
    """By lesson, then by `Sender.key`."""
    records = {}
    for path in sorted(Path(coursedir.root, "intake").glob("*.json")):
        try:
            records[path.stem] = msgspec.json.decode(path.read_bytes(), type=dict[str, Record])
        except (ValueError, msgspec.DecodeError) as error:
            raise CourseError(f"{path} is damaged. Delete it and take in that download again.") from error
    return records


def write_records(coursedir: CourseDirectory, lesson: str, records: dict[str, Record]) -> None:
    draft = Path(coursedir.root, "intake", f"{lesson}.tmp")
    draft.parent.mkdir(exist_ok=True)
    draft.write_text(json.dumps(records, indent=1, ensure_ascii=False, sort_keys=True), encoding="utf-8")
    draft.replace(draft.with_suffix(".json"))
