"""The functions that hold the course's solutions, which an answer must not run."""

from collections.abc import Iterable
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

from helpers import content
from helpers.classroom.runner.package_code import functions, signature
from helpers.course import PACKAGE

SOLVED_PARTS = ("exercises", "problems", "reference")
RAN_SOLUTIONS = (
    "The notebook runs the course's own code, from a copy of the package that a handout carries. "
    "Its answers may be the worked solutions, so check its score."
)


def solution_signatures(own: Iterable[content.OwnItem], answers: Iterable[str]) -> frozenset[bytes]:
    """Those of the package and of the instructor's items.

    A function with an answer's name is left out, as an honest one may look the same.
    """
    return _signatures(frozenset(each.file.read_bytes() for each in own), frozenset(answers))


@cache
def _signatures(own_files: frozenset[bytes], answers: frozenset[str]) -> frozenset[bytes]:
    found = [each for text in own_files for each in functions(compile(text, "own", "exec"))]
    for path in (path for part in SOLVED_PARTS for path in (PACKAGE / part).glob("*.py")):
        found += _functions(path)
    # A method goes by its class. What a problem defines inside itself is never an answer.
    kept = (f for f in found if "<" in f.co_qualname or f.co_qualname.split(".")[0] not in answers)
    return frozenset(filter(None, map(signature, kept)))


def _functions(path: Path) -> Iterable[CodeType]:
    """Read from the compiled file where there is one, and never run."""
    code = SourceFileLoader(path.stem, str(path)).get_code(path.stem)
    return functions(code) if code else ()
