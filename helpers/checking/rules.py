"""Notice an answer that hands its work to `helpers` or to a library that the exercise rules out.

It watches the calls that really happen, so an alias or a helper function changes nothing.
"""

import dis
import sys
from collections.abc import Callable
from functools import wraps
from types import CodeType, FrameType, FunctionType
from typing import Any, ParamSpec, TypeVar

from helpers.layout import is_closed

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def _call_traced(tracer: Any, function: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        return function(*args, **kwargs)
    finally:
        sys.settrace(previous)


def given(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Mark a function that a case hands to the answer: calling it breaks no rule."""

    @wraps(function)
    def unwatched(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return _call_traced(None, function, *args, **kwargs)

    vars(unwatched)["is_given"] = True
    return unwatched


def is_given(value: object) -> bool:
    """Whether this is a black box, whose insides must stay with the judge."""
    return isinstance(value, FunctionType) and vars(value).get("is_given", False)


def _is_importing(frame: FrameType | None) -> bool:
    """Whether an import lies between the frame and the start of the watch."""
    while frame and frame.f_code is not _call_traced.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def _is_used(name: str, code: CodeType) -> bool:
    """Whether the name is more than the module of an import."""
    steps = (step for step in dis.get_instructions(code) if step.argval == name)
    return any(step.opname.startswith(("LOAD", "IMPORT_FROM")) for step in steps)


def _is_free(module: str, rules_out: tuple[str, ...]) -> bool:
    """Whether this is a library of which an answer may use everything."""
    is_ruled_out = any(f"{module}.".startswith(f"{name}.") for name in rules_out)
    return not (is_ruled_out or is_closed(module))


class RuleWatcher:
    """Runs calls, and keeps in `forbidden` the first thing that the last used against the rules."""

    def __init__(self, rules_out: tuple[str, ...], driver: Callable[..., Any] | None) -> None:
        self.forbidden: str | None = None
        self._rules_out = rules_out
        self._driver = driver
        self._free_modules: set[str] = set()
        self._seen: set[CodeType] = set()

    def call(self, function: Callable[..., Result], *args: Any) -> Result:
        self.forbidden = None
        self._seen.clear()
        if (
            not hasattr(function, "__code__")
            and getattr(function, "__name__", None) in self._rules_out
        ):
            self.forbidden = function.__name__
        return _call_traced(self._on_call, function, *args)

    def _on_call(self, frame: FrameType, event: str, arg: object) -> None:
        # This runs for every call, and looking at a frame's code wakes each audit hook.
        if (module := str(frame.f_globals.get("__name__"))) in self._free_modules:
            return
        if module != "__main__" and _is_free(module, self._rules_out):
            self._free_modules.add(module)
        elif self.forbidden is None and (code := frame.f_code) not in self._seen:
            self._seen.add(code)
            self.forbidden = self._forbidden_in(frame)
            if self.forbidden and _is_importing(frame):
                # Loading a library is not using it. The same code may still be called afterwards.
                self.forbidden = None
                self._seen.remove(code)

    def _forbidden_in(self, frame: FrameType) -> str | None:
        module = str(frame.f_globals.get("__name__"))
        if self._in_driver(frame):
            return None
        if module != "__main__":
            ruled_out = (name for name in self._rules_out if f"{module}.".startswith(f"{name}."))
            return "helpers" if is_closed(module) else next(ruled_out)
        # A compiled function such as a ufunc makes no frame, so look at the learner's names.
        for name in frame.f_code.co_names if self._rules_out else ():
            real_name = getattr(frame.f_globals.get(name), "__name__", name)
            is_ruled_out = name in self._rules_out or real_name in self._rules_out
            if is_ruled_out and _is_used(name, frame.f_code):
                return str(real_name)
        return None

    def _in_driver(self, frame: FrameType) -> bool:
        return (
            self._driver is not None
            and frame.f_globals is self._driver.__globals__
            and frame.f_code.co_qualname.partition(".")[0] == self._driver.__name__
        )
