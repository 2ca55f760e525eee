"""The problems on 04_penalties."""

import numpy as np

from helpers.checking import NUMPY_ONLY, Cases, Rng
from helpers.problems.problem import Variant, number, pick, problem
from helpers.reference import Array, penalties

Model = tuple[Array, float]


@problem(like="original_units", parameters="coef, intercept, a, b", points=2, minutes=15)
def my_units(rng: Rng) -> Variant:
    column, gain, zero = int(rng.integers(3)), number(rng, 1.2, 9, 1), number(rng, 5, 60)
    # A reading u stands for x = (u - centre) / scale.
    formula, centre, scale = pick(
        rng,
        [
            (f"{gain}x + {zero}", zero, gain),
            (f"{gain}(x - {zero})", -gain * zero, gain),
            (f"(x + {zero})/{gain}", zero / gain, 1 / gain),
        ],
    )
    changed = np.arange(3) == column

    def converted(coef: Array, intercept: float, a: Array, b: Array, centre: float = centre) -> Model:
        on_x = penalties.original_units(coef, intercept, a, b)
        return penalties.original_units(*on_x, centre * changed, np.where(changed, scale, 1))

    def cases(rng: Rng) -> Cases:
        yield {"coef": np.array([6, 4, 2]), "intercept": 1, "a": np.array([10, 0, 1]), "b": np.array([2, 4, 5])}
        for _ in range(2):
            coef, a, b = rng.uniform([[1], [-20], [2]], [[5], [20], [9]], (3, 3)).round(2)
            yield {"coef": coef * [1, -1, 1], "intercept": round(rng.normal(), 2), "a": a, "b": b}

    variant = Variant(
        statement=f"""
            A linear model with three features was fitted on $z = (x - a)/b$. Now the instrument for column `{column}`
            (counting from 0) is replaced. Where the old one read $x$, the new one reads $u = {formula}$. The model
            has to run on a device that has no scaler, and there is no data to fit it again.

            Write `my_units(coef, intercept, a, b)`, where `coef`, `a` and `b` have shape `(3,)`. Return the
            `coef, intercept` that make the same predictions straight from the raw readings: $u$ in that column, and
            $x$ in the other two. NumPy only.""",
        cases=cases,
        solution=converted,
        rules_out=NUMPY_ONLY,
        hints=(
            "Take two steps: from z to x, and then from x to u. Solve the new instrument's formula for x.",
            "In that column, z is (u − a′)/b′. Find a′ and b′: a′ is what the new instrument reads when x = a.",
            "With those constants in place, the coefficients are divided by b′ and the intercept absorbs a′.",
        ),
        takeaway="A new instrument is one more affine map, and a linear model can absorb any number of them.",
        worked=f"""
            a, b = a.astype(float), b.astype(float)
            # The new instrument reads u = {scale:.10g} * x + {centre:.10g}, so convert that column's constants too.
            a[{column}] = {scale:.10g} * a[{column}] + {centre:.10g}
            b[{column}] = {scale:.10g} * b[{column}]
            return coef / b, intercept - np.sum(coef * a / b)""",
        another_way=f"""
            readings = np.vstack([np.zeros(3), np.eye(3)])
            readings[:, {column}] = (readings[:, {column}] - {centre!r}) / {scale!r}
            predictions = intercept + (readings - a) / b @ coef
            return predictions[1:] - predictions[0], predictions[0]""",
    )

    @variant.mistake("That model works on the old readings. Convert the new instrument's column as well.")
    def old_instrument(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return penalties.original_units(coef, intercept, a, b)

    @variant.mistake("The new instrument has another zero as well as another unit. The intercept has to absorb it.")
    def zero_left_out(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return converted(coef, intercept, a, b, 0)

    return variant


@problem(like="equivalent_penalties", parameters="x, y", points=3, minutes=15)
def my_price(rng: Rng) -> Variant:
    is_ridge, percent, divided = pick(rng, [True, False]), number(rng, 10, 90), pick(rng, [True, False])
    percent += percent == 50  # At a half, the share kept could not be told from the share lost.
    alpha = number(rng, 2, 30) if is_ridge else number(rng, 0.02, 0.4, 2)
    model, verb = "Ridge" if is_ridge else "Lasso", "divided" if divided else "multiplied"
    formula = r"\frac{c}{v + \alpha/n}" if is_ridge else r"\frac{\max(c - \alpha,\ 0)}{v}"
    solved = (
        f"np.sqrt(len(x) * v * (1 / {percent / 100} - 1) / {alpha})"
        if is_ridge
        else f"c * (1 - {percent / 100}) / {alpha}"
    )

    def factor_and_coefficient(x: Array, y: Array, kept: float = percent / 100) -> tuple[float, float]:
        covariance = np.cov(x, y, bias=True)[0, 1]
        b = np.sqrt(len(x) * x.var() * (1 / kept - 1) / alpha) if is_ridge else covariance * (1 - kept) / alpha
        return b if divided else 1 / b, kept * b * covariance / x.var()

    def cases(rng: Rng) -> Cases:
        yield {"x": np.array([0, 2, 4]), "y": np.array([1, 4, 13])}
        for rows, unit in ((10, 0.1), (25, 30)):
            x = rng.normal(2, 1, rows).round(2)
            yield {"x": unit * x, "y": (3 * x + rng.normal(0, 0.3, rows)).round(2)}

    variant = Variant(
        statement=rf"""
            With one feature and $n$ rows, least squares finds the coefficient $c/v$. Here $v$ is the feature's
            variance (dividing by $n$), and $c$ is the mean of $(x - \bar{{x}})(y - \bar{{y}})$, which is positive here.
            `{model}(alpha={alpha})` finds

            $$\theta = {formula}.$$

            Write `my_price(x, y)`, for two arrays of shape `(n,)`. Find the positive number by which `x` must be
            **{verb}** so that this model, fitted in the new unit, keeps exactly {percent}% of the coefficient that
            least squares finds in that unit. Return that number, and then the model's $\theta$. NumPy only.""",
        cases=cases,
        solution=factor_and_coefficient,
        rules_out=NUMPY_ONLY,
        hints=(
            f"Call the number b. When x is {verb} by b, what becomes of c, and what of v?",
            f"Write the model's coefficient over least squares', both in the new unit. Set that to {percent / 100}, "
            "and solve for b.",
        ),
        takeaway="With the data and the price fixed, the unit decides how much of a feature survives.",
        worked=f"""
            # Dividing x by b divides c by b, and v by b**2. The share kept is then
            # {"v / (v + alpha * b**2 / n)" if is_ridge else "1 - alpha * b / c"}, in the old c and v.
            c, v = np.mean((x - x.mean()) * (y - y.mean())), x.var()
            b = {solved}
            return {"b" if divided else "1 / b"}, {percent / 100} * b * c / v""",
        another_way=f"""
            low, high = 1e-9, 1e9
            for _ in range(80):
                b = (low * high) ** 0.5
                (v, c), _ = np.cov(x / b, y, bias=True)
                theta = {f"c / (v + {alpha} / len(x))" if is_ridge else f"(c - {alpha}) / v"}
                low, high = (b, high) if theta * v / c > {percent / 100} else (low, b)
            return b ** {1 if divided else -1}, theta""",
    )

    @variant.mistake(f"That number makes the model lose {percent}%. It should keep that much.")
    def share_lost(x: Array, y: Array) -> tuple[float, float]:
        return factor_and_coefficient(x, y, 1 - percent / 100)

    @variant.mistake(f"That is the number to {'multiply' if divided else 'divide'} by, but `x` is {verb}.")
    def upside_down(x: Array, y: Array) -> tuple[float, float]:
        factor, theta = factor_and_coefficient(x, y)
        return 1 / factor, theta

    @variant.mistake("Your θ is in the old unit of `x`. The model is fitted in the new one, where c and v differ.")
    def in_the_old_unit(x: Array, y: Array) -> tuple[float, float]:
        factor, theta = factor_and_coefficient(x, y)
        return factor, theta / factor if divided else theta * factor

    return variant
