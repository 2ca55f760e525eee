"""The problems on 08_practice."""

from collections.abc import Callable

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, pick, problem
from helpers.problems.pieces import SCALERS, Constants, ordinal
from helpers.reference import Array, scalers


@problem(like="share_outside", parameters="n", points=2, minutes=12)
def my_range(rng: Rng) -> Variant:
    d, below, above = (int(value) for value in rng.integers([2, 2, 3], [80, 10, 11]))
    event, fits = pick(
        rng, [("every one of its features inside", True), ("at least one of its features outside", False)]
    )

    def chances(n: int, places: int = below + above) -> tuple[float, float]:
        one = places * scalers.chance_outside(n) / 2
        return float(one), float((1 - one) ** d if fits else 1 - (1 - one) ** d)

    def cases(rng: Rng) -> Cases:
        for n in (499, *rng.integers(100, 3000, 3).tolist()):
            yield {"n": n}

    variant = Variant(
        statement=f"""
            To keep a few extreme values from setting the scale, a team changes min-max scaling. Each feature's $n$
            training values are sorted. The {ordinal(below)} smallest is sent to 0, and the {ordinal(above)} largest
            is sent to 1. There are no ties and no drift.

            The table has {d} independent features, so their chances multiply. Write `my_range(n)`, for `n` of 100 or
            more. Return two exact probabilities for a new row: that its first feature lands outside 0 to 1, and that
            the row has **{event}**. NumPy only.""",
        cases=cases,
        solution=chances,
        rules_out=NUMPY_ONLY,
        hints=(
            "Sort the new value in among the n old ones. It is equally likely to take each of the n + 1 places.",
            "Count the places that lie outside, at each end. For plain min-max there is one at each.",
            "All the features are inside with the product of their chances to be inside.",
        ),
        takeaway="A small chance for each feature adds up to a large one for a wide table.",
        worked=f"""
            outside = ({below} + {above}) / (n + 1)  # of the n + 1 places that the new value can take
            return outside, {"" if fits else "1 - "}(1 - outside) ** {d}""",
        another_way=f"""
            inside = len(range({below}, n + 1 - {above})) / (n + 1)
            return 1 - inside, {"" if fits else "1 - "}np.prod([inside] * {d})""",
    )

    @variant.mistake("That is plain min-max, with one place outside at each end. Here there are more.")
    def plain_min_max(n: int) -> tuple[float, float]:
        return chances(n, 2)

    @variant.mistake(
        f"Count the places at each end. Below the {ordinal(below)} smallest value there are {below}: one before each "
        f"of the first {below} values. Count those above the {ordinal(above)} largest in the same way."
    )
    def values_for_places(n: int) -> tuple[float, float]:
        return chances(n, below + above - 2)

    @variant.mistake("You divided by n. Among n old values there are n + 1 places for a new one.")
    def one_place_short(n: int) -> tuple[float, float]:
        return chances(n - 1)

    total = below + above
    for places in sorted({below, above, 2 * below, 2 * above, total - 1, total + 1, total + 2} - {2, total - 2, total}):
        message = (
            f"You count {places} of the n + 1 places as outside. Add those below the {ordinal(below)} smallest value "
            f"to those above the {ordinal(above)} largest. Plain min-max, with the 1st at each end, has 1 + 1."
        )
        variant.mistake_from(chances, "places_miscounted", message, places=places)

    def with_second(n: int, all_inside: Callable[[float], float]) -> tuple[float, float]:
        one = chances(n)[0]
        return one, all_inside(one) if fits else 1 - all_inside(one)

    for name, message, all_inside in (
        (
            "other_event",
            f"Your second number is 1 minus the chance that the row has {event}.",
            lambda p: 1 - (1 - p) ** d,
        ),
        ("chances_added", "You add the features' chances. The chances to be inside multiply.", lambda p: 1 - d * p),
        (
            "approximated",
            "Your second number is an approximation with `exp`. Multiply the features' chances to be inside exactly.",
            lambda p: np.exp(-d * p),
        ),
        (
            "outside_multiplied",
            "You multiply the features' chances to be outside. It is those to be inside that you need.",
            lambda p: 1 - p**d,
        ),
    ):
        variant.mistake_from(with_second, name, message, all_inside=all_inside)

    @variant.cases_added_in(2)
    def fewest_and_many_rows(rng: Rng) -> Cases:
        for n in (100, 10**6):
            yield {"n": n}

    return variant


