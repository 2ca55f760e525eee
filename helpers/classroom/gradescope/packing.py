"""Pack what grading one assignment needs of a course folder, and open it again on Gradescope.

Each file and setting is picked by name. The gradebook and nbgrader_config.py stay behind, since
they hold students' names, and perhaps a database's password.
"""

import inspect
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from helpers import content
from helpers.classroom.config import configure
from helpers.classroom.folder import allow_imports_from
from helpers.classroom.grading.assignment import Assignment
from helpers.classroom.submissions.files import MEGABYTE
from helpers.classroom.submissions.master import Master
from helpers.course import CONFIG_FILE, CourseError

DESCRIPTION = "assignment.json"
STEP_LISTS = ("sanitize_preprocessors", "autograde_preprocessors")
MOST_BYTES = 100 * MEGABYTE


def pack(assignment: Assignment, converter: Autograde) -> dict[str, bytes]:
    """By path, the files of a course folder that holds only this assignment."""
    steps = {key: [*map(_step_class, getattr(converter, key))] for key in STEP_LISTS}
    classes = [step for listed in steps.values() for step in listed]
    paths = _files(assignment) | _own_modules(classes, Path(assignment.coursedir.root))
    if sum(path.stat().st_size for path in paths.values()) > MOST_BYTES:
        limit = f"an autograder's limit of {MOST_BYTES // MEGABYTE} MB"
        raise CourseError(f"The files of {assignment.name} pass {limit}.")

    settings = {
        step.__name__: _changed_settings(step, converter)
        for step in (*classes, ClearHiddenTests, ClearMarkScheme)
    }
    editable = converter.exclude_overwriting.get(assignment.name, [])
    settings["CourseDirectory"] = {"ignore": assignment.coursedir.ignore}
    settings["Autograde"] = {"exclude_overwriting": {assignment.name: editable}}
    for key, listed in steps.items():
        settings["Autograde"][key] = [f"{step.__module__}.{step.__name__}" for step in listed]
    description = {
        "name": assignment.name,
        "seed": assignment.seed,
        "masters": [*map(asdict, assignment.masters)],
        "other_masters": [*map(asdict, assignment.other_masters)],
        "settings": settings,
    }
    files = {name: path.read_bytes() for name, path in paths.items()}
    return files | {DESCRIPTION: json.dumps(description, default=_refuse_setting).encode()}


def unpack(root: Path) -> Assignment:
    """The assignment in a folder of packed files."""
    found = json.loads((root / DESCRIPTION).read_bytes())
    configure(config := Config())
    config.merge(Config(found["settings"]))
    allow_imports_from(root)  # For the instructor's own preprocessors.
    masters = [Master(**fields) for fields in found["masters"]]
    others = [Master(**fields) for fields in found["other_masters"]]
    coursedir = CourseDirectory(config=config, root=str(root))
    return Assignment(found["name"], coursedir, masters, others, found["seed"])


def _files(assignment: Assignment) -> dict[str, Path]:
    """The released notebooks, the files that lie beside them, and the instructor's own items."""
    notebooks = [f"{master.name}.ipynb" for master in assignment.masters]
    found = {f"release/{assignment.name}/{file}": assignment.release / file for file in notebooks}
    for file, path in assignment.files.items():
        if file not in assignment.data_files and file not in notebooks:
            found[f"source/{assignment.name}/{file}"] = path
    for own in assignment.own_items.values():
        paths = own.file, *own.data_files.values()
        found |= {f"{content.FOLDER}/{path.name}": path for path in paths}
    return found


def _step_class(step: Any) -> type:
    found = import_item(step) if isinstance(step, str) else step
    if isinstance(found, type):
        importable = getattr(sys.modules.get(found.__module__), found.__name__, None)
        if isinstance(importable, type) and importable is found:
            return importable
    raise CourseError(
        f"The preprocessor {found!r} cannot go into an autograder. Make it a class in a file "
        f"of its own in the course folder, and name it in {CONFIG_FILE}."
    )


def _own_modules(steps: list[type], root: Path) -> dict[str, Path]:
    """The files of the preprocessors that are imported from the course folder."""
    found = {}
    for step in steps:
        file, path = f"{step.__module__.replace('.', '/')}.py", Path(inspect.getfile(step))
        if path.resolve() == (root / file).resolve() and not file.startswith("helpers/"):
            found[file] = path
    return found


def _changed_settings(step: type, converter: Autograde) -> dict[str, Any]:
    """The settings of a preprocessor that differ from its defaults."""
    usual, ours = step().trait_values(config=True), step(parent=converter).trait_values(config=True)
    return {key: value for key, value in ours.items() if value != usual[key]}


def _refuse_setting(value: object) -> None:
    fault = f"{CONFIG_FILE} gives a preprocessor the setting {value!r}"
    raise CourseError(f"{fault}. An autograder can carry only numbers, text, lists and dicts.")
