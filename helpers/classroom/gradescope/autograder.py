"""Grade one submission on Gradescope, through the same pipeline as `grade`."""

import json
import shutil
import signal
import sys
import time
import traceback
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

from helpers.authoring import Problem, Question
from helpers.classroom.gradescope import guard, libraries, packing, results
from helpers.classroom.gradescope.limits import Limits
from helpers.classroom.gradescope.submitter import Submitter
from helpers.classroom.grading import variants
from helpers.classroom.grading.pipeline import GradingOutcome, Pipeline
from helpers.classroom.preprocessors import ExecuteConfined
from helpers.classroom.runner.session import SHARE_OF_TIME_LEFT
from helpers.classroom.submissions.cells import notes_of
from helpers.classroom.submissions.files import EXCHANGE_FILES, MEGABYTE, files_in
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
        run.take_in(run.assignment.release)
        outcome = run.grade()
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
        packed = packing.unpack(shutil.copytree(source / COURSE, scratch / COURSE))
        # Student code could tell a wrong answer to a question by the retries that follow it.
        self.assignment = replace(packed, reveals_keys=False)
        # For the instructor, about this machine.
        self.remarks = [*libraries.differences((source / REQUIREMENTS).read_text("utf-8").split())]

    def results(self) -> dict[str, Any]:
        """What goes into results.json."""
        left_out = self.take_in(self._root / "submission")
        outcome = self.grade()
        if outcome.cause:
            unusable = results.UNUSABLE.format(" ".join(left_out) or outcome.cause)
            told = results.OUR_FAULT if outcome.is_our_fault else unusable
            return results.not_graded(told, [*left_out, outcome.cause, *self.remarks])
        for_student, for_instructor = [*left_out], [*left_out]
        for master in self.assignment.masters:
            notes = notes_of(outcome.notebooks[master.name])
            if variants.salts(master, Problem | Question) and not notes.student_id:
                for_student.append(results.NO_ID)
            for used in filter(None, [notes.student_id, *notes.other_ids.values()]):
                told_of_id, flagged = self._submitter.remarks(used)
                for_student += told_of_id
                for_instructor += flagged
            for_instructor += notes.attention
        for_instructor += self.remarks
        return results.graded(self.assignment, outcome, for_student, for_instructor)

    def take_in(self, submission: Path) -> list[str]:
        """Copy a folder's files into the course. Returns a sentence on each that is too large."""
        submitted, left_out = self.assignment.submitted(STUDENT), []
        most = self._limits.file_megabytes
        submitted.mkdir(parents=True)
        for file, path in files_in(submission, EXCHANGE_FILES).items():
            if path.stat().st_size > most * MEGABYTE:
                advice = " Clear its outputs, and save it again." * file.endswith(".ipynb")
                left_out.append(f"{file} is past the limit of {most} MB, and was left out.{advice}")
            else:
                (submitted / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, submitted / file)  # Among several notebooks, the dates count.
        return left_out

    def grade(self) -> GradingOutcome:
        """Put what was taken in through the pipeline, within Gradescope's limits."""
        config, ends_at = self.assignment.coursedir.config, self._began + self._limits.grading_ends
        usual = ExecuteConfined(config=config)
        memory = min(usual.memory_mb, self._limits.student_megabytes)
        config.ExecuteConfined.update(memory_mb=memory, user=self._user, ends_at=ends_at)
        # No process that the student hears from may start after one that had a hidden input.
        config.ExecuteConfined.tries_other_draws = True
        pipeline = Pipeline(self.assignment)
        pipeline.own_ids = {STUDENT: self._submitter.ids}
        try:
            outcome = pipeline.grade(STUDENT, force=True)
        finally:
            if self._user is not None:
                guard.end_processes(self._user)

        notes = [*map(notes_of, outcome.notebooks.values())]
        last_limit = SHARE_OF_TIME_LEFT * (ends_at - time.monotonic())
        if any(each.timed_out_at for each in notes) and last_limit < usual.seconds:
            self.remarks.append("Time ran short, so the later cells had less than their limit.")
        if memory < usual.memory_mb and any("MemoryError" in str(n.attention) for n in notes):
            self.remarks.append(f"Student code has {memory} MB here. `grade` gives it more.")
        return outcome
