"""`audit(X, y)`: which scaler to use on a learner's own data, by the course's comparison and warnings."""

from typing import Any

import pandas as pd

from helpers.auditing.advice import SMALLEST_LEAD, recommend
from helpers.auditing.flags import flag_columns, squeezed
from helpers.auditing.recipe import write_recipe
from helpers.auditing.report import Audit
from helpers.auditing.scoring import plan_scoring
from helpers.auditing.table import read_table
from helpers.auditing.waiting import with_progress
from helpers.auditing.wording import listed

SECONDS_BEFORE_PROGRESS = 2


def audit(
    X: Any, y: Any, *, task: str | None = None, max_rows: int = 2000, random_state: int = 0, keep: Any = ()
) -> Audit:
    """Recommend a scaler for three kinds of model, with the lines to paste, and flag risky columns.

    X is a 2-D array or a DataFrame, and y holds one label or number for each row. `task` is
    "classification" or "regression"; by default it is read from y. The models see a random `max_rows`
    of larger data, and the flags see every row. `keep` names columns that look like ids but are not.
    """
    table = read_table(X, y, task, keep)
    columns = table.columns
    plan = plan_scoring(table, max_rows, random_state)
    flags = flag_columns(pd.DataFrame(columns.values), no_ids=[*columns.date_spellings, *table.kept])
    scores = {pair: plan.score(*pair) for pair in with_progress(plan.pairs(), SECONDS_BEFORE_PROGRESS)}

    result = Audit(table.target.task, scores, flags, [*table.notes, *plan.notes], columns.used, columns.left_out)
    set_by_outliers = squeezed(table.features, flags)
    for model in plan.models:
        by_scaler = {scaler: folds for (name, scaler), folds in scores.items() if name == model}
        advice = recommend(model, by_scaler, result.metric, flags, set_by_outliers)
        result.recommended[model] = advice.scaler
        result.advice.append(advice.sentence)
    if columns.mendable:
        result.advice.append(f"Left out until mended: {listed(columns.mendable)}. See how below, and audit again.")
    if max(folds.mean() - folds.std() for folds in scores.values()) < plan.guessing + SMALLEST_LEAD:
        result.advice.append("No model clearly beat guessing here, so these scores say little about scalers.")
    result.code = write_recipe(X, table, plan.models, result.recommended)
    return result
