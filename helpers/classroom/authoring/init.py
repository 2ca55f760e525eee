"""`scaling-course init`: add whatever a course folder lacks, and change nothing that it has."""

import logging
import os
import shutil
import sys
from pathlib import Path

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata

from helpers.classroom.config import warning_about
from helpers.classroom.folder import course_seed, locked, open_course, open_gradebook
from helpers.classroom.preprocessors import asking_for_id
from helpers.course import BUNDLE, CONFIG_FILE, CourseError, notebook_path
from helpers.whole_files import lack_of_room, write_whole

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


class _Generate(GenerateAssignment):
    def init_notebooks(self) -> None:
        """nbgrader would read the course folder's path as a pattern, and find nothing in `Stats [A]`."""
        folder = self.coursedir.format_path(self.coursedir.source_directory, ".", self.coursedir.assignment_id)
        self.assignments = {folder: [os.path.join(folder, path.name) for path in Path(folder).glob("*.ipynb")]}


class _FullDisk(logging.Filter):
    """Keeps a message on a full disk, in place of the traceback that nbgrader would log."""

    message = ""

    def filter(self, record: logging.LogRecord) -> bool:
        self.message = self.message or lack_of_room(sys.exception())
        return not self.message


def init_course(root: Path, *, with_advice: bool = True) -> int:
    root.mkdir(parents=True, exist_ok=True)
    if not (root / CONFIG_FILE).exists():
        write_whole(root / CONFIG_FILE, CONFIG)
    course_seed(root)
    coursedir = open_course(root)
    lessons = sorted(path.parent.name for path in BUNDLE.glob("source/*/*.ipynb"))
    with locked(root):
        with open_gradebook(coursedir) as gradebook:
            known = {assignment.name for assignment in gradebook.assignments if assignment.notebooks}
        added = [lesson for lesson in lessons if _add_lesson(coursedir, lesson, lesson in known)]
    Path(coursedir.root, coursedir.submitted_directory).mkdir(exist_ok=True)

    print(f"{root} is ready: {len(added)} lessons added, {len(lessons) - len(added)} already there.")
    if with_advice:
        command = "scaling-course handout NAME --to NAME.ipynb"
        print(f"In it, `{command}` writes a file for students. Keep the rest to yourself.")
    if warning := warning_about(coursedir.root):
        print(f"Warning: {warning}")
    if "RebuildFromMaster" not in str(coursedir.config.Autograde):
        print(f"Your own {CONFIG_FILE} was kept. To grade with this course, put these lines at its top:\n")
        print(CONFIG.partition("\n\n#")[0])
    return 0


def _add_lesson(coursedir: CourseDirectory, lesson: str, in_gradebook: bool) -> bool:
    source, release = (
        Path(coursedir.format_path(step, ".", lesson))
        for step in (coursedir.source_directory, coursedir.release_directory)
    )
    missing = not any(source.glob("*.ipynb"))
    if missing:
        source.mkdir(parents=True, exist_ok=True)
        write_whole(source / f"{lesson}.ipynb", notebook_path(BUNDLE / "source", lesson).read_bytes())
    if in_gradebook and release.exists():
        return missing
    # If only the gradebook lacks it, the release may be the instructor's work.
    generate_release(coursedir, lesson, keep_release=release.exists(), is_checked=missing)
    return True


def generate_release(
    coursedir: CourseDirectory, lesson: str, *, keep_release: bool = False, is_checked: bool = False
) -> None:
    """What `nbgrader generate_assignment -f` does, for a caller who holds the course's lock."""
    config = coursedir.config
    config.ClearMarkScheme.setdefault("enforce_metadata", False)
    layout = CourseDirectory(config=config, assignment_id=lesson)
    if keep_release:
        layout.release_directory = ".unused-release"
    converter = _Generate(coursedir=layout, config=config, force=True, exporter_class=NotebookExporter)
    converter.log = logging.Logger(__name__, logging.ERROR)
    converter.log.addFilter(full_disk := _FullDisk())
    converter.preprocessors = asking_for_id(converter.preprocessors)
    if is_checked:
        # The slowest step, and the build has already put the bundled lessons through it.
        converter.preprocessors = [step for step in converter.preprocessors if step is not CheckCellMetadata]
    try:
        converter.start()
    except NbGraderException as error:
        fault = f"nbgrader could not generate {lesson}; its reason is above."
        raise CourseError(full_disk.message or fault) from error
    finally:
        shutil.rmtree(Path(coursedir.root, ".unused-release"), ignore_errors=True)
