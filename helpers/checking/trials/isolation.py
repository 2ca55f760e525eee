"""Keep a trial away from the learner's variables, files, figures and random numbers.

This guards against accidents. Against an attack, the grader confines the whole process.
"""

import gc
import io
import os
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from types import ModuleType
from typing import Any, Self

import numpy as np

WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
CHANGES = {
    f"os.{name}"
    for name in ("remove", "rename", "mkdir", "rmdir", "truncate", "chmod", "link", "symlink")
}
CHANGES |= {"os.system", "os.chdir", "os.fork", "os.posix_spawn", "subprocess.Popen"}
CHANGES |= {"socket.connect", "sqlite3.connect", "builtins.input", "builtins.breakpoint"}
SHOWING = ("matplotlib", "IPython", "logging")

_on_trial: set[int] = set()


class Inert:
    """Stands in for something that shows or stores, and does nothing."""

    def __call__(self, *_: Any, **__: Any) -> Self:
        return self

    __getattr__ = __getitem__ = __call__

    def __iter__(self) -> Iterator[Self]:
        return iter((self, self))


def private_copy(value: Any) -> Any:
    """A deep copy of a global, or an `Inert` for one that shows output or cannot be copied."""
    if isinstance(value, ModuleType):
        return Inert() if value.__name__.startswith(SHOWING) else value
    if str(getattr(value, "__module__", None)).startswith(SHOWING):
        return Inert()
    try:
        return deepcopy(value)
    except Exception:
        return Inert()


def copied(arguments: list[Any]) -> list[Any]:
    """A deep copy of a call's arguments, which is quick for arrays of numbers."""
    return [
        value.copy("K") if type(value) is np.ndarray and not value.dtype.hasobject else deepcopy(value)
        for value in arguments
    ]


def _open_to_read(file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
    if set(mode) & set("wax+"):
        return io.BytesIO() if "b" in mode else io.StringIO()
    return open(file, mode, *others, **options)


def harmless_builtins() -> dict[str, Any]:
    return {"open": _open_to_read, "display": Inert(), "input": Inert(), "breakpoint": Inert()}


def _refuse_changes(event: str, details: tuple[Any, ...]) -> None:
    is_change = event in CHANGES or (event == "open" and details[2] & WRITING)
    if is_change and threading.get_ident() in _on_trial:
        raise PermissionError("a trial changes no files")


@cache
def _install_hook() -> None:
    sys.addaudithook(_refuse_changes)


@contextmanager
def isolated(*, draws: bool) -> Iterator[None]:
    """Forbid changes to files in the block. With `draws`, also restore the random generators."""
    _install_hook()
    states: Any = (random.getstate(), np.random.get_state()) if draws else None
    _on_trial.add(threading.get_ident())
    # A pause to collect garbage is longer than most trials are allowed.
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        _on_trial.discard(threading.get_ident())
        if collecting:
            gc.enable()
        if states:
            random.setstate(states[0])
            np.random.set_state(states[1])
