"""Samples of the real tables, for the problems that ask for judgement."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers import data
from helpers.authoring import Rng

Table = tuple[NDArray[Any], ...]


@cache
def tumours() -> Table:
    """Ten measurements, all positive, and 1 for a benign tumour."""
    X, y = data.load_real("breast_cancer")
    is_positive = (X[:, :10] > 0).all(axis=1)
    return X[is_positive, :10], y[is_positive]


@cache
def wines() -> Table:
    """Twelve measurements, and the alcohol."""
    X, _ = data.load_real("wine")
    return X[:, 1:], X[:, 0]


@cache
def digits() -> Table:
    """The 64 pixels, and the digit."""
    return data.load_real("digits")


@cache
def patients() -> Table:
    """Ten measurements, and how far the diabetes has progressed a year later."""
    return data.load_diabetes()


@cache
def penguins() -> Table:
    """The four `PENGUIN_MEASUREMENTS`, and the species and the island as numbers."""
    birds = data.load_penguins().dropna(subset=list(data.PENGUIN_MEASUREMENTS))
    measurements = birds[list(data.PENGUIN_MEASUREMENTS)].to_numpy(float)
    names = (birds[column].to_numpy(str) for column in ("species", "island"))
    return measurements, *(np.unique(each, return_inverse=True)[1] for each in names)


def sample(rng: Rng, table: Table, size: int) -> Table:
    """The same random rows of each part of a table."""
    rows = rng.permutation(len(table[0]))[:size]
    return tuple(part[rows] for part in table)


def fold_numbers(rng: Rng, size: int, folds: int) -> NDArray[np.int64]:
    """Each row's fold, counted from 0."""
    return rng.permutation(np.arange(size) % folds)
