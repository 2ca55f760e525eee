"""Which system a sheet is from, and whose file is which, read from the names in a download."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from helpers.classroom.lms.blackboard import Blackboard
from helpers.classroom.lms.brightspace import Brightspace
from helpers.classroom.lms.canvas import Canvas
from helpers.classroom.lms.download import Entry, Problem
from helpers.classroom.lms.moodle import Moodle
from helpers.classroom.lms.plain import LOOSE_FILE, Plain, student_name
from helpers.classroom.lms.sheet import Sheet, read_sheet
from helpers.classroom.lms.system import System, SystemWithSheet, Upload
from helpers.course import CourseError

# Canvas comes last, as its names are the loosest.
SYSTEMS = (Moodle(), Blackboard(), Brightspace(), Canvas())


def read_lms_sheet(path: Path) -> tuple[SystemWithSheet, Sheet]:
    # Backwards, since Moodle's worksheet in another language is known only by its shape.
    systems = [system for system in reversed(SYSTEMS) if isinstance(system, SystemWithSheet)]
    for system in systems:
        if sheet := read_sheet(path, system.find_header):
            return system, sheet
    raise CourseError(f"{path} is neither {', nor '.join(system.sheet_looks for system in systems)}.")


def recognise(
    entries: list[Entry], lesson: str, *, students: Collection[str], lessons: Collection[str]
) -> tuple[list[Upload], list[Problem]]:
    """Each file with its sender, and the files that have none."""
    problems = [Problem(entry.path, f"Refused: {entry.refusal}.") for entry in entries if entry.leaves_folder]
    inside = [entry for entry in entries if not entry.leaves_folder]
    while _is_wrapped([entry.parts for entry in inside], lesson, students):
        inside = [replace(entry, wrappers=entry.wrappers + 1) for entry in inside]

    # In an LMS's download a stray notebook is not a student.
    systems: Collection[System] = SYSTEMS if any(_is_lms_name(e.parts[0]) for e in inside) else [Plain(lessons)]
    uploads = []
    for system in systems:
        named = [(entry, match) for entry in inside if (match := system.pattern.fullmatch(entry.parts[0]))]
        found = list(system.uploads(named, lesson, students))
        uploads += [each for each in found if isinstance(each, Upload)]
        problems += [each for each in found if isinstance(each, Problem)]
        settled = {each.entry.path if isinstance(each, Upload) else each.file for each in found}
        inside = [
            entry
            for entry in inside
            if entry.path not in settled and not (named and entry.parts == (system.index_page,))
        ]
    cause = f"Its name does not say whose it is. To grade it, copy it to submitted/STUDENT/{lesson}/."
    return uploads, problems + [Problem(entry.path, cause) for entry in inside]


def _is_lms_name(name: str) -> bool:
    return any(system.pattern.fullmatch(name) for system in SYSTEMS)


def _is_wrapped(paths: list[tuple[str, ...]], lesson: str, students: Collection[str]) -> bool:
    """Whether there is one top folder that holds the class, rather than one student's work."""
    holders = {parts[0] for parts in paths if student_name(parts, lesson) or len(parts) > 1}
    within = [parts[1:] for parts in paths if len(parts) > 1]
    if len(holders) != 1 or not within or any(_is_lms_name(parts[0]) for parts in paths):
        return False
    (top,) = holders
    work = [parts for parts in within if LOOSE_FILE.fullmatch(parts[-1])]
    is_named_for_all = top.casefold() in ("submissions", "submitted", lesson.casefold())
    if is_named_for_all or any(_is_lms_name(parts[0]) for parts in work or within):
        return True
    names = {student_name(parts, lesson) for parts in work}
    return top not in students and "" not in names and (len(names) > 1 or any(len(parts) > 1 for parts in work))
