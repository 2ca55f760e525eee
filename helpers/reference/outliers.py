"""What outliers do to a scale, exactly, for a standard normal feature."""

import math
from statistics import NormalDist

import numpy as np

from helpers.reference import Array


def normal_density(x: Array) -> Array:
    return np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi)


def normal_quantile(p: float) -> float:
    return NormalDist().inv_cdf(p)


def iqr_constant(low: float = 25, high: float = 75) -> float:
    """The deviation of a standard normal feature after RobustScaler(quantile_range=(low, high))."""
    return 1 / (normal_quantile(high / 100) - normal_quantile(low / 100))


def mixture_std(share: float, place: float) -> float:
    """The deviation of a standard normal feature once `share` of it is shifted by `place`."""
    return math.sqrt(1 + share * (1 - share) * place**2)


def inlier_spread(share: float) -> float:
    """The inliers' deviation after RobustScaler, with a `share` below 1/4 of far outliers on one side."""
    return iqr_constant(25 / (1 - share), 75 / (1 - share))


def fewest_to_break(n: int) -> int:
    """How many of n values must go far out to drag a quartile, as NumPy interpolates it, with them."""
    return n - math.ceil(0.75 * (n - 1))
