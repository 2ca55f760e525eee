"""intake/LESSON.json: which LMS user each student was in that lesson.

The gradebook cannot hold this: it has one LMS id for a student, and Moodle one for each assignment.
"""

import json
from collections import defaultdict
from pathlib import Path
from typing import NotRequired, TypedDict

import msgspec
from nbgrader.coursedir import CourseDirectory

from helpers.classroom.folder import AssignmentFolders
from helpers.course import CourseError
from helpers.whole_files import write_whole


class Record(TypedDict):
    student: str
    late: bool
    name: NotRequired[str]  # As the LMS spells it. Version 1.0 did not keep it.
    attachment: NotRequired[tuple[int, str]]  # Canvas's id and name of one file. Nor these.
    ids: NotRequired[list[str]]  # Gradescope's student number and email address.
    group: NotRequired[str]  # The submission that they share with others.


Records = dict[str, Record]  # By `Sender.key`.


def read_records(coursedir: CourseDirectory) -> dict[str, Records]:
    """The records of every assignment."""
    records = {}
    for path in sorted(Path(coursedir.root, "intake").glob("*.json")):
        try:
            records[path.stem] = msgspec.json.decode(path.read_bytes(), type=Records)
        except (ValueError, msgspec.DecodeError) as error:
            advice = "Delete it and take in that download again."
            raise CourseError(f"{path} is damaged. {advice}") from error
    return records


def groups(records: Records) -> list[list[str]]:
    """The students who each got a copy of one submission."""
    members = defaultdict(set)
    for record in records.values():
        if "group" in record:
            members[record["group"]].add(record["student"])
    return [*map(sorted, members.values())]


def write_records(folders: AssignmentFolders, records: Records) -> None:
    path = Path(folders.coursedir.root, "intake", f"{folders.name}.json")
    path.parent.mkdir(exist_ok=True)
    write_whole(path, json.dumps(records, indent=1, ensure_ascii=False, sort_keys=True))
