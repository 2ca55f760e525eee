"""Notice the course's solutions when they run in a student's process, under any name.

A handout carries the package, so closing its files is not enough. A function is known by its
own name and the names that it uses, which stay the same however it is unpacked and loaded.
"""

import hashlib
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

# A function with fewer names could be anybody's.
FEWEST_NAMES = 6
# All code comes to life by one of these audit events. An import and `eval` raise the first too.
EVENTS = frozenset({"exec", "function.__new__"})

# The watched signatures that this process has loaded.
loaded: set[bytes] = set()


def functions(code: CodeType) -> Iterator[CodeType]:
    """The code, and all that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from functions(constant)


def signature(code: CodeType) -> bytes:
    """A digest of a function's names. Empty if they are too few to know it by."""
    if not code.co_name.isidentifier():
        return b""
    names = sorted({*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names})
    if len(names) < FEWEST_NAMES:
        return b""
    text = " ".join([code.co_name, *names]).encode(errors="replace")
    return hashlib.blake2b(text, digest_size=8).digest()


def watch(signatures: frozenset[bytes]) -> None:
    """From here on, add to `loaded` each of these signatures whose code is run."""

    @lru_cache(maxsize=256)  # A search for a cause runs the same code a thousand times.
    def note(code: CodeType) -> None:
        loaded.update(signatures.intersection(map(signature, functions(code))))

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event in EVENTS and type(details[0]) is CodeType:
            note(details[0])

    sys.addaudithook(hook)
