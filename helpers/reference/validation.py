"""Predict rows that were held out, and tell a gain on them from luck."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.reference import Array

Mask = NDArray[np.bool_]


def held_out(predict: Callable[[Mask, Mask], Array], groups: NDArray[Any]) -> Array:
    """Each row's result from `predict(train, test)`, while its group is the test set."""
    results = np.zeros(len(groups))
    for group in np.unique(groups):
        test = groups == group
        results[test] = predict(~test, test)
    return results


def pairwise_distances(X_train: Array, X_new: Array, p: float = 2) -> Array:
    """A row for each new row, and a column for each training row."""
    return np.linalg.norm(X_new[:, None] - X_train, ord=p, axis=2)


def neighbours_mean(X_train: Array, y_train: Array, X_new: Array, k: int, p: float = 2) -> Array:
    """What `KNeighborsRegressor(k, p=p)` predicts."""
    distances = pairwise_distances(X_train, X_new, p)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return y_train[nearest].mean(axis=1)


def chance_of_heads(at_least: int, tosses: int) -> float:
    """The chance that a fair coin shows at least so many heads."""
    return sum(math.comb(tosses, heads) for heads in range(at_least, tosses + 1)) / 2**tosses


def standard_error(values: Array, ddof: int = 1) -> float:
    """Of the mean of independent values."""
    return float(np.std(values, ddof=ddof) / math.sqrt(values.size))
