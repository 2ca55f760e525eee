"""Compare scalers fairly: inside pipelines, on the same folds, against the spread over folds."""

from collections.abc import Iterable
from typing import Any

from sklearn import preprocessing
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers.reference import Array
from helpers.reference.distances import NEIGHBOURS
from helpers.reference.scalers import SCALER_NAMES


def scaler_choices() -> dict[str, Any]:
    """No scaling and the four scalers, as pipeline steps."""
    return {"none": "passthrough"} | {kind: getattr(preprocessing, name)() for kind, name in SCALER_NAMES.items()}


def model_choices(*, regression: bool = False, neighbours: int = NEIGHBOURS) -> dict[str, Any]:
    """A distance-based model, a penalized one and a tree."""
    knn, ridge, tree = (
        (KNeighborsRegressor, Ridge, DecisionTreeRegressor)
        if regression
        else (KNeighborsClassifier, RidgeClassifier, DecisionTreeClassifier)
    )
    return {f"{neighbours}-NN": knn(neighbours), "ridge": ridge(), "tree": tree(max_depth=8, random_state=0)}


def fold_scores(scaler: Any, model: Any, X: Array, y: Array, folds: Iterable[Any] | Any) -> Array:
    return cross_val_score(make_pipeline(scaler, model), X, y, cv=folds, error_score="raise")


def compare_scalers(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> dict[str, Array]:
    return {name: fold_scores(scaler, model, X, y, folds) for name, scaler in scalers.items()}


def clearly_better(scores: Array, rival: Array) -> bool:
    """Whether the mean fold-by-fold lead exceeds its own deviation. A rule of thumb, not a test."""
    lead = scores - rival
    return bool(lead.mean() > lead.std())


def choose_scaler(scores: dict[str, Array], default: str) -> str:
    """The best of the scalers that clearly beat the default, or else the default."""
    winners = [name for name in scores if clearly_better(scores[name], scores[default])]
    return max(winners, key=lambda name: scores[name].mean(), default=default)


def in_words(scores: Array, rival: Array) -> str:
    if clearly_better(scores, rival):
        return "clearly better"
    return "clearly worse" if clearly_better(rival, scores) else "no clear difference"
