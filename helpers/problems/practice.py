"""The problems on 08_practice."""

import numpy as np

from helpers.checking import NUMPY_ONLY, Cases, Rng
from helpers.problems.pieces import SCALERS
from helpers.problems.problem import Variant, ordinal, pick, problem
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

    return variant


@problem(like="honest_scores", parameters="x", points=3, minutes=15)
def my_window(rng: Rng) -> Variant:
    scaler, width, delay = pick(rng, SCALERS), int(rng.integers(5, 40)), int(rng.integers(2, 15))
    first = width + delay - 1

    def scaled(x: Array, late: int = 0) -> Array:
        windows = (x[t - first + late :][:width] for t in range(first, len(x)))
        return np.array(
            [scalers.scale(w, value, kind=scaler.kind) for w, value in zip(windows, x[first:], strict=True)]
        )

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

    @variant.mistake("Your scaler sees the value that it is scaling, and others that are not yet in the archive.")
    def sees_today(x: Array) -> Array:
        return scaled(x, delay)

    @variant.mistake("Your window is one day too late: its newest value has not yet reached the archive.")
    def one_day_late(x: Array) -> Array:
        return scaled(x, 1)

    @variant.mistake(f"Your scaler is fitted on the whole archive. It may use only the newest {width} values there.")
    def whole_archive(x: Array) -> Array:
        return np.array([scalers.scale(x[: t - delay + 1], x[t], kind=scaler.kind) for t in range(first, len(x))])

    @variant.mistake("You fit one scaler, on the first window. The service fits a new one every day.")
    def fitted_once(x: Array) -> Array:
        return scalers.scale(x[:width], x[first:], kind=scaler.kind)

    @variant.mistake("You fit one scaler on the whole series, so each day is scaled with values from its future.")
    def fitted_on_all(x: Array) -> Array:
        return scalers.scale(x, x[first:], kind=scaler.kind)

    return variant
