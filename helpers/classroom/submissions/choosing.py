"""Find a student's notebook among their files, by its content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from helpers.classroom.submissions import escaping, statements
from helpers.classroom.submissions.cells import (
    ID_CELL,
    Notes,
    NotGraded,
    is_code,
    name,
    nbgrader_meta,
)
from helpers.classroom.submissions.dates import Dates, oldest_first
from helpers.classroom.submissions.files import EXCHANGE_FILES, files_in
from helpers.classroom.submissions.master import CLEARLY_CLOSER, Master, Similarity
from helpers.classroom.submissions.notebook_file import NotebookFile, read_submitted
from helpers.classroom.submissions.rebuild import ALSO, answer_texts
from helpers.classroom.submissions.stray_text import PARAGRAPH, words
from helpers.course import Cell

MOST_LISTED = 5
MEANT_AS_WORK = re.compile(r"\.(ipynb|pdf|zip|html)", re.IGNORECASE)
DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|txt|md|tex|html?|zip|png|jpe?g|heic|webp)$", re.IGNORECASE
)
LONGEST_SCRIPT = 1_000_000


@dataclass
class ChosenFile:
    """What to grade for one master. `file` is None if nothing was handed in for it."""

    cells: list[Cell]
    file: Path | None = None
    notes: Notes = field(default_factory=Notes)
    is_answered: bool = False
    # The answer cells that were left blank.
    blank: list[str] = field(default_factory=list)
    # The written answers that are so short that they may only point to another file.
    brief: list[str] = field(default_factory=list)


def choose(
    folder: Path, student: str, masters: Sequence[Master], others: Sequence[Master], dates: Dates | None = None
) -> list[ChosenFile]:
    """Choose a file for each of an assignment's `masters`. `others` are the rest of the course."""
    copies: dict[str, dict[str, NotebookFile]] = {master.name: {} for master in masters}
    # By file, why it is not graded. A suspect may hold work all the same.
    rejected: dict[str, str] = {}
    suspects: dict[str, str] = {}
    has_solutions = False
    files = files_in(folder, EXCHANGE_FILES)
    for file in oldest_first(files, dates or {}):
        may_hold_work = bool(MEANT_AS_WORK.search(file))
        try:
            notebook = read_submitted(files[file])
            if notebook.is_solution and "solutions" in Path(file).parts:
                has_solutions = True
                continue
            master = Similarity(notebook.cells).recognise(file, masters, others)
            if master is None:
                raise NotGraded("is a notebook, but not of this course")
            if not any(master is wanted for wanted in masters):
                may_hold_work = bool(answer_texts(master, notebook.cells))
                raise NotGraded(f"is another assignment, {master.assignment}")
            copies[master.name][file] = notebook
        except NotGraded as cause:
            (suspects if may_hold_work else rejected)[file] = escaping.text(f"{file} {cause}.")

    if not any(copies.values()):
        empty = f"The folder holds no files{' but the solutions' if has_solutions else ''}."
        raise NotGraded("\n".join([*(suspects or rejected).values()][:MOST_LISTED]) or empty)
    chosen = [_best(master, copies[master.name], student, others) for master in masters]
    code = "\n".join(_code(each.cells) for each in chosen)  # It names any helper file.
    causes = [cause for file, cause in suspects.items() if file not in code][:MOST_LISTED]
    attention = chosen[0].notes.attention
    if not any(each.is_answered for each in chosen):
        if causes:
            raise NotGraded("\n".join(["The only readable notebook has no answers.", *causes]))
        attention.append("Handed in without any answer.")
    attention += [f"Left out: {cause}" for cause in causes if ".ipynb" in cause.lower()]
    unread = {file: files[file] for file in (*suspects, *rejected)}
    for master, each in zip(masters, chosen, strict=True):
        _flag_work_beside(master, each, unread, code, {*suspects})
    if has_solutions:
        attention.append("Left out: the course's own solved notebooks, in solutions/.")
    return chosen


def _flag_work_beside(
    master: Master, chosen: ChosenFile, files: dict[str, Path], code: str, suspects: set[str]
) -> None:
    """Flag answers that may be in a document, or in a script that the notebook never runs."""
    wanted = frozenset().union(*(master.provides[cell] for cell in chosen.blank))
    found = []
    for file, path in files.items() if chosen.blank or chosen.brief else ():
        is_script = path.suffix.lower() == ".py" and path.stat().st_size <= LONGEST_SCRIPT
        if is_script and not re.search(rf"(?:import|from|run) .*{re.escape(path.stem)}", code):
            if statements.defined(path.read_text("utf-8", "replace")) & wanted:
                found.append(file)
        elif DOCUMENT.search(file) or (file in suspects and file not in code):
            found.append(file)
    if found:
        which, how = (chosen.blank, "Blank") if chosen.blank else (chosen.brief, "Very short")
        cells, listed = (", ".join(names[:MOST_LISTED]) for names in (which, found))
        remark = f"{how} in the notebook: {cells}. Look in {listed}, which was not graded."
        chosen.notes.flag(escaping.text(remark))


