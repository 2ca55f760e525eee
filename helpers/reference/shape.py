"""Shape: what scaling keeps, and a transform that changes it."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.reference import Array


def standardized_moment(x: ArrayLike, k: int) -> Array:
    """Of each column. k = 3 is the skewness, and k = 4 the plain kurtosis: 3 for a normal."""
    deviation = np.asarray(x, dtype=float) - np.mean(np.asarray(x), axis=0)
    return np.mean(deviation**k, axis=0) / np.mean(deviation**2, axis=0) ** (k / 2)


def moment_after(moment: float, k: int, a: float, b: float) -> float:
    """A standardized moment after (x - a) / b: only the sign of b survives."""
    return float(moment * np.sign(b) ** k)


def power_transform(x: Array, power: float) -> Array:
    """The Box-Cox family: increasing for every power, and the logarithm at 0."""
    return np.log(x) if power == 0 else (x**power - 1) / power


def remove_skew(x: Array) -> Array:
    candidates = (power_transform(x, power) for power in np.arange(-20, 21) / 20)
    return min(candidates, key=lambda values: float(abs(standardized_moment(values, 3))))
