"""Show how far a slow audit has come, without a widget, which a reopened notebook could not show."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from IPython import get_ipython
from IPython.display import DisplayHandle

Step = TypeVar("Step")


def with_progress(steps: Iterable[Step], total: int, after_seconds: float) -> Iterator[Step]:
    if get_ipython() is None:
        from tqdm import tqdm  # Not at the top: a handout runs without it.

        yield from tqdm(steps, desc="audit", total=total, unit="fold", delay=after_seconds, leave=False)
        return
    line, shown, start = DisplayHandle(), False, time.monotonic()
    try:
        for done, step in enumerate(steps):
            if time.monotonic() - start >= after_seconds:
                show = line.update if shown else line.display
                show({"text/plain": f"Comparing pipelines: {done} of {total} folds done"}, raw=True)
                shown = True
            yield step
    finally:
        if shown:
            line.update({"text/plain": ""}, raw=True)
