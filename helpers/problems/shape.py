"""The problems on 02_shape."""

import numpy as np

from helpers.checking import NUMPY_ONLY, Cases, Rng
from helpers.problems.problem import Variant, number, ordinal, pick, problem
from helpers.reference import Array, scalers, shape


@problem(like="moment_after", parameters="mean, spread, moment", points=2, minutes=10)
def my_moment(rng: Rng) -> Variant:
    k, start, size = pick(rng, [3, 5]), number(rng, 10, 99), number(rng, 1.2, 6, 1)
    formula, slope, a, b = pick(
        rng,
        [
            (f"{start} - {size}x", f"-{size}", start / size, -1 / size),
            (f"({start} - x)/{size}", f"-1 / {size}", start, -size),
            (f"{start} - x/{size}", f"-1 / {size}", start * size, -size),
        ],
    )

    def summary(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        return (mean - a) / b, spread / abs(b), shape.moment_after(moment, k, a, b) * (spread / abs(b)) ** k

    def cases(rng: Rng) -> Cases:
        yield {"mean": 4, "spread": 2, "moment": 3}
        for sign in (1, -1, 1):
            mean, spread, moment = rng.uniform([-30, 3, 1], [30, 9, 8]).round(2)
            yield {"mean": mean, "spread": spread, "moment": sign * moment}
        yield {"mean": number(rng, 700, 900, 1), "spread": 0.4, "moment": -0.7}

    variant = Variant(
        statement=rf"""
            A report turns a penalty score $x$ into a merit score, $z = {formula}$. You no longer have the data, only
            three numbers about $x$: its `mean`, its `spread` (the standard deviation), and its standardized `moment`
            $m_{k}$, which is the mean of $(x - \bar{{x}})^{k}$ divided by $\text{{spread}}^{k}$.

            Write `my_moment(mean, spread, moment)`. Return three numbers about $z$: its mean, its spread, and the
            mean of $(z - \bar{{z}})^{k}$, *not* standardized. NumPy only.""",
        cases=cases,
        solution=summary,
        rules_out=NUMPY_ONLY,
        hints=(
            "Write z − z̄ in terms of x − x̄. Which of the formula's two constants is left, and with what sign?",
            f"First undo the standardizing, to get the mean of (x − x̄) to the power {k}. Then each deviation is "
            "multiplied by the same negative number. A spread is never negative.",
        ),
        takeaway="The shift moves only the mean. The scale reaches the rest, and its sign mirrors the odd powers.",
        worked=f"""
            slope = {slope}  # every deviation from the mean is multiplied by this
            new_mean = {formula.replace(f"{size}x", f"{size} * x").replace("x", "mean")}
            return new_mean, abs(slope) * spread, moment * (slope * spread) ** {k}""",
        another_way=f"""
            width = spread / {-b!r}
            return (mean - {a!r}) / {b!r}, width, -moment * width ** {k}""",
    )

    @variant.mistake("The map mirrors the data, so an odd power of the deviations changes its sign.")
    def mirror_missed(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        return summary(mean, spread, -moment)

    @variant.mistake("Your spread is negative. Mirroring the data changes its odd moments, but not how wide it is.")
    def spread_negative(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        new_mean, new_spread, new_moment = summary(mean, spread, moment)
        return new_mean, -new_spread, new_moment

    @variant.mistake("Your third number is still standardized. Multiply it by the new spread, to the same power.")
    def still_standardized(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        return *summary(mean, spread, moment)[:2], -moment

    return variant


@problem(like="standardized_moment", parameters="x", points=2, minutes=10)
def my_tail(rng: Rng) -> Variant:
    power, percent = number(rng, 1.3, 3.9, 1), number(rng, 30, 70)
    words, code, measure, degree = pick(
        rng,
        [
            ("variance", "x.var()", np.var, 2),
            ("range (maximum minus minimum)", "np.ptp(x)", np.ptp, 1),
            ("IQR", "(np.percentile(x, 75) - np.percentile(x, 25))", scalers.interquartile_range, 1),
        ],
    )

    def tail(x: Array, exponent: float = power / degree) -> float:
        return float(np.mean(np.abs(x - np.percentile(x, percent)) ** power) / measure(x) ** exponent)

    def cases(rng: Rng) -> Cases:
        yield {"x": np.array([0, 2, 4, 6, 30])}
        for size, unit in ((9, 0.01), (14, 50)):
            yield {"x": unit * rng.lognormal(2, 0.6, size).round(2)}
        yield {"x": (5 - rng.lognormal(2, 0.6, 11)).round(2)}

    variant = Variant(
        statement=rf"""
            Someone proposes a new measure of how heavy a feature's tails are. With $c$ the feature's {ordinal(percent)}
            percentile, as `np.percentile` finds it, and $s$ its {words}, the measure is

            $$\frac{{\text{{mean of }} |x - c|^{{{power}}}}}{{s^{{\,q}}}}.$$

            They forgot to say what $q$ is. Only one $q$ makes this a measure of *shape*, which no scaler can change.
            Find it, and write `my_tail(x)`, which returns the measure for an array of shape `(n,)`. Its $s$ is not
            zero, and a variance divides by $n$. NumPy only.""",
        cases=cases,
        solution=tail,
        rules_out=NUMPY_ONLY,
        hints=(
            "Replace x by (x − a)/b, as in lesson 02. What happens to c, to the top of the fraction, and to s?",
            f"The top is divided by b to the power {power}. Choose q so that the bottom is too.",
        ),
        takeaway="A measure of shape is one in which the units cancel.",
        worked=f"""
            top = np.mean(np.abs(x - np.percentile(x, {percent})) ** {power})
            # The top is divided by b**{power} and s by b**{degree}, so that is what q has to make up.
            return top / {code} ** ({power} / {degree})""",
        another_way=f"""
            z = (x - np.quantile(x, {percent / 100})) / {code} ** (1 / {degree})
            return sum(abs(z) ** {power}) / len(z)""",
    )

    @variant.mistake(
        "With that q, a change of unit changes your measure. "
        f"Dividing x by b divides its {words} by {'b²' if degree == 2 else 'b, not b²'}."
    )
    def wrong_power(x: Array) -> float:
        return tail(x, power / (3 - degree))

    def power_left_out(x: Array) -> float:
        return tail(x, 1)

    if power != 2:
        variant.mistake(f"With q = 1 the units do not cancel: the top has them to the power {power}.")(power_left_out)

    return variant
