"""The problems on 07_outliers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.checking.exercise import Case
from helpers.problems import contest, tables
from helpers.problems.replaced import replaced_by
from helpers.reference import Array, outliers


@dataclass(frozen=True)
class Family:
    """A distribution of u = (x - m) / s. Its share below u and its spread are each given as LaTeX and as code."""

    name: str
    share_below: tuple[str, str]
    spread: tuple[str, str, float]
    quantile: Callable[[float], float]
    quantile_code: str


MIXED_FAMILIES = (
    Family(
        "Laplace",
        (r"$e^t/2$ for $t < 0$, and $1 - e^{-t}/2$ otherwise", "np.exp(u) / 2 if u < 0 else 1 - np.exp(-u) / 2"),
        (r"\sqrt{2}", "np.sqrt(2)", math.sqrt(2)),
        lambda p: math.log(2 * p) if p < 0.5 else -math.log(2 - 2 * p),
        "np.log(2 * p) if p < 0.5 else -np.log(2 * (1 - p))",
    ),
    Family(
        "logistic",
        ("$1/(1 + e^{-t})$", "1 / (1 + np.exp(-u))"),
        (r"\pi/\sqrt{3}", "np.pi / np.sqrt(3)", math.pi / math.sqrt(3)),
        lambda p: math.log(p / (1 - p)),
        "np.log(p / (1 - p))",
    ),
    Family(
        "exponential",
        (r"$1 - e^{-t}$, for $t \ge 0$", "1 - np.exp(-u)"),
        ("1", "1", 1),
        lambda p: -math.log(1 - p),
        "-np.log(1 - p)",
    ),
    Family(
        "uniform",
        ("$(t + 1)/2$, for $t$ from $-1$ to $1$", "(u + 1) / 2"),
        (r"1/\sqrt{3}", "1 / np.sqrt(3)", 1 / math.sqrt(3)),
        lambda p: 2 * p - 1,
        "2 * p - 1",
    ),
    Family(
        "normal",
        (r"$\Phi(t)$, whose inverse is `scipy.stats.norm.ppf`", "norm.cdf(u)"),
        ("1", "1", 1),
        outliers.normal_quantile,
        "norm.ppf(p)",
    ),
)
# Each has one formula, which takes two steps to solve, a median other than 0 and a spread other than 1.
SKEWED_FAMILIES = (
    Family(
        "Gumbel",
        (r"$\exp(-e^{-t})$", "np.exp(-np.exp(-u))"),
        (r"\pi/\sqrt{6}", "np.pi / np.sqrt(6)", math.pi / math.sqrt(6)),
        lambda p: -math.log(-math.log(p)),
        "-np.log(-np.log(p))",
    ),
    Family(
        "mirrored Gumbel",
        (r"$1 - \exp(-e^t)$", "1 - np.exp(-np.exp(u))"),
        (r"\pi/\sqrt{6}", "np.pi / np.sqrt(6)", math.pi / math.sqrt(6)),
        lambda p: math.log(-math.log(1 - p)),
        "np.log(-np.log(1 - p))",
    ),
    Family(
        "Rayleigh",
        (r"$1 - \exp(-t^2/2)$, for $t \ge 0$", "1 - np.exp(-max(u, 0) ** 2 / 2)"),
        (r"\sqrt{2 - \pi/2}", "np.sqrt(2 - np.pi / 2)", math.sqrt(2 - math.pi / 2)),
        lambda p: math.sqrt(-2 * math.log(1 - p)),
        "np.sqrt(-2 * np.log(1 - p))",
    ),
)


def _constant_variant(rng: Rng, problem_id: str, families: tuple[Family, ...]) -> Variant:
    family, low = pick(rng, families), number(rng, 5, 40)
    centre, scale = number(rng, 10, 90), number(rng, 1.5, 20, 1)
    imports = "from scipy.stats import norm" if family.name == "normal" else ""

    def constants(
        high: float, low: float = low, quantile: Callable[[float], float] = family.quantile
    ) -> tuple[float, float, float]:
        b = scale * (quantile(high / 100) - quantile(low / 100))
        return centre + scale * quantile(0.5), b, scale * family.spread[2] / b

    def cases(rng: Rng) -> Cases:
        for high in (99, *rng.uniform(51, 59, 1).round(1), *rng.uniform(60, 98, 2).round(1)):
            yield {"high": high}

    variant = Variant(
        statement=f"""
            A feature is $x = {centre} + {scale}u$, where $u$ has the {family.name} distribution. The share of its
            values below $t$ is {family.share_below[0]}. The standard deviation of $u$ is ${family.spread[0]}$.

            The feature goes through `RobustScaler(quantile_range=({low}, high))`, which centres on the median.
            Write `{problem_id}(high)`, for a percentage `high` above 50 and below 100. Return three numbers, exactly
            and with no sampling: the centre $a$ that the scaler subtracts, the scale $b$ that it divides by, and the
            feature's standard deviation afterwards. Any library.""",
        cases=cases,
        solution=constants,
        hints=(
            "You need quantiles of u. Which t has a share p below it? Solve the formula, or bisect.",
            f"A quantile of x is {centre} + {scale} times the same quantile of u. Divide the percentages by 100.",
            "b is the distance between two quantiles of x. The spread afterwards is the spread of x, divided by b.",
        ),
        takeaway="The location and the scale cancel. What spread is left depends only on the shape and the range.",
        worked=f"""
            {imports}
            def quantile(p):
                u = {family.quantile_code}
                return {centre} + {scale} * u

            b = quantile(high / 100) - quantile({low / 100})
            return quantile(0.5), b, {scale} * {family.spread[1]} / b""",
        another_way=f"""
            {imports}
            from scipy.optimize import brentq
            below = lambda u: {family.share_below[1]}
            first, middle, last = (brentq(lambda u: below(u) - p / 100, -20, 20) for p in ({low}, 50, high))
            return {centre} + {scale} * middle, {scale} * (last - first), {family.spread[1]} / (last - first)""",
    )

    @variant.mistake(f"You made the range symmetric. Its lower end is {low}, whatever `high` is.")
    def symmetry_assumed(high: float) -> tuple[float, float, float]:
        return constants(high, 100 - high)

    @variant.mistake("1/b is right only for a feature whose spread starts at 1. Divide this feature's own spread by b.")
    def spread_of_one(high: float) -> tuple[float, float, float]:
        return *constants(high)[:2], 1 / constants(high)[1]

    @variant.mistake(f"Your b is a distance between quantiles of u. Those of x lie {scale} times as far apart.")
    def b_in_units_of_u(high: float) -> tuple[float, float, float]:
        a, b, spread = constants(high)
        return a, b / scale, spread

    if family.spread[2] != 1:

        @variant.mistake(f"You divide the standard deviation of u by b. That of x is {scale} times as large.")
        def spread_of_u(high: float) -> tuple[float, float, float]:
            a, b, spread = constants(high)
            return a, b, spread / scale

        @variant.mistake(f"Your third number leaves out the standard deviation of u. That of x is {scale} times it.")
        def scale_for_spread(high: float) -> tuple[float, float, float]:
            a, b, _ = constants(high)
            return a, b, scale / b

    def with_centre(high: float, a: float) -> tuple[float, float, float]:
        return a, *constants(high)[1:]

    @variant.mistake("Your a lies halfway between the two quantiles. The scaler centres on the median.")
    def midpoint_for_median(high: float) -> tuple[float, float, float]:
        return with_centre(high, centre + scale * (family.quantile(low / 100) + family.quantile(high / 100)) / 2)

    message = f"Your a is the median of u. The scaler sees x, which is {centre} + {scale}u."
    variant.mistake_from(with_centre, "median_of_u", message, a=family.quantile(0.5))
    if low != 25:
        message = f"Your range starts at the lower quartile. This scaler's starts at the percentage {low}."
        variant.mistake_from(constants, "lower_quartile_assumed", message, low=25)
    message = f"Your range starts at the median. It runs from the percentage {low} up to `high`."
    variant.mistake_from(constants, "half_the_range", message, low=50)
    if family.name != "normal":
        message = f"You use the quantiles of a normal distribution. Here u is {family.name}."
        variant.mistake_from(constants, "normal_assumed", message, quantile=outliers.normal_quantile)
    median = "The scaler centres on the median, the value with half of the data below it."
    if family in SKEWED_FAMILIES:
        message = f"Your a is the value of x at u = 0, but this u is skewed. {median}"
        variant.mistake_from(with_centre, "zero_for_median", message, a=centre)
    if family.name == "exponential":
        variant.mistake_from(with_centre, "mean_for_median", f"Your a is the mean of x. {median}", a=centre + scale)
        variant.mistake_from(with_centre, "start_for_median", f"Your a is the least value of x. {median}", a=centre)
    if family.name == "Laplace":
        message = "You use one formula for both quantiles. There is one below the median, and another above."
        variant.mistake_from(constants, "one_branch", message, quantile=lambda p: -math.log(2 - 2 * p))
        variant.mistake_from(constants, "one_branch", message, quantile=lambda p: math.log(2 * p))
    if family.name == "uniform":
        message = "Your quantiles are those of a u that runs from 0 to 1. Here it runs from −1 to 1."
        variant.mistake_from(constants, "unit_interval", message, quantile=lambda p: p)

    @variant.cases_added_in(2)
    def near_both_ends(rng: Rng) -> Cases:
        for high in (50.001, 99.9999):
            yield {"high": high}

    return variant


