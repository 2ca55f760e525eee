"""The questions on 03_distances."""

from typing import TYPE_CHECKING

import numpy as np

from helpers.authoring import Draw, Misconception, Rng, Tempting, TooClose, pick, question
from helpers.questions.wording import number, point
from helpers.reference import Array, distances, scalers
from helpers.reference.scalers import SCALER_NAMES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAPS_NOT_SQUARED = Misconception("A distance adds the gaps without squaring them.", "flip")
DIVISOR_NOT_SQUARED = Misconception("A feature's divisor enters a squared distance only once.", "flip")
UNITS_DO_NOT_MATTER = Misconception("A change of unit leaves the neighbours as they were.", "flip")
DIVIDING_MAKES_LOUDER = Misconception("The more a feature is divided by, the more say it has.", "flip")
QUERY_NOT_SCALED = Misconception(
    "Only the training points are scaled, and not the query.", "flip", "03_distances/the_flip"
)
SAY_FOLLOWS_MEAN = Misconception("A feature's say in a distance follows the size of its values.", "swamping")
ANY_SCALER_EVENS = Misconception("Every scaler gives the features an equal say.", "weighting")
ALWAYS_STANDARDIZE = Misconception("`StandardScaler` gives each feature the say that it deserves.", "weighting")

# Pairs of gaps from a query that are equally long. The first is the longer in feature 1.
TIES = [((7, 1), (5, 5)), ((5, 5), (1, 7)), ((8, 1), (7, 4)), ((7, 4), (1, 8)), ((9, 2), (7, 6))]


@question(minutes=3, sets=["exam"])
def ask_flip_divisor(rng: Rng) -> Draw:
    near, far = np.array(pick(rng, TIES)) * [1, pick(rng, [2, 3, 4, 5, 6, 10, 20])]
    if far[1] > 30 and far[1] % 10:
        raise TooClose("the squares are too hard without a calculator")
    query = rng.integers(1, 10, size=2)
    divisor = distances.flip_divisor(query + near, query + far, query)
    return Draw(
        stem=f"""
            A query is at {point(query)}. Its nearest neighbour, in a straight line, is P at {point(query + near)}.
            The only other point is Q at {point(query + far)}.
            You divide the second feature of all three by a positive number $b$.""",
        prompt="At which $b$ are P and Q equally near the query?",
        right=divisor,
        tolerance=0.1,
        wrong=[
            Tempting(divisor**2, DIVISOR_NOT_SQUARED, "That is $b^2$: the divisor is squared along with the gap."),
            Tempting(
                (far[1] - near[1]) / (near[0] - far[0]),
                GAPS_NOT_SQUARED,
                "That makes the sums of the gaps equal, but a straight-line distance adds their squares.",
            ),
        ],
        reason=f"""
            The gaps from the query are {point(near)} and {point(far)}.
            Set ${near[0]}^2 + {near[1]}^2/b^2 = {far[0]}^2 + {far[1]}^2/b^2$. Then
            $b^2 = {far[1] ** 2 - near[1] ** 2}/{near[0] ** 2 - far[0] ** 2}$, so $b = {number(divisor)}$.""",
    )


@question(minutes=3, sets=["exam"])
def ask_nearest_point(rng: Rng) -> Draw:
    feature, divides = int(rng.integers(2)), rng.random() < 0.5
    b, stride = np.ones(2), np.ones(2, dtype=int)
    b[feature], stride[feature] = (2, 2) if divides else (0.5, 1)
    query = rng.integers([4, 2], [11, 7]) // stride * stride
    # Few layouts give each belief a point of its own, so many are tried at once.
    layouts = rng.integers(0, [15, 9], size=(3000, 4, 2)) // stride * stride
    beliefs = [(layouts, b), (layouts, np.ones(2)), (layouts, 1 / b), (layouts / b, np.ones(2))]
    lengths = np.stack([distances.distances(X, query, divisors) for X, divisors in beliefs])
    best, runner_up = np.moveaxis(np.sort(lengths)[..., :2], -1, 0)
    winners = lengths.argmin(axis=-1)
    usable = (np.sort(winners.T) == range(4)).all(axis=1) & (runner_up > 1.08 * best).all(axis=0) & (best[1] > 1)
    if not usable.any():
        raise TooClose
    chosen = usable.argmax()
    points = dict(zip("PQRS", layouts[chosen], strict=True))
    right, unchanged, backwards, query_left = (f"Point {'PQRS'[i]}" for i in winners[:, chosen])

    def figure(canvas: "Figure") -> None:
        axes = canvas.subplots()
        for label, place in {**points, "query": query}.items():
            axes.plot(*place, "X" if label == "query" else "o", color="black")
            axes.annotate(label, tuple(place), xytext=(4, 3), textcoords="offset points")
        axes.set(xlim=(-0.5, 15), ylim=(-0.5, 9.3), xticks=range(15), yticks=range(9))
        axes.set(xlabel="feature 1", ylabel="feature 2")
        axes.grid(color="0.85")

    squared = (f"{label} {number(distances.distances(x, query, b).item() ** 2)}" for label, x in points.items())
    return Draw(
        stem=f"""
            The figure shows four training points and a query, in their original units. A pipeline
            {"divides" if divides else "multiplies"} feature {feature + 1} by 2, and then finds the nearest neighbour,
            by straight-line distance.""",
        figure=figure,
        alt=f"Points on a grid, as (feature 1, feature 2). The query is at {point(query)}, "
        + ", ".join(f"{label} at {point(place)}" for label, place in points.items())
        + ".",
        in_order=True,
        prompt="Which point does it find for this query?",
        right=right,
        wrong=[
            Tempting(unchanged, UNITS_DO_NOT_MATTER, "It is nearest in the original units, but a unit is a weight."),
            Tempting(
                backwards,
                DIVIDING_MAKES_LOUDER,
                "That weights the feature the wrong way: dividing shrinks its gaps, and multiplying stretches them.",
            ),
            Tempting(
                query_left,
                QUERY_NOT_SCALED,
                "It is nearest if the points move and the query stays, but the query goes through the same step.",
            ),
        ],
        reason=f"""
            {"Halve" if divides else "Double"} each gap in feature {feature + 1}.
            The squared distances are then: {", ".join(squared)}.""",
    )


