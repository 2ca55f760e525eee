"""`audit(X, y)`: the course's comparison and warnings, on a learner's own data."""

from typing import Any

from helpers.auditing.flags import flag_columns
from helpers.auditing.report import Audit
from helpers.auditing.scoring import plan_scoring
from helpers.auditing.table import read_table
from helpers.auditing.waiting import with_progress

SECONDS_BEFORE_PROGRESS = 2


def audit(X: Any, y: Any, *, task: str | None = None, max_rows: int = 2000, random_state: int = 0) -> Audit:
    """Compare no scaling and the four scalers under three models, and flag risky columns.

    X is a 2-D array or a DataFrame, and y holds one label or number for each row. `task` is
    "classification" or "regression"; by default it is read from y. The models see a random `max_rows`
    of larger data, and the flags see every row. The result shows itself as a table and a plot.
    """
    table = read_table(X, y, task)
    flags = flag_columns(table.features)
    plan = plan_scoring(table, max_rows, random_state)
    pairs = with_progress(plan.pairs(), SECONDS_BEFORE_PROGRESS)
    scores = {pair: plan.score(*pair) for pair in pairs}
    return Audit(table.task, scores, flags, [*table.notes, *plan.notes])
