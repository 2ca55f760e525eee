"""Share the submissions out among the cores."""

import gc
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
from itertools import islice, starmap
from multiprocessing import get_context

from helpers.classroom.grading.pipeline import Outcome, Pipeline
from helpers.classroom.runner import confine, launch
from helpers.course import CourseError

_pipeline: Pipeline


def _start_worker(pipeline: Pipeline) -> None:
    global _pipeline
    _pipeline = pipeline
    if launch.FORKS:
        gc.freeze()
        confine.die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _grade(student: str, force: bool) -> Outcome:
    return _pipeline.grade(student, force)


def in_parallel(pipeline: Pipeline, work: list[tuple[str, bool]], jobs: int) -> Iterator[Outcome]:
    """Outcomes as they come. Few are under way at a time, so memory does not grow with the class."""
    if (jobs := min(jobs, len(work))) <= 1:
        yield from starmap(pipeline.grade, work)
        return
    pool: Executor = (
        ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (pipeline,))
        if launch.FORKS
        else ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(pipeline,))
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
