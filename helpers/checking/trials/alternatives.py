"""Try many edits of an answer in one request, and keep only their results."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from helpers.checking.protocol import Alternative, Request, nested_size, plain, spliced
from helpers.checking.trials.guards import OutOfTime
from helpers.checking.trials.holes import NameOutOfReach, WithHoles
from helpers.checking.trials.isolation import copied
from helpers.checking.trials.remembered import RememberedCalls
from helpers.checking.trials.trial import FILE_PREFIX, Trial

# In all the results of a request, so that they fit into one reply.
MOST_VALUES = 1_000_000

_with_holes = lru_cache(maxsize=8)(WithHoles)


def results_of(
    trial: Trial, request: Request, remembered: RememberedCalls, other: Callable[[Any], Any]
) -> list[Any]:
    """The result of each alternative on each call, in one list. None stands for an error."""
    room = MOST_VALUES / (len(request.alternatives) * len(request.calls))

    def call(codes: dict[str, Any], names: dict[str, Any], arguments: list[Any]) -> Any:
        try:
            with trial.watched():
                answer, copies = trial.rebuilt(codes, names), copied(arguments)
                result = request.driver(answer, *copies) if request.driver else answer(*copies)
                parts = result if isinstance(result, tuple) else [result]
                return plain(result, other) if sum(map(nested_size, parts)) <= room else None
        except (Exception, SystemExit):
            return None

    def run(codes: dict[str, Any], names: dict[str, Any]) -> list[Any]:
        trial.start_clock(remembered)
        try:
            return [call(codes, names, arguments) for arguments in request.calls]
        except OutOfTime:
            return [None] * len(request.calls)

    def results(alternative: Alternative) -> list[Any]:
        name, splices = alternative
        with suppress(NameOutOfReach, SyntaxError, RecursionError):
            holes = _with_holes(trial.sources[name], FILE_PREFIX + name)
            if names := holes.names_for(splices):
                return run(unedited | {name: holes.code}, names)
        with suppress(SyntaxError, ValueError, RecursionError):
            return run(trial.compiled({name: spliced(trial.sources[name], splices)}), {})
        return [None] * len(request.calls)

    unedited = trial.compiled()
    with trial.isolated(), np.errstate(all="ignore"):
        return [result for each in request.alternatives for result in results(each)]
