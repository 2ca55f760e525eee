"""Gradient descent on half the mean squared error, and the curvature that sets its pace."""

import math

import numpy as np

from helpers.reference import Array


def design_matrix(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def hessian(X: Array) -> Array:
    D = design_matrix(X)
    return D.T @ D / len(D)


def condition_number(X: Array) -> float:
    # From D's singular values: forming the Hessian first would lose half the digits.
    return float(np.linalg.cond(design_matrix(X)) ** 2)


def gradient_descent(X: Array, y: Array, step: float, n_steps: int) -> Array:
    """The parameters, intercept first, at the all-zero start and after each step."""
    D = design_matrix(X)
    path = np.zeros((n_steps + 1, D.shape[1]))
    for t in range(n_steps):
        path[t + 1] = path[t] - step * D.T @ (D @ path[t] - y) / len(D)
    return path


def steps_needed(kappa: float, shrink: float) -> int:
    """Steps, at the best fixed step size, to bring the error down to `shrink` times its start."""
    # Rounded first, or an exact landing on the limit could come out a hair above its whole number.
    return math.ceil(round(math.log(shrink) / math.log((kappa - 1) / (kappa + 1)), 9))


def offset_for(kappa: float) -> float:
    """The mean that gives one feature of unit variance this condition number."""
    return kappa**0.25 - kappa**-0.25
