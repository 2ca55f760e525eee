"""Where a tree puts its thresholds, and when a transform moves them."""

from collections.abc import Callable

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from helpers.reference import Array

Transform = Callable[[Array], Array]


def candidate_thresholds(x: Array) -> Array:
    values = np.unique(x)
    return (values[:-1] + values[1:]) / 2


def gini(y: Array) -> float:
    return float(2 * np.mean(y) * (1 - np.mean(y)))


def split_impurity(x: Array, y: Array, threshold: float) -> float:
    left = x <= threshold
    return float(left.mean() * gini(y[left]) + (1 - left.mean()) * gini(y[~left]))


def best_split(x: Array, y: Array) -> float:
    return float(min(candidate_thresholds(x), key=lambda threshold: split_impurity(x, y, threshold)))


def goes_left(x: Array, low: float, high: float, transform: Transform = np.asarray) -> Array:
    """Whether x is left of the threshold that a tree puts between low and high after `transform`."""
    return transform(np.asarray(x)) <= transform(np.array([low, high])).mean()


def switching_points(low: float, high: float, transform: Transform) -> Array:
    """The points of a fine grid across the gap that `transform` moves to the other side."""
    grid = np.linspace(low, high, 4001)[1:-1]
    return grid[goes_left(grid, low, high) != goes_left(grid, low, high, transform)]


def share_changed(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    plain, mapped = (
        DecisionTreeClassifier(max_depth=5, random_state=0).fit(f(X_train), y_train).predict(f(X_new))
        for f in (np.asarray, transform)
    )
    return float(np.mean(plain != mapped))
