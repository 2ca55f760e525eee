"""The exercises of 03_distances."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.checking.compare import as_parts, has_shape, tie_tolerance
from helpers.checking.describe import describe
from helpers.data import make_t1
from helpers.exercises import terms
from helpers.exercises.awkward import TENTHS, whole_numbers
from helpers.reference import Array, distances, scalers

Construction = tuple[Any, Any, Any]


@exercise(
    intro="Distance is measured in a straight line.",
    solution=distances.knn_flip,
    takeaway="For any divisor, however near to 1, there is a data set on which it changes a prediction.",
    hints=[
        "Two points are enough. Put the query at (0, 0), one point on each axis, and give them different labels.",
        "With A = (1, 0) and B = (0, h), A must be nearer before the division, and B nearer after it. "
        "Write both as inequalities in h.",
        "You need 1 < h < divisor, strictly, whether the divisor is 1.01 or a million. What lies between two numbers?",
    ],
)
def knn_flip(rng: Rng) -> Cases:
    for divisor in (
        100.0,
        2.0,
        1.01,
        1e6,
        1 + 10 ** rng.uniform(-3, -1),
        rng.uniform(1.1, 10),
        rng.uniform(10, 1e4),
        1.0001,
        1 + 1e-9,
        3,
    ):
        yield {"divisor": divisor}


@knn_flip.cases_added_in(2)
def _nearest_to_one_and_huge(rng: Rng) -> Cases:
    for divisor in (1 + 1e-12, 1e9):
        yield {"divisor": divisor}


@knn_flip.judged_by
def _flips(result: Any, divisor: float) -> None:
    points, labels, query = parts = as_parts(result, 3)
    if not has_shape(points, (None, 2)) and any(has_shape(part, (None, 2)) for part in parts):
        raise Wrong("The first thing that you return is not the table of points.", another_order)
    try:
        _require_flip(points, labels, query, divisor)
    except Wrong as wrong:
        if _is_flip(points, query, labels, divisor):
            raise Wrong("With the last two things that you return swapped, the label flips.", another_order) from wrong
        raise


def _is_flip(points: Any, labels: Any, query: Any, divisor: float) -> bool:
    try:
        _require_flip(points, labels, query, divisor)
    except Wrong:
        return False
    return True


def _require_flip(points: Any, labels: Any, query: Any, divisor: float) -> None:
    X, query = as_numbers(points, (None, 2), "`X`"), as_numbers(query, (2,), "`query`")
    y = np.array(labels, dtype=object)
    if y.shape != (len(X),) or any(
        not isinstance(label, str | int | float | np.generic) or label != label for label in y
    ):
        raise Wrong(f"`y` should hold one label for each of the {len(X)} rows of `X`.")
    if len(set(y)) < 2:
        raise Wrong("No two training points have different labels.", one_class)
    winners = []
    for moment, b in (("Before", 1.0), ("After", divisor)):
        gaps = distances.distances(X, query, [1.0, b])
        if len(set(y[np.isclose(gaps, gaps.min(), rtol=tie_tolerance(divisor), atol=0)])) > 1:
            reason = f"{moment} the division, two classes are equally near, at distance {describe(gaps.min())}."
            overtaken = len(set(np.abs(X - query)[gaps == gaps.min(), 1])) > 1
            raise Wrong(reason, starts_too_close if moment == "Before" and overtaken else tie)
        winners.append(int(gaps.argmin()))
    before, after = winners
    if y[before] == y[after]:
        if before != after:
            raise Wrong(f"The nearest point changes from row {before} to row {after}, but not its label.", one_class)
        reason = f"Row {before} is nearest both before and after the second feature is divided by {divisor}."
        raise Wrong(reason, _why_it_stays(np.abs(X - query)[before], np.abs(X - query)[y != y[before]]))


def _why_it_stays(winner: Array, rivals: Array) -> Any:
    """From each point's distances along the two features. Dividing helps whoever is closer along the first."""
    if (rivals[:, 0] < winner[0]).any():
        return out_of_reach
    return starts_too_close if (rivals[:, 1] < winner[1]).any() else never_closer


@knn_flip.also_right
def away_from_the_origin(divisor: float) -> Construction:
    return [[5, 3 - (1 + divisor)], [7, 3], [-40, 3]], ["cat", "dog", "cat"], [5, 3]


