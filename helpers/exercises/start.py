"""The warm-up of 00_start."""

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, exercise
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, scalers


@exercise(
    solution=scalers.apply,
    rules_out=NUMPY_ONLY,
    takeaway="That one line is all that any of the four scalers does. They differ only in a and b.",
    hints=[
        "NumPy does arithmetic on a whole array at once, so you need no loop.",
        "Subtract first, then divide. Python divides before it subtracts unless you use brackets.",
    ],
)
def rescale(rng: Rng) -> Cases:
    yield {"x": np.array([32.0, 50.0, 212.0]), "a": 32.0, "b": 1.8}
    for size in (4, 7):
        yield {"x": rng.normal(0, 50, size).round(1), "a": rng.uniform(-20, 20), "b": rng.uniform(2, 9)}
    yield {"x": rng.normal(0, 1, 3).round(2), "a": -0.5, "b": 0.3}
    yield {"x": whole_numbers(rng, 5), "a": 3, "b": 7}


@rescale.cases_added_in(2)
def _one_value_and_a_negative_scale(rng: Rng) -> Cases:
    yield {"x": rng.normal(0, 50, 1).round(1), "a": 4.0, "b": -0.002}


@rescale.also_right
def one_by_one(x: Array, a: float, b: float) -> list[float]:
    return [value / b - a / b for value in x]


@rescale.mistake("Only `a` was divided by `b`. Put brackets round the subtraction.")
def no_brackets(x: Array, a: float, b: float) -> Array:
    return x - a / b


@rescale.mistake("You divided first. `a` is in the old unit, so subtract it before you divide.")
def divided_first(x: Array, a: float, b: float) -> Array:
    return x / b - a


explain_yardstick = Written(
    "explain_yardstick",
    hints=[
        "Divide the lightest and the heaviest weight by 1,000. How many times heavier is one, before and after?",
        "The gap to the heavy parcel shrank. What happened to every other gap? What does 'unusual' compare it with?",
    ],
)
