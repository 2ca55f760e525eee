"""Write the scikit-learn lines to paste. The audit gets its scores by running these same lines."""

import ast
from typing import Any

from helpers.auditing.cells import are_whole
from helpers.auditing.columns import MOST_CATEGORIES
from helpers.auditing.plan import N_REPEATS, N_SPLITS, Plan
from helpers.auditing.preparation import has_plain_names, is_ready, wrapped, write_prepare
from helpers.auditing.table import Table
from helpers.auditing.target import NO_LABEL, SMALLEST_CLASS
from helpers.reference.scalers import SCALER_NAMES

ALIASES = {"np": "numpy", "pd": "pandas"}
SKLEARN_NAMES = {
    "compose": ["make_column_selector", "make_column_transformer"],
    "impute": ["SimpleImputer"],
    "linear_model": ["Ridge", "RidgeClassifier"],
    "metrics": ["make_scorer", "roc_auc_score"],
    "model_selection": ["RepeatedKFold", "RepeatedStratifiedKFold", "cross_val_score"],
    "neighbors": ["KNeighborsClassifier", "KNeighborsRegressor"],
    "pipeline": ["make_pipeline"],
    "preprocessing": ["FunctionTransformer", "OneHotEncoder", *SCALER_NAMES.values(), "label_binarize"],
    "tree": ["DecisionTreeClassifier", "DecisionTreeRegressor"],
}
SCORINGS = {"R²": "r2", "accuracy": "accuracy", "ROC AUC": "roc_auc"}
IMPUTER = 'SimpleImputer(strategy="median", keep_empty_features=True)'
SCALE_AND_ENCODE = f"""\
def scale_and_encode(scaler):
    fill = {IMPUTER}
    encode = OneHotEncoder(handle_unknown="ignore", max_categories={MOST_CATEGORIES}, sparse_output=False)
    return make_column_transformer(
        (make_pipeline(fill, scaler), make_column_selector(dtype_include="number")),
        (encode, make_column_selector(dtype_exclude="number")),
    )"""
# scikit-learn's own "roc_auc_ovr" needs probabilities, which ridge does not give.
MEAN_AUC = """\
def mean_auc(y, scores):
    return roc_auc_score(label_binarize(y, classes=np.unique(y)), scores)"""


class Recipe:
    """The lines for one table. `setup` defines `folds`, `scoring` and all that `steps` and `scored` refer to."""

    def __init__(self, X: Any, table: Table, plan: Plan) -> None:
        self._table, self._plan = table, plan
        self.prepares = not is_ready(X, table)
        self._functions = [write_prepare(table)] if self.prepares else []
        if table.columns.categories:
            self._functions.append(SCALE_AND_ENCODE)

        self._rows: list[str] = []
        self._known = self.scored = ("X", "y")
        if not table.target.as_given:
            self._rows += [*_known_rows(table), "X_known = pd.DataFrame(X).iloc[y_known.index]"]
            self._known = self.scored = ("X_known", "y_known")
        if plan.is_sample or plan.drops_rare_classes:
            self._rows += [*_scored_rows(table, plan), "X_scored = pd.DataFrame(X).iloc[y_scored.index]"]
            self.scored = ("X_scored", "y_scored")

        splitter = "RepeatedKFold" if table.target.task == "regression" else "RepeatedStratifiedKFold"
        scoring = f'"{SCORINGS[plan.metric]}"'
        if plan.metric == "ROC AUC" and plan.y.nunique() > 2:
            self._functions.append(MEAN_AUC)
            scoring = 'make_scorer(mean_auc, response_method=("decision_function", "predict_proba"))'
        self._folds = [
            f"folds = {splitter}(n_splits={N_SPLITS}, n_repeats={N_REPEATS}, random_state={plan.seed})",
            f"scoring = {scoring}",
        ]

    @property
    def setup(self) -> str:
        return "\n".join([*self._functions, *self._rows, *self._folds])

    def steps(self, scaler: str) -> list[str]:
        """The steps between `prepare` and the model."""
        scale = [f"{SCALER_NAMES[scaler]}()"] if scaler != "none" else []
        if self._table.columns.categories:
            return [f"scale_and_encode({scale[0] if scale else repr('passthrough')})"]
        return [IMPUTER, *scale] if self.prepares or self._table.features.isna().any(axis=None) else scale

    def code(self, scalers: dict[str, str]) -> str:
        """Lines that define, score and fit a pipeline for each model, called `knn`, `ridge` and `tree`."""
        prepares_inside = self.prepares and has_plain_names(self._table)
        first = ["FunctionTransformer(prepare)"] if prepares_inside else []
        pipelines = {
            "knn" if name.endswith("-NN") else name: [*first, *self.steps(scalers[name]), repr(model)]
            for name, model in self._plan.models.items()
        }
        arguments, remark = "{}, {}", ""
        if self.prepares and not prepares_inside:
            arguments, remark = "prepare({}), {}", "  # Pass new rows through prepare too."
        loop = [
            f"for model in ({', '.join(pipelines)}):",
            f"    scores = cross_val_score(model, {arguments.format(*self.scored)}, cv=folds, scoring=scoring)",
            f'    print(f"{{model[-1]}}: {self._plan.metric} {{scores.mean():.3f}}")',
            f"    model.fit({arguments.format(*self._known)}){remark}",
        ]
        definitions = [wrapped(f"{name} = make_pipeline(", steps, ")") for name, steps in pipelines.items()]
        blocks = [*self._functions, *map("\n".join, [definitions, self._rows, [*self._folds, *loop]])]
        body = "\n\n".join(block for block in blocks if block)
        return f"{imports_for(body)}\n\n{body}"


