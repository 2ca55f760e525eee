"""Exercises that differ for each student, a module for each lesson."""

from collections.abc import Iterator
from importlib import import_module

from helpers.course import LESSONS, topic, unknown
from helpers.problems.problem import PREFIX, Problem, Variant, normalized, salt_for

__all__ = ["PREFIX", "Problem", "Variant", "every", "find", "normalized", "of_lesson", "salt_for"]


def of_lesson(lesson: str) -> list[Problem]:
    if lesson == LESSONS[0]:
        return []
    module = import_module(f"{__name__}.{topic(lesson)}")
    return [value for value in vars(module).values() if isinstance(value, Problem)]


def every() -> Iterator[Problem]:
    for lesson in LESSONS:
        yield from of_lesson(lesson)


def find(problem_id: str) -> Problem:
    for problem in every():
        if problem.id == problem_id:
            return problem
    raise unknown("problem", problem_id, (problem.id for problem in every()))
