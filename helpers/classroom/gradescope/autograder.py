"""Grade one submission on Gradescope, through the same pipeline as `grade`.

A student sees the results at once and may submit again. So the notebook runs twice: first in a
rehearsal, which gives every word that they see, and then on the hidden inputs, for the scores.
"""

import json
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from helpers.classroom.gradescope import guard, libraries, packing, results
from helpers.classroom.gradescope.limits import Limits
from helpers.classroom.gradescope.rehearsal import rehearsal_of
from helpers.classroom.gradescope.submitter import Submitter
from helpers.classroom.grading import variants
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.classroom.preprocessors import ExecuteConfined, HideTests
from helpers.classroom.runner import confine
from helpers.classroom.runner.session import SHARE_OF_TIME_LEFT
from helpers.classroom.submissions.cells import notes_of
from helpers.classroom.submissions.files import EXCHANGE_FILES, files_in
from helpers.whole_files import write_whole

# In the zip.
COURSE, LIMITS, REQUIREMENTS = "course", "limits.json", "requirements.txt"
STUDENT = "student"


class Stopped(BaseException):
    """The process was told to end. The pipeline would catch an `Exception`."""


def prepare(root: Path, began: float) -> int:
    """End the image's build: close the answers, and fail now if a blank notebook cannot run."""
    guard.close_package()
    with TemporaryDirectory() as scratch:
        run = _Run(root, Path(scratch), began)
        outcome = run.grade(run.assignment.release)[1]
    for remark in run.remarks:
        print(f"Warning: {remark}")
    if outcome.cause:
        print(f"The autograder does not work: {outcome.cause}", file=sys.stderr)
        return 1
    print(f"The autograder of {run.assignment.name} is ready.")
    return 0


def grade(root: Path, began: float) -> int:
    """Write results.json for the submission, whatever goes wrong."""
    signal.signal(signal.SIGTERM, _stop)
    try:
        with TemporaryDirectory() as scratch:
            found = _Run(root, Path(scratch), began).results()
    except Stopped:
        found = results.not_graded(results.OUT_OF_TIME, ["The autograder was told to stop."])
    except Exception:
        found = results.not_graded(results.OUR_FAULT, [traceback.format_exc()])
    write_whole(root / "results" / "results.json", json.dumps(found, indent=1, allow_nan=False))
    return 0


def _stop(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise Stopped


class _Run:
    """One start of the autograder, in a private copy of the packed course."""

    def __init__(self, root: Path, scratch: Path, began: float) -> None:
        self._root, self._began, source = root, began, root / "source"
        self._user = guard.student_user(root)
        self._limits = Limits(**json.loads((source / LIMITS).read_bytes()))
        self._submitter = Submitter.read(root)
        self.assignment = packing.unpack(shutil.copytree(source / COURSE, scratch / COURSE))
        # For the instructor, about this machine.
        self.remarks = [*libraries.differences((source / REQUIREMENTS).read_text("utf-8").split())]

    def results(self) -> dict[str, Any]:
        """What goes into results.json."""
        rehearsed, graded = self.grade(self._root / "submission")
        if graded.cause:
            is_theirs = not graded.is_our_fault and rehearsed.cause
            told = results.UNUSABLE.format(rehearsed.cause) if is_theirs else results.OUR_FAULT
            return results.not_graded(told, [graded.cause, *self.remarks])
        if rehearsed.cause:
            return results.not_graded(results.OUR_FAULT, [rehearsed.cause, *self.remarks])

        for_student: list[str] = []
        for_instructor: list[str] = []
        for notes in map(notes_of, rehearsed.notebooks.values()):
            if notes.ids_tried is not None:
                for_student.append(results.NO_ID)
            elif notes.student_id:
                told, flagged = self._submitter.remarks(notes.student_id)
                for_student += told
                for_instructor += flagged
        hide = HideTests(config=self.assignment.coursedir.config)
        for notebook in graded.notebooks.values():
            for_instructor += notes_of(notebook).attention
            hide.preprocess(notebook, {})
        for_instructor += self.remarks
        return results.graded(self.assignment, rehearsed, graded, for_student, for_instructor)

    def grade(self, submission: Path) -> tuple[GradingOutcome, GradingOutcome]:
        """The outcomes of the rehearsal and of the real grading."""
        submitted = self.assignment.submitted(STUDENT)
        submitted.mkdir(parents=True)
        for file, path in files_in(submission, EXCHANGE_FILES).items():
            (submitted / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, submitted / file)  # Among several notebooks, the dates count.

        # In this order nothing hidden can be in the rehearsal, even through a file left behind.
        ids, limits = self._submitter.ids, self._limits
        rehearsed = self._pass(rehearsal_of(self.assignment), ids, limits.rehearsal_ends)
        if any(map(variants.salts, self.assignment.masters)):
            # Otherwise a question's key could choose among the ids, and show in a problem's score.
            found = (notes_of(notebook).student_id for notebook in rehearsed.notebooks.values())
            ids = sorted({*found} - {""})
        graded = self._pass(self.assignment, ids, limits.grading_ends)

        left = self._began + limits.grading_ends - time.monotonic()
        timeouts = [notes_of(notebook).timed_out_at or 0 for notebook in graded.notebooks.values()]
        if max(timeouts, default=0) > max(SHARE_OF_TIME_LEFT * left, 0):
            self.remarks.append("Time ran short, so the later cells had less than their limit.")
        return rehearsed, graded

    def _pass(self, assignment: Assignment, ids: list[str], ends: float) -> GradingOutcome:
        """Put the submission through the pipeline, within Gradescope's limits."""
        config = assignment.coursedir.config
        memory = min(ExecuteConfined(config=config).memory_mb, self._limits.student_megabytes)
        config.ExecuteConfined.update(memory_mb=memory, user=self._user, ends_at=self._began + ends)
        pipeline = Pipeline(assignment)
        pipeline.own_ids = {STUDENT: ids}
        confine.adopt_orphans()
        try:
            return pipeline.grade(STUDENT, force=True)
        finally:
            if self._user is not None:
                guard.end_processes(self._user)
            shutil.rmtree(pipeline.staging, ignore_errors=True)
