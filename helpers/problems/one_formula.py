"""The problems on 01_one_formula."""

import numpy as np

from helpers.checking import NUMPY_ONLY, Cases, Rng
from helpers.problems.pieces import SCALERS, table
from helpers.problems.problem import Variant, number, ordinal, pick, problem
from helpers.reference import Array, scalers


@problem(like="standardize_test", parameters="X_train, X_new", points=2, minutes=10)
def my_scaler(rng: Rng) -> Variant:
    percent, times = number(rng, 10, 45), number(rng, 1.2, 4, 1)
    words, summarize, code = pick(
        rng,
        [
            ("mean", np.mean, "np.mean"),
            ("median", np.median, "np.median"),
            ("largest", np.max, "np.max"),
        ],
    )

    def scaled(X_train: Array, X_new: Array, factor: float = times) -> Array:
        a = np.percentile(X_train, percent, axis=0)
        return scalers.apply(X_new, a, factor * summarize(np.abs(X_train - a), axis=0))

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

    return variant


@problem(like="recover_constants", parameters="X", points=2, minutes=15)
def my_chain(rng: Rng) -> Variant:
    scaler, gain, zero = pick(rng, SCALERS), number(rng, 1.2, 9, 1), number(rng, 5, 60)
    stretch, shift = number(rng, 2, 20, 1), number(rng, 1, 9, 1)

    def constants(X: Array, stretch: float = stretch, shift: float = shift) -> tuple[Array, Array]:
        def chain(rows: Array) -> Array:
            return stretch * scalers.scale(gain * X + zero, gain * rows + zero, kind=scaler.kind) - shift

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

    return variant