@problem(like="iqr_constant", parameters="high", points=3, minutes=15)
def my_quantiles(rng: Rng) -> Variant:
    return _constant_variant(rng, "my_quantiles", SKEWED_FAMILIES)


@replaced_by(my_quantiles)
def my_constant(rng: Rng) -> Variant:
    return _constant_variant(rng, "my_constant", MIXED_FAMILIES)


@problem(like="mixture_std", parameters="share", points=2, minutes=15)
def my_glitch(rng: Rng) -> Variant:
    mean, spread, jump = number(rng, 10, 90), number(rng, 1.5, 9, 1), number(rng, 100, 900)
    sign, words = pick(rng, [(1, "high"), (-1, "low")])

    def divided_by(b: float, share: float) -> tuple[float, float]:
        return spread / b, sign * jump * (1 - share) / b

    def after(share: float, mean_moves: bool = True) -> tuple[float, float]:
        return divided_by(spread * outliers.mixture_std(share, jump / spread), share * mean_moves)

    def cases(rng: Rng) -> Cases:
        for share in (0.1, *rng.uniform(0.001, 0.2, 3).round(4)):
            yield {"share": share}

    variant = Variant(
        statement=rf"""
            A sensor's good readings have a mean of {mean} and a standard deviation of {spread}. With probability
            $\varepsilon$, whatever the true value, a reading comes out {jump} too {words}. All the readings then go
            through `StandardScaler`.

            Write `my_glitch(share)`, where `share` is $\varepsilon$, between 0 and 1. Return two numbers, exactly
            and with no sampling: the standard deviation of the good readings after scaling, and the mean of the bad
            ones after scaling. NumPy only.

            The variances of independent quantities add. A coin that shows 1 with probability $\varepsilon$, and
            otherwise 0, has the mean $\varepsilon$ and the variance $\varepsilon(1 - \varepsilon)$.""",
        cases=cases,
        solution=after,
        rules_out=NUMPY_ONLY,
        hints=(
            "Find the scaler's a and b first: the mean and the standard deviation of all the readings together.",
            f"A reading is a good one plus {sign * jump} times the coin. What does that do to a, and to b?",
            "The good readings' spread is divided by b. The bad readings' mean goes through (x − a)/b.",
        ),
        takeaway="The outliers choose both a and b, so they never look as far out as they are.",
        worked=f"""
            jump = {sign * jump}
            a = {mean} + share * jump
            b = np.sqrt({spread}**2 + share * (1 - share) * jump**2)
            return {spread} / b, ({mean} + jump - a) / b""",
        another_way=f"""
            good, bad = {mean}, {mean + sign * jump}
            a = (1 - share) * good + share * bad
            b = ({spread} ** 2 + (1 - share) * (good - a) ** 2 + share * (bad - a) ** 2) ** 0.5
            return {spread} / b, (bad - a) / b""",
    )

    @variant.mistake("The coin's variance is ε(1 − ε), and you used ε alone.")
    def coin_without_tails(share: float) -> tuple[float, float]:
        return divided_by(math.sqrt(spread**2 + share * jump**2), share)

    @variant.mistake("Your b is the spread of the glitches alone. The good readings' own variance adds to theirs.")
    def own_spread_left_out(share: float) -> tuple[float, float]:
        return divided_by(jump * math.sqrt(share * (1 - share)), share)

    @variant.mistake("You added the standard deviations. It is the variances that add.")
    def spreads_added(share: float) -> tuple[float, float]:
        return divided_by(spread + jump * math.sqrt(share * (1 - share)), share)

    @variant.mistake("Your second number is where the good readings' mean lands. The bad ones' is asked for.")
    def mean_of_the_good(share: float) -> tuple[float, float]:
        return after(share)[0], -sign * jump * share * after(share)[0] / spread

    @variant.mistake("You centred on the good readings' mean. The bad ones pull a towards themselves.")
    def centre_not_moved(share: float) -> tuple[float, float]:
        return after(share, mean_moves=False)

    @variant.mistake(f"In your variance the {jump} is not squared. It multiplies the coin's variance by its square.")
    def jump_not_squared(share: float) -> tuple[float, float]:
        return divided_by(math.sqrt(spread**2 + share * (1 - share) * jump), share)

    @variant.mistake(f"You add {spread}, a standard deviation, to a variance. Square it first.")
    def spread_not_squared(share: float) -> tuple[float, float]:
        return divided_by(math.sqrt(spread + share * (1 - share) * jump**2), share)

    @variant.mistake("The coin's variance is ε(1 − ε), and you used ε², the square of its mean.")
    def mean_squared_for_variance(share: float) -> tuple[float, float]:
        return divided_by(math.hypot(spread, share * jump), share)

    @variant.mistake("Your b is the good readings' spread alone. The scaler is fitted on the bad ones too.")
    def fitted_on_the_good(share: float) -> tuple[float, float]:
        return divided_by(spread, share)

    @variant.mistake(f"Your second number has the wrong sign. A bad reading is too {words}.")
    def wrong_side(share: float) -> tuple[float, float]:
        return after(share)[0], -after(share)[1]

    @variant.mistake(f"Your bad readings lie at {sign * jump}. They lie that far from the good ones' mean of {mean}.")
    def jump_for_place(share: float) -> tuple[float, float]:
        return after(share)[0], after(share)[1] - mean * after(share)[0] / spread

    @variant.cases_added_in(2)
    def near_both_ends(rng: Rng) -> Cases:
        for share in (1e-6, round(rng.uniform(0.6, 0.9), 2), 0.9999):
            yield {"share": share}

    return variant


