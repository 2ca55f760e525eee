"""What several problems' variants are made from."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.authoring import Rng
from helpers.reference import Array, scalers

# From the training rows to each column's a and b.
Constants = Callable[[Array], tuple[Array, Array]]
SPREADS: dict[str, Callable[..., Any]] = {
    "standard deviation": lambda X: np.std(X, axis=0),
    "range": lambda X: np.ptp(X, axis=0),
    "IQR": scalers.interquartile_range,
}
IN_WORDS = {
    "standard": "subtracts the mean and divides by the standard deviation",
    "minmax": "subtracts the minimum and divides by the range",
    "maxabs": "subtracts nothing and divides by the largest absolute value",
    "robust": "subtracts the median and divides by the IQR",
}


@dataclass(frozen=True)
class Scaler:
    """One of the four, with its constants as NumPy code in which `{X}` stands for the training rows."""

    kind: str
    a: str
    b: str

    @property
    def name(self) -> str:
        return scalers.SCALER_NAMES[self.kind]

    def code(self, X: str) -> str:
        return f"a, b = {self.a}, {self.b}".format(X=X)

    def constants(self, X: Array) -> tuple[Array, Array]:
        return scalers.constants(X, self.kind)

    def mistakes(self) -> Iterator[tuple[str, str, Constants]]:
        """The usual ways to get this scaler's constants wrong: a name, a message and the wrong rule for each."""
        rule = f"`{self.name}` {IN_WORDS[self.kind]}."
        for other in SCALERS:
            if other is not self:
                yield "another_scaler", f"Your result is what `{other.name}` would give. {rule}", other.constants

        def with_b(b: Callable[[Array], Array]) -> Constants:
            return lambda X: (self.constants(X)[0], b(X))

        def with_a(a: Callable[[Array], Array]) -> Constants:
            return lambda X: (a(X), self.constants(X)[1])

        if self is STANDARD:
            yield "variance_for_b", f"Your scaler divides by the variance. {rule}", with_b(lambda X: X.var(axis=0))
        if self is MIN_MAX:
            yield "maximum_for_b", f"Your scaler divides by the maximum. {rule}", with_b(lambda X: X.max(axis=0))
        if self is MAX_ABS:
            message = "Your scaler uses the largest value, but the one furthest from 0 can be negative. "
            message += "Take `np.abs` first, and the maximum second."
            yield "maximum_for_b", message, with_b(lambda X: X.max(axis=0))
            yield "maximum_for_b", message, with_b(lambda X: np.abs(X.max(axis=0)))
        else:
            yield "not_centred", f"Your scaler subtracts nothing. {rule}", with_a(lambda X: 0 * X[0])
        if self is not STANDARD:
            yield "mean_for_a", f"Your scaler subtracts the mean. {rule}", with_a(lambda X: X.mean(axis=0))
        if self is ROBUST:
            middle = with_a(lambda X: np.percentile(X, [25, 75], axis=0).mean(axis=0))
            yield "midpoint_for_a", f"Your scaler subtracts the point halfway between the quartiles. {rule}", middle


STANDARD = Scaler("standard", "{X}.mean(axis=0)", "{X}.std(axis=0)")
MIN_MAX = Scaler("minmax", "{X}.min(axis=0)", "np.ptp({X}, axis=0)")
MAX_ABS = Scaler("maxabs", "0 * {X}[0]", "np.abs({X}).max(axis=0)")
ROBUST = Scaler("robust", "np.median({X}, axis=0)", "np.percentile({X}, 75, axis=0) - np.percentile({X}, 25, axis=0)")
SCALERS = (STANDARD, MIN_MAX, MAX_ABS, ROBUST)


def table(rng: Rng, rows: int, columns: int) -> Array:
    """Columns with different centres and spreads. The first is mostly negative."""
    X = rng.normal(rng.uniform(-5, 20, columns), rng.uniform(2, 30, columns), (rows, columns))
    X[:, 0] -= 80
    return X.round(2)


def ordinal(whole: float) -> str:
    return f"{whole}{'th' if 10 < whole % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(int(whole % 10), 'th')}"


def with_listing(text: str, code: str) -> str:
    """A statement that ends with a listing."""
    return f"{inspect.cleandoc(text)}\n\n```python\n{code}\n```"
