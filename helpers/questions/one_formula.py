"""The questions on 01_one_formula."""

import itertools
from collections.abc import Callable

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, TooClose, pick, question
from helpers.questions.listings import Trap, find_the_fault
from helpers.questions.misconceptions import ALONG_ROWS, REFIT_ON_TEST, SCALE_THEN_SPLIT
from helpers.questions.wording import number
from helpers.reference import Array, scalers
from helpers.reference.scalers import SCALER_NAMES

FIRST_SCALER_WINS = Misconception("A second scaler leaves scaled data as it is.", "one_formula")
STALE_CONSTANTS = Misconception("A second scaler takes its constants from the raw data.", "one_formula")
ANY_ORDER = Misconception("The shift and the division can be done in either order.", "one_formula")
WRONG_SCALE = Misconception("Any measure of size will do as a scaler's scale.", "one_formula")

CENTRES = {"standard": "the mean", "minmax": "the minimum", "maxabs": "nothing", "robust": "the median"}
NEEDS: dict[str, Callable[[Array, Array], bool]] = {
    "the scaled values add up to 0": lambda x, z: bool(np.isclose(z.sum(), 0)),
    "no scaled value is negative": lambda x, z: bool(z.min() >= 0),
    "every value keeps its sign, and 0 stays 0": lambda x, z: np.array_equal(np.sign(x), np.sign(z)),
    "as many scaled values are above 0 as below it": lambda x, z: bool(np.sign(z).sum() == 0),
}
# For each scaler, the code for its centre and its scale, and a scale that is easily mistaken for it.
CONSTANTS_CODE = {
    "standard": ("{X}.mean(axis=0)", "{X}.std(axis=0)", "{X}.var(axis=0)"),
    "minmax": ("{X}.min(axis=0)", "{X}.max(axis=0) - a", "{X}.max(axis=0)"),
    "robust": ("np.median({X}, axis=0)", "iqr({X}, axis=0)", "{X}.std(axis=0)"),
}
SCALES = {"standard": "standard deviation", "minmax": "maximum minus the minimum", "robust": "interquartile range"}


def _round_ranges(x: int) -> list[tuple[int, int]]:
    """The ranges around x, in tens, on which min-max scaling sends it to a multiple of 0.05."""
    ranges = itertools.product(range(0, x, 10), range(x + 10, 130, 10))
    return [(low, high) for low, high in ranges if 20 * (x - low) % (high - low) == 0]


@question(minutes=1, sets=["before", "after"])
def ask_new_value(rng: Rng) -> Draw:
    x = 10 * int(rng.integers(3, 10))
    ranges = _round_ranges(x)
    # The two ranges overlap, so that all the rows together have a third.
    overlapping = [
        (lower, upper)
        for lower, upper in itertools.combinations(ranges, 2)
        if lower[0] < upper[0] and lower[1] < upper[1] and (lower[0], upper[1]) in ranges
    ]
    if not overlapping:
        raise TooClose
    train, test = rng.permutation(pick(rng, overlapping))
    table = 10 * rng.integers(0, 13, size=(5, 3))
    table[:, 1] = [*rng.permutation(train), x, *rng.permutation(test)]
    table[2, [0, 2]] = rng.permutation(pick(rng, pick(rng, overlapping)))
    if np.ptp(table[:2], axis=0).min() == 0:
        raise TooClose

    def fitted_on(values: Array) -> str:
        return number(scalers.scale(values, x, kind="minmax").item())

    cells = [[*map(number, row)] for row in table]
    cells[2][1] = f"**{x}**"
    roles = ["training"] * 2 + ["test"] * 3
    return Draw(
        stem="""
            A model learns from the training rows below, and is then tried on the test rows.
            Its features P, Q and R go through `MinMaxScaler`, which computes (value − min) / (max − min).""",
        table=[["Row", "P", "Q", "R"], *([role, *row] for role, row in zip(roles, cells, strict=True))],
        prompt=f"In the first test row, Q is {x}. What should the model be given in its place?",
        right=fitted_on(train),
        wrong=[
            Tempting(
                fitted_on(table[2:, 1]),
                REFIT_ON_TEST,
                "That uses the test rows' own min and max, but the model learnt on the training rows' ruler.",
            ),
            Tempting(
                fitted_on(table[2]),
                ALONG_ROWS,
                "That uses the min and max of the value's row, but each feature is scaled by its own column.",
            ),
            Tempting(
                fitted_on(table[:, 1]),
                SCALE_THEN_SPLIT,
                "That uses the min and max of all five rows, but the test rows must have no part in the fit.",
            ),
        ],
        reason=f"""
            The constants come from column Q of the training rows:
            ({x} − {train[0]}) / ({train[1]} − {train[0]}) = {fitted_on(train)}.""",
    )


