"""What a lesson imports. Each name loads on first use, so a check never pays for the drawing code."""

from importlib import import_module
from typing import Any

HOMES = {
    "check": "tutor",
    "hint": "tutor",
    "solution": "tutor",
    "show_problem": "tutor",
    "use_edition": "tutor",
    "show_question": "asking.homework",
    "expect_answers": "asking.homework",
    "progress": "learner.progress",
    "audit": "auditing",
}
_SUBMODULES = ("data", "labs", "reference", "review")

__all__ = [*HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in HOMES:
        return getattr(import_module(f"helpers.{HOMES[name]}"), name)
    if name in _SUBMODULES:
        return import_module(f"helpers.{name}")
    raise AttributeError(f"module 'helpers' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
