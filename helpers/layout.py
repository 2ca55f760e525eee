"""Which parts of this package a student's code may reach, and which a handout carries.

Every part that is not named here knows answers, and is closed to an answer.
"""

import re
from functools import cache
from pathlib import Path

from helpers.course import PACKAGE

# They hold no case and no right result, and run on an answer's behalf.
OPEN_PARTS = ("checking", "classroom", "course", "data", "layout")
# What a notebook's given cells call. Under the grader they do nothing.
NOTEBOOK_PARTS = ("labs", "learner", "review", "tutor")
# No notebook needs them.
COMMAND_PARTS = (
    "assessment", "bundled", "classroom", "cli", "plans", "publishing", "stress", "verify",
)


def is_closed(module: str) -> bool:
    """Whether the module of this dotted name is one of ours that an answer may not use."""
    package, _, rest = module.partition(".")
    return package == "helpers" and bool(rest) and rest.partition(".")[0] not in OPEN_PARTS


def mentions_answers(code: str) -> bool:
    """Whether code names a part that knows answers, other than those that any notebook calls."""
    return bool(_mention().search(code))


@cache
def _mention() -> re.Pattern[str]:
    parts = {path.stem for path in PACKAGE.glob("[a-z]*") if path.is_dir() or path.suffix == ".py"}
    names = "|".join(sorted(parts - {*OPEN_PARTS, *NOTEBOOK_PARTS}))
    return re.compile(rf"helpers(?:[./]| import (?:\([^)]{{0,400}}|.{{0,200}}))\b(?:{names})\b")


def notebook_files() -> list[Path]:
    """The code and data that notebooks run on: all of the package but its commands."""
    files = (path for suffix in ("py", "csv") for path in PACKAGE.rglob(f"*.{suffix}"))
    return sorted(path for path in files if _part(path) not in COMMAND_PARTS)


def _part(path: Path) -> str:
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")
