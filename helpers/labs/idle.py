"""Work for the kernel's idle time, which gives way to cells and to sliders."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Long enough for the kernel to take in a message between two pieces, and to send a picture off after a slider's step.
SECONDS_BETWEEN_PIECES, SECONDS_AFTER_A_STEP = 0.005, 0.15

_idle_from = 0.0


@contextmanager
def undisturbed() -> Iterator[None]:
    """Start no piece meanwhile. Newer kernels answer a slider on a thread of its own, beside the event loop."""
    global _idle_from
    _idle_from = math.inf
    try:
        yield
    finally:
        _idle_from = time.monotonic() + SECONDS_AFTER_A_STEP


def run_when_idle(pieces: Iterator[object]) -> None:
    """On the kernel's own event loop, so never during a cell. Outside a kernel, nothing is run."""

    def next_piece() -> None:
        with suppress(StopIteration):
            if time.monotonic() >= _idle_from:
                next(pieces)
            run_when_idle(pieces)

    wait = min(_idle_from - time.monotonic(), SECONDS_AFTER_A_STEP)
    with suppress(RuntimeError):
        asyncio.get_running_loop().call_later(max(wait, SECONDS_BETWEEN_PIECES), next_piece)
