"""A module for each lesson: its exercises' cases, hints and named mistakes, and its written question."""

from helpers import catalogue
from helpers.authoring import Exercise

find, every, of_lesson = catalogue.view(Exercise)