@knn_flip.mistake(
    "A tie is not a flip: the answer would depend on the order of the rows. Make one point strictly nearer."
)
def tie(divisor: float) -> Construction:
    return [[1, 0], [0, divisor]], [0, 1], [0, 0]


@knn_flip.mistake("Both neighbours are of one class, so the prediction stays. Give them different labels.")
def one_class(divisor: float) -> Construction:
    return [[1, 0], [0, divisor**0.5]], [1, 1], [0, 0]


@knn_flip.mistake(
    "Your points flip when the second feature is multiplied. Dividing shrinks it, so the point that takes over "
    "must start out further away along that feature."
)
def built_for_multiplying(divisor: float) -> Construction:
    return [[1, 0], [0, divisor**-0.5]], [0, 1], [0, 0]


@knn_flip.mistake(
    "The point that lies along the second feature starts too close. It is already nearest, or tied, before the "
    "division, which only brings it closer. It has to start strictly further away, even for a divisor barely above 1."
)
def starts_too_close(divisor: float) -> Construction:
    return [[1, 0], [0, 0.9 * divisor]], [0, 1], [0, 0]


@knn_flip.mistake(
    "The nearest point is at least as near along both features, so no divisor can dislodge it. The other point has "
    "to be closer along the first feature, and further along the second, which is the one that is divided."
)
def never_closer(divisor: float) -> Construction:
    return [[1, 0], [2, divisor]], [0, 1], [0, 0]


@knn_flip.mistake(
    "The other point starts too far away: even after the division it is not the nearest. How far it lies along the "
    "second feature has to suit `divisor`, which may be barely above 1."
)
def out_of_reach(divisor: float) -> Construction:
    return [[1, 0], [0, 10]], [0, 1], [0, 0]


@knn_flip.mistake("You return the things in another order. It has to be `X, y, query`.")
def another_order(divisor: float) -> Construction:
    return [[1, 0], [0, divisor**0.5]], [0, 0], [0, 1]


@exercise(
    solution=distances.distance_shares,
    rules_out=NUMPY_ONLY,
    takeaway="Each share is a variance over the total. Standardizing evens out the features that vary.",
    hints=[
        "For one feature, add up the squared difference of every pair of rows. Two loops will do.",
        "Without loops: `X[:, None, :] - X[None, :, :]` holds every pair's differences. Square them, add over "
        "the first two axes, and divide by the grand total.",
        "There is a short cut. One feature's total over all pairs is a fixed multiple of its variance.",
    ],
)
def distance_shares(rng: Rng) -> Cases:
    yield {"X": np.array([[1.0, 5.0], [2.0, 8.0]])}
    for rows, columns in ((6, 3), (25, 4)):
        yield {"X": rng.normal(10, rng.uniform(1, 6, columns), (rows, columns)).round(2)}
    yield {"X": np.column_stack([rng.normal(0, 0.01, 7), TENTHS, rng.normal(0, 0.02, 7)])}
    yield {"X": rng.normal(0, 3, (4, 2)).round(1)[[0, 1, 1, 2, 3]]}
    yield {"X": whole_numbers(rng, 5, 3)}


@distance_shares.cases_added_in(2)
def _rows_nearly_the_same(rng: Rng) -> Cases:
    yield {"X": 1e-7 * rng.normal(10, 3, (3, 5)).round(2)}
    yield {"X": rng.normal(10, 3, (4, 1)).round(2)}


@distance_shares.also_right
def over_all_pairs(X: Array) -> Array:
    totals = ((X[:, None] - X[None]) ** 2).sum(axis=(0, 1))
    return totals / totals.sum()


@distance_shares.mistake("You compared spreads, not squared spreads. A feature 3 times wider counts 9 times as much.")
def not_squared(X: Array) -> Array:
    return X.std(axis=0) / X.std(axis=0).sum()


@distance_shares.mistake("You squared the values themselves. Distances square the differences between rows.")
def values_for_differences(X: Array) -> Array:
    return (X**2).sum(axis=0) / (X**2).sum()


