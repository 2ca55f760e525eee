"""One pipeline for a mixed table, from its columns to its saved file."""

import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR

from helpers.reference import Array, scalers


def make_preprocessor(measurements: Sequence[str], categories: Sequence[str]) -> ColumnTransformer:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    words = OneHotEncoder(handle_unknown="ignore")
    return ColumnTransformer([("numbers", numbers, list(measurements)), ("words", words, list(categories))])


def tuned_model(preprocessor: Any, model: Any, X: Any, y: Array, candidates: Sequence[float], folds: Any) -> Any:
    pipeline = Pipeline([("prepare", preprocessor), ("model", model)])
    return GridSearchCV(pipeline, {"model__C": list(candidates)}, cv=folds).fit(X, y)


def save_pipeline(preprocessor: Any, model: Any, X: Any, y: Array) -> bytes:
    return pickle.dumps(make_pipeline(preprocessor, model).fit(X, y))


def principal_components(X: Array) -> tuple[Array, Array]:
    """Each component's share of the variance, and its direction as a row whose largest entry is positive."""
    _, lengths, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    signs = np.sign(np.take_along_axis(directions, np.abs(directions).argmax(axis=1)[:, None], axis=1))
    return lengths**2 / np.sum(lengths**2), directions * signs


def component_shares(X: Array) -> Array:
    return principal_components(scalers.scale(X))[0]


def predict_mass(X_train: Array, y_train: Array, X_new: Array) -> Array:
    a, b = scalers.constants(y_train, "standard")
    model = SVR().fit(scalers.scale(X_train), scalers.apply(y_train, a, b))
    return scalers.invert(model.predict(scalers.scale(X_train, X_new)), a, b)


def score_by_time(model: Any, X: Array, y: Array, time: Array, cutoff: float) -> float:
    past = time < cutoff
    return float(model.fit(X[past], y[past]).score(X[~past], y[~past]))
