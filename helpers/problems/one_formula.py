"""The problems on 01_one_formula."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.problems.pieces import MAX_ABS, SCALERS, SPREADS, Constants, ordinal, table
from helpers.reference import Array, scalers

SUMMARIES: list[tuple[str, Callable[..., Any], str]] = [
    ("mean", np.mean, "np.mean"),
    ("median", np.median, "np.median"),
    ("largest", np.max, "np.max"),
]


@problem(like="standardize_test", parameters="X_train, X_new", points=2, minutes=10)
def my_scaler(rng: Rng) -> Variant:
    percent, times = number(rng, 10, 45), number(rng, 1.2, 4, 1)
    words, summarize, code = pick(rng, SUMMARIES)

    def percentile(X: Array, axis: int = 0) -> Array:
        return np.percentile(X, percent, axis=axis)

    def scaled(
        X_train: Array,
        X_new: Array,
        factor: float = times,
        centre: Any = percentile,
        measured_from: Any = None,
        summarize: Any = summarize,
        spread: Any = None,
    ) -> Array:
        distances = np.abs(X_train - (measured_from or centre)(X_train, axis=0))
        b = spread(X_train) if spread else summarize(distances, axis=0)
        return scalers.apply(X_new, centre(X_train, axis=0), factor * b)

    def cases(rng: Rng) -> Cases:
        yield {"X_train": np.array([[0], [10], [100]]), "X_new": np.array([[50], [200]])}
        for rows, columns in ((9, 3), (12, 2)):
            yield {"X_train": table(rng, rows, columns), "X_new": table(rng, 4, columns)}
        # The farthest value lies below the centre.
        yield {"X_train": -rng.permutation(3 ** np.arange(11))[:, None], "X_new": table(rng, 2, 1)}

    variant = Variant(
        statement=f"""
            A laboratory has a scaler of its own. Its centre $a$ is a column's {ordinal(percent)} percentile, as
            `np.percentile` finds it. Its scale $b$ is {times} times the {words} distance of the column's values
            from that centre.

            Write `my_scaler(X_train, X_new)`, for shapes `(n, d)` and `(m, d)`. Return the new rows as a model
            that was trained behind this scaler should see them, shape `(m, d)`. No $b$ is zero. NumPy only.""",
        cases=cases,
        solution=scaled,
        rules_out=NUMPY_ONLY,
        hints=(
            "It is still (x − a)/b. Which rows do a and b come from, and which rows do you transform?",
            "Find a first, with `axis=0`. The distances from it are `np.abs(X_train - a)`.",
        ),
        takeaway="Any rule for a and a positive b makes a scaler, as long as it looks at the training rows alone.",
        worked=f"""
            a = np.percentile(X_train, {percent}, axis=0)
            b = {times} * {code}(np.abs(X_train - a), axis=0)
            return (X_new - a) / b""",
        another_way=f"""
            centres = [np.quantile(column, {percent / 100}) for column in X_train.T]
            scales = [{code}(abs(column - a)) for column, a in zip(X_train.T, centres)]
            return [(row - centres) / scales / {times} for row in X_new]""",
    )

    @variant.mistake("You took a and b from the new rows. They must come from `X_train`.")
    def fitted_on_new(X_train: Array, X_new: Array) -> Array:
        return scaled(X_new, X_new)

    @variant.mistake(f"The factor of {times} is missing from b.")
    def factor_left_out(X_train: Array, X_new: Array) -> Array:
        return scaled(X_train, X_new, 1)

    @variant.mistake("You took a and b from both tables together. The new rows get no say.")
    def fitted_on_both(X_train: Array, X_new: Array) -> Array:
        return scaled(np.vstack([X_train, X_new]), X_new)

    @variant.mistake("Your a comes from `X_train`, but your b measures the distances of the new rows from it.")
    def distances_of_new(X_train: Array, X_new: Array) -> Array:
        return scaled(X_train, X_new, spread=lambda X: summarize(np.abs(X_new - percentile(X)), axis=0))

    centre_asked = f"the {ordinal(percent)} percentile"
    for name, centre, _ in SUMMARIES[:2]:
        message = f"Your a is the column's {name}. It should be {centre_asked}."
        variant.mistake_from(scaled, "another_centre", message, centre=centre)
        message = f"Your b measures distances from the column's {name}. Measure them from a, {centre_asked}."
        variant.mistake_from(scaled, "distances_from_elsewhere", message, measured_from=centre)
    for name, other, _ in SUMMARIES:
        if name != words:
            message = f"Your b uses the {name} distance from a. It should use the {words} distance."
            variant.mistake_from(scaled, "another_summary", message, summarize=other)
    for name, spread in SPREADS.items():
        message = f"Your b uses the column's {name}. It should use the {words} distance from a."
        variant.mistake_from(scaled, "another_spread", message, spread=spread)

    @variant.cases_added_in(2)
    def tiny_scale_and_far_rows(rng: Rng) -> Cases:
        X = table(rng, 5, 2) * [1, 1e-7]
        yield {"X_train": X, "X_new": np.outer([1000, -1000], np.ptp(X, axis=0))}
        yield {"X_train": table(rng, 4, 5), "X_new": table(rng, 1, 5)}

    return variant


@problem(like="recover_constants", parameters="X", points=2, minutes=15)
def my_chain(rng: Rng) -> Variant:
    scaler, gain, zero = pick(rng, SCALERS), number(rng, 1.2, 9, 1), number(rng, 5, 60)
    stretch, shift = number(rng, 2, 20, 1), number(rng, 1, 9, 1)

    def constants(
        X: Array,
        stretch: float = stretch,
        shift: float = shift,
        fit: Constants = scaler.constants,
        conversion: tuple[float, float] = (gain, zero),
    ) -> tuple[Array, Array]:
        """The scaler is always fitted on the converted table. `conversion` is what the map itself starts with."""
        a, b = fit(gain * X + zero)

        def chain(rows: Array) -> Array:
            return stretch * scalers.apply(conversion[0] * rows + conversion[1], a, b) - shift

        return scalers.recover_constants(chain, X.shape[1])

    def cases(rng: Rng) -> Cases:
        yield {"X": np.array([[1], [2], [6]])}
        for rows, columns in ((8, 3), (11, 2)):
            yield {"X": table(rng, rows, columns)}

    variant = Variant(
        statement=f"""
            A table passes through three hands. The first converts every value to another unit, ${gain}x + {zero}$.
            The second fits a `{scaler.name}` on the converted table, and applies it. The third multiplies the result
            by {stretch} and then subtracts {shift}.

            Together they amount to one map, $(x - a)/b$, of the original $x$. Write `my_chain(X)`, for the original
            table of shape `(n, d)`, and return its `a, b`, each of shape `(d,)`. No $b$ is zero. NumPy only.""",
        cases=cases,
        solution=constants,
        rules_out=NUMPY_ONLY,
        hints=(
            "First find the scaler's own constants, on the converted table. Then write the three steps as one formula.",
            "Two points fix a line. What do the three steps make of x = 0, and of x = 1?",
            "Those two results differ by 1/b, and the first of them is −a/b.",
        ),
        takeaway="However many affine maps you chain, you end up with one a and one b.",
        worked=f"""
            converted = {gain} * X + {zero}
            {scaler.code("converted")}
            at_zero = {stretch} * ({zero} - a) / b - {shift}
            slope = {stretch} * {gain} / b
            return -at_zero / slope, 1 / slope""",
        another_way=f"""
            U = X * {gain} + {zero}
            {scaler.code("U")}
            return (a + b * {shift} / {stretch} - {zero}) / {gain}, b / ({gain} * {stretch})""",
    )

    @variant.mistake("That covers the first two steps. The third stretches and shifts the result once more.")
    def third_step_left_out(X: Array) -> tuple[Array, Array]:
        return constants(X, 1, 0)

    @variant.mistake("You returned the line's slope, which is 1/b.")
    def slope_for_scale(X: Array) -> tuple[Array, Array]:
        return constants(X)[0], 1 / constants(X)[1]

    @variant.mistake("Your a is what the three steps make of x = 0. That is −a/b, so multiply it by −b.")
    def intercept_for_centre(X: Array) -> tuple[Array, Array]:
        a, b = constants(X)
        return -a / b, b

    @variant.mistake(f"In your a, the {zero} is not divided by {gain}. To undo {gain}x + {zero}, subtract first.")
    def zero_not_divided(X: Array) -> tuple[Array, Array]:
        a, b = constants(X)
        return a + zero / gain - zero, b

    @variant.mistake(f"Your b is in the original unit, but your a still has to be divided by {gain}.")
    def centre_not_divided(X: Array) -> tuple[Array, Array]:
        a, b = constants(X)
        return a * gain, b

    for name, message, changes in (
        (
            "scaler_alone",
            "Those are the scaler's own constants on the converted table. Fold the first and the third step into them.",
            {"conversion": (1, 0), "stretch": 1, "shift": 0},
        ),
        (
            "not_converted_back",
            f"Your a and b are those for the converted value, {gain}x + {zero}. They are asked for the original x.",
            {"conversion": (1, 0)},
        ),
        ("zero_left_out", f"Your a does not undo the + {zero} of the first step.", {"conversion": (gain, 0)}),
        ("shift_left_out", f"Your a leaves out the {shift} that the third step subtracts.", {"shift": 0}),
        ("stretch_left_out", f"Your a and b leave out the third step's factor of {stretch}.", {"stretch": 1}),
        (
            "shift_stretched",
            f"In your a, the term for the {shift} is {stretch} times too large. The {shift} is subtracted last, after "
            f"the multiplication by {stretch}, so in the original unit it counts {shift} times the final b.",
            {"shift": shift * stretch},
        ),
        (
            "fitted_on_the_original",
            "Your scaler's constants come from the original table. It is fitted on the converted one.",
            {"fit": lambda converted: scaler.constants((converted - zero) / gain)},
        ),
    ):
        variant.mistake_from(constants, name, message, **changes)
    for name, message, fit in scaler.mistakes():
        variant.mistake_from(constants, name, message, fit=fit)

    if scaler is MAX_ABS:

        @variant.mistake(
            f"You left out the first step. `MaxAbsScaler` subtracts nothing, so the + {zero} does not cancel."
        )
        def conversion_left_out(X: Array) -> tuple[Array, Array]:
            b = np.abs(X).max(axis=0) / stretch
            return shift * b, b

        @variant.mistake(
            "You converted the largest absolute value. Convert the table first, and then look for it: with negative "
            f"values, the + {zero} changes how far each lies from 0."
        )
        def converted_too_late(X: Array) -> tuple[Array, Array]:
            return constants(X, fit=lambda _: (0 * X[0], gain * np.abs(X).max(axis=0) + zero))

    @variant.cases_added_in(2)
    def small_scale_and_far_below_zero(rng: Rng) -> Cases:
        yield {"X": table(rng, 6, 2) * [10, 1e-4]}

    return variant
