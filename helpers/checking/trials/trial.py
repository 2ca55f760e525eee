"""Build a private copy of an answer, and note what the diagnosis needs to know of its errors."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from itertools import islice
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from helpers.checking.protocol import NUMPY
from helpers.checking.trials.guards import GUARD, Guard, compile_guarded
from helpers.checking.trials.isolation import harmless_builtins, isolated, private_copy
from helpers.checking.trials.remembered import RememberedCalls
from helpers.checking.trials.sources import Dependencies
from helpers.checking.trials.watchdog import watchdog

FILE_PREFIX = "<trial>"

_compiled = lru_cache(maxsize=32)(compile_guarded)


class Trial:
    """One request's run of an isolated, perhaps edited copy of an answer."""

    def __init__(
        self, answer: Any, dependencies: Dependencies, edits: dict[str, str], seconds: float
    ) -> None:
        self._answer, self._dependencies, self._seconds = answer, dependencies, seconds
        self.sources = dependencies.sources | edits
        self._is_unguarded = bool(dependencies.without_text or not self.sources)
        self._guard: Guard | None = None
        self._builtins = harmless_builtins()
        self.trace: dict[str, Any] = {}

    @contextmanager
    def fresh_copy(self) -> Iterator[Any]:
        """The answer with globals of its own, for one call. The time runs over all the calls."""
        self.trace = {}
        codes = self.compiled()
        if not self._guard:
            self.start_clock()
        with (
            self.isolated(),
            self.watched(),
            np.errstate(divide="call", invalid="call", call=self._note_float_fault),
        ):
            yield self.rebuilt(codes, {})

    def compiled(self, edits: dict[str, str] | None = None) -> dict[str, Any]:
        texts = self.sources | (edits or {})
        return {name: _compiled(text, FILE_PREFIX + name) for name, text in texts.items()}

    def start_clock(self, remembered: RememberedCalls | None = None) -> None:
        self._guard = Guard(self._seconds, remembered)

    def isolated(self) -> AbstractContextManager[None]:
        names_a_draw = any("rand" in text or "rvs" in text for text in self.sources.values())
        return isolated(draws=self._is_unguarded or names_a_draw)

    def watched(self) -> AbstractContextManager[None]:
        """Keep to the time limit, also where the code could not be compiled with guards."""
        return watchdog(self._seconds) if self._is_unguarded else nullcontext()

    def rebuilt(self, codes: dict[str, Any], more_names: dict[str, Any]) -> Any:
        """The answer as these codes define it, among copies of the globals that it uses."""
        names = {"__name__": "__main__", GUARD: self._guard, NUMPY: np, **self._builtins}
        names |= more_names
        names |= {name: private_copy(value) for name, value in self._dependencies.outside.items()}
        for name, value in self._dependencies.without_text.items():
            names[name] = value
            if isinstance(value, FunctionType):
                defaults = tuple(map(private_copy, value.__defaults__ or ()))
                names[name] = FunctionType(value.__code__, names, name, defaults, value.__closure__)
        # Helpers were found after what uses them, and a base class has to be defined first.
        for name, code in reversed(codes.items()):
            defined: dict[str, Any] = {}
            exec(code, names, defined)
            (names[name],) = defined.values()
        return names.get(self._dependencies.name, self._answer)

    def _note_float_fault(self, fault: str, flag: int) -> None:
        if "float_fault" not in self.trace:
            own = [frame for frame, _ in traceback.walk_stack(sys._getframe()) if _is_own(frame)]
            self.trace["float_fault"] = (
                {"fault": fault, **_place(own[0], own[0].f_lasti)} if own else {}
            )

    def note_error(self, error: BaseException) -> None:
        """Record in `trace` where the learner's code raised, and the operands' shapes."""
        step = error.__traceback__
        while step:
            frame = step.tb_frame
            if _is_own(frame):
                self.trace |= {**_place(frame, step.tb_lasti), "operands": []}
            elif frame.f_code in (Guard.operate.__code__, Guard.call.__code__):
                self.trace["operands"] = [
                    _shape_or_type(value) for value in frame.f_locals["operands"][:4]
                ]
            step = step.tb_next


def _is_own(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(FILE_PREFIX)


def _place(frame: FrameType, instruction: int) -> dict[str, Any]:
    """The source, and in it the first and last line and column."""
    span = next(islice(frame.f_code.co_positions(), instruction // 2, None))
    return {"source": frame.f_code.co_filename.removeprefix(FILE_PREFIX), "span": list(span)}


def _shape_or_type(value: Any) -> Any:
    """An array's shape, the shapes of a few arrays, or else the name of the type."""
    if (
        isinstance(value, list | tuple)
        and 0 < len(value) < 5
        and all(isinstance(v, np.ndarray) for v in value)
    ):
        return [part.shape for part in value]
    return value.shape if isinstance(value, np.ndarray) else type(value).__name__
