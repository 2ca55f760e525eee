"""What the problems share in which three scalers compete in front of a kNN regression."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from helpers.authoring import Cases, Rng, Variant, number, pick
from helpers.checking.exercise import Case
from helpers.problems.pieces import SCALERS, Scaler
from helpers.reference import Array, scalers
from helpers.reference.validation import Mask, held_out, neighbours_mean

# The winner's name, and each scaler's error.
Choice = tuple[str, Array]
# By the power that a miss is raised to.
ERRORS = {1: "mean absolute error", 2: "root mean squared error"}
IMPORTS = """
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler"""
LEAK = (
    "Your scalers are fitted on the test rows too, which is a leak. "
    "Fit each one anew on the training rows of every round."
)
# How far a case is shaken to find a tie, and by what share the winner must lead.
NUDGE, LEAST_LEAD = 1e-7, 1e-3
DRAWS_FOR_ANOTHER_WINNER = 30


@dataclass(frozen=True)
class Contest:
    """The scalers on a student's shortlist, the number of neighbours and the kind of error."""

    shortlist: tuple[Scaler, ...]
    k: int
    power: int
    # The power in the model's distance: 2 is a straight line.
    p: float

    @classmethod
    def drawn(cls, rng: Rng) -> "Contest":
        shortlist = tuple(SCALERS[index] for index in rng.permutation(len(SCALERS))[:3])
        k, power = int(rng.integers(2, 10)), pick(rng, list(ERRORS))
        return cls(shortlist, k, power, p=number(rng, 1.1, 1.9, 2))

    @property
    def names(self) -> list[str]:
        return [scaler.name for scaler in self.shortlist]

    @property
    def model(self) -> str:
        return f"KNeighborsRegressor({self.k}, p={self.p})"

    @property
    def models(self) -> str:
        first, second, third = self.names
        return f"`{self.model}` behind one of `{first}`, `{second}` and `{third}`"

    @property
    def wanted(self) -> str:
        return (
            "Return the name of the best scaler, and then a list of the three errors in the order "
            f"above. An error is the {ERRORS[self.power]} of all `n` predictions together. "
            "The model's `p` is the power to which its distance raises each absolute difference. "
            "There are no ties. Any library: import the model from `sklearn.neighbors`, and the "
            "scalers from `sklearn.preprocessing`."
        )

    def choose(
        self,
        X_train: Array,
        X_test: Array,
        y: Array,
        groups: NDArray[Any],
        *,
        fit_on: Callable[[Array, Array, Mask], Array] = lambda old, new, train: old[train],
        refit: bool = False,
        seen: bool = False,
        pooled: bool = True,
        power: int | None = None,
        root: bool = True,
    ) -> Choice:
        """Hold out each group in turn. A row trains as in `X_train`, and is tested as in `X_test`."""
        exponent = power or self.power
        parts = [groups == group for group in np.unique(groups)]

        def error(scaler: Scaler) -> float:
            def predict(train: Mask, test: Mask) -> Array:
                train = train | seen
                old, new = X_train[train], X_test[test]
                constants = scaler.constants(fit_on(X_train, X_test, train))
                new = scalers.apply(new, *(scaler.constants(new) if refit else constants))
                old = scalers.apply(old, *constants)
                return neighbours_mean(old, y[train], new, self.k, self.p)

            losses = np.abs(held_out(predict, groups) - y) ** exponent
            means = [losses.mean()] if pooled else [losses[part].mean() for part in parts]
            return float(np.mean(np.power(means, 1 / exponent if root else 1)))

        errors = np.array([error(scaler) for scaler in self.shortlist])
        return self.names[errors.argmin()], errors

    def worked(self, X_train: str, X_test: str, groups: str) -> str:
        """A right answer with scikit-learn, given the names of the arguments to use."""
        error = (
            "np.abs(predicted - y).mean()"
            if self.power == 1
            else "np.sqrt(np.mean((predicted - y) ** 2))"
        )
        return f"""
            from sklearn.neighbors import KNeighborsRegressor
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import {", ".join(sorted(self.names))}

            scalers, errors = [{", ".join(self.names)}], []
            for scaler in scalers:
                predicted = np.zeros(len(y))
                for group in np.unique({groups}):
                    test = {groups} == group
                    model = make_pipeline(scaler(), {self.model})
                    model.fit({X_train}[~test], y[~test])
                    predicted[test] = model.predict({X_test}[test])
                errors.append({error})
            return scalers[np.argmin(errors)].__name__, errors"""

    def another_way(self, X_train: str, X_test: str, groups: str) -> str:
        """The same with NumPy. A distance does not depend on the centre a."""
        scales = ", ".join(scaler.b.format(X="old") for scaler in self.shortlist)
        return f"""
            losses = np.zeros(3)
            for group in sorted(set({groups})):
                old, known = {X_train}[{groups} != group], y[{groups} != group]
                for j, b in enumerate([{scales}]):
                    for row, truth in zip({X_test}[{groups} == group], y[{groups} == group]):
                        nearest = np.argsort((abs((old - row) / b) ** {self.p}).sum(axis=1))[:{self.k}]
                        losses[j] += abs(known[nearest].mean() - truth) ** {self.power}
            return {self.names}[losses.argmin()], (losses / len(y)) ** (1 / {self.power})"""

    def add_mistakes(self, variant: Variant, choose: Callable[..., Choice]) -> None:
        """Register the usual slips. `choose` is the solution, and passes its keywords on."""
        asked, other = ERRORS[self.power], 3 - self.power
        mistakes: list[tuple[str, str, dict[str, Any]]] = [
            ("scaler_sees_test_rows", LEAK, {"fit_on": lambda old, new, train: old}),
            (
                "not_scaled",
                "Your three errors are those of the model alone. The scalers never reach its rows.",
                {"fit_on": lambda old, new, train: np.zeros_like(old)},
            ),
            (
                "scaler_refitted",
                "Your test rows are scaled with constants of their own. "
                "The model needs them scaled with those of its training rows.",
                {"refit": True},
            ),
            (
                "tested_on_training_rows",
                "Your model has been trained on the very rows that it predicts, so its errors "
                "flatter it. Leave the test rows out of `fit`.",
                {"seen": True},
            ),
            (
                "rounds_averaged",
                "You work out an error for each round, and average those. "
                f"Collect all the predictions first, and take one {asked}.",
                {"pooled": False},
            ),
            (
                "another_error",
                f"You measure the {ERRORS[other]}, not the {asked}.",
                {"power": other},
            ),
            (
                "root_left_out",
                f"You measure the mean squared error, not the {asked}.",
                {"power": 2, "root": False},
            ),
        ]
        for name, message, changes in mistakes:
            variant.mistake_from(choose, name, message, **changes)

        def reported(*given: Any, report: Callable[[str, Array], Any]) -> Any:
            return report(*choose(*given))

        def add(name: str, message: str, report: Callable[..., Any]) -> None:
            message = f"Your errors are right. {message}"
            variant.mistake_from(reported, name, message, report=report)

        lowest = "The scaler that you name must be the one with the lowest, on the table at hand."
        add("winner_misnamed", lowest, lambda _, errors: (self.names[errors.argmax()], errors))
        for name in self.names:
            add("winner_misnamed", lowest, lambda _, errors, name=name: (name, errors))
        as_text = f'Give the winner\'s name as plain text, such as `"{self.names[0]}"`.'
        add("name_not_given", as_text, lambda _, errors: (errors.argmin(), errors))
        add("name_not_given", as_text, lambda name, errors: (f"{name}()", errors))
        add(
            "errors_in_a_dict",
            "Return them as a list, in the order of the statement.",
            lambda name, errors: (name, dict(zip(self.names, errors, strict=True))),
        )


def clear_cases(draws: Iterable[Callable[[], Case]], choose: Callable[..., Choice]) -> Cases:
    """A case from each draw, repeated until nothing hangs on a tie. It prefers two winners to one."""
    winners: set[str] = set()
    for draw in draws:
        for attempt in count():
            case = draw()
            winner, errors = choose(*case.values())
            if winners == {winner} and attempt < DRAWS_FOR_ANOTHER_WINNER:
                continue
            lowest, second, _ = np.sort(errors)
            if second > lowest * (1 + LEAST_LEAD) and _has_no_tie(case, choose):
                break
        winners.add(winner)
        yield case


def _has_no_tie(case: Case, choose: Callable[..., Choice]) -> bool:
    """Opposite nudges to the tables break a tie between neighbours in opposite ways."""

    def nudged(value: Array, step: float) -> Array:
        noise = np.random.default_rng(0).normal(size=value.shape)
        return value * (1 + step * noise) if value.ndim == 2 else value

    up, down = (choose(*(nudged(v, step) for v in case.values()))[1] for step in (NUDGE, -NUDGE))
    return bool(np.allclose(up, down, rtol=1e-9))
