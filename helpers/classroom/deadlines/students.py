"""Find the student whom an instructor means by an id, a name, a login or an email address."""

import re
from difflib import get_close_matches

from nbgrader.api import Gradebook

from helpers.classroom.deadlines.schedule import Deadlines
from helpers.classroom.folder import AssignmentFolders
from helpers.classroom.lms.identities import own_ids
from helpers.classroom.lms.names import safe_id, with_id
from helpers.classroom.lms.scores import ClassResults


class Directory:
    """The gradebook's students, and the rows of the class list that have no id here yet."""

    def __init__(self, gradebook: Gradebook, folders: AssignmentFolders) -> None:
        results = ClassResults(gradebook, folders)
        self.ids = set(results.students)
        self.names: dict[str, str] = {}
        self._spellings: dict[str, set[str]] = {}
        for who, ids in own_ids(gradebook, folders).items():
            # A row of the class list goes by "Name (id)".
            name = results.full_name(who) if who in self.ids else who.rsplit(" (", 1)[0]
            self.names[who] = name
            texts = who, name, results.name_of(who), *ids
            self._spellings[who] = {"".join(_words(text)) for text in texts}

    def label(self, who: str) -> str:
        return with_id(self.names[who], who) if who in self.ids else who

    def find(self, typed: str) -> list[str]:
        """Everyone whom it fits. Case, accents and which name comes first do not matter."""
        if typed in self.ids:
            return [typed]
        words = _words(typed)
        turns = {"".join(words[at:] + words[:at]) for at in range(len(words))}
        return sorted(who for who, spellings in self._spellings.items() if turns & spellings)

    def nearest(self, typed: str) -> list[str]:
        """Up to three whom a slip or a part of a name may stand for."""
        words = _words(typed)
        return [
            who
            for who, spellings in sorted(self._spellings.items())
            if set(words) <= set(_words(self.names[who]))
            or get_close_matches("".join(words), spellings, cutoff=0.75)
        ][:3]


def match_extensions(gradebook: Gradebook, folders: AssignmentFolders) -> list[tuple[str, str]]:
    """Give each waiting extension to its student. Returns who needs a look, and why."""
    deadlines = Deadlines.read(folders)
    if not deadlines.extensions:
        return []
    directory, remarks = Directory(gradebook, folders), []
    for extension in deadlines.extensions:
        found, typed = directory.find(extension.typed), extension.typed
        if not extension.student and len(found) == 1 and found[0] in directory.ids:
            extension.student = found[0]
            deadlines.write(folders)
        if len(found) > 1:
            everyone = "; ".join(map(directory.label, found))
            holder = f"It counts for {extension.student or 'none of them'}."
            advice = "Remove it, and give `extend` the id."
            remark = f'The extension for "{typed}" fits several: {everyone}. {holder} {advice}'
            remarks.append((extension.student or typed, remark))
        elif not found and not extension.student:
            advice = "It waits for their work. If the name is a slip, remove it with `extend`."
            remarks.append((typed, f"Has an extension, but is no known student. {advice}"))
    return remarks


def _words(text: str) -> list[str]:
    """Digits stay, as they tell sample01 from sample02."""
    return [word for word in re.split(r"[_.@-]+", safe_id(text).casefold()) if word]