@distance_shares.mistake("You compared each row with the next one only. Every pair of rows counts.")
def neighbouring_rows_only(X: Array) -> Array:
    totals = (np.diff(X, axis=0) ** 2).sum(axis=0)
    return totals / totals.sum()


@distance_shares.mistake(
    "You took shares pair by pair and averaged them. Add up over all pairs first, and divide once."
)
def shares_averaged(X: Array) -> Array:
    pairs = [(X[i] - X[j]) ** 2 for i in range(len(X)) for j in range(i)]
    return np.mean([pair / pair.sum() for pair in pairs], axis=0)


@exercise(
    intro="Distance is measured in a straight line.",
    solution=distances.nearest_label,
    rules_out=NUMPY_ONLY,
    takeaway="You needed no centre: a shift cancels in every difference, so on paper a distance feels only the scale.",
    hints=[
        "`X - query` holds the differences from the query, one row for each training point.",
        "Divide those differences by `b`, square them, and add along each row with `axis=1`.",
        "`np.argmin` gives the position of the smallest distance. Look that position up in `y`.",
    ],
)
def nearest_label(rng: Rng) -> Cases:
    for b in np.array([[1.0, 1.0], [1.0, 100.0]]):
        X = np.array([[1.0, 0.0], [0.0, 10.0]])
        yield {"X": X, "y": np.array([7, 4]), "query": np.zeros(2), "b": b}
    for _ in range(40):
        b = rng.permutation([0.1, 4.0, 50.0])
        points = (rng.normal(3, 1, (9, 3)) * b).round(3)
        yield {"X": points[1:], "y": rng.permutation(8) + 10, "query": points[0], "b": b}
    yield {"X": 1e7 * X, "y": np.array([0, -1]), "query": np.zeros(2), "b": np.array([20.0, 400.0])}
    yield {"X": X, "y": np.array([1, 0]), "query": X[1], "b": np.ones(2)}
    for _ in range(8):
        points, b = whole_numbers(rng, 9, 2), np.array([23, 41])
        nearest, next_nearest = np.sort(distances.distances(points[1:], points[0], b))[:2]
        if next_nearest > 1.01 * nearest:
            yield {"X": points[1:], "y": rng.permutation(8), "query": points[0], "b": b}


@nearest_label.cases_added_in(2)
def _one_point_and_many_features(rng: Rng) -> Cases:
    yield {"X": rng.normal(0, 9, (1, 1)).round(1), "y": np.array([5]), "query": np.zeros(1), "b": np.ones(1)}
    # Only the last feature tells the points apart, and only just.
    X = np.tile(rng.normal(0, 1, 6).round(1), (3, 1))
    X[:, -1] = [1.0001, 1, -1.0002]
    yield {"X": X, "y": np.array([3, 8, 6]), "query": np.zeros(6), "b": np.ones(6)}


@nearest_label.also_right
def with_a_loop(X: Array, y: Array, query: Array, b: Array) -> int:
    return min((np.linalg.norm(row / b - query / b), label) for row, label in zip(X, y, strict=True))[1]


@nearest_label.mistake("You scaled the training points but not the query. Both must be in the same units.")
def query_unscaled(X: Array, y: Array, query: Array, b: Array) -> int:
    return y[((X / b - query) ** 2).sum(axis=1).argmin()]


@nearest_label.mistake("You multiplied by `b`. A scaler divides by it.")
def multiplied_by_b(X: Array, y: Array, query: Array, b: Array) -> int:
    return y[(((X - query) * b) ** 2).sum(axis=1).argmin()]


@nearest_label.mistake("That is the nearest point's position in `X`. Return its label from `y`.")
def position_for_label(X: Array, y: Array, query: Array, b: Array) -> int:
    return (((X - query) / b) ** 2).sum(axis=1).argmin()


@nearest_label.mistake("You added the absolute differences. This lesson's distance adds their squares.")
def absolute_differences(X: Array, y: Array, query: Array, b: Array) -> int:
    return y[np.abs((X - query) / b).sum(axis=1).argmin()]


