"""The exercises of 06_trees."""

from typing import Any

import numpy as np
from scipy.optimize import brentq
from sklearn.tree import DecisionTreeClassifier

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.checking.describe import describe
from helpers.data import make_t1
from helpers.exercises import terms
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, trees
from helpers.reference.trees import Transform


@exercise(
    intro="A decision tree splits rows at a *threshold* on one feature. scikit-learn places it at the middle of a gap.",
    solution=trees.candidate_thresholds,
    rules_out=NUMPY_ONLY,
    takeaway="One threshold for each gap. Any other threshold in that gap would split the training rows alike.",
    hints=[
        "`np.unique` sorts the values and drops the repeats.",
        "For sorted values `v`, the slices `v[:-1]` and `v[1:]` line up each value with the next.",
    ],
)
def candidate_thresholds(rng: Rng) -> Cases:
    yield {"x": np.array([4.0, 1.0, 2.0, 2.0])}
    yield {"x": rng.normal(0, 5, 6).round(2)}
    yield {"x": rng.integers(-4, 5, 15) * 1.5}
    yield {"x": 3 + rng.permutation([0, 1e-7, 3e-7, 1])}
    yield {"x": np.array([2.5, -2.5])}
    yield {"x": np.append(whole_numbers(rng, 5), [2, 3, 2])}


@candidate_thresholds.cases_added_in(2)
def _no_gap_at_all(rng: Rng) -> Cases:
    yield {"x": np.full(3, round(rng.normal(0, 5), 1))}


@candidate_thresholds.also_right
def with_a_set(x: Array) -> list[float]:
    values = sorted(set(x))
    return [low + gap / 2 for low, gap in zip(values, np.diff(values), strict=False)]


@candidate_thresholds.mistake("Those are the values themselves. A threshold lies halfway between two neighbours.")
def at_the_values(x: Array) -> Array:
    return np.unique(x)


@candidate_thresholds.mistake("Those are half the widths of the gaps. Add each to the value at which its gap starts.")
def half_gaps(x: Array) -> Array:
    return np.diff(np.unique(x)) / 2


@candidate_thresholds.mistake("You kept the repeats. No threshold can separate two equal values.")
def repeats_kept(x: Array) -> Array:
    return (np.sort(x)[:-1] + np.sort(x)[1:]) / 2


@candidate_thresholds.mistake("You paired neighbours in the order given. Sort the values first.")
def not_sorted(x: Array) -> Array:
    return (x[:-1] + x[1:]) / 2


@exercise(
    intro=terms.SPLITS,
    minutes=15,
    solution=trees.best_split,
    rules_out=NUMPY_ONLY,
    takeaway="Your score used x only to ask who is on the left. In exact arithmetic, no increasing map changes that.",
    hints=[
        "Loop over the candidates. For each, `left = x <= threshold` picks out one side and `~left` the other.",
        "The share s of class 1 on the left is `y[left].mean()`, and that side's weight is `left.mean()`.",
        "Add weight × 2s(1 − s) over the two sides, and return the threshold with the lowest total.",
    ],
)
def best_split(rng: Rng) -> Cases:
    yield {"x": np.array([1.0, 2.0, 6.0, 7.0]), "y": np.array([0, 0, 1, 1])}
    for _ in range(20):
        x = rng.integers(0, 40, 16) / 2
        yield {"x": x, "y": (x + rng.normal(0, 7, 16) > 10).astype(int)}
    for best in (0, 4):
        yield {"x": np.array([-0.03, -0.02, 0.0, 0.001, 0.002, 0.05]), "y": (np.arange(6) <= best).astype(int)}
    yield {"x": np.array([1.0, 2.0, 3.0, 1.0, 2.0, 3.0]), "y": np.array([0, 0, 0, 1, 1, 1])}
    order = rng.permutation(6)
    yield {"x": np.array([-4, 1, 1, 2, 5, 9])[order], "y": np.array([1, 1, 1, 0, 1, 0])[order]}


@best_split.cases_added_in(2)
def _one_candidate_and_one_class(rng: Rng) -> Cases:
    yield {"x": rng.permutation([-1.5, 4.0]), "y": np.array([0, 1])}
    yield {"x": rng.permutation([3.0, 4.0, 8.0]), "y": np.ones(3, dtype=int)}


@best_split.judged_by
def _is_a_best_threshold(result: Any, x: Array, y: Array) -> None:
    threshold, best = float(as_numbers(result, ())), trees.best_split(x, y)
    if not np.isclose(trees.candidate_thresholds(x), threshold).any():
        reason = f"{describe(threshold)} is not halfway between two neighbouring distinct values."
        # A position or a score can equal one of the values by chance, but hardly one beside the best split.
        beside = threshold in (x[x < best].max(), x[x > best].min())
        raise Wrong(reason, value_for_midpoint if beside else not_a_candidate)
    score, lowest = trees.split_impurity(x, y, threshold), trees.split_impurity(x, y, best)
    if score > lowest + 1e-12:
        raise Wrong(f"The split at {threshold:g} scores {score:.6g}, but the one at {best:g} scores {lowest:.6g}.")


