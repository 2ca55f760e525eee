"""A module for each lesson: its exercises' cases, hints and named mistakes."""

from collections.abc import Iterator
from importlib import import_module

from helpers.checking import Exercise
from helpers.course import LESSONS, topic, unknown


def of_lesson(lesson: str) -> list[Exercise]:
    module = import_module(f"{__name__}.{topic(lesson)}")
    return [value for value in vars(module).values() if isinstance(value, Exercise)]


def every() -> Iterator[Exercise]:
    """All exercises in course order. Lazy, so an early lesson does not import what a later one needs."""
    for lesson in LESSONS:
        yield from of_lesson(lesson)


def find(exercise_id: str) -> Exercise:
    for exercise in every():
        if exercise.id == exercise_id:
            return exercise
    raise unknown("exercise", exercise_id, (exercise.id for exercise in every()))
