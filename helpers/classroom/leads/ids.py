"""Leads in the ids that students typed."""

from collections import defaultdict
from collections.abc import Iterator

from helpers.classroom.leads.work import StudentWork
from helpers.classroom.reports.report import Lead


def shared_ids(works: list[StudentWork]) -> Iterator[Lead]:
    """A lead for each id that several students typed."""
    typed_by = defaultdict(list)
    for work in works:
        for student_id in work.ids:
            typed_by[student_id].append(work.student)
    for student_id, students in typed_by.items():
        if len(students) > 1:
            evidence = f"Each has the id {student_id}."
            yield Lead("One id for several students", tuple(students), evidence)


def foreign_ids(works: list[StudentWork], own_ids: dict[str, list[str]]) -> Iterator[Lead]:
    """A lead for each id that is a classmate's, or unknown where most typed a known one."""
    owners = {student_id: student for student, ids in own_ids.items() for student_id in ids}
    typed = [work for work in works if work.student_id and work.student in own_ids]
    foreign = [work for work in typed if work.student_id not in own_ids[work.student]]
    is_known_kind = len(foreign) <= len(typed) / 2
    for work in typed:
        own = own_ids[work.student]
        for student_id in (each for each in work.ids if each not in own):
            owner = owners.get(student_id)
            # Beside an id of their own, one that is nobody's is a slip that they corrected.
            if owner or (is_known_kind and student_id == work.student_id):
                whose = f"belongs to {owner}" if owner else "is nobody's on record"
                evidence = f"The id {student_id} {whose}. Their own are: {', '.join(own)}."
                yield Lead("Not the student's own id", (work.student,), evidence)
