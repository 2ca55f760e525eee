"""The file beside a notebook that keeps its verdicts, ticks and picks when the outputs are gone.

Each line is `name<TAB>digest<TAB>value`, and the last line for a name and digest counts. Lines are only ever
appended, so two kernels need no lock, and a damaged line costs nothing but itself.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from helpers.course import BUNDLE, STILLS_VARIABLE

RECORD_FILE = ".progress.tsv"
NBGRADER_FOLDERS = ("source", "release", "solutions", "submitted", "autograded")

# By exercise or question, then by the digest of an answer or of a point in a mark scheme.
Record = dict[str, dict[str, str]]


def digest(text: str) -> str:
    """The start of the text's SHA-256."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def is_unattended() -> bool:
    """Whether a grader or the build is running the notebook, and no learner."""
    return any(os.environ.get(variable) for variable in ("NBGRADER_EXECUTION", STILLS_VARIABLE))


def read_record(folder: Path) -> Record:
    """Read the folder's record. One that is missing or unreadable is empty."""
    record: Record = {}
    with suppress(OSError):
        for line in (folder / RECORD_FILE).read_text("utf-8", errors="replace").splitlines():
            with suppress(ValueError):
                name, key, value = line.split("\t")
                record.setdefault(name, {})[key] = value
    return record


def add_to_record(folder: Path, name: str, key: str, value: str) -> None:
    """Append an entry, if it is news and a learner's notebook is there. A failure to write is passed over."""
    with suppress(OSError):
        if _is_a_learners(folder.resolve()) and read_record(folder).get(name, {}).get(key) != value:
            with (folder / RECORD_FILE).open("ab") as file:
                # The newline comes first, to end a line that an earlier write left unfinished.
                file.write(f"\n{name}\t{key}\t{value}".encode())


def _is_a_learners(folder: Path) -> bool:
    """nbgrader would hand out, or grade, a record that lay in one of its own folders."""
    for step in (step for step in folder.parents if step.name in NBGRADER_FOLDERS):
        if step.parent == BUNDLE or (step.parent / "nbgrader_config.py").exists():
            return False
    # Colab keeps the notebook on Drive, away from the folder that it runs in.
    has_notebook = "google.colab" in sys.modules or any(folder.glob("*.ipynb"))
    return has_notebook and not is_unattended()
