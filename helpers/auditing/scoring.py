"""Cross-validate a recipe's pipelines, by running its lines."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import LinAlgWarning
from sklearn import clone, config_context
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

from helpers.auditing.plan import Plan
from helpers.auditing.recipe import Recipe, imports_for
from helpers.auditing.waiting import with_progress
from helpers.reference import Array, comparison

# The check of a sample trains on up to this many times its rows.
MORE_ROWS = 10

Scores = dict[tuple[str, str], Array]


class Scorer:
    def __init__(self, X: Any, y: Any, recipe: Recipe, plan: Plan, seconds_before_progress: float) -> None:
        self._recipe, self._plan, self._patience = recipe, plan, seconds_before_progress
        self._names: dict[str, Any] = {"X": X, "y": y}
        # All that comes from the table stands in these lines as a `repr` literal.
        exec(f"{imports_for(recipe.setup)}\n{recipe.setup}", self._names)
        self._X, self._y = (self._names[name] for name in recipe.scored)
        self._folds = list(self._names["folds"].split(self._y, np.asarray(self._y)))

    def compare(self) -> Scores:
        """Each fold's score, for every model and scaler."""
        X, y = self._X, np.asarray(self._y)
        folds = (
            (self._prepare(_take(X, train)), y[train], self._prepare(_take(X, test)), y[test])
            for train, test in self._folds
        )
        return self._score(folds, self._plan.models, list(comparison.scaler_choices()))

    def compare_with_more_rows(self, model: str, scalers: list[str]) -> tuple[Scores, int]:
        """The scores on the same test rows when rows from outside the sample join the training rows, and how many."""
        plan = self._plan
        others = plan.y.drop(self._y.index)
        others = others.sample(min(len(others), (MORE_ROWS - 1) * plan.n_rows), random_state=plan.seed)
        rows = self._y.index.append(others.index)
        X = self._prepare(pd.DataFrame(self._names["X"]).iloc[rows])
        y = plan.y[rows].to_numpy() if plan.metric == "R²" else pd.factorize(plan.y[rows], sort=True)[0]
        splits = [(np.r_[train, plan.n_rows : len(rows)], test) for train, test in self._folds]
        folds = ((_take(X, train), y[train], _take(X, test), y[test]) for train, test in splits)
        return self._score(folds, [model], scalers), len(splits[0][0])

    def _prepare(self, X: Any) -> Any:
        return self._names["prepare"](X) if self._recipe.prepares else X

    def _preprocessing(self, scaler: str) -> Any:
        steps = self._recipe.steps(scaler)
        exec(imports_for("\n".join(steps)), self._names)
        return make_pipeline(*(eval(step, self._names) for step in steps), "passthrough")

    def _score(self, folds: Iterable[tuple[Any, ...]], models: Iterable[str], scalers: list[str]) -> Scores:
        """What `cross_val_score` gives, but with each fold prepared once and scaled once for all models."""
        score = get_scorer(self._names["scoring"])
        preprocessing = {scaler: self._preprocessing(scaler) for scaler in scalers}
        scores = defaultdict(list)
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # Unscaled columns are expected to be badly conditioned: that is what is being measured.
            warnings.simplefilter("ignore", LinAlgWarning)
            for X_train, y_train, X_test, y_test in with_progress(folds, len(self._folds), self._patience):
                for scaler, steps in preprocessing.items():
                    train, test = steps.fit_transform(X_train), steps.transform(X_test)
                    for model in models:
                        fitted = clone(self._plan.models[model]).fit(train, y_train)
                        scores[model, scaler].append(score(fitted, test, y_test))
        return {(model, scaler): np.array(scores[model, scaler]) for model in models for scaler in scalers}


def _take(X: Any, rows: Array) -> Any:
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    return X[rows] if isinstance(X, np.ndarray) else pd.DataFrame(X).iloc[rows]
