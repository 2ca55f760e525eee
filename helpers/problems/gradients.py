"""The problems on 05_gradients."""

from typing import Any

import numpy as np

from helpers.authoring import NUMPY_ONLY, Cases, Rng, Variant, number, pick, problem
from helpers.problems.pieces import SCALERS, Constants, table
from helpers.reference import Array, gradients, scalers


def _read_off(H: Array) -> tuple[float, float]:
    """The largest stable step size and the condition number, for this Hessian."""
    curvatures = np.linalg.eigvalsh(H)
    return 2 / curvatures[-1], curvatures[-1] / curvatures[0]


@problem(like="condition_number", parameters="X", points=3, minutes=15)
def my_step(rng: Rng) -> Variant:
    scaler, stretch, price = pick(rng, SCALERS), number(rng, 1.5, 6, 1), number(rng, 0.05, 0.9, 2)

    def hessian(
        X: Array,
        intercept_price: float = 0,
        price: float = price,
        stretch: float = stretch,
        fit: Constants = scaler.constants,
    ) -> Array:
        H = gradients.hessian(stretch * scalers.apply(X, *fit(X)))
        return H + np.diag([intercept_price, *[price] * X.shape[1]])

    def limit_and_kappa(X: Array, **changes: Any) -> tuple[float, float]:
        return _read_off(hessian(X, **changes))

    def cases(rng: Rng) -> Cases:
        yield {"X": np.array([[1], [2], [6]])}
        for rows, columns in ((9, 2), (20, 3)):
            yield {"X": table(rng, rows, columns)}
        # Nearly twins, so that the flattest direction is theirs and not the intercept's.
        yield {"X": (table(rng, 8, 1) + rng.normal(0, 0.1, (8, 2))).round(2)}

    variant = Variant(
        statement=rf"""
            A table goes through `{scaler.name}`, and every value is then multiplied by {stretch}. On the result,
            gradient descent fits a linear model with an intercept. Its loss is half the mean squared error, plus the
            ridge penalty $\frac{{{price}}}{{2}} \sum_j \theta_j^2$, from which the intercept is free. That penalty
            adds {price} to the curvature along each coefficient that it charges.

            Write `my_step(X)`, for the raw table of shape `(n, d)`, where no column's scale is zero. Return two
            numbers: the step size above which the descent diverges, which is 2 divided by the greatest curvature, and
            the condition number of this loss. NumPy only.

            The curvatures along the valley's axes are the eigenvalues of the Hessian, which `np.linalg.eigvalsh`
            finds. Without the penalty the Hessian is $D^\top D/n$, where $D$ is the table that the model sees, with
            a column of ones for the intercept.""",
        cases=cases,
        solution=limit_and_kappa,
        rules_out=NUMPY_ONLY,
        hints=(
            "Make the table that the model sees, put the ones in front of it, and build its Hessian.",
            "The curvature along a parameter is on the Hessian's diagonal. Which of those does the penalty raise?",
            "Both numbers come from the largest and the smallest eigenvalue of that matrix.",
        ),
        takeaway="The scaler and the penalty both shape the valley, and you can read the result before taking a step.",
        worked=f"""
            {scaler.code("X")}
            D = np.column_stack([np.ones(len(X)), {stretch} * (X - a) / b])
            H = D.T @ D / len(D) + np.diag([0] + [{price}] * X.shape[1])
            curvatures = np.linalg.eigvalsh(H)
            return 2 / curvatures.max(), curvatures.max() / curvatures.min()""",
        another_way=f"""
            {scaler.code("X")}
            D = np.insert((X - a) / b * {stretch}, 0, 1, axis=1) / len(X) ** 0.5
            lengths = np.linalg.svd(np.vstack([D, {price} ** 0.5 * np.eye(D.shape[1])[1:]]))[1]
            return 2 / lengths[0] ** 2, (lengths[0] / lengths[-1]) ** 2""",
    )

    @variant.mistake("You charged the intercept too. Its entry on the diagonal stays as it is.")
    def intercept_penalized(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X, intercept_price=price)

    @variant.mistake("The ridge penalty is missing. It adds to the Hessian's diagonal, at each coefficient.")
    def penalty_left_out(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X, price=0)

    @variant.mistake("The column of ones is missing. The intercept is one of the directions in the valley.")
    def ones_left_out(X: Array) -> tuple[float, float]:
        return _read_off(hessian(X)[1:, 1:])

    @variant.mistake(f"You multiplied the column of ones by {stretch} too. Multiply the table, and then add the ones.")
    def ones_stretched(X: Array) -> tuple[float, float]:
        by = np.r_[stretch, np.ones(X.shape[1])]
        return _read_off(hessian(X) * np.outer(by, by))

    @variant.mistake(f"You add {price} to the entries between two coefficients too. It belongs on the diagonal alone.")
    def penalty_off_the_diagonal(X: Array) -> tuple[float, float]:
        return _read_off(hessian(X, price=0) + np.pad(np.full((X.shape[1],) * 2, price), (1, 0)))

    @variant.mistake(f"You add {price} to every entry of the Hessian. It belongs on the coefficients' diagonal alone.")
    def penalty_everywhere(X: Array) -> tuple[float, float]:
        return _read_off(hessian(X, price=0) + price)

    @variant.mistake("Your DᵀD is not divided by n. The loss is a mean over the rows, and so is its curvature.")
    def summed_over_rows(X: Array) -> tuple[float, float]:
        return _read_off(len(X) * hessian(X, price=price / len(X)))

    @variant.mistake(f"Your penalty is divided by n. Divide DᵀD by n first, and then add {price}.")
    def penalty_averaged(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X, price=price / len(X))

    @variant.mistake("You used the entries on the Hessian's diagonal. The curvatures are its eigenvalues.")
    def diagonal_for_eigenvalues(X: Array) -> tuple[float, float]:
        return _read_off(np.diag(np.diag(hessian(X))))

    @variant.mistake(f"You add {price} to the eigenvalues. Add it to the Hessian's diagonal, and find them afterwards.")
    def penalty_on_eigenvalues(X: Array) -> tuple[float, float]:
        return _read_off(np.diag(np.linalg.eigvalsh(hessian(X, price=0)) + np.r_[0, [price] * X.shape[1]]))

    def design(X: Array) -> Array:
        return np.column_stack([np.ones(len(X)), stretch * scalers.scale(X, kind=scaler.kind)])

    @variant.mistake("Your matrix is DDᵀ, with a row for each row of the table. The Hessian is built from DᵀD.")
    def rows_by_rows(X: Array) -> tuple[float, float]:
        return _read_off(design(X) @ design(X).T / len(X) + price * np.eye(len(X)))

    @variant.mistake("Your condition number is that of the table D. Take that of the Hessian, with its penalty.")
    def kappa_of_the_table(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X)[0], float(np.linalg.cond(design(X)))

    @variant.mistake("Your step size allows for the penalty, but your condition number does not.")
    def kappa_without_penalty(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X)[0], float(np.linalg.cond(design(X).T @ design(X)))

    @variant.mistake("You use the covariance matrix, which centres the columns and so wipes out the ones. Use DᵀD/n.")
    def covariance_for_hessian(X: Array) -> tuple[float, float]:
        return _read_off(np.cov(design(X).T, bias=True) + np.diag([0, *[price] * X.shape[1]]))

    adds = f"It adds {price} to each coefficient's curvature."
    for name, message, changes in (
        ("penalty_halved", f"Your penalty is half as large as it should be. {adds}", {"price": price / 2}),
        ("penalty_doubled", f"Your penalty is twice as large as it should be. {adds}", {"price": 2 * price}),
        (
            "stretch_lost",
            f"The factor of {stretch} is missing. If you multiplied before scaling, the scaler divided it out again.",
            {"stretch": 1},
        ),
        ("not_scaled", f"Your table never goes through `{scaler.name}`.", {"fit": lambda X: (0, 1)}),
    ):
        variant.mistake_from(limit_and_kappa, name, message, **changes)
    for name, message, fit in scaler.mistakes():
        variant.mistake_from(limit_and_kappa, name, message, fit=fit)

    @variant.cases_added_in(2)
    def wide_with_a_tiny_scale(rng: Rng) -> Cases:
        yield {"X": table(rng, 4, 5) * [1, 1, 1, 1, 1e-7]}

    return variant
