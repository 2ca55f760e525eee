"""Distances, and what a change of unit does to them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from helpers.reference import Array

NEIGHBOURS = 15


def distances(X: ArrayLike, query: ArrayLike, b: ArrayLike = 1.0) -> Array:
    """From the query to each row, after each feature is divided by its b."""
    return np.linalg.norm((np.asarray(X, dtype=float) - np.asarray(query)) / np.asarray(b), axis=-1)


def nearest_label(X: Array, y: Array, query: Array, b: Array) -> int:
    return int(y[np.argmin(distances(X, query, b))])


def knn_flip(divisor: float) -> tuple[Array, Array, Array]:
    """The second point is further than the first by a factor between 1 and the divisor."""
    return np.array([[1.0, 0.0], [0.0, np.sqrt(divisor)]]), np.array([0, 1]), np.zeros(2)


def flip_divisor(near: Array, far: Array, query: Array) -> float:
    """The divisor of the second feature at which the two points are equally far from the query."""
    difference = (far - query) ** 2 - (near - query) ** 2
    return float(np.sqrt(-difference[1] / difference[0]))


def distance_shares(X: Array) -> Array:
    """Each feature's share of the squared distance, summed over all pairs of rows."""
    return X.var(axis=0) / X.var(axis=0).sum()


def knn_accuracy(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    """The accuracy of 15-NN. As in scikit-learn, which is far slower to load, a tied vote goes to the first label."""
    labels, codes = np.unique(y_train, return_inverse=True)
    nearest = KDTree(X_train).query(X_test, NEIGHBOURS)[1]
    # A neighbour whose distance overflows comes back as an index past the end.
    votes = np.eye(len(labels))[codes.take(nearest, mode="clip")].sum(axis=1)
    return float(np.mean(labels[votes.argmax(axis=1)] == y_test))


def rbf_kernel(X: Array, query: Array, gamma: float) -> Array:
    return np.exp(-gamma * distances(X, query) ** 2)
