"""What to know about a column before scaling it."""

import numpy as np

from helpers.reference import Array
from helpers.reference.scalers import interquartile_range
from helpers.reference.shape import standardized_moment

SKEW_LIMIT = 2
FENCE_IQRS = 3
# scikit-learn's trees convert to float32 and will not split a gap this small.
TREE_SMALLEST_GAP = 1e-7
ROUNDING = 1e-12


def far_out(x: Array) -> Array:
    """Which values lie more than three interquartile ranges beyond the nearer quartile."""
    low, high = np.percentile(x, [25, 75])
    return (x < low - FENCE_IQRS * (high - low)) | (x > high + FENCE_IQRS * (high - low))


def scale_risk(x: Array) -> str:
    """The first that applies of "constant", "zero IQR", "outliers" and "fine"."""
    if x.min() == x.max():
        return "constant"
    if interquartile_range(x) == 0:
        return "zero IQR"
    return "outliers" if far_out(x).any() else "fine"


def is_constant_but_for_rounding(x: Array) -> bool:
    """Whether the values differ only as 0.1 + 0.2 differs from 0.3. A tiny unit alone does not count."""
    spread, size = np.ptp(x), np.abs(x).max()
    if spread == 0 or (size < 2**53 and (x % 1 == 0).all()):
        return bool(spread == 0)
    in_float32 = spread <= 2 * np.finfo(np.float32).eps * size and len(np.unique(x)) <= 5
    # What is left of a subtraction that should give 0 is tiny, and has only a few binary digits.
    digits = np.frexp(x)[0] * 2**10
    around_zero = size < ROUNDING and np.abs(digits - digits.round()).max() < 1e-3
    return bool(spread <= ROUNDING * size or in_float32 or around_zero)


def is_skewed(x: Array) -> bool:
    return len(np.unique(x)) > 2 and bool(abs(standardized_moment(x, 3)) > SKEW_LIMIT)


def share_lost_to_float32(x: Array) -> float:
    """The share of gaps between neighbouring distinct values in which a tree cannot split."""
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.diff(np.unique(x).astype(np.float32))
    return float(np.mean(~(gaps > TREE_SMALLEST_GAP))) if len(gaps) else 0.0
