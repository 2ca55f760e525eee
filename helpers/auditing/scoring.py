"""Choose the rows and folds for an audit, and cross-validate one pipeline on them."""

import warnings
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import LinAlgWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline

from helpers.auditing.table import Table
from helpers.auditing.wording import AuditError, listed
from helpers.reference import Array, comparison
from helpers.reference.distances import NEIGHBOURS

N_SPLITS, N_REPEATS = 5, 2
FEWEST_ROWS = 20


@dataclass
class Plan:
    X: Array
    y: Array
    folds: list[Any]
    models: dict[str, Any]
    guessing: float
    notes: list[str]

    def pairs(self) -> list[tuple[str, str]]:
        return list(product(self.models, comparison.scaler_choices()))

    def score(self, model: str, scaler: str) -> Array:
        steps = comparison.scaler_choices()[scaler]
        if np.isnan(self.X).any():
            steps = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), steps)
        with warnings.catch_warnings():
            # Unscaled columns are expected to be badly conditioned: that is what is being measured.
            warnings.simplefilter("ignore", LinAlgWarning)
            return comparison.fold_scores(steps, self.models[model], self.X, self.y, self.folds)


def plan_scoring(table: Table, max_rows: int, random_state: int) -> Plan:
    if not isinstance(max_rows, int | np.integer) or max_rows < FEWEST_ROWS:
        raise AuditError(f"max_rows must be a whole number of {FEWEST_ROWS} or more, not {max_rows!r}.")
    too_large = table.features.columns[table.features.abs().max() > np.finfo(np.float32).max]
    if len(too_large):
        raise AuditError(f"A tree cannot take values too large for float32. Mend or drop: {listed(too_large)}.")
    target, notes, regression = table.target.values, [], table.target.task == "regression"
    if len(target) < FEWEST_ROWS:
        raise AuditError(f"There are only {len(target)} usable rows, and cross-validation needs {FEWEST_ROWS} or more.")
    if len(target) > max_rows:
        notes.append(f"The models saw a random {max_rows:,} of the {len(target):,} rows. Raise max_rows to use more.")
        target = target.sample(max_rows, random_state=random_state)
    guessing = 0.0
    if not regression:
        target = _without_rare_classes(target.astype(str), notes)
        guessing = target.value_counts(normalize=True).max()
        notes.append(f"Always predicting the most common class scores {guessing:.3f}.")
    X = table.features.loc[target.index].to_numpy()
    y = target.to_numpy(float) if regression else pd.factorize(target, sort=True)[0]
    splitter = RepeatedKFold if regression else RepeatedStratifiedKFold
    folds = list(splitter(n_splits=N_SPLITS, n_repeats=N_REPEATS, random_state=random_state).split(X, y))
    models = comparison.model_choices(regression=regression, neighbours=min(NEIGHBOURS, len(X) // 6))
    return Plan(X, y, folds, models, guessing, notes)


def _without_rare_classes(target: pd.Series, notes: list[str]) -> pd.Series:
    counts = target.value_counts()
    rare = counts.index[counts < N_SPLITS]
    common = target[~target.isin(rare)]
    if common.nunique() < 2 or len(common) < max(FEWEST_ROWS, len(target) / 2):
        raise AuditError(
            f"Too many of y's {len(counts)} classes have under {N_SPLITS} rows, one for each fold: "
            f"{listed(map(repr, rare))}. "
            'If y is a quantity, pass numbers and task="regression". If the data was subsampled, raise max_rows.'
        )
    if len(rare):
        notes.append(f"Left out classes with under {N_SPLITS} rows: {listed(map(repr, rare))}.")
    return common
