"""The libraries whose versions could change a score, pinned to the instructor's."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata

from helpers.classroom.submissions import statements
from helpers.course import CourseError

COMPILED = ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")
ALWAYS = (*COMPILED, "ipython", "nbgrader")


def pins(code: Iterable[str], asked_for: Iterable[str]) -> list[str]:
    """`name==version` for the course's libraries, those that `code` imports, and those named."""
    providers = metadata.packages_distributions()
    modules = {module for text in code for module in _imported(text)} - {"helpers"}
    imported = [name for module in modules for name in providers.get(module, ())]
    for name in (*imported, *asked_for):
        _require_published(name)
    names = {re.sub(r"[-_.]+", "-", name).lower() for name in (*ALWAYS, *imported, *asked_for)}
    return [f"{name}=={_version(name)}" for name in sorted(names)]


def differences(pinned: Iterable[str]) -> Iterator[str]:
    """A sentence for each library that is installed in another version than its pin."""
    for name, _, version in (pin.partition("==") for pin in pinned):
        if (here := _version(name)) != version:
            yield f"{name} is {here} here and {version} in your course, so a score could differ."


def _version(name: str) -> str:
    """The installed version, without a builder's own suffix such as +mkl."""
    return metadata.version(name).partition("+")[0]


def _imported(code: str) -> Iterator[str]:
    """The top-level modules that a cell or file imports anywhere."""
    for statement in statements.split(code):
        with suppress(*statements.UNREADABLE):
            for node in ast.walk(ast.parse(statement.text)):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    yield node.module.partition(".")[0]


def _require_published(name: str) -> None:
    """Refuse a package of the instructor's own, as its name may be a stranger's on PyPI."""
    try:
        installed = metadata.distribution(name)
    except (metadata.PackageNotFoundError, ValueError):
        advice = "Give a package's name alone, and install it here first."
        raise CourseError(f"No package {name!r} is installed. {advice}") from None
    is_by_pip = (installed.read_text("INSTALLER") or "").strip() != "conda"
    if is_by_pip and installed.read_text("direct_url.json") and name not in ALWAYS:
        raise CourseError(
            f"{name} was installed from a folder, file or URL, where Gradescope cannot get it. "
            "Install it from PyPI, or put its code beside the assignment's source notebook."
        )
