"""Runs in the student's kernel, from a handout's first cell, which gives it the archive as `FILES`.

It uses the standard library alone, and must get as far as its version check on an old Python.
"""

import atexit
import importlib
import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

PACKAGE, BESIDE = "helpers/", "beside/"
LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "matplotlib": "matplotlib",
    "ipywidgets": "ipywidgets",
}


def unpack(files: ZipFile) -> None:
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # The grader has its own copy of everything.
    notes = []
    if f"{PACKAGE}__init__.py" in files.namelist():
        if sys.version_info < (3, 11):  # noqa: UP036
            print(
                "✗ This notebook needs Python 3.11 or newer. "
                "Choose a newer kernel, or open it in Google Colab."
            )
            return
        _load_package(files)
        if missing := [
            name for module, name in LIBRARIES.items() if not importlib.util.find_spec(module)
        ]:
            notes.append(
                "Some cells need what this Python lacks. "
                f"To add it, run: %pip install {' '.join(missing)}"
            )
    notes += _put_beside(files)
    importlib.invalidate_caches()
    print(*notes, "✓ Ready. Run this cell again each time that you open the notebook.", sep="\n")


def _load_package(files: ZipFile) -> None:
    """Make `helpers` the carried copy in this kernel, whatever is installed or was imported."""
    names = [name for name in files.namelist() if name.startswith(PACKAGE)]
    contents = [(name, files.getinfo(name).CRC) for name in names]
    loaded = sys.modules.get("helpers")
    if loaded and vars(loaded).get("_carried") == contents and Path(str(loaded.__file__)).exists():
        return
    folder = tempfile.mkdtemp(prefix="scaling-course-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    files.extractall(folder, names)
    for name in [name for name in sys.modules if name.partition(".")[0] == "helpers"]:
        del sys.modules[name]
    sys.path.insert(0, folder)
    vars(importlib.import_module("helpers"))["_carried"] = contents


def _put_beside(files: ZipFile) -> "list[str]":
    """Write the assignment's own files beside the notebook, but never over one that is there."""
    notes = []
    for name in (name for name in files.namelist() if name.startswith(BESIDE)):
        path, content = Path(name[len(BESIDE) :]), files.read(name)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        elif path.is_dir() or path.read_bytes() != content:
            notes.append(
                f"Your own {path} was kept. "
                "To get this notebook's, rename yours and run this cell again."
            )
    return notes


if __name__ == "handout":
    unpack(globals()["FILES"])
