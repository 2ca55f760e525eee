"""The exercises of 09_real_data."""

from typing import Any

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, exercise
from helpers.data import REAL_DATA_SETS, load_real
from helpers.exercises import terms
from helpers.exercises.awkward import TENTHS
from helpers.reference import Array, comparison, risks

Scores = dict[str, Array]


@exercise(
    intro=(
        'A *leak* is any path by which the test rows influence training. `"passthrough"` is a pipeline\'s word for a '
        "step that does nothing."
    ),
    imports="""
        from sklearn.model_selection import GridSearchCV, cross_val_score
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import Pipeline, make_pipeline
        from sklearn.preprocessing import StandardScaler""",
    solution=comparison.compare_scalers,
    takeaway="With a fixed `random_state`, every scaler meets the same folds, so their scores can be compared.",
    hints=[
        "Loop over `scalers.items()`. For each scaler, build a pipeline with the model.",
        '`make_pipeline("passthrough", model)` is valid, so no scaling needs no special case.',
        "`cross_val_score(pipeline, X, y, cv=folds)` returns the array that you want. Do not average it.",
    ],
)
def compare_scalers(rng: Rng) -> Cases:
    for name, scaler in zip(REAL_DATA_SETS, (StandardScaler(), RobustScaler(), StandardScaler()), strict=True):
        X, y = load_real(name)
        rows = rng.permutation(len(X))[:150]
        folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=int(rng.integers(1000)))
        scalers = {"robust": scaler} if isinstance(scaler, RobustScaler) else {"none": "passthrough", "scaled": scaler}
        # A scaler that is carried over into the next pipeline shows only if that one has none.
        scalers = dict(reversed(scalers.items())) if name == REAL_DATA_SETS[0] else scalers
        yield {
            "scalers": scalers,
            "model": KNeighborsClassifier(3 if name == "wine" else 5),
            "X": X[rows],
            "y": y[rows],
            "folds": folds,
        }


