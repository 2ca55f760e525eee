"""Linear models with and without a penalty. The intercept is never penalized."""

import numpy as np
from sklearn.linear_model import Lasso

from helpers.reference import Array


def original_units(coef: Array, intercept: float, a: Array, b: Array) -> tuple[Array, float]:
    """The same linear model, written for x in place of (x - a) / b."""
    return coef / b, float(intercept - np.sum(coef * a / b))


def ridge(X: Array, y: Array, alpha: float | Array) -> tuple[Array, float]:
    """Coefficients and intercept. `alpha` is one price, or one for each feature; 0 is least squares."""
    centred = X - X.mean(axis=0)
    coef = np.linalg.solve(centred.T @ centred + alpha * np.eye(X.shape[1]), centred.T @ (y - y.mean()))
    return coef, float(y.mean() - X.mean(axis=0) @ coef)


def equivalent_penalties(alpha: float, b: Array) -> Array:
    """Ridge prices on the raw features that give the same model as `alpha` on X / b."""
    return alpha * b**2


def lasso(X: Array, y: Array, alpha: float) -> Array:
    return Lasso(alpha=alpha, tol=1e-8, max_iter=10_000).fit(X, y).coef_


def most_useful(X: Array, y: Array) -> int:
    """The feature with the largest least-squares effect per standard deviation."""
    return int(np.argmax(np.abs(ridge(X, y, 0)[0] * X.std(axis=0))))
