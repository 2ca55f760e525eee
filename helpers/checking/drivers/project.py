"""What runs beside the answers of 10_project."""

import io
from typing import Any

import joblib
from scipy import sparse

from helpers.checking.drivers.practice import WatchedScaler


def _require(thing: Any, method: str, what: str) -> None:
    if not hasattr(thing, method):
        raise TypeError(f"{what} is a {type(thing).__name__}, which has no `{method}`")


def fitted_then_applied(
    answer: Any, measurements: list[str], categories: list[str], train: Any, test: Any
) -> Any:
    preprocessor = answer(measurements, categories)
    if preprocessor is None:
        return None
    _require(preprocessor, "transform", "what you returned")
    table = preprocessor.fit(train).transform(test)
    return table.toarray() if sparse.issparse(table) else table


def with_its_fits(
    answer: Any,
    preprocessor: WatchedScaler,
    model: Any,
    X: Any,
    y: Any,
    candidates: Any,
    folds: Any,
) -> dict[str, Any] | None:
    rows = X.copy()
    tuned = answer(preprocessor, model, X, y, candidates, folds)
    if tuned is None:
        return None
    _require(tuned, "predict", "what you returned")
    _require(tuned, "decision_function", "what you returned")
    return {"decision_function(X)": tuned.decision_function(rows), "_seen": preprocessor.fitted_on}


def saved_and_loaded(answer: Any, preprocessor: Any, model: Any, X: Any, y: Any, X_new: Any) -> Any:
    saved = answer(preprocessor, model, X, y)
    if saved is None:
        return None
    if not isinstance(saved, bytes):
        raise TypeError(
            f"what you returned is a {type(saved).__name__}, "
            "and not the bytes that `pickle.dumps` makes"
        )
    loaded = joblib.load(io.BytesIO(saved))
    _require(loaded, "predict", "what you saved")
    return loaded.predict(X_new)