@exercise(
    solution=distances.flip_divisor,
    rules_out=NUMPY_ONLY,
    takeaway="Below that divisor one point wins, and above it the other. Distances alone cannot say which is right.",
    hints=[
        "Subtract the query from both points. Call the results (n₁, n₂) and (f₁, f₂).",
        "At the divisor b the squared distances are equal: n₁² + n₂²/b² = f₁² + f₂²/b².",
        "Collect the terms in b: (f₂² − n₂²)/b² = n₁² − f₁². Solve for b², then take the root.",
    ],
)
def flip_divisor(rng: Rng) -> Cases:
    yield {"near": np.array([1.0, 0.0]), "far": np.array([0.0, 10.0]), "query": np.zeros(2)}
    for _ in range(4):
        query = rng.uniform(-1, 1, 2).round(2)
        near, far = (rng.uniform([[4, 1], [1, 20]], [[6, 3], [2, 60]]) * rng.choice([-1, 1], (2, 2))).round(2)
        yield {"near": query + near, "far": query + far, "query": query}
    yield {"near": np.array([0.3, 0.1]), "far": np.array([0.2, 0.5]), "query": np.array([0.05, -0.1])}
    query = whole_numbers(rng, 2)
    yield {"near": query + [5, -2], "far": query + [-1, 9], "query": query}


@flip_divisor.cases_added_in(2)
def _barely_above_one_and_large(rng: Rng) -> Cases:
    for height in (1.0001, round(rng.uniform(2e5, 9e5))):
        yield {"near": np.array([1.0, 0.0]), "far": np.array([0.0, height]), "query": np.zeros(2)}


@flip_divisor.also_right
def by_halving(near: Array, far: Array, query: Array) -> float:
    low, high = 1.0, 1e6
    for _ in range(80):
        d = (low + high) / 2
        flipped = np.hypot(*((far - query) / [1, d])) < np.hypot(*((near - query) / [1, d]))
        low, high = (low, d) if flipped else (d, high)
    return d


@flip_divisor.mistake("That is the divisor squared, as it appears in the squared distance. Take the square root.")
def root_forgotten(near: Array, far: Array, query: Array) -> float:
    n, f = (near - query) ** 2, (far - query) ** 2
    return (f[1] - n[1]) / (n[0] - f[0])


@flip_divisor.mistake("That is the number to multiply by. The exercise divides, so the answer is above 1.")
def multiplier_for_divisor(near: Array, far: Array, query: Array) -> float:
    n, f = (near - query) ** 2, (far - query) ** 2
    return np.sqrt((n[0] - f[0]) / (f[1] - n[1]))


@flip_divisor.mistake(
    "That fits the example, where each point lies on an axis. In general both points differ from the query along "
    "both features, so all four differences enter."
)
def on_the_axes_only(near: Array, far: Array, query: Array) -> float:
    return abs((far - query)[1] / (near - query)[0])


@flip_divisor.mistake(
    "That is the ratio of the two distances. The divisor shrinks only the second feature's part of each."
)
def ratio_of_distances(near: Array, far: Array, query: Array) -> float:
    return np.hypot(*(far - query)) / np.hypot(*(near - query))


@flip_divisor.mistake(
    "You took differences before squaring. A difference of two squares is not the square of the difference."
)
def square_of_difference(near: Array, far: Array, query: Array) -> float:
    return abs((far - near)[1] / (far - near)[0])


@flip_divisor.mistake(
    "That comes to a ratio of differences between unsquared gaps, as from adding absolute gaps for the distance, or "
    "from writing (f − n)² for f² − n². Square each gap from the query first, and then subtract."
)
def absolute_gaps(near: Array, far: Array, query: Array) -> float:
    n, f = np.abs(near - query), np.abs(far - query)
    return (f[1] - n[1]) / (n[0] - f[0])


@flip_divisor.mistake("You measured from the origin. Subtract `query` from both points first.")
def query_ignored(near: Array, far: Array, query: Array) -> float:
    return np.sqrt((far[1] ** 2 - near[1] ** 2) / (near[0] ** 2 - far[0] ** 2))


@flip_divisor.mistake("You left out how far `near` lies along the second feature. That part is divided too.")
def near_on_the_axis(near: Array, far: Array, query: Array) -> float:
    n, f = (near - query) ** 2, (far - query) ** 2
    return np.sqrt(f[1] / (n[0] - f[0]))


ACCURACY_SLACK = 0.04


