"""Leads in the ids that students typed."""

from collections import defaultdict
from collections.abc import Iterator

from helpers.classroom.leads.work import StudentWork
from helpers.classroom.reports.report import Lead


def shared_ids(works: list[StudentWork]) -> Iterator[Lead]:
    typed_by = defaultdict(list)
    for work in filter(lambda work: work.student_id, works):
        typed_by[work.student_id].append(work.student)
    for student_id, students in typed_by.items():
        if len(students) > 1:
            yield Lead(
                "One id for several students", tuple(students), f"Each has the id {student_id}."
            )


def foreign_ids(works: list[StudentWork], own_ids: dict[str, list[str]]) -> Iterator[Lead]:
    """An id that the LMS does not know counts only if the class was evidently asked for one that it does know."""
    owners = {student_id: student for student, ids in own_ids.items() for student_id in ids}
    typed = [work for work in works if work.student_id and work.student in own_ids]
    foreign = [work for work in typed if work.student_id not in own_ids[work.student]]
    is_known_kind = len(foreign) <= len(typed) / 2
    for work in foreign:
        owner = owners.get(work.student_id)
        if owner or is_known_kind:
            whose = f"belongs to {owner}" if owner else "is nobody's on record"
            evidence = f"The id {work.student_id} {whose}. Their own are: {', '.join(own_ids[work.student])}."
            yield Lead("Not the student's own id", (work.student,), evidence)
