"""Choose the rows, the score and the models for an audit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from helpers.auditing.table import Table
from helpers.auditing.target import SMALLEST_CLASS
from helpers.auditing.wording import AuditError, listed
from helpers.reference import comparison
from helpers.reference.distances import NEIGHBOURS

N_SPLITS, N_REPEATS = SMALLEST_CLASS, 2
FEWEST_ROWS = 20
# Past this ratio of the largest class to the smallest, accuracy mostly counts the largest.
IMBALANCE = 2
ROWS_PER_CLASS = 50


@dataclass
class Plan:
    """`y` holds the target of every row that could be scored, and `n_rows` of them are."""

    y: pd.Series
    n_rows: int
    seed: int
    models: dict[str, Any]
    metric: str
    guessing: float
    notes: list[str]
    drops_rare_classes: bool = False
    rows_per_class: int = 0  # The fewest of each class in a sample, where chance would give fewer.

    @property
    def is_sample(self) -> bool:
        return self.n_rows < len(self.y)


def plan_scoring(table: Table, max_rows: int, random_state: Any) -> Plan:
    if not isinstance(max_rows, int | np.integer) or max_rows < FEWEST_ROWS:
        raise AuditError(f"max_rows must be a whole number of {FEWEST_ROWS} or more, not {max_rows!r}.")
    too_large = table.features.columns[table.features.abs().max() > np.finfo(np.float32).max]
    if len(too_large):
        raise AuditError(f"A tree cannot take values too large for float32. Mend or drop: {listed(too_large)}.")
    y, regression = table.target.values, table.target.task == "regression"
    if len(y) < FEWEST_ROWS:
        raise AuditError(f"There are only {len(y)} usable rows, and cross-validation needs {FEWEST_ROWS} or more.")

    notes: list[str] = []
    if not regression:
        y = _without_rare_classes(y, notes)
    n_rows = min(int(max_rows), len(y))
    # The lines to paste need a seed that can be written down.
    seed = random_state if isinstance(random_state, int | np.integer) else check_random_state(random_state).randint(1e9)
    models = comparison.model_choices(regression=regression, neighbours=min(NEIGHBOURS, n_rows // 6))
    plan = Plan(y, n_rows, int(seed), models, "R²", 0.0, notes, len(y) < len(table.target.values))
    if plan.is_sample:
        notes.append(f"The scores are from a random {n_rows:,} of the {len(y):,} rows. Raise max_rows to use more.")
    if not regression:
        _suit_to_classes(plan)
    return plan


def _suit_to_classes(plan: Plan) -> None:
    counts = plan.y.value_counts()
    shares = counts / len(plan.y)
    if counts.max() > IMBALANCE * counts.min():
        plan.metric, plan.guessing = "ROC AUC", 0.5
        averaged = ", averaged over each class against the rest" if len(counts) > 2 else ""
        plan.notes.append(
            f"The classes are uneven: {_name(counts.idxmax())} has {100 * shares.max():.3g}% of the rows, and "
            f"{_name(counts.idxmin())} has {100 * shares.min():.3g}% ({counts.min():,} rows). "
            f"So the score is ROC AUC{averaged}, and not accuracy. "
            "It judges how the rows are ranked: guessing scores 0.5, and the best is 1."
        )
    else:
        plan.metric, plan.guessing = "accuracy", shares.max()
        plan.notes.append(f"Always predicting the most common class scores {plan.guessing:.3f}.")

    if not plan.is_sample:
        return
    if plan.n_rows < N_SPLITS * len(counts):
        raise AuditError(f"y has {len(counts)} classes, so max_rows must be {N_SPLITS * len(counts)} or more.")
    fewest = max(N_SPLITS, min(ROWS_PER_CLASS, plan.n_rows // (2 * len(counts))))
    if shares.min() * plan.n_rows < max(fewest, 5 * N_SPLITS):
        plan.rows_per_class = fewest
        plan.notes.append(f"That sample takes at least {fewest} rows of each class, or all that it has.")


def _without_rare_classes(y: pd.Series, notes: list[str]) -> pd.Series:
    counts = y.value_counts()
    rare = counts.index[counts < N_SPLITS]
    common = y[~y.isin(rare)]
    if common.nunique() < 2 or len(common) < max(FEWEST_ROWS, len(y) / 2):
        raise AuditError(
            f"Too many of y's {len(counts)} classes have under {N_SPLITS} rows, one for each fold: "
            f'{listed(map(_name, rare))}. If y is a quantity, pass numbers and task="regression".'
        )
    if len(rare):
        notes.append(f"The scores leave out classes with under {N_SPLITS} rows: {listed(map(_name, rare))}.")
    return common


def _name(label: Any) -> str:
    return repr(label) if isinstance(label, str) else f"{label:.12g}"