@problem(like="honest_scores", parameters="x", points=3, minutes=15)
def my_window(rng: Rng) -> Variant:
    scaler, width, delay = pick(rng, SCALERS), int(rng.integers(5, 40)), int(rng.integers(2, 15))
    first = width + delay - 1

    def scaled(
        x: Array, delay: int = delay, width: int = width, start: int = first, fit: Constants = scaler.constants
    ) -> Array:
        return np.array([scalers.apply(x[t], *fit(x[: t - delay + 1][-width:])) for t in range(start, len(x))])

    def cases(rng: Rng) -> Cases:
        yield {"x": np.arange(first + 2) ** 2}
        for count in (4, 9):
            yield {"x": (rng.normal(0, 5, first + count).cumsum() - 20).round(2)}
        # A swing that dies away, so the extremes on both sides keep leaving the window.
        yield {"x": (rng.uniform(900, 999) * (-0.9) ** np.arange(first + 5)).round(2)}

    variant = Variant(
        statement=f"""
            A reading drifts, so a service scales each day's value with a `{scaler.name}` that is fitted afresh on
            recent days. (Its model was trained on values that were scaled in just this way.) A value reaches
            the archive only {delay} days after it was taken: on day $t$, the newest
            one there is that of day $t - {delay}$. The scaler is fitted on the newest {width} values in the archive.

            Write `my_window(x)`, for the daily values in order, shape `(n,)`. Replay the service with no leak, and
            return the scaled value of every day on which the archive held at least {width} values, in order. There
            is always such a day, and no scaler's divisor is zero. NumPy only.""",
        example=f"`x[{first}]` is the first to be scaled, by a scaler fitted on `x[0]` to `x[{width - 1}]`.",
        cases=cases,
        solution=scaled,
        rules_out=NUMPY_ONLY,
        hints=(
            "Loop over the days that can be scaled. For each, cut out the values that its scaler may see.",
            f"A slice stops before its end. For day t it has to include day t − {delay}, and be {width} long.",
        ),
        takeaway="No value was scaled with anything from its future. A model must be trained on this same scaling.",
        worked=f"""
            scaled = []
            for t in range({first}, len(x)):
                known = x[: t - {delay} + 1][-{width}:]
                {scaler.code("known")}
                scaled.append((x[t] - a) / b)
            return scaled""",
        another_way=f"""
            W = np.lib.stride_tricks.sliding_window_view(x[:-{delay}], {width}).T
            {scaler.code("W")}
            return (x[{first}:] - a) / b""",
    )

    # By how many days the window ends before the day that is scaled.
    other_delays = {
        1: (
            "delay_ignored",
            f"Your window ends on day t − 1. The newest value in the archive is from day t − {delay}.",
        ),
        0: ("sees_today", "Your scaler sees the value that it is scaling, and others that are not yet in the archive."),
        delay - 1: (
            "one_day_late",
            "Your window is one day too late: its newest value has not yet reached the archive.",
        ),
        delay + 1: ("one_day_early", f"Your window ends one day too early. It has to include day t − {delay}."),
    }
    for other, (name, message) in other_delays.items():
        variant.mistake_from(scaled, name, message, delay=other, start=width + other - 1)
        if other < delay:
            variant.mistake_from(scaled, name, message, delay=other)

    @variant.mistake(f"Your scaler is fitted on the whole archive. It may use only the newest {width} values there.")
    def whole_archive(x: Array) -> Array:
        return np.array([scalers.scale(x[: t - delay + 1], x[t], kind=scaler.kind) for t in range(first, len(x))])

    @variant.mistake("You fit one scaler, on the first window. The service fits a new one every day.")
    def fitted_once(x: Array) -> Array:
        return scalers.scale(x[:width], x[first:], kind=scaler.kind)

    @variant.mistake("You fit one scaler on the whole series, so each day is scaled with values from its future.")
    def fitted_on_all(x: Array) -> Array:
        return scalers.scale(x, x[first:], kind=scaler.kind)

    @variant.mistake(f"You scale the newest value in the archive, that of day t − {delay}. Scale the value of day t.")
    def scales_the_archive(x: Array) -> Array:
        return scaled(x[:-delay], delay=0, start=width - 1)

    message = f"You start one day late. The archive first holds {width} values when `x[{first}]` is scaled."
    variant.mistake_from(scaled, "first_day_missed", message, start=first + 1)
    for other, start in ((width - 1, first), (width - 1, first - 1), (width + 1, first), (width + 1, first + 1)):
        message = f"Your window holds {other} values. It should hold the newest {width} in the archive."
        variant.mistake_from(scaled, "another_width", message, width=other, start=start)
    for name, message, fit in scaler.mistakes():
        variant.mistake_from(scaled, name, message, fit=fit)

    @variant.cases_added_in(2)
    def one_day_and_a_tiny_unit(rng: Rng) -> Cases:
        yield {"x": rng.normal(0, 5, first + 1).round(2)}
        yield {"x": 1e-7 * rng.normal(-20, 5, first + 3).round(2)}

    return variant
