"""The course's wheel, made from the files that are running, so it needs no build tool."""

import csv
import io
import tomllib
from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib import metadata

from helpers.classroom.gradescope.archive import zipped
from helpers.classroom.submissions.files import files_in
from helpers.course import BUNDLE, LESSONS, PACKAGE, REVIEW

DISTRIBUTION = "affine-scaling-course"
TAG = "py3-none-any"
WHEEL = f"Wheel-Version: 1.0\nGenerator: scaling-course\nRoot-Is-Purelib: true\nTag: {TAG}\n"
ENTRY_POINTS = "[console_scripts]\nscaling-course = helpers.cli:main\n"
NOTEBOOK_FOLDERS = ("source", "release", "solutions")


def course_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content."""
    version, python, requirements = _declared()
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    fields = [("Metadata-Version", "2.1"), ("Name", DISTRIBUTION), ("Version", version)]
    fields += [("Requires-Python", python), *(("Requires-Dist", each) for each in requirements)]
    about = {
        "METADATA": "".join(f"{field}: {value}\n" for field, value in fields),
        "WHEEL": WHEEL,
        "entry_points.txt": ENTRY_POINTS,
    }
    files = _package_files()
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    rows = [(name, _hash(data), len(data)) for name, data in files.items()]
    csv.writer(table := io.StringIO()).writerows([*rows, (record, "", "")])
    return f"{stem}-{TAG}.whl", zipped(files | {record: table.getvalue().encode()})


def _declared() -> tuple[str, str, list[str]]:
    """The version, the Pythons and the dependencies. An editable install's record can be stale."""
    if BUNDLE.is_relative_to(PACKAGE):
        installed = metadata.distribution(DISTRIBUTION)
        return installed.version, installed.metadata["Requires-Python"], installed.requires or []
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text("utf-8"))["project"]
    return project["version"], project["requires-python"], project["dependencies"]


def _package_files() -> dict[str, bytes]:
    """The package, with the lessons and the manual inside it."""
    lessons = [f"{kind}/{lesson}" for kind in NOTEBOOK_FOLDERS for lesson in (*LESSONS, REVIEW)]
    folders = {"helpers": PACKAGE}
    folders |= {f"helpers/bundled/{folder}": BUNDLE / folder for folder in (*lessons, "docs")}
    return {
        f"{place}/{name}": path.read_bytes()
        for place, folder in folders.items()
        for name, path in files_in(folder, ["bundled"], links=True).items()
    }


def _hash(data: bytes) -> str:
    return f"sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')}"