@exercise(
    intro=f"{terms.T1} In *15-NN*, the 15 nearest training points vote on a label.",
    imports="from sklearn.preprocessing import StandardScaler",
    solution=lambda X_train: scalers.constants(X_train, "standard")[1],
    takeaway="Here the standard deviation, the range and the IQR all do it: no feature drowns the others.",
    hints=[
        "The units are hidden, but each column's spread gives its unit away.",
        "The standard deviation, the range or the IQR will do, as long as each column gets its own (`axis=0`).",
    ],
)
def restoring_divisors(rng: Rng) -> Cases:
    for loudest in (2, 1, 0):
        X, y = make_t1(2000, random_state=rng)
        units = np.roll([rng.uniform(200, 500), rng.uniform(0.002, 0.005), 1.0], loudest)
        X = (X + rng.permutation([0, 3, 200])) * units
        yield {"X_train": X[:1000], "_y": y, "_X_test": X[1000:]}


@restoring_divisors.judged_by
def _restores(result: Any, X_train: Array, _y: Array, _X_test: Array) -> None:
    b = as_numbers(result, (3,))
    if (b <= 0).any():
        raise Wrong("Every divisor must be positive.")
    deviation = scalers.constants(X_train, "standard")[1]
    # Spreads within a factor of 2 have undone the units, even if this test set happens to be unkind.
    spreads = deviation / b
    if spreads.max() <= 2 * spreads.min():
        return
    accuracy, target = (
        distances.knn_accuracy(X_train / divisors, _y[:1000], _X_test / divisors, _y[1000:])
        for divisors in (b, deviation)
    )
    if accuracy < target - ACCURACY_SLACK:
        raise Wrong(
            f"Your divisors give an accuracy of {accuracy:.3f}, where {target:.3f} is within reach. After dividing, "
            f"the features' standard deviations are {', '.join(f'{spread:.3g}' for spread in spreads)}.",
            _mistaken_for_spread(b, deviation),
        )


def _mistaken_for_spread(b: Array, deviation: Array) -> Any:
    if np.allclose(b, b[0], atol=0):
        return one_divisor_for_all
    for power, mistake in ((-1, multipliers_for_divisors), (2, variance_as_divisor)):
        if np.ptp(np.log(b / deviation**power)) < 1:
            return mistake
    return None


@restoring_divisors.also_right
def ranges(X_train: Array) -> list[float]:
    return [max(column) - min(column) for column in X_train.T]


@restoring_divisors.mistake(
    "Your three divisors are equal, which shrinks every distance alike, so the neighbours stay the same. "
    "Each has to measure the spread of its own raw column."
)
def one_divisor_for_all(X_train: Array) -> Array:
    return np.full(3, X_train.std())


@restoring_divisors.mistake("Dividing by the variance overshoots: the narrowest feature becomes the widest.")
def variance_as_divisor(X_train: Array) -> Array:
    return X_train.var(axis=0)


@restoring_divisors.mistake(
    "Those are multipliers. The check divides by your numbers, so return the spreads themselves."
)
def multipliers_for_divisors(X_train: Array) -> Array:
    return 1 / X_train.std(axis=0)


@restoring_divisors.mistake("The largest absolute value measures a feature's distance from zero as much as its spread.")
def max_abs_as_divisor(X_train: Array) -> Array:
    return np.abs(X_train).max(axis=0)


@restoring_divisors.mistake("You measured each column's size from zero. A spread is measured from the column's mean.")
def root_mean_square(X_train: Array) -> Array:
    return np.sqrt(np.mean(X_train**2, axis=0))


@restoring_divisors.mistake("Your divisors come back sorted. Each has to stay in the position of its own column.")
def divisors_sorted(X_train: Array) -> Array:
    return np.sort(X_train.std(axis=0))


@restoring_divisors.mistake(
    "A column's mean says where it lies, which depends on its zero point. You need how wide it is."
)
def mean_as_divisor(X_train: Array) -> Array:
    return np.abs(X_train.mean(axis=0))


explain_distances = Written(
    "explain_distances",
    hints=[
        "Invent two patients, and work out their squared distance. How much of it comes from each feature?",
        "Subtract the same number from both incomes, and work it out again. Then try dividing both by a number.",
        "After your remedy, how much say has each feature? Would that be right if one were irrelevant?",
    ],
)
