"""A course folder: making one (`scaling-course init`), and opening the one we are in."""

import glob
import logging
import os
import secrets
import shutil
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata
from traitlets.config import Config, PyFileConfigLoader

from helpers.course import BUNDLE, CourseError, notebook_path

CONFIG_FILE = "nbgrader_config.py"
SEED_FILE = "course_seed.txt"
CONFIG = """\
from helpers.classroom.config import configure

c = get_config()  # noqa: F821
configure(c)

# Your own settings go below. For example:
# c.CourseDirectory.course_id = "stats101"
# c.LateSubmissionPlugin.penalty_method = "zero"
# c.Execute.timeout = 30  # seconds for one cell
# c.ExecuteConfined.memory_mb = 2048
"""


def open_course(root: Path) -> CourseDirectory:
    """The folder's layout, with all the configuration that nbgrader's own commands would find there."""
    if not (root / CONFIG_FILE).is_file():
        raise CourseError(f"{root} is not a course folder. Change to one, or make one with `scaling-course init`.")
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        try:
            if Path(folder, CONFIG_FILE).is_file():
                config.merge(PyFileConfigLoader(CONFIG_FILE, folder).load_config())
        except Exception as error:
            raise CourseError(f"{Path(folder, CONFIG_FILE)} has an error: {error!r}") from error
    config.CourseDirectory.setdefault("root", str(root.resolve()))
    return CourseDirectory(config=config)


def who_handed_in(coursedir: CourseDirectory, assignment: str) -> set[str]:
    """Everyone who has a folder for this assignment in submitted/."""
    start, _, end = coursedir.format_path(coursedir.submitted_directory, "\0", assignment).partition("\0")
    folders = filter(os.path.isdir, glob.iglob(f"{glob.escape(start)}*{glob.escape(end)}", include_hidden=True))
    return {path.removeprefix(start).removesuffix(end) for path in folders}


def course_seed(root: Path) -> int:
    """The secret that the hidden cases are drawn from, made on first use."""
    path = root / SEED_FILE
    if not path.exists():
        path.write_text(f"{secrets.randbelow(9 * 10**29) + 10**29}\n")
    text = path.read_text("utf-8-sig").strip()
    if not text.isdecimal() or len(text) < 12:
        raise CourseError(f"{path} should hold one number of 12 digits or more. Delete it to get a new one.")
    return int(text)


def init_course(root: Path) -> int:
    """Add whatever a course folder lacks, and change nothing that it has."""
    root.mkdir(parents=True, exist_ok=True)
    if not (root / CONFIG_FILE).exists():
        (root / CONFIG_FILE).write_text(CONFIG)
    course_seed(root)
    coursedir = open_course(root)
    lessons = sorted(path.parent.name for path in BUNDLE.glob("source/*/*.ipynb"))
    with Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        known = {assignment.name for assignment in gradebook.assignments if assignment.notebooks}
    added = [lesson for lesson in lessons if _add_lesson(coursedir, lesson, lesson in known)]
    Path(coursedir.root, coursedir.submitted_directory).mkdir(exist_ok=True)

    print(f"{root} is ready: {len(added)} lessons added, {len(lessons) - len(added)} already there.")
    print(f"Hand out the notebooks in {root / coursedir.release_directory}. Keep the rest to yourself.")
    if "RebuildFromMaster" not in str(coursedir.config.Autograde):
        print(f"Your own {CONFIG_FILE} was kept. To grade with this course, put these lines at its top:\n")
        print(CONFIG.partition("\n\n#")[0])
    return 0


def _add_lesson(coursedir: CourseDirectory, lesson: str, in_gradebook: bool) -> bool:
    source, release = (
        Path(coursedir.format_path(step, ".", lesson))
        for step in (coursedir.source_directory, coursedir.release_directory)
    )
    missing = not source.exists()
    if missing:
        source.mkdir(parents=True)
        shutil.copyfile(notebook_path(BUNDLE / "source", lesson), source / f"{lesson}.ipynb")
    if in_gradebook and release.exists():
        return missing

    config = coursedir.config
    config.ClearMarkScheme.setdefault("enforce_metadata", False)
    layout = CourseDirectory(config=config, assignment_id=lesson)
    if release.exists():
        # Only the gradebook lacks it, and the release may be the instructor's work.
        layout.release_directory = ".unused-release"
    converter = GenerateAssignment(coursedir=layout, config=config, force=True)
    converter.log = logging.Logger(__name__, logging.ERROR)
    if missing:
        # The slowest step, and the build has already put the bundled lessons through it.
        converter.preprocessors = [step for step in converter.preprocessors if step is not CheckCellMetadata]
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not generate {lesson}; its reason is above.") from error
    finally:
        shutil.rmtree(Path(coursedir.root, ".unused-release"), ignore_errors=True)
    return True