@compare_scalers.also_right
def with_cross_validate(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> Scores:
    pipelines = {name: Pipeline([("scale", scaler), ("model", model)]) for name, scaler in scalers.items()}
    return {name: cross_validate(pipeline, X, y, cv=folds)["test_score"] for name, pipeline in pipelines.items()}


@compare_scalers.mistake(
    "You averaged the folds. Keep every fold's score: their spread says how far to trust the mean."
)
def means_only(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> Scores:
    return {name: scores.mean() for name, scores in with_cross_validate(scalers, model, X, y, folds).items()}


@compare_scalers.mistake("You scaled all of `X` before the split, which leaks. Put the scaler in a pipeline.")
def scaled_up_front(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> Scores:
    tables = {name: X if scaler == "passthrough" else scaler.fit_transform(X) for name, scaler in scalers.items()}
    return {name: cross_val_score(model, table, y, cv=folds) for name, table in tables.items()}


@compare_scalers.mistake("You got five default folds. Pass `cv=folds`.")
def folds_ignored(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> Scores:
    return with_cross_validate(scalers, model, X, y, 5)


@compare_scalers.mistake(
    "Each pipeline still holds the scalers from the rounds before. Build it from the given `model`, and do not store "
    "it under that name."
)
def scalers_piled_up(scalers: dict[str, Any], model: Any, X: Array, y: Array, folds: Any) -> Scores:
    scores = {}
    for name, scaler in scalers.items():
        model = Pipeline([("scale", scaler), ("model", model)])
        scores[name] = cross_val_score(model, X, y, cv=folds)
    return scores


@exercise(
    intro=(
        "A scaler's *leads* are its scores minus the default's, fold by fold. As a rule of thumb, it is **clearly "
        "better** when its mean lead is greater than the standard deviation of its leads."
    ),
    solution=comparison.choose_scaler,
    rules_out=NUMPY_ONLY,
    takeaway="A difference inside the noise is no reason to switch. The default then wins by being simplest.",
    hints=[
        "For each scaler, `lead = scores[name] - scores[default]` is its lead on every fold.",
        "Keep the names whose `lead.mean()` is greater than `lead.std()`. If there are none, return `default`.",
        "Among those that are left, `max(names, key=...)` finds the one with the highest mean score.",
    ],
)
def choose_scaler(rng: Rng) -> Cases:
    for rival in ([0.99, 0.78, 0.91], [0.92, 0.83, 0.92]):
        yield {
            "scores": {"standard": np.array([0.9, 0.8, 0.9]), "robust": np.array(rival)},
            "default": "standard",
        }
    # Each pair is a rival's mean lead and the deviation of that lead.
    contests: tuple[list[tuple[float, float]], ...] = (
        [(1, 4), (-3, 1)],
        [(1, 0.3), (3, 6)],
        [(1, 0.3), (4, 2)],
        [(4, 2), (1, 0.3)],
        [(3, 0.3), (4, 2)],
        [(3, 0.3), (4, 2)],
        [(-4, 1), (2, 1)],
        [(1.03, 1), (-1, 3)],
        [(0.9, 1), (0, 0)],
        [(2, 0), (1, 0.1)],
    )
    for number, rivals in enumerate(contests):
        default, *names = map(str, rng.permutation(["none", "standard", "robust"]))
        names.sort(reverse=number % 4 == 0)  # Under every seed, the winner is both first and last in the alphabet.
        scores = {default: rng.uniform(0.6, 0.85, 10)}
        for name, (lead, deviation) in zip(names, rivals, strict=True):
            scores[name] = scores[default] + (lead + deviation * rng.permutation([-1, 1] * 5)) / 100
        yield {"scores": scores, "default": default}
    # The higher mean has the lower median.
    uneven = {"none": np.full(3, 0.5), "robust": np.array([0.54, 0.54, 0.6]), "standard": np.array([0.55, 0.56, 0.55])}
    yield {"scores": uneven, "default": "none"}
    # A lead of exactly its own deviation, in numbers that floats hold exactly.
    yield {"scores": {"robust": np.array([0.5, 0.75]), "standard": np.array([0.5, 0.5])}, "default": "standard"}
    yield {"scores": {"robust": np.array([0.5, 0.75]), "none": np.array([0.5, 0.75])}, "default": "none"}


@choose_scaler.cases_added_in(2)
def _no_rival_and_a_lead_barely_clear(rng: Rng) -> Cases:
    yield {"scores": {"none": rng.uniform(0.6, 0.85, 4).round(2)}, "default": "none"}
    yield {"scores": {"none": np.array([0.5, 0.5]), "robust": np.array([0.500001, 0.75])}, "default": "none"}


@choose_scaler.cases_added_in(2)
def _the_best_fold_is_another_winners(rng: Rng) -> Cases:
    scores = {"none": np.full(3, 0.5), "robust": np.array([0.54, 0.54, 0.62]), "standard": np.full(3, 0.6)}
    yield {"scores": scores, "default": "none"}


@choose_scaler.also_right
def best_first(scores: Scores, default: str) -> str:
    for name in sorted(scores, key=lambda name: -scores[name].sum()):
        if np.mean(scores[name] - scores[default]) > np.std(scores[name] - scores[default]):
            return name
    return default


@choose_scaler.mistake("You called a difference inside the noise a win. The highest mean must also pass the test.")
def highest_mean(scores: Scores, default: str) -> str:
    return max(scores, key=lambda name: scores[name].mean())


@choose_scaler.mistake(
    "You compared the lead with the spread of the scores. Hard folds are hard for everyone: subtract fold by fold, "
    "and use the spread of the differences."
)
def not_paired(scores: Scores, default: str) -> str:
    best = highest_mean(scores, default)
    return best if scores[best].mean() - scores[default].mean() > scores[best].std() else default


@choose_scaler.mistake(
    "You tested only the scaler with the highest mean. Another may have a smaller but steadier lead."
)
def only_the_top_tested(scores: Scores, default: str) -> str:
    best = highest_mean(scores, default)
    return best_first({best: scores[best], default: scores[default]}, default)


@choose_scaler.mistake(
    "You divided the lead's deviation by √n. The rule compares the mean lead with the deviation itself."
)
def standard_error(scores: Scores, default: str) -> str:
    leads = {name: scores[name] - scores[default] for name in scores}
    winners = [name for name, lead in leads.items() if lead.mean() > lead.std() / np.sqrt(len(lead))]
    return max(winners, key=lambda name: scores[name].mean(), default=default)


@choose_scaler.mistake("`max` over the names picks the last in the alphabet. Give it a `key` that is the mean score.")
def last_in_the_alphabet(scores: Scores, default: str) -> str:
    outcomes = {best_first({name: scores[name], default: scores[default]}, default) for name in scores}
    return max(outcomes - {default}, default=default)


@choose_scaler.mistake("You returned the first scaler that is clearly better. Of all those, take the highest mean.")
def first_winner(scores: Scores, default: str) -> str:
    outcomes = (best_first({name: scores[name], default: scores[default]}, default) for name in scores)
    return next((name for name in outcomes if name != default), default)


@choose_scaler.mistake("You compare each scaler with the best so far. Each has to be compared with the default.")
def compared_with_the_leader(scores: Scores, default: str) -> str:
    leader = default
    for name in scores:
        leader = best_first({name: scores[name], leader: scores[leader]}, leader)
    return leader


@choose_scaler.mistake(
    "Of the scalers that are clearly better, you take the one whose lead is safest. Take the highest mean."
)
def safest_lead(scores: Scores, default: str) -> str:
    margins = {name: np.mean(each - scores[default]) - np.std(each - scores[default]) for name, each in scores.items()}
    return max([default, *scores], key=margins.__getitem__)


@exercise(
    solution=risks.scale_risk,
    rules_out=NUMPY_ONLY,
    takeaway="Run that on each numeric column, without its gaps, before you choose a scaler. `audit` does it for you.",
    hints=[
        "Test in the order given and return at the first hit. A constant column has an IQR of zero too.",
        "With `low, high = np.percentile(x, [25, 75])`, the limits are `low - 3 * iqr` and `high + 3 * iqr`.",
        "There is an outlier if `x.min()` is below one limit or `x.max()` is above the other.",
    ],
)
def scale_risk(rng: Rng) -> Cases:
    yield {"x": np.array([1.0, 2.0, 3.0, 4.0, 50.0])}
    bulk = np.linspace(-1, 1, 19)
    mostly_zero = np.r_[np.zeros(17), rng.uniform(1, 9, 3)]
    with_one_far = (np.r_[bulk, far] for far in (2.7, -9, -3.5, 3.5, 3.9))
    for x in (bulk, np.zeros(9), mostly_zero, *with_one_far):
        yield {"x": rng.permutation(x * rng.uniform(1, 50) + rng.integers(-20, 20)).round(2)}
    yield {"x": TENTHS}
    yield {"x": np.r_[-TENTHS, -0.3]}
    # The quartiles are 2 and 4, so the limits are -4 and 10.
    for least, most in ((-4, 10), (-5, 5), (1, 11)):
        yield {"x": rng.permutation([least, 2, 3, 4, most])}


@scale_risk.cases_added_in(2)
def _barely_past_each_limit(rng: Rng) -> Cases:
    # The quartiles are 2 and 4, and the median lies close to one of them.
    for least, middle, most in ((1, 3.9, 10.000001), (-4.000001, 2.1, 5), (-4, 2.1, 10), (-4, 3.9, 10)):
        yield {"x": rng.permutation([least, 2, middle, 4, most])}
    yield {"x": 1e-10 * rng.permutation([1, 2, 3, 4, 5])}


def _risk(x: Array, reach: float) -> str:
    low, high = np.quantile(x, [0.25, 0.75])
    if low == high:
        return "constant" if len(set(x)) == 1 else "zero IQR"
    return "outliers" if np.abs(x - (low + high) / 2).max() > (reach + 0.5) * (high - low) else "fine"


@scale_risk.also_right
def from_the_middle_of_the_box(x: Array) -> str:
    return _risk(x, 3)


@scale_risk.mistake("A constant column has an IQR of zero too, so test for it first.")
def constant_tested_late(x: Array) -> str:
    return _risk(x, 3).replace("constant", "zero IQR")


@scale_risk.mistake("Your limits are too close. This exercise uses 3 IQRs beyond the quartiles, not a box plot's 1.5.")
def box_plot_fences(x: Array) -> str:
    return _risk(x, 1.5)


@scale_risk.mistake("You looked only above the upper quartile. Outliers can lie below the lower one.")
def upper_fence_only(x: Array) -> str:
    return _risk(x, 3) if _risk(x, 3) != "outliers" else _risk(np.maximum(x, np.percentile(x, 25)), 3)


@scale_risk.mistake("You measured the 3 IQRs from the median. Measure them from the nearer quartile.")
def measured_from_the_median(x: Array) -> str:
    low, middle, high = np.percentile(x, [25, 50, 75])
    return _risk(x, 3) if low == high else "outliers" if np.abs(x - middle).max() > 3 * (high - low) else "fine"


@scale_risk.mistake("You measured in standard deviations, which an outlier inflates. Use 3 IQRs beyond the quartiles.")
def three_deviations(x: Array) -> str:
    far = np.abs(x - x.mean()).max() > 3 * x.std()
    return _risk(x, 3) if _risk(x, 3) in ("constant", "zero IQR") else "outliers" if far else "fine"


@scale_risk.mistake(
    "Your limits lie equally far from the median, which is right only when it is halfway between the quartiles. "
    "Measure 3 IQRs from each quartile."
)
def limits_round_the_median(x: Array) -> str:
    low, middle, high = np.percentile(x, [25, 50, 75])
    return _risk(x, 3) if low == high else "outliers" if np.abs(x - middle).max() > 3.5 * (high - low) else "fine"


explain_real_data = Written(
    "explain_real_data",
    intro=terms.MEASUREMENTS,
    hints=[
        "For each data set, quote 15-NN's score with and without scaling. Then ask what units its features are in.",
        "An outer pixel varies little. What does dividing by its spread do to its say in a distance?",
        "On wine, take one scaler's lead over the other fold by fold. How does its mean compare with its spread?",
    ],
)