@question(minutes=2)
def ask_distance_share(rng: Rng) -> Draw:
    after = rng.permutation(pick(rng, [(1, 2), (1, 3), (3, 4), (1, 7)])) * pick(rng, [1, 2, 10])
    b = np.array([1, pick(rng, [5, 10, 100])])
    spreads, means = after * b, 10 * rng.integers(3, 10, size=2) * b
    X = means + spreads * np.array([[-1], [1]])
    asked = int(rng.integers(2))

    def percent(amounts: Array) -> float:
        return float(100 * amounts[asked] / amounts.sum())

    right = percent(distances.distance_shares(X / b))
    if abs(percent((means / b) ** 2) - (100 - right)) < 2:
        raise TooClose("the other feature's share would be taken for a misconception")
    return Draw(
        stem=f"""
            A table has the two features below. You divide feature 2 by {b[1]}.
            Then you add up the squared straight-line distances between all pairs of rows.""",
        table=[
            ["Before dividing", "Mean", "Standard deviation"],
            *([f"Feature {j + 1}", number(means[j]), number(spreads[j])] for j in range(2)),
        ],
        prompt=f"What percentage of that total does feature {asked + 1} supply? Give a whole number.",
        right=right,
        tolerance=0.5,
        wrong=[
            Tempting(percent(after), GAPS_NOT_SQUARED, "That compares the spreads, but the gaps enter squared."),
            Tempting(
                percent(distances.distance_shares(X)),
                UNITS_DO_NOT_MATTER,
                "That is the share before dividing, but the gaps in feature 2 shrink with its values.",
            ),
            Tempting(
                percent((means / b) ** 2),
                SAY_FOLLOWS_MEAN,
                "That compares the squared means, but a mean cancels in every gap between two rows.",
            ),
        ],
        reason=f"""
            Each feature supplies in proportion to its variance. After dividing, the spreads are {after[0]} and
            {after[1]}, so the share is ${after[asked]}^2/({after[0]}^2 + {after[1]}^2)$, or {number(right)}%.""",
    )


@question(minutes=3)
def ask_scaler_for_neighbours(rng: Rng) -> Draw:
    reach = pick(rng, [2, 4, 5])
    bulk = 4 * (reach**2 - 1) // 3
    # Both have a standard deviation of 1.
    shapes = [np.repeat([-1.0, 1.0], 2), np.repeat([-reach, -0.5, 0.5, reach], [1, bulk, bulk, 1])]
    columns = {name: shapes[i] * pick(rng, [2, 4, 10, 20]) for name, i in zip("PQ", rng.permutation(2), strict=True)}
    kinds = ["standard", "minmax", "robust"]
    spreads = {kind: [scalers.scale(x, kind=kind).std() for x in columns.values()] for kind in kinds}
    side, wish = pick(rng, [(1, "P to supply more than Q"), (-1, "Q to supply more than P"), (0, "equal shares")])
    louder = {kind: np.sign(round(p - q, 9)) for kind, (p, q) in spreads.items()}
    [right] = (kind for kind in kinds if louder[kind] == side)

    def outcome(kind: str) -> str:
        p, q = map(number, spreads[kind])
        return f"`{SCALER_NAMES[kind]}` leaves P a standard deviation of {p}, and Q one of {q}."

    def tempting(kind: str) -> Tempting:
        if side == 0:
            belief, why = ANY_SCALER_EVENS, "It evens out one measure of width, but the say follows the variance."
        elif louder[kind] == 0:
            belief, why = ALWAYS_STANDARDIZE, "It is the usual choice, but it makes the shares equal."
        else:
            belief, why = DIVIDING_MAKES_LOUDER, "For its spread, the feature you favour gets the larger divisor."
        return Tempting(f"`{SCALER_NAMES[kind]}`", belief, f"{why} {outcome(kind)}")

    return Draw(
        stem=f"""
            A nearest-neighbour model will use the two features below. Each supplies a share of the squared
            distances, added up over all pairs of rows. From what you know of the problem, you want {wish}.""",
        table=[
            ["Feature", "Standard deviation", "Maximum − minimum", "Interquartile range"],
            *([name, *(number(scalers.constants(x, k)[1].item()) for k in kinds)] for name, x in columns.items()),
        ],
        prompt="Which scaler gives you that?",
        right=f"`{SCALER_NAMES[right]}`",
        wrong=[tempting(kind) for kind in kinds if kind != right],
        reason=f"A feature's share follows its variance after scaling, so divide each spread by $b$. {outcome(right)}",
    )