def imports_for(source: str) -> str:
    """The import lines for the names that `source` uses."""
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    lines = [f"import {module} as {alias}" for alias, module in ALIASES.items() if alias in used]
    for module, names in SKLEARN_NAMES.items():
        if needed := sorted(used.intersection(names)):
            lines.append(f"from sklearn.{module} import {', '.join(needed)}")
    return "\n".join(lines)


def _known_rows(table: Table) -> list[str]:
    """Lines that make `y_known`: the usable values of y, indexed by position."""
    target = table.target
    lines = ["y_known = pd.Series(np.asarray(y, dtype=object).ravel())"]
    if table.totals:
        lines.append(f"y_known = y_known.drop({table.totals})  # totals")
    if target.number_format is None:
        return [
            *lines,
            'y_known = y_known.astype("string").str.strip().fillna("").astype(str)',
            f"y_known = y_known[~y_known.isin({NO_LABEL})]",
        ]
    if not target.number_format.is_plain:
        lines.append(f"y_known = {target.number_format.source('y_known')}")
    as_labels = ".astype(str)" if target.task == "classification" and not are_whole(target.values) else ""
    return [
        *lines,
        'y_known = pd.to_numeric(y_known, errors="coerce").astype(float)',
        f"y_known = y_known[np.isfinite(y_known)]{as_labels}",
    ]


def _scored_rows(table: Table, plan: Plan) -> list[str]:
    """Lines that make `y_scored`: the part of y that is cross-validated, indexed by position."""
    lines = [f"y_scored = {'pd.Series(np.asarray(y))' if table.target.as_given else 'y_known'}"]
    if plan.drops_rare_classes:
        lines.append(f"y_scored = y_scored[y_scored.map(y_scored.value_counts()) >= {SMALLEST_CLASS}]")
    if plan.rows_per_class:
        lines += [
            f"y_scored = y_scored.sample(frac=1, random_state={plan.seed})",
            f"spare = y_scored.groupby(y_scored).cumcount() >= {plan.rows_per_class}  # rare classes go first",
            f"y_scored = pd.concat([y_scored[~spare], y_scored[spare]]).head({plan.n_rows})",
        ]
    elif plan.is_sample:
        lines.append(f"y_scored = y_scored.sample({plan.n_rows}, random_state={plan.seed})")
    return lines
