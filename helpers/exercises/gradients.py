"""The exercises of 05_gradients."""

import math

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Written, exercise
from helpers.exercises import terms
from helpers.exercises.awkward import whole_numbers
from helpers.reference import Array, gradients


def _features(rng: Rng, rows: int, columns: int) -> Array:
    return rng.normal(rng.uniform(-1, 1, columns), rng.uniform(0.5, 2, columns), (rows, columns)).round(2)


def _with_ones(X: Array) -> Array:
    return np.insert(X, 0, 1, axis=1)


@exercise(
    intro="A linear model's *loss* is half its mean squared error, and the *gradient* says which way that rises.",
    minutes=15,
    solution=gradients.gradient_descent,
    rules_out=NUMPY_ONLY,
    takeaway="One step size has to serve every direction. That is the whole trouble.",
    hints=[
        "`D = np.column_stack([np.ones(len(X)), X])`, and θ starts as `np.zeros(D.shape[1])`.",
        "The gradient is `D.T @ (D @ theta - y) / len(D)`. Keep a list of θs, beginning with the zeros.",
        "Write `theta = theta - step * gradient`. With `-=` you would change the arrays already in your list.",
    ],
)
def gradient_descent(rng: Rng) -> Cases:
    yield {"X": np.array([[-1.0], [1.0]]), "y": np.array([0.0, 4.0]), "step": 0.5, "n_steps": 2}
    for columns, n_steps in ((1, 3), (3, 25)):
        X = _features(rng, 8, columns)
        yield {"X": X, "y": rng.normal(2, 1, 8).round(2), "step": 0.05, "n_steps": n_steps}
    yield {"X": _features(rng, 5, 2), "y": rng.normal(2, 1, 5), "step": 0.3, "n_steps": 1}
    yield {"X": whole_numbers(rng, 5, 2), "y": whole_numbers(rng, 5), "step": 0.001, "n_steps": 4}


@gradient_descent.cases_added_in(2)
def _no_step_and_many(rng: Rng) -> Cases:
    X, y = np.array([[-1.0], [1.0]]), rng.normal(2, 1, 2).round(2)
    for n_steps in (0, 80):
        yield {"X": X, "y": y, "step": 0.5, "n_steps": n_steps}


def _descend(D: Array, y: Array, step: float, n_steps: int) -> Array:
    path = [np.zeros(D.shape[1])]
    for _ in range(n_steps):
        path.append(path[-1] + step * np.mean((y - D @ path[-1])[:, None] * D, axis=0))
    return np.array(path)


