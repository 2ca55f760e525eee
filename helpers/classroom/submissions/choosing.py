"""Find a student's notebook among their files, by its content."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from helpers.classroom.lms.intake import MAX_FILE_BYTES
from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import Notes, NotGraded
from helpers.classroom.submissions.master import Master, recognise
from helpers.classroom.submissions.notebook_file import read_submitted
from helpers.classroom.submissions.rebuild import answers_in
from helpers.course import Cell

CLUTTER = (".ipynb_checkpoints", "__MACOSX", "__pycache__", ".DS_Store", "._*")
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


def files_in(folder: Path, ignore: Sequence[str] = (), *, links: bool = False) -> dict[str, Path]:
    """The files below `folder`, by relative name. A student's link could lead to someone else's file."""
    found: dict[str, Path] = {}
    for parent, folders, files in os.walk(folder):
        for entries in (folders, files):
            entries[:] = sorted(e for e in entries if not any(fnmatch(e, bad) for bad in (*CLUTTER, *ignore)))
        paths = (Path(parent, file) for file in files)
        found |= {p.relative_to(folder).as_posix(): p for p in paths if p.is_file() and (links or not p.is_symlink())}
    return found


def choose(folder: Path, masters: Sequence[Master], others: Sequence[Master]) -> list[tuple[list[Cell], Notes]]:
    """The submitted cells for each of an assignment's `masters`. `others` are the rest of the course."""
    copies: dict[str, list[tuple[str, list[Cell]]]] = {master.name: [] for master in masters}
    rejected: dict[str, str] = {}
    files = files_in(folder, EXCHANGE_FILES)
    for file in sorted(files, key=lambda file: files[file].stat().st_mtime):
        try:
            if files[file].stat().st_size > MAX_FILE_BYTES:
                raise NotGraded(f"is larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
            cells = read_submitted(files[file])
            # The master with this file's name comes first, and so wins a tie.
            master = recognise(cells, [*sorted(masters, key=lambda m: m.name not in file), *others])
            if master is None:
                raise NotGraded("is a notebook, but not of this course")
            if not any(master is wanted for wanted in masters):
                raise NotGraded(f"is another assignment, {master.assignment}")
            copies[master.name].append((file, cells))
        except NotGraded as cause:
            rejected[file] = escaping.text(f"{file} {cause}.")

    chosen = [_best(master, copies[master.name]) for master in masters]
    suspects = [cause for file, cause in rejected.items() if re.search(r"\.(ipynb|pdf|zip|html)", file, re.I)]
    if not any(copies.values()):
        raise NotGraded(" ".join((suspects or [*rejected.values()])[:5]) or "The folder holds no files.")
    if not any(answered for _, _, answered in chosen):
        if suspects:
            raise NotGraded(" ".join(["The only readable notebook has no answers.", *suspects[:5]]))
        chosen[0][1].attention.append("Handed in without any answer.")
    chosen[0][1].attention += [f"Left out: {cause}" for cause in suspects[:5] if ".ipynb" in cause.lower()]
    return [(cells, notes) for cells, notes, _ in chosen]


def _best(master: Master, oldest_first: list[tuple[str, list[Cell]]]) -> tuple[list[Cell], Notes, bool]:
    notes = Notes()
    if not oldest_first:
        notes.attention.append(f"{master.name}.ipynb was not handed in, so it scores 0.")
        return master.cells, notes, False
    answers = {file: tuple(answers_in(master, cells)) for file, cells in oldest_first}
    answered = [(file, cells) for file, cells in oldest_first if answers[file]]
    file, cells = (answered or oldest_first)[-1]
    if file != f"{master.name}.ipynb":
        notes.repair("Notebook found under another name", escaping.text(file))
    if differing := [other for other, _ in answered if answers[other] != answers[file]]:
        notes.attention.append(
            escaping.text(f"Several notebooks hold answers. Graded the newest, {file}, not {', '.join(differing)}.")
        )
    return cells, notes, bool(answered)
