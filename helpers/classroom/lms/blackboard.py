"""Blackboard: its download of attempts. A student's id is their user name, so the plain CSV holds that."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime

from helpers.classroom.lms.system import Named, Sender, System, Upload

_RECEIPT = "Blackboard receipt.txt"
# What follows "Lesson_" in "Lesson_3_jdoe", or "Lab_" in "Lab_part 2_jdoe", is still the title.
_USER_NAME = re.compile(r"(?!\d{1,2}_)\S+")


class Blackboard(System):
    name = "blackboard"
    ids_in_gradebook = True
    pattern = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")

    def uploads(self, files: Named, lesson: str, students: Collection[str]) -> Iterator[Upload]:
        names = sorted({match["who"] for _, match in files})
        title, *other_titles = _possible_titles(names, lesson, students)
        for entry, match in files:
            user, doubt = match["who"].removeprefix(title), ""
            if other_titles and match["who"] == names[0]:
                others = " or ".join(names[0].removeprefix(other) for other in other_titles)
                doubt = f'The assignment is read as "{title[:-1]}" and the user name as {user}. It may be {others}.'
            with suppress(ValueError):
                attempted = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").astimezone()
                name = entry.name_or(match["file"] or _RECEIPT)
                yield Upload(entry, Sender(self, user, user), name, attempted=attempted, doubt=doubt)


def _possible_titles(names: list[str], lesson: str, students: Collection[str]) -> list[str]:
    """Each name is TITLE_USER, and either part may hold "_". The likeliest title comes first."""
    starts = [name[: match.end()] for name in names[:1] for match in re.finditer("_", name)]
    shared = [start for start in starts if all(name.startswith(start) for name in names)] or [""]
    known = [start for start in shared if any(name.removeprefix(start) in students for name in names)]
    as_lesson = [start for start in shared if start.casefold().endswith(f"{lesson.casefold()}_")]
    possible = [start for start in shared if all(_USER_NAME.fullmatch(name.removeprefix(start)) for name in names)]
    # What several students share is more likely the title's.
    return (known + as_lesson)[:1] or (possible[::-1] if names[1:] else possible) or shared[-1:]
