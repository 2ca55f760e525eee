"""Leads in the ids that students typed."""

from collections import defaultdict
from collections.abc import Iterator

from helpers.classroom.leads.work import StudentWork
from helpers.classroom.reports.report import Lead


def shared_ids(works: list[StudentWork]) -> Iterator[Lead]:
    """A lead for each id that several students typed."""
    typed_by = defaultdict(list)
    for work in filter(lambda work: work.student_id, works):
        typed_by[work.student_id].append(work.student)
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
    for work in foreign:
        owner = owners.get(work.student_id)
        if owner or is_known_kind:
            whose = f"belongs to {owner}" if owner else "is nobody's on record"
            own = ", ".join(own_ids[work.student])
            evidence = f"The id {work.student_id} {whose}. Their own are: {own}."
            yield Lead("Not the student's own id", (work.student,), evidence)