@question(minutes=2)
def ask_scaler_for_a_need(rng: Rng) -> Draw:
    need = pick(rng, list(NEEDS))
    x = 10.0 * np.sort([0, -rng.integers(1, 6), *rng.choice(np.arange(1, 16), 3, replace=False)])
    centres = {kind: scalers.constants(x, kind)[0].item() for kind in SCALER_NAMES}
    meets = [kind for kind in SCALER_NAMES if NEEDS[need](x, scalers.scale(x, kind=kind))]
    if len(meets) != 1 or len({*centres.values()}) < len(centres):
        raise TooClose
    [right] = meets
    return Draw(
        stem=f"""
            A table has one column, a shop's profit on five days: {", ".join(map(number, x))}.
            You will fit a scaler on it and scale it. The next step of your work requires that {need}.""",
        prompt="Which scaler gives you that?",
        right=f"`{SCALER_NAMES[right]}`",
        wrong=[
            Tempting(
                f"`{name}`",
                Misconception(f"`{name}` subtracts {CENTRES[right]}.", "one_formula"),
                f"It would if it subtracted {CENTRES[right]}, but it subtracts {CENTRES[kind]}, "
                f"so it is {number(centres[kind])} that becomes 0.",
            )
            for kind, name in SCALER_NAMES.items()
            if kind != right
        ],
        reason=f"""
            Dividing by a positive $b$ cannot change whether {need}, so the centre $a$ decides.
            `{SCALER_NAMES[right]}` subtracts {CENTRES[right]}. Before the division, that leaves
            {", ".join(map(number, x - centres[right]))}.""",
    )


@question(minutes=2, sets=["exam"])
def ask_scaling_by_hand(rng: Rng) -> Draw:
    from scipy.stats import iqr

    kind = pick(rng, list(CONSTANTS_CODE))
    centre, scale, other_scale = (code.format(X="X_train") for code in CONSTANTS_CODE[kind])
    # Square tables, so that a line that works along rows still runs.
    X_train, X_test, Z_test = rng.uniform(1, 9, size=(3, 6, 6))

    def slips(name: str, code: str) -> list[Trap]:
        refit, along_rows = code.replace("X_train", "X_test"), code.replace("axis=0", "axis=1")
        return [
            Trap.in_assignment(name, code, refit, REFIT_ON_TEST, "The constants come from the training rows alone."),
            Trap.in_assignment(
                name, code, along_rows, ALONG_ROWS, "Each column gets its own constants, which takes `axis=0`."
            ),
        ]

    wrong_scale = Trap.in_assignment(
        "b", scale, other_scale, WRONG_SCALE, f"This scaler divides by the {SCALES[kind]}."
    )
    if rng.random() < 0.5:
        job = "scale the test rows `X_test`"
        last = Trap.in_assignment(
            "Z_test", "(X_test - a) / b", "X_test / b - a", ANY_ORDER, "A scaler subtracts, and then divides."
        )
    else:
        job = "turn scaled test rows `Z_test` back into the units of `X_test`"
        last = Trap.in_assignment(
            "X_back", "Z_test * b + a", "(Z_test + a) * b", ANY_ORDER, "To undo it, multiply and then add."
        )
    note = " `iqr` gives the interquartile range." if kind == "robust" else ""
    return find_the_fault(
        rng,
        stem=f"""
            A model was trained on `X_train`, scaled by `{SCALER_NAMES[kind]}`. Each row is an example.
            This NumPy code should work out the scaler's centre `a` and scale `b`, and {job}.{note}""",
        lines=[pick(rng, slips("a", centre)), pick(rng, [*slips("b", scale), wrong_scale]), last],
        given={"np": np, "iqr": iqr, "X_train": X_train, "X_test": X_test, "Z_test": Z_test},
        all_sound="Each column gets its own a and b from the training rows, and the last line uses them rightly.",
    )


@question(minutes=2)
def ask_two_scalers(rng: Rng) -> Draw:
    # A column with a mean of 0, a standard deviation of 1, and a range of 5.
    unit = np.repeat([-1, 0, 4], [4, 15, 1]) * pick(rng, [-1, 1])
    mean, spread = 10 * int(rng.integers(9, 20)), pick(rng, [2, 4, 10, 20])
    column = mean + spread * unit
    x = mean + spread * pick(rng, [z for z in np.arange(unit.min() + 0.5, unit.max(), 0.5) if z])
    first, second = pick(rng, [("minmax", "standard"), ("standard", "minmax")])
    halfway = scalers.scale(column, x, kind=first).item()
    right = scalers.scale(scalers.scale(column, kind=first), halfway, kind=second).item()
    a, b = (number(constant.item()) for constant in scalers.constants(column, second))
    return Draw(
        stem=f"""
            A feature's training values are summarized below. A pipeline applies `{SCALER_NAMES[first]}`
            and then `{SCALER_NAMES[second]}`, each fitted on the training values as they reach it.""",
        table=[
            ["Mean", "Standard deviation", "Minimum", "Maximum"],
            [*map(number, (mean, spread, column.min(), column.max()))],
        ],
        prompt=f"What does the value {number(x)} become? Give one decimal place.",
        right=right,
        tolerance=0.03,
        wrong=[
            Tempting(halfway, FIRST_SCALER_WINS, "That is the first scaler's output, which the second scales again."),
            Tempting(
                scalers.scale(column, halfway, kind=second).item(),
                STALE_CONSTANTS,
                "That uses the table's numbers twice, but the second scaler is fitted on the first one's output.",
            ),
        ],
        reason=f"""
            The second scaler cancels any earlier shift and positive scale, so the result is that of
            `{SCALER_NAMES[second]}` alone: ({number(x)} − {a}) / {b} = {number(right)}.""",
    )
