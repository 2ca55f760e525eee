"""Exercises that differ for each student, a module for each lesson."""

from helpers import catalogue
from helpers.authoring.problem import Problem, Variant, normalized, salt_for
from helpers.problems.replaced import Replaced

__all__ = ["Problem", "Replaced", "Variant", "every", "find", "normalized", "of_lesson", "salt_for"]

find, every, of_lesson = catalogue.view(Problem)
