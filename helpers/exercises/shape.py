"""The exercises of 02_shape."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.checking.describe import describe
from helpers.exercises import terms
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, shape


@exercise(
    solution=shape.standardized_moment,
    rules_out=NUMPY_ONLY,
    takeaway="One function gives the skewness, the kurtosis, and every finer measure of shape after them.",
    hints=[
        "Start from the deviations, `x - x.mean()`. The top of the fraction is the mean of their k-th powers.",
        "Or standardize first, z = (x − mean)/std. The moment is then just the mean of `z**k`.",
    ],
)
def standardized_moment(rng: Rng) -> Cases:
    for k in (3, 4):
        yield {"x": np.array([0.0, 0.0, 0.0, 4.0]), "k": k}
    for k in (2, 3, 4, 5, 6):
        yield {"x": (40 - rng.lognormal(2, 0.6, 12)).round(2), "k": k}
    yield {"x": -rng.lognormal(-3, 0.6, 9), "k": 7}
    yield {"x": whole_numbers(rng, 7), "k": 3}


@standardized_moment.cases_added_in(2)
def _high_power_and_nearly_equal(rng: Rng) -> Cases:
    yield {"x": rng.lognormal(2, 0.6, 8).round(2), "k": 12}
    yield {"x": 1e-10 * rng.lognormal(2, 0.6, 8).round(2), "k": 4}


@standardized_moment.also_right
def standardize_first(x: Array, k: int) -> float:
    return sum(((value - x.mean()) / x.std()) ** k for value in x) / len(x)


@standardized_moment.mistake("That is the excess kurtosis, which subtracts 3. Return the plain moment.")
def excess_kurtosis(x: Array, k: int) -> float:
    return standardize_first(x, k) - 3 * (k == 4)


@standardized_moment.mistake("The variance needs the power k/2, not k, so that the units cancel.")
def variance_to_the_k(x: Array, k: int) -> float:
    return np.mean((x - x.mean()) ** k) / x.var() ** k


@standardized_moment.mistake("The standard deviation needs the power k. It is the variance that gets k/2.")
def deviation_to_half_k(x: Array, k: int) -> float:
    return np.mean((x - x.mean()) ** k) / x.std() ** (k / 2)


@standardized_moment.mistake("You did not subtract the mean before taking the k-th power.")
def not_centred(x: Array, k: int) -> float:
    return np.mean(x**k) / x.std() ** k


@standardized_moment.mistake("Your variance divides by n − 1. Both means in the formula divide by n.")
def sample_variance(x: Array, k: int) -> float:
    return np.mean((x - x.mean()) ** k) / x.std(ddof=1) ** k


@exercise(
    intro=terms.MOMENTS,
    solution=shape.moment_after,
    rules_out=NUMPY_ONLY,
    takeaway="An affine map can at most mirror a shape, and a scaler, with b > 0, cannot even do that.",
    hints=[
        "Follow the argument above with a negative b. The top of the fraction is divided by bᵏ. And the bottom?",
        "The bottom is divided by (b²)^(k/2), which is |b|ᵏ. What is left is (|b|/b)ᵏ: try odd and even k.",
    ],
)
def moment_after(rng: Rng) -> Cases:
    yield {"moment": 2.0, "k": 3, "a": 5.0, "b": 10.0}
    for sign in (1, -1):
        for k in (3, 4, 5, 6):
            moment = round(rng.uniform(2, 9), 2) * (-1 if k == 5 else 1)
            yield {
                "moment": moment,
                "k": k,
                "a": round(rng.normal(0, 9), 1),
                "b": sign * round(rng.uniform(2, 9), 1),
            }
    yield {"moment": -1.5, "k": 3, "a": 0.0, "b": -0.25}
    yield {"moment": 1.0, "k": 2, "a": -4.0, "b": 0.25}
    yield {"moment": 40.5, "k": 7, "a": 5, "b": -1}


@moment_after.cases_added_in(2)
def _barely_negative_scale(rng: Rng) -> Cases:
    for k in (9, 10):
        yield {"moment": round(rng.uniform(200, 900), 1), "k": k, "a": 0.0, "b": -1e-9}


@moment_after.also_right
def by_cases(moment: float, k: int, a: float, b: float) -> float:
    return -moment if b < 0 and k % 2 == 1 else moment


@moment_after.mistake("That holds for b > 0. A negative b mirrors the data: a right tail becomes a left tail.")
def sign_ignored(moment: float, k: int, a: float, b: float) -> float:
    return moment


@moment_after.mistake("Mirroring flips only the odd moments. An even power cannot be negative.")
def always_flipped(moment: float, k: int, a: float, b: float) -> float:
    return moment * np.sign(b)


@moment_after.mistake("The top of the fraction is divided by bᵏ, but the bottom shrinks too. The size of b cancels.")
def scale_kept(moment: float, k: int, a: float, b: float) -> float:
    return moment / b**k


@moment_after.mistake("That is the moment of a normal curve. Scaling does not make a feature normal.")
def made_normal(moment: float, k: int, a: float, b: float) -> float:
    return {4: 3.0, 6: 15.0}.get(k, 0.0)


@moment_after.mistake("You flip the sign for k = 3 alone. A negative b flips every odd moment.")
def only_the_skewness_flipped(moment: float, k: int, a: float, b: float) -> float:
    return -moment if b < 0 and k == 3 else moment


def _one_apart(n: int) -> Array:
    return np.append(np.zeros(n - 1), 1.0)


def _standardized(x: Array) -> Array:
    return (x - x.mean()) / x.std()


@exercise(
    intro=terms.MOMENTS,
    imports="""
        from scipy.stats import skew
        from sklearn.preprocessing import StandardScaler""",
    solution=lambda target: _standardized(_one_apart(int(target**2) + 5)),
    takeaway="Mean 0 and standard deviation 1 put no limit on how skewed a feature is.",
    hints=[
        "Split the job in two. First find values that are skewed enough. Standardizing them cannot spoil that.",
        "The most lopsided sample is many equal values and one that differs. Try 10 zeros and a one, then 100.",
        "With n values, that sample's skewness is a little under √n. Take n above `target**2 + 4`.",
    ],
)
def standard_but_skewed(rng: Rng) -> Cases:
    # Just under a whole number, a length that was rounded down falls short.
    for target in (1.0, round(rng.uniform(2, 8), 1), round(rng.uniform(15, 30), 1), 1.41, 9.999, 29.999, 30):
        yield {"target": target}


@standard_but_skewed.judged_by
def _is_standard_and_skewed(result: Any, target: float) -> None:
    x = as_numbers(result, (None,))
    if len(x) < 2:
        raise Wrong("A sample needs at least two values to have a spread.")
    if abs(x.mean()) > 1e-6 or abs(x.std() - 1) > 1e-6:
        reason = f"Your values have mean {describe(x.mean())} and standard deviation {describe(x.std())}, not 0 and 1."
        raise Wrong(reason, standardized_with_ddof if np.isclose(x.std(ddof=1), 1) else not_standardized)
    skewness = shape.standardized_moment(x, 3)
    if skewness < target - 1e-9:
        reachable = (len(x) - 2) / np.sqrt(len(x) - 1) >= target
        named = too_few_values if not reachable else not_lopsided_enough
        raise Wrong(
            f"The skewness is {skewness:.10g}, below {target:g}.", tail_on_the_left if skewness < -0.5 else named
        )


@standard_but_skewed.also_right
def keep_doubling(target: float) -> list[float]:
    x = np.array([0.0, 1.0, 9.0])
    while np.mean(_standardized(x) ** 3) < target:
        x = np.append(np.zeros(len(x)), x)
    return list(_standardized(x))


@standard_but_skewed.also_right
def enough_for_any_target(target: float) -> Array:
    return _standardized(_one_apart(1000))


@standard_but_skewed.mistake("Standardize your values as the last step. That will not change their skewness.")
def not_standardized(target: float) -> Array:
    return _one_apart(1000)


@standard_but_skewed.mistake("You standardized with `ddof=1`. Here the standard deviation divides by n.")
def standardized_with_ddof(target: float) -> Array:
    x = _one_apart(1000)
    return (x - x.mean()) / x.std(ddof=1)


@standard_but_skewed.mistake(
    "With n values the skewness stays below √n, however far one of them lies. Use more values."
)
def too_few_values(target: float) -> Array:
    return _standardized(_one_apart(10))


@standard_but_skewed.mistake(
    "Your tail points to the left, which makes the skewness negative. The rare values must be large."
)
def tail_on_the_left(target: float) -> Array:
    return -_standardized(_one_apart(1000))


@standard_but_skewed.mistake(
    "You have enough values, but too many of them lie in the tail. More draws only bring the skewness near that "
    "of their distribution, and widening it does nothing. Make the large values rarer."
)
def not_lopsided_enough(target: float) -> Array:
    return _standardized(np.arange(5000.0) ** 3)


SKEW_ALLOWED = 0.2


def _skewed_by(rng: Rng, power: float, reach: float) -> Array:
    """Positive values that this power makes symmetric."""
    # Evenly spread, so that every draw has nearly the same shape and no two values nearly tie.
    half = ((np.arange(150) + rng.uniform(0.3, 0.7, 150)) / 150) ** 1.5 * reach
    symmetric = rng.permutation(np.r_[half, -half])
    return np.exp(symmetric) if power == 0 else (1 + power * symmetric) ** (1 / power)


@exercise(
    intro=f"{terms.MOMENTS} The *power transform* $(x^p - 1)/p$ changes it, and at $p = 0$ stands for $\\log x$.",
    imports="from scipy.stats import skew",
    minutes=15,
    solution=shape.remove_skew,
    takeaway="It took a curve. The order of the values is the same, and the gaps between them are not.",
    hints=[
        "No scaler can do it, and no single curve suits every sample. Let your function try several.",
        "Loop over the powers `np.arange(-20, 21) / 20`. Use `(x**p - 1) / p`, and `np.log(x)` for p = 0.",
        "Measure each candidate with `scipy.stats.skew`, imported as `skew`, and keep the one nearest to 0.",
    ],
)
def remove_skew(rng: Rng) -> Cases:
    yield {"x": np.array([1.0, 100.0, 10.0, 10000.0, 1000.0])}
    for power, reach in ((0, 1.9), (0.5, 1.9), (-0.5, 1.9), (0.27, 1.9), (-0.8, 1.1)):
        yield {"x": 20 * _skewed_by(rng, power, reach)}
    yield {"x": rng.permutation([1, 10, 10, 100, 100, 100, 1000, 1000, 10000])}


@remove_skew.cases_added_in(2)
def _powers_near_both_ends(rng: Rng) -> Cases:
    for power, reach, unit in ((0.75, 1.3, 0.01), (-1, 0.95, 0.01)):
        yield {"x": unit * _skewed_by(rng, power, reach)}


def _order_lost_by(z: Array, x: Array) -> Any:
    steps = np.diff(z[np.argsort(x)])
    if np.ptp(z) == 0:
        return None
    if np.all(steps >= 0):
        return (
            power_nearly_zero
            if np.abs(z - np.log(x)).max() < 1 and np.allclose(z * 4, np.round(z * 4))
            else values_merged
        )
    return order_reversed if np.all(steps <= 0) else positions_lost if np.all(np.diff(z) >= 0) else None


def _skew_left_by(before: Array, after: Array, at_lowest_power: Array) -> Any:
    if np.isclose(before, after):
        return only_scaled
    if after > 0:
        return curve_too_mild
    return always_the_lowest_power if np.isclose(after, at_lowest_power) else curve_too_strong


@remove_skew.judged_by
def _is_symmetric_in_the_same_order(result: Any, x: Array) -> None:
    if isinstance(result, int | float):
        raise Wrong(f"The result should be {len(x)} values, but it is a single number.", one_number)
    z = as_numbers(result, x.shape)
    if np.any((x[:, None] < x) & (z[:, None] >= z)):
        raise Wrong("A larger value has not stayed larger.", _order_lost_by(z, x))
    before, after = shape.standardized_moment(x, 3), shape.standardized_moment(z, 3)
    if not abs(after) < SKEW_ALLOWED:
        reason = f"The skewness was {before:.6g} and is now {after:.6g}, not within {SKEW_ALLOWED} of 0."
        raise Wrong(reason, _skew_left_by(before, after, shape.standardized_moment(-1 / x, 3)))


@remove_skew.also_right
def ranks(x: Array) -> Array:
    return x.argsort().argsort()


@remove_skew.mistake(
    "The skewness is exactly what it was, so what you return is a straight line of `x`. No scaler can do it: you need "
    "a curve. If you search over powers, p = 1 wins here: try finer steps, and keep the skewness nearest to 0."
)
def only_scaled(x: Array) -> Array:
    return _standardized(x)


@remove_skew.mistake(
    "The logarithm suits only some samples. It overshoots on some and falls short on others, so search for the power."
)
def always_the_logarithm(x: Array) -> Array:
    return np.log(x)


def _best_of(x: Array, powers: list[float]) -> Array:
    candidates = [np.log(x) if power == 0 else (x**power - 1) / power for power in powers]
    return min(candidates, key=lambda z: abs(np.mean(_standardized(z) ** 3)))


@remove_skew.mistake("You try only the powers −1, 0 and 1. Some samples need one in between, so use small steps.")
def whole_powers_only(x: Array) -> Array:
    return _best_of(x, [-1, 0, 1])


@remove_skew.mistake("Your powers are 0.5 apart. Some samples need one in between, so use smaller steps.")
def half_powers_only(x: Array) -> Array:
    return _best_of(x, [-1, -0.5, 0, 0.5, 1])


@remove_skew.mistake("A negative power reverses the order. `(x**p - 1) / p` turns it back.")
def order_reversed(x: Array) -> Array:
    return x**-0.5


@remove_skew.mistake("At p = 0 the formula is 0/0. Use `np.log(x)` for that power.")
def no_case_for_zero(x: Array) -> Array:
    return (x**0.0 - 1) / 0.0


@remove_skew.mistake(
    "Your list of powers misses 0 by a rounding error: `np.arange(-1, 1.01, 0.1)`, for one, holds -2e-16. "
    "So `p == 0` is false, and `(x**p - 1) / p` rounds different values to the same one. Test `abs(p) < 1e-9`."
)
def power_nearly_zero(x: Array) -> Array:
    power = np.arange(-1, 1.01, 0.1)[10]
    return (x**power - 1) / power


@remove_skew.mistake(
    "Different values have become equal, as clipping or rounding makes them. The curve must keep rising."
)
def values_merged(x: Array) -> Array:
    return np.minimum(x, np.median(x))


@remove_skew.mistake("Your values come back sorted. Each has to stay in the position that it had in `x`.")
def positions_lost(x: Array) -> Array:
    return np.log(np.sort(x))


@remove_skew.mistake("You return one number, such as the power or its skewness. Return the transformed values.")
def one_number(x: Array) -> float:
    return 0.0


@remove_skew.mistake(
    "You end up with the power −1, which overshoots into a tail on the left. Keep the candidate whose skewness is "
    "nearest to 0, and not the first or the most negative."
)
def always_the_lowest_power(x: Array) -> Array:
    return 1 - 1 / x


@remove_skew.mistake(
    "Your curve bends too little, and leaves a tail on the right. Try lower powers too, down to −1, in small steps."
)
def curve_too_mild(x: Array) -> Array:
    return x**0.9


@remove_skew.mistake(
    "Your curve bends too much, and makes a tail on the left. Try higher powers too, up to 1, in small steps."
)
def curve_too_strong(x: Array) -> Array:
    return -(x**-0.9)


explain_shape = Written(
    "explain_shape",
    hints=[
        "Write down what `RobustScaler` does to a price. Is it a straight line or a curve?",
        "Put (x − a)/b into the formula for skewness. Follow a, and then b. Where does each end up?",
        "Which lab in lesson 02 did change the skewness? What did it do that a scaler does not?",
    ],
)
