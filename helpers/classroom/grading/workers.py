"""Grade a class's submissions side by side, one on each core."""

import gc
import shutil
import signal
from collections.abc import Generator, Iterator
from concurrent import futures
from contextlib import closing, contextmanager
from itertools import islice, starmap
from multiprocessing import get_context
from multiprocessing.reduction import ForkingPickler

from nbformat import NotebookNode
from nbgrader.api import Gradebook, SubmittedAssignment
from sqlalchemy.exc import OperationalError

from helpers.classroom.folder import remove_folder
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.classroom.grading.variants import salts
from helpers.classroom.lms.identities import own_ids
from helpers.classroom.runner import confine, launch
from helpers.course import CourseError

_pipeline: Pipeline

# Left to itself, pickle would hand each key of a notebook to a method written in Python.
ForkingPickler.register(NotebookNode, lambda node: (NotebookNode, (dict(node),)))


def _start_worker(pipeline: Pipeline) -> None:
    global _pipeline
    _pipeline = pipeline
    if launch.FORKS:
        gc.freeze()
        confine.die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _grade(student: str, force: bool) -> GradingOutcome:
    return _pipeline.grade(student, force)


@contextmanager
def grading(
    pipeline: Pipeline, gradebook: Gradebook, students: list[str], jobs: int
) -> Iterator[Iterator[GradingOutcome]]:
    """Give the students' outcomes as they come, to be recorded inside the `with` block."""
    assignment = pipeline.assignment
    if any(map(salts, assignment.masters)):
        pipeline.own_ids = own_ids(gradebook, assignment)
    entry = gradebook.find_assignment(assignment.name)
    rows = gradebook.db.query(SubmittedAssignment.student_id).filter_by(assignment_id=entry.id)
    recorded = {student for (student,) in rows}
    work = [(student, pipeline.converter.force or student not in recorded) for student in students]
    remove_folder(pipeline.staging)
    try:
        with launch.warm_parent(), closing(_in_parallel(pipeline, work, jobs)) as outcomes:
            yield outcomes
    except OperationalError as error:
        advice = "Run the command again."
        raise CourseError(f"Cannot write the gradebook ({error.orig}). {advice}") from error
    finally:
        shutil.rmtree(pipeline.staging.parent, ignore_errors=True)


def _in_parallel(
    pipeline: Pipeline, work: list[tuple[str, bool]], jobs: int
) -> Generator[GradingOutcome, None, None]:
    """Few submissions are under way at a time, so memory does not grow with the class."""
    if (jobs := min(jobs, len(work))) <= 1:
        yield from starmap(pipeline.grade, work)
        return
    pool: futures.Executor
    if launch.FORKS:
        pool = futures.ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (pipeline,))
    else:
        pool = futures.ThreadPoolExecutor(jobs, initializer=_start_worker, initargs=(pipeline,))
    submissions = (pool.submit(_grade, *job) for job in work)
    running: set[futures.Future[GradingOutcome]] = set()
    try:
        while running := running.union(islice(submissions, 2 * jobs - len(running))):
            done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except futures.BrokenExecutor:
        advice = "Run the command again: it resumes."
        raise CourseError(f"A grading process was killed. {advice}") from None
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)
