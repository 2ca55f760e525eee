"""What several problems' variants are made from."""

from dataclasses import dataclass

from helpers.checking import Rng
from helpers.reference import Array, scalers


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
