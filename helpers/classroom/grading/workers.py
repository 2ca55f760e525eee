"""Share the submissions out among the cores."""

import signal
from collections.abc import Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from itertools import islice
from multiprocessing import get_context
from multiprocessing.util import Finalize

from helpers.classroom.grading.pipeline import Grader, Outcome
from helpers.classroom.runner import confine
from helpers.classroom.runner.session import FORKS, end_warm_parent
from helpers.course import CourseError

_grader: Grader


def _start_worker(grader: Grader) -> None:
    global _grader
    _grader = grader
    if FORKS:
        confine.prctl(confine.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        Finalize(None, end_warm_parent, exitpriority=0)  # A worker runs no `atexit` function.


def _grade(student: str, force: bool) -> Outcome:
    return _grader.grade(student, force)


def in_parallel(grader: Grader, work: list[tuple[str, bool]], jobs: int) -> Iterator[Outcome]:
    """Outcomes as they come. Few are under way at a time, so memory does not grow with the class."""
    jobs = max(1, min(jobs, len(work)))
    pool: Executor = (
        ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (grader,))
        if FORKS
        else ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(grader,))
    )
    waiting, running = iter(work), set[Future[Outcome]]()
    try:
        while running := running | {pool.submit(_grade, *job) for job in islice(waiting, 2 * jobs - len(running))}:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenExecutor:
        raise CourseError("A grading process was killed. Run the command again: it resumes.") from None
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)
