"""The problems on 05_gradients."""

import numpy as np

from helpers.checking import NUMPY_ONLY, Cases, Rng
from helpers.problems.pieces import SCALERS, table
from helpers.problems.problem import Variant, number, pick, problem
from helpers.reference import Array, gradients, scalers


@problem(like="condition_number", parameters="X", points=3, minutes=15)
def my_step(rng: Rng) -> Variant:
    scaler, stretch, price = pick(rng, SCALERS), number(rng, 1.5, 6, 1), number(rng, 0.05, 0.9, 2)

    def limit_and_kappa(X: Array, intercept_price: float = 0, price: float = price) -> tuple[float, float]:
        H = gradients.hessian(stretch * scalers.scale(X, kind=scaler.kind))
        curvatures = np.linalg.eigvalsh(H + np.diag([intercept_price, *[price] * X.shape[1]]))
        return 2 / curvatures[-1], curvatures[-1] / curvatures[0]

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
        return limit_and_kappa(X, price)

    @variant.mistake("The ridge penalty is missing. It adds to the Hessian's diagonal, at each coefficient.")
    def penalty_left_out(X: Array) -> tuple[float, float]:
        return limit_and_kappa(X, 0, 0)

    return variant
