"""Run a lesson's own cells, so that a test and the page it backs cannot drift apart."""

import linecache
import runpy
import warnings
from functools import cache
from types import SimpleNamespace

from helpers import exercises
from helpers.course import BUNDLE, LESSONS, notebook_path, read_cells, topic

LESSON_OF = {exercise.id: lesson for lesson in LESSONS for exercise in exercises.of_lesson(lesson)}


@cache
def cells_of(lesson, folder="source"):
    return {cell["id"]: cell for cell in read_cells(notebook_path(BUNDLE / folder, lesson))}


def says(lesson, cell_id, *phrases):
    """Whether the page holds the words that a test backs, so that neither can change alone."""
    return all(phrase in cells_of(lesson)[cell_id]["source"] for phrase in phrases)


def as_learner(code, namespace=None):
    """Run code as a notebook cell would, and return its names."""
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    filename = f"<cell {hash(code)}>"
    linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
    exec(compile(code, filename, "exec"), namespace)
    return namespace


@cache
def run_cells(lesson, *cell_ids, folder="source"):
    """The names defined by a lesson's set-up cell and then these cells."""
    cells = cells_of(lesson, folder)
    return SimpleNamespace(**as_learner("\n".join(cells[name]["source"] for name in ("setup", *cell_ids))))


def answer_in(folder, exercise_id):
    return getattr(run_cells(LESSON_OF[exercise_id], exercise_id, folder=folder), exercise_id)


@cache
def _module_as_learner(lesson):
    with warnings.catch_warnings(action="ignore"):
        return runpy.run_module(f"helpers.exercises.{topic(lesson)}", run_name="__main__")


def learner_twin(exercise_id, answer):
    """An exercise's own sample answer, as if a learner had typed it, so that the rules apply to it."""
    return _module_as_learner(LESSON_OF[exercise_id])[answer.__name__]