@best_split.also_right
def least_squared_error(x: Array, y: Array) -> float:
    return min(with_a_set(x)[::-1], key=lambda t: sum(len(side) * side.var() for side in (y[x < t], y[x > t])))


@best_split.mistake("That is the best split's score. Return its threshold.")
def score_for_threshold(x: Array, y: Array) -> float:
    left = x < least_squared_error(x, y)
    return 2 * (left.mean() * y[left].var() + (~left).mean() * y[~left].var())


@best_split.mistake(
    "What you return is not one of the candidates. Score each midpoint between neighbouring distinct values, and "
    "return that midpoint itself: not its position, its score or a point of your own."
)
def not_a_candidate(x: Array, y: Array) -> float:
    return least_squared_error(x, y) + 1e-4


@best_split.mistake("You scored only the left side. A split's score adds up both sides.")
def left_side_only(x: Array, y: Array) -> float:
    return min(with_a_set(x), key=lambda t: np.mean(x < t) * y[x < t].var())


@best_split.mistake("That is one of the values. Return the midpoint between it and the next.")
def value_for_midpoint(x: Array, y: Array) -> float:
    return x[x < least_squared_error(x, y)].max()


@best_split.mistake(
    "You gave both sides equal weight, which rewards cutting off a single row. Weight each by its size."
)
def sides_not_weighted(x: Array, y: Array) -> float:
    return min(with_a_set(x), key=lambda t: y[x < t].var() + y[x > t].var())


@best_split.mistake("You count the rows that a split gets wrong. This exercise scores each side by 2s(1 − s).")
def errors_counted(x: Array, y: Array) -> float:
    return min(with_a_set(x), key=lambda t: sum(min(side.sum(), np.sum(1 - side)) for side in (y[x < t], y[x > t])))


@exercise(
    intro=terms.SPLITS,
    minutes=20,
    solution=lambda low, high, transform: np.median(trees.switching_points(low, high, transform)),
    takeaway="Such a point lies only in the gap between a node's two sides, which is why there are usually few.",
    hints=[
        "A point x goes left in the first tree if x ≤ (low + high)/2. In the second, if f(x) ≤ (f(low) + f(high))/2.",
        "You need no inverse of f. Lay a fine grid across the gap with `np.linspace`, and ask both questions of it.",
        "Keep the grid points where the two answers differ, and return one from the middle of them.",
    ],
)
def switching_point(rng: Rng) -> Cases:
    yield {"low": 1.0, "high": 9.0, "transform": np.sqrt}
    for transform in (np.square, np.log, np.exp, np.cbrt):
        low = round(rng.uniform(0.5, 4), 2)
        yield {"low": low, "high": round(low * rng.uniform(2, 4), 2), "transform": transform}
    yield {"low": 0.001, "high": 0.004, "transform": np.sqrt}
    yield {"low": 10.0, "high": 20.0, "transform": np.sqrt}  # the narrowest strip of the curves named
    yield {"low": 200, "high": 500, "transform": np.square}


@switching_point.cases_added_in(2)
def _tiny_and_wide_gaps(rng: Rng) -> Cases:
    yield {"low": 1e-6, "high": 2e-6, "transform": np.sqrt}
    yield {"low": 0.5, "high": 1e4, "transform": np.log}


@switching_point.judged_by
def _switches(result: Any, low: float, high: float, transform: Transform) -> None:
    if isinstance(result, list | np.ndarray) and len(result) > 1:
        raise Wrong(f"The result should be a single number, but it holds {len(result)}.", several_points)
    x = as_numbers(result, ())
    if not low < x < high:
        overshoots = trees.goes_left(x, low, high) == (
            trees.switching_points(low, high, transform)[0] < (low + high) / 2
        )
        reason = f"{describe(x)} is outside the gap, where the two splits always agree."
        raise Wrong(reason, beyond_both if overshoots else None)
    if np.isclose(x, (low + high) / 2, rtol=1e-12, atol=0):
        raise Wrong(f"{describe(x)} lies exactly on the first tree's threshold.", on_the_threshold)
    threshold = transform(np.array([low, high])).mean()
    if np.isclose(transform(x), threshold, rtol=1e-12, atol=0):
        raise Wrong(f"{describe(x)} lies exactly on the second tree's threshold.", on_the_moved_threshold)
    left = trees.goes_left(x, low, high)
    if left == trees.goes_left(x, low, high, transform):
        raise Wrong(
            f"Both trees send {describe(x)} {'left' if left else 'right'}. "
            f"The first compares it with {describe((low + high) / 2)}; "
            f"the second compares {describe(transform(x))} with {describe(threshold)}.",
            wrong_side if left == (transform(np.array((low + high) / 2)) < threshold) else beyond_both,
        )


@switching_point.also_right
def just_beside_the_middle(low: float, high: float, transform: Transform) -> float:
    middle = (low + high) / 2
    return middle + 1e-4 * middle * np.sign(transform(np.array([low, middle, high])) @ [1, -2, 1])


