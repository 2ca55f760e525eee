"""Which system a sheet is from, and whose file is which, read from the names in a download."""

from dataclasses import replace
from pathlib import Path

from helpers.classroom.lms.blackboard import Blackboard
from helpers.classroom.lms.brightspace import Brightspace
from helpers.classroom.lms.canvas import Canvas
from helpers.classroom.lms.download import Entry, Notice
from helpers.classroom.lms.gradescope import Gradescope
from helpers.classroom.lms.moodle import Moodle
from helpers.classroom.lms.plain import LOOSE_FILE, Plain, student_name
from helpers.classroom.lms.sheet import Sheet, read_sheet
from helpers.classroom.lms.system import KnownNames, SystemWithSheet, Upload
from helpers.course import CourseError

# Canvas comes last, as its names are the loosest.
SYSTEMS = (Moodle(), Gradescope(), Blackboard(), Brightspace(), Canvas())


def read_lms_sheet(path: Path) -> tuple[SystemWithSheet, Sheet]:
    """Read a CSV file of grades, and tell which system it is from."""
    # Backwards, since Moodle's worksheet in another language is known only by its shape.
    systems = [system for system in reversed(SYSTEMS) if isinstance(system, SystemWithSheet)]
    for system in systems:
        if sheet := read_sheet(path, system.find_header):
            return system, sheet
    looks = ", nor ".join(system.sheet_looks for system in systems)
    raise CourseError(f"{path} is neither {looks}.")


def recognise(entries: list[Entry], known: KnownNames) -> tuple[list[Upload], list[Notice]]:
    """Each file with its sender, and a notice for each file that has none."""
    notices = [Notice(e.path, f"Refused: {e.refusal}.") for e in entries if e.leaves_folder]
    left = [entry for entry in entries if not entry.leaves_folder]
    while _is_wrapped([entry.parts for entry in left], known):
        left = [replace(entry, wrappers=entry.wrappers + 1) for entry in left]

    # In an LMS's download a stray notebook is not a student.
    is_from_lms = any(_is_lms_name(entry.parts[0]) for entry in left)
    uploads = []
    for system in SYSTEMS if is_from_lms else [Plain()]:
        named = [(e, match) for e in left if (match := system.pattern.fullmatch(e.parts[0]))]
        found = list(system.uploads(named, known))
        uploads += [each for each in found if isinstance(each, Upload)]
        notices += [each for each in found if isinstance(each, Notice)]
        settled = {each.entry.path if isinstance(each, Upload) else each.file for each in found}
        index = (system.index_page,) if named else None
        left = [entry for entry in left if entry.path not in settled and entry.parts != index]
    advice = f"To grade it, copy it to submitted/STUDENT/{known.assignment}/."
    cause = f"Its name does not say whose it is. {advice}"
    return uploads, notices + [Notice(entry.path, cause) for entry in left]


def _is_lms_name(name: str) -> bool:
    by_pattern = (system for system in SYSTEMS if not system.needs_index_page)
    return _is_needed_index(name) or any(system.pattern.fullmatch(name) for system in by_pattern)


def _is_needed_index(name: str) -> bool:
    return any(system.needs_index_page and name == system.index_page for system in SYSTEMS)


def _is_wrapped(paths: list[tuple[str, ...]], known: KnownNames) -> bool:
    """Whether there is one top folder that holds the class, rather than one student's work."""
    lesson = known.assignment
    holders = {parts[0] for parts in paths if student_name(parts, lesson) or len(parts) > 1}
    within = [parts[1:] for parts in paths if len(parts) > 1]
    if len(holders) != 1 or not within or any(_is_lms_name(parts[0]) for parts in paths):
        return False
    if any(_is_needed_index(parts[-1]) for parts in within if len(parts) <= 2):
        return True
    (top,) = holders
    work = [parts for parts in within if LOOSE_FILE.fullmatch(parts[-1])]
    is_named_for_all = top.casefold() in ("submissions", "submitted", lesson.casefold())
    if is_named_for_all or any(_is_lms_name(parts[0]) for parts in work or within):
        return True
    names = {student_name(parts, lesson) for parts in work}
    has_several = len(names) > 1 or any(len(parts) > 1 for parts in work)
    return top not in known.students and "" not in names and has_several
