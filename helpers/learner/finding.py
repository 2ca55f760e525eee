"""Find a learner's notebooks: in a folder of lessons, or handed out alone under any name."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from helpers.course import LESSONS, CourseError, notebook_path, read_cells
from helpers.learner.answer_code import saved_answers
from helpers.learner.passes import checked_in_kernel, kernel
from helpers.learner.states import outline


def find_folder(folder: Path | None) -> Path | None:
    here = Path.cwd()
    for candidate in [folder] if folder else [here / "work", here, here.parent]:
        if any(os.path.exists(notebook_path(candidate, lesson)) for lesson in LESSONS):
            return candidate
    return None


def find_notebook(lesson: str) -> Path:
    """The saved copy of `lesson` that the learner most likely has open, or else where it would be."""
    names = outline(lesson).keys()
    found = next((path for path in _notebooks_here(lesson) if names & _cell_names(path)), None)
    root = find_folder(None)
    if found is None and root and notebook_path(root, lesson).exists():
        return notebook_path(root, lesson)
    return found or Path.cwd() / f"{lesson}.ipynb"


def lesson_here() -> str | None:
    """The lesson that is saved here or, as Colab keeps a notebook elsewhere, whose checks ran in this kernel."""
    for names in chain(map(_cell_names, _notebooks_here(LESSONS[0])), [set(checked_in_kernel())]):
        for lesson in LESSONS:
            if names & outline(lesson).keys():
                return lesson
    return None


def has_solutions(lesson: str) -> bool:
    return any(os.path.isfile(notebook_path(parent / "solutions", lesson)) for parent in Path.cwd().parents[:2])


def _notebooks_here(lesson: str) -> Iterator[Path]:
    # JupyterLab and VS Code each tell the kernel its notebook's name, which a rename leaves out of date.
    names = kernel().user_ns if kernel() else {}
    yield from (Path.cwd() / Path(names[key]).name for key in ("__session__", "__vsc_ipynb_file__") if names.get(key))
    yield Path.cwd() / f"{lesson}.ipynb"
    yield from sorted(filter(os.path.isfile, Path.cwd().glob("*.ipynb")), key=os.path.getmtime, reverse=True)


def _cell_names(path: Path) -> set[str]:
    try:
        return set(saved_answers(read_cells(path)))
    except CourseError:
        return set()
