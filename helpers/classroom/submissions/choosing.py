"""Find a student's notebook among their files, by its content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from helpers.classroom.submissions import escaping
from helpers.classroom.submissions.cells import Notes, NotGraded, is_code
from helpers.classroom.submissions.files import EXCHANGE_FILES, files_in
from helpers.classroom.submissions.master import CLEARLY_CLOSER, Master, Similarity
from helpers.classroom.submissions.notebook_file import NotebookFile, read_submitted
from helpers.classroom.submissions.rebuild import answers_in
from helpers.course import Cell

MOST_LISTED = 5
MEANT_AS_WORK = re.compile(r"\.(ipynb|pdf|zip|html)", re.IGNORECASE)


@dataclass
class ChosenFile:
    """What to grade for one master. `file` is None if nothing was handed in for it."""

    cells: list[Cell]
    file: Path | None = None
    notes: Notes = field(default_factory=Notes)
    is_answered: bool = False


def choose(
    folder: Path, student: str, masters: Sequence[Master], others: Sequence[Master]
) -> list[ChosenFile]:
    """A choice for each of an assignment's `masters`. `others` are the rest of the course."""
    copies: dict[str, dict[str, NotebookFile]] = {master.name: {} for master in masters}
    rejected: list[tuple[str, str]] = []
    suspects: list[tuple[str, str]] = []
    solved = False
    files = files_in(folder, EXCHANGE_FILES)
    for file in sorted(files, key=lambda file: files[file].stat().st_mtime):
        may_hold_work = bool(MEANT_AS_WORK.search(file))
        try:
            notebook = read_submitted(files[file])
            if notebook.is_solution and "solutions" in Path(file).parts:
                solved = True
                continue
            master = Similarity(notebook.cells).recognise(file, masters, others)
            if master is None:
                raise NotGraded("is a notebook, but not of this course")
            if not any(master is wanted for wanted in masters):
                may_hold_work = bool(answers_in(master, notebook.cells))
                raise NotGraded(f"is another assignment, {master.assignment}")
            copies[master.name][file] = notebook
        except NotGraded as cause:
            (suspects if may_hold_work else rejected).append(
                (file, escaping.text(f"{file} {cause}."))
            )

    if not any(copies.values()):
        causes = [cause for _, cause in (suspects or rejected)[:MOST_LISTED]]
        raise NotGraded(
            " ".join(causes) or f"The folder holds no files{' but the solutions' * solved}."
        )
    chosen = [_best(master, copies[master.name], student, others) for master in masters]
    code = "\n".join(cell["source"] for choice in chosen for cell in choice.cells if is_code(cell))
    causes = [cause for file, cause in suspects if file not in code][
        :MOST_LISTED
    ]  # A helper is named in the code.
    attention = chosen[0].notes.attention
    if not any(choice.is_answered for choice in chosen):
        if causes:
            raise NotGraded(" ".join(["The only readable notebook has no answers.", *causes]))
        attention.append("Handed in without any answer.")
    attention += [f"Left out: {cause}" for cause in causes if ".ipynb" in cause.lower()]
    attention += ["Left out: the course's own solved notebooks, in solutions/."] if solved else []
    return chosen


def _best(
    master: Master, oldest_first: dict[str, NotebookFile], student: str, others: Sequence[Master]
) -> ChosenFile:
    if not oldest_first:
        missing = (
            [f"{master.name}.ipynb was not handed in, so it scores 0."] if master.provides else []
        )
        return ChosenFile(master.cells, notes=Notes(attention=missing))
    answers = {file: answers_in(master, notebook.cells) for file, notebook in oldest_first.items()}
    code = {
        file: "\n".join(c["source"] for c in filter(is_code, nb.cells))
        for file, nb in oldest_first.items()
    }
    similarity = {file: Similarity(notebook.cells) for file, notebook in oldest_first.items()}
    used = {
        file: [other for other in code if other != file and Path(other).name in code[file]]
        for file in code
    }

    def rank(file: str) -> tuple[bool, bool, bool]:
        """A helper notebook may define an answer too, but the lesson runs it, or it has none of the lesson's text."""
        is_helper = any(file in helpers for helpers in used.values())
        return not is_helper, bool(answers[file] or used[file]), similarity[file](master) > 1

    file = max(reversed(oldest_first), key=rank)
    notebook, notes = oldest_first[file], Notes(passed_at_home=oldest_first[file].passed)
    if _letters(Path(file).stem) != _letters(student) and file != f"{master.name}.ipynb":
        notes.repair("Notebook found under another name", escaping.text(file))
    if differing := [
        other
        for other in answers
        if answers[other] not in ([], answers[file]) and other not in used[file]
    ]:
        which = (
            "the newest"
            if file == [name for name in answers if name in (file, *differing)][-1]
            else "the lesson"
        )
        notes.attention.append(
            f"Several notebooks hold answers. Graded {which}, {file}, not {', '.join(differing)}."
        )
    if closer := [
        other
        for other in others
        if similarity[file](other) >= similarity[file](master) + CLEARLY_CLOSER
    ]:
        notes.attention.append(
            f"{file} was graded for its name, but is more like {closer[0].assignment}."
        )
    if master.has_other_salt(notebook.cells):
        notes.attention.append(
            f"{file} was handed out from another course folder or assignment, or its salt was edited. "
            "So the problems that it showed are not the ones that were graded."
        )
    if not notebook.is_unicode:
        notes.attention.append(
            f"{file} is not in UTF-8, and was read as Windows-1252. If its letters look garbled, save it as UTF-8."
        )
    if notebook.is_solution:
        notes.attention.append(f"{file} is a copy of the course's own solved notebook.")
    notes.attention[:] = map(escaping.text, notes.attention)
    return ChosenFile(notebook.cells, notebook.path, notes, bool(answers[file] or used[file]))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
