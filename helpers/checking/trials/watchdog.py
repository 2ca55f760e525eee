"""Interrupt code that was not compiled with guards, on any system and in any thread."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from helpers.checking.trials.guards import OutOfTime

SECONDS_BETWEEN_LOOKS = 0.05


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the block after this much processor time. Waiting does not count."""
    thread, deadline = ctypes.c_ulong(threading.get_ident()), time.process_time() + seconds
    over, turn = threading.Event(), threading.Lock()

    def watch() -> None:
        while not over.wait(SECONDS_BETWEEN_LOOKS):
            with turn:
                if not over.is_set() and time.process_time() > deadline:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        with turn:
            over.set()
