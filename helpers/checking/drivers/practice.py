"""What runs beside the answers of 08_practice."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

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


def with_the_rows_seen(answer: Any, scaler: WatchedScaler, *others: Any) -> dict[str, Any] | None:
    scores = answer(scaler, *others)
    return None if scores is None else {"scores": scores, "_seen": scaler.fitted_on}


def in_a_pipeline(
    answer: Any,
    X_train: Any,
    X_test: Any,
    fitted_earlier_on: Any = None,
    another_scaler_fitted_on: Any = None,
) -> Any:
    """Fit a scaler class on `X_train` and transform `X_test`. Other fits must leave no trace."""
    scaler = answer()
    if not hasattr(scaler, "get_params"):
        raise TypeError("your class must inherit from TransformerMixin and BaseEstimator")
    if scaler.fit(X_train.copy(), None) is not scaler:
        raise TypeError("`fit` must end with `return self`")
    pipeline = make_pipeline(clone(scaler))
    if fitted_earlier_on is not None:
        pipeline.fit(fitted_earlier_on)
    pipeline.fit(X_train)
    if another_scaler_fitted_on is not None:
        answer().fit(another_scaler_fitted_on, None)
    # Older pipelines only warn, so an answer could pass on Colab and fail under the grader.
    check_is_fitted(pipeline)
    return pipeline.transform(X_test)
