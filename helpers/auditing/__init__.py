"""`audit(X, y)`: which scaler to use on a learner's own data, by the course's comparison and warnings."""

from typing import Any

import pandas as pd

from helpers.auditing.advice import SMALLEST_LEAD, recommend, reconsider, usual_scaler
from helpers.auditing.flags import flag_columns, squeezed
from helpers.auditing.leaks import find_leaks
from helpers.auditing.plan import Plan, plan_scoring
from helpers.auditing.recipe import Recipe
from helpers.auditing.report import Audit
from helpers.auditing.scoring import Scorer, Scores
from helpers.auditing.table import Table, read_table
from helpers.auditing.wording import listed
from helpers.reference import Array

SECONDS_BEFORE_PROGRESS = 2
NEARLY_PERFECT = 0.999


def audit(
    X: Any, y: Any, *, task: str | None = None, max_rows: int = 2000, random_state: int = 0, keep: Any = ()
) -> Audit:
    """Recommend a scaler for three kinds of model, with the lines to paste, and flag risky columns.

    X is a 2-D array or a DataFrame, and y holds one label or number for each row. `task` is
    "classification" or "regression"; by default it is read from y. The scores are from a random `max_rows`
    of larger data, and the flags see every row. `keep` names columns that look like ids but are not.
    """
    table = read_table(X, y, task, keep)
    plan = plan_scoring(table, max_rows, random_state)
    recipe = Recipe(X, table, plan)
    scorer = Scorer(X, y, recipe, plan, SECONDS_BEFORE_PROGRESS)
    flags, notes = _flags(table), [*table.notes, *plan.notes]
    result = Audit(
        table.target.task, scorer.compare(), flags, notes, table.used, table.columns.left_out, metric=plan.metric
    )

    set_by_outliers = squeezed(table.features, flags)
    for model in plan.models:
        advice = recommend(model, _by_scaler(result.scores, model), plan.metric, flags, set_by_outliers)
        result.recommended[model] = advice.scaler
        result.advice.append(advice.sentence)
    if plan.is_sample:
        _check_sample(result, scorer, set_by_outliers)
    result.advice += _cautions(result, table, plan)
    result.code = recipe.code(result.recommended)
    return result


def _flags(table: Table) -> dict[str, dict[str, str]]:
    columns = table.columns
    no_ids = [*columns.date_spellings, *columns.number_formats, *table.kept]
    flags = flag_columns(pd.DataFrame(columns.values), no_ids)
    return {"leak": leaks, **flags} if (leaks := find_leaks(table)) else flags


def _by_scaler(scores: Scores, model: str) -> dict[str, Array]:
    return {scaler: folds for (name, scaler), folds in scores.items() if name == model}


def _check_sample(result: Audit, scorer: Scorer, set_by_outliers: list[str]) -> None:
    """Try the choice for nearest neighbours on more rows, since neighbours draw closer as rows are added."""
    model = result.models[0]
    choice, sample = result.recommended[model], _by_scaler(result.scores, model)
    usual = usual_scaler(sample, result.flags, set_by_outliers)
    more, rows = scorer.compare_with_more_rows(model, list(dict.fromkeys(["none", usual, choice])))
    if advice := reconsider(model, choice, usual, sample, _by_scaler(more, model), result.metric, rows):
        result.recommended[model], result.advice[0] = advice.scaler, advice.sentence
    else:
        score = f"{result.metric} {more[model, choice].mean():.3f}"
        result.notes.append(f"The choice for {model} held when it was trained on {rows:,} rows ({score}).")


def _cautions(result: Audit, table: Table, plan: Plan) -> list[str]:
    """What the reader must know before trusting the advice."""
    cautions = list(table.warnings)
    if leaks := result.flags.get("leak"):
        cautions.append(f"Trust these scores only if y has not leaked into {listed(leaks)}. See the flags below.")
    elif plan.metric == "R²" and max(folds.mean() for folds in result.scores.values()) > NEARLY_PERFECT:
        cautions.append("R² is nearly 1. If y is computed from columns of X, such as a sum of them, drop those.")
    if zeros := result.flags.get("zeros"):
        cautions.append(f"Zeros may stand for missing values in {listed(zeros)}. See the flags below.")
    if mendable := table.columns.mendable:
        cautions.append(f"Left out until mended: {listed(mendable)}. See how below, and audit again.")
    if max(folds.mean() - folds.std() for folds in result.scores.values()) < plan.guessing + SMALLEST_LEAD:
        where = "on the sample" if plan.is_sample else "here"
        cautions.append(f"No model clearly beat guessing {where}, so the scores below say little about scalers.")
    return cautions
