"""The problems on 02_shape."""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.problems.pieces import SPREADS, ordinal
from helpers.problems.replaced import replaced_by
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

    def with_third(mean: float, spread: float, moment: float, power: int, old: bool = False) -> tuple[float, ...]:
        new_mean, new_spread, _ = summary(mean, spread, moment)
        return new_mean, new_spread, -moment * (spread if old else new_spread) ** power

    for power in sorted({1, 2, 3, 4, 5} - {k}):
        message = f"Your third number has the spread to the power {power}. For this moment, the power is {k}."
        variant.mistake_from(with_third, "another_power", message, power=power)
    message = "Your third number has the size that it had for x. The map changes the size of every deviation too."
    variant.mistake_from(with_third, "old_spread", message, power=k, old=True)

    @variant.mistake(
        f"You rescaled `moment` as it stands, but it is standardized. First multiply it by `spread` to the power {k}."
    )
    def not_unstandardized(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        return summary(mean, spread, moment / spread**k)

    @variant.mistake(
        f"Your third number takes the map's slope only once. Each deviation is multiplied by it before the power {k}."
    )
    def slope_not_raised(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        return *summary(mean, spread, moment)[:2], moment * spread**k / b

    @variant.mistake("You put the spread through the whole formula. A shift moves the values, and leaves their spread.")
    def spread_shifted(mean: float, spread: float, moment: float) -> tuple[float, float, float]:
        new_mean, _, new_moment = summary(mean, spread, moment)
        return new_mean, (spread - a) / b, new_moment

    @variant.cases_added_in(2)
    def narrow_and_symmetric(rng: Rng) -> Cases:
        yield {"mean": -number(rng, 1, 9, 1), "spread": 0.001, "moment": 0.0}

    return variant


# A measure of width: in words, as code, as a function, and the power of the unit that it is in.
Width = tuple[str, str, Callable[[Array], Any], int]
VARIANCE: Width = ("variance", "x.var()", np.var, 2)
MIXED_WIDTHS: list[Width] = [
    VARIANCE,
    ("range (maximum minus minimum)", "np.ptp(x)", np.ptp, 1),
    ("IQR", "(np.percentile(x, 75) - np.percentile(x, 25))", scalers.interquartile_range, 1),
]
SQUARED_WIDTHS: list[Width] = [
    VARIANCE,
    (
        "mean squared distance from the median",
        "np.mean((x - np.median(x)) ** 2)",
        lambda x: np.mean((x - np.median(x)) ** 2),
        2,
    ),
    (
        "median squared distance from the mean",
        "np.median((x - x.mean()) ** 2)",
        lambda x: np.median((x - x.mean()) ** 2),
        2,
    ),
]


def _tail_variant(rng: Rng, problem_id: str, widths: list[Width]) -> Variant:
    power, percent = number(rng, 1.3, 3.9, 1), number(rng, 30, 70)
    words, code, measure, degree = pick(rng, widths)

    def tail(x: Array, exponent: float = power / degree, measure: Any = measure, centre: Any = None) -> float:
        c = centre(x) if centre else np.percentile(x, percent)
        return float(np.mean(np.abs(x - c) ** power) / measure(x) ** exponent)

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
            Find it, and write `{problem_id}(x)`, which returns the measure for an array of shape `(n,)`. Its $s$ is not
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

    guesses = {0, 0.5, 1, 2, 3, 4, power - 1, power + 1, 2 * power, 1 / power} - {power, power / 2}
    for q in {round(guess, 9): guess for guess in sorted(guesses) if not np.isclose(guess, power / degree)}.values():
        if not np.isclose(q, power / (3 - degree)):
            message = (
                f"Your result fits q = {q:.3g}, with which the units do not cancel. Dividing x by b divides the top "
                f"by b to the power {power}, and your bottom by b to the power {q * degree:.3g}."
            )
            variant.mistake_from(tail, "another_power", message, exponent=q)
    for name, centre in (("mean", np.mean), ("median", np.median))[: 1 if percent == 50 else 2]:
        message = f"Your c is the {name}. It should be the {ordinal(percent)} percentile."
        variant.mistake_from(tail, "another_centre", message, centre=centre)
    for name, spread in SPREADS.items():
        if not words.startswith("variance" if name == "standard deviation" else name):
            message = f"You divide by a power of the {name}. Here s is the {words}."
            variant.mistake_from(tail, "another_spread", message, exponent=power, measure=spread)

    @variant.cases_added_in(2)
    def tiny_unit(rng: Rng) -> Cases:
        yield {"x": 1e-7 * rng.lognormal(2, 0.6, 8).round(2)}

    return variant


@problem(like="standardized_moment", parameters="x", points=2, minutes=10)
def my_exponent(rng: Rng) -> Variant:
    return _tail_variant(rng, "my_exponent", SQUARED_WIDTHS)


@replaced_by(my_exponent)
def my_tail(rng: Rng) -> Variant:
    return _tail_variant(rng, "my_tail", MIXED_WIDTHS)
