"""Inputs that many exercises share, because many wrong answers get by without them."""

import numpy as np

from helpers.authoring import Rng
from helpers.reference import Array

# Seven of them have a mean that is not quite 0.1, and so a spread that is not quite 0.
TENTHS = np.full(7, 0.1)


def whole_numbers(rng: Rng, rows: int, columns: int | None = None) -> Array:
    """An integer array with both signs, and no repeat in a column.

    A case with one goes last, so that a fault which floats show as well is met on floats.
    """
    table = np.column_stack([rng.permutation(np.arange(-20, 41))[:rows] for _ in range(columns or 1)])
    return table if columns else table[:, 0]
