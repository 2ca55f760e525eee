"""The scikit-learn lines that do to the user's own X and y what the audit did."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from helpers.auditing.cells import are_whole
from helpers.auditing.table import Table
from helpers.auditing.target import NO_LABEL
from helpers.reference.scalers import SCALER_NAMES

WIDTH = 88
MOST_NAMED = 30


def write_recipe(X: Any, table: Table, models: dict[str, Any], scalers: dict[str, str]) -> str:
    """A fitted pipeline for each model, called `knn`, `ridge` and `tree`, which takes rows like X's."""
    prepare = [] if _is_ready(X, table) else _prepare(table)
    cleaning, labels = _target(table)
    rows, remark = "pd.DataFrame(X)[known]" if cleaning else "X", ""
    steps = {"FunctionTransformer": "prepare"} if prepare else {}
    if not _has_plain_names(table):
        steps, rows, remark = {}, f"prepare({rows})", "  # Pass new rows through prepare too."
    imports = {"sklearn.pipeline": {"make_pipeline"}, "sklearn.preprocessing": set(steps)}
    if table.features.isna().any(axis=None):
        steps["SimpleImputer"] = 'strategy="median"'
        imports["sklearn.impute"] = {"SimpleImputer"}

    pipelines, fits = [], []
    for name, model in models.items():
        scaler = [SCALER_NAMES[scalers[name]]] if scalers[name] != "none" else []
        imports["sklearn.preprocessing"].update(scaler)
        imports[type(model).__module__.partition("._")[0]] = {type(model).__name__}
        calls = [*(f"{step}({inside})" for step, inside in steps.items()), *(f"{s}()" for s in scaler), repr(model)]
        variable = "knn" if name.endswith("-NN") else name
        pipelines.append(_wrapped(f"{variable} = make_pipeline(", calls, ")"))
        fits.append(variable)

    head = ["import numpy as np", "import pandas as pd"] if prepare or cleaning else []
    head += [f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(imports.items()) if names]
    fit = [*cleaning, f"for model in ({', '.join(fits)}):", f"    model.fit({rows}, {labels}){remark}"]
    return "\n\n".join("\n".join(block) for block in (head, prepare, pipelines, fit) if block)


def _has_plain_names(table: Table) -> bool:
    """scikit-learn refuses a DataFrame whose names repeat or are of mixed types."""
    labels = table.labels.values()
    return {*map(type, labels)} in ({str}, {int}) and len({*labels}) == len(labels)


def _is_ready(X: Any, table: Table) -> bool:
    """Whether scikit-learn reads X, as it is, as the audit did."""
    frame = pd.DataFrame(X)
    plain_names = _has_plain_names(table)
    plain_types = all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes)
    is_table = isinstance(X, pd.DataFrame | np.ndarray) and X.ndim == 2
    return (
        is_table and plain_names and plain_types and not table.columns.left_out and not np.isinf(frame).any(axis=None)
    )


def _prepare(table: Table) -> list[str]:
    labels, used = table.labels, table.columns.used
    by_label = _has_plain_names(table)
    # `repr` keeps any name a harmless literal.
    keys = {name: repr(label if by_label else position) for position, (name, label) in enumerate(labels.items())}
    lines = ["table = pd.DataFrame(X)"]
    if not by_label:
        lines.append("table = table.set_axis(range(table.shape[1]), axis=1)  # by position")
    if len(used) > max(MOST_NAMED, len(labels) / 2):
        lines.append(_wrapped("table = table.drop(columns=[", [keys[n] for n in table.columns.left_out], "])"))
    else:
        lines.append(_wrapped("table = table[[", [keys[name] for name in used], "]].copy()"))
    for name in (name for name in used if name in table.columns.date_spellings):
        spelling = table.columns.date_spellings[name]
        lines += [
            f'text = table[{keys[name]}].astype("string").str.strip()',
            f'dates = pd.to_datetime(text, format="{spelling}", errors="coerce", utc=True)',
            f'table[{keys[name]}] = (dates - pd.Timestamp("1970", tz="UTC")).dt.total_seconds()',
        ]
    lines += [
        'numbers = table.astype(object).apply(pd.to_numeric, errors="coerce").astype(float)',
        "return np.where(np.isfinite(numbers), numbers, np.nan)",
    ]
    return ["def prepare(X):", textwrap.indent("\n".join(lines), "    ")]


def _target(table: Table) -> tuple[list[str], str]:
    """The lines that clean y, and what to fit on."""
    target = table.target
    if target.as_given:
        return [], "y"
    lines, labels = ["target = pd.Series(np.asarray(y, dtype=object).ravel())"], "target[known]"
    if pd.api.types.is_numeric_dtype(target.values):
        lines += [
            'target = pd.to_numeric(target, errors="coerce").astype(float)',
            "known = np.isfinite(target).to_numpy()",
        ]
        if target.task == "classification" and not are_whole(target.values):
            labels += ".astype(str)"
    else:
        lines += [
            'target = target.astype("string").str.strip().fillna("").astype(str)',
            f"known = ~target.isin({NO_LABEL}).to_numpy()",
        ]
    return lines, labels


def _wrapped(opening: str, items: list[str], closing: str) -> str:
    if len(one_line := f"{opening}{', '.join(items)}{closing}") <= WIDTH:
        return one_line
    lines = ["   "]
    for item in items:
        if lines[-1].strip() and len(lines[-1]) + len(item) + 2 > WIDTH:
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join([opening, *lines, closing])
