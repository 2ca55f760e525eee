"""The problems on 08_practice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.authoring.statement import as_code
from helpers.problems import tables
from helpers.problems.pieces import SCALERS, Constants, ordinal, with_listing
from helpers.reference import Array, penalties, scalers
from helpers.reference.validation import Mask, held_out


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


@dataclass(frozen=True)
class Step:
    """A line that makes `Z` anew. `apply` gets the table, and the rows that `{rows}` stands for."""

    code: str
    apply: Callable[[Array, Array], Array]


def _three_steps(rng: Rng) -> tuple[Step, Step, Step]:
    """A fixed curve, a step within each row, and one that learns from other rows."""
    power, percent = number(rng, 0.2, 0.8, 1), number(rng, 60, 90)
    summarize = pick(rng, [np.mean, np.sum, np.std])
    squash = pick(rng, [np.tanh, np.arctan, np.log1p])
    return (
        Step(f"Z**{power}", lambda Z, _: Z**power),
        Step(
            f"Z / np.{summarize.__name__}(Z, axis=1, keepdims=True)",
            lambda Z, _: Z / summarize(Z, axis=1, keepdims=True),
        ),
        Step(
            f"np.{squash.__name__}(Z / np.percentile({{rows}}, {percent}, axis=0))",
            lambda Z, rows: squash(Z / np.percentile(rows, percent, axis=0)),
        ),
    )


@problem(
    like="honest_scores",
    parameters="X, y, fold",
    points=3,
    minutes=15,
    imports="""
        from sklearn.linear_model import Ridge
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler""",
)
def my_leak(rng: Rng) -> Variant:
    scaler, alpha = pick(rng, SCALERS), number(rng, 0.5, 9, 1)
    curve, within_row, learner = _three_steps(rng)
    steps = [(curve, within_row, learner)[index] for index in rng.permutation(3)]

    def predictions(
        X: Array,
        y: Array,
        fold: Array,
        steps: Sequence[Step] = steps,
        teacher: Callable[[Array, Array, Mask], Array] = lambda X, Z, train: Z[train],
        apart: bool = False,
        scaler_sees_all: bool = False,
        test_rows_raw: bool = False,
    ) -> Array:
        def predict(train: Mask, test: Mask) -> Array:
            Z = X.copy()
            for step in steps:
                taught = teacher(X, Z, train)
                Z[test] = step.apply(Z[test], Z[test] if apart else taught)
                Z[train] = step.apply(Z[train], taught)
            Z[test] = (X if test_rows_raw else Z)[test]
            Z = scalers.apply(Z, *scaler.constants(Z[train | scaler_sees_all]))
            coef, intercept = penalties.ridge(Z[train], y[train], alpha)
            return Z[test] @ coef + intercept

        return held_out(predict, fold)

    def cases(rng: Rng) -> Cases:
        for size, folds in ((30, 3), (41, 4), (24, 2)):
            X, y = tables.sample(rng, tables.tumours(), size)
            yield {"X": X, "y": y, "fold": tables.fold_numbers(rng, size, folds)}

    def lines(rows: str) -> list[str]:
        return ["Z = X", *(f"Z = {step.code.format(rows=rows)}" for step in steps)]

    def body(before_loop: list[str], in_loop: list[str]) -> str:
        return "\n".join(
            [
                "",
                "from sklearn.linear_model import Ridge",
                "from sklearn.pipeline import make_pipeline",
                f"from sklearn.preprocessing import {scaler.name}",
                "",
                *before_loop,
                "predicted = np.zeros(len(y))",
                "for number in np.unique(fold):",
                "    train, test = fold != number, fold == number",
                *(f"    {line}" for line in in_loop),
                f"    model = make_pipeline({scaler.name}(), Ridge(alpha={alpha}))",
                "    predicted[test] = model.fit(Z[train], y[train]).predict(Z[test])",
                "return predicted",
            ]
        )

    variant = Variant(
        statement=with_listing(
            """
            A colleague cross-validates a model on a sample of the breast cancer table. "The scaler
            is inside the pipeline," they say, "so nothing can leak." Yet something does.

            Copy their `my_leak(X, y, fold)` and mend it, so that nothing is learnt from a row while
            it is a test row. Keep every step, with its numbers and in its order. `X` has shape
            `(n, 10)` and is positive, `y` is 1 for a benign tumour and otherwise 0, and `fold` holds
            the number of each row's fold. There are two folds or more. Any library.""",
            as_code("my_leak", "X, y, fold", body(lines("Z"), [])),
        ),
        example="For 30 tumours you return 30 predictions. "
        "If you alter one row of `X`, those for the other rows of its fold stay as they are.",
        cases=cases,
        solution=predictions,
        hints=(
            "Three lines run on all the rows. For each, ask: could I do this to one new row alone?",
            "A line leaks if it works out a number from several rows. Which way does each `axis` run?",
            "That number must come from `Z[train]`, anew in each round, and be used for all rows. "
            "Start each round from `X`.",
        ),
        takeaway="Any step that learns from other rows can leak, whether or not it is called a scaler.",
        worked=body([], lines("Z[train]")),
        another_way=f"""
            predicted = np.zeros(len(y))
            for number in set(fold):
                train = fold != number
                {"; ".join(lines("Z[train]"))}
                {scaler.code("Z[train]")}
                D = np.insert((Z - a) / b, 0, 1, axis=1)
                penalty = np.diag([0] + [{alpha}] * 10)
                theta = np.linalg.solve(D[train].T @ D[train] + penalty, D[train].T @ y[train])
                predicted[~train] = D[~train] @ theta
            return list(predicted)""",
    )

    def add(name: str, message: str, **changes: Any) -> None:
        variant.mistake_from(predictions, name, message, **changes)

    def all_rows(X: Array, Z: Array, train: Mask) -> Array:
        return Z.copy()

    add(
        "leak_left_in",
        "Your predictions are the same as your colleague's, so the leak is still there: "
        "one step works out its numbers from all the rows, test rows included.",
        teacher=all_rows,
    )
    add(
        "test_rows_teach_themselves",
        "Your test rows get percentiles of their own, so they still learn from one another. "
        "Treat them with the percentiles of the training rows.",
        apart=True,
    )
    add(
        "taught_by_test_rows",
        "Your percentiles come from the test rows. They must come from the training rows.",
        teacher=lambda X, Z, train: Z[~train],
    )
    add(
        "scaler_sees_test_rows",
        "You mended one leak and made another: your scaler is fitted on the test rows too.",
        scaler_sees_all=True,
    )
    add(
        "test_rows_skip_the_steps",
        "Only your training rows go through the three steps. The test rows need them too.",
        test_rows_raw=True,
    )
    add(
        "leaky_step_dropped",
        "You removed the step with the percentiles. That ends the leak, but tests another model. "
        "Keep the step, and change which rows it learns from.",
        steps=[step for step in steps if step is not learner],
    )
    add("all_steps_dropped", "You removed all three steps, and so test another model.", steps=[])
    for harmless, why in ((curve, "learns nothing"), (within_row, "looks at one row at a time")):
        message = (
            f"The step `Z = {harmless.code}` is gone or changed. "
            f"It {why}, so it cannot leak. Keep it as it was."
        )
        rest = [step for step in steps if step is not harmless]
        add("harmless_step_dropped", message, steps=rest)
        add(
            "wrong_step_blamed", f"{message} The leak is still there.", steps=rest, teacher=all_rows
        )
    if steps[0] is not learner:
        add(
            "percentiles_of_raw_rows",
            "Your percentiles are those of the raw `X`. Take them from `Z`, as it is at that step.",
            teacher=lambda X, Z, train: X[train],
        )
    if steps[-1] is not learner:
        add(
            "steps_reordered",
            "The leak is gone, but the step with the percentiles has become the last of the three. "
            "The steps that followed it have to move into the loop with it.",
            steps=[*(step for step in steps if step is not learner), learner],
        )

    return variant