@problem(
    like="robust_scale",
    parameters="checked, typed, y, fold",
    points=3,
    minutes=20,
    imports=contest.IMPORTS,
)
def my_typos(rng: Rng) -> Variant:
    rules, (past, future) = contest.Contest.drawn(rng), rng.permutation(["checked", "typed"])
    sources = {
        "checked": "come straight from the instruments",
        "typed": "are copied by hand, and nobody proofreads them",
    }

    def choose(
        checked: Array,
        typed: Array,
        y: Array,
        fold: Array,
        train: str = past,
        test: str = future,
        **changes: Any,
    ) -> contest.Choice:
        versions = {"checked": checked, "typed": typed}
        return rules.choose(versions[train], versions[test], y, fold, **changes)

    def draw(rng: Rng, size: int, folds: int) -> Case:
        X, y = tables.sample(rng, tables.wines(), size)
        typed = np.where(rng.random(X.shape) < 0.04, 10 * X, X).round(3)
        return {"checked": X, "typed": typed, "y": y, "fold": tables.fold_numbers(rng, size, folds)}

    def cases(rng: Rng) -> Cases:
        return contest.clear_cases([partial(draw, rng, 31, 3), partial(draw, rng, 41, 2)], choose)

    variant = Variant(
        statement=f"""
            A laboratory estimates a wine's alcohol from 12 other measurements, with {rules.models}.
            The model will be trained on an archive whose rows {sources[past]}. It will be used on
            rows that {sources[future]}. Which scaler should they take?

            For a trial, they have some rows of the wine table in two versions, each of shape
            `(n, 12)`. `checked` is what the instruments read. `typed` is a copy by hand, in which
            a few decimal points have slipped. `y` is the alcohol, and `fold` holds the number of
            each row's fold. There are two folds or more.

            Write `my_typos(checked, typed, y, fold)`. Cross-validate each scaler on those folds, in
            the way that best mimics what the model will meet, and correct no value. {rules.wanted}""",
        example=f'A result looks like `"{rules.names[1]}", [0.612, 0.548, 0.655]`.',
        cases=cases,
        solution=choose,
        hints=(
            "Which version is like the archive, and which is like the rows that the model will be given?",
            "`cross_val_score` takes one table, and here you need two. Write the loop over folds yourself.",
            f"In each round, fit the scaler and the model on rows of `{past}`, and predict the others.",
        ),
        takeaway="The best scaler depends on where the bad values are, so put them there in the test too.",
        worked=rules.worked(past, future, "fold"),
        another_way=rules.another_way(past, future, "fold"),
    )

    archive = f"You train on `{future}`, but the archive's rows {sources[past]}."
    use = f"You test on `{past}`, but the model will be used on rows that {sources[future]}."
    variant.mistake_from(choose, "trained_on_the_other", archive, train=future)
    variant.mistake_from(choose, "tested_on_the_other", use, test=past)
    variant.mistake_from(choose, "versions_swapped", f"{archive} {use}", train=future, test=past)
    message = (
        f"Your scalers are fitted on rows of `{future}`, but the archive's rows {sources[past]}."
    )
    variant.mistake_from(
        choose, "scaler_fitted_on_the_other", message, fit_on=lambda old, new, train: new[train]
    )
    variant.mistake_from(
        choose, "scaler_sees_test_rows", contest.LEAK, fit_on=lambda old, new, train: new
    )
    rules.add_mistakes(variant, choose)

    return variant
