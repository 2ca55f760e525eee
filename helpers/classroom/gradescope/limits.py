"""Gradescope's limits on time and memory, and how the autograder shares them out."""

from dataclasses import dataclass

from helpers.course import CourseError

MINUTES, MEGABYTES = 10, 768
FEWEST_MINUTES, MOST_MINUTES = 2, 40
# What the grader and the libraries of the student's process take, with room to spare.
OUR_MEGABYTES = 512


@dataclass(frozen=True)
class Limits:
    """The assignment's settings on Gradescope. Each `*_ends` is in seconds from the start."""

    minutes: float = MINUTES
    megabytes: int = MEGABYTES

    @property
    def grading_ends(self) -> float:
        return 0.85 * 60 * self.minutes

    @property
    def process_ends(self) -> int:
        return round(0.9 * 60 * self.minutes)

    @property
    def student_megabytes(self) -> int:
        return self.megabytes - OUR_MEGABYTES

    @property
    def file_megabytes(self) -> int:
        """The largest file. Reading it as a notebook can take seven times its size."""
        return self.megabytes // 16

    def require_workable(self) -> None:
        if not FEWEST_MINUTES <= self.minutes <= MOST_MINUTES:
            raise CourseError(f"Give --minutes from {FEWEST_MINUTES} to {MOST_MINUTES}.")
        if self.megabytes < MEGABYTES:
            raise CourseError(f"The autograder needs --megabytes of {MEGABYTES} or more.")
