"""The problems on 03_distances."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, Wrong, as_numbers, pick, problem
from helpers.checking.compare import as_parts, has_shape, tie_tolerance
from helpers.checking.describe import describe
from helpers.problems.pieces import SPREADS, table
from helpers.problems.replaced import replaced_by
from helpers.reference import Array, distances

METRICS = {
    2: "Distance is measured in a straight line",
    1: "Distance is the sum of the absolute differences, with no squares",
}
MOST_POINTS = 1000


def _vote(gaps: Array, y: Array, k: int, tolerance: float) -> int | None:
    """The majority among the k nearest, or None if it depends on how a tie is broken."""
    edge = np.sort(gaps)[k - 1]
    tied = np.isclose(gaps, edge, rtol=tolerance, atol=0)
    sure, open_seats = y[(gaps < edge) & ~tied], np.sort(y[tied])
    seats = k - len(sure)
    outcomes = {int(sure.sum() + chosen.sum() > k / 2) for chosen in (open_seats[:seats], open_seats[-seats:])}
    return outcomes.pop() if len(outcomes) == 1 else None


def _flip_variant(rng: Rng, problem_id: str, neighbours: list[int]) -> Variant:
    d, k, order = pick(rng, [2, 3, 4]), pick(rng, neighbours), pick(rng, [1, 2])
    column, divided, query = int(rng.integers(d)), pick(rng, [True, False]), rng.integers(-30, 31, d)
    other, verb = (column + 1) % d, "divided" if divided else "multiplied"
    model = "takes the label of the nearest point" if k == 1 else "takes the majority of the 3 nearest points"

    # Dividing brings a point on that column in, and multiplying pushes it out.
    near, far = (other, column) if divided else (column, other)
    radius = int(rng.integers(2, 10))

    def points(ratio: float, axes: tuple[int, int] = (near, far)) -> tuple[Array, Array]:
        pair = query + np.eye(d)[list(axes)] * [[radius], [radius * ratio]]
        return np.repeat(pair, 2, axis=0), np.array([0, 0, 1, 1])

    def cases(rng: Rng) -> Cases:
        for factor in (10, 2.0, 1.01, 1e4, 1 + 10 ** rng.uniform(-4, -3), rng.uniform(1.1, 500)):
            yield {"factor": factor}

    variant = Variant(
        statement=f"""
            A classifier with {d} features {model}. {METRICS[order]}. The query is `{query.tolist()}`.

            Write `{problem_id}(factor)`. For **any** `factor > 1`, even 1.0001, return `X, y`: training points of shape
            `(n, {d})`, at most {MOST_POINTS:,} of them, and their labels, each 0 or 1. The prediction for the query
            must change when column `{column}` (counting from 0), of both the points and the query, is **{verb}** by
            `factor`. Before the change, the nearest point must be at a distance of exactly {radius} from the query.
            A prediction that depends on how a tie is broken does not count. Any library.""",
        example=f"A point that differs from the query by {radius} in one column alone is at a distance of {radius}.",
        cases=cases,
        solution=lambda factor: points(factor**0.5),
        hints=(
            "Think in steps away from the query, and add the query at the end. Along which column does a step change?",
            f"Put one class a step of {radius} along column {near}, and the other a longer step along column {far}. "
            f"How much longer may it be, if they are to change places once column {column} is {verb}?",
            "The ratio of the two steps must be strictly between 1 and `factor`."
            + (" With three votes, two copies of each point settle the majority." if k == 3 else ""),
        ),
        takeaway="With squares or without, with one vote or three, a change of unit can change who is nearest.",
        worked=f"""
            query = np.array({query.tolist()}, dtype=float)
            near, far = query.copy(), query.copy()
            near[{near}] += {radius}
            far[{far}] += {radius} * (1 + factor) / 2  # further, but by less than the factor
            return {"[near, far], [0, 1]" if k == 1 else "[near, near, far, far], [0, 0, 1, 1]"}""",
        another_way=f"""
            steps = np.zeros((4, {d}))
            steps[:, {near}], steps[:, {far}] = [-1, 0, 1, 0], np.array([0, -1, 0, 1]) * factor**0.3
            return {query.tolist()} + {radius} * steps, [1, 0, 1, 0]""",
    )

    @variant.cases_added_in(2)
    def barely_above_one_and_huge(rng: Rng) -> Cases:
        for factor in (1.0001, 1 + 1e-9, 1 + 1e-12, 1e9):
            yield {"factor": factor}

    @variant.mistake(
        "A tie is not a flip: the answer would depend on the order of the rows. Make one class strictly nearer."
    )
    def tie(factor: float) -> tuple[Array, Array]:
        return points(1)

    @variant.mistake(
        f"Your points flip when that column is {'multiplied' if divided else 'divided'}, but it is {verb}."
    )
    def other_way_round(factor: float) -> tuple[Array, Array]:
        return points(factor**0.5, (far, near))

    @variant.mistake("You measured from the origin. Add the given query to every one of your points.")
    def built_round_the_origin(factor: float) -> tuple[Array, Array]:
        return points(factor**0.5)[0] - query, np.array([0, 0, 1, 1])

    def outvoted(factor: float) -> tuple[Array, Array]:
        return points(factor**0.5)[0][:3], np.array([0, 0, 1])

    if k == 3:
        variant.mistake("The nearest point changes class, but three points vote, and their majority stays.")(outvoted)

    @variant.mistake(
        f"Your prediction flips, but before the change the nearest point is not {radius} away from the query. "
        f"Put one point exactly that far away, and no point nearer. {METRICS[order]}."
    )
    def wrong_distance(factor: float) -> tuple[Array, Array]:
        return query + 1.3 * (points(factor**0.5)[0] - query), np.array([0, 0, 1, 1])

    @variant.mistake(
        "The class that should take over starts too far away: a larger factor would bring it in, but this one does "
        "not. Its distance has to follow from `factor`, which may be barely above 1."
    )
    def out_of_reach(factor: float) -> tuple[Array, Array]:
        return points(1.5 * factor)

    @variant.mistake(
        f"Even a huge factor on column {column} (counting from 0) leaves your prediction as it was. The class that "
        f"{'takes over' if divided else 'is nearer at first'} has to lie away from the query along that column, and "
        "the other class along another."
    )
    def never_flips(factor: float) -> tuple[Array, Array]:
        return points(2, (other, other))

    @variant.mistake("Your labels are not a mix of 0s and 1s. Give one class the label 0, and the other the label 1.")
    def wrong_labels(factor: float) -> tuple[Array, Array]:
        return points(factor**0.5)[0], np.array([1, 1, 2, 2])

    def too_few_points(factor: float) -> tuple[Array, Array]:
        return points(factor**0.5)[0][1:3], np.array([0, 1])

    if k == 3:
        variant.mistake("Three points vote, so you need at least three.")(too_few_points)

    @variant.judged_by
    def _flips(result: Any, factor: float) -> None:
        rows, labels = as_parts(result, 2)
        if has_shape(labels, (None, d)) and has_shape(rows, (len(labels),)):
            raise Wrong("The second thing that you return is the table of points.")
        X = as_numbers(rows, (None, d), "`X`")
        y = as_numbers(labels, (len(X),), "`y`")
        if not k <= len(X) <= MOST_POINTS or set(y) != {0, 1}:
            reason = f"You need from {max(k, 2)} to {MOST_POINTS:,} points, some with the label 0 and the rest 1."
            if set(y) != {0, 1}:
                raise Wrong(reason, wrong_labels)
            # A named mistake rules out a lead on copying, so points round somebody else's query get none.
            is_own = np.isclose(np.linalg.norm(X - query, order, axis=1).min(), radius)
            raise Wrong(reason, too_few_points if len(X) < k and is_own else None)
        change = 1 / factor if divided else factor

        def vote(weight: float, k: int = k) -> int | None:
            gaps = np.linalg.norm((X - query) * np.where(np.arange(d) == column, weight, 1), order, 1)
            return _vote(gaps, y, k, tie_tolerance(factor))

        before, after = vote(1), vote(change)
        nearest, from_origin = (np.linalg.norm(X - centre, order, axis=1).min() for centre in (query, 0))
        if not np.isclose(nearest, radius, rtol=1e-9):
            reason = f"Before the change, the nearest point is at a distance of {describe(nearest)}, not {radius}."
            if np.isclose(from_origin, radius):
                raise Wrong(reason, built_round_the_origin)
            is_round_the_query = (np.count_nonzero(X - query, axis=1) == 1).all()
            raise Wrong(reason, wrong_distance if is_round_the_query and {before, after} == {0, 1} else None)
        if before is None or after is None:
            raise Wrong(f"{'Before' if before is None else 'After'} the change, the vote hangs on a tie.", tie)
        if before == after:
            reason = f"The prediction is {before} both before and after column {column} is {verb} by {factor}."
            if vote(1 / change) == 1 - before:
                raise Wrong(reason, other_way_round)
            if {vote(1, 1), vote(change, 1)} == {0, 1}:
                raise Wrong(reason, outvoted)
            larger = change * np.geomspace(1, 1e-30 if divided else 1e30, 8)
            raise Wrong(reason, out_of_reach if 1 - before in map(vote, larger) else never_flips)

    return variant


@problem(like="knn_flip", parameters="factor", points=3, minutes=20)
def my_vote(rng: Rng) -> Variant:
    return _flip_variant(rng, "my_vote", neighbours=[3])


@replaced_by(my_vote)
def my_flip(rng: Rng) -> Variant:
    return _flip_variant(rng, "my_flip", neighbours=[1, 3])


@problem(like="distance_shares", parameters="X", points=2, minutes=10)
def my_weights(rng: Rng) -> Variant:
    d, divided = pick(rng, [3, 4]), pick(rng, [True, False])
    percents = 5 + np.diff([0, *np.sort(rng.integers(0, 101 - 5 * d, d - 1)), 100 - 5 * d])
    percents[:2] += [1, -1] if np.ptp(percents) == 0 else [0, 0]
    noun, operator = ("divisors", "/") if divided else ("multipliers", "*")

    def numbers(X: Array, power: float = 0.5, spread: Any = SPREADS["standard deviation"]) -> Array:
        return (spread(X) / percents**power) ** (1 if divided else -1)

    def cases(rng: Rng) -> Cases:
        yield {"X": np.array([np.zeros(d, dtype=int), 10 ** np.arange(d)])}
        for rows in (6, 25):
            yield {"X": table(rng, rows, d)}

    variant = Variant(
        statement=f"""
            An expert tells you that a table's {d} features should not have an equal say. Of the squared distances
            between all pairs of rows, added up, they should supply {", ".join(f"{p}%" for p in percents[:-1])} and
            {percents[-1]}%, in that order.

            Write `my_weights(X)`, for `X` of shape `(n, {d})` with no constant column. Return {d} positive {noun}
            `w` for which the table `X {operator} w` has exactly those shares. NumPy only.""",
        example="If `w` is an answer, so is `2 * w`.",
        cases=cases,
        solution=numbers,
        rules_out=NUMPY_ONLY,
        hints=(
            "A feature's share of the squared distance is its share of the total variance. First make them all equal.",
            "Then weight each on purpose. What does multiplying a feature by 3 do to its variance?",
        ),
        takeaway="Standardize to remove the accidental units, then weight by the root of the share that you want.",
        worked=f"""
            wanted_spreads = np.sqrt({percents.tolist()})
            return {"X.std(axis=0) / wanted_spreads" if divided else "wanted_spreads / X.std(axis=0)"}""",
        another_way=f"""
            totals = ((X[:, None] - X[None]) ** 2).sum(axis=(0, 1))
            return list((totals / {percents.tolist()}) ** {0.5 if divided else -0.5})""",
    )

    @variant.mistake("You gave the spreads those shares. A distance squares them, so use the root of each share.")
    def root_forgotten(X: Array) -> Array:
        return numbers(X, 1)

    @variant.mistake(f"Those are {'multipliers' if divided else 'divisors'}, and the problem asks for {noun}.")
    def upside_down(X: Array) -> Array:
        return 1 / numbers(X)

    for name, message, changes in (
        ("equal_shares", "Your features all get the same share. Weight each by the root of its own.", {"power": 0}),
        (
            "shares_inverted",
            "Your weights are upside down: a feature that should count more counts less.",
            {"power": -0.5},
        ),
        (
            "spreads_ignored",
            "Your numbers would suit a standardized table. Each has to allow for its column's own spread too.",
            {"spread": lambda X: 1},
        ),
        (
            "root_of_neither",
            "Your numbers are the squares of what is needed, since rescaling a column acts twice on its variance. "
            "Take the square root.",
            {"power": 1, "spread": lambda X: X.var(axis=0)},
        ),
        (
            "variance_for_spread",
            "You even out the columns by their variances. Use their standard deviations.",
            {"spread": lambda X: X.var(axis=0)},
        ),
        (
            "range_for_spread",
            "You even out the columns by their ranges. A share of the squared distance follows the standard deviation.",
            {"spread": SPREADS["range"]},
        ),
        (
            "neighbouring_rows_only",
            "You compare each row with the next one only. Every pair of rows counts.",
            {"spread": lambda X: np.linalg.norm(np.diff(X, axis=0), axis=0)},
        ),
    ):
        variant.mistake_from(numbers, name, message, **changes)

    @variant.cases_added_in(2)
    def nearly_constant_column(rng: Rng) -> Cases:
        yield {"X": table(rng, 5, d) * np.geomspace(1e3, 1e-7, d)}

    @variant.judged_by
    def _gives_those_shares(result: Any, X: Array) -> None:
        w = as_numbers(result, (d,))
        if (w <= 0).any():
            raise Wrong(f"All the {noun} must be positive.")
        if not np.allclose(w / w[0], numbers(X) / numbers(X)[0], rtol=1e-6, atol=0):
            shares = distances.distance_shares(X / w if divided else X * w)
            reason = f"With your {noun}, the shares are {', '.join(f'{100 * share:.8g}%' for share in shares)}."
            wrong = ((mistake.answer, mistake.answer(X)) for mistake in variant.mistakes)
            raise Wrong(reason, next((m for m, its in wrong if np.allclose(w / w[0], its / its[0], atol=0)), None))

    return variant
