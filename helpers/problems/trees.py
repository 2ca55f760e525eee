"""The problems on 06_trees."""

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem


@problem(like="switching_point", parameters="low, high", points=2, minutes=12)
def my_strip(rng: Rng) -> Variant:
    shift, power = number(rng, 0.5, 30, 1), pick(rng, [0.2, 0.3, 0.4, 0.6, 1.5, 2.5, 3])
    formula, forward, backward, curve, inverse = pick(
        rng,
        [
            (rf"\log(x + {shift})", f"np.log(x + {shift})", f"np.exp(t) - {shift}", np.log, np.exp),
            (f"-1/(x + {shift})", f"-1 / (x + {shift})", f"-1 / t - {shift}", lambda u: -1 / u, lambda t: -1 / t),
            *[
                (
                    f"(x + {shift})^{{{power}}}",
                    f"(x + {shift}) ** {power}",
                    f"t ** (1 / {power}) - {shift}",
                    lambda u: u**power,
                    lambda t: t ** (1 / power),
                )
            ]
            * 3,
        ],
    )

    def bent_threshold(low: float, high: float) -> float:
        return (curve(low + shift) + curve(high + shift)) / 2

    def strip(low: float, high: float) -> tuple[float, float]:
        start, end = sorted([(low + high) / 2, inverse(bent_threshold(low, high)) - shift])
        return start, end

    def cases(rng: Rng) -> Cases:
        yield {"low": 2, "high": 30}
        for _ in range(3):
            yield {"low": round(rng.uniform(0.5, 9), 2), "high": round(rng.uniform(20, 90), 2)}

    variant = Variant(
        statement=f"""
            Two trees learn from the same rows. One sees a feature $x$, and the other sees ${formula}$. At one node,
            both split the training rows at the gap from `low` to `high`, where `0 < low < high`. Each puts its
            threshold halfway across that gap, as it sees it.

            Write `my_strip(low, high)`. The new values that the two trees send to different sides form one strip.
            Return its two ends exactly, in the original unit of $x$, the smaller first. NumPy only.""",
        cases=cases,
        solution=strip,
        rules_out=NUMPY_ONLY,
        hints=(
            "The strip lies between the two trees' thresholds. Where does each tree put its own, in the unit it sees?",
            "The second threshold is halfway between the curve's values at the two ends. Which x does the curve send "
            "there? Solve its formula for x.",
        ),
        takeaway="A curve keeps the order and moves the midpoint, and the strip between the two is all that changes.",
        worked=f"""
            x = np.array([low, high])
            t = np.mean({forward})  # the second tree's threshold, as it sees it
            ends = [x.mean(), {backward}]
            return min(ends), max(ends)""",
        another_way=f"""
            f = lambda x: {forward}
            left, right = low, high
            for _ in range(60):
                x = (left + right) / 2
                left, right = (x, right) if 2 * f(x) < f(low) + f(high) else (left, x)
            return sorted([x, (low + high) / 2])""",
    )

    @variant.mistake("One end is still in the second tree's unit. Find the x that the curve sends to that threshold.")
    def not_converted_back(low: float, high: float) -> tuple[float, ...]:
        return tuple(sorted([(low + high) / 2, bent_threshold(low, high)]))

    def with_end(low: float, high: float, added: float = shift, taken_off: float = shift) -> list[float]:
        return sorted([(low + high) / 2, inverse((curve(low + added) + curve(high + added)) / 2) - taken_off])

    message = f"Your second tree's curve lacks the + {shift}. It sees the whole formula."
    variant.mistake_from(with_end, "shift_left_out", message, added=0, taken_off=0)
    message = f"One end is a value of x + {shift}. Subtract {shift} to get back to x."
    variant.mistake_from(with_end, "shift_not_undone", message, taken_off=0)
    message = f"On the way back to x you add {shift}. To undo the formula, subtract it."
    variant.mistake_from(with_end, "shift_added_again", message, taken_off=-shift)

    @variant.mistake("Both ends are in the second tree's unit. They are asked for in the original unit of x.")
    def both_transformed(low: float, high: float) -> list[float]:
        return sorted([curve((low + high) / 2 + shift), bent_threshold(low, high)])

    @variant.mistake(
        "Both of your ends are the first tree's threshold. The second tree transforms `low` and `high` first, and "
        "then takes the midpoint."
    )
    def midpoint_twice(low: float, high: float) -> list[float]:
        return [(low + high) / 2] * 2

    if curve is not np.log:

        @variant.mistake("One end is a geometric mean, which is the threshold for a logarithm. Your curve is another.")
        def logarithm_assumed(low: float, high: float) -> list[float]:
            return [np.sqrt(low * high), (low + high) / 2]

    @variant.cases_added_in(2)
    def widest_and_narrow_gaps(rng: Rng) -> Cases:
        yield {"low": 1e-6, "high": number(rng, 2e4, 9e4)}
        yield {"low": 0.1, "high": 0.6}

    return variant
