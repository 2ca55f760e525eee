"""`helpers` in a student's process: its data, and idle stand-ins for all that knows an answer."""

import sys
from types import FunctionType, ModuleType
from typing import Any

import helpers
from helpers.layout import is_closed

# The modules behind the names that a notebook imports.
IDLE_MODULES = {f"helpers.{home}" for home in (*helpers.HOMES.values(), "labs")}

# The calls of `check` since the last statement began. The grader judges those of a test cell.
checks: list[tuple[str, bool, Any]] = []


class Withheld(ImportError):
    pass


class _ImportBlocker:
    """Refuses to import a closed part of `helpers`. On Linux the files are closed too."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if is_closed(name):
            raise Withheld(f"{name} is closed during grading")


def check(exercise_id: str, answer: Any, *, fresh: bool = False, **_whose: Any) -> None:
    checks.append((str(exercise_id), bool(fresh), answer))


def _nothing(*_: Any, **__: Any) -> None:
    pass


def install() -> None:
    """Put the stand-ins in place, and block the closed parts."""
    helpers.__all__.remove("reference")
    # It claims to be in helpers.tutor, so an answer that calls it is seen to hand over its work.
    idle = FunctionType(_nothing.__code__, {"__name__": "helpers.tutor"})
    names = dict.fromkeys({*helpers.__all__} - {"data", "labs"}, idle) | {"check": check}
    for name in IDLE_MODULES:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name]).update(names, show=idle)
    vars(helpers).update(names, labs=sys.modules["helpers.labs"])
    sys.meta_path.insert(0, _ImportBlocker)


def open_reference() -> None:
    """Bring the real package back, apart from `check`, for an instructor's own tests."""
    sys.meta_path.remove(_ImportBlocker)
    for name in IDLE_MODULES:
        del sys.modules[name]
    for name in {*helpers.__all__} - {"check"}:
        vars(helpers).pop(name, None)
