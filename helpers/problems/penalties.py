"""The problems on 04_penalties."""

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.problems.replaced import replaced_by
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

    def converted(
        coef: Array,
        intercept: float,
        a: Array,
        b: Array,
        centre: float = centre,
        scale: float = scale,
        changed: Array = changed,
    ) -> Model:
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

    @variant.mistake("Your coefficients are right, but the intercept is as it was. It has to absorb both shifts.")
    def intercept_unchanged(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return converted(coef, intercept, a, b)[0], intercept

    @variant.mistake("Your intercept absorbs the centres with `coef * a`. They enter as (x − a)/b, so divide by `b`.")
    def centres_not_divided(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return converted(coef, intercept, a * b, b)

    @variant.mistake("Your intercept absorbs the new instrument's zero, but not the scaler's centres `a`.")
    def centres_left_out(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return converted(coef, intercept, 0 * a, b)

    @variant.mistake("You converted for the new instrument alone. The model also expects z = (x − a)/b in each column.")
    def scaler_left_out(coef: Array, intercept: float, a: Array, b: Array) -> Model:
        return converted(coef, intercept, 0 * a, b**0)

    only = f"Only column {column}, counting from 0, has a new instrument."
    variant.mistake_from(converted, "every_column", f"You converted every column. {only}", changed=np.ones(3))
    for other in sorted({0, 1, 2} - {column}):
        message = f"You converted column {other}. {only}"
        variant.mistake_from(converted, "another_column", message, changed=np.arange(3) == other)
    message = f"You converted the wrong way. The model is given u and needs x, so solve u = {formula} for x."
    variant.mistake_from(converted, "converted_backwards", message, centre=-centre / scale, scale=1 / scale)
    message = f"Your model allows for the new instrument's zero, but not for its factor of {gain}."
    variant.mistake_from(converted, "gain_left_out", message, centre=np.sign(centre) * zero, scale=1)
    message = (
        f"Your coefficients are right, but your intercept's term for the {zero} is out by the factor {gain}. Solve "
        f"u = {formula} for x, and see whether that term needs the coefficient on x or the one on u."
    )
    misread = np.sign(centre) * zero * (scale if abs(centre) == zero else 1)
    variant.mistake_from(converted, "steps_swapped", message, centre=misread)

    return variant


def _price_variant(rng: Rng, problem_id: str, *, is_ridge: bool) -> Variant:
    percent, divided = number(rng, 10, 90), pick(rng, [True, False])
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

            Write `{problem_id}(x, y)`, for two arrays of shape `(n,)`. Find the positive number by which `x` must be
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

    def with_theta(x: Array, y: Array, c_power: int, v_power: int, price: float = alpha) -> tuple[float, float]:
        """The right factor, and the θ of a c and a v that are divided by these powers of it."""
        factor = factor_and_coefficient(x, y)[0]
        b = factor if divided else 1 / factor
        c, v = np.cov(x, y, bias=True)[0, 1] / b**c_power, x.var() / b**v_power
        return factor, c / (v + price / len(x)) if is_ridge else (c - price) / v

    for name, message, c_power, v_power, price in (
        ("least_squares_theta", f"Your θ is that of least squares. The model keeps {percent}% of it.", 1, 2, 0),
        ("raw_least_squares_theta", "Your θ is that of least squares on the original `x`.", 0, 0, 0),
        ("raw_theta", "Your θ is the model's on the original `x`. It is fitted in the new unit.", 0, 0, alpha),
        ("old_variance", "Your θ uses the new c with the old v. The change of unit alters both.", 1, 0, alpha),
        ("old_covariance", "Your θ uses the new v with the old c. The change of unit alters both.", 0, 2, alpha),
    ):
        variant.mistake_from(with_theta, name, message, c_power=c_power, v_power=v_power, price=price)

    if is_ridge:
        message = "In your θ, v changes by the factor. It changes by its square."
        variant.mistake_from(with_theta, "variance_scaled_once", message, c_power=1, v_power=1)

        @variant.mistake("Your number solves the formula with α where it has α/n. Divide the price by the row count.")
        def rows_left_out(x: Array, y: Array) -> tuple[float, float]:
            factor, theta = factor_and_coefficient(x, y)
            return factor * len(x) ** (-0.5 if divided else 0.5), theta / len(x) ** 0.5

    @variant.cases_added_in(2)
    def barely_positive_covariance(rng: Rng) -> Cases:
        x = rng.normal(-5, 1, 6).round(2)
        yield {"x": x, "y": 1e-4 * x - 2}

    return variant


@problem(like="equivalent_penalties", parameters="x, y", points=3, minutes=15)
def my_shrinkage(rng: Rng) -> Variant:
    return _price_variant(rng, "my_shrinkage", is_ridge=True)


@replaced_by(my_shrinkage)
def my_price(rng: Rng) -> Variant:
    return _price_variant(rng, "my_price", is_ridge=pick(rng, [True, False]))
