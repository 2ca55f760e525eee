"""`scaling-course gradescope`: write an autograder to upload, and say how to set it up there."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.converters import Autograde

from helpers import content
from helpers.classroom.folder import (
    open_course,
    open_gradebook,
    step_holding,
    write_keeping_earlier,
)
from helpers.classroom.gradescope import libraries, packing, results
from helpers.classroom.gradescope.archive import zipped
from helpers.classroom.gradescope.autograder import COURSE, LIMITS, REQUIREMENTS
from helpers.classroom.gradescope.limits import MEGABYTES, MINUTES, Limits
from helpers.classroom.gradescope.wheel import course_wheel
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.grading.pipeline import Pipeline
from helpers.classroom.preprocessors import ExecuteConfined
from helpers.classroom.runner import confine
from helpers.classroom.runner.session import SHARE_OF_TIME_LEFT
from helpers.classroom.submissions.cells import is_code, is_test, name, nbgrader_meta
from helpers.classroom.submissions.files import MEGABYTE
from helpers.course import CourseError, exercise_of

SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(
    title: str, to: Path, *, minutes: int | None, megabytes: int | None, packages: Sequence[str]
) -> int:
    """Write the autograder of a lesson or assignment."""
    coursedir = open_course(Path.cwd())
    limits = Limits(minutes or MINUTES, megabytes or MEGABYTES)
    limits.require_workable()
    if to.suffix.lower() != ".zip" or to.is_dir():
        raise CourseError("An autograder is a zip, so give --to a file name that ends in .zip.")
    if step := step_holding(coursedir, to, "source", "release", "submitted", "feedback"):
        advice = f"Write it elsewhere, such as {to.name}."
        raise CourseError(f"An autograder in {step}/ could reach the students. {advice}")
    with open_gradebook(coursedir) as gradebook:
        assignment = Assignment.load(Path(title).name, coursedir, gradebook)
    _require_python(assignment)
    converter = Pipeline(assignment).converter
    course = packing.pack(assignment, converter)
    pins = libraries.pins(_code(assignment, course), packages)
    _try_apart(course, Path(coursedir.root))

    wheel_name, wheel = course_wheel()
    files = {script: _script(script, limits) for script in SCRIPTS}
    files |= {wheel_name: wheel, LIMITS: json.dumps(asdict(limits)).encode()}
    files[REQUIREMENTS] = "".join(f"{pin}\n" for pin in pins).encode()
    files |= {f"{COURSE}/{file}": data for file, data in course.items()}
    write_keeping_earlier(to, zipped(files, executable=SCRIPTS))

    size = to.stat().st_size / MEGABYTE
    print(f"Wrote {to} ({size:.1f} MB). It holds the answers, so keep it from the students.")
    if own := [file for file in course if not file.startswith(("release/", packing.DESCRIPTION))]:
        print(f"It also carries: {', '.join(own)}")
    _print_settings(assignment, limits)
    for warning in _warnings(assignment, converter, limits):
        print(f"Warning: {warning}")
    return 0


def _require_python(assignment: Assignment) -> None:
    for master in assignment.masters:
        language = master.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            fault = f"{master.name}.ipynb is in {language}"
            raise CourseError(f"The autograder runs only Python, and {fault}.")


def _code(assignment: Assignment, course: dict[str, bytes]) -> list[str]:
    """All of the instructor's code that the autograder carries."""
    code = [data.decode(errors="replace") for file, data in course.items() if file.endswith(".py")]
    for master in assignment.masters:
        for cell in filter(is_code, master.cells):
            code += [master.full_source(cell), master.solutions.get(name(cell), "")]
    return code


def _try_apart(course: dict[str, bytes], root: Path) -> None:
    """Stop if a check needs something of the course folder that was not packed."""
    search_path = [*sys.path]
    with TemporaryDirectory() as folder:
        for file, data in course.items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(data)
        try:
            Pipeline(packing.unpack(Path(folder)))
        except CourseError as error:
            advice = "If an item reads a file, list it in the item's `data`."
            raise CourseError(f"It would not work on Gradescope. {error} {advice}") from None
        finally:
            sys.path[:] = search_path
            content.use_course_folder(root)


def _script(file: str, limits: Limits) -> bytes:
    """A script with its blanks filled in. Read as text, it has Unix's line ends on any system."""
    text = Path(__file__).with_name("scripts").joinpath(file).read_text("utf-8")
    blanks = {
        "@PYTHON@": "{}.{}".format(*sys.version_info),
        "@BINARY@": ",".join(libraries.COMPILED),
        "@SECONDS@": str(limits.process_ends),
        "@UNFINISHED@": json.dumps(results.not_graded(results.OUR_FAULT, [results.UNFINISHED])),
    }
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    return text.encode()


def _print_settings(assignment: Assignment, limits: Limits) -> None:
    """Say what to enter on Gradescope."""
    cells = [cell for master in assignment.masters for cell in master.cells]
    automatic = sum(nbgrader_meta(cell)["points"] for cell in filter(is_test, cells))
    by_hand = [*filter(results.is_marked_by_hand, cells)]
    print("On Gradescope, make a programming assignment and upload the zip as its autograder.")
    print(f"  Autograder points: {automatic:g}")
    total = sum(nbgrader_meta(cell)["points"] for cell in by_hand)
    advice = "Enable manual grading, and put these in the outline:" if by_hand else ""
    print(f"  Rubric points: {total:g}. {advice}".rstrip(". "))
    for cell in by_hand:
        print(f"    {exercise_of(name(cell))}: {nbgrader_meta(cell)['points']:g}")
    needs = f"{limits.megabytes} MB and {limits.minutes:g} minutes"
    print(f"  Base image: Ubuntu 22.04 or later, with at least {needs}")


def _warnings(assignment: Assignment, converter: Autograde, limits: Limits) -> list[str]:
    """What will not work on Gradescope as it does here."""
    seconds, config = ExecuteConfined(parent=converter).seconds, assignment.coursedir.config
    longest = SHARE_OF_TIME_LEFT * limits.grading_ends
    late = {*config.LateSubmissionPlugin, *config.AssignLatePenalties}
    applies = {
        f"A cell gets at most {longest:.0f} s there, not {seconds}. For more, raise Gradescope's "
        "time limit and give --minutes.": seconds > longest,
        "The autograder takes no late penalty. Set your policy on Gradescope.": bool(late),
        "The autograder does not call your convert hooks.": any(
            (converter.pre_convert_hook, converter.post_convert_hook)
        ),
        "Your own cells use a part of `helpers` that knows answers, so student code can read it "
        "while they run. If Gradescope lacks Landlock, it can keep a copy for the checks.": (
            assignment.needs_reference
        ),
    }
    stale = [warning for warning in assignment.warnings() if warning != confine.warning()]
    return [*stale, *(warning for warning in applies if applies[warning])]
