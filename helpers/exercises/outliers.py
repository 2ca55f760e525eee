"""The exercises of 07_outliers."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, Wrong, as_numbers, exercise
from helpers.exercises import terms
from helpers.exercises.awkward import TENTHS, whole_numbers
from helpers.reference import Array, outliers, scalers

_quantile = NormalDist().inv_cdf


@exercise(
    imports="import math",
    solution=outliers.normal_quantile,
    rules_out=(*NUMPY_ONLY, "statistics", "ndtri", "erfinv", "erfcinv"),
    takeaway="Your function turns a share of the data into a place on the axis. Next, ask it for the quartiles.",
    hints=[
        "Keep two numbers, `low` and `high`, with the answer between them. −10 and 10 are safe to start with.",
        "Work out Φ at the middle. If it is below p, the answer lies to the right, so move `low` up to the "
        "middle. Otherwise move `high` down.",
        "Repeat 60 times and return the middle. Φ(x) in Python is `(1 + math.erf(x / math.sqrt(2))) / 2`.",
    ],
)
def normal_quantile(rng: Rng) -> Cases:
    for p in (0.975, 0.6, 0.1, 0.0001, 0.9999, 0.45, *rng.uniform(0.01, 0.2, 2), *rng.uniform(0.8, 0.99, 2)):
        yield {"p": float(p)}


@normal_quantile.also_right
def by_newton(p: float) -> float:
    x = 0.0
    for _ in range(60):
        x -= (math.erfc(-x / math.sqrt(2)) / 2 - p) * math.sqrt(2 * math.pi) * math.exp(x * x / 2)
    return x


@normal_quantile.mistake("The √2 is missing: Φ(x) uses erf(x/√2), not erf(x).")
def root_two_missing(p: float) -> float:
    return by_newton(p) / math.sqrt(2)


@normal_quantile.mistake("You inverted erf(x/√2) itself, which runs from −1 to 1. Add 1 and halve it to get Φ.")
def erf_for_phi(p: float) -> float:
    return by_newton((1 + p) / 2)


@normal_quantile.mistake("Your search stopped at the end of its interval. The answer can lie beyond ±3.")
def interval_too_short(p: float) -> float:
    return min(max(by_newton(p), -3), 3)


@normal_quantile.mistake("You searched between 0 and 1, where p lies. Its quantile can lie far outside that.")
def searched_among_probabilities(p: float) -> float:
    return min(max(by_newton(p), 0), 1)


@normal_quantile.mistake("That is Φ(p). The quantile goes the other way: it is the x for which Φ(x) equals p.")
def phi_for_its_inverse(p: float) -> float:
    return (1 + math.erf(p / math.sqrt(2))) / 2


@normal_quantile.mistake("Your search starts at 0, but the quantile is negative for p below 0.5.")
def positive_only(p: float) -> float:
    return max(by_newton(p), 0)


@exercise(
    intro="`RobustScaler` subtracts the median, and divides by the distance between two given percentiles.",
    imports="""
        import math
        from scipy.stats import norm
        from sklearn.preprocessing import RobustScaler""",
    solution=outliers.iqr_constant,
    takeaway="0.7413 is no magic number: it is 1 divided by the width of the middle half of a normal.",
    hints=[
        "The feature starts with a standard deviation of 1, and the scaler divides it by b. So find b.",
        "b is the distance between two quantiles. `norm.ppf` wants fractions, and `low` and `high` are percentages.",
        "b = Φ⁻¹(high/100) − Φ⁻¹(low/100), and the answer is 1/b. Do not assume that the range is symmetric.",
    ],
)
def iqr_constant(rng: Rng) -> Cases:
    yield {"low": 10, "high": 90}
    for _ in range(3):
        yield {"low": round(rng.uniform(1, 20), 1), "high": round(rng.uniform(55, 75), 1)}
    yield {"low": 60, "high": 95}
    yield {"low": 0.5, "high": 40}
    # Last, so that a failure shows the quartiles' value only to someone who has the formula.
    yield {}


@iqr_constant.cases_added_in(2)
def _ranges_in_one_tail(rng: Rng) -> Cases:
    yield {"low": 0.01, "high": 0.9}
    yield {"low": 99, "high": 99.99}


@iqr_constant.also_right
def with_the_inverse_error_function(low: float = 25, high: float = 75) -> float:
    from scipy.special import erfinv

    return 1 / (np.sqrt(2) * (erfinv(high / 50 - 1) - erfinv(low / 50 - 1)))


@iqr_constant.mistake("That is b, the width of the range. The scaler divides by it: return 1/b.")
def not_inverted(low: float = 25, high: float = 75) -> float:
    return _quantile(high / 100) - _quantile(low / 100)


@iqr_constant.mistake("You used half of the range, from the median up. b runs from the low quantile to the high one.")
def half_the_range(low: float = 25, high: float = 75) -> float:
    return 1 / _quantile(high / 100)


@iqr_constant.mistake("You may have given `norm.ppf` a percentage, for which it returns NaN. Divide by 100 first.")
def percent_for_fraction(low: float = 25, high: float = 75) -> float:
    from scipy.stats import norm

    return 1 / (norm.ppf(high) - norm.ppf(low))


@iqr_constant.mistake("A typed-in number suits one range at most. Compute the value from `low` and `high`.")
def typed_in(low: float = 25, high: float = 75) -> float:
    return 0.74


@iqr_constant.mistake("You return the same value, whatever range is asked for. Use `low` and `high`.")
def quartiles_only(low: float = 25, high: float = 75) -> float:
    return 1 / (_quantile(0.75) - _quantile(0.25))


@iqr_constant.mistake(
    "You added the two quantiles' sizes, which is their distance only when 50 lies between them. Subtract."
)
def sizes_added(low: float = 25, high: float = 75) -> float:
    return 1 / (abs(_quantile(high / 100)) + abs(_quantile(low / 100)))


@iqr_constant.mistake("You doubled one half, which works only when the range is symmetric about the median.")
def symmetry_assumed(low: float = 25, high: float = 75) -> float:
    return 1 / (2 * _quantile(high / 100))


@iqr_constant.mistake("You moved the range so that it is centred on 50. It runs from `low` to `high`, as they are.")
def range_centred(low: float = 25, high: float = 75) -> float:
    return 1 / (2 * _quantile(0.5 + (high - low) / 200))


@exercise(
    intro=f"{terms.ROBUST} Like the other scalers, it replaces a scale of zero by 1.",
    solution=lambda X: scalers.scale(X, kind="robust"),
    rules_out=NUMPY_ONLY,
    takeaway="No crash and no warning, but such a column stays in its raw unit, and can drown all the others.",
    hints=[
        "Find each column's median and IQR as in lesson 01. Which columns would you divide by zero?",
        "`np.where(iqr == 0, 1, iqr)` swaps the zeros for ones. Subtract the median in every column all the same.",
    ],
)
def robust_scale(rng: Rng) -> Cases:
    yield {"X": np.array([[1.0, 5.0], [2.0, 5.0], [3.0, 5.0], [4.0, 5.0], [5.0, 905.0]])}
    for rows in (9, 14):
        X = rng.normal(10, [4, 300, 0.01, 0], (rows, 4))
        X[2:, 1] = rng.integers(1, 9)
        X[:2, 1] = rng.uniform(100, 900, 2)
        yield {"X": rng.permutation(X[:, rng.permutation(4)])}
    yield {"X": np.column_stack([-TENTHS, rng.normal(0, 3, 7), [0, 0, 5, 0, 0, 0, -2]])}
    yield {"X": np.column_stack([whole_numbers(rng, 6, 2), [4, 4, -9, 4, 4, 4]])}


@robust_scale.cases_added_in(2)
def _tiny_iqr_that_is_not_zero(rng: Rng) -> Cases:
    yield {"X": np.column_stack([rng.normal(10, 4, 6).round(2), 2e-11 * rng.permutation(6)])}


def _centred_and_iqr(X: Array) -> tuple[Array, Array]:
    low, middle, high = np.quantile(X, [0.25, 0.5, 0.75], axis=0)
    return X - middle, high - low


@robust_scale.also_right
def divide_where_possible(X: Array) -> Array:
    centred, iqr = _centred_and_iqr(X)
    return np.divide(centred, iqr, out=centred, where=iqr > 0)


@robust_scale.mistake("A column with an IQR of zero was divided by zero. Use b = 1 there.")
def divided_by_zero(X: Array) -> Array:
    centred, iqr = _centred_and_iqr(X)
    return centred / iqr


@robust_scale.mistake("You wiped out the column whose IQR is zero. It is not constant: its rare values must survive.")
def column_zeroed(X: Array) -> Array:
    centred, iqr = _centred_and_iqr(X)
    return centred / np.where(iqr == 0, np.inf, iqr)


@robust_scale.mistake("You left the zero-IQR column alone. It is still centred on its median; only b becomes 1.")
def column_skipped(X: Array) -> Array:
    return np.where(_centred_and_iqr(X)[1] == 0, X, divide_where_possible(X))


@robust_scale.mistake(
    "A tiny number in place of a zero IQR blows that column's rare values up. `RobustScaler` uses b = 1."
)
def tiny_divisor(X: Array) -> Array:
    centred, iqr = _centred_and_iqr(X)
    return centred / np.where(iqr == 0, 1e-8, iqr)


@exercise(
    imports="import math",
    solution=outliers.mixture_std,
    rules_out=NUMPY_ONLY,
    takeaway="The distance enters squared and the share does not, so a few far values can outweigh all the rest.",
    hints=[
        "Each value is a standard normal, plus `place` times a coin that shows 1 with probability ε and otherwise 0.",
        "Multiplying the coin by `place` multiplies its variance by `place` squared.",
        "Add the normal's variance, 1, and remember the square root at the end.",
    ],
)
def mixture_std(rng: Rng) -> Cases:
    yield {"share": 0.01, "place": 100.0}
    yield {"share": 0.0, "place": 50.0}
    for sign in (1, -1, 1):
        yield {"share": round(rng.uniform(0.02, 0.4), 3), "place": sign * round(rng.uniform(3, 300), 1)}
    yield {"share": 0.9, "place": 0.5}
    yield {"share": 0.5, "place": -3}


@mixture_std.cases_added_in(2)
def _every_value_moved(rng: Rng) -> Cases:
    yield {"share": 1.0, "place": round(rng.uniform(3, 300), 1)}


@mixture_std.also_right
def from_raw_moments(share: float, place: float) -> float:
    return ((1 - share) + share * (1 + place**2) - (share * place) ** 2) ** 0.5


@mixture_std.mistake("That is the variance. Take its square root.")
def mixture_variance(share: float, place: float) -> float:
    return 1 + share * (1 - share) * place**2


@mixture_std.mistake("You measured the spread around 0, but the outliers move the mean too. Subtract its square.")
def mean_left_at_zero(share: float, place: float) -> float:
    return math.sqrt(1 + share * place**2)


@mixture_std.mistake("ε·place is how far the mean moves. The coin's variance is ε(1 − ε), not ε².")
def shift_of_the_mean(share: float, place: float) -> float:
    return math.hypot(1, share * place)


@mixture_std.mistake("You added two standard deviations. It is the variances that add, and the root comes last.")
def deviations_added(share: float, place: float) -> float:
    return 1 + math.sqrt(share * (1 - share)) * abs(place)


@mixture_std.mistake("You left out the normal's own variance of 1. With no outliers the answer must be 1.")
def bulk_left_out(share: float, place: float) -> float:
    return math.sqrt(share * (1 - share)) * abs(place)


@exercise(
    intro=f"{terms.ROBUST} The *inliers* are the values that are not outliers, "
    "and their *spread* is their standard deviation.",
    imports="""
        from scipy.stats import norm
        from sklearn.preprocessing import RobustScaler""",
    minutes=20,
    solution=outliers.inlier_spread,
    takeaway="How far out the outliers lie does not appear in your formula. Only their number does.",
    hints=[
        "The outliers all lie above both quartiles. So the 75% of the data below the upper quartile are all inliers.",
        "The inliers are only 1 − ε of the data. What fraction of the inliers is 75% of the data?",
        "The quartiles are Φ⁻¹(0.25/(1 − ε)) and Φ⁻¹(0.75/(1 − ε)). Go on as in `iqr_constant`.",
    ],
)
def inlier_spread(rng: Rng) -> Cases:
    # 0 comes late, so that a failure shows the value of `iqr_constant()` only to someone who has the formula.
    for share in (0.1, *rng.uniform(0.005, 0.24, 3).round(4), 0.249, 0.0):
        yield {"share": float(share)}


@inlier_spread.cases_added_in(2)
def _just_under_a_quarter(rng: Rng) -> Cases:
    yield {"share": 0.24999}


@inlier_spread.also_right
def from_the_upper_tail(share: float) -> float:
    return 1 / (_quantile((0.75 - share) / (1 - share)) - _quantile((0.25 - share) / (1 - share)))


@inlier_spread.mistake(
    "That is the spread with no outliers. `RobustScaler` does not remove them: they still count when it finds "
    "the quartiles."
)
def outliers_removed(share: float) -> float:
    return 1 / (_quantile(0.75) - _quantile(0.25))


@inlier_spread.mistake("You multiplied by 1 − ε. 75% of all the data is more than 75% of the inliers, so divide.")
def share_multiplied(share: float) -> float:
    return 1 / (_quantile(0.75 * (1 - share)) - _quantile(0.25 * (1 - share)))


@inlier_spread.mistake("You doubled one half. With outliers on one side, the quartiles are not mirror images.")
def halves_taken_as_equal(share: float) -> float:
    return 1 / (2 * _quantile(0.75 / (1 - share)))


@inlier_spread.mistake(
    "You shifted the quartiles' fractions by ε. They are fractions of the inliers, so divide by 1 − ε."
)
def share_added(share: float) -> float:
    return 1 / (_quantile(0.75 + share) - _quantile(0.25 + share))


@inlier_spread.mistake("You moved only the upper quartile. The outliers push the lower one up as well.")
def one_quartile_moved(share: float) -> float:
    return 1 / (_quantile(0.75 / (1 - share)) - _quantile(0.25))


@inlier_spread.mistake("You put half of the outliers on each side. Here they all lie above the rest.")
def outliers_on_both_sides(share: float) -> float:
    return 1 / (2 * _quantile((0.75 - share / 2) / (1 - share)))


BROKEN_FACTOR = 100


def _far_out(x: Array, count: int, distance: float = 1e9) -> Array:
    return np.concatenate([np.full(count, distance), x[count:]])


@exercise(
    intro=terms.ROBUST,
    imports="""
        import math
        from scipy.stats import iqr
        from sklearn.preprocessing import RobustScaler""",
    solution=lambda x: _far_out(x, outliers.fewest_to_break(len(x))),
    takeaway="To drag the IQR at will takes about a quarter of the values. For `StandardScaler`, one would do.",
    hints=[
        "Send values far out on one side, say to 1e9. Splitting them between both sides wastes half.",
        "You can search: replace 1 value, then 2, and so on, until the IQR of the result is large enough.",
        "Or count: `np.percentile` reads the upper quartile at position 0.75·(n − 1) of the sorted values, "
        "blending the two neighbours. The higher of the two has to be one of yours.",
    ],
)
def break_robust(rng: Rng) -> Cases:
    yield {"x": np.arange(1.0, 9.0)}
    for n in rng.integers(3, 12) * 4 + np.arange(4):
        yield {"x": rng.normal(20, 5, n).round(3)}
    # As wide as the text allows, and the quartile gives the moved value only a quarter of its weight.
    yield {"x": rng.permutation(np.linspace(-99, 99, 12) + rng.uniform(-1, 1, 12)).round(3)}
    yield {"x": whole_numbers(rng, 9)}


@break_robust.cases_added_in(2)
def _long_and_none_above_zero(rng: Rng) -> Cases:
    yield {"x": rng.permutation(np.linspace(-100, 0, 201))}


@break_robust.judged_by
def _breaks_with_fewest(result: Any, x: Array) -> None:
    if np.isinf(np.asarray(result if isinstance(result, np.ndarray) else 0.0)).any():
        raise Wrong("The result holds infinity.", sent_to_infinity)
    broken = as_numbers(result, x.shape)
    # Counted as a multiset, so that an answer may sort the values.
    kept = sum(min(np.sum(x == value), np.sum(broken == value)) for value in np.unique(x))
    changed, fewest = len(x) - kept, outliers.fewest_to_break(len(x))
    growth = scalers.interquartile_range(broken) / scalers.interquartile_range(x)
    if changed == len(x):
        raise Wrong(f"You changed all {len(x)} values. Far fewer will do.", all_changed)
    if growth < BROKEN_FACTOR:
        reason = f"You changed {changed} of {len(x)} values, and the IQR is {growth:.6g} times what it was, not 100."
        split = broken.min() < x.min() and broken.max() > x.max()
        raise Wrong(reason, both_ends if split else too_few if changed < fewest else not_far_enough)
    if changed > fewest:
        raise Wrong(f"That breaks it, with {changed} of {len(x)} values changed. Fewer will do.", too_many)


@break_robust.also_right
def by_search(x: Array) -> Array:
    broken = np.sort(x)
    for position in range(len(x)):
        broken[position] = -1e12
        if np.ptp(np.percentile(broken, [25, 75])) >= 100 * np.ptp(np.percentile(x, [25, 75])):
            break
    return broken


@break_robust.mistake(
    "For some lengths of `x` you move too few values. However far they go, the quartiles stay among the ordinary ones."
)
def too_few(x: Array) -> Array:
    return _far_out(x, 1)


@break_robust.mistake(
    "You move more values than you need. It is enough to reach one of the two values between which `np.percentile` "
    "blends one quartile."
)
def too_many(x: Array) -> Array:
    return _far_out(x, len(x) // 2)


@break_robust.mistake(
    "Enough values moved, but they do not drag a quartile far enough. Send them further, all one way."
)
def not_far_enough(x: Array) -> Array:
    return _far_out(x, len(x) // 2, x.max() + 10)


@break_robust.mistake("You change every value. Leave most of them as they are, and send only a few far out.")
def all_changed(x: Array) -> Array:
    return 1000 * x + 0.5


@break_robust.mistake(
    "You split the moved values between the two ends, so neither quartile is reached. Send them all one way."
)
def both_ends(x: Array) -> Array:
    return np.r_[-1e9, x[1:-1], 1e9]


@break_robust.mistake(
    "The new values have to be finite: infinity can turn a quartile into NaN. Use a very large number."
)
def sent_to_infinity(x: Array) -> Array:
    return _far_out(x, len(x) // 3, np.inf)


explain_outliers = Written(
    "explain_outliers",
    hints=[
        "Which two numbers does `RobustScaler` learn? How far can 1% of the values move them?",
        "Put one of the typing errors through (x − a)/b. Where does it land, compared with the good values?",
        "These values are known to be errors. What would you do about them if there were no scalers at all?",
    ],
)
