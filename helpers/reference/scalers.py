"""The four scalers as one map, (x - a) / b, with four choices of constants."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from helpers.reference import Array

SCALER_NAMES = {
    "standard": "StandardScaler",
    "minmax": "MinMaxScaler",
    "maxabs": "MaxAbsScaler",
    "robust": "RobustScaler",
}
EPSILON = np.finfo(float).eps


def interquartile_range(X: ArrayLike) -> Array:
    low, high = np.nanpercentile(np.asarray(X, dtype=float), [25, 75], axis=0)
    return high - low


def constants(X: ArrayLike, kind: str) -> tuple[Array, Array]:
    """Each column's centre a and scale b. As in scikit-learn, NaN is skipped and a zero scale becomes 1."""
    X = np.asarray(X, dtype=float)
    if kind == "standard":
        a, b = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
        # A constant column's deviation is the rounding error of its mean, which grows with the mean.
        return a, np.where(b <= np.sum(~np.isnan(X), axis=0) * EPSILON * np.abs(a), 1.0, b)
    if kind == "minmax":
        a, b = np.nanmin(X, axis=0), np.nanmax(X, axis=0) - np.nanmin(X, axis=0)
    elif kind == "maxabs":
        a, b = np.zeros(X.shape[1:]), np.nanmax(np.abs(X), axis=0)
    elif kind == "robust":
        a, b = np.nanmedian(X, axis=0), interquartile_range(X)
    else:
        raise ValueError(f"kind must be one of {list(SCALER_NAMES)}, not {kind!r}")
    return a, np.where(b < 10 * EPSILON, 1.0, b)


def apply(X: ArrayLike, a: ArrayLike, b: ArrayLike) -> Array:
    return (np.asarray(X, dtype=float) - np.asarray(a)) / np.asarray(b)


def invert(Z: ArrayLike, a: ArrayLike, b: ArrayLike) -> Array:
    return np.asarray(Z, dtype=float) * np.asarray(b) + np.asarray(a)


def scale(X_train: ArrayLike, X: ArrayLike | None = None, *, kind: str = "standard") -> Array:
    """`X` (by default the training rows themselves) scaled with the constants of `X_train`."""
    return apply(X_train if X is None else X, *constants(X_train, kind))


def recover_constants(transform: Callable[[Array], Array], n_features: int) -> tuple[Array, Array]:
    """Two points fix a line: read a and b off where a scaler sends 0 and 1."""
    at_zero, at_one = transform(np.repeat([[0.0], [1.0]], n_features, axis=1))
    b = 1 / (at_one - at_zero)
    return -at_zero * b, b


def is_increasing_affine(X: Array, Z: Array) -> bool:
    """Whether each column of Z is a rising straight line of the same column of X."""
    return bool(np.allclose(scale(X), scale(Z), atol=1e-4))


def share_outside(X_train: Array, X_test: Array) -> Array:
    """For each feature, the share of test values that min-max scaling sends outside [0, 1]."""
    return np.mean((X_test < X_train.min(axis=0)) | (X_test > X_train.max(axis=0)), axis=0)


def chance_outside(n_train: int | Array) -> float | Array:
    """A new continuous value is the least or the greatest of n + 1 with this probability."""
    return 2 / (n_train + 1)
