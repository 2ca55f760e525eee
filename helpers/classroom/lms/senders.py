"""Whose file is which, read from the names in a download."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from helpers.classroom.lms.download import Entry, Problem

Parts = tuple[str, ...]

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
# Canvas's ids never start with 0, which tells them from the number in "<student>_2026_03_distances".
_CANVAS = re.compile(
    r"(?:(?P<name>[\w-]*?)_)??(?P<late>(?:LATE|late)_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<page>text|link)\.html)"
)
_LOOSE_FILE = re.compile(r"(?P<stem>.+?)(?: ?\(\d+\)|-Copy\d+)*(?:\.ipynb(?:\.\w+)?|\.zip)", re.IGNORECASE)

BLACKBOARD_RECEIPT = "Blackboard receipt.txt"


@dataclass(frozen=True, order=True)
class Sender:
    """A student as the download knows them."""

    system: str
    id: str
    name: str

    @property
    def key(self) -> str:
        return f"{self.system}:{self.id}"


@dataclass(frozen=True)
class Upload:
    entry: Entry
    sender: Sender
    name: str
    attempted: datetime | None = None
    attachment: int = 0
    late: bool = False


def recognise(
    entries: list[Entry], lesson: str, *, students: Collection[str], lessons: Collection[str]
) -> tuple[list[Upload], list[Problem]]:
    """Each file with its sender, and the files that have none."""
    problems = [Problem(entry.path, f"Refused: {entry.refusal}.") for entry in entries if entry.leaves_folder]
    inside = [(entry, entry.parts) for entry in entries if not entry.leaves_folder]
    while _is_wrapped([parts for _, parts in inside], lesson, students):
        inside = [(entry, parts[1:] or parts) for entry, parts in inside]

    # Blackboard puts the assignment's title, which may hold "_", before each user name.
    titled = [match["who"] for _, parts in inside if (match := _BLACKBOARD.fullmatch(parts[0]))]
    title = _shared_title(titled, students)
    from_lms = [_from_lms(entry, parts, title) for entry, parts in inside]
    # In an LMS's download a stray notebook is not a student.
    is_plain = not any(from_lms)

    uploads = []
    for (entry, parts), upload in zip(inside, from_lms, strict=True):
        if is_plain and len(parts) > 2 and parts[1] != lesson and parts[1] in lessons:
            problems.append(Problem(entry.path, f"Not taken: it is in the folder of {parts[1]}."))
        elif upload:
            uploads.append(upload)
        elif is_plain and (name := _plain_name(parts, lesson)):
            uploads.append(Upload(entry, Sender("plain", name, name), parts[-1]))
        else:
            cause = f"Its name does not say whose it is. To grade it, copy it to submitted/STUDENT/{lesson}/."
            problems.append(Problem(entry.path, cause))
    return uploads, problems


def _from_lms(entry: Entry, parts: Parts, title: str) -> Upload | None:
    if match := _MOODLE.fullmatch(parts[0]):
        name = parts[-1] if len(parts) > 1 else match["file"] or parts[0]
        return Upload(entry, Sender("moodle", match["id"], match["name"].strip()), name)
    if match := _BLACKBOARD.fullmatch(parts[0]):
        user = match["who"].removeprefix(title)
        try:
            attempted = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").astimezone()
        except ValueError:
            return None
        name = parts[-1] if len(parts) > 1 else match["file"] or BLACKBOARD_RECEIPT
        return Upload(entry, Sender("blackboard", user, user), name, attempted=attempted)
    if match := _CANVAS.fullmatch(parts[0]):
        name = parts[-1] if len(parts) > 1 else match["file"] or f"{match['page']}.html"
        sender = Sender("canvas", match["id"], match["name"] or "")
        return Upload(entry, sender, name, attachment=int(match["attachment"] or 0), late=bool(match["late"]))
    return None


def _shared_title(names: list[str], students: Collection[str]) -> str:
    """The start, up to a "_", that all the names have: one that leaves a known student, or the longest."""
    first = names[0] if names else ""
    starts = [first[: match.end()] for match in re.finditer("_", first)]
    shared = [start for start in starts if all(name.startswith(start) for name in names)] or [""]
    known = (start for start in shared if any(name.removeprefix(start) in students for name in names))
    return next(known, shared[-1])


def _plain_name(parts: Parts, lesson: str) -> str:
    """The student that a top folder or a loose notebook is named after, or "" if none."""
    if len(parts) > 1:
        name = parts[0]
    elif match := _LOOSE_FILE.fullmatch(parts[0]):
        name = match["stem"]
    else:
        return ""
    # "<student>_<lesson>" has to give the same student in every lesson.
    return re.sub(rf"(?:^|[ _-]+){re.escape(lesson)}(?:$|[ _-]+)", " ", name, flags=re.IGNORECASE).strip()


def _is_lms_name(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_MOODLE, _BLACKBOARD, _CANVAS))


def _is_wrapped(paths: list[Parts], lesson: str, students: Collection[str]) -> bool:
    """Whether there is one top folder that holds the class, rather than one student's work."""
    holders = {parts[0] for parts in paths if _plain_name(parts, lesson) or len(parts) > 1}
    within = [parts[1:] for parts in paths if len(parts) > 1]
    if len(holders) != 1 or not within or any(_is_lms_name(parts[0]) for parts in paths):
        return False
    (top,) = holders
    if top.casefold() in ("submissions", "submitted", lesson.casefold()):
        return True
    work = [parts for parts in within if _LOOSE_FILE.fullmatch(parts[-1])]
    if any(_is_lms_name(parts[0]) for parts in work or within):
        return True
    names = {_plain_name(parts, lesson) for parts in work}
    if top in students or "" in names:
        return False
    return len(names) > 1 or any(len(parts) > 1 for parts in work)
