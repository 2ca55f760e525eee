"""Scaling inside a real pipeline: sparse tables, a scaler of one's own, and the ways it goes wrong."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from helpers.reference import Array, scalers
from helpers.reference.distances import knn_accuracy
from helpers.reference.gradients import condition_number


def scale_sparse(columns: Array, values: Array) -> Array:
    """Max-abs scaling of a sparse table's stored values."""
    b = np.zeros(columns.max() + 1)
    np.maximum.at(b, columns, np.abs(values))
    return values / b[columns]


class MeanDeviationScaler(TransformerMixin, BaseEstimator):
    """Centres on the mean, and divides by the mean absolute deviation from it."""

    def fit(self, X: Array, y: Any = None) -> Self:
        self.a_ = np.nanmean(X, axis=0)
        # Rounding can leave a constant column's deviation just above 0.
        constant = np.nanmin(X, axis=0) == np.nanmax(X, axis=0)
        self.b_ = np.where(constant, 1.0, np.nanmean(np.abs(X - self.a_), axis=0))
        return self

    def transform(self, X: Array) -> Array:
        return scalers.apply(X, self.a_, self.b_)


def faulty_scaling(X_train: Array, X_test: Array, failure: str, kind: str) -> tuple[Array, Array]:
    """Both tables scaled, with the failure "leak", "refit", "zero" or "none"."""
    a, b = scalers.constants(np.vstack([X_train, X_test]) if failure == "leak" else X_train, kind)
    if failure == "zero":
        b = np.where(np.ptp(X_train, axis=0) == 0, 0, b)
    Z_test = scalers.scale(X_test, kind=kind) if failure == "refit" else scalers.apply(X_test, a, b)
    return scalers.apply(X_train, a, b), Z_test


def name_failure(prepare: Callable[[Array, Array], tuple[Array, Array]]) -> str:
    rows = np.array([[1.0], [2.0], [4.0]])
    Z_train, Z_test = prepare(rows, rows + 100)
    if not np.allclose(Z_train, prepare(rows, rows)[0]):
        return "leak"
    if np.allclose(Z_train, Z_test):
        return "refit"
    return "none" if np.isfinite(prepare(np.ones((3, 1)), rows)[0]).all() else "zero"


def three_panels(
    scaler: Any, X_train: Array, y_train: Array, X_test: Array, y_test: Array, x: Array, is_outlier: Array
) -> tuple[float, float, float]:
    """One scaler's point on each panel of Figure 5.1."""
    Z_train = scaler.fit_transform(X_train)
    accuracy = knn_accuracy(Z_train, y_train, scaler.transform(X_test), y_test)
    return accuracy, float(scaler.fit_transform(x[:, None])[~is_outlier].std()), condition_number(Z_train)