def _best(
    master: Master, copies: dict[str, NotebookFile], student: str, others: Sequence[Master]
) -> ChosenFile:
    """The one to grade among a master's copies, which come oldest first."""
    if not copies:
        missing = f"{master.name}.ipynb was not handed in, so it scores 0."
        return ChosenFile(master.cells, notes=Notes(attention=[missing] if master.provides else []))
    answers = {file: answer_texts(master, notebook.cells) for file, notebook in copies.items()}
    similarity = {file: Similarity(notebook.cells) for file, notebook in copies.items()}
    helpers = {}
    for file, notebook in copies.items():
        code = _code(notebook.cells)
        helpers[file] = [other for other in copies if other != file and Path(other).name in code]

    # Such as a fresh download with only the id typed, or a copy saved half way.
    lesser = {file for file in copies if any(_is_part(answers[file], x) for x in answers.values())}

    def rank(file: str) -> tuple[bool, ...]:
        """A helper may define an answer too, but the lesson runs it, or it lacks the text."""
        is_helper = any(file in used for used in helpers.values())
        has_code = any(master.provides[cell] for cell in answers[file]) or bool(helpers[file])
        is_copy = similarity[file](master) > 1
        return not is_helper, has_code, bool(answers[file]), is_copy, file not in lesser

    file = max(reversed(copies), key=rank)
    notebook = copies[file]
    notes = Notes(passed_at_home=notebook.passed, shown_at_home=notebook.shown)
    if _letters(Path(file).stem) != _letters(student) and file != f"{master.name}.ipynb":
        notes.repair("Notebook found under another name", escaping.text(file))
    same = {file, *helpers[file]}
    rivals = [f for f in copies if f not in same and answers[f] not in ({}, answers[file])]
    if rivals:
        newest = [each for each in copies if each in (file, *rivals)][-1]
        is_fuller = len(answers[file]) > len(answers[newest]) and similarity[newest](master) > 1
        which = "the newest" if file == newest else "the fuller" if is_fuller else "the lesson"
        others_named = ", ".join(rivals)
        notes.flag(f"Several notebooks hold answers. Graded {which}, {file}, not {others_named}.")
    least = similarity[file](master) + CLEARLY_CLOSER
    if closer := [other.assignment for other in others if similarity[file](other) >= least]:
        notes.flag(f"{file} was graded for its name, but is more like {closer[0]}.")
    if master.has_other_salt(notebook.cells):
        notes.flag(
            f"{file} was handed out from another course folder or assignment, or its salt was "
            "edited. So the problems that it showed are not the ones that were graded."
        )
    if not notebook.is_unicode:
        advice = "If its letters look garbled, save it as UTF-8."
        notes.flag(f"{file} is not in UTF-8, and was read as Windows-1252. {advice}")
    if notebook.is_solution:
        notes.flag(f"{file} is a copy of the course's own solved notebook.")
    notes.attention[:] = map(escaping.text, notes.attention)
    blank = [cell for cell in master.provides if cell not in (*answers[file], ID_CELL)]
    is_answered = bool(answers[file] or helpers[file])
    if is_answered and (lacking := _never_asked(master, notebook.cells, blank)):
        remark = f"may be another version of this assignment: it lacks {', '.join(lacking)}."
        notes.flag(escaping.text(f"{file} {remark}"))
    written = {name(cell) for cell in master.cells if not is_code(cell)}
    own = {cell: text.partition(ALSO)[0] for cell, text in answers[file].items() if cell in written}
    brief = [cell for cell, text in own.items() if len(words(text)) < PARAGRAPH]
    return ChosenFile(notebook.cells, notebook.path, notes, is_answered, blank, brief)


def _never_asked(master: Master, cells: list[Cell], blank: list[str]) -> list[str]:
    """The blank answers of which a notebook has no trace: no cell, no question and no check."""
    traces = "\n".join(f"{name(cell)} {cell['source']}" for cell in cells)
    is_copy = any(nbgrader_meta(cell) for cell in cells)
    return [answer for answer in blank if is_copy and answer not in traces]


def _is_part(answers: dict[str, str], others: dict[str, str]) -> bool:
    return answers.items() < others.items()


def _code(cells: list[Cell]) -> str:
    return "\n".join(cell["source"] for cell in cells if is_code(cell))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
