"""The labs of 10_project."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product, starmap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from helpers.authoring import Lab, Slider
from helpers.data import PENGUIN_CATEGORIES, PENGUIN_MEASUREMENTS, load_penguins
from helpers.labs.style import BLUE, CLASSES, GREEN, GREY, INK
from helpers.reference import Array, distances, project, scalers

PENGUINS = load_penguins().dropna(subset=list(PENGUIN_MEASUREMENTS))
MEASUREMENTS = PENGUINS[list(PENGUIN_MEASUREMENTS)].to_numpy()
ONE_HOT = pd.get_dummies(PENGUINS[list(PENGUIN_CATEGORIES)]).to_numpy(float)
SPECIES, SPECIES_NAMES = pd.factorize(PENGUINS["species"], sort=True)
COLUMNS = ["bill length", "bill depth", "flipper", "mass"]
# A unit of mass, in grams. None stands for standardizing all four measurements.
Unit = int | None


def _unit_in_words(unit: Unit) -> str:
    return {None: "standardize all", 1: "grams", 1000: "kilograms"}.get(unit) or f"{unit:g} grams"


def _measured_in(unit: Unit, training_rows: Array | slice = slice(None)) -> Array:
    if unit is None:
        return scalers.scale(MEASUREMENTS[training_rows], MEASUREMENTS)
    return MEASUREMENTS / [1, 1, 1, unit]


C_VALUES = [10.0**power for power in range(-3, 7)]
TUNING_UNITS = [1, 1000, None]


def _logistic(C: float) -> Pipeline:
    # The free intercept absorbs any centre, so centring changes only how soon the solver gets to the best fit.
    return make_pipeline(StandardScaler(with_std=False), LogisticRegression(C=C, solver="newton-cg"))


MODELS: dict[str, Callable[..., Any]] = {"SVC": SVC, "logistic": _logistic}
FOLDS = list(StratifiedKFold(5, shuffle=True, random_state=0).split(MEASUREMENTS, SPECIES))


@cache
def _fold_accuracy(model: str, unit: Unit, c: float, fold: int) -> float:
    train, test = FOLDS[fold]
    X = np.column_stack([_measured_in(unit, train), ONE_HOT])
    return float(np.mean(MODELS[model](C=c).fit(X[train], SPECIES[train]).predict(X[test]) == SPECIES[test]))


def accuracies(model: str, unit: Unit, c_values: Sequence[float] = C_VALUES) -> Array:
    """The mean over five folds, for each C."""
    return np.mean([[_fold_accuracy(model, unit, c, fold) for c in c_values] for fold in range(len(FOLDS))], axis=0)


class Tuning(Lab):
    alt = (
        "Left: each column's share of the squared distance between penguins. "
        "Right: a model's cross-validated accuracy against C, as far as you have moved the slider."
    )
    sliders = {
        "c": Slider("C", C_VALUES, C_VALUES[0], lambda c: f"{c:,.10g}"),
        "unit": Slider("mass in", TUNING_UNITS, 1, _unit_in_words),
        "model": Slider("model", list(MODELS), "SVC", str),
    }
    solution_settings = {"c": 1e6}

    def stage(self, figure: Figure) -> None:
        shares, curve = figure.subplots(1, 2, width_ratios=[2, 3])
        shares.set(xlim=(0, 1), xlabel="share of the squared distance")
        self.bars = [self.moving(bar) for bar in shares.barh([*COLUMNS, "one-hot"], 0, color=[*[BLUE] * 4, GREY])]
        shares.invert_yaxis()
        curve.set(xscale="log", xlim=(5e-4, 2e6), ylim=(0.4, 1.03), xlabel="C", ylabel="accuracy")
        curve.set_xticks([1e-3, 1, 1e3, 1e6], ["0.001", "1", "1,000", "million"])
        curve.minorticks_off()
        self.trail, self.marker = self.line(curve, color=BLUE, marker="."), self.line(curve, color=INK, marker="o")

    def work_ahead(self) -> Iterator[object]:
        return starmap(_fold_accuracy, product(MODELS, TUNING_UNITS, C_VALUES, range(len(FOLDS))))

    def update(self, c: float, unit: Unit, model: str) -> str:
        shares = distances.distance_shares(np.column_stack([_measured_in(unit), ONE_HOT]))
        for bar, share in zip(self.bars, [*shares[:4], shares[4:].sum()], strict=True):
            bar.set_width(share)
        seen = np.array(C_VALUES)[self.travelled("c", c)].tolist()
        (accuracy,) = accuracies(model, unit, [c])
        self.trail.set_data(seen, accuracies(model, unit, seen))
        self.marker.set_data([c], [accuracy])
        return (
            f"At C = {c:,.10g}, the accuracy over five folds is <b>{accuracy:.3f}</b>. "
            f"Mass supplies {shares[3]:.2%} of the squared distance."
        )


class Components(Lab):
    alt = (
        "Left: the penguins of three species on their first two principal components. "
        "Right: the weight of each measurement in the first component."
    )
    size = (7.2, 3.3)
    sliders = {"unit": Slider("mass in", [1, 10, 30, 50, 100, 300, 1000, None], 1, _unit_in_words)}
    solution_settings = {"unit": None}

    def stage(self, figure: Figure) -> None:
        plane, weights = figure.subplots(1, 2, width_ratios=[3, 2])
        plane.set(xlim=(-3, 3), ylim=(-1.9, 1.9), aspect="equal", title="in spreads of the first component")
        plane.set(xlabel="first component", ylabel="second component")
        styles = [*CLASSES, {"color": GREEN, "marker": "s", "linestyle": ""}]
        self.species = [
            self.line(plane, **style | {"label": name}, markersize=3)
            for style, name in zip(styles, SPECIES_NAMES, strict=True)
        ]
        weights.set(xlim=(-1.05, 1.05), xlabel="weight in the first component")
        weights.axvline(0, color=GREY, linewidth=0.5)
        self.bars = [self.moving(bar) for bar in weights.barh(COLUMNS, 0, color=GREY)]
        weights.invert_yaxis()
        figure.legend(handles=self.species, loc="outside lower center", ncols=3, markerscale=2)

    def update(self, unit: Unit) -> str:
        X = _measured_in(unit)
        shares, directions = project.principal_components(X)
        points = (X - X.mean(axis=0)) @ directions[:2].T
        for index, marks in enumerate(self.species):
            marks.set_data(*(points[index == SPECIES] / points[:, 0].std()).T)
        for bar, weight in zip(self.bars, directions[0], strict=True):
            bar.set_width(weight)
        weights = ", ".join(f"{column} {weight:z.2f}" for column, weight in zip(COLUMNS, directions[0], strict=True))
        return f"The first component holds <b>{shares[0]:.2%}</b> of the variance.<br>Its weights: {weights}."