@switching_point.mistake(
    "That is the midpoint taken before the map. The second tree takes its own after the map, and you need a "
    "point strictly between the two."
)
def on_the_threshold(low: float, high: float, transform: Transform) -> float:
    return (low + high) / 2


@switching_point.mistake("You found where the threshold moves to. Now pick a point between that and the old one.")
def on_the_moved_threshold(low: float, high: float, transform: Transform) -> float:
    return brentq(lambda x: transform(x) - transform(np.array([low, high])).mean(), low, high, xtol=1e-14)


@switching_point.mistake(
    "Your point is on the wrong side of the first threshold. The second lies below it for some curves and above it "
    "for others."
)
def wrong_side(low: float, high: float, transform: Transform) -> float:
    return 0.9999 * (low + high) / 2


@switching_point.mistake(
    "Your point lies beyond the second threshold. The two can be very close together, so where it lies has to be "
    "worked out from `transform`."
)
def beyond_both(low: float, high: float, transform: Transform) -> float:
    return 2 * on_the_moved_threshold(low, high, transform) - (low + high) / 2


@switching_point.mistake(
    "You mix two units. The second threshold is a transformed value, so it cannot be averaged with values of x. "
    "Compare it with `transform(x)`."
)
def units_mixed(low: float, high: float, transform: Transform) -> float:
    return (low + high) / 4 + transform(np.array([low, high])).mean() / 2


@switching_point.mistake("That is the second threshold, in transformed units. Return an x, from inside the gap.")
def in_transformed_units(low: float, high: float, transform: Transform) -> float:
    return transform(np.array([low, high])).mean()


@switching_point.mistake("You return several points. Pick one of them, away from the ends.")
def several_points(low: float, high: float, transform: Transform) -> Array:
    return np.linspace(low, high, 5)


@exercise(
    imports="""
        from sklearn.pipeline import make_pipeline
        from sklearn.tree import DecisionTreeClassifier""",
    solution=trees.share_changed,
    takeaway="With few training rows the gaps are wide. With more they narrow, and the share tends to fall.",
    hints=[
        "You need two trees: one fitted on `X_train`, and one on `transform(X_train)`.",
        "Each tree must be asked in its own units, so the second predicts on `transform(X_new)`.",
        "`np.mean(first != second)` is the share of predictions that differ.",
    ],
)
def share_changed(rng: Rng) -> Cases:
    X_new = np.array([[2.0], [4.5], [6.0], [8.0]])
    yield {
        "X_train": np.array([[1.0], [9.0]]),
        "y_train": np.array([0, 1]),
        "X_new": X_new,
        "transform": np.sqrt,
    }
    for transform in (np.log, np.square):
        X, y = make_t1(2060, skewed=True, random_state=rng)
        yield {"X_train": X[:60], "y_train": y[:60], "X_new": X[60:], "transform": transform}
    X, y = make_t1(540, skewed=True, random_state=rng)
    X = np.ceil(10 * X).astype(int)
    yield {"X_train": X[:40], "y_train": y[:40], "X_new": X[40:], "transform": np.log}


def _predict(X_train: Array, y_train: Array, X_new: Array) -> Array:
    return DecisionTreeClassifier(max_depth=5, random_state=0).fit(X_train, y_train).predict(X_new)


@share_changed.also_right
def by_counting(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    differences = _predict(X_train, y_train, X_new) - _predict(transform(X_train), y_train, transform(X_new))
    return np.count_nonzero(differences) / len(X_new)


@share_changed.mistake(
    "The second tree learnt on transformed rows but was asked about raw ones. Transform `X_new` too."
)
def new_rows_not_transformed(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    return np.mean(_predict(X_train, y_train, X_new) != _predict(transform(X_train), y_train, X_new))


@share_changed.mistake("That is the share of predictions that agree. Return the share that differ.")
def share_that_agree(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    return 1 - by_counting(X_train, y_train, X_new, transform)


@share_changed.mistake("Your trees grow without limit. Both need `max_depth=5`.")
def depth_not_limited(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    first, second = (
        DecisionTreeClassifier(random_state=0).fit(f(X_train), y_train).predict(f(X_new))
        for f in (np.asarray, transform)
    )
    return np.mean(first != second)


@share_changed.mistake("That is a percentage. Return a fraction between 0 and 1.")
def as_a_percentage(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    return 100 * by_counting(X_train, y_train, X_new, transform)


@share_changed.mistake(
    "You may have used one tree twice: a second `fit` overwrites the first. Predict before you refit."
)
def one_tree_for_both(X_train: Array, y_train: Array, X_new: Array, transform: Transform) -> float:
    tree = DecisionTreeClassifier(max_depth=5, random_state=0).fit(transform(X_train), y_train)
    return np.mean(tree.predict(X_new) != tree.predict(transform(X_new)))


explain_trees = Written(
    "explain_trees",
    hints=[
        "What does a split need to know about a feature's values? Does an increasing transform change that?",
        "Train on the values 1 and 100. Where is the threshold, with and without a logarithm? Now predict for 20.",
        "A computer keeps only so many digits. What could a huge offset do to two values that lie close together?",
    ],
)
