"""Objects that a case hands to an answer in order to see how they are used."""

from typing import Any, Self

import numpy as np
from sklearn.preprocessing import StandardScaler

from helpers.checking.rules import given


class WatchedScaler(StandardScaler):
    """A StandardScaler that keeps the rows of every fit, also those of its clones."""

    def __init__(self) -> None:
        super().__init__()
        self.fitted_on: list[Any] = []

    @given
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.fitted_on.append(np.array(X))
        return super().fit(X, y, sample_weight)

    @given
    def __sklearn_clone__(self) -> "WatchedScaler":
        twin = WatchedScaler()
        twin.fitted_on = self.fitted_on
        return twin
