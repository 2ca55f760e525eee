"""Generate `release/` and `solutions/` from `source/`, through nbgrader's converters."""

import json
import logging
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import CoalesceStreamsPreprocessor
from nbgrader.converters import GenerateAssignment, GenerateSolution, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, Execute, NbGraderPreprocessor
from traitlets.config import Config

from helpers.catalogue import PACKAGES
from helpers.classroom.config import configure
from helpers.classroom.submissions.cells import SOLUTION_KEY
from helpers.classroom.submissions.course_text import remember_lost_lines
from helpers.classroom.submissions.files import fingerprint
from helpers.course import (
    BUNDLE,
    LESSONS,
    STILLS_VARIABLE,
    CourseError,
    notebook_path,
    read_cells,
    topic,
)
from helpers.layout import notebook_files
from helpers.whole_files import write_whole

SOLUTION_MARKER = re.compile(r"^ *#+ (BEGIN|END) SOLUTION *\n?", re.MULTILINE)


class TidySolution(NbGraderPreprocessor):
    """Drop the solution markers, and what would differ between two runs or two learners."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.metadata = {"kernelspec": nb.metadata.kernelspec, "language_info": {"name": "python"}}
        for cell in nb.cells:
            cell.source = SOLUTION_MARKER.sub("", cell.source).rstrip()
            cell.metadata.pop("execution", None)
            if "personal" in cell.metadata.get("tags", []):
                cell.outputs = []
            for output in cell.get("outputs", []):
                if output.output_type == "error" or output.get("name") == "stderr":
                    raise CourseError(
                        f"Cell {cell.id} printed: {output.get('evalue') or output.get('text')}"
                    )
        return nb, resources


def build(root: Path, *, check_only: bool = False) -> int:
    """Update the generated folders. With `check_only`, list what is stale and return 1."""
    lessons = sorted(path.parent.name for path in (root / "source").glob("*/*.ipynb"))
    if not lessons or not (root / "pyproject.toml").is_file():
        raise CourseError(
            "Run `build` at the top of a checkout. "
            "In a course folder, use `nbgrader generate_assignment`."
        )
    stale: list[Path] = []
    with TemporaryDirectory() as scratch_name:
        scratch = Path(scratch_name)
        shutil.copytree(root / "source", scratch / "source")
        for lesson in lessons:
            release, solved = (
                notebook_path(root / name, lesson) for name in ("release", "solutions")
            )
            generated = _convert(GenerateAssignment, scratch, lesson, "release")
            if not release.is_file() or release.read_text("utf-8") != generated:
                stale.append(release)
                if not check_only:
                    _write_release(release, generated)
            if not _solution_is_current(root, lesson):
                stale.append(solved)
                if not check_only:
                    _write_solution(root, scratch, lesson)
    for path in stale:
        print(f"{'stale' if check_only else 'wrote'}: {path.relative_to(root)}")
    orphans = [
        path
        for name in ("release", "solutions")
        for path in (root / name).glob("*/")
        if path.name not in lessons
    ]
    for path in orphans:
        print(f"has no source; remove it: {path.relative_to(root)}")
    if orphans or (stale and check_only):
        return 1
    print("release/ and solutions/ are up to date.")
    return 0


def _convert(converter_class: Any, scratch: Path, lesson: str, folder: str) -> str:
    config = Config()
    configure(config)
    config.CourseDirectory.update(root=str(scratch), assignment_id=lesson)
    config.GenerateAssignment.exporter_class = NotebookExporter
    config.GenerateSolution.preprocessors = [
        ClearHiddenTests,
        ClearOutput,
        Execute,
        CoalesceStreamsPreprocessor,
        TidySolution,
    ]
    config.CoalesceStreamsPreprocessor.enabled = True
    config.Execute.update(
        timeout=300, extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"]
    )
    converter = converter_class(coursedir=CourseDirectory(config=config), config=config, force=True)
    converter.log = logging.getLogger(__name__)
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(
            f"nbgrader could not generate {folder}/{lesson}; its reason is above."
        ) from error
    return notebook_path(scratch / folder, lesson).read_text("utf-8")


def _write_solution(root: Path, scratch: Path, lesson: str) -> None:
    os.environ[STILLS_VARIABLE] = "1"
    try:
        notebook = nbformat.reads(
            _convert(GenerateSolution, scratch, lesson, "solutions"), as_version=4
        )
    finally:
        del os.environ[STILLS_VARIABLE]
    executed = notebook_path(scratch / "solutions", lesson)
    notebook.metadata[SOLUTION_KEY] = _fingerprint(root, lesson, executed)
    _write(notebook_path(root / "solutions", lesson), nbformat.writes(notebook) + "\n")


def _write_release(path: Path, text: str) -> None:
    """Students may hold the earlier release, and its lines must not pass for their own."""
    earlier = read_cells(path) if path.is_file() else []
    _write(path, text)
    if path.resolve().is_relative_to(BUNDLE):
        remember_lost_lines(earlier, read_cells(path))


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, text)


def _solution_is_current(root: Path, lesson: str) -> bool:
    path = notebook_path(root / "solutions", lesson)
    try:
        return json.loads(path.read_bytes())["metadata"][SOLUTION_KEY] == _fingerprint(
            root, lesson, path
        )
    except (OSError, ValueError, KeyError, CourseError):
        return False


def _fingerprint(root: Path, lesson: str, solved: Path) -> str:
    """A hash of a solved lesson with the source and code behind it.

    Pictures differ by machine, so running it again could not tell whether it is current.
    """
    other_topics = {topic(other) for other in LESSONS if other != lesson}
    code = [path for path in notebook_files() if not _is_content_of(path, other_topics)]
    texts = [path.read_text("utf-8") for path in (notebook_path(root / "source", lesson), *code)]
    return fingerprint(json.dumps([texts, read_cells(solved)], sort_keys=True))


def _is_content_of(path: Path, topics: set[str]) -> bool:
    return path.parent.name in PACKAGES.values() and path.stem in topics
