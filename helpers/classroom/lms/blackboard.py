"""Blackboard: its download of attempts. A student's id is their user name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from helpers.classroom.lms.download import DAMAGE, Entry
from helpers.classroom.lms.system import KnownNames, Named, Sender, System, Upload

_RECEIPT = "Blackboard receipt.txt"
# What follows "Lesson_" in "Lesson_3_jdoe", or "Lab_" in "Lab_part 2_jdoe", is still the title.
_USER_NAME = re.compile(r"(?!\d{1,2}_)\S+")


class Blackboard(System):
    name = "blackboard"
    ids_in_gradebook = True
    pattern = re.compile(
        r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
    )

    def uploads(self, files: Named, known: KnownNames) -> Iterator[Upload]:
        names = sorted({match["who"] for _, match in files})
        title, *other_titles = _possible_titles(names, known)
        receipts = (entry for entry, match in files if not match["file"])
        real_names = dict(filter(None, map(_user_and_name, receipts)))
        for entry, match in files:
            user, warning = match["who"].removeprefix(title), ""
            if other_titles and match["who"] == names[0]:
                others = " or ".join(names[0].removeprefix(other) for other in other_titles)
                reading = f'The assignment is read as "{title[:-1]}" and the user name as {user}.'
                warning = f"{reading} It may be {others}."
            with suppress(ValueError):
                attempted = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").astimezone()
                name = entry.name_or(match["file"] or _RECEIPT)
                sender = Sender(self, user, real_names.get(user, user), login=user)
                yield Upload(entry, sender, name, attempted, warning=warning)


def _user_and_name(receipt: Entry) -> tuple[str, str] | None:
    """Read a receipt's first line, "Name: Jane Doe (jdoe)"."""
    if receipt.refusal:
        return None
    with suppress(*DAMAGE, OSError), receipt.open() as file:
        line = file.readline(300).decode(errors="replace").strip()
        if match := re.fullmatch(r"[^:]+: *(.+) \((\S+)\)", line):
            return match[2], match[1]
    return None


def _possible_titles(names: list[str], known: KnownNames) -> list[str]:
    """The assignment titles that fit every TITLE_USER name, the likeliest first."""
    starts = [name[: match.end()] for name in names[:1] for match in re.finditer("_", name)]
    shared = [start for start in starts if all(name.startswith(start) for name in names)] or [""]
    users = {start: [name.removeprefix(start) for name in names] for start in shared}
    sure = [start for start in shared if any(user in known.students for user in users[start])]
    ending = f"{known.assignment.casefold()}_"
    sure += [start for start in shared if start.casefold().endswith(ending)]
    possible = [start for start in shared if all(map(_USER_NAME.fullmatch, users[start]))]
    # What several students share is more likely the title's.
    return sure[:1] or (possible[::-1] if names[1:] else possible) or shared[-1:]