@gradient_descent.also_right
def averaging_over_rows(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return _descend(_with_ones(X), y, step, n_steps)


@gradient_descent.mistake("There is no intercept. Put a column of ones in front of `X`.")
def descent_without_ones(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return _descend(X, y, step, n_steps)


@gradient_descent.mistake("Your gradient adds over the rows. Divide by n, or the steps grow with the data.")
def gradient_summed(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return averaging_over_rows(X, y, step * len(X), n_steps)


@gradient_descent.mistake("You stepped uphill. Subtract the gradient, and mind that it has Dθ − y, in that order.")
def uphill(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return averaging_over_rows(X, y, -step, n_steps)


@gradient_descent.mistake("The starting point is missing. The first row is all zeros, so there are `n_steps + 1` rows.")
def start_left_out(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return averaging_over_rows(X, y, step, n_steps)[1:]


@gradient_descent.mistake(
    "Every row is the final θ: `-=` changed the array already in your list. Write `theta = theta - ...`."
)
def updated_in_place(X: Array, y: Array, step: float, n_steps: int) -> Array:
    return np.tile(averaging_over_rows(X, y, step, n_steps)[-1], (n_steps + 1, 1))


@gradient_descent.mistake(
    "You update the parameters one after another, so the later ones see a θ that has already moved. Work out the "
    "whole gradient first, and then step."
)
def one_parameter_at_a_time(X: Array, y: Array, step: float, n_steps: int) -> Array:
    D, path = _with_ones(X), np.zeros((n_steps + 1, X.shape[1] + 1))
    for t in range(1, n_steps + 1):
        path[t] = path[t - 1]
        for j, column in enumerate(D.T):
            path[t, j] -= step * np.mean(column * (D @ path[t] - y))
    return path


@exercise(
    intro=(
        f"{terms.DESIGN} Picture the loss, half the mean squared error, as a landscape over the parameters, "
        "with a valley. Its *curvature* is how sharply it bends upwards in some direction."
    ),
    solution=gradients.hessian,
    rules_out=NUMPY_ONLY,
    takeaway="Its first row holds the means, and its diagonal each variance plus the squared mean. No y appears in it.",
    hints=[
        "Build D by putting a column of ones in front of `X`, with `np.column_stack`.",
        "`D.T @ D` is the matrix product (`*` is not). Divide it by the number of rows.",
    ],
)
def hessian(rng: Rng) -> Cases:
    yield {"X": np.array([[1.0], [3.0]])}
    for rows, columns in ((7, 2), (12, 3)):
        yield {"X": _features(rng, rows, columns)}
    yield {"X": whole_numbers(rng, 7, 2)}


@hessian.also_right
def from_mean_and_covariance(X: Array) -> Array:
    D = _with_ones(X)
    return np.cov(D.T, bias=True) + np.outer(D.mean(axis=0), D.mean(axis=0))


@hessian.mistake("The column of ones is missing. The intercept is a parameter too, so H has d + 1 rows.")
def hessian_without_ones(X: Array) -> Array:
    return X.T @ X / len(X)


@hessian.mistake("The 1/n is missing. The loss is a mean over the rows, and so is its curvature.")
def hessian_summed(X: Array) -> Array:
    return _with_ones(X).T @ _with_ones(X)


@hessian.mistake("That is a covariance, which takes the means out. H is built from D as it stands, means and all.")
def covariance_for_hessian(X: Array) -> Array:
    return np.cov(_with_ones(X).T, bias=True)


@hessian.mistake("Your column of ones comes last. In this lesson the intercept comes first.")
def ones_last(X: Array) -> Array:
    return np.roll(from_mean_and_covariance(X), (-1, -1), axis=(0, 1))


@exercise(
    intro=f"{terms.KAPPA} `np.linalg.eigvalsh` finds eigenvalues.",
    solution=gradients.condition_number,
    rules_out=NUMPY_ONLY,
    takeaway="1 is a round bowl. One centred feature with a spread of 10 makes it 100.",
    hints=[
        "Build H as before. `np.linalg.eigvalsh(H)` gives its eigenvalues, from the smallest to the largest.",
        "Divide the last of them by the first.",
    ],
)
def condition_number(rng: Rng) -> Cases:
    yield {"X": np.array([[-10.0], [10.0]])}
    for rows, columns in ((9, 2), (30, 3)):
        yield {"X": _features(rng, rows, columns) * np.geomspace(1, 10, columns)}
    yield {"X": _features(rng, 12, 3) * [5, 0.2, 1]}
    yield {"X": np.vstack([_features(rng, 7, 1) / 10, [0]])}
    yield {"X": whole_numbers(rng, 7, 2)}


@condition_number.also_right
def from_eigenvalues(X: Array) -> float:
    curvatures = np.linalg.eigvalsh(from_mean_and_covariance(X))
    return curvatures[-1] / curvatures[0]


@condition_number.mistake(
    "That is the condition number of D. The Hessian is DᵀD/n, and its number is the square of that."
)
def condition_of_d(X: Array) -> float:
    return np.linalg.cond(_with_ones(X))


@condition_number.mistake("You left out the column of ones. The intercept is one of the directions in the valley.")
def condition_without_ones(X: Array) -> float:
    return np.linalg.cond(X.T @ X)


@condition_number.mistake(
    "You compared the entries on H's diagonal. In a slanted valley those are not the extremes: use the eigenvalues."
)
def diagonal_compared(X: Array) -> float:
    diagonal = np.diag(from_mean_and_covariance(X))
    return diagonal.max() / diagonal.min()


@condition_number.mistake("That is the smallest over the largest. A condition number is at least 1.")
def ratio_upside_down(X: Array) -> float:
    return 1 / from_eigenvalues(X)


@exercise(
    intro=f"Gradient descent walks down a valley whose curvatures are the eigenvalues of a matrix. {terms.KAPPA}",
    imports="import math",
    solution=gradients.steps_needed,
    rules_out=NUMPY_ONLY,
    takeaway="For a large κ that is about (κ/2)·ln(1/shrink): ten times the κ, ten times the wait.",
    hints=[
        "After t steps the error is rᵗ times its start, where r = (κ − 1)/(κ + 1). You need rᵗ ≤ shrink.",
        "Take logarithms of both sides. Mind that log(r) is negative, which turns the inequality round.",
        "t ≥ log(shrink)/log(r). Steps come whole, so round up with `math.ceil`.",
    ],
)
def steps_needed(rng: Rng) -> Cases:
    yield {"kappa": 3.0, "shrink": 0.1}
    for exponent in (1, 2, 3, 5):
        yield {"kappa": round(rng.uniform(1, 9), 3) * 10**exponent, "shrink": 10.0 ** -rng.integers(2, 5)}
    yield {"kappa": 1.5, "shrink": 0.9}
    yield {"kappa": 3.0, "shrink": 0.07}
    yield {"kappa": 1.1, "shrink": 1e-9}
    # The distance lands exactly on the limit, in numbers that floats hold exactly.
    yield {"kappa": 3, "shrink": 0.25}


@steps_needed.cases_added_in(2)
def _near_the_open_limits(rng: Rng) -> Cases:
    yield {"kappa": 1.000001, "shrink": 0.5}
    yield {"kappa": 3.0, "shrink": 0.999999}
    yield {"kappa": 3.0, "shrink": 1e-30}


def _exact_steps(kappa: float, shrink: float) -> float:
    return -math.log(shrink) / math.log1p(2 / (kappa - 1))


@steps_needed.also_right
def with_log1p(kappa: float, shrink: float) -> float:
    return np.ceil(_exact_steps(kappa, shrink))


@steps_needed.mistake("You rounded down, which stops one step short. Round up.")
def rounded_down(kappa: float, shrink: float) -> int:
    return int(_exact_steps(kappa, shrink))


@steps_needed.mistake(
    "You round down and add 1. When the distance lands exactly on the limit, that is a step too many."
)
def one_added(kappa: float, shrink: float) -> int:
    return int(_exact_steps(kappa, shrink)) + 1


@steps_needed.mistake("`shrink` is the share of the distance that is left, and not the share that has gone.")
def share_removed(kappa: float, shrink: float) -> int:
    return math.ceil(_exact_steps(kappa, 1 - shrink))


@steps_needed.mistake("That is the approximation for a large κ. Use the exact r = (κ − 1)/(κ + 1).")
def large_kappa_assumed(kappa: float, shrink: float) -> int:
    return math.ceil(-kappa / 2 * math.log(shrink))


@steps_needed.mistake("Steps come whole. Round up to the next whole number.")
def not_rounded(kappa: float, shrink: float) -> float:
    return _exact_steps(kappa, shrink)


@exercise(
    intro=terms.KAPPA,
    imports="import math",
    minutes=20,
    solution=gradients.offset_for,
    rules_out=NUMPY_ONLY,
    takeaway="κ grows like the fourth power of a large offset. So here centring matters even in exact arithmetic.",
    hints=[
        "H is [[1, a], [a, 1 + a²]]. What are its determinant and its trace?",
        "The determinant is 1, so the eigenvalues are λ and 1/λ, and κ = λ². The trace says λ + 1/λ = 2 + a².",
        "Put λ = √κ into that, and solve for a.",
    ],
)
def offset_for(rng: Rng) -> Cases:
    for kappa in (16.0, 1.0, *(10 ** rng.uniform([1, 3, 6], [2, 5, 8])).round(1)):
        yield {"kappa": float(kappa)}
    yield {"kappa": 1.2}
    yield {"kappa": 5}


@offset_for.cases_added_in(2)
def _near_one_and_huge(rng: Rng) -> Cases:
    for kappa in (1.001, 1e10):
        yield {"kappa": kappa}


@offset_for.also_right
def from_the_trace(kappa: float) -> float:
    return math.sqrt(math.sqrt(kappa) + 1 / math.sqrt(kappa) - 2)


@offset_for.mistake("That is the offset squared. Take the square root.")
def offset_squared(kappa: float) -> float:
    return from_the_trace(kappa) ** 2


@offset_for.mistake("You took κ for the larger eigenvalue. The smaller is 1/λ, so κ = λ² and λ = √κ.")
def kappa_for_eigenvalue(kappa: float) -> float:
    return math.sqrt(kappa + 1 / kappa - 2)


@offset_for.mistake(
    "You took the diagonal entries, 1 and 1 + a², for the eigenvalues. The entries beside them count too."
)
def diagonal_for_eigenvalues(kappa: float) -> float:
    return math.sqrt(kappa - 1)


@offset_for.mistake("You set the trace equal to the larger eigenvalue alone. It is the sum of both, λ + 1/λ.")
def smaller_eigenvalue_dropped(kappa: float) -> float:
    return math.sqrt(max(math.sqrt(kappa) - 2, 0))


explain_gradients = Written(
    "explain_gradients",
    hints=[
        "Add 1 to salary's coefficient, and then to age's. How far do the predictions move each time?",
        "Picture the valley. One step size serves both directions: which one limits it, and what of the other?",
        "What does standardizing do to the valley's shape? Can the new coefficients make the old predictions?",
    ],
)
